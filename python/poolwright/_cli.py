"""The `poolwright` command."""

import argparse
import contextlib
import io
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from ._arguments import FLAGS, SELECT_OPTIONS, USAGE_OPTIONS, parse
from ._autoscaling_arguments import TABLE_OPTIONS
from ._calls import OnProgress, Progress
from ._cli_inputs import UsageError, buffered, opened, options_of, streamed
from ._errors import Diagnostic, InputError
from ._inputs import read_bytes
from ._plan import plan, verify
from ._prometheus_arguments import prometheus_of
from ._results import _Result

_DONE, _FINDINGS, _BAD_INPUT, _FAILED, _INTERRUPTED, _BROKEN_PIPE = 0, 1, 2, 70, 130, 141


def _take_plan(inputs: list[Path | io.BytesIO]) -> io.BytesIO:
    """Removes the one saved plan from `inputs`, knowing it by its content."""
    plans = []
    for index, item in enumerate(inputs):
        if isinstance(item, Path):
            if os.path.isdir(item):  # noqa: PTH112 - Path.is_dir raises on some paths.
                continue
            item = inputs[index] = buffered(str(item), read_bytes(item))  # A pipe can be read only once.
        if re.search(rb'"schema"\s*:\s*"poolwright\.plan\\?/', item.getvalue().replace(b"\0", b"")):
            plans.append(item)
    if len(plans) != 1 or len(inputs) == 1:
        raise UsageError(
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
            done = "" if progress.done is None else f"{int(progress.done * 100)}%, "
            print(f"\r{progress.stage}... {done}{seconds:.1f} s\x1b[K", end="", file=sys.stderr, flush=True)

    try:
        yield show if sys.stderr and sys.stderr.isatty() else None
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _answer(args: argparse.Namespace) -> tuple[_Result, int]:
    if args.output == "sarif" and args.explain:
        raise UsageError("SARIF holds findings only; with --explain, use -o table or -o json")
    prices = {"catalog": args.catalog, "region": args.region, "spot": args.spot}
    if args.verb == "usage":
        from ._usage import usage

        server = prometheus_of(args)
        if server is None and not args.paths:
            raise UsageError("give files of GPU metrics, or --prometheus URL")
        with _progress_line() as on_progress:
            own = options_of(args, *USAGE_OPTIONS)
            return usage(streamed(args.paths), server or (), **prices, **own, on_progress=on_progress), _DONE
    reading = {**prices, **options_of(args, *TABLE_OPTIONS)}
    if args.verb in ("tune", "export"):
        from ._cli_tuning import configure

        with _progress_line() as on_progress:
            configured, is_within_limits = configure(args, reading, on_progress)
        return configured, _DONE if is_within_limits else _FINDINGS
    inputs = opened(args.paths)
    with _progress_line() as on_progress:
        if args.verb == "select":
            from ._select import select

            own = options_of(args, *SELECT_OPTIONS)
            selection = select(*inputs, **reading, **own, on_progress=on_progress)
            return selection, _DONE if selection.candidates else _FINDINGS
        if args.verb == "inspect":
            from ._inspect import inspect

            return inspect(inputs, **reading, on_progress=on_progress), _DONE
        if args.verb in ("simulate", "decide"):
            from ._cli_autoscaling import follow

            followed, is_complete = follow(args, inputs, reading, on_progress)
            return followed, _DONE if is_complete else _FINDINGS
        if args.verb == "check":
            from ._check import check

            report = check(
                inputs,
                **reading,
                ignore=args.ignore,
                explain=args.explain,
                instance_type=args.instance_type,
                budget_per_hour=args.budget_per_hour,
                on_progress=on_progress,
            )
            return report, _DONE if report.passed else _FINDINGS
        if args.verb == "verify":
            verdict = verify(_take_plan(inputs), inputs, **reading, on_progress=on_progress)
            return verdict, _DONE if verdict.valid else _FINDINGS
        result = plan(
            inputs,
            **reading,
            swap_gpus=args.swap_gpus,
            effort=args.effort,
            threads=args.threads,
            time_limit_seconds=args.time_limit,
            on_progress=on_progress,
        )
        return result, _FINDINGS if result.unplaced else _DONE


def _write(result: _Result, output: str) -> None:
    if output == "sarif":  # Only `check` offers it.
        sys.stdout.buffer.write(cast("Any", result).to_sarif().encode())
    elif output == "json":
        sys.stdout.buffer.write(result.to_json().encode())
    elif output in ("csv", "html"):
        from ._cli_documents import document

        sys.stdout.buffer.write(document(result, output).encode(errors="backslashreplace"))
    else:
        from ._render import show

        show(result)
    sys.stdout.flush()


def _fail(status: int, message: str) -> int:
    if sys.stderr:
        with contextlib.suppress(OSError):
            print(message, file=sys.stderr)
    return status


def _show(result: _Result, output: str) -> int:
    try:
        _write(result, output)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
        if isinstance(error, BrokenPipeError):
            return _BROKEN_PIPE
        return _fail(_FAILED, f"poolwright: cannot write the result: {error.strerror}")
    return _DONE


def _run(argv: Sequence[str]) -> int:
    args = parse(argv)
    if sys.stdout is None:
        raise UsageError("standard output is closed; to discard the result, send it to /dev/null")
    result, status = _answer(args)
    shown = _show(result, args.output)
    if args.verb in ("tune", "export"):  # Last, so that a folder that is refused does not lose the answer.
        from ._cli_tuning import write_folder

        write_folder(cast("Any", result), args)
    return status if shown == _DONE else shown


def _with_flag(fault: Diagnostic) -> str:
    """Calls an option what the user typed."""
    flag = FLAGS.get(re.split(r"[.\[]", fault.field or "")[0])
    if flag is None or not (fault.code == "bad-option" or fault.file == "<options>"):
        return fault.text
    return f"error[{fault.code}]: {flag}:\n  {fault.message}" + (f"; {fault.remedy}" if fault.remedy else "")


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except InputError as error:
        return _fail(_BAD_INPUT, "\n".join(map(_with_flag, error.diagnostics)))
    except UsageError as error:
        return _fail(_BAD_INPUT, f"poolwright: error: {error}")
    except KeyboardInterrupt:
        return _fail(_INTERRUPTED, "poolwright: interrupted")
    except OSError as error:  # Files are reported as InputError.
        return _fail(
            _BAD_INPUT, f"<stdin>: error: {error.strerror}; pipe manifests to it, or name their files"
        )
    except (RuntimeError, MemoryError) as error:
        return _fail(_FAILED, f"poolwright: {str(error) or 'out of memory'}")
