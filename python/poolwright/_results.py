"""What the verbs return. Money is US dollars. `cpu` is in thousandths, other resources in whole units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, overload

from ._layout import Screen, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase


@dataclass(frozen=True, slots=True)
class CatalogSummary:
    """Where the prices came from."""

    name: str
    cloud: str
    region: str | None
    price_date: str | None  #: ``YYYY-MM-DD``.
    stale: bool  #: Whether that is over 90 days ago.


@dataclass(frozen=True, slots=True)
class NotModelled:
    """Something in the input that could change the answer, and that the model leaves out."""

    object: str | None
    field: str | None
    message: str
    file: str | None
    line: int | None
    column: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class _Result:
    _shows_every_note: ClassVar[bool] = False

    catalog: CatalogSummary
    assumptions: tuple[str, ...]
    not_modelled: tuple[NotModelled, ...]
    _json: str = field(repr=False, compare=False)

    def to_json(self) -> str:
        """The result as the command line prints it with ``-o json``."""
        return self._json

    def __str__(self) -> str:
        """The result as the command line's tables."""
        from ._render import text_of

        return text_of(self, Screen())

    def _sections(self, screen: Screen) -> Iterator[Section]:
        """Its own tables. Each result imports them on first use, as they import the result."""
        raise NotImplementedError

    def to_html(self) -> str:
        """The page that ``-o html`` writes. It has pictures if matplotlib is installed."""
        from ._page import page

        return page(self)

    def to_pandas(self, table: str | None = None) -> Any:
        """The main table as a DataFrame, or the list at a path such as ``"log.jobs"``. Dollars are floats."""
        from ._records import table_of
        from ._sheets import frame_of

        return frame_of(table_of(self, table))

    @overload
    def plot(self, *, figure: "FigureBase | None" = None) -> "dict[str, Axes]": ...
    @overload
    def plot(self, picture: str, *, figure: "FigureBase | None" = None) -> "Axes": ...
    @overload
    def plot(self, picture: str | None = None, *, ax: "Axes") -> "Axes": ...
    def plot(
        self, picture: str | None = None, *, ax: "Axes | None" = None, figure: "FigureBase | None" = None
    ) -> "Axes | dict[str, Axes]":
        """Draws one picture and returns its Axes, or draws them all and returns their Axes by name.

        Args:
            picture: Such as ``"cost"``. By default all of them, or the first if `ax` is given.
            ax: Where to draw one picture.
            figure: An empty figure or subfigure to draw on. By default a new one of pyplot's.

        Raises:
            ValueError: If this result has no such picture. The message lists those that it has.
        """
        from ._plots import draw

        return draw(self, picture, ax, figure)

    def _repr_html_(self) -> str:
        from ._html import fragment

        return fragment(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """IPython would otherwise show, and notebooks save, a `repr` that can run to megabytes."""
        return {"text/plain": str(self)}


class Asked(NamedTuple):
    """What a result was made from, so that Pulumi's components can size their pools for the same work."""

    sources: Sequence[tuple[bytes, bytes | None]]
    reading: str  #: The options of reading, as JSON.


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
