"""What `decide` returns. Money is US dollars an hour."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ._fleet import Unplaced
from ._layout import Screen, Section
from ._results import _Result


@dataclass(frozen=True, slots=True)
class NewNodes:
    """Identical nodes to launch."""

    instance_type: str
    pool: str
    zone: str | None  #: None for any.
    capacity_type: str
    count: int
    price_per_hour: Decimal  #: Of one node.


@dataclass(frozen=True, slots=True)
class PodMove:
    """Pods of one workload, and where they are expected to go."""

    workload: str
    count: int
    source: str | None  #: A node; None for pods that are Pending.
    destination: str | None  #: A node, or ``new`` and an instance type; None if they have nowhere to go.
    why_not: str | None


@dataclass(frozen=True, slots=True)
class Action:
    """Nodes that are launched and removed for one reason."""

    kind: str  #: A stable word, such as ``provision`` or ``consolidate``.
    message: str
    launch: tuple[NewNodes, ...]
    remove: tuple[str, ...]  #: Nodes.
    pods: tuple[PodMove, ...]
    change_per_hour: Decimal


@dataclass(frozen=True, slots=True)
class KeptNode:
    """A node that the autoscaler leaves in place."""

    node: str
    reason: str
    pods: tuple[PodMove, ...]  #: If its removal was tried.
    price_per_hour: Decimal


@dataclass(frozen=True, slots=True)
class MetricProposal:
    """One metric in a sync. The values are those of the HPA's status, in the metric's own unit."""

    name: str
    source: str  #: As the HPA's ``type``.
    target: str  #: Such as ``50%`` or ``500m``.
    value: float | None
    average_value: float | None
    average_utilization: int | None  #: Percent of the requests.
    replicas: int | None  #: What it asks for. None if it failed.
    failure: str | None


@dataclass(frozen=True, slots=True)
class ScalerStep:
    """A sync of one HPA or ScaledObject."""

    name: str
    kind: str
    target: str
    current_replicas: int | None  #: None if there is no target to scale, as is `replicas`.
    replicas: int | None
    message: str
    conditions: Mapping[str, str]  #: The reasons that this sync sets, by type.
    metrics: tuple[MetricProposal, ...]  #: Empty if it read none.


@dataclass(frozen=True, slots=True)
class Decision(_Result):
    """What an autoscaler does next."""

    autoscaler: str
    approximate: bool  #: As for `Simulation`.
    after_seconds: int  #: How long it waits before these actions, if nothing else changes.
    actions: tuple[Action, ...]
    change_per_hour: Decimal  #: Of all the actions.
    kept: tuple[KeptNode, ...]
    unserved: tuple[Unplaced, ...]  #: Pending pods for which it buys nothing.
    scalers: tuple[ScalerStep, ...]  #: For ``hpa``, which has no actions on nodes.
    #: When to step again, from the time of the actions, if nothing changes before. None if there is no need.
    again_in_seconds: int | None
    state: Mapping[str, str]  #: What it remembers, to be passed to the next `decide`. Opaque.

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._decision_tables import decision_sections

        return decision_sections(self)
