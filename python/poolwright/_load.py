"""The typed input for a load over time."""

import datetime
import itertools
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Protocol

from ._model import Duration, Manifest, Quantity, _given, _own
from ._times import epoch_seconds

EARLIEST_DATE = 1_000_000_000  #: A smaller number of seconds counts from the start of a run.


class Timed(Protocol):
    """A dict or a pandas Series."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


def _seconds(when: object) -> int:
    if isinstance(when, datetime.datetime):
        return round(epoch_seconds(when))
    if isinstance(when, datetime.timedelta):
        return round(when.total_seconds())
    if isinstance(when, numbers.Real):
        return round(float(when))
    raise TypeError(f"a load's times must be datetimes, timedeltas or seconds, not {when!r}")


def _span(value: Duration | None) -> str | None:
    return value if value is None or isinstance(value, str) else f"{_seconds(value)}s"


@dataclass(frozen=True, slots=True)
class Load:
    """The work that comes to a workload: ``Load("ml/web", "cpu", {0: 2, 3600: 9})``."""

    workload: str
    type: Literal["cpu", "gpu", "queue"]  #: Values are busy cores, busy GPUs, or items a second.
    values: Timed  #: By time. Each holds until the next, and the last for the usual step. NaN is a gap.
    _: KW_ONLY
    per_replica: Quantity | None = None  #: The most that a replica serves. A queue must give it.
    startup: Duration | None = None  #: From when a pod has its images until it is Ready.
    max_backlog: Quantity | None = None  #: In load x seconds. Work beyond it is dropped.
    repeat: Duration | None = None
    metrics: Mapping[str, Literal["percent", "ratio", "rate", "backlog", "none"]] | None = None

    def _manifest(self) -> Manifest:
        if not hasattr(self.values, "items"):
            raise TypeError("a load's values must map times to numbers, as a dict or a pandas Series does")
        points = sorted(
            (_seconds(when), float(value))
            for when, value in self.values.items()
            if isinstance(value, str) or (hasattr(value, "__float__") and not math.isnan(value))
        )
        first = points[0][0] if points else 0
        steps = sorted(later[0] - earlier[0] for earlier, later in itertools.pairwise(points))
        spec = _given(
            workload=self.workload,
            type=self.type,
            levels=[{"from": f"{when - first}s", "value": value} for when, value in points],
            start=first if first >= EARLIEST_DATE else None,
            length=f"{points[-1][0] - first + steps[(len(steps) - 1) // 2]}s"
            if steps and self.repeat is None
            else None,
            repeat=_span(self.repeat),
            perReplica=self.per_replica,
            startup=_span(self.startup),
            maxBacklog=self.max_backlog,
            metrics=self.metrics,
        )
        return _own("Load", {"generateName": "load-"}, spec)
