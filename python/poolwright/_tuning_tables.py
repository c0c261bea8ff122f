"""The tables of `tune` and `export`."""

import re
from collections.abc import Iterator
from decimal import Decimal

from ._layout import Row, Section
from ._tuning import Export, Tuning
from ._words import MOST_ROWS, autoscaler_title, bill, bullets, counted, dollars, prose, span


def _summary(tuning: Tuning) -> Section:
    def line(cost: Decimal, wait: int | None) -> str:
        waits = wait is not None and not tuning.hourly
        return (bill(cost) if tuning.hourly else dollars(cost)) + (f", p95 wait {span(wait or 0)}" * waits)

    waits = {(one.current, one.recommended): one.wait_p95_seconds for one in tuning.frontier}
    rows = [prose("Today:", line(tuning.cost_before, waits[True, not tuning.improved]))]
    if tuning.improved:
        rows.append(prose("Tuned:", line(tuning.cost_after, waits[False, True])))
    rows += [prose("Proven floor:", line(tuning.floor, None)), prose("", tuning.verdict)]
    title = autoscaler_title(tuning.autoscaler, approximate=tuning.approximate)
    held_out = f", on {counted(tuning.held_out_jobs, 'held-out job')}" * bool(tuning.held_out_jobs)
    return Section(f"{title}, after {counted(tuning.simulations, 'simulation')}{held_out}", rows)


def _changes(tuning: Tuning) -> Section:
    rows: list[Row] = []
    for change in tuning.changes:
        rows += [prose(dollars(change.saving), change.action), prose("", change.reason)]
    return Section("Changes", rows, [">Saves/hour" if tuning.hourly else ">Saves", "What to do, and why"])


def _frontier(tuning: Tuning) -> Section:
    rows: list[Row] = [
        (
            [
                dollars(one.cost),
                span(one.wait_p95_seconds),
                "tuned" if one.recommended and tuning.improved else "today" * one.current,
            ],
            one.summary.split(" "),
        )
        for one in tuning.frontier
    ]
    return Section(
        "Cost against wait", rows if len(rows) > 2 else [], [">Cost", ">p95 wait", "", "Configuration"]
    )


def _files(export: Export) -> Section:
    edits: dict[str, str] = {}
    for old, name, hunks in re.findall(
        r"^--- (.*)\n\+\+\+ b/(.*?)\t?\n((?:@@.*\n(?:(?!--- .*\n\+\+\+ b/)[-+ \\].*\n)*)+)",
        export.diff,
        re.MULTILINE,
    ):
        added, removed = hunks.count("\n+"), hunks.count("\n-")
        edits[name] = "new" if old == "/dev/null" else f"{counted(added, 'line')} added, {removed:,} removed"
    files = sorted(export.files, key=lambda one: one.name not in edits)
    usual = {
        "replay-jobs.csv": "the jobs that these figures are of; not to commit",
        "jobs.csv": "the jobs, in the documented form",
    }
    rows = [
        prose(one.name, edits.get(one.name) or usual.get(one.name, "as it was")) for one in files[:MOST_ROWS]
    ]
    more = f", the first {MOST_ROWS} of {len(files):,}" * (len(files) > MOST_ROWS)
    return Section(f"Files{more}", rows)


def export_sections(export: Export) -> Iterator[Section]:
    if isinstance(export, Tuning):
        yield from (_summary(export), _changes(export), _frontier(export))
    yield _files(export)
    yield bullets("Before you apply them", export.notes, len(export.notes))
