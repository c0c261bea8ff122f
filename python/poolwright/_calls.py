"""What the verbs share: reading the inputs, putting options into JSON, progress and errors."""

import contextlib
import functools
import json
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeAlias

from . import _core
from ._decode import decode
from ._errors import Diagnostic, InputError, refusal
from ._inputs import Source
from ._model import Quantity


@dataclass(frozen=True, slots=True)
class Progress:
    """Given to `on_progress` about 20 times a second, on the calling thread. Raise from there to stop."""

    stage: str  #: A few words for a person.
    seconds: float  #: Since reading, or the work after it, began.
    done: float | None = None  #: The share of the work, from 0 to 1, if that is known.


#: ``"aws"``, ``"gcp"``, ``"azure"``, ``"all"`` or the path of a price file; or several of these. Those of one
#: cloud make one catalog, the later over the earlier. With None, the inputs decide the cloud.
Catalog: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None
OnProgress: TypeAlias = Callable[[Progress], object] | None
_Reporter: TypeAlias = Callable[[str, float, float], object]

_bar: ContextVar[_Reporter | None] = ContextVar("bar", default=None)


def _diagnostic(document: object) -> Diagnostic:
    """A position in JSON that we wrote for an object means nothing to the caller, so it is dropped."""
    found = decode(Diagnostic, document)
    if re.fullmatch(r"<object \d+>", found.file or ""):
        return replace(found, line=None, column=None, text=re.sub(r">[:\d]*: ", ">: ", found.text, count=1))
    return found


@contextlib.contextmanager
def _notebook_bar() -> Iterator[None]:
    """In Jupyter, the calls within share one bar, unless they are given `on_progress`."""
    if "ipykernel" not in sys.modules or _bar.get():
        yield
        return
    from ._notebook_bar import NotebookBar

    with contextlib.closing(NotebookBar()) as bar:
        token = _bar.set(bar)
        try:
            yield
        finally:
            _bar.reset(token)


@contextlib.contextmanager
def translating_failures() -> Iterator[None]:
    """Surrounds all of a verb's work, so it is also the life of the verb's progress bar."""
    try:
        with _notebook_bar():
            yield
    except _core.Failure as failure:
        diagnostics = [_diagnostic(one) for one in json.loads(str(failure))["diagnostics"]]
        if diagnostics[0].code == "internal":
            raise RuntimeError(diagnostics[0].text) from None
        raise InputError(diagnostics) from None


def reporter_of(on_progress: OnProgress) -> _Reporter | None:
    if on_progress is None:
        return _bar.get()
    return lambda stage, seconds, done: on_progress(Progress(stage, seconds, done if done >= 0 else None))


def path_name(option: str, path: str | bytes | os.PathLike[str]) -> str:
    try:
        return os.fsencode(path).decode()
    except UnicodeError:
        raise refusal("bad-option", "this path is not UTF-8", "rename the file", field=option) from None


def catalog_names(catalog: Catalog) -> list[str]:
    several = [catalog] if isinstance(catalog, (str, bytes, os.PathLike)) else catalog
    return [] if several is None else [path_name("catalog", one) for one in several]


def read_options(catalog: Catalog, region: str | None, **more: object) -> str:
    return json.dumps({"catalog": catalog_names(catalog), "region": as_name("region", region), **more})


@functools.lru_cache(maxsize=2)
def _built_in(options: str) -> _core.Scenario:
    """With no file to read, a scenario never changes. Making it is half the time of a `select`."""
    return _core.Scenario([], options, None, None)


def read(
    sources: Sequence[Source],
    catalog: Catalog,
    region: str | None,
    on_progress: OnProgress,
    beside: _core.Metrics | None = None,
    /,
    **more: object,
) -> _core.Scenario:
    """Also reads whatever the metrics `beside` were given that is not metrics."""
    options = read_options(catalog, region, **more)
    names = json.loads(options)["catalog"]
    if not sources and beside is None and on_progress is None and {*names} <= {"aws", "gcp", "azure", "all"}:
        return _built_in(options)
    return _core.Scenario(sources, options, reporter_of(on_progress), beside)


def as_number(option: str, value: Any, *, whole: bool = False) -> float | None:
    """Any kind of number, as one that JSON can carry. The library checks its range."""
    if value is None:
        return None
    if not isinstance(value, numbers.Integral if whole else (numbers.Real, Decimal)):
        raise TypeError(f"{option} must be a {'whole ' * whole}number, not {value!r}")
    if value != value:
        raise refusal("bad-option", "this is not a number", "give one, or leave it out", field=option)
    huge = 10**9
    bounded: Any = max(-huge, min(value, huge))
    return int(bounded) if whole else float(bounded)


def as_name(option: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{option} must be a string, not {value!r}")
    if not value:
        raise refusal("bad-option", "this is empty", "give a name, or leave it out", field=option)
    return value.encode(errors="replace").decode()


def as_names(option: str, values: str | Iterable[str]) -> list[str | None]:
    return [as_name(option, one) for one in ([values] if isinstance(values, str) else values)]


def as_text(value: object) -> str | None:
    """A number or a quantity, for the library to read and check."""
    return None if value is None else str(value).encode(errors="replace").decode()


def table_options(
    columns: Mapping[str, str] | None,
    cpu_per_gpu: Quantity | None,
    memory_per_gpu: Quantity | None,
    gpus_per_pod: int | None,
) -> dict[str, object]:
    if not isinstance(columns, (Mapping, type(None))):
        raise TypeError(
            f"columns must map our names to the table's, as {{'submit': 'start'}}, not {columns!r}"
        )
    return {
        "columns": {as_text(ours): as_text(theirs) for ours, theirs in (columns or {}).items()},
        "cpu_per_gpu": as_text(cpu_per_gpu),
        "memory_per_gpu": as_text(memory_per_gpu),
        "gpus_per_pod": as_number("gpus_per_pod", gpus_per_pod, whole=True),
    }
