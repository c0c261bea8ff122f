"""What the verbs share: reading the inputs, progress and errors."""

import contextlib
import functools
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TypeAlias

from . import _core
from ._decode import decode
from ._errors import Diagnostic, InputError
from ._inputs import Source
from ._options import Catalog, read_options


@dataclass(frozen=True, slots=True)
class Progress:
    """Given to `on_progress` about 20 times a second, on the calling thread. Raise from there to stop."""

    stage: str  #: A few words for a person.
    seconds: float  #: Since reading, or the work after it, began.
    done: float | None = None  #: The share of the work, from 0 to 1, if that is known.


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
