"""How time grows with pods and shapes, what a second thread gains, and how long a small plan takes to start.

Each time is the least of a few runs, and each gain a median. All but the last are of one call, in a
process of its own.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from .harness import CATALOG, SHARED, head, row, run_python

_BENCH = SHARED / "bench"
_PAIRS = 9  # One thread and two take turns, as a shared machine's speed drifts.
_TEN_PODS = """
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec: {parallelism: 6, template: {spec: {containers: [{resources: {limits: {cpu: 3, nvidia.com/gpu: 1}}}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: tokenize}
spec: {parallelism: 4, template: {spec: {containers: [{resources: {limits: {cpu: 7, memory: 20Gi}}}]}}}
"""


class _Call(NamedTuple):
    seconds: float
    gap: float
    digest: str
    megabytes: float


def _prepared(name: str) -> Callable[..., Any]:
    import poolwright

    from .scenarios import jittered, plain, scaled

    if name in ("pods", "shapes"):
        fleet = plain(_BENCH, "fleet-8152")
        return partial(poolwright.plan, scaled(fleet, 150_000) if name == "pods" else jittered(fleet, 2000))
    verb, file = name.split()
    return partial(getattr(poolwright, verb), _BENCH / "pools.yaml", _BENCH / file)


def _time_here(name: str, threads: str) -> None:
    call = _prepared(name)
    began = time.perf_counter()
    result = call(catalog=CATALOG, threads=int(threads))
    seconds = time.perf_counter() - began
    print(json.dumps([seconds, getattr(result, "gap", 0), sha256(result.to_json().encode()).hexdigest()]))


def _call(out: Path, name: str, threads: int = 2, runs: int = 3) -> _Call:
    calls = []
    for _ in range(runs):
        _, megabytes = run_python(out, "-m", "benchmarks.scaling", name, threads)
        calls.append(_Call._make([*json.loads(out.read_bytes()), megabytes]))
    return min(calls)


def _line(measure: str, figure: str, target: str, *, met: bool) -> None:
    row(measure, figure, target, "met" if met else "missed")


def _growth(out: Path) -> None:
    fleet = _call(out, "plan fleet-8152.yaml")

    def times(call: _Call) -> str:
        return f"{call.seconds:.2f} s, {call.seconds / fleet.seconds:.1f} times fleet-8152"

    pods, shapes, jobs = (
        _call(out, "pods"),
        _call(out, "shapes", runs=1),
        _call(out, "simulate jobs-15802.csv"),
    )
    _line(
        "150,000 pods", f"{times(pods)}; gap {pods.gap:.2%}", "2 times", met=pods.seconds <= 2 * fleet.seconds
    )
    _line(
        "2,000 shapes",
        f"{times(shapes)}; gap {shapes.gap:.2%}; {shapes.megabytes:.0f} MB",
        "20 times; 2%; 1 GB",
        met=shapes.seconds <= 20 * fleet.seconds and shapes.gap < 0.02 and shapes.megabytes < 1000,
    )
    _line("Simulating jobs-15802", times(jobs), "2 times", met=jobs.seconds <= 2 * fleet.seconds)


def _threads(out: Path) -> None:
    for name in (
        "plan fleet-8152.yaml",
        "plan gpu-models.yaml",
        "tune jobs-1595.csv",
        "tune batch-1000.yaml",
    ):
        pairs = [(_call(out, name, 1, runs=1), _call(out, name, 2, runs=1)) for _ in range(_PAIRS)]
        gain = median(one.seconds / two.seconds for one, two in pairs)
        same = len({call.digest for pair in pairs for call in pair}) == 1
        figure = f"{gain:.2f} times faster, with {'the same' if same else 'another'} answer"
        verb, file = name.split()
        met = same and gain >= 1.5
        _line(f"Two threads: `{verb}` of {Path(file).stem}", figure, "1.5 times", met=met)


def _start_up(out: Path) -> None:
    (pods := out.with_name("pods.yaml")).write_text(_TEN_PODS)
    bare, plan = (
        min(run_python(out, *command)[0] for _ in range(15))
        for command in (["-c", "pass"], ["-m", "poolwright", "plan", pods])
    )
    figure = f"{1000 * (plan - bare):.0f} ms more than `python -c pass`"
    _line("`poolwright plan` on ten pods", figure, "150 ms", met=plan - bare <= 0.15)


def print_table() -> None:
    head("Measure", "Figure", "Target", "", text=4)
    with tempfile.TemporaryDirectory() as folder:
        for measure in (_growth, _threads, _start_up):
            measure(Path(folder, "out"))


if __name__ == "__main__":
    if sys.argv[1:]:
        _time_here(*sys.argv[1:])
    else:
        print_table()
