"""Pictures of costs, from plain figures: against their floors, and against waits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ._drawing import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    Plot,
    dollars,
    height_of,
    ink,
    label_rows,
    money_axis,
    note_rows,
    plain,
    short,
    time_unit,
)
from ._words import span

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 8


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    cost: float
    floor: float | None  #: None if no floor is known for the same work.
    remark: str = ""  #: Said in place of the distance from the floor.
    extremes: tuple[float, float] | None = None  #: Over the seeds.


def _note(bar: Bar) -> str:
    remark = bar.remark
    if not remark and bar.floor and bar.cost >= bar.floor:
        above = bar.cost / bar.floor - 1
        remark = "at the floor" if not above else "within 0.1%" if above < 0.0005 else f"+{above:.1%}"
    return dollars(bar.cost) + f" ({remark})" * bool(remark)


def against_floor(title: str, unit: str, bars: Sequence[Bar]) -> Plot:
    def content(ax: "Axes") -> None:
        floors = {row: bar.floor for row, bar in enumerate(bars) if bar.floor}
        needed = [min(bar.cost, bar.floor or bar.cost) for bar in bars]
        rows = range(len(bars))
        ax.barh(rows, needed, 0.62, color=[BLUE if row in floors else GREY for row in rows])
        if floors:
            tops, bottoms = ([row + side for row in floors] for side in (-0.5, 0.5))
            ax.vlines([*floors.values()], tops, bottoms, ink(), linewidth=1.4, label="Proven floor", zorder=3)
        if any(excess := [bar.cost - least for bar, least in zip(bars, needed, strict=True)]):
            ax.barh(rows, excess, 0.62, left=needed, color=AMBER, label="Paid above it")
        ranges = {row: bar.extremes for row, bar in enumerate(bars) if bar.extremes}
        if ranges := {row: ends for row, ends in ranges.items() if ends[0] != ends[1]}:
            least, most = ([ends[k] for ends in ranges.values()] for k in (0, 1))
            ax.hlines([*ranges], least, most, ink(), linewidth=3, alpha=0.5, label="Range over the seeds")
        ax.set_xlim(0, max(max(bar.cost, bar.floor or 0, *bar.extremes or ()) for bar in bars) * 1.02 or 1)
        label_rows(ax, [bar.label for bar in bars])
        note_rows(ax, [*map(_note, bars)])
        money_axis(ax.xaxis, unit)

    return Plot(title, height_of(len(bars), 0.42 if any("\n" in bar.label for bar in bars) else 0.3), content)


@dataclass(frozen=True, slots=True)
class Point:
    cost: float
    wait_seconds: float  #: p95.
    label: str = ""


def _unbeaten(points: Sequence[Point]) -> list[Point]:
    """Those that no other matches in both cost and wait, by rising wait."""
    found: list[Point] = []
    for point in sorted(points, key=lambda point: (point.wait_seconds, point.cost)):
        if not found or point.cost < found[-1].cost:
            found.append(point)
    return found


def _annotate(ax: "Axes", notes: Sequence[tuple[float, float, str, bool]]) -> None:
    """Each note goes in the first free corner of its point. If none is free, only a bold one is written."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    wide, high = (size * 72 / ax.figure.dpi for size in ax.bbox.size)

    def at(x: float, y: float) -> tuple[float, float]:
        return (x - left) / (right - left) * wide, (y - bottom) / (top - bottom) * high

    taken = [(x - 4, x + 4, y - 4, y + 4) for x, y in (at(*note[:2]) for note in notes)]
    for *place, note, bold in notes:
        (x, y), lines = at(*place), note.split("\n")
        width, height = 5.6 * max(map(len, lines)), 11 * len(lines)
        corners = {}
        for dx, dy in ((7, 5), (-7, -5), (7, -5), (-7, 5)):
            x0, y0 = x + dx - width * (dx < 0), y + dy - height * (dy < 0)
            if 0 <= x0 <= wide - width and 0 <= y0 <= high - height:
                corners[dx, dy] = (x0, x0 + width, y0, y0 + height)
        free = [
            corner
            for corner, (x0, x1, y0, y1) in corners.items()
            if not any(x0 < b and a < x1 and y0 < d and c < y1 for a, b, c, d in taken)
        ]
        if free or bold:
            dx, dy = (*free, *corners, (7, 5))[0]
            taken += [corners[dx, dy]] if corners else []
            ax.annotate(
                plain(note),
                (place[0], place[1]),
                (dx, dy),
                textcoords="offset points",
                ha="left" if dx > 0 else "right",
                va="bottom" if dy > 0 else "top",
                fontsize="small",
                bbox={"facecolor": ax.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1},
                weight="bold" if bold else "normal",
            )


def frontier(
    points: Sequence[Point],
    *,
    current: int | None = None,
    recommended: int | None = None,
    floor: float | None = None,
    unit: str = "Cost",
) -> Plot:
    """`current` and `recommended` are positions in `points`, and may be the same. Any point may be beaten."""
    size, time = time_unit(max(point.wait_seconds for point in points))
    best = _unbeaten(points)
    roles = (("Current", current, "s", AMBER), ("Recommended", recommended, "D", GREEN))
    marked = [(role, points[k], marker, colour) for role, k, marker, colour in roles if k is not None]

    def places(some: Sequence[Point]) -> tuple[list[float], list[float]]:
        return [point.wait_seconds / size for point in some], [point.cost for point in some]

    def content(ax: "Axes") -> None:
        ax.plot(*places(best), "o-", color=BLUE, drawstyle="steps-post", markersize=5, label="Frontier")
        if beaten := [point for point in points if point not in best]:
            ax.plot(*places(beaten), "o", color=GREY, alpha=0.55, markersize=4, label="Others tried")
        notes = []
        for role, point, marker, colour in marked:
            ax.plot(*places([point]), marker, color=colour, markersize=9 - 2 * (marker == "D"), label=role)
            if role == "Recommended" or current != recommended:
                figures = f"{dollars(point.cost)}, p95 {span(point.wait_seconds)}"
                notes.append(
                    (point.wait_seconds / size, point.cost, f"{short(point.label) or role}\n{figures}", True)
                )
        named = [one for one in best if one.label and all(one is not point for _, point, *_ in marked)]
        notes += [
            (one.wait_seconds / size, one.cost, short(one.label), False) for one in named[:_MOST_LABELS]
        ]
        if floor is not None:
            ax.axhline(
                floor, color=ink(), linewidth=1, dashes=(5, 3), label=plain(f"Floor, {dollars(floor)}")
            )
        costs, longest = [*places(points)[1], *filter(None, [floor])], max(places(points)[0]) or 60
        room = (max(costs) - min(costs)) or max(costs) / 10 or 1
        ax.set_ylim(max(min(costs) - 0.14 * room, 0), max(costs) + 0.2 * room)
        ax.set_xlim(-0.02 * longest, 1.15 * longest)
        ax.set_xlabel(f"p95 wait, in {time}")
        money_axis(ax.yaxis, unit)
        _annotate(ax, notes)

    return Plot("Cost against wait", 4.2, content)
