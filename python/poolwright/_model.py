"""Typed inputs. Each is shorthand for a manifest, so the one reader checks them all alike."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeAlias

Quantity: TypeAlias = str | int | float | Decimal  #: As in a manifest: ``2``, ``"500m"``, ``"13Gi"``.
Operator: TypeAlias = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]
Effect: TypeAlias = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
Manifest: TypeAlias = dict[str, Any]

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


@dataclass(frozen=True, slots=True)
class Requirement:
    """A condition on a node label: ``Requirement("karpenter.k8s.aws/instance-family", "In", ["g5"])``."""

    key: str
    operator: Operator
    values: Sequence[str | int] = ()
    min_values: int | None = None  #: For pools only.

    def _manifest(self) -> Manifest:
        return {
            "key": self.key,
            "operator": self.operator,
            "values": self.values,
            "minValues": self.min_values,
        }


@dataclass(frozen=True, slots=True)
class Taint:
    """Keeps pods off a pool's nodes unless they tolerate it."""

    key: str
    value: str = ""
    effect: Effect = "NoSchedule"

    def _manifest(self) -> Manifest:
        return {"key": self.key, "value": self.value, "effect": self.effect}


@dataclass(frozen=True, slots=True)
class Toleration:
    """Whatever is left out matches anything, so ``Toleration()`` tolerates every taint."""

    key: str = ""
    value: str | None = None
    effect: Effect | None = None

    def _manifest(self) -> Manifest:
        operator = "Exists" if self.value is None else "Equal"
        return {"key": self.key, "operator": operator, "value": self.value, "effect": self.effect}


@dataclass(frozen=True, slots=True)
class _Pods:
    name: str
    _: KW_ONLY
    namespace: str = "default"
    cpu: Quantity = 0
    memory: Quantity = 0
    gpus: int = 0  #: Of ``nvidia.com/gpu``.
    resources: Mapping[str, Quantity] = field(default_factory=dict)  #: Any others, by name.
    node_selector: Mapping[str, str] = field(default_factory=dict)
    requirements: Sequence[Requirement] = ()  #: Required node affinity.
    tolerations: Sequence[Toleration] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  #: Of each pod.
    host_ports: Sequence[int] = ()  #: TCP ports that each pod takes on its node.

    def _template(self) -> Manifest:
        # A limit stands for a request of the same size, and devices must be given as limits.
        limits = {"cpu": self.cpu, "memory": self.memory, "nvidia.com/gpu": self.gpus, **self.resources}
        ports = [{"hostPort": port} for port in self.host_ports]
        affinity: Manifest = {}
        if self.requirements:
            terms = [{"matchExpressions": self.requirements}]
            affinity["nodeAffinity"] = {_REQUIRED: {"nodeSelectorTerms": terms}}
        spec = {
            "containers": [{"resources": {"limits": limits}, "ports": ports}],
            "nodeSelector": self.node_selector,
            "tolerations": self.tolerations,
            "affinity": affinity,
        }
        return {"metadata": {"labels": dict(self.labels)}, "spec": spec}

    def _object(self, api_version: str, kind: str, **spec: object) -> Manifest:
        metadata = {"name": self.name, "namespace": self.namespace}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


@dataclass(frozen=True, slots=True, kw_only=True)
class Workload(_Pods):
    """Identical pods that run at the same time. Requests are for each pod."""

    replicas: int = 1
    priority: int = 0
    #: Whether its pods are placed all together or not at all. Workloads that give one name are one gang.
    gang: bool | str = False
    #: A node label, such as ``kubernetes.io/hostname``: no two of its pods are on nodes with one value of it.
    one_per: str | None = None
    #: By node label, the most that its pods on nodes with one value may outnumber those with another.
    spread: Mapping[str, int] = field(default_factory=dict)

    def _manifest(self) -> Manifest:
        template = self._template()
        pod = template["spec"]
        own = {"labelSelector": {"matchLabels": {"job-name": self.name}}}
        pod["priority"] = self.priority
        pod["topologySpreadConstraints"] = [
            {**own, "topologyKey": key, "maxSkew": skew} for key, skew in self.spread.items()
        ]
        if self.one_per is not None:
            pod["affinity"]["podAntiAffinity"] = {_REQUIRED: [{**own, "topologyKey": self.one_per}]}
        if self.gang:
            group = self.gang if isinstance(self.gang, str) else self.name
            template["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = group
        return self._object("batch/v1", "Job", parallelism=self.replicas, template=template)


@dataclass(frozen=True, slots=True)
class DaemonSet(_Pods):
    """A pod on every node whose labels and taints admit it."""

    def _manifest(self) -> Manifest:
        return self._object("apps/v1", "DaemonSet", template=self._template())


@dataclass(frozen=True, slots=True)
class NodeClass:
    """The settings of an EC2NodeClass that change what a node holds. A pool names it as ``node_class``."""

    name: str
    _: KW_ONLY
    ami_family: Literal["AL2023", "AL2", "Bottlerocket", "Custom"] = "AL2023"
    disk_size: Quantity | None = None
    instance_store_raid0: bool = False
    kubelet: Mapping[str, object] = field(default_factory=dict)  #: As in the manifest: ``{"maxPods": 110}``.

    def _manifest(self) -> Manifest:
        spec = {
            "amiFamily": self.ami_family,
            "kubelet": self.kubelet,
            "blockDeviceMappings": [{"rootVolume": True, "ebs": {"volumeSize": self.disk_size}}],
            "instanceStorePolicy": "RAID0" if self.instance_store_raid0 else None,
        }
        metadata = {"name": self.name}
        return {
            "apiVersion": "karpenter.k8s.aws/v1",
            "kind": "EC2NodeClass",
            "metadata": metadata,
            "spec": spec,
        }


@dataclass(frozen=True, slots=True)
class NodePool:
    """The nodes that may be bought. With no requirements, that is the whole catalog."""

    name: str
    _: KW_ONLY
    requirements: Sequence[Requirement] = ()
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: Sequence[Taint] = ()
    limits: Mapping[str, Quantity] = field(default_factory=dict)  #: On summed node capacity, or ``nodes``.
    weight: int = 0
    node_class: str | None = None  #: The name of a node class in the same input.

    def _manifest(self) -> Manifest:
        reference = None if self.node_class is None else {"kind": "EC2NodeClass", "name": self.node_class}
        node = {"requirements": self.requirements, "taints": self.taints, "nodeClassRef": reference}
        template = {"metadata": {"labels": self.labels}, "spec": node}
        return {
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodePool",
            "metadata": {"name": self.name},
            "spec": {"template": template, "limits": self.limits, "weight": self.weight},
        }
