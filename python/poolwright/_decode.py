"""Builds immutable results from JSON documents, going by their dataclasses' annotations."""

import dataclasses
import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

T = TypeVar("T")
V = TypeVar("V")


class FrozenMap(Mapping[str, V]):
    """A read-only mapping that, unlike MappingProxyType, can be hashed and pickled."""

    def __init__(self, items: Mapping[str, V]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


def _same(value: Any) -> Any:
    return value


def _builder(kind: Any, argument: Any = None) -> Callable[[Any], Any]:
    """Results have thousands of rows, so the fields that need no converting cost no call.

    `argument` is what a generic class's type variable stands for.
    """
    fields = [
        (field.name, _decoder(argument if isinstance(field.type, TypeVar) else cast("Any", field.type)))
        for field in dataclasses.fields(kind)
    ]
    converted = [(name, read) for name, read in fields if read is not _same]

    def build(value: Any) -> Any:
        arguments = {name: value[name] for name, _ in fields}
        for name, read in converted:
            arguments[name] = read(arguments[name])
        return kind(**arguments)

    return build


@functools.cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin = get_origin(kind)
    if origin in (tuple, Sequence):
        item = _decoder(get_args(kind)[0])
        return tuple if item is _same else lambda values: tuple(map(item, values))
    if origin is UnionType:  # Always `X | None`.
        given = _decoder(get_args(kind)[0])
        return _same if given is _same else lambda value: None if value is None else given(value)
    if origin is Mapping:
        if not dataclasses.is_dataclass(get_args(kind)[1]):
            return FrozenMap
        entry = _decoder(get_args(kind)[1])
        return lambda values: FrozenMap({key: entry(value) for key, value in values.items()})
    if dataclasses.is_dataclass(origin):
        return _builder(origin, *get_args(kind))
    if kind is float:
        return float
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _builder(kind)
    return _same


def decode(kind: type[T], value: object) -> T:
    return cast("T", _decoder(cast("Any", kind))(value))


def decode_result(kind: type[T], text: str, **more: object) -> T:
    """Dollars become exact Decimals, and the result keeps the document that it came from."""
    return decode(kind, {**json.loads(text, parse_float=Decimal), "_json": text, **more})


def member_text(document: str, name: str) -> str:
    """An object within one of the library's documents, as a document of its own. Text keeps dollars exact."""
    start = document.index(f'\n  "{name}": {{')
    end = document.index("\n  }", start)
    return document[document.index("{", start) : end].replace("\n  ", "\n") + "\n}\n"
