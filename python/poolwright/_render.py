"""Results as tables for a person."""

import io
import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from rich.console import Console

from ._layout import Row, Section, lay_out
from ._results import Baseline, Inspection, NotModelled, Plan, PoolSummary, Purchase, Verification

_MOST_ROWS = 20
_WIDTH_OFF_TERMINAL = 120


def _prose(head: str, body: str) -> Row:
    return [head], body.split(" ")


def _bullets(title: str, lines: Sequence[str], most: int = _MOST_ROWS) -> Section:
    more = [f"and {len(lines) - most:,} more: see -o json"] if len(lines) > most else []
    return Section(title, [_prose("-", line) for line in [*lines[:most], *more]])


def _listed(items: Sequence[str], most: int | None = None) -> list[str]:
    shown = items[:most]
    more = [f"and {len(items) - len(shown)} more"] if len(items) > len(shown) else []
    return [*(f"{item}," for item in shown[:-1]), *shown[-1:], *more]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _amount(resource: str, amount: int) -> str:
    if resource == "cpu":
        return f"{Decimal(amount) / 1000:f}"
    if resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-"):
        for power, suffix in ((30, "Gi"), (20, "Mi")):
            if amount >= 2**power:
                return f"{amount / 2**power:.2f}".rstrip("0").rstrip(".") + suffix
    return str(amount)


def _amounts(amounts: Mapping[str, int]) -> list[str]:
    return [f"{name} {_amount(name, amount)}" for name, amount in amounts.items()]


def _short(resource: str) -> str:
    return {"nvidia.com/gpu": "GPUs", "ephemeral-storage": "disk"}.get(resource, resource)


def _hourly(dollars: Decimal) -> str:
    return f"${dollars:,.4f}"


def _bound(bound: Decimal, cost: Decimal) -> str:
    """Rounded down, to stay true, unless it is the cost that is shown beside it."""
    return _hourly(bound if bound == cost else bound.quantize(Decimal("0.0001"), ROUND_FLOOR))


def _bill(dollars: Decimal) -> str:
    return f"{_hourly(dollars)} an hour, ${dollars * 730:,.0f} a month"


def _pool(node: Purchase) -> str:
    spot = "spot" if node.capacity_type == "spot" else None
    labels = [f"{key}={value}" for key, value in node.labels.items() if value != "*"]
    return " ".join(filter(None, [node.pool, node.zone, spot, *labels]))


def _node_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    for node in nodes:
        limit = node.limited_by
        used = f"{_short(limit)} " + "/".join(
            _amount(limit, of[limit]) for of in (node.requested, node.allocatable)
        )
        pods = _listed([f"{count} x {name}" for name, count in node.pods.items()], 4)
        yield [f"{node.count:,}", node.instance_type, _pool(node), _hourly(node.price_per_hour), used], pods


def _type_rows(nodes: Sequence[Purchase]) -> Iterator[Row]:
    kinds: dict[tuple[str, str, Decimal], list[Purchase]] = {}
    for node in nodes:
        kinds.setdefault((node.instance_type, _pool(node), node.price_per_hour), []).append(node)
    for (instance_type, pool, price), alike in kinds.items():
        limits: Counter[str] = Counter()
        for node in alike:
            limits[_short(node.limited_by)] += node.count
        limited = [name if len(limits) == 1 else f"{name} on {n:,}" for name, n in limits.most_common()]
        pods = sum(node.count * sum(node.pods.values()) for node in alike)
        yield [f"{limits.total():,}", instance_type, pool, _hourly(price), f"{pods:,}"], _listed(limited)


def _baseline(baseline: Baseline, plan: Plan) -> str:
    line = _bill(baseline.cost_per_hour)
    # Pods that fit no node are left out by all alike. Under a limit, each may leave out different ones.
    unfit = plan.baselines.node_per_pod.unplaced
    if not baseline.unplaced == sum(entry.count for entry in plan.unplaced) == unfit:
        return f"{line}, with {_counted(baseline.unplaced, 'pod')} unplaced, so not comparable"
    if baseline.cost_per_hour == plan.cost_per_hour or not plan.cost_per_hour:
        return line
    change = baseline.cost_per_hour / plan.cost_per_hour - 1
    return f"{line} ({abs(change):.1%} {'more' if change > 0 else 'less'})"


def _costs(plan: Plan) -> Iterator[Row]:
    yield _prose("This plan:", _bill(plan.cost_per_hour))
    nodes = sum(node.count for node in plan.nodes)
    pods = sum(share.pods for share in plan.shares)
    unplaced = sum(entry.count for entry in plan.unplaced)
    left = f", with {_counted(unplaced, 'pod')} unplaced" if unplaced else ""
    if not plan.most_placed:
        left += " (a plan that places more is not ruled out)"
    yield _prose("", f"for {_counted(pods, 'pod')} on {_counted(nodes, 'node')}{left}")
    if plan.optimal:
        verdict = "gap 0%: the plan is optimal"
    elif plan.gap == 0:
        verdict = "gap 0% for these pods"
    else:
        verdict = f"gap {math.ceil(plan.gap * 1e5) / 1e5:.3%} at most"
    if plan.time_limit_hit:
        verdict += " (the time limit was hit)"
    yield _prose("Proven lower bound:", f"{_bound(plan.lower_bound, plan.cost_per_hour)} an hour, {verdict}")
    karpenter = plan.baselines.karpenter
    yield _prose("Karpenter would pay:", _baseline(karpenter, plan))
    if karpenter.nodes:
        bought = sorted(karpenter.nodes, key=lambda entry: -entry.count)
        yield [""], ["for", *_listed([f"{entry.count:,} x {entry.instance_type}" for entry in bought], 6)]
    yield _prose("One node per pod:", _baseline(plan.baselines.node_per_pod, plan))


def _shares(plan: Plan) -> Section:
    shares = sorted(plan.shares, key=lambda share: -share.cost_per_hour)[:10]
    top = f" (the top 10 of {len(plan.shares):,})" if len(plan.shares) > 10 else ""
    total = plan.cost_per_hour
    rows: list[Row] = [
        ([one.workload, f"{one.pods:,}", _hourly(one.cost_per_hour), f"{one.cost_per_hour / total:.1%}"], [])
        for one in shares
    ]
    title = f"Cost by workload, in proportion to its marginal cost{top}"
    return Section(title, rows, ["Workload", ">Pods", ">Hourly", ">Share", ""])


def _plan(plan: Plan) -> Iterator[Section]:
    headers = [">Count", "Type", "Pool", ">Each/hour"]
    if not plan.nodes:
        why = "no pod was placed" if plan.unplaced else "the input has no pods; `inspect` shows what was read"
        yield _bullets("Nodes to buy", [f"none: {why}"])
    elif len(plan.nodes) <= _MOST_ROWS:
        yield Section("Nodes to buy", [*_node_rows(plan.nodes)], [*headers, "Limited by", "Pods on each"])
    else:
        title = "Nodes to buy (-o json gives the pods on each)"
        yield Section(title, [*_type_rows(plan.nodes)], [*headers, ">Pods", "Limited by"])
    if plan.nodes:
        yield Section("Cost", [*_costs(plan)])
    if len(plan.shares) > 1 and plan.cost_per_hour:
        yield _shares(plan)
    unplaced = [f"{one.workload}, {_counted(one.count, 'pod')}: {one.reason}" for one in plan.unplaced]
    yield _bullets("Unplaced", unplaced)


def _pool_row(pool: PoolSummary) -> Row:
    taints = [f"taint {one.key}{'=' if one.value else ''}{one.value}:{one.effect}" for one in pool.taints]
    limits = [f"limit {one}" for one in _amounts(pool.limits)]
    return [pool.name, pool.instance_types, pool.weight or "", pool.node_class or ""], _listed(
        taints + limits
    )


def _inspection(found: Inspection) -> Iterator[Section]:
    workloads: list[Row] = [
        ([one.name, one.kind, f"{one.replicas:,}"], _listed(_amounts(one.requests) or ["none"]))
        for one in found.workloads
    ]
    yield Section("Workloads", workloads, ["Name", "Kind", ">Pods", "Requests of each"])
    if not workloads:
        yield _bullets("Workloads", ["none"])
    daemons = [([one.name], _listed(_amounts(one.requests) or ["none"])) for one in found.daemon_sets]
    yield Section("DaemonSets", daemons, ["Name", "Requests on each node"])
    headers = ["Name", ">Instance types", ">Weight", "Node class", "Taints and limits"]
    yield Section("Pools", [*map(_pool_row, found.pools)], headers)


def _verification(verdict: Verification) -> Iterator[Section]:
    cost = f"its nodes cost {_hourly(verdict.cost_per_hour)} an hour"
    bound = f"no plan for its pods costs under {_bound(verdict.lower_bound, verdict.cost_per_hour)} an hour"
    rows = [
        _prose("Feasible:", f"{'yes' if verdict.feasible else 'no'}; {cost}"),
        _prose("Bound proven:", f"yes; {bound}" if verdict.bound_proven else "no"),
    ]
    yield Section("The plan is valid" if verdict.valid else "The plan is NOT valid", rows)
    yield _bullets("Faults", verdict.faults)


def _note(note: NotModelled) -> str:
    place = f"{note.file}:{note.line}" if note.file and note.line else note.file
    return ": ".join(filter(None, [place, note.object, note.field, note.message]))


def _sections(result: object) -> Iterator[Section]:
    if isinstance(result, Plan):
        yield from _plan(result)
    elif isinstance(result, Inspection):
        yield from _inspection(result)
    elif isinstance(result, Verification):
        yield from _verification(result)
    else:
        raise TypeError(f"no tables for a {type(result).__name__}")
    notes = [_note(one) for one in result.not_modelled]
    yield _bullets("Not modelled", notes, len(notes) if isinstance(result, Inspection) else _MOST_ROWS)
    catalog = result.catalog
    dated = f"as of {catalog.price_date}" if catalog.price_date else "of unknown date"
    source = ", ".join(filter(None, [catalog.name, catalog.region, dated]))
    assumptions = [f"Prices: {source}. A month is 730 hours.", *result.assumptions]
    yield _bullets("Assumptions", assumptions, len(assumptions))


def plain_text(result: object) -> str:
    return lay_out(_sections(result), Console(file=io.StringIO(), width=_WIDTH_OFF_TERMINAL)).plain


def show(result: object) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if sys.stdout.isatty():
        console = Console()
        console.print(lay_out(_sections(result), console), soft_wrap=True)
    else:
        print(lay_out(_sections(result), Console(width=_WIDTH_OFF_TERMINAL)).plain)
