"""The verbs. Each releases the GIL while it works, and Ctrl-C stops it."""

import contextlib
import json
import numbers
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias

from . import _core
from ._decode import decode, decode_result
from ._errors import Diagnostic, InputError, refusal
from ._inputs import Document, Input, read_bytes, source_of, sources_of
from ._inspection import Inspection
from ._report import Report
from ._results import Plan, Verification


@dataclass(frozen=True, slots=True)
class Progress:
    """Given to `on_progress` about 20 times a second, on the calling thread. Raise from there to stop."""

    stage: str  #: A few words for a person.
    seconds: float  #: Since reading, or the work after it, began.


Catalog: TypeAlias = str | os.PathLike[str]
OnProgress: TypeAlias = Callable[[Progress], object] | None


def _diagnostic(document: object) -> Diagnostic:
    """A position in JSON that we wrote for an object means nothing to the caller, so it is dropped."""
    found = decode(Diagnostic, document)
    if re.fullmatch(r"<object \d+>", found.file or ""):
        return replace(found, line=None, column=None, text=re.sub(r">[:\d]*: ", ">: ", found.text, count=1))
    return found


@contextlib.contextmanager
def _translating_failures() -> Iterator[None]:
    try:
        yield
    except _core.Failure as failure:
        diagnostics = [_diagnostic(one) for one in json.loads(str(failure))["diagnostics"]]
        if diagnostics[0].code == "internal":
            raise RuntimeError(diagnostics[0].text) from None
        raise InputError(diagnostics) from None


def _reporter(on_progress: OnProgress) -> Callable[[str, float], object] | None:
    return None if on_progress is None else lambda stage, seconds: on_progress(Progress(stage, seconds))


def _read(inputs: Iterable[Input], catalog: Catalog, on_progress: OnProgress) -> _core.Scenario:
    try:
        name = os.fsencode(catalog).decode()
    except UnicodeError:
        raise refusal("bad-option", "this path is not UTF-8", "rename the file", field="catalog") from None
    return _core.Scenario(sources_of(inputs), json.dumps({"catalog": name}), _reporter(on_progress))


def _number(option: str, value: Any, *, whole: bool = False) -> float | None:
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


def inspect(*inputs: Input, catalog: Catalog = "aws") -> Inspection:
    """Says what was read from the inputs, and what in them is not modelled.

    Raises:
        InputError: If an input or the catalog cannot be used.
    """
    with _translating_failures():
        return decode_result(Inspection, _read(inputs, catalog, None).inspect("", None))


def plan(
    *inputs: Input,
    catalog: Catalog = "aws",
    effort: float = 1.0,
    threads: int | None = None,
    time_limit_seconds: float | None = None,
    on_progress: OnProgress = None,
) -> Plan:
    """Chooses the cheapest nodes for the inputs' pods, and proves how near the optimum they are.

    Pods that cannot be placed are no error: see `Plan.unplaced`.

    Args:
        inputs: Workloads, DaemonSets, pools and node classes: paths, text, dicts or typed objects.
        catalog: A built-in catalog's name, or the path of a CSV file.
        effort: Scales the work that the search may do. Equal effort gives an equal plan.
        threads: By default, one for each core. The plan does not depend on it.
        time_limit_seconds: Ends the search early, with a plan that may then differ from run to run.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    options = json.dumps(
        {
            "effort": _number("effort", effort),
            "threads": _number("threads", threads, whole=True),
            "time_limit_seconds": _number("time_limit_seconds", time_limit_seconds),
        }
    )
    with _translating_failures():
        return decode_result(Plan, _read(inputs, catalog, on_progress).plan(options, _reporter(on_progress)))


def _name(option: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{option} must be a string, not {value!r}")
    if not value:
        raise refusal("bad-option", "this is empty", "give a name, or leave it out", field=option)
    return value.encode(errors="replace").decode()


def check(
    *inputs: Input,
    catalog: Catalog = "aws",
    ignore: str | Iterable[str] = (),
    explain: str | None = None,
    instance_type: str | None = None,
    on_progress: OnProgress = None,
) -> Report:
    """Finds what in the inputs will fail, waste money or end a job.

    Findings are no error: see `Report.passed`.

    Args:
        inputs: As for `plan`.
        catalog: A built-in catalog's name, or the path of a CSV file.
        ignore: Ids of rules whose findings are only counted.
        explain: A workload's name. The report then says where it goes, and what each pool makes of it.
        instance_type: With `explain`, a type. The report then says why the plan does not use it.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input or the catalog cannot be used, or a rule or workload is unknown.
    """
    rules = {"ignore": [_name("ignore", one) for one in ([ignore] if isinstance(ignore, str) else ignore)]}
    asked = {"explain": _name("explain", explain), "instance_type": _name("instance_type", instance_type)}
    reporter = _reporter(on_progress)
    with _translating_failures():
        scenario = _read(inputs, catalog, on_progress)
        document = scenario.check(json.dumps({**rules, **asked}), reporter)
        # Rules cost little beside reading, and a report that kept the scenario could not be pickled.
        sarif = scenario.check(json.dumps({**rules, "format": "sarif"}), reporter)
        return decode_result(Report, document, _sarif=sarif)


def verify(
    plan: Plan | Document, /, *inputs: Input, catalog: Catalog = "aws", on_progress: OnProgress = None
) -> Verification:
    """Rechecks a plan against the inputs, in exact arithmetic and without the planner's search.

    A wrong plan is no error: see `Verification.valid`.

    Args:
        plan: A result of `plan`, or its JSON as a path, text, an open file or a dict.
        inputs: What the plan is meant to be for, as given to `plan`.
        catalog: A built-in catalog's name, or the path of a CSV file.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input, the catalog or the plan's document cannot be used.
    """
    if hasattr(plan, "_manifest"):
        raise TypeError("the plan comes first: verify(plan, *inputs)")
    name, text = source_of(plan.to_json() if isinstance(plan, Plan) else plan, "<plan>")
    if text is None:
        text = read_bytes(Path(os.fsdecode(name)))
    options = json.dumps({"name": name.decode(errors="replace")})
    with _translating_failures():
        scenario = _read(inputs, catalog, on_progress)
        return decode_result(Verification, scenario.verify(text, options, _reporter(on_progress)))
