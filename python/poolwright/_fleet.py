"""The results of `plan` and `verify`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from ._layout import Screen, Section
from ._results import Asked, CatalogSummary, _Result


@dataclass(frozen=True, slots=True)
class Purchase:
    """Identical nodes that hold the same pods."""

    instance_type: str
    pool: str
    zone: str | None  #: None for any zone that sells it and that the input does not name.
    capacity_type: str
    labels: Mapping[str, str]  #: Chosen where the pool leaves a label open; ``*`` is any unnamed value.
    reservation: str | None
    minimum: bool  #: Whether its pool keeps it in any case. Then it may have no pods.
    price_per_hour: Decimal  #: Of one node.
    price_estimated: bool
    count: int
    hosts_per_slice: int  #: Nodes of a TPU slice come in multiples of this, with pods or without.
    accelerator: str | None  #: The model of its GPUs or other chips.
    accelerator_count: int
    pods: Mapping[str, int]  #: By workload, on each node.
    requested: Mapping[str, int]  #: On each node, DaemonSets included.
    allocatable: Mapping[str, int]
    limited_by: str | None  #: The resource of which the largest share is requested; None without pods.


@dataclass(frozen=True, slots=True)
class UnusedReservation:
    """Nodes of a reservation that are paid for and not launched."""

    name: str
    instance_type: str
    count: int
    price_per_hour: Decimal  #: Of one node.


@dataclass(frozen=True, slots=True)
class NodeUse:
    """Pods that go on a node that the cluster has already."""

    name: str
    price_per_hour: Decimal  #: What it adds to the plan's cost: 0, but in a repacking.
    pods: Mapping[str, int]  #: By workload. Those that stay where they run are not listed.


@dataclass(frozen=True, slots=True)
class Unplaced:
    """Pods that the plan leaves out, and what stops them."""

    workload: str
    count: int
    reason: str


@dataclass(frozen=True, slots=True)
class Share:
    """A workload's part of the bill, in proportion to what its pods cost at the margin."""

    workload: str
    pods: int  #: Those placed.
    cost_per_hour: Decimal


@dataclass(frozen=True, slots=True)
class NodeCount:
    """How many nodes of one type a baseline buys."""

    instance_type: str
    pool: str
    capacity_type: str
    count: int


@dataclass(frozen=True, slots=True)
class Baseline:
    """What another way of buying nodes would pay for the same pods."""

    cost_per_hour: Decimal
    unplaced: int  #: Pods.
    nodes: tuple[NodeCount, ...]


@dataclass(frozen=True, slots=True)
class Baselines:
    """What a plan is compared with."""

    karpenter: Baseline  #: Its provisioning passes, with every pod pending at once.
    node_per_pod: Baseline  #: Each pod alone on its cheapest node, whatever the pools' limits.


@dataclass(frozen=True)
class Fleet:
    """Nodes, the pods on each, and what is proven of their cost."""

    cost_per_hour: Decimal
    cost_per_month: Decimal  #: At 730 hours.
    lower_bound: Decimal  #: Proven: no fleet holds the placed pods for less an hour.
    gap: float  #: The most by which the cost can be above the cheapest possible, as a share of the cost.
    most_placed: bool  #: Proven: no plan places more pods, highest priority first.
    optimal: bool  #: Proven: that, and no plan that places as many costs less.
    nodes: tuple[Purchase, ...]  #: To buy.
    existing_nodes: tuple[NodeUse, ...]
    unused_reservations: tuple[UnusedReservation, ...]  #: They are part of the cost.
    idle_per_hour: Decimal  #: What those cost, with the nodes that a minimum keeps and no pod uses.
    unplaced: tuple[Unplaced, ...]
    shares: tuple[Share, ...]  #: They sum exactly to the cost, less `idle_per_hour`.


@dataclass(frozen=True, slots=True)
class GpuSwap:
    """A workload that runs on other models than in the main plan."""

    workload: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class CloudPlan(Fleet):
    """The same pods on one cloud, on any nodes that it sells."""

    catalog: CatalogSummary
    assumptions: tuple[str, ...]
    swaps: tuple[GpuSwap, ...]


@dataclass(frozen=True, slots=True)
class RunningCluster:
    """A cluster that has nodes already."""

    nodes: int
    cost_per_hour: Decimal  #: Of those that have a price.
    unpriced_nodes: tuple[str, ...]  #: They are in no cost, and a repacking leaves their pods in place.
    repacked: Fleet  #: The whole fleet, if pods may move and nodes be given up.


@dataclass(frozen=True, slots=True)
class Plan(_Result, Fleet):
    """What to add for the pods that have no node. `verify` rechecks it by the certificate in its JSON."""

    time_limit_hit: bool
    baselines: Baselines
    cluster: RunningCluster | None  #: None if the input has no nodes.
    clouds: tuple[CloudPlan, ...]  #: One for each catalog, if there are several.
    _asked: Asked = field(repr=False, compare=False)

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._plan_tables import plan_sections

        return plan_sections(self)


@dataclass(frozen=True, slots=True)
class Verification(_Result):
    """Whether a plan is true of a scenario."""

    valid: bool  #: Both of the next two.
    feasible: bool  #: The nodes exist, hold their pods, keep to limits and cost what the plan says.
    bound_proven: bool  #: The certificate proves the lower bound, and ``optimal`` if it is claimed.
    cost_per_hour: Decimal  #: Recomputed at the scenario's prices.
    lower_bound: Decimal  #: What the certificate was found to prove.
    faults: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.valid

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._plan_tables import verification_sections

        return verification_sections(self)
