"""The tables of `usage`."""

import datetime
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ._layout import Row, Section
from ._pictures import Picture
from ._utilization import GpuUsage, Recommendation, Usage, UsageFigures, UsageGroup
from ._words import MOST_ROWS, bullets, counted, dollars, hourly, listed, prose, span

_FIGURES = [">Mean", ">p50", ">p95", ">Memory", ">GPU-h", ">Idle h", ">Idle cost"]


def _hours(hours: float | None) -> str:
    if hours is None:
        return ""
    return f"{hours:,.2f}" if 0 < hours < 1 else f"{hours:,.1f}"


def _cost(cost: Decimal | None, figures: UsageFigures) -> str:
    """A `+` says that some of the hours have no price."""
    return "" if cost is None else dollars(cost) + ("+" if figures.unpriced_gpu_hours else "")


def _figures(one: UsageFigures, *, has_pods: bool) -> list[str]:
    return [
        *(f"{share:.0%}" for share in (one.mean_utilization, one.p50_utilization, one.p95_utilization)),
        "" if one.peak_memory_mib is None else f"{one.peak_memory_mib / 1024:.1f}Gi",
        _hours(one.gpu_hours),
        _hours(one.idle_gpu_hours) if has_pods else "",
        _cost(one.idle_cost, one) if has_pods else "",
    ]


def _waste(one: UsageFigures) -> tuple[Decimal, float, float]:
    """Sorts the most wasteful first."""
    return -(one.idle_cost or Decimal()), -(one.idle_gpu_hours or 0), one.mean_utilization


def _title(noun: str, count: int) -> str:
    return (
        noun if count <= MOST_ROWS else f"{noun} (the {MOST_ROWS} most idle of {count:,}; -o json gives all)"
    )


def _moment(seconds: float) -> str:
    """Empty for a count of seconds that is too small or too large to be a date."""
    if not 1e8 < seconds < 1e11:
        return ""
    return f"{datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc):%Y-%m-%d %H:%M} UTC"


def _summary(usage: Usage) -> Section:
    total = usage.total
    slices = sum(gpu.fraction < 1 for gpu in usage.gpus)
    counts = [(len(usage.gpus) - slices, "GPU"), (slices, "MIG slice")]
    seen = f"{counted(total.readings, 'reading')} of " + " and ".join(
        counted(*one) for one in counts if one[0]
    )
    if usage.start_seconds is not None and usage.end_seconds is not None:
        length, start = usage.end_seconds - usage.start_seconds, _moment(usage.start_seconds)
        seen += f", over {span(length)}" * (length >= 1) + f", {'from' if length else 'at'} {start}" * bool(
            start
        )
    rows = [
        prose("Seen", seen),
        prose("Busy", f"{total.mean_utilization:.1%} of the time; p95 {total.p95_utilization:.0%}"),
    ]
    for head, hours, cost, meaning in (
        ("Total", total.gpu_hours, total.cost, ""),
        ("Idle", total.idle_gpu_hours, total.idle_cost, ", held by a pod"),
        ("Unallocated", total.unallocated_gpu_hours, total.unallocated_cost, ", held by none"),
    ):
        if hours is not None and (usage.workloads or head == "Total"):
            price = _cost(cost, total) or "price unknown"
            rows.append(prose(head, f"{_hours(hours)} GPU-hours{meaning}: {price}" if hours else "none"))
    return Section("Usage", rows)


def _groups(noun: str, groups: Sequence[UsageGroup], usage: Usage) -> Section:
    rows: list[Row] = [
        (
            [
                one.name,
                one.peak_gpus,
                *_figures(one, has_pods=bool(usage.workloads)),
                _hours(one.unallocated_gpu_hours) if noun == "Node" and usage.workloads else "",
            ],
            [", ".join(one.models)] if one.models and noun != "Namespace" else [],
        )
        for one in sorted(groups, key=_waste)[:MOST_ROWS]
    ]
    return Section(_title(f"{noun}s", len(groups)), rows, [noun, ">GPUs", *_FIGURES, ">Free h", "Model"])


def _gpu_row(gpu: GpuUsage, usage: Usage) -> Row:
    name = f"{gpu.node}/{gpu.index}" if gpu.node and gpu.index else gpu.uuid
    price = "" if gpu.price_per_hour is None else hourly(gpu.price_per_hour)
    mig = " #".join(filter(None, [gpu.mig_profile, gpu.mig_id]))
    figures = _figures(gpu, has_pods=bool(usage.workloads))
    return [name, mig, "" if gpu.node else gpu.model or "", price, *figures], listed(gpu.workloads, 2)


def _advice(one: Recommendation) -> list[Row]:
    prices = ""
    if one.before_per_hour is not None and one.after_per_hour is not None:
        prices = f": {hourly(one.before_per_hour)} -> {hourly(one.after_per_hour)} an hour"
        if one.kind != "quota":
            prices += f", saving {hourly(one.before_per_hour - one.after_per_hour)}"
    return [prose("-", f"{one.subject}: {one.action}{prices}"), prose("", one.evidence)]


def _recommendations(usage: Usage) -> Iterator[Section]:
    found = usage.recommendations
    more = f" (the first {MOST_ROWS} of {len(found):,}; -o json gives all)" * (len(found) > MOST_ROWS)
    several = len({one.subject for one in found}) < len(found)
    title = "Recommendations" + (", of which each workload can take one" if several else "") + more
    yield Section(title, [row for one in found[:MOST_ROWS] for row in _advice(one)])
    # Hundreds of short jobs have the same reason, but for its figures.
    by_reason: dict[str, list[str]] = {}
    brief = len(usage.not_recommended) > MOST_ROWS
    for one in usage.not_recommended:
        by_reason.setdefault(one.reason.partition(":")[0] if brief else one.reason, []).append(one.subject)
    yield bullets(
        "No recommendation", [f"{' '.join(listed(names, 3))}: {why}" for why, names in by_reason.items()]
    )


def _course(picture: Picture) -> Section:
    figures = {"Observed": "observed", "Allocated": "allocated", "Busy": "busy", "Idle": "idle"}
    rows = [row for label, figure in figures.items() for row in picture.line(label, figure, "observed")]
    return Section(f"GPUs over time ({picture.legend})", rows)


def usage_sections(usage: Usage, width: int, *, ascii_only: bool) -> Iterator[Section]:
    yield _summary(usage)
    if len(usage.series) > 1:
        yield _course(Picture(usage.series, width, ascii_only=ascii_only, time="time_seconds"))
    yield _groups("Workload", usage.workloads, usage)
    yield _groups("Namespace", usage.namespaces, usage)
    yield _groups("Node", usage.nodes, usage)
    gpus = usage.gpus if len(usage.gpus) <= MOST_ROWS else sorted(usage.gpus, key=_waste)[:MOST_ROWS]
    yield Section(
        _title("GPUs", len(usage.gpus)),
        [_gpu_row(gpu, usage) for gpu in gpus],
        ["GPU", "Slice", "Model", ">Each/hour", *_FIGURES, "Workloads"],
    )
    quotas: list[Row] = [
        (
            [one.quota, one.key, one.hard]
            + (
                ["", "", ""]
                if one.peak_held is None
                else [one.peak_held, f"{one.mean_held:.1f}", f"{one.share_at_limit:.0%}"]
            ),
            [],
        )
        for one in usage.quotas
    ]
    yield Section("Quotas", quotas, ["Quota", "Key", ">Limit", ">Peak", ">Mean", ">Time full", ""])
    yield from _recommendations(usage)
    yield bullets("Warnings", usage.warnings)
