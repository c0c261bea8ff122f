"""Tunes Karpenter's pools for two sets of workloads and eight job tables, and prints Markdown tables.

Every figure after tuning is taken again from the files that were written.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import poolwright

from .harness import CATALOG, SHARED, machine, row

#: Dollars an hour: for Karpenter's first launches, and for the settled cluster.
WORKLOAD_TARGETS = {"team-100": (106, 116.7), "batch-1000": (915, 1027.5)}
#: The share of the distance to the floor that must be closed.
_ITP_TARGET = 0.6
TRACE_TARGETS = {"jobs-1595": _ITP_TARGET, "jobs-15802": _ITP_TARGET, "jobs-mixed": None}
#: The ITP clusters that are not among those tables, and what the tables assume of their pods.
_OTHER_CLUSTERS = ("cluster03", "cluster05", "cluster08", "cluster09", "cluster10")
_ITP_PODS = {"cpu_per_gpu": 3, "memory_per_gpu": "13Gi", "gpus_per_pod": 8}
_POOLS = SHARED / "bench/pools.yaml"


def _tuned(work: Path, folder: str, **reading: Any) -> tuple[poolwright.Tuning, float]:
    start = time.perf_counter()
    tuning = poolwright.tune(_POOLS, work, catalog=CATALOG, **reading)
    seconds = time.perf_counter() - start
    tuning.write(folder)
    return tuning, seconds


def _workloads(name: str, folder: str) -> None:
    work = SHARED / f"bench/{name}.yaml"
    tuning, seconds = _tuned(work, folder)
    first = [
        poolwright.plan(one, catalog=CATALOG).baselines.karpenter.cost_per_hour
        for one in ([_POOLS, work], [Path(folder)])
    ]
    settled = max(
        poolwright.simulate(folder, catalog=CATALOG, seed=seed).series[-1].cost_per_hour
        for seed in range(1, 11)
    )
    most_first, most_settled = WORKLOAD_TARGETS[name]
    met = first[1] <= most_first and settled < most_settled
    costs = (f"{one:.1f}" for one in (*first, tuning.cost_before, settled, tuning.floor))
    pools = len(poolwright.inspect(folder, catalog=CATALOG).pools)
    row(name, *costs, str(pools), f"{seconds:.1f}", "yes" if met else "no")


def _trace(table: Path, target: float | None, folder: str, **reading: Any) -> None:
    tuning, seconds = _tuned(table, folder, **reading)
    before, after = tuning.before, poolwright.simulate(folder, catalog=CATALOG)
    start = time.perf_counter()
    poolwright.simulate(_POOLS, table, catalog=CATALOG, **reading)
    simulations = seconds / (time.perf_counter() - start)
    closed = float((before.cost - after.cost) / (before.cost - tuning.floor))
    met = (
        ""
        if target is None
        else "yes"
        if closed >= target and after.wait_seconds.p95 <= before.wait_seconds.p95
        else "no"
    )
    costs = (f"{one:,.0f}" for one in (before.cost, after.cost, tuning.floor))
    waits = f"{before.wait_seconds.p95}, {after.wait_seconds.p95}"
    row(table.stem, *costs, f"{closed:.1%}", waits, f"{seconds:.1f}", f"{simulations:.0f}", met)


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tuning", description=__doc__)
    parser.parse_args(argv)
    if not _POOLS.exists():
        parser.error(f"{_POOLS} is missing; set $POOLWRIGHT_SHARED")
    print(f"{machine()}.\n")
    row(
        "Workloads",
        "First, before",
        "After",
        "Settled, before",
        "After",
        "Floor",
        "Pools",
        "Time, s",
        "Meets target",
    )
    row("---", *["---:"] * 7, "---")
    with tempfile.TemporaryDirectory() as folder:
        for name in WORKLOAD_TARGETS:
            _workloads(name, f"{folder}/{name}")
        print()
        row(
            "Table",
            "Before, $",
            "After, $",
            "Floor, $",
            "Closed",
            "p95 waits, s",
            "Time, s",
            "In simulations",
            "Meets target",
        )
        row("---", *["---:"] * 7, "---")
        for name, target in TRACE_TARGETS.items():
            _trace(SHARED / f"bench/{name}.csv", target, f"{folder}/{name}")
        for name in _OTHER_CLUSTERS:
            table = SHARED / f"data/traces/microsoft-itp/{name}.csv"
            _trace(table, _ITP_TARGET, f"{folder}/{name}", **_ITP_PODS)


if __name__ == "__main__":
    main(sys.argv[1:])
