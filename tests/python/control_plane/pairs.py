"""Seeded random clusters, and pods to try on their nodes. Many miss or fit by a single unit."""

import random

from . import manifests
from .hardware import ZONES
from .manifests import DISK, DONGLE, EFA, GPU, HOST, ZONE, Manifest

APPS = ("red", "green", "blue")
RANK = "example.com/rank"
EFFECTS = ("NoSchedule", "NoExecute", "PreferNoSchedule")
ADDRESSES = ("", "0.0.0.0", "192.0.2.1", "192.0.2.2")


def _quantities(amounts: dict[str, int]) -> dict[str, str]:
    return {
        resource: f"{amount}m" if resource == "cpu" else str(amount) for resource, amount in amounts.items()
    }


class Site:
    """Nodes with pods running on them, in two namespaces."""

    def __init__(self, seed: int) -> None:
        self._dice = random.Random(seed)
        self._spaces = [f"near-{seed}", f"far-{seed}"]
        self.namespaces = [manifests.namespace(name, side=name.partition("-")[0]) for name in self._spaces]
        self.nodes: list[Manifest] = []
        self.running: list[Manifest] = []
        self._room: dict[str, dict[str, int]] = {}
        # poolwright takes it that an empty node can always be had, so there is one.
        self._add_node("node-0", ZONES[0], 0)
        for number in range(1, 8):
            self._add_node(
                f"node-{number}", ZONES[number % 3] if number < 7 else "", self._dice.randint(1, 3)
            )

    def _add_node(self, name: str, zone: str, pods: int) -> None:
        dice = self._dice
        room = {
            "cpu": dice.randint(4000, 9000),
            "memory": dice.randint(2**33, 2**36),
            DISK: dice.randint(2**33, 2**37),
            GPU: dice.randint(3, 8),
            EFA: dice.randint(3, 4),
            DONGLE: dice.randint(3, 5),
        }
        labels = {HOST: name} | ({ZONE: zone} if zone else {})
        if dice.random() < 0.75:
            labels[RANK] = str(dice.randint(1, 3))
        taints = []
        if name in ("node-2", "node-5", "node-6"):  # The first two are the whole of a zone.
            taints = [{"key": "team", "value": dice.choice(APPS), "effect": dice.choice(EFFECTS)}]
        slots = pods + (dice.randint(0, 1) if name == "node-4" else dice.randint(1, 3))
        self.nodes.append(manifests.node(name, labels, _quantities(room) | {"pods": slots}, taints))
        for number in range(pods):
            used = {resource: dice.randint(0, left // 3) for resource, left in room.items()}
            room = {resource: left - used[resource] for resource, left in room.items()}
            self.running.append(manifests.bound(self._resident(f"{name}-pod-{number}", used), name))
        self._room[name] = room

    def _resident(self, name: str, amounts: dict[str, int]) -> Manifest:
        dice = self._dice
        spec = manifests.pod_spec(_quantities(amounts))
        if dice.random() < 0.6:
            spec["containers"][0]["ports"] = [self._port()]
        if dice.random() < 0.2:
            manifests.add_term(spec, "podAntiAffinity", manifests.term(dice.choice([HOST, ZONE]), loud="yes"))
        return manifests.pod(dice.choices(self._spaces, [4, 1])[0], name, {"app": dice.choice(APPS)}, spec)

    def _port(self) -> Manifest:
        dice = self._dice
        return manifests.host_port(80, dice.choice(["TCP", "TCP", "UDP"]), dice.choice(ADDRESSES))

    def probe(self, name: str, subject: str) -> Manifest:
        """A pod that is pinned to one of the nodes, and tries one of the `SUBJECTS` there."""
        dice = self._dice
        tainted = [node for node in self.nodes if node["spec"]["taints"]]
        node = dice.choice(tainted if subject == "taints" else self.nodes)
        spec = manifests.pod_spec(tolerations=list(map(manifests.toleration, node["spec"]["taints"])))
        pod = manifests.pod(self._spaces[0], name, {"app": dice.choice([*APPS, "new"])}, spec)
        SUBJECTS[subject](self, pod, node)
        return manifests.pinned(pod, node["metadata"]["name"])

    def _edge(self, node: Manifest) -> dict[str, int]:
        """All the room that is left of some resources, and half the time one unit more of one."""
        room = self._room[node["metadata"]["name"]]
        chosen = self._dice.sample(sorted(room), self._dice.randint(1, 3))
        amounts = {resource: room[resource] for resource in chosen}
        amounts[chosen[0]] += self._dice.randint(0, 1)
        return amounts

    def _ask_to_the_edge(self, pod: Manifest, node: Manifest) -> None:
        main = manifests.container("main", _quantities(self._edge(node)))
        if self._dice.random() < 0.5:
            del main["resources"]["requests"]  # The limits stand in.
        pod["spec"]["containers"] = [main]

    def _ask_with_helpers(self, pod: Manifest, node: Manifest) -> None:
        """The total is at the edge, by one of the ways in which containers add up."""
        total = self._edge(node)
        part = {resource: self._dice.randint(0, amount) for resource, amount in total.items()}
        rest = {resource: total[resource] - part[resource] for resource in total}
        sidecar = manifests.container("side", _quantities(part), restartPolicy="Always")
        helpers, main = self._dice.choice(
            [
                ([sidecar], rest),
                ([manifests.container("init", _quantities(total))], rest),
                ([sidecar, manifests.container("init", _quantities(rest))], {}),
                ([manifests.container("init", _quantities(total)), sidecar], {}),
            ]
        )
        pod["spec"] |= {
            "initContainers": helpers,
            "containers": [manifests.container("main", _quantities(main))],
        }

    def _tolerate(self, pod: Manifest, node: Manifest) -> None:
        dice = self._dice
        exact = manifests.toleration(node["spec"]["taints"][0])
        pod["spec"]["tolerations"] = dice.choice(
            [
                [],
                [exact | {"value": dice.choice(APPS)}],
                [exact | {"effect": dice.choice(["", *EFFECTS])}],
                [exact | {"key": "other"}],
                [{"key": dice.choice(["team", "other"]), "operator": "Exists"}],
                [{"operator": "Exists", "effect": dice.choice(EFFECTS)}],
            ]
        )

    def _select(self, pod: Manifest, _: Manifest) -> None:
        dice = self._dice

        def expression() -> Manifest:
            operator = dice.choice(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
            values = [] if "Exist" in operator else [str(dice.randint(1, 3))]
            return {"key": RANK, "operator": operator, "values": values}

        terms = [[expression() for _ in range(dice.randint(1, 2))] for _ in range(dice.randint(1, 2))]
        manifests.require_nodes(pod["spec"], terms)

    def _open_port(self, pod: Manifest, _: Manifest) -> None:
        ports = [self._port()]
        if self._dice.random() < 0.7:
            pod["spec"]["containers"][0]["ports"] = ports
        else:
            kind = self._dice.choice([{}, {"restartPolicy": "Always"}])
            pod["spec"]["initContainers"] = [manifests.container("helper", ports=ports, **kind)]

    def _term(self, pod: Manifest) -> Manifest:
        dice = self._dice
        app = dice.choice([pod["metadata"]["labels"]["app"], dice.choice(APPS)])
        made = manifests.term(dice.choice([HOST, ZONE]), app=app)
        if dice.random() < 0.25:
            expression = {
                "key": "app",
                "operator": dice.choice(["In", "NotIn"]),
                "values": dice.sample(APPS, 2),
            }
            made["labelSelector"] = {"matchExpressions": [expression]}
        return made

    def _scoped_term(self, pod: Manifest) -> Manifest:
        scopes = [
            {"namespaces": self._spaces[1:]},
            {"namespaceSelector": {}},
            {"namespaceSelector": {"matchLabels": {"side": "far"}}},
        ]
        return self._term(pod) | (self._dice.choice(scopes) if self._dice.random() < 0.4 else {})

    def _attract(self, pod: Manifest, _: Manifest) -> None:
        for _ in range(self._dice.choice([1, 1, 2])):
            manifests.add_term(pod["spec"], "podAffinity", self._scoped_term(pod))

    def _repel(self, pod: Manifest, _: Manifest) -> None:
        if self._dice.random() < 0.3:
            pod["metadata"]["labels"]["loud"] = "yes"  # The rule is then a running pod's.
        else:
            manifests.add_term(pod["spec"], "podAntiAffinity", self._scoped_term(pod))

    def _spread(self, pod: Manifest, _: Manifest) -> None:
        dice = self._dice
        fields = dice.choice([{}, {"minDomains": dice.randint(3, 4)}, {"nodeTaintsPolicy": "Honor"}])
        manifests.add_spread(pod["spec"], self._term(pod), dice.choice([1, 1, 1, 2]), **fields)


SUBJECTS = {
    "resources": Site._ask_to_the_edge,
    "init containers and sidecars": Site._ask_with_helpers,
    "taints": Site._tolerate,
    "node affinity": Site._select,
    "host ports": Site._open_port,
    "affinity": Site._attract,
    "anti-affinity": Site._repel,
    "spread": Site._spread,
}
