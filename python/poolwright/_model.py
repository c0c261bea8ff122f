"""Typed inputs. Each is shorthand for a manifest, so the one reader checks them all alike."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeAlias

Quantity: TypeAlias = str | int | float | Decimal  #: As in a manifest: ``2``, ``"500m"``, ``"13Gi"``.
Operator: TypeAlias = Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]
Effect: TypeAlias = Literal["NoSchedule", "PreferNoSchedule", "NoExecute"]
Names: TypeAlias = str | Sequence[str]  #: One, or several.
Dollars: TypeAlias = str | int | float | Decimal  #: For one node and one hour.
Duration: TypeAlias = str | int | float | datetime.timedelta  #: Seconds, or text such as ``"90m"``.
Manifest: TypeAlias = dict[str, Any]

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


@dataclass(frozen=True, slots=True)
class Requirement:
    """A condition on a node label.

    For example, ``Requirement("karpenter.k8s.aws/instance-family", "In", ["g5"])``.
    """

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
    """Lets pods onto nodes with a taint. Whatever is left out matches anything.

    So ``Toleration()`` tolerates every taint.
    """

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
    gpu_models: Names | None = None  #: The accelerators that will do, by any name: ``["A100-80GB", "H100"]``.
    tpus: int = 0  #: Chips, of ``google.com/tpu``.
    resources: Mapping[str, Quantity] = field(default_factory=dict)  #: Any others, by name.
    node_selector: Mapping[str, str] = field(default_factory=dict)
    requirements: Sequence[Requirement] = ()  #: Required node affinity.
    tolerations: Sequence[Toleration] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  #: Of each pod.
    host_ports: Sequence[int] = ()  #: TCP ports that each pod takes on its node.

    def _template(self) -> Manifest:
        # A limit stands for a request of the same size, and devices must be given as limits.
        limits = {"cpu": self.cpu, "memory": self.memory, "nvidia.com/gpu": self.gpus, **self.resources}
        if self.tpus:
            limits.setdefault("google.com/tpu", self.tpus)
        requirements = self.requirements
        if self.gpu_models is not None:
            models = [self.gpu_models] if isinstance(self.gpu_models, str) else self.gpu_models
            requirements = [*requirements, Requirement("poolwright/accelerator", "In", models)]
        ports = [{"hostPort": port} for port in self.host_ports]
        affinity: Manifest = {}
        if requirements:
            terms = [{"matchExpressions": requirements}]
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


def _given(**fields: object) -> Manifest:
    return {key: value for key, value in fields.items() if value is not None}


def _own(kind: str, metadata: Manifest, spec: Manifest) -> Manifest:
    return {"apiVersion": "poolwright/v1", "kind": kind, "metadata": metadata, "spec": spec}


@dataclass(frozen=True, slots=True, kw_only=True)
class GpuSharing:
    """How a group's nodes offer each GPU to several pods: ``GpuSharing(time_slicing=4)``."""

    time_slicing: int | None = None  #: Shares of each GPU, or of each MIG instance.
    mps: int | None = None
    renamed: bool = False  #: Whether shares are offered as ``nvidia.com/gpu.shared``.
    one_per_pod: bool | None = None  #: By default, true for time slicing on GKE and for MPS elsewhere.
    mig: str | Mapping[str, int] | None = None  #: One profile, as many as fit; or a count for each.
    mig_strategy: Literal["single", "mixed"] | None = None

    def _manifest(self) -> Manifest:
        return _given(
            timeSlicing=self.time_slicing,
            mps=self.mps,
            renamed=self.renamed,
            onePerPod=self.one_per_pod,
            mig=self.mig,
            migStrategy=self.mig_strategy,
        )


@dataclass(frozen=True, slots=True)
class _Nodes:
    name: str
    _: KW_ONLY
    zones: Names = ()
    disk_size: Quantity | None = None
    local_ssd: bool = False  #: Whether a type's own disks hold pods' ephemeral storage.
    max_pods: int | None = None
    kubelet: Mapping[str, object] = field(default_factory=dict)  #: As in the manifest.
    kubernetes_version: str | None = None
    image_streaming: bool = False
    auto_repair: bool = True
    auto_upgrade: bool = True
    max_surge: int | None = None  #: Of a GKE upgrade, as is the next.
    max_unavailable: int | None = None

    def _object(self, kind: str, **own: object) -> Manifest:
        spec = _given(
            zones=self.zones,
            diskSize=self.disk_size,
            localSsd=self.local_ssd,
            maxPods=self.max_pods,
            kubelet=self.kubelet,
            kubernetesVersion=self.kubernetes_version,
            imageStreaming=self.image_streaming,
            autoRepair=self.auto_repair,
            autoUpgrade=self.auto_upgrade,
            maxSurge=self.max_surge,
            maxUnavailable=self.max_unavailable,
            **own,
        )
        return _own(kind, {"name": self.name}, spec)


@dataclass(frozen=True, slots=True, kw_only=True)
class NodeGroup(_Nodes):
    """Nodes of one shape: a GKE node pool, an EKS node group or an AKS agent pool."""

    instance_type: Names
    max_nodes: int  #: Over all of its zones, as is the minimum.
    min_nodes: int = 0
    spot: bool = False
    accelerator: str | None = None  #: What is attached to an N1 machine: ``"V100:2"``.
    tpu_topology: str | None = None
    reservation: str | None = None  #: The name of a reservation in the same input.
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: Sequence[Taint] = ()
    gpu_sharing: GpuSharing | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    self_managed: bool = False  #: On EKS only.

    def _manifest(self) -> Manifest:
        return self._object(
            "NodeGroup",
            instanceType=self.instance_type,
            maxNodes=self.max_nodes,
            minNodes=self.min_nodes,
            spot=self.spot,
            accelerator=self.accelerator,
            tpuTopology=self.tpu_topology,
            reservation=self.reservation,
            labels=self.labels,
            taints=self.taints,
            gpuSharing=self.gpu_sharing,
            tags=self.tags,
            selfManaged=self.self_managed,
        )


@dataclass(frozen=True, slots=True)
class AutoProvisioning(_Nodes):
    """GKE's node auto-provisioning. It creates no node with an accelerator that has no limit."""

    name: str = "auto"
    _: KW_ONLY
    limits: Mapping[str, Quantity]  #: On the whole cluster: ``{"cpu": 64, "memory": "256Gi", "L4": 8}``.

    def _manifest(self) -> Manifest:
        return self._object("AutoProvisioning", limits=self.limits)


@dataclass(frozen=True, slots=True, kw_only=True)
class Override:
    """Changes the nodes that meet all of its conditions. Several apply in the order given."""

    cloud: Literal["aws", "gcp", "azure"] | None = None
    instance_types: Names | None = None  #: ``*`` stands for any text.
    accelerators: Names | None = None
    zones: Names | None = None
    pools: Names | None = None
    #: Without one, a price or a discount is for on demand only.
    capacity_type: Literal["on-demand", "spot", "reserved"] | None = None
    price: Dollars | None = None
    discount: str | None = None  #: With its percent sign: ``"22%"``.
    fee: Dollars | None = None
    unavailable: bool | None = None
    allocatable: Mapping[str, Quantity] | None = None

    def _manifest(self) -> Manifest:
        rule = _given(
            instanceTypes=self.instance_types,
            accelerators=self.accelerators,
            zones=self.zones,
            pools=self.pools,
            capacityType=self.capacity_type,
            price=self.price,
            discount=self.discount,
            fee=self.fee,
            unavailable=self.unavailable,
            allocatable=self.allocatable,
        )
        # Documents that share a generated name keep their order.
        return _own("Overrides", {"generateName": "override-"}, _given(cloud=self.cloud, rules=[rule]))


@dataclass(frozen=True, slots=True)
class Reservation:
    """Nodes that are paid for whether they are used or not."""

    name: str
    _: KW_ONLY
    instance_type: str
    count: int
    accelerator: str | None = None  #: What is attached to an N1 machine: ``"V100:2"``.
    tpu_topology: str | None = None
    zone: str | None = None
    price: Dollars = 0  #: Zero if it was paid in advance.

    def _manifest(self) -> Manifest:
        reservation = _given(
            name=self.name,
            instanceType=self.instance_type,
            count=self.count,
            accelerator=self.accelerator,
            tpuTopology=self.tpu_topology,
            zone=self.zone,
            price=self.price,
        )
        return _own("Overrides", {"generateName": "reservation-"}, {"reservations": [reservation]})
