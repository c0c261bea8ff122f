"""The pictures of `plan` and `select`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from ._cost_plots import Bar, against_floor
from ._drawing import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    MOST_BARS,
    Plot,
    dollars,
    height_of,
    label_rows,
    money_axis,
    note_rows,
    plain,
    short,
)
from ._fleet import Baseline, Fleet, Plan, Purchase, RunningCluster
from ._selection import Candidate, Selection
from ._words import accelerators, counted, hourly, short_name, show_amount

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TIMES = "\N{MULTIPLICATION SIGN}"
_PITCH = 1.06  #: From one gauge to the next, each being 1 wide.
_HEADINGS = {"cpu": "CPUs", "memory": "Memory"}


def _cost(nodes: Sequence[Purchase]) -> Decimal:
    return sum((node.price_per_hour * node.count for node in nodes), Decimal())


def _groups(nodes: Sequence[Purchase], *, by_type: bool) -> list[list[Purchase]]:
    """Dearest first: each purchase, or each type with the cheapest of many as one."""
    alike: dict[object, list[Purchase]] = {}
    for k, node in enumerate(nodes):
        alike.setdefault(node.instance_type if by_type else k, []).append(node)
    groups = sorted(alike.values(), key=_cost, reverse=True)
    if len(groups) > MOST_BARS:
        groups[MOST_BARS - 1 :] = [[node for group in groups[MOST_BARS - 1 :] for node in group]]
    return groups


def _label(group: Sequence[Purchase], *, by_type: bool) -> str:
    count, types = sum(node.count for node in group), {node.instance_type for node in group}
    head = f"{count:,} {_TIMES} {short(group[0].instance_type, 30)}"
    head += " spot" * all(node.capacity_type == "spot" for node in group)
    if len(types) > 1:
        head = f"{count:,} of {len(types)} other types"
    pods = [f"{n} {_TIMES} {short(name, 28)}" for name, n in group[0].pods.items()]
    if by_type:
        held = counted(sum(node.count * sum(node.pods.values()) for node in group), "pod")
    elif len(", ".join(pods)) <= 36:
        held = ", ".join(pods) or "no pods"
    else:
        held = f"{pods[0]} and {len(pods) - 1} more"
    return f"{head}\n{'each: ' * (count > 1 and not by_type)}{held}"


def _gauge(group: Sequence[Purchase], resource: str, *, by_type: bool) -> tuple[float, str] | None:
    """The share that is requested, and the same in words."""
    room = sum(node.count * node.allocatable.get(resource, 0) for node in group)
    used = sum(node.count * node.requested.get(resource, 0) for node in group)
    if not room:
        return None
    if by_type:
        return used / room, f"{used / room:.0%}"
    step = {"cpu": 100, "memory": 2**30 if room >= group[0].count * 10 * 2**30 else 1}.get(resource, 1)
    each = (round(n / step) * step or n for n in (used // group[0].count, room // group[0].count))
    return used / room, " of ".join(show_amount(resource, amount) for amount in each)


def _packing(nodes: Sequence[Purchase]) -> Plot:
    by_type = len(nodes) > MOST_BARS
    groups = _groups(nodes, by_type=by_type)
    asked = Counter(name for node in nodes for name, amount in node.requested.items() if amount)
    limits = {node.limited_by for node in nodes}
    others = [name for name, _ in asked.most_common() if "/" in name or name in limits]
    resources = [*[name for name in others if name not in _HEADINGS][:2], *_HEADINGS]

    def content(ax: "Axes") -> None:
        for row, group in enumerate(groups):
            gauges = {
                k: found
                for k, name in enumerate(resources)
                if (found := _gauge(group, name, by_type=by_type))
            }
            for k, (share, words) in gauges.items():
                fullest = share > 0 and share == max(other for other, _ in gauges.values())
                ax.barh(row, 1, 0.66, left=k * _PITCH, color=GREY, alpha=0.16, linewidth=0)
                ax.barh(
                    row, share, 0.66, left=k * _PITCH, color=BLUE, alpha=0.7 if fullest else 0.35, linewidth=0
                )
                ax.text(k * _PITCH + 0.04, row, words, va="center", fontsize="small")
        label_rows(ax, [_label(group, by_type=by_type) for group in groups])
        ax.tick_params(axis="y", labelsize="small")
        note_rows(ax, [f"{dollars(float(_cost(group)))}/h" for group in groups])
        headings = [plain(_HEADINGS.get(name) or short(short_name(name), 20)) for name in resources]
        ax.set_xticks([k * _PITCH for k in range(len(resources))], headings)
        ax.xaxis.tick_top()
        ax.tick_params(axis="x", length=0, pad=1)
        for heading in ax.get_xticklabels():
            heading.set_horizontalalignment("left")
        ax.set_xlim(0, (len(resources) - 1) * _PITCH + 1)
        ax.spines["bottom"].set_visible(False)

    return Plot("How full the nodes are", height_of(len(groups), 0.4) - 0.4, content)


def _unplaced(fleet: Fleet) -> int:
    return sum(one.count for one in fleet.unplaced)


def _left_out(pods: int) -> str:
    return f"{counted(pods, 'pod')} unplaced" if pods else ""


def _fleet_bar(label: str, fleet: Fleet) -> Bar:
    return Bar(label, float(fleet.cost_per_hour), float(fleet.lower_bound), _left_out(_unplaced(fleet)))


def _baseline_bar(label: str, baseline: Baseline, plan: Plan) -> Bar:
    """The floor is for the plan's pods. As in the tables, they are the same if only unfit ones are left."""
    comparable = baseline.unplaced == _unplaced(plan) == plan.baselines.node_per_pod.unplaced
    remark = "" if comparable else _left_out(baseline.unplaced) or "other pods"
    return Bar(label, float(baseline.cost_per_hour), float(plan.lower_bound) if comparable else None, remark)


def _cluster(cluster: RunningCluster, plan: Plan) -> Plot:
    repacked = _fleet_bar("If repacked", cluster.repacked)
    left_out = [{one.workload: one.count for one in fleet.unplaced} for fleet in (plan, cluster.repacked)]
    floor = repacked.floor if left_out[0] == left_out[1] else None
    bars = [Bar("Now", float(cluster.cost_per_hour), None if plan.nodes else floor)]
    if plan.nodes:
        bars.append(Bar("With this plan", float(cluster.cost_per_hour + plan.cost_per_hour), floor))
    return against_floor("The whole cluster against the floor", "Cost an hour", [*bars, repacked])


def plan_plots(plan: Plan) -> Iterator[tuple[str, Plot]]:
    if plan.nodes:
        yield "packing", _packing(plan.nodes)
    if plan.cost_per_hour:
        bars = [
            _fleet_bar("This plan", plan),
            _baseline_bar("Karpenter", plan.baselines.karpenter, plan),
            _baseline_bar("One node per pod", plan.baselines.node_per_pod, plan),
            *(_fleet_bar(f"Any nodes of {short(one.catalog.cloud)}", one) for one in plan.clouds),
        ]
        title = "Added cost against the floor" if plan.cluster else "Cost against the floor"
        yield "cost", against_floor(title, "Cost an hour", bars)
    if plan.cluster and plan.cluster.cost_per_hour:
        yield "cluster", _cluster(plan.cluster, plan)


def _candidate_label(one: Candidate, selection: Selection) -> str:
    words = [
        one.cloud if len(selection.catalogs) > 1 else "",
        short(one.instance_type, 30),
        "" if one.capacity_type == "on-demand" else one.capacity_type,
        one.accelerator and f"({short(accelerators(one.accelerator, one.accelerator_count), 24)})",
    ]
    return " ".join(filter(None, words)).replace(" x ", f" {_TIMES} ")


def selection_plots(selection: Selection) -> Iterator[tuple[str, Plot]]:
    shown = selection.candidates[:MOST_BARS]
    parts = (
        ("pods", "Used", BLUE),
        ("daemon_sets", "DaemonSets", GREEN),
        ("system", "System", GREY),
        ("waste", "Left over", AMBER),
    )

    def content(ax: "Axes") -> None:
        ends = [0.0] * len(shown)
        for part, label, colour in parts:
            widths = [
                float(one.cost_per_pod_hour * getattr(one.price_parts, part) / (one.price_per_hour or 1))
                for one in shown
            ]
            if any(widths):
                ax.barh(range(len(shown)), widths, 0.62, left=ends, color=colour, label=label)
                ends = [end + width for end, width in zip(ends, widths, strict=True)]
        ax.set_xlim(0, max(ends) * 1.02 or 1)
        label_rows(ax, [_candidate_label(one, selection) for one in shown])
        note_rows(ax, [hourly(one.cost_per_pod_hour, estimated=one.price_estimated) for one in shown])
        money_axis(ax.xaxis, "Cost of a pod, an hour")

    if shown:
        more = f": the cheapest {len(shown)} of {len(selection.candidates):,}"
        title = "Cost per pod" + more * (len(shown) < len(selection.candidates))
        yield "cost", Plot(title, height_of(len(shown), 0.27), content)
