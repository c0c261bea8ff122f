"""A result's lists as flat tables. Their names and columns follow from the dataclasses' annotations."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

from ._results import _Result

#: By the result's class: the first of these that has rows, or else the last.
_MAIN = {
    "Decision": ("scalers", "actions"),
    "Export": ("files",),
    "Inspection": ("workloads",),
    "Plan": ("nodes",),
    "Report": ("explanations.pools", "findings"),
    "Selection": ("candidates",),
    "Simulation": ("comparison",),
    "Tuning": ("changes",),
    "Usage": ("workloads", "gpus"),
    "Verification": ("faults",),
}
_RESOURCES = {"allocatable", "limits", "overhead", "requested", "requests"}  #: Maps that become columns.
_FIRST = {"name", "uuid", "rule", "severity"}  #: Columns that say what a row is.
_TOO_LONG_FOR_A_CELL = {"schedule", "series"}


class Column(NamedTuple):
    kind: Any  #: The annotation, such as ``int | None``.
    values: list[Any]


def _given(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) is UnionType else kind  # Always `X | None`.


def _item(kind: Any) -> Any:
    """None unless `kind` is a list."""
    return get_args(kind)[0] if get_origin(kind) in (tuple, Sequence) else None


@functools.cache
def _fields(kind: Any) -> dict[str, Any]:
    """Empty unless `kind` is a dataclass."""
    origin = get_origin(kind) or kind
    if not dataclasses.is_dataclass(origin):
        return {}
    return {
        field.name: get_args(kind)[0] if isinstance(field.type, TypeVar) else field.type
        for field in dataclasses.fields(origin)
        if not field.name.startswith("_")
    }


def _names(kind: Any, prefix: str = "") -> Iterator[str]:
    """The paths to lists of records, and the result's own lists and maps."""
    for name, annotation in _fields(kind).items():
        field = _given(annotation)
        is_plain = _item(field) is str or get_origin(field) is Mapping
        if _fields(_item(field)) or (is_plain and not prefix and name not in ("configurations", "state")):
            yield prefix + name
        yield from _names(_item(field) or field, f"{prefix}{name}.")


def _columns(name: str, kind: Any, values: list[Any]) -> Iterator[tuple[str, Column]]:
    given = _given(kind)
    if fields := _fields(given):
        for field, annotation in sorted(fields.items(), key=lambda field: field[0] not in _FIRST):
            if field not in _TOO_LONG_FOR_A_CELL:
                inner = [None if one is None else getattr(one, field) for one in values]
                inner_kind = annotation if given is kind else annotation | None
                yield from _columns(f"{name}.{field}" if name else field, inner_kind, inner)
    elif name in _RESOURCES and get_origin(kind) is Mapping:
        for key in sorted({key for one in values for key in one}):
            yield f"{name}.{key}", Column(get_args(kind)[1] | None, [one.get(key) for one in values])
    else:
        yield name, Column(kind, values)


def _table(result: _Result, path: str) -> dict[str, Column]:
    """A row of a list within a list starts with its owner's name, or else its owner's position."""
    configurations: Mapping[str, _Result] = getattr(result, "configurations", {})
    rows: list[tuple[tuple[Any, ...], Any]] = [((name,), one) for name, one in configurations.items()]
    keys: dict[str, type] = {"configuration": str} if rows else {}
    rows = rows or [((), result)]
    kind: Any = type(result)
    *owners, last = path.split(".")
    for step in owners:
        kind = _given(_fields(kind)[step])
        rows = [(key, value) for key, one in rows if (value := getattr(one, step)) is not None]
        if _item(kind):
            kind = _item(kind)
            keys[step.removesuffix("s")] = str if "name" in _fields(kind) else int
            items = [(key, one) for key, many in rows for one in many]
            rows = [((*key, getattr(one, "name", k)), one) for k, (key, one) in enumerate(items)]
    kind = _given(_fields(kind)[last])
    if get_origin(kind) is Mapping:
        keys["name"], kind = str, get_args(kind)[1]
        rows = [((*key, name), value) for key, one in rows for name, value in getattr(one, last).items()]
    else:
        kind = _item(kind)
        rows = [(key, value) for key, one in rows for value in getattr(one, last) or ()]
    return {
        **{name: Column(of, [key[k] for key, _ in rows]) for k, (name, of) in enumerate(keys.items())},
        **dict(_columns("" if _fields(kind) else "value", kind, [value for _, value in rows])),
    }


def table_of(result: _Result, name: str | None = None) -> dict[str, Column]:
    """The main table, unless one is named."""
    noun, names = type(result).__name__, [*_names(type(result))]
    if name is None:
        tables = [_table(result, one) for one in _MAIN[noun]]
        return next((one for one in tables if any(column.values for column in one.values())), tables[-1])
    if name not in names:
        raise ValueError(f"{noun} has no table {name!r}; choose from {', '.join(sorted(names))}")
    if name.startswith("log.") and getattr(result, "log", True) is None:
        raise ValueError(f"{name} was not recorded; simulate with log=True")
    return _table(result, name)
