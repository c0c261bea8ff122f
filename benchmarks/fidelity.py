"""Gives the same problems to Karpenter's own scheduler and to our model of it, and prints Markdown tables.

Karpenter's first run has the pods created in the order listed, which is how the model breaks ties, and the
error is against that run. Its other runs shuffle the pods. docs/fidelity.md has the method.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

import poolwright

from .fidelity_cases import FAMILIES, KINDS, Case, named_cases, random_case
from .fidelity_inputs import read_catalog, write
from .harness import CATALOG, SHARED, machine, row

_PROGRAM = Path(__file__).resolve().parent.parent / "build/karpenter"


@dataclass(frozen=True)
class Outcome:
    cost: float  #: Dollars an hour, to six places.
    nodes: int
    unplaced: int
    seconds: float  #: Of processor time.

    def agrees_with(self, other: "Outcome") -> bool:
        return (self.cost, self.nodes, self.unplaced) == (other.cost, other.nodes, other.unplaced)


@dataclass(frozen=True)
class Comparison:
    ours: Outcome
    theirs: Sequence[Outcome]  #: The first is with the pods in order.

    @property
    def cost_error(self) -> float:
        return _error(self.ours.cost, self.theirs[0].cost)

    @property
    def node_error(self) -> float:
        return _error(self.ours.nodes, self.theirs[0].nodes)

    @property
    def their_seconds(self) -> float:
        return min(one.seconds for one in self.theirs)


def _error(value: float, truth: float) -> float:
    """Buying anything where Karpenter buys nothing counts as 100%."""
    return (value - truth) / (truth or value or 1)


def _ours(folder: Path) -> Outcome:
    began = time.process_time()
    # The baseline does not depend on the search for a plan, which gets the least effort.
    plan = poolwright.plan(folder / "manifests.json", catalog=folder / "catalog.csv", effort=0.001, threads=1)
    seconds, found = time.process_time() - began, plan.baselines.karpenter
    return Outcome(float(found.cost_per_hour), sum(one.count for one in found.nodes), found.unplaced, seconds)


def _theirs(folder: Path, runs: int) -> list[Outcome]:
    with (folder / "problem.json").open() as problem:
        done = subprocess.run([_PROGRAM, f"-runs={runs}"], stdin=problem, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"benchmarks: {_PROGRAM} failed on {folder.name}")
    return [
        Outcome(round(one["cost"], 6), sum(one["nodes"].values()), one["unplaced"], one["seconds"])
        for one in map(json.loads, done.stdout.splitlines())
    ]


def _percent(share: float, sign: str = "") -> str:
    return f"{share:{sign}.2%}" if share else "0"


def _span(costs: Iterable[float]) -> str:
    ordered = sorted(costs)
    return "" if ordered[0] == ordered[-1] else f"{ordered[0]:.2f} to {ordered[-1]:.2f}"


def _case_figures(found: Comparison) -> dict[str, str]:
    ours, first = found.ours, found.theirs[0]
    return {
        "Karpenter, $/hour": f"{first.cost:.3f}",
        "Its range": _span(one.cost for one in found.theirs),
        "Cost error": _percent(found.cost_error, "+"),
        "Nodes": f"{first.nodes:,} / {ours.nodes:,}",
        "Unplaced": f"{first.unplaced:,} / {ours.unplaced:,}",
        "Seconds": f"{found.their_seconds:.3f} / {ours.seconds:.3f}",
        "Speed ratio": f"{found.their_seconds / ours.seconds:,.2f}x",
    }


def _kind_figures(found: Sequence[Comparison]) -> dict[str, str]:
    worst = max(range(len(found)), key=lambda seed: abs(found[seed].cost_error))
    largest = found[worst].cost_error
    own = [abs(_error(other.cost, one.theirs[0].cost)) for one in found for other in one.theirs[1:]]
    return {
        "Exact": f"{sum(one.ours.agrees_with(one.theirs[0]) for one in found)} of {len(found)}",
        "Mean cost error": _percent(fmean(abs(one.cost_error) for one in found)),
        "Bias": _percent(fmean(one.cost_error for one in found), "+"),
        "Worst (seed)": f"{largest:+.1%} ({worst})" if largest else "0",
        "Karpenter against itself": _percent(fmean(own)) if own else "",
        "Mean node error": _percent(fmean(abs(one.node_error) for one in found)),
        "Unplaced differs": str(sum(one.ours.unplaced != one.theirs[0].unplaced for one in found)),
        "Median speed ratio": f"{median(one.their_seconds / one.ours.seconds for one in found):.2f}x",
    }


def _table(heading: str, names: Sequence[str], figures_of: Callable[[str], dict[str, str]]) -> None:
    for number, name in enumerate(names):
        figures = figures_of(name)
        if number == 0:
            print()
            row(heading, *figures)
            row("---", *["---:"] * len(figures))
        row(name, *figures.values())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench fidelity", description=__doc__)
    parser.add_argument(
        "cases", nargs="*", help="named cases, kinds of random case, or KIND:SEED; default: all"
    )
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="of each side; default: 3")
    parser.add_argument("--seeds", type=int, default=30, metavar="N", help="of each kind; default: 30")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each case's input in a folder here")
    return parser


def main(argv: Sequence[str]) -> None:
    parser = _parser()
    args = parser.parse_intermixed_args(argv)
    if min(args.runs, args.seeds) < 1:
        parser.error("--runs and --seeds must be at least 1")
    if not (SHARED / "bench").exists():
        parser.error(f"there is no {SHARED / 'bench'}; set POOLWRIGHT_SHARED to the folder that holds it")
    if not _PROGRAM.exists():
        parser.error(f"there is no {_PROGRAM}; ./dev bench fidelity builds it")
    cases, catalog = named_cases(SHARED / "bench"), read_catalog(CATALOG)
    few_types = [one for one in catalog if one["family"] in FAMILIES]
    known = [*cases, *KINDS]
    for name in args.cases:
        if drawn := re.fullmatch(f"({'|'.join(KINDS)}):([0-9]+)", name):
            cases[name] = random_case(drawn[1], int(drawn[2]))
        elif name not in known:
            parser.error(f"there is no case {name!r}; choose from {', '.join(known)}, or write KIND:SEED")

    def compare(name: str, case: Case) -> Comparison:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(args.keep or scratch) / name
            write(case, few_types if ":" in name else catalog, folder)
            ours = min((_ours(folder) for _ in range(args.runs)), key=lambda one: one.seconds)
            return Comparison(ours, _theirs(folder, args.runs))

    def kind_figures(kind: str) -> dict[str, str]:
        return _kind_figures([compare(f"{kind}:{n}", random_case(kind, n)) for n in range(args.seeds)])

    print(f"{machine()}. Of two figures, the first is Karpenter's and the second is the model's.")
    chosen = args.cases or known
    single = [name for name in chosen if name in cases]
    _table("Case", single, lambda name: _case_figures(compare(name, cases[name])))
    _table("Random cases", [name for name in chosen if name in KINDS], kind_figures)


if __name__ == "__main__":
    main(sys.argv[1:])
