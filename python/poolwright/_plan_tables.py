"""The tables of `plan` and `verify`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ._layout import Row, Section
from ._results import Baseline, Fleet, Plan, Purchase, RunningCluster, Verification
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


def _extent(fleet: Fleet, existing: str) -> str:
    bought = sum(node.count for node in fleet.nodes)
    nodes = counted(bought, "node")
    if fleet.existing_nodes:
        nodes = f"{counted(bought, 'new node')} and {len(fleet.existing_nodes):,} {existing}"
    pods = sum(share.pods for share in fleet.shares)
    unplaced = sum(entry.count for entry in fleet.unplaced)
    left = f", with {counted(unplaced, 'pod')} unplaced" if unplaced else ""
    if not fleet.most_placed:
        left += " (a plan that places more is not ruled out)"
    return f"for {counted(pods, 'pod')} on {nodes}{left}"


def _proof(fleet: Fleet) -> str:
    if fleet.optimal:
        verdict = "gap 0%: the plan is optimal"
    elif fleet.gap == 0:
        verdict = "gap 0% for these pods"
    else:
        verdict = f"gap {math.ceil(fleet.gap * 1e5) / 1e5:.3%} at most"
    return f"{show_bound(fleet.lower_bound, fleet.cost_per_hour)} an hour, {verdict}"


def _cluster(cluster: RunningCluster, plan: Plan) -> Iterator[Row]:
    unpriced = cluster.unpriced_nodes
    priced = cluster.nodes - len(unpriced)
    if priced:
        yield prose("Now:", f"{bill(cluster.cost_per_hour)}, for {counted(priced, 'node')}")
    if unpriced:
        yield ["Left out:" if priced else "Now:"], ["no price is known for", *listed(unpriced, 3)]
    if not priced:
        return
    total = cluster.cost_per_hour + plan.cost_per_hour
    if plan.nodes:
        yield prose("With this plan:", bill(total))
    repacked = cluster.repacked
    saving = total - repacked.cost_per_hour
    change = f" ({abs(saving) / total:.1%} {'less' if saving > 0 else 'more'})" if saving and total else ""
    left_out = [{one.workload: one.count for one in fleet.unplaced} for fleet in (plan, repacked)]
    if left_out[0] != left_out[1]:
        change = "; not comparable, as it leaves other pods unplaced"
    yield prose("If repacked:", bill(repacked.cost_per_hour) + change)
    yield prose("", _extent(repacked, "kept"))
    yield prose("Its lower bound:", _proof(repacked))


def _costs(plan: Plan) -> Iterator[Row]:
    yield prose("This plan adds:" if plan.cluster else "This plan:", bill(plan.cost_per_hour))
    yield prose("", _extent(plan, "existing"))
    yield prose(
        "Proven lower bound:", _proof(plan) + (" (the time limit was hit)" if plan.time_limit_hit else "")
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
        why = "the input has no pods; `inspect` shows what was read"
        if plan.existing_nodes:
            why = "the pods that are placed fit on existing nodes"
        elif plan.unplaced or plan.cluster:
            why = "no pod was placed" if plan.unplaced else "no pod is waiting for a node"
        yield bullets("Nodes to buy", [f"none: {why}"])
    elif len(plan.nodes) <= MOST_ROWS:
        yield Section("Nodes to buy", [*_node_rows(plan.nodes)], [*headers, "Limited by", "Pods on each"])
    else:
        title = "Nodes to buy (-o json gives the pods on each)"
        yield Section(title, [*_type_rows(plan.nodes)], [*headers, ">Pods", "Limited by"])
    used = [
        f"{node.name}: " + " ".join(listed([f"{count} x {name}" for name, count in node.pods.items()], 4))
        for node in plan.existing_nodes
    ]
    yield bullets("Spare room used on existing nodes", used)
    if plan.shares or plan.baselines.karpenter.nodes:
        yield Section("Cost", [*_costs(plan)])
    if plan.cluster:
        yield Section("The whole cluster", [*_cluster(plan.cluster, plan)])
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
