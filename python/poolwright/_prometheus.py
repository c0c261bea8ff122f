"""GPU metrics from a live Prometheus, as range replies of a size that suits both it and us."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NoReturn

from ._errors import refusal
from ._model import Duration
from ._options import as_name, as_number
from ._times import Moment, moment_of, seconds_of, show_moment, whole_seconds_of

_METRICS = ("DCGM_FI_DEV_GPU_UTIL", "DCGM_FI_PROF_GR_ENGINE_ACTIVE", "DCGM_FI_DEV_FB_USED")
_MOST_POINTS = 11_000  # The server's limit for each series.
_FIRST_POINTS = 120  # Few, until a reply has shown how many series there are.
_AIM_BYTES = 16_000_000
_MOST_BYTES = 48_000_000
_LONGEST_TIMEOUT = 86_400  # Sockets overflow on far longer ones.


@dataclass(slots=True)
class _Cursor:
    query: str
    left: range  #: The times that are yet to be fetched.
    points: int = _FIRST_POINTS  #: To ask for next.
    most_points: int = _MOST_POINTS  #: Lowered by each refusal, so as not to meet it again.


def _texts(option: str, values: str | Iterable[str]) -> list[str]:
    found = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not all(isinstance(one, str) for one in found):
        raise TypeError(f"{option} must be a string or several, not {values!r}")
    if not found:
        raise refusal("bad-option", "this is empty", "give a value, or leave it out", field=option)
    return [one.encode(errors="replace").decode() for one in dict.fromkeys(found)]


def _matcher(name: str, values: str | Iterable[str]) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"(?!__name__$)[A-Za-z_]\w*", name, re.ASCII):
        remedy = "use letters, digits and _, as in exported_namespace"
        raise refusal("bad-option", f"{name!r} is not a label to filter by", remedy, field="labels")
    texts = _texts("labels", values)
    if len(texts) > 1:
        name += "=~"
        text = "|".join(re.sub(r"[][\\.+*?(){}|^$]", r"\\\g<0>", one) for one in texts)
    else:
        name += "="
        text = texts[0]
    return name + json.dumps(text, ensure_ascii=False)  # PromQL reads these escapes as JSON does.


def _queries(
    queries: str | Iterable[str] | None, labels: Mapping[str, str | Iterable[str]] | None
) -> tuple[str, ...]:
    if not isinstance(labels, (Mapping, type(None))):
        raise TypeError(f"labels must map names to values, as {{'cluster': 'prod'}}, not {labels!r}")
    if queries is None:
        matchers = ",".join(_matcher(name, values) for name, values in (labels or {}).items())
        return tuple(f"{metric}{{{matchers}}}" if matchers else metric for metric in _METRICS)
    if labels:
        remedy = "write the filter in the query"
        raise refusal("bad-option", "labels filter only the default queries", remedy, field="labels")
    return tuple(as_name("queries", one.strip()) or "" for one in _texts("queries", queries))


def _times(start: Moment | None, end: Moment | None, last: Duration | None, step: Duration) -> range:
    stop = int(time.time()) if end is None else moment_of("end", end)
    if start is None:
        first = max(stop - whole_seconds_of("last", "7d" if last is None else last), 0)
    elif last is None:
        first = moment_of("start", start)
    else:
        raise refusal("bad-option", "the range has a start already", "give only one of them", field="last")
    if first > stop:
        message = f"{show_moment(first)} is after the end, {show_moment(stop)}"
        raise refusal("bad-option", message, "give an earlier start", field="start")
    return range(first, stop + 1, whole_seconds_of("step", step))


class Prometheus:
    """A range of time on a Prometheus server. Nothing is asked of the server until `replies` is read.

    Args:
        url: With any path prefix. A user and password in it are sent as basic authentication.
        start: A datetime, ISO 8601 text, or seconds since 1970.
        end: Likewise. By default, the time at which this object is made.
        last: In place of `start`, how long before `end` to begin. By default, 7 days.
        step: The time between points. By default, as often as dcgm-exporter takes a reading.
        labels: Keeps the series whose label has this value, or one of these. Values are text, not patterns.
        queries: PromQL to run in place of the DCGM metrics of utilisation and memory.
        token: A bearer token.
        headers: More HTTP headers, such as ``X-Scope-OrgID``.
        timeout: For each request. The default outlasts the server's, whose error says more.
        retries: How often to repeat a request whose failure may pass.
        ca_file: The PEM certificates to trust, in place of the system's.

    Raises:
        InputError: An option cannot be used.
    """

    __slots__ = ("_queries", "_server", "_times")

    def __init__(
        self,
        url: str,
        *,
        start: Moment | None = None,
        end: Moment | None = None,
        last: Duration | None = None,
        step: Duration = 30,
        labels: Mapping[str, str | Iterable[str]] | None = None,
        queries: str | Iterable[str] | None = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: Duration = 150,
        retries: int = 3,
        ca_file: str | os.PathLike[str] | None = None,
    ) -> None:
        # Here, as ssl and urllib would slow every start of the package.
        from ._credentials import Credentials
        from ._prometheus_server import Server

        credentials = Credentials(url, token, {} if headers is None else headers)
        self._times = _times(start, end, last, step)
        self._queries = _queries(queries, labels)
        if (repeats := int(as_number("retries", retries, whole=True) or 0)) < 0:
            raise refusal("bad-option", "this is negative", "use zero or more", field="retries")
        seconds = min(seconds_of("timeout", timeout), _LONGEST_TIMEOUT)
        self._server = Server(credentials, seconds, repeats, ca_file)

    def __repr__(self) -> str:
        return f"<Prometheus {self._server.url}, {_span(self._times)} every {self._times.step} s>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Prometheus may hold credentials, so it cannot be pickled or copied; make another")

    def replies(self) -> Iterator[tuple[str, bytes]]:
        """Fetches the range piece by piece, and gives a name for messages and the JSON of each piece.

        Pieces come in the order of their first times. Those of one query hold each time exactly once.

        Raises:
            InputError: The server cannot be reached, or refuses.
        """
        cursors = [_Cursor(query, self._times) for query in self._queries]
        while cursors := [cursor for cursor in cursors if cursor.left]:
            cursor = min(cursors, key=lambda one: one.left[0])
            times = cursor.left[: cursor.points]
            query = " ".join(cursor.query.split())
            name = f"{self._server.url} ({query[:80]}{'...' * (len(query) > 80)}, {_span(times)})"
            reply = self._server.query_range(cursor.query, times, name=name, most_bytes=_MOST_BYTES)
            if reply is None:
                cursor.points = cursor.most_points = (len(times) + 1) // 2
                continue
            cursor.left = cursor.left[len(times) :]
            cursor.points = max(1, min(len(times) * _AIM_BYTES // len(reply), cursor.most_points))
            yield name, reply
            del reply  # Or two would be held while the next arrives.


def _span(times: range) -> str:
    return f"{show_moment(times[0])} to {show_moment(times[-1])}"
