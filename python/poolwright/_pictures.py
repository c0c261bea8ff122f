"""A figure over time, as one line of marks."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from ._layout import Row
from ._words import span

_BESIDE = 30  #: Columns, for a line's label and its peak.
BLOCKS = "_▁▂▃▄▅▆▇█"  #: The first is for none at all.


class Marks(str):
    """A cell that is a line of marks."""


def roughly(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


class Picture:
    """Of two or more samples that are evenly spaced. A mark is the mean of one sample or more."""

    def __init__(
        self, samples: Sequence[Any], width: int, *, ascii_only: bool, time: str = "seconds"
    ) -> None:
        self._samples = samples
        self._apart: float = getattr(samples[1], time) - getattr(samples[0], time)
        self._step = math.ceil(len(samples) / max(width - _BESIDE, 10))
        self._marks = "_.,:-=+*#" if ascii_only else BLOCKS

    @property
    def legend(self) -> str:
        return f"each mark is the mean of {span(self._apart * self._step)}"

    def _means(self, figure: str) -> list[float]:
        values = [float(getattr(sample, figure)) for sample in self._samples]
        return [fmean(values[k : k + self._step]) for k in range(0, len(values), self._step)]

    def line(
        self, label: str, figure: str, scale: str = "", show: Callable[[float], str] = roughly
    ) -> list[Row]:
        """No row if the figure is always zero. The highest mark is the peak of `scale`, or its own."""
        values, top = self._means(figure), max(self._means(scale or figure))
        if max(values) <= 0 or top <= 0:
            return []
        marks = "".join(self._marks[max(round(min(value / top, 1) * 8), value > 0)] for value in values)
        return [([label, Marks(marks)], [f"to {show(max(values))}"])]
