"""The tables of `inspect`."""

from collections.abc import Iterator

from ._inspection import Inspection, PoolSummary
from ._layout import Row, Section
from ._words import (
    bullets,
    listed,
    show_amounts,
)


def _pool_row(pool: PoolSummary) -> Row:
    taints = [f"taint {one.key}{'=' if one.value else ''}{one.value}:{one.effect}" for one in pool.taints]
    limits = [f"limit {one}" for one in show_amounts(pool.limits)]
    return [pool.name, pool.instance_types, pool.weight or "", pool.node_class or ""], listed(taints + limits)


def inspection_sections(found: Inspection) -> Iterator[Section]:
    workloads: list[Row] = [
        ([one.name, one.kind, f"{one.replicas:,}"], listed(show_amounts(one.requests) or ["none"]))
        for one in found.workloads
    ]
    yield Section("Workloads", workloads, ["Name", "Kind", ">Pods", "Requests of each"])
    if not workloads:
        yield bullets("Workloads", ["none"])
    daemons = [([one.name], listed(show_amounts(one.requests) or ["none"])) for one in found.daemon_sets]
    yield Section("DaemonSets", daemons, ["Name", "Requests on each node"])
    headers = ["Name", ">Instance types", ">Weight", "Node class", "Taints and limits"]
    yield Section("Pools", [*map(_pool_row, found.pools)], headers)
