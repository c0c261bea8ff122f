"""Replays the job tables under every policy, and then with ten times the jobs, and prints Markdown tables.

Each run has its own process. Its time and memory are those of one call of `simulate`, which also reads the
input, proves the floor, and runs node-per-pod for comparison. It is on one thread, and the quickest of three.
"""

import argparse
import csv
import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from .harness import CATALOG, SHARED, machine, row, run_python

TABLES = ("jobs-1595", "jobs-15802", "jobs-mixed")
POLICIES = ("karpenter", "cluster-autoscaler", "gke", "poolwright", "node-per-pod")
#: Dollars, as published with the two tables of Microsoft's ITP clusters.
KNOWN_FLOORS = {"jobs-1595": 19_992, "jobs-15802": 675_433}

_RUNS = 3
_COPIES = 10
_MOST_GROWTH = 15
_DENSER_STEP = 617  # Seconds between copies of a job: too many for an autoscaler to batch them.
_ONE_CALL = """
import json, resource, sys, time, poolwright
def usage():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return time.perf_counter(), time.process_time(), peak
before = usage()
run = poolwright.simulate(sys.argv[3:], autoscaler=sys.argv[1], catalog=sys.argv[2], threads=1)
spent = [end - start for start, end in zip(before, usage())]
unfinished = run.jobs.submitted - run.jobs.finished
figures = [float(run.cost), float(run.floor), run.wait_seconds.p95, run.evictions, unfinished]
print(json.dumps(figures + spent))
"""


@dataclass(frozen=True)
class Replay:
    cost: float
    floor: float
    wait_p95: int
    evictions: int = 0
    unfinished: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0  #: By which the process's peak grew.


def cluster_for(table: str, policy: str) -> tuple[Path, str]:
    """The pools and the catalog. Autoscalers of fixed groups get those that a careful user would make."""
    groups = Path(__file__).resolve().parent / "pools"
    jobs = "itp" if table in KNOWN_FLOORS else "mixed"
    if policy == "gke":
        return groups / f"gke-{jobs}.yaml", "gcp"
    if policy == "cluster-autoscaler":
        return groups / f"eks-{jobs}.yaml", str(CATALOG)
    return SHARED / "bench/pools.yaml", str(CATALOG)


def targets(table: str, runs: Mapping[str, Replay]) -> list[tuple[str, str, bool]]:
    """Each target that bears on the table, what was measured, and whether that meets it."""
    ours = runs["poolwright"]
    unfinished = sum(run.unfinished for run in runs.values())
    found = [("Every job finishes under every policy", f"{unfinished:,} unfinished", unfinished == 0)]
    for name in ["karpenter", "cluster-autoscaler", *([] if table in KNOWN_FLOORS else ["node-per-pod"])]:
        cost = runs[name].cost
        found.append((f"Costs less than {name}", f"{ours.cost / cost - 1:+.2%}", ours.cost < cost))
    for name in ("karpenter", "cluster-autoscaler"):
        wait = runs[name].wait_p95
        found.append(
            (f"No worse p95 wait than {name}", f"{ours.wait_p95} s against {wait} s", ours.wait_p95 <= wait)
        )
    if table in KNOWN_FLOORS:
        closed = (runs["karpenter"].cost - ours.cost) / (runs["karpenter"].cost - ours.floor)
        found.append(
            ("Closes 80% of the distance from karpenter to the floor", f"{closed:.1%}", closed >= 0.8)
        )
        error = ours.floor / KNOWN_FLOORS[table] - 1
        found.append(
            (f"The floor is within 0.1% of ${KNOWN_FLOORS[table]:,}", f"{error:+.3%}", abs(error) <= 0.001)
        )
    if table == "jobs-15802":
        slowest = max(run.seconds for run in runs.values())
        found.append(("Every policy takes under a minute", f"{slowest:.1f} s at most", slowest < 60))
    return found


def multiply(table: Path, output: Path, *, denser: bool) -> None:
    """Writes ten copies of each job: close together, or with each copy of the trace after the last."""
    with table.open(newline="") as source:
        submits = [int(job["submit"]) for job in csv.DictReader(source)]
    step = _DENSER_STEP if denser else max(submits) - min(submits) + 1
    with table.open(newline="") as source, output.open("w", newline="") as out:
        jobs = csv.DictReader(source)
        writer = csv.DictWriter(out, jobs.fieldnames or [])
        writer.writeheader()
        writer.writerows(
            {**job, "name": f"{job['name']}-{copy}", "submit": int(job["submit"]) + copy * step}
            for job in jobs
            for copy in range(_COPIES)
        )


def _replay(table: str, policy: str, jobs: Path, folder: Path) -> Replay:
    pools, catalog = cluster_for(table, policy)
    runs = []
    for _ in range(_RUNS):
        run_python(folder / "out", "-c", _ONE_CALL, policy, catalog, pools, jobs)
        runs.append(Replay(*json.loads((folder / "out").read_bytes())))
    return min(runs, key=lambda run: run.cpu_seconds)


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _compare(tables: Sequence[str], folder: Path) -> dict[str, dict[str, Replay]]:
    row("Table", "Policy", "Cost, $", "Floor, $", "Above floor", "p95 wait, s", "Evictions", "Time, s")
    row("---", "---", *["---:"] * 6)
    runs: dict[str, dict[str, Replay]] = {table: {} for table in tables}
    for table in tables:
        for policy in POLICIES:
            run = runs[table][policy] = _replay(table, policy, SHARED / f"bench/{table}.csv", folder)
            costs = f"{run.cost:,.0f}", f"{run.floor:,.0f}", f"{run.cost / run.floor - 1:.1%}"
            row(table, policy, *costs, f"{run.wait_p95:,}", f"{run.evictions:,}", f"{run.seconds:.2f}")
    print("\nEach floor is for the policy's own pools, and gke is on GCP's prices.\n")
    row("Table", "Target", "Measured", "Verdict")
    row("---", "---", "---:", "---")
    for table in tables:
        for target, measured, met in targets(table, runs[table]):
            row(table, target, measured, _verdict(met))
    return runs


def _scale(table: str, originals: Mapping[str, Replay], folder: Path) -> None:
    for trace in ("longer", "denser"):
        multiply(SHARED / f"bench/{table}.csv", folder / "jobs.csv", denser=trace == "denser")
        for policy, small in originals.items():
            large = _replay(table, policy, folder / "jobs.csv", folder)
            time, memory = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
            row(
                table,
                trace,
                policy,
                f"{small.cpu_seconds:.2f} to {large.cpu_seconds:.2f}",
                f"{time:.1f}",
                f"{small.megabytes:.0f} to {large.megabytes:.0f}",
                f"{memory:.1f}",
                f"{large.unfinished:,}",
                _verdict(max(time, memory) <= _MOST_GROWTH and large.unfinished == 0),
            )


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.simulation", description=__doc__)
    parser.add_argument("tables", nargs="*", help="default: all")
    parser.add_argument("--no-scaling", action="store_true", help="leave out the runs of ten times the jobs")
    args = parser.parse_intermixed_args(argv)
    if unknown := [name for name in args.tables if name not in TABLES]:
        parser.error(f"there is no table {unknown[0]!r}; choose from {', '.join(TABLES)}")
    if not (SHARED / "bench").is_dir():
        parser.error(f"there is no {SHARED / 'bench'}; set POOLWRIGHT_SHARED to the folder that holds bench/")
    try:
        print(f"{machine()}.\n")
    except PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; run ./dev bench simulation")

    with tempfile.TemporaryDirectory() as folder:
        runs = _compare(args.tables or TABLES, Path(folder))
        if args.no_scaling:
            return
        print(f"\n{_COPIES} times the jobs should take at most {_MOST_GROWTH} times the time and memory.\n")
        row("Table", "Trace", "Policy", "CPU, s", "Ratio", "Memory, MB", "Ratio", "Unfinished", "Verdict")
        row(*["---"] * 3, *["---:"] * 5, "---")
        for table, originals in runs.items():
            _scale(table, originals, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
