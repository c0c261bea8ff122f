"""The tables of `inspect`."""

from collections.abc import Iterator

from ._inspection import (
    ControllersSummary,
    GangSummary,
    Inspection,
    JobsSummary,
    NodeSummary,
    PoolSummary,
    QuotaSummary,
    StockSummary,
    WorkloadSummary,
)
from ._layout import Row, Section
from ._words import bullets, counted, hourly, listed, show_amounts, span

_MOST_SHAPES = 10


def _count(pods: int) -> str:
    """Empty for none, so that a column of zeros is left out."""
    return f"{pods:,}" if pods else ""


def _workload_row(one: WorkloadSummary) -> Row:
    counts = [f"{one.replicas:,}", *map(_count, (one.running, one.waiting, one.replicas - one.admitted))]
    return [one.name, one.kind, *counts], listed(show_amounts(one.requests) or ["none"])


def _rules(one: WorkloadSummary) -> list[str]:
    return [
        *(f"affinity by {term.topology_key}" for term in one.pod_affinity),
        *(f"anti-affinity by {term.topology_key}" for term in one.pod_anti_affinity),
        *(f"spread by {rule.topology_key} (skew {rule.max_skew})" for rule in one.spread),
        *(f"host port {port.port}/{port.protocol}" for port in one.host_ports),
    ]


def _gang_row(gang: GangSummary, replicas: dict[str, int]) -> Row:
    pods = sum(replicas[name] for name in gang.workloads)
    cells = [gang.name, f"{pods:,}", _count(gang.min_pods or 0), "yes" if gang.declared else "no"]
    return cells, listed(gang.workloads, 6)


def _quota_rows(quota: QuotaSummary) -> Iterator[Row]:
    for key, hard in quota.hard.items():
        remark = [] if key in quota.used else ["pods are not charged for it"]
        yield [quota.name, key, hard, quota.used.get(key, ""), quota.used_after.get(key, "")], remark


def _node_row(node: NodeSummary) -> Row:
    price = "unknown" if node.price_per_hour is None else hourly(node.price_per_hour)
    cells = [
        node.name,
        node.instance_type or "",
        node.pool or "",
        node.zone or "",
        price,
        sum(node.pods.values()),
    ]
    return cells, listed(show_amounts({name: amount for name, amount in node.allocatable.items() if amount}))


def _pool_row(pool: PoolSummary) -> Row:
    taints = [f"taint {one.key}{'=' if one.value else ''}{one.value}:{one.effect}" for one in pool.taints]
    limits = [f"limit {one}" for one in show_amounts(pool.limits)]
    limits += [f"cluster limit {one}" for one in show_amounts(pool.cluster_limits)]
    more = [f"minimum {pool.min_nodes:,}" if pool.min_nodes else None, pool.gpu_sharing]
    cells = [pool.name, pool.kind, pool.instance_types, pool.weight or "", pool.node_class or ""]
    return cells, listed([*taints, *limits, *filter(None, more)])


def _jobs_section(jobs: JobsSummary) -> Section:
    title = (
        f"{counted(jobs.count, 'job')} over {span(jobs.last_submit_seconds - jobs.first_submit_seconds)}: "
        f"{jobs.gpu_hours:,.1f} GPU-hours, the longest {span(jobs.longest_seconds)}"
    )
    rows: list[Row] = [
        (
            [f"{one.jobs:,}", f"{one.pods:,}", f"{one.pod_hours:,.1f}"],
            listed(show_amounts(one.requests) or ["none"]),
        )
        for one in jobs.shapes[:_MOST_SHAPES]
    ]
    if rest := len(jobs.shapes) - len(rows):
        rows.append((["", "", ""], f"and {rest:,} more: see -o json".split()))
    return Section(title, rows, [">Jobs", ">Pods", ">Pod-hours", "Requests of each"])


def _stock_row(one: StockSummary) -> Row:
    nodes = " to ".join(f"{count:,}" for count in sorted({one.min_nodes, one.max_nodes}))
    repeat = span(one.repeat_seconds) if one.repeat_seconds else ""
    cells = [nodes, one.capacity_type or "any", repeat, ", ".join(one.zones) or "all"]
    return cells, listed(one.instance_types or ["all"])


def _settings(found: ControllersSummary) -> list[Row]:
    flags = {
        "Karpenter": found.karpenter,
        "Cluster Autoscaler": found.cluster_autoscaler,
        "Scheduler": found.scheduler,
    }
    return [([name, flag], value.split()) for name, given in flags.items() for flag, value in given.items()]


def inspection_sections(found: Inspection) -> Iterator[Section]:
    headers = ["Name", "Kind", ">Pods", ">Running", ">Waiting", ">Refused", "Requests of each"]
    yield Section("Workloads", [*map(_workload_row, found.workloads)], headers)
    if found.jobs:
        yield _jobs_section(found.jobs)
    elif not found.workloads:
        yield bullets("Workloads", ["none"])
    yield bullets("Refused", [f"{one.name}: {one.refusal}" for one in found.workloads if one.refusal])
    placed = [([one.name], listed(rules)) for one in found.workloads if (rules := _rules(one))]
    yield Section("Placement rules", placed, ["Workload", "Rules"])
    replicas = {one.name: one.replicas for one in found.workloads}
    headers = ["Name", ">Pods", ">At least", "Enforced", "Workloads"]
    yield Section("Gangs", [_gang_row(gang, replicas) for gang in found.gangs], headers)
    scalers: list[Row] = [
        (
            [one.name, f"{one.target_kind} {one.target}", f"{one.min_replicas:,} to {one.max_replicas:,}"],
            listed([f"{metric.name} at {metric.target}" for metric in one.metrics]),
        )
        for one in found.scalers
    ]
    yield Section("Pod autoscalers", scalers, ["Name", "Target", ">Replicas", "Metrics"])
    loads: list[Row] = [
        ([one.workload, one.load, f"{one.peak:,.6g}", span(one.length_seconds)], ["repeats"] * one.repeats)
        for one in found.loads
    ]
    yield Section("Loads", loads, ["Workload", "Type", ">Peak", ">Length", ""])
    headers = ["Name", "Key", ">Hard", ">Used", ">With new pods", ""]
    yield Section("Quotas", [row for quota in found.quotas for row in _quota_rows(quota)], headers)
    daemons = [([one.name], listed(show_amounts(one.requests) or ["none"])) for one in found.daemon_sets]
    yield Section("DaemonSets", daemons, ["Name", "Requests on each node"])
    headers = ["Name", "Instance type", "Pool", "Zone", ">Hourly", ">Pods", "Allocatable"]
    yield Section("Nodes", [*map(_node_row, found.nodes)], headers)
    headers = ["Name", "Kind", ">Instance types", ">Weight", "Node class", "Settings"]
    yield Section("Pools", [*map(_pool_row, found.pools)], headers)
    reserved: list[Row] = [
        ([one.name, f"{one.count:,}", one.instance_type, one.zone or "", hourly(one.price_per_hour)], [])
        for one in found.reservations
    ]
    yield Section("Reservations", reserved, ["Name", ">Count", "Type", "Zone", ">Each/hour", ""])
    headers = [">Nodes", "Capacity", "Repeats", "Zones", "Types"]
    yield Section("Stock", [*map(_stock_row, found.stock)], headers)
    yield Section("Settings that are not the defaults", _settings(found.controllers), ["Of", "Name", "Value"])
