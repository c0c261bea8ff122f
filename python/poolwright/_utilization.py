"""What `usage` returns. Utilisation is from 0 to 1, and weighted by time. Money is US dollars."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from ._layout import Screen, Section
from ._results import _Result


@dataclass(frozen=True, slots=True)
class UsageFigures:
    """Hours are None if the readings span no known time, and dollars also if no such hour has a price."""

    readings: int
    mean_utilization: float
    p50_utilization: float  #: Percentiles are to the nearest 0.001.
    p95_utilization: float
    p99_utilization: float
    max_utilization: float
    peak_memory_mib: float | None  #: On one GPU.
    gpu_hours: float | None  #: Those that readings cover.
    busy_gpu_hours: float | None  #: The same, times utilisation.
    idle_gpu_hours: float | None  #: Held by a pod, and under `idle_below`.
    unallocated_gpu_hours: float | None
    unpriced_gpu_hours: float | None  #: They are in none of the costs.
    cost: Decimal | None  #: Totals, not rates.
    idle_cost: Decimal | None
    unallocated_cost: Decimal | None


@dataclass(frozen=True, slots=True)
class GpuUsage(UsageFigures):
    """A GPU, or one MIG slice of it."""

    uuid: str  #: Where the input has none, whatever else tells the GPU apart.
    model: str | None  #: As the input names it.
    workload: str | None  #: The one that held it longest.
    workloads: tuple[str, ...]
    node: str | None
    index: str | None
    mig_profile: str | None
    mig_id: str | None
    fraction: float  #: Of a whole GPU.
    metric: str | None  #: The one that utilisation is taken from.
    price_per_hour: Decimal | None
    priced_as: str | None  #: The instance type.


@dataclass(frozen=True, slots=True)
class UsageGroup(UsageFigures):
    """A workload, a namespace or a node."""

    name: str
    models: tuple[str, ...]
    peak_gpus: int  #: The most at once. A slice or a share counts as one, as in a quota.


@dataclass(frozen=True, slots=True)
class QuotaUsage:
    """One GPU key of one ResourceQuota. Use is None if no reading is of a pod that it counts."""

    quota: str
    key: str
    hard: int
    peak_held: int | None
    mean_held: float | None
    share_at_limit: float | None  #: Of the time.


@dataclass(frozen=True, slots=True)
class UsagePoint:
    """Mean numbers of whole GPUs, from this moment to the next point's."""

    time_seconds: float  #: Since 1970.
    observed: float
    allocated: float
    busy: float
    idle: float


@dataclass(frozen=True, slots=True)
class Recommendation:
    """One thing to change. Those for one workload are alternatives."""

    kind: str  #: ``smaller-gpu``, ``mig``, ``time-slicing`` or ``quota``.
    subject: str  #: A workload or a quota.
    action: str
    evidence: str
    accelerator: str | None
    mig_profile: str | None
    count: int  #: Pods to a GPU; or the new quota.
    memory_mib: float | None  #: What each pod would have on each GPU.
    before_per_hour: Decimal | None  #: For a quota, what it costs when full: a ceiling, not a bill.
    after_per_hour: Decimal | None
    saving_per_hour: Decimal | None


@dataclass(frozen=True, slots=True)
class NoRecommendation:
    """Why a workload or a quota has none."""

    subject: str
    reason: str


@dataclass(frozen=True, slots=True)
class Usage(_Result):
    """How busy the GPUs were, what the idle ones cost, and what to request instead."""

    start_seconds: float | None  #: Since 1970. None if no reading has a timestamp.
    end_seconds: float | None
    total: UsageFigures
    gpus: tuple[GpuUsage, ...]
    workloads: tuple[UsageGroup, ...]
    namespaces: tuple[UsageGroup, ...]
    nodes: tuple[UsageGroup, ...]
    quotas: tuple[QuotaUsage, ...]
    recommendations: tuple[Recommendation, ...]  #: By saving, and then those for quotas.
    not_recommended: tuple[NoRecommendation, ...]
    series: tuple[UsagePoint, ...]  #: At most 256, evenly spaced.
    warnings: tuple[str, ...]  #: The servers' own, and what was dropped from the readings.

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._usage_tables import usage_sections

        return usage_sections(self, screen.width, ascii_only=screen.ascii_only)
