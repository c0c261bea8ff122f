"""What `tune` and `export` return. Money is US dollars."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from . import _core
from ._calls import translating_failures
from ._layout import Screen, Section
from ._options import path_name
from ._results import Asked, _Result
from ._simulation import Simulation


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str  #: A relative path.
    text: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Export(_Result):
    """A configuration as files to commit. Together they are a complete input."""

    files: tuple[ExportFile, ...]
    diff: str = field(repr=False)  #: Unified, against the input.
    notes: tuple[str, ...]  #: What to know or do before applying them.
    inputs: tuple[str, ...]  #: The paths that they were made from.
    _asked: Asked = field(repr=False, compare=False)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Writes the files and ``changes.diff``, each atomically.

        Raises:
            InputError: If that would replace an input, or a file that is not as an earlier export left it.
                Then nothing is written.
        """
        options = json.dumps({"write": path_name("write", folder)})
        with translating_failures():
            _core.export([(b"<result>", self.to_json().encode())], "", options, None)

    def _sections(self, screen: Screen) -> Iterator[Section]:
        from ._tuning_tables import export_sections

        return export_sections(self)


@dataclass(frozen=True, slots=True)
class Change:
    """One step from the input towards the recommendation."""

    kind: str  #: A stable word, such as ``pools`` or ``consolidation``.
    action: str
    saving: Decimal  #: Given the changes before it. They sum to the whole saving.
    reason: str  #: Why it helps, and what the simulation showed.


@dataclass(frozen=True, slots=True)
class FrontierPoint:
    """A configuration that no other beats on both cost and wait; or the current one."""

    cost: Decimal
    wait_p95_seconds: int
    summary: str
    current: bool
    recommended: bool


@dataclass(frozen=True, slots=True)
class Tuning(Export):
    """The best configuration that was found, and its files. Figures are of the held-out jobs, if any."""

    autoscaler: str
    approximate: bool
    improved: bool  #: If not, the files are the input's own configuration.
    within_limits: bool  #: Whether it keeps to the wait and the budget.
    verdict: str
    hourly: bool  #: Whether costs are rates, once the cluster has settled. If not, they are totals.
    cost_before: Decimal
    cost_after: Decimal
    floor: Decimal  #: Proven: no autoscaler pays less, with the pools before or those after.
    changes: tuple[Change, ...]
    frontier: tuple[FrontierPoint, ...]
    simulations: int
    searched_jobs: int
    held_out_jobs: int
    before: Simulation = field(repr=False)
    after: Simulation = field(repr=False)  #: Of the files, read back.
