"""Times `select` over all three clouds beside the interpreter's own start-up, and prints a Markdown table.

The target is one call for a GPU pod in less time than `python -c pass`.
"""

import statistics
import subprocess
import sys
import time
from typing import Any

import poolwright

from .harness import machine, row

_RUNS = 31
_PODS: dict[str, dict[str, Any]] = {
    "2 CPUs, 13Gi, 1 GPU": {"cpu": 2, "memory": "13Gi", "gpus": 1},
    "`A100:8`": {"gpus": "A100:8"},
    "2 CPUs, 13Gi, no GPU": {"cpu": 2, "memory": "13Gi"},
}
_FIRST_CALL = """\
import time, poolwright
began = time.perf_counter()
poolwright.select(catalog="all", **{pod!r})
print(time.perf_counter() - began)
"""


def _start_up() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return time.perf_counter() - began


def _first_call(pod: dict[str, Any]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", _FIRST_CALL.format(pod=pod)]))


def _later_call(pod: dict[str, Any]) -> float:
    began = time.perf_counter()
    poolwright.select(catalog="all", **pod)
    return time.perf_counter() - began


def main() -> None:
    print(f"{machine()}.\n")
    row("Pod", "Candidates", "Start-up, ms", "First call, ms", "Ratio", "Later call, ms", "Ratio")
    row("---", *["---:"] * 6)
    for name, pod in _PODS.items():
        candidates = len(poolwright.select(catalog="all", **pod).candidates)
        runs = [(_start_up(), _first_call(pod), _later_call(pod)) for _ in range(_RUNS)]
        start_up, *calls = (statistics.median(seconds) for seconds in zip(*runs, strict=True))
        figures = [text for one in calls for text in (f"{one * 1000:.1f}", f"{one / start_up:.2f}")]
        row(name, f"{candidates:,}", f"{start_up * 1000:.1f}", *figures)


if __name__ == "__main__":
    main()
