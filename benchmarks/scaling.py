"""How time grows with pods and shapes, what a second thread gains, and how long a small plan takes to start.

All but the last compare two calls, each in a process of its own. A shared machine's speed drifts, so the two
take turns, and the figure is the median of their ratios.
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
_TURNS = 9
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


def _call(out: Path, name: str, threads: int) -> _Call:
    _, megabytes = run_python(out, "-m", "benchmarks.scaling", name, threads)
    return _Call._make([*json.loads(out.read_bytes()), megabytes])


def _in_turns(out: Path, first: tuple[str, int], second: tuple[str, int]) -> list[tuple[_Call, _Call]]:
    return [(_call(out, *first), _call(out, *second)) for _ in range(_TURNS)]


def _ratio(pairs: list[tuple[_Call, _Call]]) -> float:
    return median(first.seconds / second.seconds for first, second in pairs)


def _line(measure: str, figure: str, target: str, *, met: bool) -> None:
    row(measure, figure, target, "met" if met else "missed")


def _growth(out: Path) -> None:
    def beside_fleet(name: str) -> tuple[_Call, float, str]:
        pairs = _in_turns(out, (name, 2), ("plan fleet-8152.yaml", 2))
        call, times = sorted(first for first, _ in pairs)[_TURNS // 2], _ratio(pairs)
        return call, times, f"{call.seconds:.2f} s, {times:.1f} times fleet-8152"

    call, times, figure = beside_fleet("pods")
    _line("150,000 pods", f"{figure}; gap {call.gap:.2%}", "2 times", met=times <= 2)
    call, times, figure = beside_fleet("shapes")
    _line(
        "2,000 shapes",
        f"{figure}; gap {call.gap:.2%}; {call.megabytes:.0f} MB",
        "20 times; 2%; 1 GB",
        met=times <= 20 and call.gap < 0.02 and call.megabytes < 1000,
    )
    _, times, figure = beside_fleet("simulate jobs-15802.csv")
    _line("Simulating jobs-15802", figure, "2 times", met=times <= 2)


def _threads(out: Path) -> None:
    for name in (
        "plan fleet-8152.yaml",
        "plan gpu-models.yaml",
        "tune jobs-1595.csv",
        "tune batch-1000.yaml",
    ):
        pairs = _in_turns(out, (name, 1), (name, 2))
        gain, same = _ratio(pairs), len({call.digest for pair in pairs for call in pair}) == 1
        figure = f"{gain:.2f} times faster, with {'the same' if same else 'another'} answer"
        verb, file = name.split()
        _line(f"Two threads: `{verb}` of {Path(file).stem}", figure, "1.5 times", met=same and gain >= 1.5)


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
