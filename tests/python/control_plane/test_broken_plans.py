"""For each constraint, two plans that differ in little else. Only the one that keeps to it is accepted."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pytest

import poolwright

from . import manifests
from .api import ApiError
from .cluster import Cluster, reasons_in
from .hardware import TYPES, Pool
from .manifests import (
    DISK,
    EFA,
    GPU,
    HOST,
    NEURON,
    TYPE,
    ZONE,
    Manifest,
    add_spread,
    add_term,
    pod_spec,
    term,
)
from .replay import pins_by_taint, replay
from .world import Workload, World

TAINTED = "node(s) had untolerated taint(s)"
UNSELECTED = "node(s) didn't match Pod's node affinity/selector"

POOLS = [
    Pool("open", tuple(TYPES), ("zone-a", "zone-b")),
    Pool("tainted", ("c1.small",), ("zone-a",), ({"key": "team", "value": "other", "effect": "NoSchedule"},)),
    Pool("capped", ("c1.small",), ("zone-a",), limits={"cpu": 2}),
]


def on(kind: str = "c1.small", zone: str = "zone-a", pool: str = "open", **pods: int) -> Manifest:
    node = {"instance_type": kind, "pool": pool, "zone": zone, "capacity_type": "on-demand", "count": 1}
    return node | {"price_per_hour": float(TYPES[kind].price), "pods": pods}


@dataclass
class Case:
    """There are two pods of `web` and one of `db`. Those that a plan does not place, it lists as unplaced."""

    name: str
    web: Manifest
    sound: list[Manifest]
    broken: list[Manifest]
    fault: str  # Part of what `verify` says.
    reason: str = ""  # What Kubernetes says.
    db: Manifest = field(default_factory=pod_spec)
    quota: dict[str, int] = field(default_factory=dict)
    gang: str = ""

    @property
    def namespace(self) -> str:
        return self.name.replace(" ", "-").lower()

    def world(self) -> World:
        space = self.namespace
        workloads = [
            Workload(space, "web", 2, self.web, kind="Job", gang=self.gang),
            Workload(space, "db", 1, self.db),
        ]
        quotas = [manifests.quota(space, self.quota)] if self.quota else []
        return World(POOLS, workloads, [manifests.namespace(space), *quotas])

    def plan(self, nodes: list[Manifest]) -> Manifest:
        left = Counter(web=2, db=1) - sum((Counter(node["pods"]) for node in nodes), Counter())
        return {
            "schema": "poolwright.plan/v1",
            "cost_per_hour": float(sum(TYPES[node["instance_type"]].price for node in nodes)),
            "lower_bound": 0,
            "nodes": [
                node | {"pods": {f"{self.namespace}/{name}": count for name, count in node["pods"].items()}}
                for node in nodes
            ],
            "existing_nodes": [],
            "unplaced": [{"workload": f"{self.namespace}/{name}", "count": n} for name, n in left.items()],
        }


def overfull(resource: str, kind: str, half: object, least: object) -> Case:
    """The pods of `web` fill a node exactly, and `db` asks for the least that can be asked."""
    return Case(
        resource.rpartition("/")[2],
        pod_spec({resource: half}),
        [on(kind, web=2), on(kind, db=1)],
        [on(kind, web=2, db=1)],
        f"{resource}, but it has room for",
        f"Insufficient {resource}",
        pod_spec({resource: least}),
    )


def with_port(address: str) -> Manifest:
    return {"containers": [manifests.container(ports=[manifests.host_port(80, "TCP", address)])]}


ONE_NODE = [on(web=2)]
TWO_NODES = [on(web=1), on(web=1)]
TWO_ZONES = [on(web=1), on(zone="zone-b", web=1)]

SCHEDULED = [
    overfull("cpu", "c1.small", "1", "1m"),
    overfull("memory", "c1.small", "3Gi", "1"),
    overfull(DISK, "c1.small", "8704Mi", "1"),
    overfull(GPU, "g2.large", 2, 1),
    overfull(EFA, "p1.large", 2, 1),
    overfull(NEURON, "inf1.small", 1, 1),
    Case("taint", pod_spec(), ONE_NODE, [on(pool="tainted", web=2)], "taints or labels keep off", TAINTED),
    Case(
        "selector",
        pod_spec(nodeSelector={TYPE: "c1.small"}),
        ONE_NODE,
        [on("c1.large", web=2)],
        "taints or labels keep off",
        UNSELECTED,
    ),
    Case(
        "host port",
        with_port("192.0.2.1"),
        [*TWO_NODES, on(db=1)],
        [on(web=1), on(web=1, db=1)],
        "host port 80",
        "node(s) didn't have free ports for the requested pod ports",
        with_port(""),
    ),
    Case(
        "affinity by host",
        add_term(pod_spec(), "podAffinity", term(HOST, app="db")),
        [on(db=1, web=2)],
        [on(db=1, web=1), on(web=1)],
        f"its affinity by {HOST}",
        "node(s) didn't match pod affinity rules",
    ),
    Case(
        "affinity by zone",
        add_term(pod_spec(), "podAffinity", term(ZONE, app="db")),
        [on(db=1), *TWO_NODES],
        [on(db=1), *TWO_ZONES],
        f"its affinity by {ZONE}",
        "node(s) didn't match pod affinity rules",
    ),
    Case(
        "anti-affinity by host",
        add_term(pod_spec(), "podAntiAffinity", term(HOST, app="web")),
        TWO_NODES,
        ONE_NODE,
        f"anti-affinity by {HOST}",
        "node(s) didn't match pod anti-affinity rules",
    ),
    Case(
        "anti-affinity by zone",
        add_term(pod_spec(), "podAntiAffinity", term(ZONE, app="web")),
        TWO_ZONES,
        TWO_NODES,
        f"anti-affinity by {ZONE}",
        "node(s) didn't match pod anti-affinity rules",
    ),
    Case(
        "spread by host",
        add_spread(pod_spec(), term(HOST, app="web")),
        TWO_NODES,
        ONE_NODE,
        f"spread by {HOST}",
        "node(s) didn't match pod topology spread constraints",
    ),
    Case(
        "spread by zone",
        add_spread(pod_spec(), term(ZONE, app="web")),
        TWO_ZONES,
        TWO_NODES,
        f"spread by {ZONE}",
        "node(s) didn't match pod topology spread constraints",
    ),
    Case(
        "spread by default policy",
        add_spread(pod_spec(), term(ZONE, app="web"), nodeAffinityPolicy="Honor"),
        TWO_ZONES,
        TWO_NODES,
        f"spread by {ZONE}",
        "node(s) didn't match pod topology spread constraints",
    ),
]

QUOTA = Case(
    "quota",
    pod_spec({GPU: 1}),
    [on("g2.large", web=1)],
    [on("g2.large", web=2)],
    f"requests.{GPU} in quota",
    f"exceeded quota: budget, requested: requests.{GPU}=1, used: requests.{GPU}=1, limited: requests.{GPU}=1",
    quota={f"requests.{GPU}": 1},
)

UNKNOWN_TO_KUBERNETES = [
    Case("part of a gang", pod_spec(), ONE_NODE, [on(web=1)], "placed only in part", gang="team"),
    Case("gang in two zones", pod_spec(), TWO_NODES, TWO_ZONES, "one zone", gang="team"),
    Case(
        "gang on two models",
        pod_spec({GPU: 1}),
        [on("g1.small", web=1), on("g1.small", web=1)],
        [on("g1.small", web=1), on("g2.large", web=1)],
        "one GPU model",
        gang="team",
    ),
    Case(
        "pool limit",
        pod_spec(),
        [on(pool="capped", web=1), on(web=1)],
        [on(pool="capped", web=1), on(pool="capped", web=1)],
        "over its limit",
    ),
]


def name_of(case: Case) -> str:
    return case.name


def stuck_pods(cluster: Cluster, case: Case, nodes: list[Manifest]) -> list[Counter[str]]:
    """For each pod that never binds, what its planned node has against it."""
    world = case.world()
    layout = world.layout(case.plan(nodes))
    others = len(layout.nodes + world.empty_nodes()) - 1
    elsewhere = Counter([TAINTED if pins_by_taint(world) else UNSELECTED] * others)
    elsewhere[TAINTED] += 1  # The marker's node.
    cluster.clear()
    return [reasons_in(message) - elsewhere for message in replay(cluster, world, layout).values()]


@pytest.mark.parametrize("case", SCHEDULED, ids=name_of)
def test_scheduler_refuses_only_the_broken_plan(cluster: Cluster, case: Case) -> None:
    assert stuck_pods(cluster, case, case.sound) == []
    stuck = stuck_pods(cluster, case, case.broken)
    assert stuck
    assert all(reasons == {case.reason: 1} for reasons in stuck), stuck


def test_api_server_refuses_only_the_plan_that_is_over_quota(cluster: Cluster) -> None:
    assert stuck_pods(cluster, QUOTA, QUOTA.sound) == []
    with pytest.raises(ApiError) as refused:
        stuck_pods(cluster, QUOTA, QUOTA.broken)
    assert refused.value.code == 403
    assert refused.value.message.endswith(QUOTA.reason)


@pytest.mark.parametrize("case", [*SCHEDULED, QUOTA, *UNKNOWN_TO_KUBERNETES], ids=name_of)
def test_verify_refuses_only_the_broken_plan(catalog: Path, case: Case) -> None:
    sound, broken = (
        poolwright.verify(case.plan(nodes), case.world().manifests(), catalog=catalog)
        for nodes in (case.sound, case.broken)
    )
    assert sound.feasible, sound.faults
    assert not broken.feasible
    assert any(case.fault in fault for fault in broken.faults), broken.faults
