"""Runs `poolwright usage`, and then json and pandas, on one made-up range reply, and prints a Markdown table.

Each run is a whole process, and the quickest of three. The target, for a week of 1,000 GPUs at 30 s, is a
third of the time, in under 300 MB.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from .harness import machine, row, run_python
from .usage_metrics import STEP

_RUNS = 3
_LEAST_RATIO = 3
_MOST_MEGABYTES = 300
_TOLERANCE = 1e-4  # Of a utilisation from 0 to 1. It allows for rounding in the output.


def _means(output: Path) -> dict[str, float]:
    return {gpu["uuid"]: gpu["mean_utilization"] for gpu in json.loads(output.read_bytes())["gpus"]}


def disagreement(ours: Mapping[str, float], theirs: Mapping[str, float]) -> str | None:
    if odd := sorted(ours.keys() ^ theirs.keys()):
        return f"only {'poolwright' if odd[0] in ours else 'pandas'} has {odd[0]}"
    for gpu, mean in ours.items():
        if not abs(mean - theirs[gpu]) <= _TOLERANCE:
            return f"the mean of {gpu} is {mean} by poolwright, and {theirs[gpu]} by pandas"
    return None


def verdict(ratio: float, megabytes: float) -> str:
    targets = {"time": ratio >= _LEAST_RATIO, "memory": megabytes < _MOST_MEGABYTES}
    missed = [name for name, met in targets.items() if not met]
    return f"no: {', '.join(missed)}" if missed else "yes"


def _measure(output: Path, *args: object) -> tuple[float, float]:
    return min(run_python(output, *args) for _ in range(_RUNS))


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.usage", description=__doc__)
    parser.add_argument("--gpus", type=int, default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--days", type=int, default=7, metavar="N", help="default: 7")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    args = parser.parse_args(argv)
    if min(args.gpus, args.days) < 1:
        parser.error("--gpus and --days must be 1 or more")
    try:
        print(f"{machine()}, pandas {version('pandas')}.\n")
    except PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; run ./dev bench usage")

    with tempfile.TemporaryDirectory() as folder:
        reply, count, ours, theirs = (
            Path(folder, name) for name in ("reply.json", "count", "ours", "theirs")
        )
        # In a process of its own, as a child's peak memory starts at its parent's.
        points = args.days * 86_400 // STEP
        run_python(count, "-m", "benchmarks.usage_metrics", reply, args.gpus, points, args.seed)
        size = f"{int(count.read_text()):,} samples, {reply.stat().st_size / 1e6:,.0f} MB"
        print(f"{args.gpus:,} GPUs for {args.days * 24:,} hours at {STEP} s: {size}.\n", flush=True)
        seconds, megabytes = _measure(ours, "-m", "poolwright", "usage", reply, "-o", "json")
        their_seconds, their_megabytes = _measure(theirs, "-m", "benchmarks.usage_pandas", reply)
        if fault := disagreement(_means(ours), _means(theirs)):
            sys.exit(f"benchmarks: {fault}")

    ratio = their_seconds / seconds
    row("Program", "Time, s", "Peak MB", "Time ratio", "Meets target")
    row("---", *["---:"] * 3, "---")
    row("poolwright", f"{seconds:.2f}", f"{megabytes:.0f}", f"{ratio:.1f}x", verdict(ratio, megabytes))
    row("json and pandas", f"{their_seconds:.2f}", f"{their_megabytes:.0f}", "", "")
    print(f"\nEvery GPU's mean utilisation agrees to within {_TOLERANCE:g}.")


if __name__ == "__main__":
    main(sys.argv[1:])
