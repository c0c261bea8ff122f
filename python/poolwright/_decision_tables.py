"""The tables of `decide`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from ._decision import Action, Decision, KeptNode, MetricProposal, NewNodes, PodMove
from ._layout import Row, Section
from ._words import (
    MOST_ROWS,
    autoscaler_title,
    bill,
    bullets,
    counted,
    hourly,
    listed,
    prose,
    show_amount,
    span,
)

_MOST_LINES = 8  #: Of one action's launches, or its pods.
_MOST_SCALERS = 50


def _signed(dollars: Decimal) -> str:
    if not dollars:
        return "no change in cost"
    return f"{'adds' if dollars > 0 else 'saves'} {bill(abs(dollars))}"


def _launch(nodes: NewNodes) -> str:
    where = [nodes.pool, nodes.zone, None if nodes.capacity_type == "on-demand" else nodes.capacity_type]
    price = hourly(nodes.price_per_hour) + " each" * (nodes.count > 1)
    return f"{nodes.count:,} x {nodes.instance_type} ({', '.join(filter(None, where))}), at {price}"


def _move(move: PodMove, *, says_source: bool = True) -> str:
    source = f" from {move.source}" if move.source and says_source else ""
    where = f" to {move.destination}" if move.destination else ", with nowhere to go"
    return f"{move.count:,} x {move.workload}{source}{where}" + (f": {move.why_not}" if move.why_not else "")


def _labelled(label: str, lines: Sequence[str]) -> Iterator[Row]:
    more = [f"and {len(lines) - _MOST_LINES:,} more: see -o json"] * (len(lines) > _MOST_LINES)
    for k, line in enumerate([*lines[:_MOST_LINES], *more]):
        yield prose("" if k else label, line)


def _action(number: int, action: Action) -> Section:
    rows = [prose("Why:", action.message)] if action.message else []
    rows += _labelled("Launch:", [*map(_launch, action.launch)])
    if action.remove:
        rows.append((["Remove:"], listed(action.remove, MOST_ROWS)))
    rows += _labelled("Pods:", [_move(move, says_source=len(action.remove) != 1) for move in action.pods])
    rows.append(prose("Cost:", _signed(action.change_per_hour)))
    return Section(f"{number}. {action.kind}", rows)


def _summary(decision: Decision) -> Section:
    launched = sum(nodes.count for action in decision.actions for nodes in action.launch)
    removed = sum(len(action.remove) for action in decision.actions)
    changes = {"launches": launched, "removes": removed, "keeps": len(decision.kept)}
    nodes = ", ".join(f"{verb} {count:,}" for verb, count in changes.items() if count)
    rows = [prose("Nodes:", nodes or "none")]
    if decision.actions:
        rows.append(prose("Cost:", _signed(decision.change_per_hour)))
    again = decision.again_in_seconds
    rows.append(prose("Next step:", "when the cluster changes" if again is None else f"{span(again)} later"))
    when = f"acts in {span(decision.after_seconds)}" if decision.after_seconds else "acts now"
    title = autoscaler_title(decision.autoscaler, approximate=decision.approximate)
    return Section(f"{title} {when if decision.actions else 'does nothing'}", rows)


def _kept(kept: Sequence[KeptNode]) -> Section:
    rows: list[Row] = []
    if len(kept) <= MOST_ROWS:
        for one in kept:
            rows.append(([one.node, hourly(one.price_per_hour)], one.reason.split(" ")))
            stranded = [_move(move, says_source=False) for move in one.pods if move.why_not]
            rows += [(["", ""], line.split(" ")) for line in stranded[:3]]
        return Section("Nodes that stay", rows, ["Node", ">Hourly", "Why"])
    # Reasons that differ only in their figures and names are one reason.
    groups: dict[str, list[KeptNode]] = {}
    for one in kept:
        groups.setdefault(re.sub(r'"[^"]*"|\S*[\d/]\S*', "", one.reason), []).append(one)
    costs = {key: sum((one.price_per_hour for one in group), Decimal()) for key, group in groups.items()}
    for key in sorted(groups, key=lambda key: -costs[key])[:MOST_ROWS]:
        first, count = groups[key][0], len(groups[key])
        why = f"{first.node}{' for one' * (count > 1)}: {first.reason}"
        rows.append(([f"{count:,}", hourly(costs[key])], why.split(" ")))
    return Section("Nodes that stay, by reason (-o json gives each)", rows, [">Nodes", ">Hourly", "Why"])


def _reading(metric: MetricProposal) -> str:
    if metric.average_utilization is not None:
        return f"{metric.average_utilization:,}%"
    if metric.value is not None:
        return f"{metric.value:,.10g}"
    if metric.average_value is None:
        return ""
    in_bytes = metric.name == "memory" and metric.source.endswith("Resource")
    each = show_amount("memory", round(metric.average_value)) if in_bytes else f"{metric.average_value:,.10g}"
    return f"{each} each"


def _scaler_sections(decision: Decision) -> Iterator[Section]:
    steps = sorted(decision.scalers, key=lambda step: step.replicas == step.current_replicas)
    rows: list[Row] = []
    for step in steps[:_MOST_SCALERS]:
        counts = dict.fromkeys(f"{n:,}" for n in (step.current_replicas, step.replicas) if n is not None)
        rows.append(
            (
                [step.name, step.target * (step.target != step.name), " to ".join(counts)],
                step.message.split(" "),
            )
        )
    if len(steps) > _MOST_SCALERS:
        rows.append(([f"and {len(steps) - _MOST_SCALERS:,} more", "", ""], ["see", "-o", "json"]))
    title = "No pod autoscaler scales"
    if steps[0].replicas != steps[0].current_replicas:
        title = (
            f"Pods are scaled in {span(decision.after_seconds)}"
            if decision.after_seconds
            else "Pods are scaled now"
        )
    yield Section(title, rows, ["Autoscaler", "Target", ">Replicas", "Why"])
    rows = [
        (
            [
                step.name,
                one.name,
                _reading(one),
                one.target,
                "fails" if one.replicas is None else f"{one.replicas:,}",
            ],
            [],
        )
        for step in steps[:_MOST_SCALERS]
        for one in step.metrics
    ]
    yield Section("Metrics", rows, ["Autoscaler", "Metric", ">Now", ">Target", ">Asks for", ""])


def decision_sections(decision: Decision) -> Iterator[Section]:
    if decision.scalers:
        yield from _scaler_sections(decision)
        return
    yield _summary(decision)
    for number, action in enumerate(decision.actions[:MOST_ROWS], 1):
        yield _action(number, action)
    rest = Counter(action.kind for action in decision.actions[MOST_ROWS:])
    yield bullets("More actions (-o json gives each)", [f"{n:,} x {reason}" for reason, n in rest.items()])
    yield _kept(decision.kept)
    unserved = [f"{one.workload}, {counted(one.count, 'pod')}: {one.reason}" for one in decision.unserved]
    yield bullets("Pods that get no node", unserved)
