"""The instances of bench/, with gangs, spread and limits added."""

import dataclasses
import random
from collections.abc import Callable
from pathlib import Path

import poolwright
from poolwright import NodePool, Workload

ZONE = "topology.kubernetes.io/zone"
HOST = "kubernetes.io/hostname"
GPU = "nvidia.com/gpu"

Scenario = list[Workload | NodePool]


def plain(bench: Path, instance: str) -> Scenario:
    found = poolwright.inspect([bench / "pools.yaml", bench / f"{instance}.yaml"])
    pools = [NodePool(one.name, requirements=one.requirements, taints=one.taints) for one in found.pools]
    jobs = [
        Workload(
            one.name.split("/")[1],
            replicas=one.replicas,
            cpu=f"{one.requests.get('cpu', 0)}m",
            memory=one.requests.get("memory", 0),
            gpus=one.requests.get(GPU, 0),
            requirements=one.node_affinity[0] if one.node_affinity else (),  # None has a second term.
            tolerations=one.tolerations,
        )
        for one in found.workloads
    ]
    return [*pools, *jobs]


def _jobs(scenario: Scenario) -> list[Workload]:
    return [one for one in scenario if isinstance(one, Workload)]


def _changed(scenario: Scenario, change: Callable[[int, Workload], Workload]) -> Scenario:
    pools = [one for one in scenario if isinstance(one, NodePool)]
    return [*pools, *(change(number, job) for number, job in enumerate(_jobs(scenario)))]


def with_rules(scenario: Scenario, turns: str, priorities: int = 1) -> Scenario:
    """Jobs take the letters in turn: g is a gang, z is spread by zone, h by zone and host, - has no rule."""
    spreads = {"z": {ZONE: 1}, "h": {ZONE: 1, HOST: 2}}

    def change(number: int, job: Workload) -> Workload:
        letter = turns[number % len(turns)]
        priority = number // len(turns) % priorities
        return dataclasses.replace(job, gang=letter == "g", spread=spreads.get(letter, {}), priority=priority)

    return _changed(scenario, change)


def with_gpu_limit(scenario: Scenario, share: float) -> Scenario:
    """The GPU pool may hold only this share of the GPUs that are asked for."""
    limits = {GPU: round(share * sum(job.gpus * job.replicas for job in _jobs(scenario)))}
    return [
        dataclasses.replace(one, limits=limits) if isinstance(one, NodePool) and one.name == "gpu" else one
        for one in scenario
    ]


def scaled(scenario: Scenario, pods: int, shapes: int | None = None) -> Scenario:
    """The most numerous shapes, in their proportions, with at least this many pods in all."""
    kept = sorted(_jobs(scenario), key=lambda job: -job.replicas)[:shapes]
    total = sum(job.replicas for job in kept)
    pools = [one for one in scenario if isinstance(one, NodePool)]
    return [*pools, *(dataclasses.replace(job, replicas=-(-job.replicas * pods // total)) for job in kept)]


def jittered(scenario: Scenario, shapes: int) -> Scenario:
    """The same number of pods in this many shapes, each with its CPU and memory cut by up to a tenth."""
    noise = random.Random(1)
    pods = [job for job in _jobs(scenario) for _ in range(job.replicas)]
    noise.shuffle(pods)
    models: dict[tuple[int, int, int], Workload] = {}
    for job in pods:
        cpu = round(int(str(job.cpu).removesuffix("m")) * noise.uniform(0.9, 1))
        memory = round(int(str(job.memory)) / 2**20 * noise.uniform(0.9, 1))
        if len(models) < shapes:
            models.setdefault((cpu, memory, job.gpus), job)
    jobs = [
        dataclasses.replace(
            job,
            name=f"job-{number}",
            replicas=len(range(number, len(pods), shapes)),
            cpu=f"{cpu}m",
            memory=f"{memory}Mi",
        )
        for number, ((cpu, memory, _), job) in enumerate(models.items())
    ]
    return [*(one for one in scenario if isinstance(one, NodePool)), *jobs]
