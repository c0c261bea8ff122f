import importlib
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from benchmarks.problem import Fleet, Kind, Part, Pattern, Pods, check
from benchmarks.solvers import Run, against_column_generation, against_cp_sat, misses
from support import ROOT, shared

# Pods of 5, 4, 3, 3, 3 and 2 CPUs fill two 10-CPU nodes only as 5+3+2 and 4+3+3. The small node costs more
# for each CPU, so 20 is the least; taking the largest pods first needs a third node.
KINDS = [Kind("large", 10, (10, 99, 0, 99)), Kind("small", 6, (5, 99, 0, 99))]
PART = Part(
    KINDS, [Pods(n, (cpu, 1, 0, 1), frozenset({0, 1})) for n, cpu in [(1, 5), (1, 4), (3, 3), (1, 2)]]
)


@pytest.fixture
def cp_sat():
    pytest.importorskip("ortools")
    return importlib.import_module("benchmarks.cp_sat")


@pytest.mark.parametrize(
    "limits",
    [{}, {"_MOST_FILLINGS": 0}, {"_MOST_FILLINGS": 0, "_MOST_SLOT_VARIABLES": 0, "_SLOTS_OF_EACH_SIZE": 2}],
    ids=["all patterns", "single slots", "multiple slots"],
)
def test_each_model_finds_the_optimum(cp_sat, monkeypatch, limits):
    node_per_pod = Fleet({Pattern(0, ((s, 1),)): pods.count for s, pods in enumerate(PART.classes)})
    poor_start = {"greedy_packings": lambda _: iter([(node_per_pod, set())]), "_GREEDY_RUNS_PER_CLASS": 0}
    for name, value in {**limits, **poor_start}.items():
        monkeypatch.setattr(cp_sat, name, value)
    answer = cp_sat.solve([PART], 600)
    assert (answer.cost, answer.bound) == (20, 20)


def test_no_pod_spans_nodes(cp_sat):
    # 24 CPUs fit on three 8-CPU nodes by sum, but only the 3-CPU pod can share with a 5-CPU one: four nodes.
    classes = [
        Pods(3, (5, 1, 0, 1), frozenset({0})),
        Pods(1, (6, 1, 0, 1), frozenset({0})),
        Pods(1, (3, 1, 0, 1), frozenset({0})),
    ]
    answer = cp_sat.solve([Part([Kind("node", 1, (8, 99, 0, 99))], classes), PART], 600)
    assert (answer.cost, answer.bound) == (4 + 20, 4 + 20)


@pytest.mark.parametrize(("pattern", "fault"), [(((2, 4),), "overfull"), (((2, 3),), "0 places")])
def test_an_infeasible_answer_is_caught(pattern, fault):
    with pytest.raises(ValueError, match=fault):
        check(PART, Fleet([Pattern(0, pattern)]))


def test_column_generation_finds_the_optimum_and_no_higher_a_bound():
    pytest.importorskip("highspy")
    # HiGHS is also inside OR-Tools, and the two copies cannot share a process.
    imports = "from benchmarks.column_generation import solve; from benchmarks.problem import *"
    dollars = Part([replace(kind, price=kind.price * 10**6) for kind in KINDS], PART.classes)
    program = f"{imports}; print(solve([{dollars}], 600, 0))"
    answer = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    cost, bound = map(int, re.findall(r"(?:cost|bound)=(\d+)", answer))
    assert (cost, bound) == (20 * 10**6, pytest.approx(20 * 10**6, abs=50))


def test_a_verdict_names_each_target_missed():
    ours, theirs = Run(10, 9.99, 1.2, 1, 40), Run(10, 8, 60, 59, 500)
    assert (misses(ours, 9.995, 0.003), misses(ours, 9.98, 0)) == ([], ["cost", "gap"])
    assert against_cp_sat(ours, theirs) == "met"
    assert against_cp_sat(replace(ours, cost=10.0001, seconds=1.3), theirs) == "missed: cost, time"
    assert against_column_generation(ours, Run(10, 9.98, 50, 49, 90), 0.003) == "missed: time"
    assert against_column_generation(ours, Run(10, 9, 50, 49, 90), 0.003).startswith("not shown")


@pytest.mark.usefixtures("cp_sat")
def test_the_solvers_agree_on_the_smallest_instance():
    shared("bench/team-20.yaml")
    table = subprocess.check_output([sys.executable, "-m", "benchmarks", "team-20"], cwd=ROOT, text=True)
    assert re.findall(r"\| (\w[^|]*) \|[^|]+\| 17.6240 \|", table) == [
        "poolwright",
        "CP-SAT",
        "Column generation",
    ]
