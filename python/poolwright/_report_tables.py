"""The tables of `check`."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Final

from ._layout import Row, Section
from ._report import CostRange, Explanation, Finding, Location, Report
from ._words import bill, counted, hourly, listed, prose

_MOST_OF_A_RULE = 5  #: Errors are all shown.
_SEVERITIES: Final = ("error", "warning", "note")


def _where(location: Location) -> str:
    place = f"{location.file}:{location.line}" if location.file and location.line else location.file
    return f"{place}: {location.object}" if place else location.object


def _finding_section(finding: Finding) -> Section:
    rows = [prose("at:", _where(finding)), prose("why:", finding.message), prose("fix:", finding.fix)]
    if others := [*dict.fromkeys(one.object for one in finding.also if one.object != finding.object)]:
        rows.append((["also:"], listed(others, 5)))
    return Section(f"{finding.severity}[{finding.rule}]", rows)


def _explanation_sections(found: Explanation) -> Iterator[Section]:
    rows = [prose("Plan:", found.outcome)]
    if found.existing_nodes:
        rows.append(prose("Nodes:", found.existing_nodes))
    if verdict := found.instance_type:
        rows.append(prose("Type:", f"{verdict.instance_type} ({verdict.kind}): {verdict.reason}"))
    yield Section("Workload", [prose("Name:", found.workload), *rows])
    pools: list[Row] = []
    for pool in found.pools:
        pools.append(([pool.pool, "yes" if pool.fits else "no"], pool.reason.split(" ")))
        if pool.fix:
            pools.append((["", ""], f"fix: {pool.fix}".split(" ")))
    yield Section("Pools", pools, ["Name", "Fits", "Why"])


def cost_lines(cost: CostRange) -> list[tuple[str, str]]:
    def total(dollars: Decimal | None, change: Decimal | None) -> str:
        shown = "unbounded" if dollars is None else bill(dollars)
        if change is None:
            return shown
        return (
            f"{shown} ({'up' if change > 0 else 'down'} {hourly(abs(change))} an hour)"
            if change
            else f"{shown} (no change)"
        )

    return [("Not totalled:", why) for why in cost.not_totalled] or [
        ("Floor:", total(cost.floor_per_hour, cost.floor_change_per_hour)),
        ("Ceiling:", total(cost.ceiling_per_hour, cost.ceiling_change_per_hour)),
    ]


def _cost_sections(cost: CostRange) -> Iterator[Section]:
    pools: list[Row] = []
    for one in cost.pools:
        most = "unbounded" if one.ceiling_per_hour is None else hourly(one.ceiling_per_hour)
        pools.append(([one.pool, hourly(one.floor_per_hour), most], []))
    yield Section("Cost of each pool", pools, ["Pool", ">Floor/hour", ">Ceiling/hour", ""])
    yield Section("Cost", [prose(*line) for line in cost_lines(cost)])


def _summary(report: Report, hidden: Counter[str]) -> Section:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [counted(counts[severity], severity) for severity in _SEVERITIES if counts[severity]]
    line = ", ".join(parts or ["No findings"])
    if report.suppressed:
        line += f"; {report.suppressed:,} suppressed"
    if report.explanations and report.findings:
        line += "; run without --explain to see them"
    more = [prose("", f"{count:,} more of {rule}: see -o json") for rule, count in hidden.items()]
    return Section("Summary", [prose("", line), *more])


def report_sections(report: Report) -> Iterator[Section]:
    seen: Counter[str] = Counter()
    hidden: Counter[str] = Counter()
    for explanation in report.explanations:
        yield from _explanation_sections(explanation)
    for finding in () if report.explanations else report.findings:
        seen[finding.rule] += 1
        if finding.severity == "error" or seen[finding.rule] <= _MOST_OF_A_RULE:
            yield _finding_section(finding)
        else:
            hidden[finding.rule] += 1
    if report.cost:
        yield from _cost_sections(report.cost)
    yield _summary(report, hidden)
