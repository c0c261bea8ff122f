"""The verb `usage`, and the streaming of its inputs."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from . import _core
from ._calls import OnProgress, read, reporter_of, translating_failures
from ._decode import decode_result
from ._frames import is_frame, table_of
from ._inputs import Input, encoded, named_inputs, source_of
from ._model import Duration
from ._options import Catalog, as_columns, as_name, as_number, duration_of
from ._prometheus import Prometheus
from ._utilization import Usage

_CHUNK_BYTES = 1 << 22
_CHUNK_ROWS = 50_000


def _file_chunks(file: Any) -> Iterator[bytes]:
    while chunk := file.read(_CHUNK_BYTES):
        yield encoded(chunk)


def _frame_chunks(frame: Any) -> Iterator[bytes]:
    """Each has the header, as a table may repeat it. An index of times is a column even without a name."""
    if frame.index.name is None and frame.index.dtype.kind == "M":
        frame = frame.rename_axis("timestamp")
    for start in range(0, max(len(frame), 1), _CHUNK_ROWS):
        yield encoded(table_of(frame.iloc[start : start + _CHUNK_ROWS]))


def _streams(item: object, name: str) -> Iterable[tuple[bytes, Iterable[bytes] | None]]:
    """The paths that an input stands for, and the named streams of bytes. Nothing is read until it is due."""
    if isinstance(item, Prometheus):  # One stream, so that a piece with no series is no fault.
        return [(encoded(repr(item)), (reply for _, reply in item.replies()))]
    if is_frame(item):
        return [(name.encode(), _frame_chunks(item))]
    if hasattr(item, "read"):
        return [(encoded(str(getattr(item, "name", name))), _file_chunks(item))]
    path, text = source_of(item, name)
    return [(path, None if text is None else [text])]


def _read_metrics(inputs: Iterable[object], options: object, on_progress: OnProgress) -> _core.Metrics:
    metrics, report = _core.Metrics(json.dumps(options)), reporter_of(on_progress)
    for item, given in named_inputs(inputs):
        for name, chunks in _streams(item, given):
            if chunks is None:
                metrics.add_path(name, report)
                continue
            for chunk in chunks:
                metrics.feed(name, chunk, False, report)
            metrics.feed(name, b"", True, None)
    return metrics


def usage(
    *inputs: Input | Prometheus,
    unit: Literal["percent", "ratio"] | None = None,
    columns: Mapping[str, str | int] | None = None,
    interval: Duration | None = None,
    gpu_model: str | None = None,
    idle_below: float = 0.05,
    min_history: Duration = "24h",
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    on_progress: OnProgress = None,
) -> Usage:
    """Says how busy GPUs were, what the idle ones cost, and what to request instead.

    Args:
        inputs: dcgm-exporter scrapes, Prometheus replies, nvidia-smi logs and CSV series, in any order: as
            paths, text, open files, dicts or DataFrames; or a `Prometheus`. Manifests among them give
            workloads, quotas, nodes and pools. Files are streamed, and an iterator is taken item by item.
        unit: Of utilisation whose name does not give one. By default its values decide.
        columns: A table's own name for a column, or its number from 1: ``{"utilization": "busy"}``.
        interval: The time between readings that have no timestamps, such as ``"30s"``.
        gpu_model: Of GPUs whose metrics name none.
        idle_below: An allocated GPU is idle while its utilisation is under this.
        min_history: Nothing is recommended from less.
        catalog: As for `plan`. It must be of one cloud.
        region: As for `plan`.
        spot: True prices GPUs as spot nodes, where that is cheaper.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input or an option cannot be used, or nothing holds a reading of utilisation.
    """
    reading = {"unit": as_name("unit", unit), "columns": as_columns(columns, "{'time': 'at'}")}
    options = {
        "interval": duration_of("interval", interval),
        "gpu_model": as_name("gpu_model", gpu_model),
        "idle_below": as_number("idle_below", idle_below),
        "min_history": duration_of("min_history", min_history),
    }
    with translating_failures():
        metrics = _read_metrics(inputs, reading, on_progress)
        scenario = read([], catalog, region, on_progress, metrics, spot=spot)
        return decode_result(Usage, scenario.usage(metrics, json.dumps(options), reporter_of(on_progress)))
