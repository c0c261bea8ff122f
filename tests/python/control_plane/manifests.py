"""Builders of the manifests that are given both to poolwright and to the API server."""

from collections.abc import Iterable, Mapping
from typing import Any

Manifest = dict[str, Any]

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
TYPE = "node.kubernetes.io/instance-type"
POOL = "karpenter.sh/nodepool"
MODEL = "karpenter.k8s.aws/instance-gpu-name"

DISK = "ephemeral-storage"
GPU = "nvidia.com/gpu"
EFA = "vpc.amazonaws.com/efa"
NEURON = "aws.amazon.com/neuron"
DONGLE = "example.com/dongle"  # No catalog has it.


def manifest(version: str, kind: str, name: str, namespace: str = "", **fields: Any) -> Manifest:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def namespace(name: str, **labels: str) -> Manifest:
    made = manifest("v1", "Namespace", name)
    made["metadata"]["labels"] = labels
    return made


def quota(namespace: str, hard: Mapping[str, object]) -> Manifest:
    spec = {"hard": {key: str(amount) for key, amount in hard.items()}}
    return manifest("v1", "ResourceQuota", "budget", namespace, spec=spec)


def node(
    name: str, labels: Mapping[str, str], allocatable: Mapping[str, object], taints: Iterable[Manifest] = ()
) -> Manifest:
    amounts = {resource: str(amount) for resource, amount in allocatable.items()}
    ready = [{"type": "Ready", "status": "True"}]
    status = {"capacity": dict(amounts), "allocatable": amounts, "conditions": ready}
    made = manifest("v1", "Node", name, spec={"taints": list(taints)}, status=status)
    made["metadata"]["labels"] = dict(labels)
    return made


def container(name: str = "main", amounts: Mapping[str, object] | None = None, **fields: Any) -> Manifest:
    sizes = {resource: str(amount) for resource, amount in (amounts or {}).items()}
    return {"name": name, "image": "none", "resources": {"requests": sizes, "limits": dict(sizes)}, **fields}


def pod_spec(amounts: Mapping[str, object] | None = None, **fields: Any) -> Manifest:
    return {"containers": [container("main", amounts)], **fields}


def pod(namespace: str, name: str, labels: Mapping[str, str], spec: Manifest) -> Manifest:
    made = manifest("v1", "Pod", name, namespace, spec=spec)
    made["metadata"]["labels"] = dict(labels)
    return made


def bound(unbound: Manifest, node_name: str) -> Manifest:
    return unbound | {"spec": unbound["spec"] | {"nodeName": node_name}, "status": {"phase": "Running"}}


def pinned(free: Manifest, node_name: str) -> Manifest:
    """A selector, as `nodeName` would bypass the scheduler."""
    selector = free["spec"].get("nodeSelector", {}) | {HOST: node_name}
    return free | {"spec": free["spec"] | {"nodeSelector": selector}}


def toleration(taint: Manifest) -> Manifest:
    return {"operator": "Equal", **taint}


def require_nodes(spec: Manifest, terms: Iterable[list[Manifest]]) -> None:
    selector = {"nodeSelectorTerms": [{"matchExpressions": expressions} for expressions in terms]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": selector}
    spec.setdefault("affinity", {})["nodeAffinity"] = required


def host_port(port: int, protocol: str = "TCP", address: str = "") -> Manifest:
    return {"containerPort": port, "hostPort": port, "protocol": protocol, "hostIP": address}


def term(key: str, **labels: str) -> Manifest:
    return {"topologyKey": key, "labelSelector": {"matchLabels": labels}}


def add_term(spec: Manifest, kind: str, rule: Manifest) -> Manifest:
    """`kind` is podAffinity or podAntiAffinity."""
    terms = spec.setdefault("affinity", {}).setdefault(kind, {})
    terms.setdefault("requiredDuringSchedulingIgnoredDuringExecution", []).append(rule)
    return spec


def add_spread(spec: Manifest, rule: Manifest, skew: int = 1, **fields: Any) -> Manifest:
    # Under the default policy a pod that is pinned by a selector sees one domain, and the rule cannot fail.
    settings = {"maxSkew": skew, "whenUnsatisfiable": "DoNotSchedule", "nodeAffinityPolicy": "Ignore"}
    spec.setdefault("topologySpreadConstraints", []).append(rule | settings | fields)
    return spec
