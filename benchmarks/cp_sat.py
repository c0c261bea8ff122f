"""The same problem for OR-Tools CP-SAT, modelled as well as we can without column generation.

It starts from poolwright's presolve, free of charge: the pruned node kinds, the independent parts and
classes of identical pods. Parts are solved in turn, cheapest first. They share the time by cost, and what
one leaves passes to the next. The limit covers building the models too.

For each part:

1. An aggregate relaxation, with n[k] nodes of kind k and y[s,k] pods of class s on them, gets up to a tenth
   of the time. It proves a lower bound, and shows which kinds are worth many nodes.
2. Patterns are gathered: every maximal filling of each kind that has few, which includes all single-pod
   nodes; each class alone on each kind; and, for up to a tenth of the time, all that greedy packings with
   value correction try (see problem.py). The best of those packings is the hint.
3. A covering model buys a whole number of each pattern. If every kind's patterns were listed, it is exact,
   and the last step. Otherwise it gets up to half of the time left.
4. That model, hinted with its best answer, gains slots for the other kinds: nodes whose pod counts are
   variables, under a capacity row for each resource. If the model stays small, each slot is one node and
   there are as many as the best cost can pay for. Otherwise a slot stands for 1, 2, 4 or more identical
   nodes, which keeps the model linear and its size logarithmic. Like slots are ordered by use and then by
   load, to break symmetry, and each kind has redundant aggregate capacity rows.

A model with too few slots for every cheaper packing proves nothing about the problem, so then the reported
bound is the relaxation's alone.
"""

import itertools
import json
import math
import operator
import os
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ortools.sat.python import cp_model

from .problem import Answer, Fleet, Part, Pattern, Vector, check, cost, greedy_packings, less, read_parts

_MOST_FILLINGS = 10_000  # Of one kind, partial ones included.
_MOST_SLOT_VARIABLES = 10_000
_SLOTS_OF_EACH_SIZE = 8
_GREEDY_RUNS_PER_CLASS = 20

_total = cp_model.LinearExpr.weighted_sum


@dataclass(frozen=True)
class _Slot:
    kind: int
    nodes: int
    used: cp_model.IntVar
    pods: dict[int, cp_model.IntVar]


def _solver(seconds: float) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(seconds, 0.01)
    solver.parameters.num_workers = len(os.sched_getaffinity(0))
    # With two workers the default search keeps covering rows out of its LP, and proves almost nothing. This
    # did better than that, and than eight workers on two cores. The other workers run neighbourhood search.
    solver.parameters.subsolvers.append("max_lp")
    return solver


def _bound(solver: cp_model.CpSolver) -> int:
    return max(0, round(solver.best_objective_bound))


def _maximal_patterns(part: Part, kind: int) -> list[Pattern] | None:
    """None if there are too many to list."""
    counts, requests = [pods.count for pods in part.classes], [pods.request for pods in part.classes]
    found: list[Pattern] = []
    budget = _MOST_FILLINGS

    def extend(first: int, room: Vector, taken: tuple[int, ...], fitting: list[int]) -> bool:
        nonlocal budget
        budget -= 1
        fitting = [
            s for s in fitting if taken.count(s) < counts[s] and all(map(operator.le, requests[s], room))
        ]
        if taken and not fitting:
            found.append(Pattern(kind, tuple(Counter(taken).items())))
        return budget >= 0 and all(
            extend(s, less(room, requests[s]), (*taken, s), fitting) for s in fitting if s >= first
        )

    return found if extend(0, part.kinds[kind].allocatable, (), part.guests(kind)) else None


def _holds_all_of(part: Part, kind: int, other: int) -> bool:
    roomier = all(map(operator.ge, part.kinds[kind].allocatable, part.kinds[other].allocatable))
    return roomier and all(kind in pods.kinds for pods in part.classes if other in pods.kinds)


def _worthwhile(part: Part, patterns: set[Pattern]) -> set[Pattern]:
    """Drops those that cost more than the same pods on another kind, or on a node each."""
    alone = [min(part.kinds[k].price for k in pods.kinds) for pods in part.classes]
    dearest_first = sorted(patterns, key=lambda pattern: (-part.kinds[pattern.kind].price, pattern))
    cheapest = {pattern.pods: pattern for pattern in dearest_first}.values()
    return {p for p in cheapest if part.kinds[p.kind].price <= sum(alone[s] * count for s, count in p.pods)}


def _add_capacity(
    model: cp_model.CpModel,
    part: Part,
    kind: int,
    pods: Sequence[tuple[int, cp_model.LinearExpr]],
    nodes: cp_model.LinearExpr,
) -> None:
    for axis, allocatable in enumerate(part.kinds[kind].allocatable):
        sizes = [part.classes[s].request[axis] for s, _ in pods]
        model.add(_total([count for _, count in pods], sizes) <= allocatable * nodes)


def _relax(part: Part, ceiling: int, seconds: float) -> tuple[int, list[int]]:
    model = cp_model.CpModel()
    nodes = [model.new_int_var(0, ceiling // kind.price, "") for kind in part.kinds]
    pods = {
        (s, k): model.new_int_var(0, one.count, "") for s, one in enumerate(part.classes) for k in one.kinds
    }
    for s, one in enumerate(part.classes):
        model.add(sum(pods[s, k] for k in one.kinds) == one.count)
    for (s, k), count in pods.items():
        model.add(count <= part.most(s, k) * nodes[k])
    for k in range(len(part.kinds)):
        _add_capacity(model, part, k, [(s, pods[s, k]) for s in part.guests(k)], nodes[k])
    model.minimize(_total(nodes, [kind.price for kind in part.kinds]))
    solver = _solver(seconds)
    solved = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return _bound(solver), [solver.value(count) if solved else 0 for count in nodes]


def _slot_sizes(nodes: int) -> list[int]:
    """Enough for somewhat more than `nodes`."""
    sizes: list[int] = []
    while sum(sizes) <= 1.25 * nodes:
        sizes.append(2 ** (len(sizes) // _SLOTS_OF_EACH_SIZE))
    return sizes


def _add_slots(model: cp_model.CpModel, part: Part, kind: int, sizes: Sequence[int]) -> list[_Slot]:
    slots = []
    guests = part.guests(kind)
    for size in sizes:
        most = {s: min(part.most(s, kind), math.ceil(part.classes[s].count / size)) for s in guests}
        slot = _Slot(
            kind, size, model.new_bool_var(""), {s: model.new_int_var(0, most[s], "") for s in guests}
        )
        for variable in (slot.used, *slot.pods.values()):
            model.add_hint(variable, 0)
        _add_capacity(model, part, kind, list(slot.pods.items()), slot.used)
        slots.append(slot)
    cpus = [part.classes[s].request[0] for s in guests]
    for one, other in itertools.pairwise(slots):
        if one.nodes == other.nodes:
            model.add_implication(other.used, one.used)
            model.add(_total(list(one.pods.values()), cpus) >= _total(list(other.pods.values()), cpus))
    pods = [(s, slot.nodes * count) for slot in slots for s, count in slot.pods.items()]
    _add_capacity(model, part, kind, pods, _total([slot.used for slot in slots], sizes))
    return slots


class _Search:
    """The best packing of one part so far."""

    def __init__(self, part: Part) -> None:
        self.part = part
        self.packings = greedy_packings(part)
        self.fleet, self.patterns = next(self.packings)
        self.cost, self.bound = cost(part, self.fleet), 0

    def _offer(self, fleet: Fleet) -> None:
        check(self.part, fleet)
        if cost(self.part, fleet) < self.cost:
            self.fleet, self.cost = fleet, cost(self.part, fleet)

    def _cover(self, slot_sizes: dict[int, list[int]], deadline: float) -> int:
        """Gives the bound of this model."""
        part, model = self.part, cp_model.CpModel()
        places: list[list[cp_model.LinearExprT]] = [[] for _ in part.classes]
        bought = {}
        for pattern in sorted(_worthwhile(part, self.patterns) | set(self.fleet)):
            useful = max(math.ceil(part.classes[s].count / count) for s, count in pattern.pods)
            bought[pattern] = model.new_int_var(0, max(useful, self.fleet[pattern]), "")
            model.add_hint(bought[pattern], self.fleet[pattern])
            for s, count in pattern.pods:
                places[s].append(count * bought[pattern])
        slots = [slot for k, sizes in slot_sizes.items() for slot in _add_slots(model, part, k, sizes)]
        for slot in slots:
            for s, variable in slot.pods.items():
                places[s].append(slot.nodes * variable)
        for pods, terms in zip(part.classes, places, strict=True):
            model.add(cp_model.LinearExpr.sum(terms) >= pods.count)
        prices = [part.kinds[pattern.kind].price for pattern in bought]
        prices += [part.kinds[slot.kind].price * slot.nodes for slot in slots]
        model.minimize(_total([*bought.values(), *(slot.used for slot in slots)], prices))

        solver = _solver(deadline - time.perf_counter())
        status = solver.solve(model)
        if status in (cp_model.INFEASIBLE, cp_model.MODEL_INVALID):
            raise RuntimeError(f"the model is wrong: {solver.status_name(status)}")
        if status != cp_model.UNKNOWN and round(solver.objective_value) < self.cost:
            fleet = +Fleet({pattern: solver.value(nodes) for pattern, nodes in bought.items()})
            for slot in slots:
                if held := tuple((s, n) for s, count in slot.pods.items() if (n := solver.value(count))):
                    fleet[Pattern(slot.kind, held)] += slot.nodes
            self._offer(fleet)
        return _bound(solver)

    def run(self, seconds: float) -> None:
        part, deadline = self.part, time.perf_counter() + seconds
        self.bound, wanted = _relax(part, self.cost, seconds / 10)
        if self.bound == self.cost:
            return
        unlisted: list[int] = []
        for k in sorted(range(len(part.kinds)), key=lambda k: part.kinds[k].allocatable):
            self.patterns.update(Pattern(k, ((s, part.most(s, k)),)) for s in part.guests(k))
            hopeless = any(_holds_all_of(part, k, other) for other in unlisted)
            if hopeless or (listed := _maximal_patterns(part, k)) is None:
                unlisted.append(k)
            else:
                self.patterns.update(listed)
        if not unlisted:
            self.bound = max(self.bound, self._cover({}, deadline))
            return

        greedy_deadline = time.perf_counter() + seconds / 10
        for _ in range(_GREEDY_RUNS_PER_CLASS * len(part.classes)):
            if time.perf_counter() > greedy_deadline:
                break
            fleet, tried = next(self.packings)
            self.patterns |= tried
            self._offer(fleet)
        self._cover({}, (time.perf_counter() + deadline) / 2)

        guests = {k: [part.classes[s].count for s in part.guests(k)] for k in unlisted}
        enough = {k: min(self.cost // part.kinds[k].price, sum(guests[k])) for k in unlisted}
        if sum(enough[k] * len(guests[k]) for k in unlisted) <= _MOST_SLOT_VARIABLES:
            self.bound = max(self.bound, self._cover({k: [1] * enough[k] for k in unlisted}, deadline))
        else:
            used = Counter(pattern.kind for pattern in self.fleet.elements())
            self._cover({k: _slot_sizes(max(wanted[k], used[k])) for k in unlisted}, deadline)


def solve(parts: Sequence[Part], seconds: float) -> Answer:
    began = time.perf_counter()
    searches = sorted(map(_Search, parts), key=lambda search: search.cost)
    for index, search in enumerate(searches):
        share = max(search.cost / sum(later.cost for later in searches[index:]), 0.1)
        start = time.perf_counter()
        search.run((began + seconds - start) * share)
    return Answer(
        cost=sum(search.cost for search in searches),
        bound=sum(search.bound for search in searches),
        seconds=time.perf_counter() - began,
    )


def main(inspection: str, plan: str, catalog: str, seconds: str) -> None:
    parts = read_parts(Path(inspection), Path(plan), Path(catalog))
    print(json.dumps(asdict(solve(list(parts), float(seconds)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
