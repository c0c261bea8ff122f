"""What `check` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from ._layout import Screen, Section
from ._results import _Result


@dataclass(frozen=True, slots=True)
class Location:
    """An object, and the place of its field at fault."""

    object: str  #: Such as ``Job "ml/llama"``.
    file: str | None
    line: int | None
    column: int | None


@dataclass(frozen=True, slots=True)
class Finding(Location):
    """Something that will fail, waste money or end a job."""

    rule: str  #: Stable, such as ``fits-no-pool``.
    severity: Literal["error", "warning", "note"]
    message: str
    fix: str
    also: tuple[Location, ...]  #: Other objects of which the same is true.


@dataclass(frozen=True, slots=True)
class PoolVerdict:
    """Whether a pool can launch a node for one pod of a workload."""

    pool: str
    fits: bool
    reason: str  #: The cheapest node that fits, or else the rule that fails.
    fix: str | None  #: The smallest edit after which it fits.


@dataclass(frozen=True, slots=True)
class TypeVerdict:
    """Why the plan does or does not put a workload on one instance type."""

    instance_type: str
    kind: str  #: Stable, such as ``dearer``.
    reason: str
    extra_cost_per_hour: Decimal | None  #: What holding the workload to the type adds to the plan.


@dataclass(frozen=True, slots=True)
class Explanation:
    """Where a workload goes, and why."""

    workload: str
    outcome: str  #: Where the plan puts its pods, or why it does not.
    existing_nodes: str | None  #: What keeps it off them, if the input has any.
    pools: tuple[PoolVerdict, ...]
    instance_type: TypeVerdict | None


@dataclass(frozen=True, slots=True)
class PoolRange:
    """What one pool can cost, if no other takes from a limit that they share."""

    pool: str
    floor_per_hour: Decimal
    ceiling_per_hour: Decimal | None  #: None if nothing limits it.


@dataclass(frozen=True, slots=True)
class CostRange:
    """What the pools can cost together. The four amounts are None unless `not_totalled` is empty."""

    floor_per_hour: Decimal | None  #: Of their minimums, and of reservations.
    ceiling_per_hour: Decimal | None  #: No nodes within the limits cost more. None if unbounded.
    floor_change_per_hour: Decimal | None  #: Since the old states of a Pulumi preview.
    ceiling_change_per_hour: Decimal | None
    pools: tuple[PoolRange, ...]  #: Those that have a price.
    not_totalled: tuple[str, ...]  #: Why the pools' sum is not the whole.


@dataclass(frozen=True, slots=True)
class Report(_Result):
    """Findings, errors first, and any explanations that were asked for."""

    findings: tuple[Finding, ...]
    suppressed: int  #: Findings left out by ``ignore`` or an annotation.
    explanations: tuple[Explanation, ...]
    cost: CostRange | None  #: Set if the input has a Pulumi stack, or there is a budget.
    _sarif: str = field(repr=False, compare=False)

    @property
    def passed(self) -> bool:
        """Whether no finding is an error."""
        return all(finding.severity != "error" for finding in self.findings)

    def to_sarif(self) -> str:
        """The findings as a SARIF 2.1.0 log."""
        return self._sarif

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._report_tables import report_sections

        return report_sections(self)
