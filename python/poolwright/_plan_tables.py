"""The tables of `plan` and `verify`."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ._fleet import Baseline, CloudPlan, Fleet, Plan, Purchase, RunningCluster, Verification
from ._layout import Row, Section
from ._words import (
    MOST_ROWS,
    accelerators,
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
    marks = [
        "spot" if node.capacity_type == "spot" else None,
        node.reservation and f"reserved ({node.reservation})",
        "minimum" if node.minimum else None,
    ]
    return " ".join(filter(None, [node.pool, node.zone, *marks]))


def _labels(node: Purchase) -> list[str]:
    chosen = [f"{key}={value}" for key, value in node.labels.items() if value != "*"]
    return ["with", *chosen] if chosen else []


def _kind(node: Purchase) -> tuple[str, ...]:
    price = hourly(node.price_per_hour, estimated=node.price_estimated)
    return node.instance_type, accelerators(node.accelerator, node.accelerator_count), _pool(node), price


def _node_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    for node in nodes:
        used = ""
        if limit := node.limited_by:
            amounts = (show_amount(limit, of[limit]) for of in (node.requested, node.allocatable))
            used = f"{short_name(limit)} {'/'.join(amounts)}"
        pods = listed([f"{count} x {name}" for name, count in node.pods.items()], 4)
        yield [f"{node.count:,}", *_kind(node), used], (pods or ["none"]) + _labels(node)


def _type_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    kinds: dict[tuple[str, ...], list[Purchase]] = {}
    for node in nodes:
        kinds.setdefault(_kind(node), []).append(node)
    for kind, alike in kinds.items():
        limits: Counter[str] = Counter()
        for node in alike:
            limits[short_name(node.limited_by or "nothing")] += node.count
        limited = [name if len(limits) == 1 else f"{name} on {n:,}" for name, n in limits.most_common()]
        pods = sum(node.count * sum(node.pods.values()) for node in alike)
        yield [f"{limits.total():,}", *kind, f"{pods:,}"], listed(limited)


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
    if plan.idle_per_hour:
        yield prose("Of that, idle:", bill(plan.idle_per_hour))
    yield prose(
        "Proven lower bound:", _proof(plan) + (" (the time limit was hit)" if plan.time_limit_hit else "")
    )
    karpenter = plan.baselines.karpenter
    yield prose("Karpenter would pay:", _baseline(karpenter, plan))
    if karpenter.nodes:
        bought = sorted(karpenter.nodes, key=lambda entry: -entry.count)
        yield [""], ["for", *listed([f"{entry.count:,} x {entry.instance_type}" for entry in bought], 6)]
    yield prose("One node per pod:", _baseline(plan.baselines.node_per_pod, plan))


def _cloud_row(cloud: CloudPlan) -> Row:
    counts: Counter[str] = Counter()
    for node in cloud.nodes:
        counts[node.instance_type + " spot" * (node.capacity_type == "spot")] += node.count
    unplaced = sum(one.count for one in cloud.unplaced)
    cost = hourly(cloud.cost_per_hour, estimated=any(node.price_estimated for node in cloud.nodes))
    return [
        cloud.catalog.cloud,
        cloud.catalog.region or "",
        cost,
        f"${cloud.cost_per_month:,.0f}",
        f"{math.ceil(cloud.gap * 1e3) / 1e3:.1%}",
        f"{counted(unplaced, 'pod')}: not comparable" if unplaced else "",
    ], listed([f"{count:,} x {name}" for name, count in counts.most_common()], 4)


def _cloud_sections(clouds: Sequence[CloudPlan]) -> Iterator[Section]:
    headers = ["Cloud", "Region", ">Hourly", ">Monthly", ">Gap", "Unplaced", "Nodes"]
    yield Section("The same pods on any nodes of each cloud", [*map(_cloud_row, clouds)], headers)
    notes = []
    for cloud in clouds:
        name = cloud.catalog.cloud
        notes += [
            f"{name}: {one.workload} moves from {', '.join(one.before)} to {', '.join(one.after)}"
            for one in cloud.swaps
        ]
        notes += [f"{name}: {one.workload} is unplaced: {one.reason}" for one in cloud.unplaced]
    yield bullets("Differences between the clouds", notes)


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
    headers = [">Count", "Type", "GPUs", "Pool", ">Each/hour"]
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
    unused = [
        f"{one.name}: {one.count:,} x {one.instance_type}, at {hourly(one.price_per_hour)} each"
        for one in plan.unused_reservations
    ]
    yield bullets("Reserved, and not used", unused)
    if plan.shares or plan.baselines.karpenter.nodes or plan.cost_per_hour:
        yield Section("Cost", [*_costs(plan)])
    if plan.cluster:
        yield Section("The whole cluster", [*_cluster(plan.cluster, plan)])
    yield from _cloud_sections(plan.clouds)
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
