"""The commands `tune` and `export`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from ._autoscaling_arguments import CONDITIONS, MISHAPS, TUNE_OPTIONS
from ._calls import OnProgress
from ._cli_inputs import UsageError, opened, options_of
from ._tune import export, tune
from ._tuning import Export, Tuning
from ._words import counted


def configure(
    args: argparse.Namespace, reading: dict[str, Any], on_progress: OnProgress
) -> tuple[Export, bool]:
    """The result, and whether it keeps to its limits."""
    for path in args.paths if args.write is not None else ():
        if path != "-" and Path(args.write).resolve().is_relative_to(Path(path).resolve()):
            raise UsageError(
                f"--write {args.write} would be read as part of {path}; write to a folder outside it"
            )
    shared = {**reading, "cluster": args.cluster, "on_progress": on_progress}
    if args.verb == "export":
        return export(opened(args.paths), **shared), True
    own = options_of(args, "autoscaler", "seed", "threads", *TUNE_OPTIONS, *CONDITIONS, *MISHAPS)
    tuning = tune(opened(args.paths), **shared, **own)
    return tuning, tuning.within_limits


def write_folder(result: Export, args: argparse.Namespace) -> None:
    said = ""
    if args.write is not None:
        result.write(args.write)
        said = f"wrote {counted(len(result.files), 'file')} and changes.diff to {args.write}"
    elif args.output == "table" and (not isinstance(result, Tuning) or result.improved):
        said = "nothing was written; add --write DIR"
    if said and sys.stderr:
        print(f"poolwright: {said}", file=sys.stderr)
