"""Results as tables for a person. Every cell is plain text, so nothing in a name is taken for markup."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_FLOOR, Decimal

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ._results import Baseline, Inspection, NotModelled, Plan, Purchase, Verification

_MOST_ROWS = 20
_WIDTH_OFF_TERMINAL = 120


def _text(value: object, style: str = "") -> Text:
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value)), style)


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[RenderableType]:
    """A header that starts with `>` is of a column aligned to the right. Empty columns are left out."""
    rows = list(rows)
    if not rows:
        return
    used = [k for k in range(len(headers)) if any(row[k] != "" for row in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for k in used:
        right = headers[k].startswith(">")
        table.add_column(_text(headers[k].lstrip(">")), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_text(row[k]) for k in used))
    yield _text(title, "bold")
    yield Padding(table, (0, 0, 1, 2), expand=False)


def _listing(title: str, rows: Iterable[tuple[str, str]]) -> Iterator[RenderableType]:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for head, body in rows:
        grid.add_row(_text(head), _text(body))
    if grid.row_count:
        yield _text(title, "bold")
        yield Padding(grid, (0, 0, 1, 2), expand=False)


def _bullets(title: str, lines: Sequence[str], most: int = _MOST_ROWS) -> Iterator[RenderableType]:
    more = [f"and {len(lines) - most:,} more: see -o json"] if len(lines) > most else []
    return _listing(title, (("-", line) for line in [*lines[:most], *more]))


def _some(words: Sequence[str], most: int) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")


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


def _amounts(amounts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {_amount(name, amount)}" for name, amount in amounts.items())


def _hourly(dollars: Decimal) -> str:
    return f"${dollars:,.4f}"


def _bill(dollars: Decimal) -> str:
    return f"{_hourly(dollars)} an hour, ${dollars * 730:,.0f} a month"


def _pool(node: Purchase) -> str:
    return " ".join(filter(None, [node.pool, node.zone, "spot" if node.capacity_type == "spot" else None]))


def _node_rows(nodes: Sequence[Purchase]) -> Iterator[Sequence[object]]:
    for node in nodes:
        limit = node.limited_by
        used = f"{_amount(limit, node.requested[limit])}/{_amount(limit, node.allocatable[limit])}"
        pods = _some([f"{count} x {name}" for name, count in node.pods.items()], 4)
        yield (
            node.count,
            node.instance_type,
            _pool(node),
            _hourly(node.price_per_hour),
            f"{limit} {used}",
            pods,
        )


def _type_rows(nodes: Sequence[Purchase]) -> Iterator[Sequence[object]]:
    kinds: dict[tuple[str, str, Decimal], list[Purchase]] = {}
    for node in nodes:
        kinds.setdefault((node.instance_type, _pool(node), node.price_per_hour), []).append(node)
    for (instance_type, pool, price), alike in kinds.items():
        limits: Counter[str] = Counter()
        for node in alike:
            limits[node.limited_by] += node.count
        limited = ", ".join(
            name if len(limits) == 1 else f"{name} on {n}" for name, n in limits.most_common()
        )
        pods = sum(node.count * sum(node.pods.values()) for node in alike)
        yield limits.total(), instance_type, pool, _hourly(price), limited, pods


def _baseline(baseline: Baseline, plan: Plan) -> str:
    line = _bill(baseline.cost_per_hour)
    if baseline.unplaced != sum(entry.count for entry in plan.unplaced):
        return f"{line}, with {_counted(baseline.unplaced, 'pod')} unplaced, so not comparable"
    if baseline.cost_per_hour == plan.cost_per_hour or not plan.cost_per_hour:
        return line
    change = baseline.cost_per_hour / plan.cost_per_hour - 1
    return f"{line} ({abs(change):.1%} {'more' if change > 0 else 'less'})"


def _costs(plan: Plan) -> Iterator[tuple[str, str]]:
    nodes = sum(node.count for node in plan.nodes)
    pods = sum(share.pods for share in plan.shares)
    yield (
        "This plan:",
        f"{_bill(plan.cost_per_hour)}, for {_counted(pods, 'pod')} on {_counted(nodes, 'node')}",
    )
    bound = plan.lower_bound if plan.gap == 0 else plan.lower_bound.quantize(Decimal("0.0001"), ROUND_FLOOR)
    if plan.optimal:
        verdict = "gap 0%: the plan is optimal"
    elif plan.gap == 0:
        verdict = "gap 0% for these pods, but a plan that places more is not ruled out"
    else:
        verdict = f"gap {plan.gap:.3%} at most" + (" (the time limit was hit)" if plan.time_limit_hit else "")
    yield "Proven lower bound:", f"{_hourly(bound)} an hour, {verdict}"
    karpenter = plan.baselines.karpenter
    yield "Karpenter would pay:", _baseline(karpenter, plan)
    if karpenter.nodes:
        bought = sorted(karpenter.nodes, key=lambda entry: -entry.count)
        yield "", "for " + _some([f"{entry.count} x {entry.instance_type}" for entry in bought], 6)
    yield "One node per pod:", _baseline(plan.baselines.node_per_pod, plan)


def _plan(plan: Plan) -> Iterator[RenderableType]:
    headers = [">Count", "Instance type", "Pool", ">Each, hourly", "Limited by"]
    if len(plan.nodes) <= _MOST_ROWS:
        yield from _table("Nodes to buy", [*headers, "Pods on each"], _node_rows(plan.nodes))
    else:
        title = "Nodes to buy (-o json gives the pods on each)"
        yield from _table(title, [*headers, ">Pods"], _type_rows(plan.nodes))
    yield from _listing("Cost", _costs(plan))
    if len(plan.shares) > 1 and plan.cost_per_hour:
        shares = sorted(plan.shares, key=lambda share: -share.cost_per_hour)[:10]
        title = "Cost by workload" + (
            f" (the top 10 of {len(plan.shares):,})" if len(plan.shares) > 10 else ""
        )
        rows = [
            (
                one.workload,
                one.pods,
                _hourly(one.cost_per_hour),
                f"{one.cost_per_hour / plan.cost_per_hour:.1%}",
            )
            for one in shares
        ]
        yield from _table(title, ["Workload", ">Pods", ">Hourly", ">Share"], rows)
    unplaced = [f"{one.workload}, {_counted(one.count, 'pod')}: {one.reason}" for one in plan.unplaced]
    yield from _bullets("Unplaced", unplaced)


def _inspection(found: Inspection) -> Iterator[RenderableType]:
    workloads = [
        (one.name, one.kind, one.replicas, _amounts(one.requests) or "none") for one in found.workloads
    ]
    yield from _table("Workloads", ["Name", "Kind", ">Pods", "Requests of each"], workloads)
    if not workloads:
        yield from _bullets("Workloads", ["none"])
    daemons = [(one.name, _amounts(one.requests) or "none") for one in found.daemon_sets]
    yield from _table("DaemonSets", ["Name", "Requests on each node"], daemons)
    pools = [
        (
            pool.name,
            pool.instance_types,
            pool.weight or "",
            ", ".join(f"{taint.key}:{taint.effect}" for taint in pool.taints),
            _amounts(pool.limits),
            pool.node_class or "",
        )
        for pool in found.pools
    ]
    yield from _table(
        "Pools", ["Name", ">Instance types", ">Weight", "Taints", "Limits", "Node class"], pools
    )


def _verification(verdict: Verification) -> Iterator[RenderableType]:
    rows = [
        (
            "Feasible:",
            f"{'yes' if verdict.feasible else 'no'}; its nodes cost {_hourly(verdict.cost_per_hour)} an hour",
        ),
        (
            "Bound proven:",
            f"yes; no plan costs under {_hourly(verdict.lower_bound)}" if verdict.bound_proven else "no",
        ),
    ]
    yield from _listing("The plan is valid" if verdict.valid else "The plan is NOT valid", rows)
    yield from _bullets("Faults", verdict.faults)


def _note(note: NotModelled) -> str:
    place = f"{note.file}:{note.line}" if note.file and note.line else note.file
    return ": ".join(filter(None, [place, note.object, note.field, note.message]))


def _print(result: object, console: Console) -> None:
    if isinstance(result, Plan):
        parts = [*_plan(result), *_bullets("Not modelled", [_note(one) for one in result.not_modelled])]
    elif isinstance(result, Inspection):
        notes = [_note(one) for one in result.not_modelled]
        parts = [*_inspection(result), *_bullets("Not modelled", notes, len(notes))]
    elif isinstance(result, Verification):
        parts = [
            *_verification(result),
            *_bullets("Not modelled", [_note(one) for one in result.not_modelled]),
        ]
    else:
        raise TypeError(f"no tables for a {type(result).__name__}")
    catalog = result.catalog
    dated = f"as of {catalog.price_date}" if catalog.price_date else "of unknown date"
    prices = (
        f"Prices: {', '.join(filter(None, [catalog.name, catalog.region, dated]))}. A month is 730 hours."
    )
    console.print(*parts, *_bullets("Assumptions", [prices, *result.assumptions]), sep="\n")


def plain_text(result: object) -> str:
    out = io.StringIO()
    _print(result, Console(file=out, width=_WIDTH_OFF_TERMINAL, force_terminal=False, force_jupyter=False))
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines()).rstrip()


def show(result: object) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if sys.stdout.isatty():
        _print(result, Console())
    else:
        print(plain_text(result))
