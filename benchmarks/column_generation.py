"""The same problem by column generation in Python, on HiGHS, run until it proves a given gap.

Like CP-SAT, it starts from poolwright's presolve, free of charge. For each part:

1. The master starts with the patterns of a greedy packing, and keeps its basis from round to round.
2. Pricing is at smoothed duals. A greedy filling of all kinds at once, in NumPy, comes first. Only when that
   finds nothing is a knapsack solved by HiGHS, and only for the kinds that a quick ceiling cannot rule out.
   Those rounds give Farley's bound.
3. A dive buys the whole part of the relaxation, and relaxes the rest again.

While the gap of the whole is too wide, the parts then take turns, widest first. One whose relaxation is high
enough raises its bound no further than is needed; in another, an integer program chooses among its patterns.
"""

import json
import math
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import highspy
import numpy as np
from numpy.typing import NDArray

from .problem import Answer, Fleet, Part, Pattern, check, cost, greedy_packings, read_parts

Floats = NDArray[np.float64]

_SMOOTHING = 0.8
_GREEDY_TRIES = 6
_LEAST_GAIN = 1 + 1e-7


def _highs() -> highspy.Highs:
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    return solver


def _indices(count: int) -> NDArray[np.int32]:
    return np.arange(count, dtype=np.int32)


class _Pricing:
    """Prices and duals are in dollars."""

    def __init__(self, part: Part) -> None:
        self.prices = np.array([kind.price for kind in part.kinds]) / 1e6
        self.rooms = np.array([kind.allocatable for kind in part.kinds], float)
        self.sizes = np.array([pods.request for pods in part.classes], float)
        kinds = range(len(part.kinds))
        self.most = np.array(
            [[part.most(s, k) * (k in pods.kinds) for s, pods in enumerate(part.classes)] for k in kinds],
            float,
        )
        self.shares = self.sizes / np.maximum(self.rooms, 1)[:, None]  # By kind, class and resource.
        self.noise = np.random.default_rng(1)

    def greedy(self, duals: Floats, demand: Floats, spread: float) -> list[Pattern]:
        """Each kind takes next the pod that is worth most, give or take, for its share of the room left."""
        left = np.minimum(self.most, demand) * (duals > 0)
        taken, rooms = np.zeros_like(left), self.rooms.copy()
        appeal = duals * (1 + spread * self.noise.random(left.shape))
        filling = np.arange(len(rooms))
        while len(filling):
            shares = (self.sizes / np.maximum(rooms[filling], 1e-9)[:, None]).max(axis=2)
            merit = np.where((shares <= 1) & (left[filling] > taken[filling]), appeal[filling] / shares, 0)
            fits = merit.max(axis=1) > 0
            filling, best = filling[fits], merit.argmax(axis=1)[fits]
            taken[filling, best] += 1
            rooms[filling] -= self.sizes[best]
        return [
            _pattern(k, taken[k]) for k in np.flatnonzero(taken @ duals > self.prices * _LEAST_GAIN).tolist()
        ]

    def exact(
        self, duals: Floats, demand: Floats, loss: float, deadline: float
    ) -> tuple[list[Pattern], float]:
        """Patterns that gain, and the most that any filling can be worth for its price."""
        most = np.minimum(self.most, demand) * (duals > 0)
        ratios = np.where(most[..., None] > 0, duals[:, None] / np.maximum(self.shares, 1e-12), 0)
        ceilings = ratios.max(axis=1).min(axis=1)  # Were one resource spent wholly on the best class for it.
        found = []
        for k in np.flatnonzero(ceilings > self.prices * (1 + loss)).tolist():
            if (seconds := deadline - time.perf_counter()) <= 0:
                break
            counts, ceiling = self._knapsack(k, duals, most[k], loss, seconds)
            ceilings[k] = min(ceilings[k], ceiling)
            if counts @ duals > self.prices[k] * _LEAST_GAIN:
                found.append(_pattern(k, counts))
        return found, max(1.0, (ceilings / self.prices).max())

    def _knapsack(
        self, k: int, duals: Floats, most: Floats, loss: float, seconds: float
    ) -> tuple[Floats, float]:
        solver, columns, price = _highs(), _indices(len(duals)), self.prices[k]
        solver.addVars(len(duals), np.zeros_like(most), most)
        solver.changeColsCost(len(duals), columns, -duals)
        for room, sizes in zip(self.rooms[k], self.sizes.T, strict=True):
            solver.addRow(-math.inf, room, len(duals), columns, np.ascontiguousarray(sizes))
        solver.run()
        if (relaxed := -solver.getObjectiveValue()) <= price * (1 + loss):
            return np.zeros_like(most), relaxed
        solver.changeColsIntegrality(len(duals), columns, np.ones(len(duals), np.uint8))
        options = {"mip_rel_gap": loss, "objective_bound": -price, "time_limit": seconds, "presolve": "off"}
        for name, value in options.items():
            solver.setOptionValue(name, value)
        solver.run()
        if solver.getModelStatus() == highspy.HighsModelStatus.kInfeasible:  # Nothing beats the price.
            return np.zeros_like(most), price
        counts = np.round(solver.getSolution().col_value)
        fits = (counts @ self.sizes <= self.rooms[k]).all()
        return counts * fits, max(price, -solver.getInfo().mip_dual_bound)


def _pattern(kind: int, counts: Floats) -> Pattern:
    return Pattern(kind, tuple((int(s), int(counts[s])) for s in np.flatnonzero(counts)))


class _Search:
    def __init__(self, part: Part) -> None:
        self.part, self.pricing, self.master = part, _Pricing(part), _highs()
        self.demand = np.array([pods.count for pods in part.classes], float)
        self.patterns: dict[Pattern, int] = {}  #: Each one's column.
        self.fleet, tried = next(greedy_packings(part))
        self.bound = self.relaxed = 0.0  #: Dollars: what is proven, and what the last full relaxation cost.
        for count in self.demand:
            self.master.addRow(count, math.inf, 0, _indices(0), np.zeros(0))
        self._add(sorted(tried))

    def _add(self, patterns: Iterable[Pattern]) -> bool:
        before = len(self.patterns)
        for pattern in patterns:
            if pattern.pods and pattern not in self.patterns:
                self.patterns[pattern] = len(self.patterns)
                rows, counts = np.array(pattern.pods).T
                price = self.pricing.prices[pattern.kind]
                self.master.addCol(price, 0, math.inf, len(rows), rows.astype(np.int32), counts.astype(float))
        return len(self.patterns) > before

    def _relax(self, demand: Floats, loss: float | None, deadline: float) -> Floats:
        """The amount of each pattern. With a `loss`, it raises the bound to within that share of the cost."""
        rows = len(demand)
        self.master.changeRowsBounds(rows, _indices(rows), demand, np.full(rows, math.inf))
        centre = None
        while True:
            self.master.run()
            solution, value = self.master.getSolution(), self.master.getObjectiveValue()
            own = np.maximum(solution.row_dual, 0)
            centre = own if centre is None else _SMOOTHING * centre + (1 - _SMOOTHING) * own
            self.relaxed = self.relaxed if loss is None else value
            settled = loss is not None and self.bound >= value * (1 - loss)
            if (
                settled
                or time.perf_counter() > deadline
                or not self._extend([centre, own], demand, loss, deadline)
            ):
                return np.array(solution.col_value)

    def _extend(self, duals: Sequence[Floats], demand: Floats, loss: float | None, deadline: float) -> bool:
        for one in duals:
            if any(self._add(self.pricing.greedy(one, demand, 0.02 * k)) for k in range(_GREEDY_TRIES)):
                return True
        for one in duals if loss is not None else ():
            found, ratio = self.pricing.exact(one, demand, (loss or 0) / 2, deadline)
            self.bound = max(self.bound, float(one @ demand) / ratio)
            if self._add(found):
                return True
        return False

    def _offer(self, fleet: Fleet) -> None:
        check(self.part, fleet)
        self.fleet = min(self.fleet, fleet, key=lambda one: cost(self.part, one))

    def _dive(self, amounts: Floats, deadline: float) -> None:
        fleet, left = Fleet(), self.demand.copy()
        while left.any():
            whole = np.floor(amounts + 1e-6)
            whole[amounts.argmax()] = max(1, whole.max())
            for pattern, nodes in zip(self.patterns, whole, strict=True):
                if nodes:
                    fleet[pattern] += int(nodes)
                    for s, count in pattern.pods:
                        left[s] = max(0, left[s] - count * nodes)
            # A pattern with more pods than are left would let the relaxation buy part of a node for them.
            spent = [one for one in self.patterns if any(count > left[s] for s, count in one.pods)]
            used = [one for one in spent if amounts[self.patterns[one]] > 0]
            self._add(
                Pattern(kind, tuple((s, min(n, int(left[s]))) for s, n in pods if left[s]))
                for kind, pods in used
            )
            for pattern in spent:
                self.master.changeColBounds(self.patterns[pattern], 0, 0)
            amounts = self._relax(left, None, deadline)
        self._offer(fleet)

    def _reopen(self, *, whole: bool) -> None:
        columns, rows, master = len(self.patterns), len(self.demand), self.master
        master.changeColsBounds(columns, _indices(columns), np.zeros(columns), np.full(columns, math.inf))
        master.changeRowsBounds(rows, _indices(rows), self.demand, np.full(rows, math.inf))
        master.changeColsIntegrality(columns, _indices(columns), np.full(columns, whole, np.uint8))
        master.setOptionValue("objective_target", -math.inf)
        master.setOptionValue("time_limit", math.inf)

    def _choose(self, target: float, deadline: float) -> None:
        self._reopen(whole=True)
        columns, master = len(self.patterns), self.master
        master.setSolution(
            columns, _indices(columns), np.array([self.fleet[p] for p in self.patterns], float)
        )
        master.setOptionValue("objective_target", target)
        master.setOptionValue("time_limit", max(0.01, deadline - time.perf_counter()))
        master.run()
        nodes = np.round(master.getSolution().col_value)
        self._offer(
            +Fleet({pattern: int(count) for pattern, count in zip(self.patterns, nodes, strict=True)})
        )

    @property
    def cost(self) -> float:
        return cost(self.part, self.fleet) / 1e6

    def start(self, gap: float, seconds: float) -> None:
        began = time.perf_counter()
        self._dive(self._relax(self.demand, max(gap / 2, 1e-6), began + 0.7 * seconds), began + seconds)

    def narrow(self, dollars: float, deadline: float) -> None:
        """Tries to take that much off the distance from its bound to its cost."""
        allowed = max(0, self.cost - self.bound - dollars)
        if self.cost - allowed > self.relaxed - allowed / 4:
            self._choose(max(self.bound + allowed, self.relaxed + allowed * 3 / 4), deadline)
        if self.cost - self.bound > allowed:
            self._reopen(whole=False)
            loss = max(1 - (self.cost - allowed) / self.relaxed, (1 - self.bound / self.relaxed) / 4, 1e-6)
            self._relax(self.demand, loss, deadline)


def solve(parts: Sequence[Part], seconds: float, gap: float) -> Answer:
    began = time.perf_counter()
    searches = sorted(map(_Search, parts), key=lambda search: search.cost)

    def left() -> float:
        return began + seconds - time.perf_counter()

    def excess() -> float:
        return sum(search.cost * (1 - gap) - search.bound for search in searches)

    for index, search in enumerate(searches):
        search.start(gap, left() * max(search.cost / sum(later.cost for later in searches[index:]), 0.1))
    before = math.inf
    while left() > 0 and 1e-6 < excess() < before:
        before = excess()
        for search in sorted(searches, key=lambda one: one.bound - one.cost):
            if excess() > 1e-6:
                search.narrow(excess(), time.perf_counter() + max(left() / 2, min(left(), 1)))
    return Answer(
        cost=sum(cost(search.part, search.fleet) for search in searches),
        bound=round(1e6 * sum(search.bound for search in searches)),
        seconds=time.perf_counter() - began,
    )


def main(inspection: str, plan: str, catalog: str, seconds: str, gap: str) -> None:
    parts = read_parts(Path(inspection), Path(plan), Path(catalog))
    print(json.dumps(asdict(solve(list(parts), float(seconds), float(gap)))))


if __name__ == "__main__":
    main(*sys.argv[1:])
