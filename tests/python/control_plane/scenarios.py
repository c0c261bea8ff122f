"""Seeded random scenarios. One feature can be left out with all else equal, to see whether it mattered."""

import os
import random

from . import manifests
from .hardware import ZONES, Pool
from .manifests import DISK, DONGLE, EFA, GPU, HOST, NEURON, POOL, TYPE, ZONE, Manifest
from .world import Workload, World

SEEDS = range(max(32, int(os.environ.get("POOLWRIGHT_SCENARIOS", "0"))))

FEATURES = (
    "gangs",
    "affinity by host",
    "affinity by zone",
    "anti-affinity by host",
    "anti-affinity by zone",
    "spread by host",
    "spread by zone",
    "selectors across workloads",
    "minDomains",
    "node affinity",
    "spread over the selected zones",
    "host ports",
    "host addresses",
    "port protocols",
    "a DaemonSet's port",
    "ephemeral storage",
    "EFA",
    "Neuron",
    "a resource of existing nodes",
    "init containers",
    "sidecars",
    "taints",
    "quota",
    "LimitRange",
    "pool limits",
    "priorities",
    "existing nodes",
    "running pods",
)

GPU_TAINT = {"key": GPU, "value": "true", "effect": "NoSchedule"}
CAPPED_TAINT = {"key": "example.com/capped", "value": "true", "effect": "NoExecute"}
TIERS = ("front", "back")


class _Generator:
    def __init__(self, seed: int, without: str) -> None:
        self.seed = seed
        self.without = without
        self.by_selection = seed % 4 == 1  # Its spreads have the default `nodeAffinityPolicy`.
        self.team, self.lab, self.system = (f"{name}-{seed}" for name in ("team", "lab", "system"))
        self.services = [f"web{k}" for k in range(self.dice("services").randint(3, 5))]

    def dice(self, *subject: object) -> random.Random:
        """Each choice has a stream of its own, so that leaving one out moves no other."""
        return random.Random(repr((self.seed, *subject)))

    def maybe(self, feature: str, chance: float, subject: object = "") -> random.Random | None:
        if feature not in FEATURES:
            raise ValueError(feature)
        dice = self.dice(feature, subject)
        return dice if dice.random() < chance and feature != self.without else None

    def world(self) -> World:
        workloads = [*map(self.service, self.services), *self.training(), *self.rivals(), *self.tenants()]
        world = World(self.pools(), workloads, self.policies(), self.daemons())
        if dice := self.maybe("existing nodes", 0.55):
            world.nodes = [self.old_node(world, k) for k in range(dice.randint(2, 4))]
            if self.maybe("running pods", 0.9):
                self.start_pods(world)
        return world

    def pools(self) -> list[Pool]:
        dice = self.dice("pools")
        zones = ZONES[: dice.choice([2, 3, 3])]
        taints = (GPU_TAINT,) if self.maybe("taints", 0.8) else ()
        devices = ("g1.small", "g2.large", "p1.large", "inf1.small")
        gpu_limit = self.maybe("pool limits", 0.4, "gpu")
        limit = self.maybe("pool limits", 0.9, "capped")
        return [
            Pool("general", ("c1.small", "c1.large"), zones),
            Pool(
                "gpu", devices, zones[:2], taints, {GPU: gpu_limit.randint(4, 12)} if gpu_limit else {}, 100
            ),
            Pool(
                "capped",
                ("c1.small", "c1.large"),
                zones,
                (CAPPED_TAINT,),
                limit.choice([{"cpu": 4}, {"cpu": 10}, {"nodes": 1}]) if limit else {},
            ),
        ]

    def policies(self) -> list[Manifest]:
        made = [manifests.namespace(name) for name in (self.team, self.lab, self.system)]
        made.append(manifests.manifest("scheduling.k8s.io/v1", "PriorityClass", "urgent", value=1000))
        if dice := self.maybe("quota", 0.8):
            keys = {
                "requests.cpu": f"{dice.randrange(2000, 6000, 250)}m",
                "limits.memory": f"{dice.randint(4, 12)}Gi",
                f"requests.{GPU}": dice.randint(1, 3),
                "pods": dice.randint(3, 6),
            }
            made.append(manifests.quota(self.lab, dict(dice.sample(sorted(keys.items()), 2))))
        if dice := self.maybe("LimitRange", 0.7):
            limit = {
                "type": "Container",
                "defaultRequest": {"cpu": dice.choice(["400m", "900m"]), "memory": "512Mi"},
                "default": {"cpu": "1", "memory": dice.choice(["1Gi", "1536Mi"])},
                "max": {"cpu": dice.choice(["1", "4", "4"])},
            }
            made.append(manifests.manifest("v1", "LimitRange", "sizes", self.lab, spec={"limits": [limit]}))
        return made

    def daemons(self) -> list[Workload]:
        tolerations = [manifests.toleration(taint) for taint in (GPU_TAINT, CAPPED_TAINT)]
        logs = manifests.pod_spec({"cpu": "250m", "memory": "256Mi"}, tolerations=tolerations)
        proxy = manifests.pod_spec(
            {"memory": "128Mi"}, nodeSelector={TYPE: "c1.small"}, tolerations=tolerations
        )
        if self.maybe("a DaemonSet's port", 0.6):
            proxy["containers"][0]["ports"] = [manifests.host_port(8080)]
        specs = self.dice("daemons").choice(
            [{"logs": logs}, {"proxy": proxy}, {"logs": logs, "proxy": proxy}]
        )
        return [Workload(self.system, name, 0, spec, kind="DaemonSet") for name, spec in specs.items()]

    def service(self, name: str) -> Workload:
        dice = self.dice("service", name)
        amounts = {
            "cpu": f"{dice.choice([125, 250, 500, 875])}m",
            "memory": f"{dice.choice([256, 1024, 2944])}Mi",
        }
        if disk := self.maybe("ephemeral storage", 0.2, name):
            amounts[DISK] = disk.choice(["6Gi", "8704Mi", "8705Mi", "17Gi"])
        if self.maybe("a resource of existing nodes", 0.06, name):
            amounts[DONGLE] = "1"
        tolerations = [manifests.toleration(GPU_TAINT)] if dice.random() < 0.2 else []
        spec = manifests.pod_spec(amounts, tolerations=tolerations)
        if avoid := self.maybe("node affinity", 0.8 if self.by_selection else 0.1, name):
            rule = {"key": ZONE, "operator": "NotIn", "values": [avoid.choice(ZONES)]}
            manifests.require_nodes(spec, [[rule]])
        self.add_helpers(name, spec)
        self.add_port(name, spec)
        self.add_topology(name, spec)
        return Workload(self.team, name, dice.randint(2, 6), spec, {"tier": self.tier_of(name)})

    def tier_of(self, name: str) -> str:
        return self.dice("tier", name).choice(TIERS)

    def add_helpers(self, name: str, spec: Manifest) -> None:
        helpers = []
        if dice := self.maybe("init containers", 0.25, name):
            helpers.append(manifests.container("fetch", {"cpu": dice.choice(["875m", "1500m"])}))
        if dice := self.maybe("sidecars", 0.25, name):
            sidecar = manifests.container("mesh", {"cpu": "375m", "memory": "512Mi"}, restartPolicy="Always")
            helpers.insert(
                dice.randint(0, 1), sidecar
            )  # An init container runs beside the sidecars before it.
        spec["initContainers"] = helpers

    def add_port(self, name: str, spec: Manifest) -> None:
        # A clash takes two, so ports come mostly in a few scenarios.
        if self.maybe("host ports", 0.9 if self.seed % 4 == 0 else 0.15, name):
            address = self.maybe("host addresses", 0.6, name)
            protocol = "UDP" if self.maybe("port protocols", 0.3, name) else "TCP"
            port = manifests.host_port(8080, protocol, f"192.0.2.{address.randint(1, 3)}" if address else "")
            spec["containers"][0]["ports"] = [port]

    def term(self, feature: str, name: str, key: str, across: float) -> Manifest:
        if dice := self.maybe("selectors across workloads", across, (feature, name)):
            labels = dice.choice([{"tier": dice.choice(TIERS)}, {"app": dice.choice(self.services)}])
            return manifests.term(key, **labels)
        return manifests.term(key, app=name)

    def add_topology(self, name: str, spec: Manifest) -> None:
        by_zone = 0.7 if self.by_selection else 0.3
        for where, key in (("host", HOST), ("zone", ZONE)):
            if self.maybe(feature := f"affinity by {where}", 0.15, name):
                manifests.add_term(spec, "podAffinity", self.term(feature, name, key, 0.7))
            if self.maybe(feature := f"anti-affinity by {where}", 0.15 if key == HOST else 0.08, name):
                manifests.add_term(spec, "podAntiAffinity", self.term(feature, name, key, 0.5))
            if dice := self.maybe(feature := f"spread by {where}", 0.2 if key == HOST else by_zone, name):
                many = key == ZONE and self.maybe("minDomains", 0.3, name)
                fields = {"minDomains": many.randint(3, 4)} if many else {}
                if self.by_selection and self.maybe("spread over the selected zones", 1):
                    fields["nodeAffinityPolicy"] = "Honor"
                manifests.add_spread(
                    spec, self.term(feature, name, key, 0.4), dice.choice([1, 1, 2]), **fields
                )

    def training(self) -> list[Workload]:
        """Up to two jobs, each of workers and perhaps a launcher."""
        made = []
        for job in ("llama", "bert")[: self.dice("jobs").randint(1, 2)]:
            dice = self.dice("job", job)
            amounts = {"cpu": dice.randint(1, 3), "memory": "8Gi", GPU: dice.choice([1, 1, 2])}
            if self.maybe("EFA", 0.3, job):
                amounts[EFA] = 1
            if self.maybe("ephemeral storage", 0.2, job):
                amounts[DISK] = "45Gi"
            gang = job if self.maybe("gangs", 0.8, job) else ""
            spec = manifests.pod_spec(amounts, tolerations=[manifests.toleration(GPU_TAINT)])
            made.append(Workload(self.team, job, dice.randint(2, 6), spec, kind="Job", gang=gang))
            if dice.random() < 0.5:
                spec = manifests.pod_spec({"cpu": "500m"})
                made.append(Workload(self.team, f"{job}-launcher", 1, spec, kind="Job", gang=gang))
        if (dice := self.dice("inference")).random() < 0.25:
            amounts = {NEURON: 1} if self.maybe("Neuron", 1) else {}
            spec = manifests.pod_spec(amounts, tolerations=[manifests.toleration(GPU_TAINT)])
            made.append(Workload(self.team, "infer", dice.randint(1, 3), spec))
        return made

    def rivals(self) -> list[Workload]:
        """Two that differ only in priority, and want more than their pool may have."""
        dice = self.dice("rivals")
        if dice.random() < 0.5:
            return []
        tolerations = [manifests.toleration(CAPPED_TAINT)]
        spec = manifests.pod_spec({"cpu": "1750m"}, nodeSelector={POOL: "capped"}, tolerations=tolerations)
        urgent = spec | ({"priorityClassName": "urgent"} if self.maybe("priorities", 1) else {})
        return [
            Workload(self.team, "idle", dice.randint(2, 3), spec),
            Workload(self.team, "urgent", dice.randint(2, 4), urgent),
        ]

    def tenants(self) -> list[Workload]:
        """Those of the namespace that has policies."""
        dice = self.dice("tenants")
        tolerations = [manifests.toleration(GPU_TAINT)]
        specs = {
            "bare": manifests.pod_spec(),
            "etl": manifests.pod_spec({"cpu": dice.choice(["750m", "1"]), "memory": "1536Mi"}),
            "notebook": manifests.pod_spec(
                {"cpu": "1500m", "memory": "2Gi", GPU: 1}, tolerations=tolerations
            ),
        }
        return [
            Workload(self.lab, name, dice.randint(2, 4), specs[name])
            for name in dice.sample(sorted(specs), 2)
        ]

    def old_node(self, world: World, number: int) -> Manifest:
        dice = self.dice("node", number)
        pool = dice.choices(world.pools, [6, 3, 1])[0]
        node = pool.node(f"old-{number}", dice.choice(pool.types[:2]), dice.choice(pool.zones))
        for amounts in ("capacity", "allocatable"):
            node["status"][amounts][DONGLE] = str(number % 3)
        if dice.random() < 0.2:  # It has no price, so a repacking must leave its pods where they are.
            node["metadata"]["labels"][TYPE] = "own.metal"
        return node

    def start_pods(self, world: World) -> None:
        """With no heed to their rules: those do not bind running pods, so a plan must cope with any start."""
        for workload in world.workloads:
            dice = self.dice("running", workload.name)
            needs_gpu = GPU in workload.spec["containers"][0]["resources"]["limits"]
            pool = "gpu" if needs_gpu else "general"
            hosts = [
                node["metadata"]["name"] for node in world.nodes if node["metadata"]["labels"][POOL] == pool
            ]
            # One pod of the others is within any quota, and leaves a gang in one zone.
            most = 2 if workload.name in self.services else int(workload.name in ("llama", "etl"))
            for number in range(dice.randint(0, most) if hosts else 0):
                pod = workload.pod(f"{workload.name}-old-{number}")
                world.running.append(manifests.bound(pod, dice.choice(hosts)))


def scenario(seed: int, without: str = "") -> World:
    return _Generator(seed, without).world()
