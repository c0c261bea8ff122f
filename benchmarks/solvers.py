"""Runs poolwright, CP-SAT and column generation on one instance, each in its own process."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .harness import CATALOG, SHARED, run_python

SPEED_UP = 50
_AT_ONCE = 2  # Seconds in process.
_RUNS = 3
_TIME_ONE_CALL = """
import sys, time, poolwright
began = time.perf_counter()
poolwright.plan(sys.argv[2:], catalog=sys.argv[1])
print(time.perf_counter() - began)
"""


@dataclass(frozen=True)
class Run:
    cost: float
    bound: float
    seconds: float
    seconds_in_process: float
    megabytes: float

    @property
    def gap(self) -> float:
        return 1 - self.bound / self.cost


def gap_target(instance: str, pods: int) -> float:
    if pods <= 30:
        return 0
    return 0.005 if pods < 1000 or instance == "gpu-models" else 0.003


def misses(ours: Run, best_known: float, most_gap: float) -> list[str]:
    targets = {"cost": ours.cost <= 1.001 * best_known, "gap": ours.gap <= most_gap}
    return [name for name, met in targets.items() if not met]


def against_cp_sat(ours: Run, theirs: Run) -> str:
    """Both the whole process and the call alone must meet it, so that neither side gains by imports."""
    if theirs.gap == 0 and theirs.seconds_in_process < _AT_ONCE:
        return "none: it is solved at once"
    targets = {
        "cost": round(ours.cost - theirs.cost, 6) <= 0,
        "time": ours.seconds <= theirs.seconds / SPEED_UP,
        "time in process": ours.seconds_in_process <= theirs.seconds_in_process / SPEED_UP,
    }
    missed = [name for name, met in targets.items() if not met]
    return f"missed: {', '.join(missed)}" if missed else "met"


def against_column_generation(ours: Run, theirs: Run, gap: float) -> str:
    """By the calls alone. If it was stopped short of the gap, its time is a lower limit."""
    quicker = ours.seconds_in_process <= theirs.seconds_in_process / SPEED_UP
    if theirs.gap <= gap + 1e-9:
        return "met" if quicker else "missed: time"
    return "met: still short of the gap" if quicker else "not shown: it cannot reach the gap"


class Instance:
    def __init__(self, name: str, folder: Path) -> None:
        self.paths = [SHARED / "bench/pools.yaml", SHARED / f"bench/{name}.yaml"]
        self.inspection, self.plan, self.out = folder / "inspect.json", folder / "plan.json", folder / "out"
        self._command(self.inspection, "inspect")

    def _command(self, output: Path, verb: str, *options: object) -> tuple[float, float]:
        return run_python(
            output, "-m", "poolwright", verb, *self.paths, "--catalog", CATALOG, "-o", "json", *options
        )

    @staticmethod
    def _read(plan: Path) -> Any:
        return json.loads(plan.read_bytes(), object_hook=lambda one: one if "schema" in one else None)

    def poolwright(self) -> Run:
        """Times are the least of a few runs."""
        seconds, megabytes = min(self._command(self.plan, "plan") for _ in range(_RUNS))
        calls = []
        for _ in range(_RUNS):
            run_python(self.out, "-c", _TIME_ONE_CALL, CATALOG, *self.paths)
            calls.append(float(self.out.read_text()))
        found = self._read(self.plan)
        return Run(found["cost_per_hour"], found["lower_bound"], seconds, min(calls), megabytes)

    def at_effort(self, effort: float) -> tuple[float, float]:
        """Seconds of the whole process, and cost."""
        seconds, _ = min(self._command(self.out, "plan", "--effort", effort) for _ in range(_RUNS))
        return seconds, self._read(self.out)["cost_per_hour"]

    def rival(self, module: str, *limits: float) -> Run:
        """It takes its presolve from poolwright's plan, so that comes first."""
        files = self.inspection, self.plan, CATALOG
        seconds, megabytes = run_python(self.out, "-m", f"benchmarks.{module}", *files, *limits)
        found = json.loads(self.out.read_bytes())
        return Run(found["cost"] / 1e6, found["bound"] / 1e6, seconds, found["seconds"], megabytes)
