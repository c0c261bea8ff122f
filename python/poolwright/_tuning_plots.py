"""The pictures of a tuning."""

from collections.abc import Iterator

from ._cost_plots import Bar, Point, against_floor, frontier
from ._drawing import Plot
from ._tuning import Tuning


def tuning_plots(tuning: Tuning) -> Iterator[tuple[str, Plot]]:
    unit, floor = "Cost an hour" if tuning.hourly else "Cost", float(tuning.floor)
    bars = [Bar("Today", float(tuning.cost_before), floor), Bar("Tuned", float(tuning.cost_after), floor)]
    yield "cost", against_floor("Cost against the floor", unit, bars[: 1 + tuning.improved])
    if tuning.hourly:  # Pods that run throughout do not wait.
        return
    points = [
        Point(float(one.cost), one.wait_p95_seconds, "Today" if one.current else "Tuned" * one.recommended)
        for one in tuning.frontier
    ]
    current = [one.current for one in tuning.frontier].index(True)
    recommended = [one.recommended for one in tuning.frontier].index(True)
    holds = all(one.cost >= floor for one in points)  # Under another HPA target there are fewer pods.
    shown = floor if holds else None
    yield "frontier", frontier(points, current=current, recommended=recommended, floor=shown, unit=unit)
