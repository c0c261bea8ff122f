"""The `poolwright` command."""

import argparse
import contextlib
import io
import math
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import __version__
from ._errors import InputError
from ._inputs import read_bytes
from ._inspection import Inspection
from ._report import Report
from ._results import Plan, Verification
from ._verbs import OnProgress, Progress, check, inspect, plan, verify

_DONE, _FINDINGS, _BAD_INPUT, _FAILED, _INTERRUPTED, _BROKEN_PIPE = 0, 1, 2, 70, 130, 141

_VERBS = {
    "plan": "choose the cheapest nodes for the pods, and compare them with Karpenter's",
    "check": "find what will fail, waste money or end a job, and explain where a workload goes",
    "inspect": "show what was read, and what is not modelled",
    "verify": "recheck a saved plan and its bound; give its file among the paths that it was made from",
}
_FLAGS = {
    "catalog": "--catalog",
    "effort": "--effort",
    "explain": "--explain",
    "ignore": "--ignore",
    "instance_type": "--instance-type",
    "threads": "--threads",
    "time_limit_seconds": "--time-limit",
}


def _finite(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number")


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = argparse.ArgumentParser(
        prog="poolwright",
        description="What a GPU training cluster will do and cost, before you create it.",
        epilog="Exit status: 0 done; 1 done, with unplaced pods, errors found or an invalid plan; "
        "2 bad input or usage.",
    )
    top.add_argument("--version", action="version", version=f"poolwright {__version__}")
    commands = top.add_subparsers(metavar="VERB", required=True)
    verbs = {}
    for name, purpose in _VERBS.items():
        verb = verbs[name] = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        verb.set_defaults(verb=name)
        verb.add_argument(
            "paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input"
        )
        verb.add_argument(
            "--catalog", default="aws", metavar="aws|FILE", help="instance types and prices (default aws)"
        )
        formats = ["table", "json", "sarif"] if name == "check" else ["table", "json"]
        verb.add_argument("-o", "--output", choices=formats, default="table", help="default: table")
    add = verbs["check"].add_argument
    add(
        "--ignore",
        action="append",
        default=[],
        metavar="RULE",
        help="suppress a rule; repeat it, or use commas",
    )
    add("--explain", metavar="WORKLOAD", help="say where a workload goes, and what each pool makes of it")
    add("--instance-type", metavar="TYPE", help="with --explain: say why the plan does not use this type")
    add = verbs["plan"].add_argument
    add("--effort", type=_finite, default=1.0, metavar="N", help="scale the search's work budget (default 1)")
    add(
        "--threads",
        type=int,
        metavar="N",
        help="default: one for each core, up to 16; the plan does not depend on it",
    )
    add(
        "--time-limit", type=_finite, metavar="SECONDS", help="end the search early with the best plan so far"
    )
    return top, verbs


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    top, verbs = _parsers()
    if argv and argv[0] in verbs:  # Only a parser with no subcommands lets paths follow options.
        return verbs[argv[0]].parse_intermixed_args(argv[1:])
    if not argv:
        top.exit(_BAD_INPUT, top.format_help())
    if argv[0] not in ("-h", "--help", "--version"):
        top.error(f"{argv[0]!r} is not a verb; start with one of {', '.join(verbs)}: poolwright plan PATH...")
    return top.parse_args(argv)


class _UsageError(Exception):
    pass


def _buffered(name: str, content: bytes) -> io.BytesIO:
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def _opened(paths: Sequence[str]) -> list[Path | io.BytesIO]:
    found: list[Path | io.BytesIO] = []
    for path in dict.fromkeys(paths):
        if not path:
            raise _UsageError("one of the paths is empty; is a shell variable unset?")
        if path == "-" and sys.stdin is None:
            raise _UsageError("standard input is closed; pipe manifests to it, or name their files")
        found.append(_buffered("<stdin>", sys.stdin.buffer.read()) if path == "-" else Path(path))
    return found


def _take_plan(inputs: list[Path | io.BytesIO]) -> io.BytesIO:
    """Removes the one saved plan from `inputs`, knowing it by its content."""
    plans = []
    for index, item in enumerate(inputs):
        if isinstance(item, Path):
            if os.path.isdir(item):  # noqa: PTH112 - Path.is_dir raises on some paths.
                continue
            item = inputs[index] = _buffered(str(item), read_bytes(item))  # A pipe can be read only once.
        if re.search(rb'"schema"\s*:\s*"poolwright\.plan\\?/', item.getvalue().replace(b"\0", b"")):
            plans.append(item)
    if len(plans) != 1 or len(inputs) == 1:
        raise _UsageError(
            "give one plan from `poolwright plan -o json`, and the manifests that it was made from: "
            "poolwright verify plan.json PATH..."
        )
    inputs.remove(plans[0])
    return plans[0]


@contextlib.contextmanager
def _progress_line() -> Iterator[OnProgress]:
    """On a terminal, says what a slow call is doing."""
    start = time.monotonic()
    shown = False

    def show(progress: Progress) -> None:
        nonlocal shown
        if (seconds := time.monotonic() - start) > 0.5:
            shown = True
            print(f"\r{progress.stage}... {seconds:.1f} s\x1b[K", end="", file=sys.stderr, flush=True)

    try:
        yield show if sys.stderr and sys.stderr.isatty() else None
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _answer(args: argparse.Namespace) -> tuple[Plan | Report | Inspection | Verification, int]:
    if args.output == "sarif" and args.explain:
        raise _UsageError("SARIF holds findings only; with --explain, use -o table or -o json")
    inputs = _opened(args.paths)
    with _progress_line() as on_progress:
        if args.verb == "inspect":
            return inspect(inputs, catalog=args.catalog), _DONE
        if args.verb == "check":
            report = check(
                inputs,
                catalog=args.catalog,
                ignore=[rule.strip() for rules in args.ignore for rule in rules.split(",")],
                explain=args.explain,
                instance_type=args.instance_type,
                on_progress=on_progress,
            )
            return report, _DONE if report.passed else _FINDINGS
        if args.verb == "verify":
            verdict = verify(_take_plan(inputs), inputs, catalog=args.catalog, on_progress=on_progress)
            return verdict, _DONE if verdict.valid else _FINDINGS
        result = plan(
            inputs,
            catalog=args.catalog,
            effort=args.effort,
            threads=args.threads,
            time_limit_seconds=args.time_limit,
            on_progress=on_progress,
        )
        return result, _FINDINGS if result.unplaced else _DONE


def _write(result: Plan | Report | Inspection | Verification, output: str) -> None:
    if output == "sarif" and isinstance(result, Report):
        sys.stdout.buffer.write(result.to_sarif().encode())
    elif output == "json":
        sys.stdout.buffer.write(result.to_json().encode())
    else:
        from ._render import show

        show(result)
    sys.stdout.flush()


def _fail(status: int, message: str) -> int:
    if sys.stderr:
        with contextlib.suppress(OSError):
            print(message, file=sys.stderr)
    return status


def _run(argv: Sequence[str]) -> int:
    args = _parse(argv)
    if sys.stdout is None:
        raise _UsageError("standard output is closed; to discard the result, send it to /dev/null")
    result, status = _answer(args)
    try:
        _write(result, args.output)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
        if isinstance(error, BrokenPipeError):
            return _BROKEN_PIPE
        return _fail(_FAILED, f"poolwright: cannot write the result: {error.strerror}")
    return status


def _with_flags(error: InputError) -> str:
    """Calls each option what the user typed."""
    return "\n".join(
        one.text.replace(one.field, _FLAGS[one.field], 1)
        if one.code == "bad-option" and one.field in _FLAGS
        else one.text
        for one in error.diagnostics
    )


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        return _fail(_BAD_INPUT, _with_flags(error))
    except _UsageError as error:
        return _fail(_BAD_INPUT, f"poolwright: error: {error}")
    except KeyboardInterrupt:
        return _fail(_INTERRUPTED, "poolwright: interrupted")
    except OSError as error:  # Files are reported as InputError.
        return _fail(
            _BAD_INPUT, f"<stdin>: error: {error.strerror}; pipe manifests to it, or name their files"
        )
    except (RuntimeError, MemoryError) as error:
        return _fail(_FAILED, f"poolwright: {str(error) or 'out of memory'}")
