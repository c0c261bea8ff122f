"""Results as tables for a person."""

import io
import sys
from collections.abc import Iterator, Mapping

from rich.console import Console
from rich.text import Text

from ._inspection import Inspection
from ._inspection_tables import inspection_sections
from ._layout import Section, lay_out
from ._plan_tables import plan_sections, verification_sections
from ._report import Report
from ._report_tables import report_sections
from ._results import CatalogSummary, NotModelled, Plan, Verification, _Result
from ._selection import Selection
from ._selection_tables import selection_sections
from ._words import (
    MOST_ROWS,
    bullets,
)

_WIDTH_OFF_TERMINAL = 120


def _note(note: NotModelled) -> str:
    place = f"{note.file}:{note.line}" if note.file and note.line else note.file
    return ": ".join(filter(None, [place, note.object, note.field, note.message]))


def _source(catalog: CatalogSummary) -> str:
    dated = f"as of {catalog.price_date}" if catalog.price_date else "of unknown date"
    return ", ".join(filter(None, [catalog.name, catalog.region, dated]))


def _sections_loaded_late(result: _Result, console: Console) -> Iterator[Section]:
    from ._decision import Decision
    from ._decision_tables import decision_sections
    from ._simulation import Simulation
    from ._simulation_tables import simulation_sections
    from ._tuning import Export
    from ._tuning_tables import export_sections
    from ._usage_tables import usage_sections
    from ._utilization import Usage

    if isinstance(result, Simulation):
        return simulation_sections(result, console.width, ascii_only=console.options.ascii_only)
    if isinstance(result, Decision):
        return decision_sections(result)
    if isinstance(result, Usage):
        return usage_sections(result, console.width, ascii_only=console.options.ascii_only)
    if isinstance(result, Export):
        return export_sections(result)
    raise TypeError(f"no tables for a {type(result).__name__}")


def _sections(result: _Result, console: Console) -> Iterator[Section]:
    if isinstance(result, Plan):
        yield from plan_sections(result)
    elif isinstance(result, Inspection):
        yield from inspection_sections(result)
    elif isinstance(result, Verification):
        yield from verification_sections(result)
    elif isinstance(result, Report):
        yield from report_sections(result)
    elif isinstance(result, Selection):
        yield from selection_sections(result)
    else:
        yield from _sections_loaded_late(result, console)
    others: Mapping[str, _Result] = getattr(result, "configurations", {})
    notes = [_note(one) for one in result.not_modelled]
    for other in others.values():
        notes += [note for note in map(_note, other.not_modelled) if note not in notes]
    yield bullets("Not modelled", notes, len(notes) if isinstance(result, Inspection) else MOST_ROWS)
    catalogs, assumptions, estimated = [result.catalog], [*result.assumptions], False
    if isinstance(result, Selection):
        catalogs = [*result.catalogs]
        estimated = any(one.price_estimated for one in result.candidates[:MOST_ROWS])
    elif isinstance(result, Plan):
        catalogs += [cloud.catalog for cloud in result.clouds[1:]]
        assumptions += [
            one for cloud in result.clouds for one in cloud.assumptions if one not in result.assumptions
        ]
        estimated = any(node.price_estimated for fleet in (result, *result.clouds) for node in fleet.nodes)
    for name, other in others.items():
        catalogs += [] if other.catalog in catalogs else [other.catalog]
        assumptions += [f"{name}: {one}" for one in other.assumptions if one not in result.assumptions]
    gives_totals = (
        hasattr(result, "configurations") or hasattr(result, "total") or not getattr(result, "hourly", True)
    )
    month = "" if gives_totals else " A month is 730 hours."
    mark = " ~ marks an estimate." if estimated else ""
    uses_prices = getattr(result, "autoscaler", "hpa" if hasattr(result, "files") else "") != "hpa"
    if uses_prices:  # Neither an HPA nor an export buys anything.
        assumptions.insert(0, f"Prices: {'; '.join(map(_source, catalogs))}.{month}{mark}")
    yield bullets("Assumptions", assumptions, len(assumptions))


def _laid_out(result: _Result, console: Console) -> Text:
    return lay_out(_sections(result, console), console)


def sections_of(result: _Result) -> Iterator[Section]:
    return _sections(result, Console(file=io.StringIO(), width=_WIDTH_OFF_TERMINAL))


def plain_text(result: _Result) -> str:
    return _laid_out(result, Console(file=io.StringIO(), width=_WIDTH_OFF_TERMINAL)).plain


def show(result: _Result) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stdout.isatty():
        console = Console()
        console.print(_laid_out(result, console), soft_wrap=True)
    else:
        print(_laid_out(result, Console(width=_WIDTH_OFF_TERMINAL)).plain)
