"""What all pictures share: colours, text, rows of bars and the time axis.

Text and paper have the colours of the user's matplotlib style. The rest read on both white and black.
"""

import datetime
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._layout import printable
from ._load import EARLIEST_DATE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDTH = 9.0  #: Inches, as are all heights.
MOST_BARS = 12
BLUE, AMBER, GREEN, GREY = "#3b82c4", "#e39a2d", "#2f9e6e", "#8c939b"
_LATEST_DATE = 1e11  #: Seconds since 1970.


def plain(text: str) -> str:
    """As matplotlib must be given it to show it as it is."""
    import matplotlib

    text = "\n".join(map(printable, text.split("\n")))
    return text.replace("$", r"\$") if matplotlib.rcParams["text.parse_math"] else text


def short(name: str, most: int = 40) -> str:
    """On one line, and without its middle if it is too long for a label."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most // 2]}\N{HORIZONTAL ELLIPSIS}{name[1 - most // 2 :]}"


def ink() -> Any:
    import matplotlib

    return matplotlib.rcParams["text.color"]


def dollars(amount: float) -> str:
    return f"${amount:,.{0 if amount >= 1000 else 2 if amount >= 0.1 or not amount else 4}f}"


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    height: float
    content: Callable[["Axes"], None]  #: Labels what belongs in the legend, never with a user's text.

    def draw(self, ax: "Axes") -> None:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
        ax.grid(False)
        self.content(ax)
        if handles := ax.get_legend_handles_labels()[0]:
            ax.legend(
                handles=handles,
                loc="lower left",
                bbox_to_anchor=(0, 1),
                ncols=len(handles),
                frameon=False,
                fontsize="small",
                borderaxespad=0.2,
                borderpad=0.1,
                handlelength=1.5,
                columnspacing=1.4,
            )
        above = handles or ax.xaxis.get_ticks_position() == "top"
        ax.set_title(
            plain(self.title), loc="left", fontsize="medium", weight="bold", pad=22 if above else 8, y=1
        )


def height_of(rows: int, each: float = 0.3) -> float:
    return 1.15 + each * rows


def label_rows(ax: "Axes", labels: Sequence[str]) -> None:
    """Row 0 is at the top."""
    ax.set_yticks(range(len(labels)), [*map(plain, labels)])
    ax.set_ylim(len(labels) - 0.45, -0.55)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def note_rows(ax: "Axes", notes: Sequence[str]) -> None:
    """A column to the right of the bars, where no line crosses it."""
    for row, note in enumerate(notes):
        ax.annotate(plain(note), (1, row), (6, 0), ("axes fraction", "data"), "offset points", va="center")


def money_axis(axis: Any, label: str) -> None:
    from matplotlib.ticker import MaxNLocator

    def tick(value: float, _: object) -> str:
        first, second = axis.get_majorticklocs()[:2]
        places = len(f"{second - first:.6f}".rstrip("0").partition(".")[2])
        return plain(f"${value:,.{places and max(places, 2)}f}")

    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    axis.set_major_formatter(tick)
    axis.set_label_text(label)
    axis.grid(True, color=GREY, alpha=0.25, linewidth=0.6)


def time_unit(seconds: float) -> tuple[int, str]:
    """The largest unit that this time has a few of."""
    units = ((86_400, "days"), (3600, "hours"), (60, "minutes"))
    return next((unit for unit in units if seconds >= 3 * unit[0]), (1, "seconds"))


def time_axis(ax: "Axes", edges: Sequence[float], start: float) -> list[float]:
    """Places for `edges`, which are seconds after `start`. They are dates if `start` can be one."""
    if start >= EARLIEST_DATE and start + edges[-1] < _LATEST_DATE:
        dates: Any = importlib.import_module("matplotlib.dates")  # It has no annotations.
        utc = datetime.timezone.utc
        origin = float(dates.date2num(datetime.datetime.fromtimestamp(start, utc)))
        places = [origin + edge / 86_400 for edge in edges]
        ax.xaxis_date(utc)
        locator = dates.AutoDateLocator(utc, minticks=4, maxticks=9)
        ax.xaxis.set_major_locator(locator)
        formats = ["%Y", "%b", "%b %d", "%H:%M", "%H:%M", "%H:%M:%S"]
        zeros = ["", "%Y", "%b %d", "%b %d", "%H:%M", "%H:%M:%S"]
        ax.xaxis.set_major_formatter(
            dates.ConciseDateFormatter(locator, utc, formats, zero_formats=zeros, show_offset=False)
        )
        ax.set_xlabel(f"UTC, from {dates.num2date(places[0], utc):%Y-%m-%d %H:%M}")
    else:
        size, unit = time_unit(edges[-1])
        places = [edge / size for edge in edges]
        ax.set_xlabel(f"{unit.capitalize()} from the start")
    ax.set_xlim(places[0], places[-1])
    ax.grid(True, axis="y", color=GREY, alpha=0.25, linewidth=0.6)
    return places


def count_axis(ax: "Axes", label: str, peak: float) -> None:
    from matplotlib.ticker import MaxNLocator
    from matplotlib.transforms import ScaledTranslation

    ax.set_ylim(0, peak * 1.08 or 1)
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=peak >= 1 or not peak))
    ax.yaxis.set_major_formatter("{x:,.10g}")
    ax.set_ylabel(label)
    if peak < 1000 and ax.yaxis.get_ticks_position() == "left":  # Equal margins line up pictures' times.
        margin = ScaledTranslation(-0.45, 0, ax.figure.dpi_scale_trans)
        ax.yaxis.set_label_coords(0, 0.5, ax.transAxes + margin)
