"""Typed inputs. Each is shorthand for a manifest, so the one reader checks them all alike."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeAlias

Quantity: TypeAlias = str | int | float | Decimal  #: As in a manifest: ``2``, ``"500m"``, ``"13Gi"``.
Operator: TypeAlias = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]
Effect: TypeAlias = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
Manifest: TypeAlias = dict[str, Any]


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

    def _object(self, api_version: str, kind: str, spec: Manifest, **pod: object) -> Manifest:
        # A limit stands for a request of the same size, and devices must be given as limits.
        limits = {"cpu": self.cpu, "memory": self.memory, "nvidia.com/gpu": self.gpus, **self.resources}
        pod["containers"] = [{"resources": {"limits": limits}}]
        pod["nodeSelector"] = self.node_selector
        pod["tolerations"] = self.tolerations
        if self.requirements:
            required = {"nodeSelectorTerms": [{"matchExpressions": self.requirements}]}
            pod["affinity"] = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
        return {
            "apiVersion": api_version,
            "kind": kind,
            "metadata": {"name": self.name, "namespace": self.namespace},
            "spec": {**spec, "template": {"spec": pod}},
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Workload(_Pods):
    """Identical pods that run at the same time. Requests are for each pod."""

    replicas: int = 1
    priority: int = 0

    def _manifest(self) -> Manifest:
        return self._object("batch/v1", "Job", {"parallelism": self.replicas}, priority=self.priority)


@dataclass(frozen=True, slots=True)
class DaemonSet(_Pods):
    """A pod on every node whose labels and taints admit it."""

    def _manifest(self) -> Manifest:
        return self._object("apps/v1", "DaemonSet", {})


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
