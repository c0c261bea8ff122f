"""Small cases that random scenarios do not reach."""

import json
from pathlib import Path

import poolwright

from . import manifests
from .cluster import Cluster
from .hardware import Pool
from .manifests import ZONE, add_spread, pod_spec, term
from .replay import replay, replay_in_order
from .world import Workload, World

POOLS = [Pool("open", ("c1.large",), ("zone-a", "zone-b"))]


def test_pod_larger_than_its_quota_is_refused_as_planned(cluster: Cluster, catalog: Path) -> None:
    small, large = (
        Workload("tight", name, 1, pod_spec({"cpu": n})) for name, n in (("small", 1), ("large", 3))
    )
    world = World(POOLS, [small, large], [manifests.namespace("tight"), manifests.quota("tight", {"cpu": 2})])
    plan = poolwright.plan(world.manifests(), catalog=catalog)
    assert replay(cluster, world, world.layout(json.loads(plan.to_json()))) == {}
    assert [one.reason for one in plan.unplaced] == [cluster.refusal_to_admit(large.pod("large"))]


def test_two_spreads_can_stall_and_the_plan_says_so(cluster: Cluster, catalog: Path) -> None:
    """With `cache` bound, the second `web-a` waits for `web-b` by one rule, and `web-b` for it by another."""

    def workload(name: str, replicas: int, zone: str, **labels: str) -> Workload:
        spec = pod_spec(nodeSelector={ZONE: zone})
        if "role" in labels:
            add_spread(spec, term(ZONE, role="web"))
            # Two rules on one key are invalid, so the second is on a label that follows the zone.
            add_spread(spec, term(manifests.POOL, tier="front"))
        return Workload("order", name, replicas, spec, {"tier": "front", **labels})

    workloads = [
        workload("web-a", 2, "zone-a", role="web"),
        workload("cache", 2, "zone-b"),
        workload("web-b", 1, "zone-b", role="web"),
    ]
    pools = [Pool(zone, ("c1.large",), (zone,)) for zone in ("zone-a", "zone-b")]
    world = World(pools, workloads, [manifests.namespace("order")])
    plan = poolwright.plan(world.manifests(), catalog=catalog)
    layout = world.layout(json.loads(plan.to_json()))
    assert layout.planned
    names = [one.name for one in workloads]
    pods = sorted(layout.planned, key=lambda one: names.index(one[0]["metadata"]["labels"]["app"]))
    assert len(replay_in_order(cluster, world, layout, pods)) == 2
    warned = {note.object for note in plan.not_modelled if "pods wait for each other" in note.message}
    assert {name.split('"')[1] for name in warned} == {"order/web-a", "order/web-b"}
