"""Bounds for pools, from what the stock autoscaler and scheduler need, which is more than a plan has."""

import copy
import functools
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from .._select import select
from .._simulation import Simulation
from ._planned import PLACEHOLDER, is_unsized
from ._spelling import gibibytes
from ._work import Manifest, Work, key_of, simulate

_SEEDS = range(1, 6)
_MARGINS = (1.2, 1.5, 2, 4)  #: Over the peak. The least under which all the pods run is taken.


def at_full_scale(work: Work) -> Work:
    """With each autoscaled workload at its maximum."""
    most = {one.target: one.max_replicas for one in work.inspect().scalers}
    others = []
    for one in work.others:
        kind, namespace, name = key_of(one)
        replicas = most.get(f"{namespace or 'default'}/{name}") if "template" in one.get("spec", {}) else None
        if kind not in ("HorizontalPodAutoscaler", "ScaledObject", "Load"):
            others.append(one if replicas is None else {**one, "spec": {**one["spec"], "replicas": replicas}})
    has_loads = bool(work.inspect().loads)
    tables = tuple(table for table in work.tables if not has_loads or table[0].endswith(b"jobs.csv"))
    return replace(work, others=tuple(others), tables=tables)


def runs_on(work: Work, pools: Sequence[Manifest]) -> list[Simulation]:
    scenario = work.scenario(pools)
    return [simulate(scenario, seed=seed, log=True) for seed in _SEEDS]


def left_out(runs: Iterable[Simulation]) -> dict[str, str]:
    """The workloads and jobs that do not run in some of them, and why."""
    return {one.name: one.reason for run in runs for one in run.stuck}


@functools.lru_cache(maxsize=8)
def _hardware(reading: str, accelerator: str) -> dict[str, Counter[str]]:
    """The types with this accelerator, or for pods with none: their CPUs, GiB of memory, and accelerators."""
    prices = json.loads(reading)
    asked = functools.partial(select, catalog=prices["catalog"], region=prices["region"], cpu="1m")
    found = [asked(gpus=f"{accelerator}:{count}") for count in (1, 4, 8)] if accelerator else [asked()]
    return {
        one.instance_type: Counter(
            {
                "cpu": one.vcpus or 0,
                "memory": math.ceil((one.memory_mib or 0) / 1024),
                one.accelerator or "": one.accelerator_count,
            }
        )
        for selection in found
        for one in selection.candidates
    }


def _peaks(runs: Iterable[Simulation], hardware: Mapping[str, Counter[str]]) -> dict[str, Counter[str]]:
    """The most of each thing at once, by pool; and under the empty name, in all of them."""
    peaks: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs:
        nodes = run.log.nodes if run.log else ()
        now: dict[str, Counter[str]] = defaultdict(Counter)
        moments = sorted(
            (time, sign, k)
            for k, one in enumerate(nodes)
            for time, sign in ((one.launch_seconds, 1), (one.end_seconds, -1))
        )
        for _, sign, k in moments:
            has = hardware.get(nodes[k].instance_type, Counter()) + Counter(nodes=1)
            for pool in (nodes[k].pool, ""):
                now[pool].update({name: sign * nodes[k].count * amount for name, amount in has.items()})
                peaks[pool] |= now[pool]
    return peaks


def _unmarked(group: Manifest) -> Manifest:
    metadata = dict(group["metadata"])
    others = {key: value for key, value in metadata.pop("annotations").items() if key != PLACEHOLDER}
    return {**group, "metadata": metadata | ({"annotations": others} if others else {})}


def _bounded(pool: Manifest, peaks: Mapping[str, Counter[str]], margin: float) -> Manifest:
    """A bound that the input gave is a constraint, and stays."""
    kind, spec = pool["kind"], copy.deepcopy(pool["spec"])
    peak = peaks["" if kind == "AutoProvisioning" else pool["metadata"]["name"]]
    room = {name: math.ceil(amount * margin) for name, amount in peak.items()}
    if kind == "NodeGroup" and is_unsized(pool):
        spec["maxNodes"] = max(room.get("nodes", 1), spec.get("minNodes", 0))
        pool = _unmarked(pool)
    elif kind == "NodePool" and not spec.get("limits") and room.get("cpu"):
        # Karpenter launches no node that would pass a limit, so a margin of less than a node is no margin.
        spec["limits"] = {
            "cpu": str(math.ceil(peak["cpu"] * math.ceil(peak["nodes"] * margin) / peak["nodes"]))
        }
    elif kind == "AutoProvisioning":
        most = spec["limits"] | {"memory": gibibytes(spec["limits"]["memory"])}
        spec["limits"] = {name: min(max(room.get(name, 0), 1), most[name]) for name in most}
        spec["limits"]["memory"] = f"{spec['limits']['memory']}Gi"
    return {**pool, "spec": spec}


def sized(
    work: Work, pools: Sequence[Manifest], accelerators: Iterable[str]
) -> tuple[list[Manifest], dict[str, str]]:
    """The pools with bounds, and what does not run on them even without."""
    runs = runs_on(work, pools)
    models = {"", *accelerators} if any(one["kind"] != "NodeGroup" for one in pools) else set()
    peaks = _peaks(
        runs, {name: has for model in models for name, has in _hardware(work.reading, model).items()}
    )
    for margin in _MARGINS:
        bounded = [_bounded(one, peaks, margin) for one in pools]
        if left_out(runs_on(work, bounded)).keys() <= left_out(runs).keys():
            return bounded, left_out(runs)
    return [*pools], left_out(runs)
