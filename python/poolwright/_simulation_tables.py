"""The tables of `simulate`."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from ._layout import Row, Section
from ._pictures import Picture
from ._service_tables import service_sections
from ._simulation import AutoscalerRuns, Simulation, WaitSeconds
from ._words import MOST_ROWS, autoscaler_title, bullets, counted, dollars, listed, prose, span

_MOST_SHARES = 10

_GPU_HOURS = {
    "used": "for work that was kept",
    "idle": "with no pod",
    "booting": "while nodes boot and images are pulled",
    "lost": "for work that was interrupted and done again",
    "held": "by pods whose gang could not run",
}
_WAITS = {
    "quota": "for a ResourceQuota or Kueue",
    "limit": "for pools at their limits",
    "stock": "for the cloud to have nodes",
    "boot": "for the autoscaler, nodes and images",
}


def _summary(run: Simulation) -> Section:
    above = f", {run.cost / run.floor - 1:.1%} above the floor" if run.floor else ""
    floor = run.floor if run.floor == run.cost else run.floor.quantize(Decimal("0.01"), ROUND_FLOOR)
    rows = [
        prose("Cost:", dollars(run.cost) + above),
        prose("Floor:", f"{dollars(floor)}; no policy does this work for less"),
    ]
    if run.jobs.submitted:
        ends = {"still running or waiting": run.jobs.running, "stuck": run.jobs.stuck}
        others = "".join(f", {count:,} {end}" for end, count in ends.items() if count)
        rows.append(prose("Jobs:", f"{run.jobs.finished:,} of {run.jobs.submitted:,} finished{others}"))
    rows.append(prose("Nodes:", f"{run.nodes_launched:,} launched, at most {run.peak_nodes:,} at once"))
    causes = sorted(run.evictions_by_cause.items(), key=lambda cause: -cause[1])
    evicted = [f"{counted(run.evictions, 'pod')}:", *listed([f"{count:,} {why}" for why, count in causes])]
    rows.append((["Evictions:"], evicted if run.evictions else ["none"]))
    under = "".join(f", with {name}" for name in [*run.configurations][:1])
    title = autoscaler_title(run.autoscaler, approximate=run.approximate)
    varies = any(runs.cost.min != runs.cost.max for runs in run.comparison)
    seed = f", with seed {run.seed}" * varies
    return Section(f"{title}{under}, over {span(run.duration_seconds)}{seed}", rows)


def _figures(runs: AutoscalerRuns, which: str) -> list[str]:
    """Each compared figure, at its `min`, `median` or `max`."""
    return [
        dollars(getattr(runs.cost, which)),
        span(getattr(runs.wait_p95_seconds, which)),
        f"{getattr(runs.evictions, which):,}",
        f"{getattr(runs.lost_gpu_hours, which):,.1f}",
        f"{getattr(runs.finished, which):,}",
        span(getattr(runs.seconds_over_target, which)),
    ]


def _change(runs: AutoscalerRuns, first: AutoscalerRuns) -> str:
    if runs is first or not first.cost.median:
        return ""
    if runs.finished.median != first.finished.median:
        return "n/a"
    return f"{runs.cost.median / first.cost.median - 1:+.1%}"


def _comparison(run: Simulation) -> Section:
    groups = {name: other.comparison for name, other in run.configurations.items()} or {"": run.comparison}
    everyone = [runs for group in groups.values() for runs in group]
    if len(everyone) < 2:
        return Section("", [])
    shows_lost = any(runs.lost_gpu_hours.max for runs in everyone)
    shows_finished = any(runs.finished.min != run.jobs.submitted for runs in everyone)

    def row(name: str, figures: Sequence[str], change: str = "") -> Row:
        cost, wait, evictions, lost, finished, over = figures
        outcomes = [wait * bool(run.jobs.submitted), over * bool(run.services), evictions]
        return [name, cost, change, *outcomes, lost * shows_lost, finished * shows_finished], []

    rows: list[Row] = []
    title = "Side by side"
    for configuration, group in groups.items():
        indent = "  " * bool(run.configurations)
        if indent:
            rows.append(row(configuration, [""] * 6))
        for runs in group:
            name = runs.autoscaler + " (approximate)" * runs.approximate
            rows.append(row(indent + name, _figures(runs, "median"), _change(runs, everyone[0])))
            least, most = _figures(runs, "min"), _figures(runs, "max")
            if least != most:
                title = "Side by side (medians over the seeds)"
                rows += [row(f"{indent}  least", least), row(f"{indent}  most", most)]
    headers = [
        "Autoscaler",
        ">Cost",
        ">Change",
        ">p95 wait",
        ">Over target",
        ">Evicted",
        ">GPU-h lost",
        ">Finished",
        "",
    ]
    return Section(title, rows, headers)


def _gpu_hours(run: Simulation) -> Section:
    hours = dataclasses.asdict(run.gpu_hours)
    paid = run.gpu_hours.paid
    rows: list[Row] = [
        ([use, f"{hours[use]:,.1f}", f"{hours[use] / paid:.1%}"], [meaning])
        for use, meaning in _GPU_HOURS.items()
        if hours[use] > 0 and paid > 0
    ]
    return Section(f"GPU-hours: {paid:,.1f} paid for", rows, ["Use", ">Hours", ">Share", ""])


def _waits(run: Simulation) -> Section:
    def row(cause: str, waits: WaitSeconds, meaning: str) -> Row:
        return [cause, *map(span, (waits.p50, waits.p95, waits.max, waits.mean))], meaning.split()

    causes = [(cause, getattr(run.wait_causes, cause), meaning) for cause, meaning in _WAITS.items()]
    rows = [row(*one) for one in causes if one[1].max]
    if len(rows) > 1:
        rows.append(row("all", run.wait_seconds, ""))
    return Section("How long jobs waited", rows, ["Cause", ">p50", ">p95", ">Most", ">Mean", ""])


def _shares(noun: str, costs: Mapping[str, Decimal], rest: tuple[str, Decimal], total: Decimal) -> Section:
    parts = sorted(costs.items(), key=lambda part: -part[1])
    if len(parts) > _MOST_SHARES + 1:
        others = parts[_MOST_SHARES:]
        parts[_MOST_SHARES:] = [(f"({len(others):,} more)", sum((cost for _, cost in others), Decimal()))]
    parts = [part for part in (*parts, rest) if part[1]]
    rows: list[Row] = [([name, dollars(cost), f"{cost / total:.1%}"], []) for name, cost in parts]
    return Section(f"Cost by {noun}", rows if len(rows) > 1 else [], [noun.title(), ">Cost", ">Share", ""])


def _picture(run: Simulation, picture: Picture) -> Section:
    rows = [
        *picture.line("Cost an hour", "cost_per_hour", show=lambda value: f"${value:,.2f}"),
        *(picture.line("Nodes", "nodes") if run.services else ()),
        *picture.line("GPUs", "gpus"),
        *picture.line("GPUs running", "gpus_running", "gpus"),
        *picture.line("Jobs waiting", "jobs_waiting"),
    ]
    return Section(f"Over time ({picture.legend})", rows)


def _stuck(run: Simulation) -> Iterator[Section]:
    for configuration, one in (run.configurations or {"": run}).items():
        by_reason: dict[str, list[str]] = {}
        for job in one.stuck:
            by_reason.setdefault(job.reason, []).append(job.name)
        lines = [f"{' '.join(listed(names, 3))}: {reason}" for reason, names in by_reason.items()]
        yield bullets(f"Stuck, with {configuration}" if configuration else "Stuck", lines, MOST_ROWS)


def _events(run: Simulation) -> Section:
    def clock(seconds: int) -> str:
        return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"

    rows: list[Row] = [
        (
            [clock(event.seconds), event.kind],
            [event.subject + ":" * bool(event.message), *event.message.split()],
        )
        for event in (run.log.events if run.log else ())
    ]
    return Section("Events", rows, [">Time", "Kind", "What"])


def simulation_sections(run: Simulation, width: int, *, ascii_only: bool) -> Iterator[Section]:
    yield _events(run)  # First, so that the rest is what stays on the screen.
    yield _summary(run)
    yield _gpu_hours(run)
    yield _waits(run)
    yield _shares("pool", run.cost_by_pool, ("(unused reservations)", run.unused_reservation_cost), run.cost)
    yield _shares("namespace", run.cost_by_namespace, ("(no pods)", run.idle_cost), run.cost)
    if len(run.series) > 1:
        yield _picture(run, Picture(run.series, width, ascii_only=ascii_only))
    yield from service_sections(run, width, ascii_only=ascii_only)
    yield _comparison(run)
    yield from _stuck(run)
