"""Plans of random scenarios: the API server admits every planned pod, and kube-scheduler binds it."""

import functools
import json
from collections import Counter
from pathlib import Path

import pytest

import poolwright

from . import manifests
from .cluster import Cluster
from .manifests import GPU, MODEL, POOL, ZONE
from .replay import replay
from .scenarios import FEATURES, SEEDS, scenario
from .world import Layout, World


@functools.cache
def planned(catalog: Path, seed: int, without: str = "") -> poolwright.Plan:
    # The search for a last proof can take seconds, and a plan must bind whether or not it is the cheapest.
    return poolwright.plan(scenario(seed, without).manifests(), catalog=catalog, threads=1, effort=0.1)


def layouts(world: World, plan: poolwright.Plan) -> list[Layout]:
    """What to add and, for a running cluster, its repacking."""
    document = json.loads(plan.to_json())
    found = [world.layout(document)]
    if plan.cluster:
        found.append(world.layout(document["cluster"]["repacked"], list(plan.cluster.unpriced_nodes)))
    return found


def assert_binds(cluster: Cluster, world: World, layout: Layout, seed: int) -> None:
    assert replay(cluster, world, layout, seed) == {}
    expected = layout.planned + [(pod, pod["spec"]["nodeName"]) for pod in layout.running]
    assert cluster.bindings() == {pod["metadata"]["name"]: node for pod, node in expected}


def refusals(plan: poolwright.Plan) -> dict[str, str]:
    return {one.workload: one.reason for one in plan.unplaced if one.reason.startswith(('pods "', 'Pod "'))}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_planned_pod_binds_and_one_more_is_refused_as_planned(
    cluster: Cluster, catalog: Path, seed: int
) -> None:
    world, plan = scenario(seed), planned(catalog, seed)
    layout = layouts(world, plan)[0]
    assert layout.planned
    assert_binds(cluster, world, layout, seed)
    said = refusals(plan)
    real = {
        one.key: cluster.refusal_to_admit(one.pod(one.name)) for one in world.workloads if one.key in said
    }
    assert real == said


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if scenario(seed).nodes])
def test_every_pod_of_a_repacking_binds(cluster: Cluster, catalog: Path, seed: int) -> None:
    world = scenario(seed)
    assert_binds(cluster, world, layouts(world, planned(catalog, seed))[1], seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_plan_keeps_the_rules_that_no_scheduler_checks(catalog: Path, seed: int) -> None:
    world, plan = scenario(seed), planned(catalog, seed)
    for note in plan.not_modelled:
        assert "pods wait for each other" in note.message
        assert note.object in under_several_zone_spreads(world)
    assert poolwright.verify(plan, world.manifests(), catalog=catalog).faults == ()
    for layout in layouts(world, plan):
        assert_gangs_are_whole(world, layout)
        assert_pools_keep_their_limits(world, layout)
        placed = {one.name: len(layout.hosts_of(one)) for one in world.workloads}
        if placed.get("idle"):
            assert placed["urgent"] == next(one.replicas for one in world.workloads if one.name == "urgent")


def under_several_zone_spreads(world: World) -> set[str]:
    """The workloads whose pods may hold each other up: they carry one spread, and meet two or more."""
    spreads = [
        (owner, rule["labelSelector"]["matchLabels"].items())
        for owner in world.workloads
        for rule in owner.spec.get("topologySpreadConstraints", [])
        if rule["topologyKey"] == ZONE
    ]
    found = set()
    for one in world.workloads:
        labels = one.pod(one.name)["metadata"]["labels"].items()
        carried = {k for k, (owner, _) in enumerate(spreads) if owner is one}
        counted = {
            k
            for k, (owner, selector) in enumerate(spreads)
            if owner.namespace == one.namespace and selector <= labels
        }
        if carried and counted and len(carried | counted) > 1:
            found.add(f'{one.kind} "{one.key}"')
    return found


def assert_gangs_are_whole(world: World, layout: Layout) -> None:
    started = {pod["metadata"]["labels"]["app"] for pod, _ in layout.planned}
    for members in world.gangs().values():
        if not any(one.name in started for one in members):
            continue
        hosts = {one.name: [node["metadata"]["labels"] for node in layout.hosts_of(one)] for one in members}
        assert {name: len(found) for name, found in hosts.items()} == {
            one.name: one.replicas for one in members
        }
        assert len({labels[ZONE] for found in hosts.values() for labels in found}) == 1
        workers = members[0].name
        assert len({labels[MODEL] for labels in hosts[workers]}) == 1


def assert_pools_keep_their_limits(world: World, layout: Layout) -> None:
    for pool in world.pools:
        nodes = [node for node in layout.nodes if node["metadata"]["labels"][POOL] == pool.name]
        bought = [node for node in nodes if node not in world.nodes]
        for resource, most in pool.limits.items():

            def use(node: manifests.Manifest, resource: str = resource) -> int:
                return 1 if resource == "nodes" else int(node["status"]["capacity"].get(resource, 0))

            # Existing nodes may be over the limit already.
            assert sum(map(use, nodes)) <= most or sum(map(use, bought)) == 0


@pytest.mark.parametrize("feature", FEATURES)
def test_feature_changes_the_best_plan_of_some_scenario(catalog: Path, feature: str) -> None:
    """Else the tests above would pass with a planner that ignored it."""

    def outcome(plan: poolwright.Plan) -> object:
        return plan.cost_per_hour, {one.workload: one.count for one in plan.unplaced}

    def matters(seed: int) -> bool:
        if scenario(seed) == scenario(seed, feature):
            return False
        whole, less = planned(catalog, seed), planned(catalog, seed, feature)
        return whole.optimal and less.optimal and outcome(whole) != outcome(less)

    assert any(map(matters, SEEDS))


def test_scenarios_reach_every_outcome(catalog: Path) -> None:
    seen: Counter[str] = Counter()
    for seed in SEEDS:
        world, plan = scenario(seed), planned(catalog, seed)
        layout = layouts(world, plan)[0]
        seen["pods"] += len(layout.planned)
        seen["room on an existing node"] += bool(plan.existing_nodes)
        if plan.cluster:
            seen["a node given up"] += len(plan.cluster.repacked.existing_nodes) < plan.cluster.nodes
            seen["a node without a price"] += bool(plan.cluster.unpriced_nodes)
        for members in world.gangs().values():
            hosts = {node["metadata"]["name"] for node in layout.hosts_of(members[0])}
            seen["a gang on several nodes"] += len(hosts) > 1
            seen["a gang left out"] += not hosts
        for words in ("exceeded quota", f"requests.{GPU}", "must specify", "maximum cpu usage"):
            seen[words] += any(words in message for message in refusals(plan).values())
    assert seen["pods"] >= 25 * len(SEEDS)
    assert len(+seen) == 10, seen
