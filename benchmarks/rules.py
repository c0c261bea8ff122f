"""Plans instances with gangs, spread and limits, and prints a Markdown table.

The targets are a proven gap of at most 3% on batch-1000, and 33,000 pods with spread in at most 3 times the
time of fleet-8152.
"""

import sys
import time

import poolwright

from .harness import CATALOG, SHARED, machine, row
from .scenarios import Scenario, plain, scaled, with_gpu_limit, with_rules

_RUNS = 3


def _timed(scenario: Scenario) -> tuple[poolwright.Plan, float]:
    """The plan, verified, and the least of a few runs' seconds."""
    seconds = []
    for _ in range(_RUNS):
        began = time.perf_counter()
        plan = poolwright.plan(scenario, catalog=CATALOG)
        seconds.append(time.perf_counter() - began)
    if not (verdict := poolwright.verify(plan, scenario, catalog=CATALOG)):
        sys.exit(f"benchmarks: a plan is wrong: {verdict.faults[0]}")
    return plan, min(seconds)


def main() -> None:
    if not (SHARED / "bench").exists():
        sys.exit(
            f"benchmarks: there is no {SHARED / 'bench'}; set POOLWRIGHT_SHARED to the folder that holds it"
        )
    fleet, batch = plain(SHARED / "bench", "fleet-8152"), plain(SHARED / "bench", "batch-1000")
    scenarios = {
        "fleet-8152": fleet,
        "batch-1000: a third gangs, a third spread": with_rules(batch, "gz-"),
        "The same, limited to 80% of its GPUs": with_gpu_limit(with_rules(batch, "gz-"), 0.8),
        "The same, with three priorities": with_gpu_limit(with_rules(batch, "gz-", 3), 0.8),
        "batch-1000: half gangs, half spread by zone and host, 60% of its GPUs": with_gpu_limit(
            with_rules(batch, "gh"), 0.6
        ),
        "10 shapes, spread by zone": with_rules(scaled(fleet, 33_000, 10), "z"),
        "10 shapes, spread by zone and host": with_rules(scaled(fleet, 33_000, 10), "h"),
        "112 shapes, spread by zone": with_rules(scaled(fleet, 33_000), "z"),
        "112 shapes, spread by zone and host": with_rules(scaled(fleet, 33_000), "h"),
    }
    print(f"{machine()}.\n")
    row("Input", "Pods placed", "Unplaced", "$/hour", "Proven gap", "In process, s", "Times fleet-8152")
    row("---", *["---:"] * 6)
    reference = None
    for name, scenario in scenarios.items():
        plan, seconds = _timed(scenario)
        reference = reference or seconds
        counts = (sum(one.pods for one in plan.shares), sum(one.count for one in plan.unplaced))
        figures = [
            f"{plan.cost_per_hour:.4f}",
            f"{plan.gap:.2%}",
            f"{seconds:.2f}",
            f"{seconds / reference:.1f}",
        ]
        row(name, *(f"{count:,}" for count in counts), *figures)


if __name__ == "__main__":
    main()
