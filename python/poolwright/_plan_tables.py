"""The tables of `plan` and `verify`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ._layout import Row, Section
from ._results import Baseline, Plan, Purchase, Verification
from ._words import (
    MOST_ROWS,
    bill,
    bullets,
    counted,
    hourly,
    listed,
    prose,
    short_name,
    show_amount,
    show_bound,
)


def _pool(node: Purchase) -> str:
    spot = "spot" if node.capacity_type == "spot" else None
    labels = [f"{key}={value}" for key, value in node.labels.items() if value != "*"]
    return " ".join(filter(None, [node.pool, node.zone, spot, *labels]))


def _node_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    for node in nodes:
        limit = node.limited_by
        used = f"{short_name(limit)} " + "/".join(
            show_amount(limit, of[limit]) for of in (node.requested, node.allocatable)
        )
        pods = listed([f"{count} x {name}" for name, count in node.pods.items()], 4)
        yield [f"{node.count:,}", node.instance_type, _pool(node), hourly(node.price_per_hour), used], pods


def _type_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    kinds: dict[tuple[str, str, Decimal], list[Purchase]] = {}
    for node in nodes:
        kinds.setdefault((node.instance_type, _pool(node), node.price_per_hour), []).append(node)
    for (instance_type, pool, price), alike in kinds.items():
        limits: Counter[str] = Counter()
        for node in alike:
            limits[short_name(node.limited_by)] += node.count
        limited = [name if len(limits) == 1 else f"{name} on {n:,}" for name, n in limits.most_common()]
        pods = sum(node.count * sum(node.pods.values()) for node in alike)
        yield [f"{limits.total():,}", instance_type, pool, hourly(price), f"{pods:,}"], listed(limited)


def _baseline(baseline: Baseline, plan: Plan) -> str:
    line = bill(baseline.cost_per_hour)
    # Pods that fit no node are left out by all alike. Under a limit, each may leave out different ones.
    unfit = plan.baselines.node_per_pod.unplaced
    if not baseline.unplaced == sum(entry.count for entry in plan.unplaced) == unfit:
        return f"{line}, with {counted(baseline.unplaced, 'pod')} unplaced, so not comparable"
    if baseline.cost_per_hour == plan.cost_per_hour or not plan.cost_per_hour:
        return line
    change = baseline.cost_per_hour / plan.cost_per_hour - 1
    return f"{line} ({abs(change):.1%} {'more' if change > 0 else 'less'})"


def _costs(plan: Plan) -> Iterator[Row]:
    yield prose("This plan:", bill(plan.cost_per_hour))
    nodes = sum(node.count for node in plan.nodes)
    pods = sum(share.pods for share in plan.shares)
    unplaced = sum(entry.count for entry in plan.unplaced)
    left = f", with {counted(unplaced, 'pod')} unplaced" if unplaced else ""
    if not plan.most_placed:
        left += " (a plan that places more is not ruled out)"
    yield prose("", f"for {counted(pods, 'pod')} on {counted(nodes, 'node')}{left}")
    if plan.optimal:
        verdict = "gap 0%: the plan is optimal"
    elif plan.gap == 0:
        verdict = "gap 0% for these pods"
    else:
        verdict = f"gap {math.ceil(plan.gap * 1e5) / 1e5:.3%} at most"
    if plan.time_limit_hit:
        verdict += " (the time limit was hit)"
    yield prose(
        "Proven lower bound:", f"{show_bound(plan.lower_bound, plan.cost_per_hour)} an hour, {verdict}"
    )
    karpenter = plan.baselines.karpenter
    yield prose("Karpenter would pay:", _baseline(karpenter, plan))
    if karpenter.nodes:
        bought = sorted(karpenter.nodes, key=lambda entry: -entry.count)
        yield [""], ["for", *listed([f"{entry.count:,} x {entry.instance_type}" for entry in bought], 6)]
    yield prose("One node per pod:", _baseline(plan.baselines.node_per_pod, plan))


def _shares(plan: Plan) -> Section:
    shares = sorted(plan.shares, key=lambda share: -share.cost_per_hour)[:10]
    top = f" (the top 10 of {len(plan.shares):,})" if len(plan.shares) > 10 else ""
    total = plan.cost_per_hour
    rows: list[Row] = [
        ([one.workload, f"{one.pods:,}", hourly(one.cost_per_hour), f"{one.cost_per_hour / total:.1%}"], [])
        for one in shares
    ]
    title = f"Cost by workload, in proportion to its marginal cost{top}"
    return Section(title, rows, ["Workload", ">Pods", ">Hourly", ">Share", ""])


def plan_sections(plan: Plan) -> Iterator[Section]:
    headers = [">Count", "Type", "Pool", ">Each/hour"]
    if not plan.nodes:
        why = "no pod was placed" if plan.unplaced else "the input has no pods; `inspect` shows what was read"
        yield bullets("Nodes to buy", [f"none: {why}"])
    elif len(plan.nodes) <= MOST_ROWS:
        yield Section("Nodes to buy", [*_node_rows(plan.nodes)], [*headers, "Limited by", "Pods on each"])
    else:
        title = "Nodes to buy (-o json gives the pods on each)"
        yield Section(title, [*_type_rows(plan.nodes)], [*headers, ">Pods", "Limited by"])
    if plan.nodes:
        yield Section("Cost", [*_costs(plan)])
    if len(plan.shares) > 1 and plan.cost_per_hour:
        yield _shares(plan)
    unplaced = [f"{one.workload}, {counted(one.count, 'pod')}: {one.reason}" for one in plan.unplaced]
    yield bullets("Unplaced", unplaced)


def verification_sections(verdict: Verification) -> Iterator[Section]:
    cost = f"its nodes cost {hourly(verdict.cost_per_hour)} an hour"
    bound = (
        f"no plan for its pods costs under {show_bound(verdict.lower_bound, verdict.cost_per_hour)} an hour"
    )
    rows = [
        prose("Feasible:", f"{'yes' if verdict.feasible else 'no'}; {cost}"),
        prose("Bound proven:", f"yes; {bound}" if verdict.bound_proven else "no"),
    ]
    yield Section("The plan is valid" if verdict.valid else "The plan is NOT valid", rows)
    yield bullets("Faults", verdict.faults)
