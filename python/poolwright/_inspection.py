"""What `inspect` returns. `cpu` is in thousandths, other resources in whole units."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from ._layout import Screen, Section
from ._model import Requirement, Taint, Toleration
from ._results import _Result


@dataclass(frozen=True, slots=True)
class HostPort:
    """A port that a pod takes on its node."""

    port: int
    protocol: str
    address: str | None  #: None for every address.


@dataclass(frozen=True, slots=True)
class PodAffinityTerm:
    """Some pods, and the node label whose values make the domains in which they are sought."""

    topology_key: str
    selector: tuple[Requirement, ...]  #: On pods' labels.
    namespaces: tuple[Requirement, ...]  #: On the labels of their namespaces.


@dataclass(frozen=True, slots=True)
class TopologySpread:
    """A spread constraint that keeps a pod Pending."""

    topology_key: str
    selector: tuple[Requirement, ...]
    max_skew: int
    min_domains: int


@dataclass(frozen=True, slots=True)
class StoredResources:
    """A ``resources`` block as the API server stores it, with quantities as it prints them."""

    requests: Mapping[str, str]
    limits: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class _PodsSummary:
    name: str
    requests: Mapping[str, int]  #: Effective, for each pod.
    node_selector: Mapping[str, str]
    node_affinity: tuple[tuple[Requirement, ...], ...]  #: One of these terms must match.
    tolerations: tuple[Toleration, ...]
    host_ports: tuple[HostPort, ...]
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class DaemonSetSummary(_PodsSummary):
    """A DaemonSet, after admission."""


@dataclass(frozen=True, slots=True)
class WorkloadSummary(_PodsSummary):
    """A workload, after admission."""

    kind: str
    replicas: int  #: Pods that run at once.
    running: int  #: Of those, the ones that have a node.
    waiting: int  #: The ones that exist and have none.
    admitted: int  #: The ones that admission lets in, those that exist included.
    refusal: str | None  #: Why the next is not let in.
    refusal_code: int | None  #: The API server's HTTP status for it. None if Kueue holds it back.
    gang: str | None
    queue: str | None
    priority: int
    qos_class: str
    limits: Mapping[str, int]  #: For each pod.
    containers: Mapping[str, StoredResources]
    pod_resources: StoredResources  #: Those set for the pod as a whole.
    pod_affinity: tuple[PodAffinityTerm, ...]
    pod_anti_affinity: tuple[PodAffinityTerm, ...]
    spread: tuple[TopologySpread, ...]


@dataclass(frozen=True, slots=True)
class GangSummary:
    """Workloads that are placed together or not at all."""

    name: str
    workloads: tuple[str, ...]
    min_pods: int | None  #: None if it needs them all.
    min_pods_by_workload: Mapping[str, int]  #: By workload, the pods that those must include.
    declared: bool  #: False if nothing in the cluster enforces it.
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class QuotaSummary:
    """A ResourceQuota, with quantities as Kubernetes prints them."""

    name: str
    hard: Mapping[str, str]
    used: Mapping[str, str]  #: By pods that exist. It has only the keys that pods are charged for.
    used_after: Mapping[str, str]  #: Once every admitted pod exists.
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class NodeSummary:
    """A node that the cluster already has."""

    name: str
    instance_type: str | None
    pool: str | None
    price_per_hour: Decimal | None  #: None if the catalog has no price for it.
    zone: str | None
    taints: tuple[Taint, ...]
    allocatable: Mapping[str, int]
    overhead: Mapping[str, int]  #: The requests of its DaemonSets' pods and static pods.
    pods: Mapping[str, int]  #: By workload.
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class PoolSummary:
    """A pool as it was read."""

    name: str
    kind: str  #: ``karpenter``, ``managed-group``, ``self-managed-group``, ``auto-provisioned`` or ``any``.
    instance_types: int  #: How many it allows that have a price.
    requirements: tuple[Requirement, ...]
    labels: Mapping[str, str]
    taints: tuple[Taint, ...]
    limits: Mapping[str, int]
    cluster_limits: Mapping[str, int]  #: GKE's, on the nodes of every pool together.
    min_nodes: int
    gpu_sharing: str | None  #: In words, such as ``time-slicing x 4``.
    weight: int
    node_class: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class ReservationSummary:
    """A reservation as it was read."""

    name: str
    instance_type: str
    zone: str | None
    count: int
    price_per_hour: Decimal  #: Of one node.
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class JobShape:
    """The jobs' pods that have the same requests."""

    requests: Mapping[str, int]
    jobs: int  #: That have such a pod.
    pods: int
    pod_hours: float


@dataclass(frozen=True, slots=True)
class JobsSummary:
    """The jobs that `simulate` would replay."""

    count: int
    pods: int
    first_submit_seconds: int
    last_submit_seconds: int
    longest_seconds: int
    gpu_hours: float
    shapes: tuple[JobShape, ...]  #: Most pod-hours first.


@dataclass(frozen=True, slots=True)
class StockSummary:
    """A limit on the nodes that the cloud will sell."""

    instance_types: tuple[str, ...]  #: Empty for every type.
    zones: tuple[str, ...]  #: Empty for every zone.
    capacity_type: str | None
    min_nodes: int
    max_nodes: int
    levels: int
    repeat_seconds: int | None
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class ControllersSummary:
    """The settings that differ from their defaults, by the names of their flags."""

    karpenter: Mapping[str, str]
    cluster_autoscaler: Mapping[str, str]
    scheduler: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class ScalerMetric:
    """An entry of an HPA's `metrics`, or a KEDA trigger."""

    name: str
    source: str
    target: str
    target_type: str


@dataclass(frozen=True, slots=True)
class ScalerSummary:
    """A HorizontalPodAutoscaler or a ScaledObject."""

    name: str
    kind: str
    target: str
    target_kind: str
    min_replicas: int
    max_replicas: int
    metrics: tuple[ScalerMetric, ...]
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class LoadSummary:
    """The work that comes to a workload over time."""

    workload: str
    load: str  #: ``cpu``, ``gpu`` or ``queue``.
    start_seconds: int | None  #: Since 1970. None if it begins with the run.
    length_seconds: int
    repeats: bool
    peak: float
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class Inspection(_Result):
    """The input as the other verbs see it."""

    workloads: tuple[WorkloadSummary, ...]
    daemon_sets: tuple[DaemonSetSummary, ...]
    pools: tuple[PoolSummary, ...]
    reservations: tuple[ReservationSummary, ...]
    gangs: tuple[GangSummary, ...]
    quotas: tuple[QuotaSummary, ...]
    nodes: tuple[NodeSummary, ...]
    jobs: JobsSummary | None
    stock: tuple[StockSummary, ...]
    controllers: ControllersSummary
    scalers: tuple[ScalerSummary, ...]
    loads: tuple[LoadSummary, ...]

    _shows_every_note: ClassVar[bool] = True

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._inspection_tables import inspection_sections

        return inspection_sections(self)
