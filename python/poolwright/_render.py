"""Results as tables for a person."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from ._fleet import Plan
from ._layout import Screen, Section, lay_out
from ._results import CatalogSummary, NotModelled, _Result
from ._words import MOST_ROWS, bullets

if TYPE_CHECKING:
    from ._selection import Selection


def _note(note: NotModelled) -> str:
    place = f"{note.file}:{note.line}" if note.file and note.line else note.file
    return ": ".join(filter(None, [place, note.object, note.field, note.message]))


def _source(catalog: CatalogSummary) -> str:
    dated = f"as of {catalog.price_date}" if catalog.price_date else "of unknown date"
    return ", ".join(filter(None, [catalog.name, catalog.region, dated]))


def sections_of(result: _Result, screen: Screen) -> Iterator[Section]:
    yield from result._sections(screen)
    others: Mapping[str, _Result] = getattr(result, "configurations", {})
    notes = [_note(one) for one in result.not_modelled]
    for other in others.values():
        notes += [note for note in map(_note, other.not_modelled) if note not in notes]
    yield bullets("Not modelled", notes, len(notes) if result._shows_every_note else MOST_ROWS)
    catalogs, assumptions, estimated = [result.catalog], [*result.assumptions], False
    if hasattr(result, "candidates"):
        selection = cast("Selection", result)
        catalogs = [*selection.catalogs]
        estimated = any(one.price_estimated for one in selection.candidates[:MOST_ROWS])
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


def text_of(result: _Result, screen: Screen) -> str:
    return lay_out(sections_of(result, screen), screen)


def show(result: _Result) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    screen = Screen(ascii_only=not (sys.stdout.encoding or "utf-8").lower().startswith("utf"))
    if sys.stdout.isatty():
        bold = os.environ.get("TERM") not in ("dumb", "unknown")
        screen = Screen(shutil.get_terminal_size().columns, screen.ascii_only, bold)
    print(text_of(result, screen))
