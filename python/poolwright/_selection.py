"""What `select` returns. Money is US dollars an hour."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from ._layout import Screen, Section
from ._results import CatalogSummary, _Result


@dataclass(frozen=True, slots=True)
class PriceParts:
    """Where a node's price goes. The parts sum to it exactly."""

    system: Decimal  #: What the hypervisor, the kernel and the kubelet keep.
    daemon_sets: Decimal
    pods: Decimal
    waste: Decimal  #: Room that is left over.


@dataclass(frozen=True, slots=True)
class Candidate:
    """One instance type, bought in one way."""

    instance_type: str
    cloud: str
    capacity_type: str
    reservation: str | None
    zones: tuple[str, ...]  #: Those that sell it at this price. Empty if the catalog names none.
    price_per_hour: Decimal  #: Of one node.
    price_estimated: bool
    pods_per_node: int  #: The most that fit.
    nodes: int  #: For the replicas, in whole TPU slices; or else one node or slice.
    cost_per_pod_hour: Decimal
    limited_by: str  #: The resource of which there is too little for one more pod.
    price_parts: PriceParts
    arch: str | None
    vcpus: int | None
    burstable: bool
    memory_mib: int | None
    network_mbps: int | None
    accelerator: str | None
    accelerator_count: int
    gpu_memory_gb: int | None  #: Of each, as its maker advertises it.


@dataclass(frozen=True, slots=True)
class Miss:
    """A type that is not a candidate, and why."""

    instance_type: str
    cloud: str
    reason: str


@dataclass(frozen=True, slots=True)
class Selection(_Result):
    """Instance types for one kind of pod."""

    requests: Mapping[str, int]  #: Of that pod.
    replicas: int | None  #: None if nodes are taken to be filled.
    candidates: tuple[Candidate, ...]  #: All of them, by cost per pod.
    not_on_sale: tuple[Miss, ...]  #: They would do, but have no price, are retired or are unavailable.
    nearest_misses: tuple[Miss, ...]  #: If there is no candidate: the few that come closest.
    catalogs: tuple[CatalogSummary, ...]  #: Every one that was searched. `catalog` is the first.

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._selection_tables import selection_sections

        return selection_sections(self)
