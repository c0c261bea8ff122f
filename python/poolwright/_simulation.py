"""What `simulate` returns. Costs are US dollars for the whole run, and times are seconds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Generic, TypeVar

from ._layout import Screen, Section
from ._results import _Result
from ._services import ServiceRun

V = TypeVar("V", int, float, Decimal)


@dataclass(frozen=True, slots=True)
class GpuHours:
    """Of GPUs and other accelerators. `paid` is the sum of the rest."""

    paid: float
    used: float  #: For work that was kept.
    idle: float  #: With no pod, or reserved and not launched.
    booting: float  #: While a node boots or a pod's image is pulled.
    lost: float  #: For work since the last checkpoint, when a job was interrupted.
    held: float  #: By pods whose gang could not run.


@dataclass(frozen=True, slots=True)
class JobCounts:
    """`submitted` is the sum of the rest."""

    submitted: int
    finished: int
    running: int  #: Or still waiting, when `until` ended the run.
    stuck: int


@dataclass(frozen=True, slots=True)
class WaitSeconds:
    """Over the jobs that started. Percentiles are by nearest rank."""

    p50: int
    p95: int
    max: int
    mean: float


@dataclass(frozen=True, slots=True)
class WaitCauses:
    """A job's wait is the sum of these."""

    quota: WaitSeconds  #: For a ResourceQuota or Kueue.
    limit: WaitSeconds  #: While pools were at their limits.
    stock: WaitSeconds  #: While the cloud refused launches.
    boot: WaitSeconds  #: For the autoscaler to act, nodes to boot and images to be pulled.


@dataclass(frozen=True, slots=True)
class StuckJob:
    """A job that cannot finish, or a workload with pods that never run."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Sample:
    """Means over one stretch of a run."""

    seconds: int  #: When the stretch begins, since the start of the run.
    nodes: float
    gpus: float
    gpus_running: float
    pods_pending: float
    jobs_waiting: float
    cost_per_hour: Decimal


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that happened."""

    seconds: int
    kind: str
    subject: str  #: A job, a workload, a node or a pool.
    message: str


@dataclass(frozen=True, slots=True)
class JobRecord:
    """How one job fared."""

    name: str
    submit_seconds: int
    wait_seconds: int | None  #: From when it could first have run. None if it never did.
    finish_seconds: int | None
    restarts: int


@dataclass(frozen=True, slots=True)
class NodeRecord:
    """The life of one node, or of one TPU slice."""

    name: str
    instance_type: str
    pool: str
    zone: str | None
    capacity_type: str
    count: int  #: Above 1 for a slice.
    price_per_hour: Decimal  #: Of them all. A reservation's own price is not in it.
    launch_seconds: int
    end_seconds: int


@dataclass(frozen=True, slots=True)
class SimulationLog:
    """Its times count from the start of the run.

    ``pandas.DataFrame(log.jobs)`` makes a table of any part.
    """

    events: tuple[Event, ...]
    jobs: tuple[JobRecord, ...]
    nodes: tuple[NodeRecord, ...]


@dataclass(frozen=True, slots=True)
class SeedRange(Generic[V]):
    """One figure, over the seeds."""

    min: V
    median: V
    max: V


@dataclass(frozen=True, slots=True)
class AutoscalerRuns:
    """How one autoscaler did with the same jobs."""

    autoscaler: str
    approximate: bool
    cost: SeedRange[Decimal]
    wait_p95_seconds: SeedRange[int]
    evictions: SeedRange[int]
    finished: SeedRange[int]  #: Jobs. Costs compare only where these are equal.
    lost_gpu_hours: SeedRange[float]
    seconds_over_target: SeedRange[float]  #: Summed over the services.


@dataclass(frozen=True, slots=True)
class Simulation(_Result):
    """One run: that of the first configuration, the first autoscaler and the first seed."""

    autoscaler: str
    approximate: bool  #: True of GKE, as Google does not publish the settings that it runs with.
    seed: int
    start_seconds: int  #: The first submission or load, on its own clock.
    duration_seconds: int
    cost: Decimal
    floor: Decimal  #: Proven: no policy does the work that was done here for less.
    gpu_hours: GpuHours
    jobs: JobCounts
    wait_seconds: WaitSeconds
    wait_causes: WaitCauses
    evictions: int  #: Pods that lost their node.
    evictions_by_cause: Mapping[str, int]
    nodes_launched: int
    peak_nodes: int
    cost_by_pool: Mapping[str, Decimal]  #: With `unused_reservation_cost`, they sum to the cost.
    cost_by_namespace: Mapping[str, Decimal]  #: With `idle_cost`, they sum to the cost.
    unused_reservation_cost: Decimal
    idle_cost: Decimal  #: Of nodes while they had no pods, and of unused reservations.
    stuck: tuple[StuckJob, ...]
    comparison: tuple[AutoscalerRuns, ...]  #: Each autoscaler that was asked for, and ``node-per-pod``.
    services: tuple[ServiceRun, ...]  #: One for each load.
    series: tuple[Sample, ...]
    log: SimulationLog | None  #: None unless it was asked for.
    configurations: Mapping[str, "Simulation"]  #: The result of each one that was given, by its name.

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._simulation_tables import simulation_sections

        return simulation_sections(self, screen.width, ascii_only=screen.ascii_only)
