"""Times the planner beside CP-SAT and column generation, and then how it scales. Prints Markdown tables."""

import argparse
import json
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from . import scaling
from .harness import SHARED, head, machine, row
from .solvers import SPEED_UP, Instance, Run, against_column_generation, against_cp_sat, gap_target, misses

_EFFORTS = (0.01, 0.1, 1, 10)


def _figures(run: Run, ours: Run) -> list[str]:
    ratio = f"{run.seconds / ours.seconds:.0f} ({run.seconds_in_process / ours.seconds_in_process:.0f})"
    times = f"{run.seconds:.2f} ({run.seconds_in_process:.2f})"
    return [f"{run.cost:.4f}", f"{run.gap:.2%}", times, "" if run is ours else ratio, f"{run.megabytes:.0f}"]


def _compare(name: str, instance: Instance, known: Any, limit: float) -> tuple[Run, Run, Run]:
    ours, gap = instance.poolwright(), gap_target(name, known["pods"])
    missed = misses(ours, known["best_known"], gap)
    row(name, "poolwright", f"missed: {', '.join(missed)}" if missed else "met", *_figures(ours, ours))
    cp_sat = instance.rival("cp_sat", limit)
    row("", "CP-SAT", against_cp_sat(ours, cp_sat), *_figures(cp_sat, ours))
    columns = instance.rival("column_generation", max(limit, 1.1 * SPEED_UP * ours.seconds_in_process), gap)
    row("", "Column generation", against_column_generation(ours, columns, gap), *_figures(columns, ours))
    return ours, cp_sat, columns


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("instances", nargs="*", help="default: all, and then the table of scaling")
    parser.add_argument(
        "--seconds", type=float, default=60, metavar="N", help="the others' limit; default: 60"
    )
    parser.add_argument("--plot", type=Path, metavar="PNG", help="where to draw cost against time")
    args = parser.parse_intermixed_args(argv)
    reference = SHARED / "bench/reference.json"
    if not reference.exists():
        parser.error(f"there is no {reference}; set POOLWRIGHT_SHARED to the folder that holds bench/")
    known = json.loads(reference.read_bytes())
    if unknown := [name for name in args.instances if name not in known]:
        parser.error(f"there is no instance {unknown[0]!r}; choose from {', '.join(known)}")
    try:
        print(f"{machine()}, highspy {version('highspy')}. The others' limit is {args.seconds:g} s.\n")
    except PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; run ./dev bench")

    figures = ["$/hour", "Proven gap", "Seconds (in process)", "Times ours", "Peak MB"]
    head("Instance", "Solver", "Target", *figures, text=3)
    points = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in args.instances or known:
            instance = Instance(name, Path(folder))
            ours, cp_sat, columns = _compare(name, instance, known[name], args.seconds)
            if args.plot:
                points[name] = (
                    ours.bound,
                    {
                        "poolwright, at efforts from 0.01 to 10": [*map(instance.at_effort, _EFFORTS)],
                        "CP-SAT": [(cp_sat.seconds, cp_sat.cost)],
                        "Column generation on HiGHS": [(columns.seconds, columns.cost)],
                    },
                )
    if not args.instances:
        print()
        scaling.print_table()
    if args.plot:  # Last, as a child's peak memory starts at its parent's.
        from .picture import Panel, draw

        draw({name: Panel(*panel) for name, panel in points.items()}, args.plot)


if __name__ == "__main__":
    main(sys.argv[1:])
