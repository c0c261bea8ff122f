"""The packing problem that other solvers are given, a greedy start for them, and a check of any answer."""

import csv
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

Vector = tuple[int, ...]  #: Thousandths of a CPU, MiB, GPUs and pods.
_COLUMNS = ("cpu_milli", "memory_mib", "nvidia_gpu", "pods")


@dataclass(frozen=True)
class Kind:
    """A node that can be bought."""

    name: str
    price: int  #: Millionths of a dollar an hour.
    allocatable: Vector


@dataclass(frozen=True)
class Pods:
    """Identical pods."""

    count: int
    request: Vector
    kinds: frozenset[int]  #: Those that one may run on, and fits.


@dataclass(frozen=True)
class Part:
    """Pods that share no node with any others."""

    kinds: Sequence[Kind]
    classes: Sequence[Pods]

    def guests(self, kind: int) -> list[int]:
        return [s for s, pods in enumerate(self.classes) if kind in pods.kinds]

    def most(self, s: int, kind: int) -> int:
        """How many pods of a class one node can take."""
        return min(self.classes[s].count, copies(self.classes[s].request, self.kinds[kind].allocatable))


class Pattern(NamedTuple):
    """One filled node."""

    kind: int
    pods: tuple[tuple[int, int], ...]  #: A class and a count, in order of class.


Fleet = Counter[Pattern]


@dataclass(frozen=True)
class Answer:
    cost: int  #: Millionths of a dollar an hour.
    bound: int
    seconds: float  #: Of modelling and solving.


def copies(request: Vector, room: Vector) -> int:
    return min(have // need for need, have in zip(request, room, strict=True) if need)


def less(room: Vector, request: Vector, count: int = 1) -> Vector:
    return tuple(have - count * need for need, have in zip(request, room, strict=True))


def cost(part: Part, fleet: Fleet) -> int:
    return sum(part.kinds[pattern.kind].price * nodes for pattern, nodes in fleet.items())


def check(part: Part, fleet: Fleet) -> None:
    """Raises unless the fleet has a place for every pod. A place to spare is just left empty."""
    places: Counter[int] = Counter()
    for pattern, nodes in fleet.items():
        kind = part.kinds[pattern.kind]
        for axis, allocatable in enumerate(kind.allocatable):
            if sum(part.classes[s].request[axis] * count for s, count in pattern.pods) > allocatable:
                raise ValueError(f"a {kind.name} is overfull")
        for s, count in pattern.pods:
            if pattern.kind not in part.classes[s].kinds:
                raise ValueError(f"class {s} may not run on {kind.name}")
            places[s] += count * nodes
    for s, pods in enumerate(part.classes):
        if places[s] < pods.count:
            raise ValueError(f"class {s} has {places[s]} places for {pods.count} pods")


def greedy_packings(part: Part) -> Iterator[tuple[Fleet, set[Pattern]]]:
    """Endless packings by sequential value correction, each with every pattern that it tried.

    At first a pod is worth the least that it costs on nodes filled with its like. After each packing, its
    worth moves towards its share of what its nodes cost, so that awkward pods are packed earlier.
    """
    noise = random.Random(1)
    worth = [
        min(part.kinds[k].price / copies(pods.request, part.kinds[k].allocatable) for k in pods.kinds)
        for pods in part.classes
    ]
    while True:
        fleet, tried = _greedy(part, worth, noise)
        yield fleet, tried
        paid = [0.0] * len(worth)
        for pattern, nodes in fleet.items():
            markup = part.kinds[pattern.kind].price / sum(worth[s] * count for s, count in pattern.pods)
            for s, count in pattern.pods:
                paid[s] += nodes * count * worth[s] * markup
        worth = [(worth[s] + paid[s] / pods.count) / 2 for s, pods in enumerate(part.classes)]


def _greedy(part: Part, worth: Sequence[float], noise: random.Random) -> tuple[Fleet, set[Pattern]]:
    """Buys the filled node with the most worth for its price, again and again.

    A node takes next the pod that is worth most, give or take, for its share of the room left.
    """
    left = [pods.count for pods in part.classes]
    spread = 0.5 * noise.random()

    def fill(kind: int) -> Pattern:
        appeal = [one * (1 + spread * noise.random()) for one in worth]
        room, taken = part.kinds[kind].allocatable, Counter[int]()

        def merit(s: int) -> float:
            pairs = zip(part.classes[s].request, room, strict=True)
            return appeal[s] / max(need / have for need, have in pairs if need)

        fitting = part.guests(kind)
        while fitting := [s for s in fitting if left[s] > taken[s] and copies(part.classes[s].request, room)]:
            best = max(fitting, key=merit)
            taken[best] += 1
            room = less(room, part.classes[best].request)
        return Pattern(kind, tuple(sorted(taken.items())))

    def repeats(pattern: Pattern) -> int:
        return min(left[s] // count for s, count in pattern.pods)

    fleet, tried = Fleet(), set[Pattern]()
    offers = [fill(kind) for kind in range(len(part.kinds))]
    while offers := [offer for offer in offers if offer.pods]:
        tried.update(offers)
        best = max(offers, key=lambda p: sum(worth[s] * n for s, n in p.pods) / part.kinds[p.kind].price)
        nodes = repeats(best)
        fleet[best] += nodes
        for s, count in best.pods:
            left[s] -= nodes * count
        offers = [offer if repeats(offer) else fill(offer.kind) for offer in offers]
    return fleet, tried


def _admits(workload: Any, pool: Any, row: dict[str, str]) -> bool:
    """Knows only what the instances use: tolerations by key, and affinity for GPU models."""
    if not {one["key"] for one in pool["taints"]} <= {one["key"] for one in workload["tolerations"]}:
        return False
    terms = workload["node_affinity"]
    rules = {(rule["key"], rule["operator"]) for term in terms for rule in term}
    if workload["node_selector"] or rules - {("karpenter.k8s.aws/instance-gpu-name", "In")}:
        raise ValueError(f"{workload['name']} has a constraint that this model lacks")
    return not terms or any(all(row["gpu_name"] in rule["values"] for rule in term) for term in terms)


def read_parts(inspection_file: Path, plan_file: Path, catalog: Path) -> Iterator[Part]:
    """Takes from poolwright's plan only the independent parts, and the node kinds left after pruning."""
    inspection, plan = (json.loads(path.read_bytes()) for path in (inspection_file, plan_file))
    with catalog.open(newline="") as file:
        rows = {row["instance_type"]: row for row in csv.DictReader(file)}
    lots = [one for one in inspection["workloads"] if one["replicas"]]  # With no rules, each is one lot.
    pools = {one["name"]: one for one in inspection["pools"]}
    if plan["unplaced"] or inspection["daemon_sets"] or any(pool["limits"] for pool in pools.values()):
        raise ValueError("this model lacks unplaced pods, DaemonSets and pool limits")
    for part in plan["certificate"]["all_plans"][0]["parts"]:
        nodes = [(pools[node["pool"]], rows[node["instance_type"]]) for node in part["nodes"]]
        kinds = [
            Kind(
                row["instance_type"],
                int(Decimal(row["on_demand_usd_per_hour"]) * 10**6),
                tuple(int(row[f"allocatable_{column}"]) for column in _COLUMNS),
            )
            for _, row in nodes
        ]
        counts: Counter[tuple[Vector, frozenset[int]]] = Counter()
        for workload in (lots[lot] for group in part["groups"] for lot in group):
            asks = Counter(workload["requests"])
            request = (asks["cpu"], -(-asks["memory"] // 2**20), asks["nvidia.com/gpu"], 1)
            allowed = (k for k, node in enumerate(nodes) if _admits(workload, *node))
            fitting = frozenset(k for k in allowed if copies(request, kinds[k].allocatable))
            counts[request, fitting] += workload["replicas"]
        yield Part(kinds, [Pods(count, *shape) for shape, count in counts.items()])
