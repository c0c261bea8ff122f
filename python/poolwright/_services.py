"""How workloads fared under their loads. Amounts of work are load x seconds: for a queue, items."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class ServiceSample:
    """Means over one stretch of a run."""

    seconds: int  #: When the stretch begins, since the start of the run.
    load: float
    replicas: float  #: That are asked for.
    ready: float
    backlog: float


@dataclass(frozen=True, slots=True)
class WarmStep:
    """From this time until the next step's, keep at least so many replicas."""

    seconds: int  #: Since the start of the run.
    replicas: int
    nodes: int | None  #: Of the forecast's type, if they hold nothing else. None if no pod ran.


@dataclass(frozen=True, slots=True)
class WarmTrial:
    """The held-out time, without and with the schedules that the time before it gave."""

    extra_cost: Decimal
    seconds_over_target: float
    seconds_over_target_warmed: float
    seconds_backlogged: float
    seconds_backlogged_warmed: float


@dataclass(frozen=True, slots=True)
class Forecast:
    """How well a load can be foreseen, and what to keep warm for it."""

    period_seconds: int
    held_out_seconds: int  #: The end of the load, on which the next three are measured.
    mean_load: float
    error: float  #: Mean and absolute, in the load's unit.
    naive_error: float  #: That of "the same as one period ago".
    lead_seconds: int  #: How far ahead of demand the schedule rises.
    instance_type: str | None  #: That which ran the pods the longest.
    schedule: tuple[WarmStep, ...]  #: For the period after the load ends.
    trial: WarmTrial | None  #: None if no autoscaler could follow the schedule.


@dataclass(frozen=True, slots=True)
class ServiceRun:
    """A workload under a load."""

    name: str
    load: str  #: ``cpu``, ``gpu`` or ``queue``.
    scaler: str | None  #: None if its replicas are fixed.
    min_replicas: int
    mean_replicas: float
    max_replicas: int
    scale_ups: int
    scale_downs: int
    #: While the ready replicas were beyond a metric's target and tolerance, or work waited that no metric
    #: allows for.
    seconds_over_target: float
    seconds_at_maximum: int
    seconds_held_back: int  #: By a quota, a pool's limit or the cloud's stock.
    held_back_by: str | None  #: The last time.
    seconds_backlogged: float
    peak_backlog: float
    final_backlog: float
    dropped: float
    mean_delay_seconds: float  #: How long work waited.
    cost: Decimal  #: Its pods' share of their nodes.
    forecast: Forecast | None
    series: tuple[ServiceSample, ...]
