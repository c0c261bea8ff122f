"""Creates a plan's nodes and pods on the control plane, with each pod held to its planned node."""

import random

from . import manifests
from .cluster import Cluster
from .manifests import Manifest
from .world import Layout, World


def pins_by_taint(world: World) -> bool:
    """A spread counts only the nodes that the pod selects, unless it is told to ignore that.

    Pinned by hostname, such a pod would see one domain and never be refused. Taints leave the domains alone.
    """
    rules = [rule for one in world.workloads for rule in one.spec.get("topologySpreadConstraints", [])]
    return any(rule.get("nodeAffinityPolicy") != "Ignore" for rule in rules)


def _pin(node_name: str) -> Manifest:
    return {"key": "example.com/pin", "value": node_name, "effect": "NoSchedule"}


def _tainted(node: Manifest) -> Manifest:
    return node | {"spec": {"taints": [*node["spec"]["taints"], _pin(node["metadata"]["name"])]}}


def _tolerating(pod: Manifest, node_name: str) -> Manifest:
    tolerations = [*pod["spec"].get("tolerations", []), manifests.toleration(_pin(node_name))]
    return pod | {"spec": pod["spec"] | {"tolerations": tolerations}}


def replay(cluster: Cluster, world: World, layout: Layout, seed: int = 0) -> dict[str, str]:
    """Returns the pods that never bind, with the scheduler's message. A pod that is not admitted raises."""
    return replay_in_order(
        cluster, world, layout, random.Random(seed).sample(layout.planned, len(layout.planned))
    )


def replay_in_order(
    cluster: Cluster, world: World, layout: Layout, pods: list[tuple[Manifest, str]]
) -> dict[str, str]:
    nodes, hold = layout.nodes + world.empty_nodes(), manifests.pinned
    if pins_by_taint(world):
        nodes, hold = list(map(_tainted, nodes)), _tolerating
    cluster.add_policies(world.policies)
    cluster.set_up(nodes, layout.running)
    for pod, node_name in pods:
        cluster.create(hold(pod, node_name))
    return cluster.pending()
