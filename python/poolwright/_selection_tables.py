"""The tables of `select`."""

from collections.abc import Iterator

from ._layout import Row, Section
from ._selection import Candidate, Selection
from ._words import MOST_ROWS, accelerators, bullets, counted, hourly, listed, short_name, show_amounts

_HEADERS = ["Type", "Cloud", "Capacity", "GPUs", ">Each/hour", ">Pods", ">Nodes", ">Per pod", "Limited by"]


def _row(one: Candidate, selection: Selection) -> Row:
    parts, price = one.price_parts, one.price_per_hour
    shares = [
        f"{part / price:.0%}" if price else ""
        for part in (parts.pods, parts.daemon_sets, parts.system, parts.waste)
    ]
    if not any(other.price_parts.daemon_sets for other in selection.candidates[:MOST_ROWS]):
        shares[1] = ""
    marks = ["arm64" if one.arch == "arm64" else "", "burstable" if one.burstable else ""]
    plain = all(other.capacity_type == "on-demand" for other in selection.candidates[:MOST_ROWS])
    return [
        one.instance_type,
        one.cloud if len(selection.catalogs) > 1 else "",
        "" if plain else one.capacity_type,
        accelerators(one.accelerator, one.accelerator_count),
        hourly(price, estimated=one.price_estimated),
        f"{one.pods_per_node:,}",
        f"{one.nodes:,}" if selection.replicas or one.nodes > 1 else "",
        hourly(one.cost_per_pod_hour, estimated=one.price_estimated),
        short_name(one.limited_by),
        *shares,
    ], [*filter(None, marks)]


def selection_sections(selection: Selection) -> Iterator[Section]:
    pods = counted(selection.replicas, "pod") if selection.replicas else "pods"
    wanted = f"{pods} of {', '.join(show_amounts(selection.requests)) or 'no requests'}"
    found = selection.candidates
    if found:
        more = (
            f" (the first {MOST_ROWS} of {len(found):,}; -o json gives all)" if len(found) > MOST_ROWS else ""
        )
        rows = [_row(one, selection) for one in found[:MOST_ROWS]]
        yield Section(
            f"Types for {wanted}{more}", rows, [*_HEADERS, ">Used", ">Daemons", ">System", ">Waste", ""]
        )
    else:
        yield bullets(f"Types for {wanted}", ["none: no type that is on sale holds such a pod"])
    yield bullets(
        "Nearest misses", [f"{one.instance_type}: {one.reason}" for one in selection.nearest_misses]
    )
    by_reason: dict[str, list[str]] = {}
    for miss in selection.not_on_sale:
        by_reason.setdefault(miss.reason, []).append(miss.instance_type)
    unsold = [f"{' '.join(listed(types, 4))}: {reason}" for reason, types in by_reason.items()]
    yield bullets("Would do, but not on sale", unsold)
