"""The commands `simulate` and `decide`."""

import argparse
import io
import itertools
import json
import os
from pathlib import Path
from typing import Any, get_args

from ._autoscaling import Autoscaler, decide, simulate
from ._autoscaling_arguments import CONDITIONS, MISHAPS
from ._calls import OnProgress
from ._cli_inputs import UsageError, opened, options_of
from ._decision import Decision
from ._decode import decode_result
from ._inputs import Input, read_bytes
from ._simulation import Simulation


def _configurations(args: argparse.Namespace) -> dict[str, list[Path | io.BytesIO]]:
    """By the text of each `--configuration`, which is one path, or several with commas between."""
    shared = {os.path.realpath(path): path for path in args.paths if path != "-"}
    configurations = {}
    for name in args.configuration:
        paths = [name] if os.path.lexists(name) else name.split(",")
        if "-" in paths:
            raise UsageError(
                "--configuration takes files and folders; standard input can only be a shared path"
            )
        configurations[name] = opened(paths)
        for path, (real, given) in itertools.product(paths, shared.items()):
            if Path(os.path.realpath(path)).is_relative_to(real):
                raise UsageError(
                    f"--configuration {path} is also read as part of {given}, so every configuration would "
                    "have it; outside --configuration, name only what they all share"
                )
    return configurations


def _last_step(args: argparse.Namespace) -> dict[str, Any]:
    """The options of `decide` that follow from `--state`."""
    if args.state is None:
        if args.out_of_stock:
            raise UsageError("--out-of-stock needs the decision that launched those types: add --state FILE")
        return {"autoscaler": args.autoscaler}
    content = read_bytes(Path(args.state))
    try:
        last = decode_result(Decision, content.decode(json.detect_encoding(content)))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(
            f"--state {args.state} is not a decision; save one with `poolwright decide PATH... -o json`"
        ) from None
    if args.autoscaler not in (None, last.autoscaler):
        raise UsageError(
            f"--state {args.state} is a decision of {last.autoscaler}, which {args.autoscaler} cannot go on "
            "from; leave out one of --state and --autoscaler"
        )
    launched = [one for action in last.actions for one in action.launch]
    for name in args.out_of_stock:
        if all(one.instance_type != name for one in launched):
            types = ", ".join(sorted({one.instance_type for one in launched})) or "nothing"
            raise UsageError(f"--out-of-stock {name} is not in {args.state}, which launches {types}")
    refused = [one for one in launched if one.instance_type in args.out_of_stock]
    return {"autoscaler": last.autoscaler, "state": last.state, "out_of_stock": refused}


def follow(
    args: argparse.Namespace, inputs: Input, reading: dict[str, Any], on_progress: OnProgress
) -> tuple[Simulation | Decision, bool]:
    """The result, and whether all the work in it finds nodes."""
    shared = {**reading, **options_of(args, "seed", *CONDITIONS), "on_progress": on_progress}
    if args.verb == "decide":
        decision = decide(inputs, **shared, **_last_step(args), now=args.now, metrics=dict(args.metrics))
        return decision, not decision.unserved
    for name in args.versus:
        if name not in get_args(Autoscaler) and os.path.lexists(name):
            raise UsageError(
                "--versus names autoscalers; to compare pools or settings, give each its own "
                f"--configuration: poolwright simulate JOBS --configuration TODAY --configuration {name}"
            )
    own = options_of(args, "autoscaler", "versus", "seeds", "until", "log", "threads", *MISHAPS)
    first = simulate(
        inputs,
        **shared,
        **own,
        forecast=args.forecast_period or args.forecast,
        configurations=_configurations(args),
    )
    return first, not any(run.stuck for run in (first, *first.configurations.values()))
