"""A scenario as poolwright reads it, and the nodes and pods that a plan for it stands for."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from . import manifests
from .hardware import ZONES, Pool
from .manifests import HOST, ZONE, Manifest


@dataclass
class Workload:
    """The pods of one template. No controller runs, so the tests make them."""

    namespace: str
    name: str
    replicas: int
    spec: Manifest
    labels: dict[str, str] = field(default_factory=dict)
    kind: str = "StatefulSet"
    gang: str = ""

    @property
    def key(self) -> str:
        return f"{self.namespace}/{self.name}"

    def _labels(self) -> dict[str, str]:
        group = {"scheduling.x-k8s.io/pod-group": self.gang} if self.gang else {}
        return {"app": self.name, **self.labels, **group}

    def _version(self) -> str:
        return "batch/v1" if self.kind == "Job" else "apps/v1"

    def manifest(self) -> Manifest:
        size = {"StatefulSet": {"replicas": self.replicas}, "Job": {"parallelism": self.replicas}}
        template = {"metadata": {"labels": self._labels()}, "spec": self.spec}
        spec = {"template": template, **size.get(self.kind, {})}
        return manifests.manifest(self._version(), self.kind, self.name, self.namespace, spec=spec)

    def pod(self, name: str) -> Manifest:
        made = manifests.pod(self.namespace, name, self._labels(), self.spec)
        owner = {"apiVersion": self._version(), "kind": self.kind, "name": self.name, "uid": self.name}
        made["metadata"]["ownerReferences"] = [owner | {"controller": True}]
        return made


@dataclass
class Layout:
    nodes: list[Manifest]
    running: list[Manifest]  # Bound from the start.
    planned: list[tuple[Manifest, str]]  # Each with the name of its node.

    def hosts_of(self, workload: Workload) -> list[Manifest]:
        """A node for each of its pods."""
        nodes = {node["metadata"]["name"]: node for node in self.nodes}
        pods = self.planned + [(pod, pod["spec"]["nodeName"]) for pod in self.running]
        return [nodes[node] for pod, node in pods if pod["metadata"]["labels"]["app"] == workload.name]


@dataclass
class World:
    pools: list[Pool]
    workloads: list[Workload]
    policies: list[Manifest] = field(default_factory=list)
    daemons: list[Workload] = field(default_factory=list)  # They tolerate the pools' taints.
    nodes: list[Manifest] = field(default_factory=list)
    running: list[Manifest] = field(default_factory=list)

    def gangs(self) -> dict[str, list[Workload]]:
        names = sorted({one.gang for one in self.workloads if one.gang})
        return {name: [one for one in self.workloads if one.gang == name] for name in names}

    def daemon_pods(self, node: Manifest) -> Iterator[Manifest]:
        for daemon in self.daemons:
            if daemon.spec.get("nodeSelector", {}).items() <= node["metadata"]["labels"].items():
                yield daemon.pod(f"{daemon.name}-{node['metadata']['name']}")

    def _daemons_on(self, nodes: list[Manifest]) -> list[Manifest]:
        return [
            manifests.bound(pod, one["metadata"]["name"]) for one in nodes for pod in self.daemon_pods(one)
        ]

    def manifests(self) -> list[Manifest]:
        groups = [
            manifests.manifest(
                "scheduling.x-k8s.io/v1alpha1",
                "PodGroup",
                name,
                members[0].namespace,
                spec={"minMember": sum(one.replicas for one in members)},
            )
            for name, members in self.gangs().items()
        ]
        pools = [one for pool in self.pools for one in pool.manifests()]
        owners = [one.manifest() for one in self.workloads + self.daemons]
        return (
            pools + self.policies + groups + owners + self.nodes + self.running + self._daemons_on(self.nodes)
        )

    def layout(self, fleet: Manifest, staying: list[str] | None = None) -> Layout:
        """`fleet` is a plan's JSON. In a repacking, only the nodes that are `staying` keep their pods."""
        loads = {use["name"]: use["pods"] for use in fleet["existing_nodes"]}
        staying = [node["metadata"]["name"] for node in self.nodes] if staying is None else staying
        nodes = [node for node in self.nodes if node["metadata"]["name"] in {*staying, *loads}]
        running = [pod for pod in self.running if pod["spec"]["nodeName"] in staying]
        layout = Layout(nodes, running + self._daemons_on(nodes), [])

        numbers = itertools.count()
        pools = {pool.name: pool for pool in self.pools}
        for purchase in fleet["nodes"]:
            for _ in range(purchase["count"]):
                name = f"new-{next(numbers)}"
                node = pools[purchase["pool"]].node(name, purchase["instance_type"], purchase["zone"])
                layout.nodes.append(node)
                layout.planned += [(pod, name) for pod in self.daemon_pods(node)]
                loads[name] = purchase["pods"]

        workloads = {one.key: one for one in self.workloads}
        for name, load in loads.items():
            for key, count in load.items():
                one = workloads[key]
                layout.planned += [(one.pod(f"{one.name}-{next(numbers)}"), name) for _ in range(count)]
        return layout

    def empty_nodes(self) -> list[Manifest]:
        """One in each zone of the pools. poolwright promises a spread over domains that have no node yet."""
        zones = [zone for zone in ZONES if any(zone in pool.zones for pool in self.pools)]
        return [manifests.node(f"empty-{z}", {HOST: f"empty-{z}", ZONE: z}, {"pods": 0}) for z in zones]
