"""From whatever a caller has to the paths and bytes that the library reads."""

import datetime
import json
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, TypeAlias

from ._errors import refusal
from ._frames import Frame, is_frame, table_of
from ._load import Load
from ._model import (
    AutoProvisioning,
    DaemonSet,
    GpuSharing,
    NodeClass,
    NodeGroup,
    NodePool,
    Override,
    Requirement,
    Reservation,
    Taint,
    Toleration,
    Workload,
)

Document: TypeAlias = str | bytes | os.PathLike[str] | IO[str] | IO[bytes] | Mapping[str, Any]
Typed: TypeAlias = (
    Workload | DaemonSet | NodePool | NodeClass | NodeGroup | AutoProvisioning | Override | Reservation | Load
)

#: A path to a file or folder, YAML, JSON or CSV text, an open file, a manifest as a dict, a typed object, a
#: DataFrame of jobs, or any iterable of these. A string is text if it has a line break or starts with a
#: bracket, and otherwise a path.
Input: TypeAlias = Document | Typed | Frame | Iterable["Input"]

Source: TypeAlias = tuple[bytes, bytes | None]  #: A path, or a name and its text.

_BYTES = (bytes, bytearray, memoryview)


def _plain(value: object) -> object:
    if isinstance(value, (Typed, GpuSharing, Requirement, Taint, Toleration)):
        return value._manifest()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, numbers.Integral):  # Such as NumPy's.
        return int(value)
    if isinstance(value, numbers.Rational):
        return float(value)
    if isinstance(value, Decimal) and value.is_finite() and Decimal(repr(float(value))) == value:
        return int(value) if value == int(value) else float(value)  # Either is written with the same digits.
    if isinstance(value, (Decimal, numbers.Real, datetime.date)):  # YAML loaders turn timestamps into dates.
        return str(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value, key=str)
    raise TypeError(
        f"a manifest cannot hold a {type(value).__name__}; use plain strings, numbers, lists and dicts"
    )


def encoded(text: str | bytes | bytearray | memoryview) -> bytes:
    return text.encode(errors="replace") if isinstance(text, str) else bytes(text)


def _is_text(value: str) -> bool:
    return "\n" in value or (value.lstrip().startswith(("{", "[")) and not os.path.lexists(value))


def _flatten(inputs: Iterable[object]) -> Iterator[object]:
    for item in inputs:
        if (
            isinstance(item, Iterable)
            and not isinstance(item, (str, Mapping, *_BYTES))
            and not is_frame(item)
            and not hasattr(item, "read")
        ):
            yield from _flatten(item)
        else:
            yield item


def source_of(item: object, name: str) -> Source:
    """`name` is what messages call an input that has no name of its own."""
    if isinstance(item, os.PathLike) or (isinstance(item, str) and not _is_text(item)):
        path = os.fsencode(item)
        if b"\0" in path:
            raise ValueError(f"the path {item!r} holds a NUL character")
        return path, None
    if isinstance(item, (str, *_BYTES)):
        return name.encode(), encoded(item)
    if isinstance(item, (Mapping, Typed)):
        return name.encode(), json.dumps(item, default=_plain).encode()
    if is_frame(item):
        return name.encode(), encoded(table_of(item))
    if hasattr(item, "read"):
        return encoded(str(getattr(item, "name", name))), encoded(item.read())
    raise TypeError(
        f"cannot read an input of type {type(item).__name__}; "
        "give a path, text, an open file, a dict, a DataFrame, or a typed object such as a Workload"
    )


def _noun(item: object) -> str:
    if is_frame(item):
        return "DataFrame"
    return "object" if isinstance(item, (Mapping, Typed)) else "input"


def named_inputs(inputs: Iterable[object], first: int = 1) -> Iterator[tuple[object, str]]:
    """Each input, with what messages call it if it has no name of its own."""
    return ((item, f"<{_noun(item)} {n}>") for n, item in enumerate(_flatten(inputs), first))


def sources_of(inputs: Iterable[Input], first: int = 1) -> list[Source]:
    return [source_of(item, name) for item, name in named_inputs(inputs, first)]


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        code, message = "missing-file", "there is no such file or folder"
        remedy = "check the path, which is relative to the working directory"
    except OSError as error:
        code, message = "unreadable-file", f"cannot read this: {str(error.strerror).lower()}"
        remedy = "name a file that you may read"
    raise refusal(code, message, remedy, file=str(path))
