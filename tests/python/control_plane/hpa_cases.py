"""Seeded cases for the HPA controller: single syncs of any kind, and series of syncs on one metric."""

import datetime
import json
import os
import random
from dataclasses import dataclass, field
from fractions import Fraction

from . import manifests
from .manifests import Manifest
from .metrics_apis import CUSTOM, EXTERNAL, RESOURCE

CASES = int(os.environ.get("POOLWRIGHT_HPA_CASES", "96"))
LABELS = {"app": "target"}
TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "target"}
ANNOTATION = "autoscaling.alpha.kubernetes.io"

STEP_SECONDS = 2
STEPS = 5
# Each is a second or more from any whole number of steps.
SPANS = (1, 3, 5, 600)

# Of a value to its target: at rest, at the edges of each tolerance, and well outside.
RATIOS = "0 .05 .28 .3 .5 .65 .7 .89 .9 .95 1 1 1.05 1.1 1.11 1.2 1.35 1.5 1.7 2 3 7.3"
TOLERANCES = ("0", "0.05", "200m", "0.35", "0.7")


@dataclass
class Case:
    """What is in one namespace. A pod with a `deletionTimestamp` is deleted once it has been created."""

    namespace: str
    hpa: Manifest
    replicas: int
    status_replicas: int
    pods: list[Manifest] = field(default_factory=list)
    readings: list[Manifest] = field(default_factory=list)

    def target(self) -> Manifest:
        template = {"metadata": {"labels": LABELS}, "spec": manifests.pod_spec()}
        spec = {"replicas": self.replicas, "selector": {"matchLabels": LABELS}, "template": template}
        status = {"replicas": self.status_replicas}
        return manifests.manifest("apps/v1", "Deployment", "target", self.namespace, spec=spec, status=status)


def instant(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def hpa(namespace: str, spec: Manifest, version: str = "v2") -> Manifest:
    spec = {"scaleTargetRef": TARGET, **spec}
    return manifests.manifest(
        f"autoscaling/{version}", "HorizontalPodAutoscaler", "hpa", namespace, spec=spec
    )


def metric(source: str, name: str, aim: str, amount: object, **fields: object) -> Manifest:
    key = {"Utilization": "averageUtilization", "AverageValue": "averageValue", "Value": "value"}[aim]
    block = {"name": name} if source.endswith("Resource") else {"metric": {"name": name}}
    if source == "Object":
        block["describedObject"] = {"apiVersion": "v1", "kind": "Service", "name": "front"}
    target = {"type": aim, key: amount}
    return {"type": source, source[0].lower() + source[1:]: {**block, "target": target, **fields}}


def custom_value(namespace: str, kind: str, name: str, metric_name: str, value: str) -> Manifest:
    subject = {"apiVersion": "v1", "kind": kind, "namespace": namespace, "name": name}
    fields = {"describedObject": subject, "metric": {"name": metric_name}, "value": value}
    return {"apiVersion": CUSTOM, "kind": "MetricValue", **fields}


def external_value(name: str, value: str, **labels: str) -> Manifest:
    fields = {"metricName": name, "metricLabels": labels, "value": value}
    return {"apiVersion": EXTERNAL, "kind": "ExternalMetricValue", **fields}


def sample(namespace: str, pod: str, usage: dict[str, Manifest], taken: int, window: str = "30s") -> Manifest:
    containers = [{"name": name, "usage": amounts} for name, amounts in usage.items()]
    fields = {"timestamp": instant(taken), "window": window, "containers": containers}
    made = manifests.manifest(RESOURCE, "PodMetrics", pod, namespace, **fields)
    made["metadata"]["labels"] = LABELS  # The client drops samples that the selector does not pick.
    return made


def _as_first_version(entry: Manifest) -> Manifest:
    """A metric as the annotation of `autoscaling/v1` has it."""
    source, (key, block) = entry["type"], list(entry.items())[1]
    flat = {name: block[name] for name in ("name", "container") if name in block}
    for name, amount in block["target"].items():
        if name != "type":
            flat[f"target{name[0].upper()}{name[1:]}"] = amount
    if "metric" in block:
        flat["metricName"] = block["metric"]["name"]
    if "selector" in block.get("metric", {}):
        flat["metricSelector"] = block["metric"]["selector"]
    if source == "Object":
        flat["target"] = block["describedObject"]
        if "targetAverageValue" in flat:
            flat |= {"averageValue": flat.pop("targetAverageValue"), "targetValue": "1"}
    return {"type": source, key: flat}


class _Dice(random.Random):
    def chance(self, odds: float) -> bool:
        return self.random() < odds

    def one(self, *choices: object):
        return self.choice(choices)

    def rules(self, spans: tuple[int, ...], windows: tuple[int, ...]) -> Manifest:
        def policy() -> Manifest:
            kind, value = self.one(
                ("Pods", self.randint(1, 6)), ("Percent", self.one(10, 12, 34, 80, 90, 150))
            )
            return {"type": kind, "value": value, "periodSeconds": self.choice(spans)}

        odds = {
            "stabilizationWindowSeconds": (0.9, self.choice(windows)),
            "policies": (0.6, [policy() for _ in range(self.randint(1, 3))]),
            "selectPolicy": (0.4, self.one("Max", "Min", "Min", "Min", "Disabled")),
            "tolerance": (0.25, self.choice(TOLERANCES)),
        }
        return {key: value for key, (chance, value) in odds.items() if self.chance(chance)}


class _Single(_Dice):
    def __init__(self, seed: int, now: int) -> None:
        super().__init__(seed)
        self.now = now
        self.namespace = f"single-{seed}"
        self.trouble = self.one(0, 0.15, 0.15, 0.4)  # The odds of each thing that can be wrong with a pod.
        self.containers = ["main", *(name for name in ("log", "sidecar") if self.chance(0.3))]
        self.requests = {name: self.new_requests() for name in self.containers}
        self.pod_level = self.one({"cpu": "9"}, {"memory": "9Gi"}) if self.chance(0.12) else None
        self.percent = self.one(30, 50, 70, 80, 100, 150)
        self.load = {name: self.ratio() for name in ("cpu", "memory")}
        self.readings: list[Manifest] = []

    def ratio(self) -> Fraction:
        return Fraction(self.choice(RATIOS.split()))

    def new_requests(self) -> dict[str, int]:
        """In thousandths."""
        amounts = {
            "cpu": self.one(100, 250, 333, 1000, 2000),
            "memory": self.one(64, 500, 1024) * 2**20 * 1000,
        }
        return {name: amount * self.chance(0.97) for name, amount in amounts.items() if self.chance(0.96)}

    def amount(self, thousandths: Fraction) -> str:
        if self.chance(self.trouble):
            return f"{int(thousandths * Fraction(self.uniform(0.3, 1.7)) * 10**6)}n"
        return f"{int(thousandths)}m"

    def status(self) -> Manifest:
        if not self.chance(self.trouble * 1.5):
            started, ready, changed, phase = 3600, "True", 3500, "Running"
        else:
            started = self.one(20, 60, 200, 296, 299, 302, 3600, 3600)
            changed = max(self.one(started, started - 29, started - 30, started - 31, 5, 15, 29, 30, 31), 0)
            ready = self.one("True", "True", "False", "False", "Unknown", None)
            phase = self.one(*["Running"] * 6, "Pending", "Pending", "Failed", "Succeeded")
        status = {"phase": phase}
        if not self.chance(self.trouble / 8):
            status["startTime"] = instant(self.now - started)
        if ready:
            since = instant(self.now - changed)
            status["conditions"] = [{"type": "Ready", "status": ready, "lastTransitionTime": since}]
        return status

    def pod(self, name: str) -> Manifest:
        requests = dict(self.requests)
        if self.chance(self.trouble / 2):  # It is of an older template.
            requests = {one: self.new_requests() for one in self.one(self.containers, ["main"], ["old"])}
        spec = {"containers": [], "initContainers": [], "schedulerName": "none"}
        for one, amounts in requests.items():
            sizes = {resource: f"{amount}m" for resource, amount in amounts.items()}
            made = {"name": one, "image": "none", "resources": {self.one("requests", "limits"): sizes}}
            if one == "sidecar":
                spec["initContainers"].append(made | {"restartPolicy": "Always"})
            else:
                spec["containers"].append(made)
        if self.chance(0.15):
            spec["initContainers"].append(manifests.container("setup", self.one({}, {"cpu": 3})))
        if self.pod_level:
            spec["resources"] = {"requests": self.pod_level}
        pod = manifests.pod(self.namespace, name, LABELS, spec) | {"status": self.status()}
        if pod["status"]["phase"] == "Running" and self.chance(self.trouble / 3):
            spec["nodeName"] = "gone"  # A pod with no node would go at once.
            pod["metadata"]["deletionTimestamp"] = instant(self.now)
        if not self.chance(self.trouble):
            self.add_sample(name, requests)
        return pod

    def add_sample(self, pod: str, requests: dict[str, dict[str, int]]) -> None:
        usage = {
            one: {
                name: self.amount(amounts.get(name, 100) * load * self.percent / 100)
                for name, load in self.load.items()
                if not self.chance(self.trouble / 10)
            }
            for one, amounts in requests.items()
            if not self.chance(self.trouble / 10)
        }
        window = self.one("30s", "30s", "15s", "15.021s", "1m0.5s", "900ms")
        self.readings.append(sample(self.namespace, pod, usage, self.now - self.one(0, 0, 14), window))

    def resource_metric(self) -> Manifest:
        name = self.one("cpu", "cpu", "cpu", "memory")
        container = {"container": self.one(*self.containers * 4, "absent")} if self.chance(0.35) else {}
        source = "ContainerResource" if container else "Resource"
        if self.chance(0.65):
            return metric(source, name, "Utilization", self.percent, **container)
        target = (self.requests["main"].get(name) or 100) * self.percent // 100
        return metric(source, name, "AverageValue", f"{target}m", **container)

    def other_metric(self, source: str, name: str, pods: int, status_replicas: int) -> Manifest:
        aim = "AverageValue" if source == "Pods" else self.one("Value", "AverageValue")
        target = self.one(1, 100, 1000, 7000, 25_000, 10**9)
        made = metric(source, name, aim, f"{target}m")
        value = target * self.ratio() * (-1 if self.chance(0.04) else 1)
        if source == "Pods":
            self.readings += [
                custom_value(self.namespace, "Pod", f"p{number}", name, self.amount(value))
                for number in range(pods)
                if not self.chance(self.trouble)
            ]
            return made
        value *= max(status_replicas, 1) if aim == "AverageValue" else 1
        if self.chance(0.12):
            return made
        if source == "Object":
            self.readings.append(custom_value(self.namespace, "Service", "front", name, self.amount(value)))
            return made
        series = self.one(1, 1, 2, 3)
        self.readings += [external_value(name, self.amount(value / series), shard="a") for _ in range(series)]
        if self.chance(0.3):
            made["external"]["metric"]["selector"] = {"matchLabels": {"shard": "a"}}
            self.readings.append(external_value(name, "1k", shard="b"))
        return made

    def case(self) -> Case:
        replicas = self.one(0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 10)
        status_replicas = max(replicas + self.one(0, 0, 0, 0, 0, -2, -1, 1, 3), 0)
        count = max(status_replicas + self.one(0, 0, 0, 0, 0, -1, 1), 0)
        pods = [self.pod(f"p{number}") for number in range(count)]
        sources = self.choices(
            ("Resource", "Pods", "Object", "External"), (3, 1, 1, 1), k=self.one(1, 1, 2, 3)
        )
        metrics = [
            self.resource_metric()
            if source == "Resource"
            else self.other_metric(source, f"m{number}", count, status_replicas)
            for number, source in enumerate(sources)
        ]
        spec = {"maxReplicas": self.one(100, 100, 100, 100, 4, 8, max(2 * replicas, 4), replicas + 4)}
        if {"Object", "External"} & set(sources) and self.chance(0.7 if replicas == 0 else 0.15):
            spec["minReplicas"] = 0
        elif self.chance(0.4):
            spec["minReplicas"] = self.one(1, 1, 2, 2, 3)
        if self.chance(0.96) or spec.get("minReplicas") == 0:
            spec["metrics"] = metrics
        if self.chance(0.75):
            down = self.rules((15, 60), (0,)) if self.chance(0.5) else {"stabilizationWindowSeconds": 0}
            up = {"scaleUp": self.rules((15, 60), (0, 0, 0, 60))} if self.chance(0.5) else {}
            spec["behavior"] = {"scaleDown": down, **up}
        made = self.first_version(spec) if self.chance(0.15) else hpa(self.namespace, spec)
        return Case(self.namespace, made, replicas, status_replicas, pods, self.readings)

    def first_version(self, spec: Manifest) -> Manifest:
        kept = {"metrics": [*map(_as_first_version, spec.pop("metrics", []))]}
        if "behavior" in spec:
            policies = [{"type": "Pods", "value": 3, "periodSeconds": 15}]  # An annotation gets no defaults.
            kept["behavior"] = {
                key: {"policies": policies} | one for key, one in spec.pop("behavior").items()
            }
        if self.chance(0.4):
            spec["targetCPUUtilizationPercentage"] = self.percent
        if not kept["metrics"]:
            spec.pop("minReplicas", None)
        made = hpa(self.namespace, spec, "v1")
        made["metadata"]["annotations"] = {
            f"{ANNOTATION}/{key}": json.dumps(one) for key, one in kept.items()
        }
        return made


def single(seed: int, now: int) -> Case:
    return _Single(seed, now).case()


def series(seed: int) -> Manifest:
    """The `input` of a recorded case with `syncs`."""
    dice = _Dice(f"series {seed}")
    spec = {
        "minReplicas": dice.one(1, 1, 3),
        "maxReplicas": dice.one(12, 30, 100),
        "metrics": [metric("External", "queue", "AverageValue", "10")],
    }
    if dice.chance(0.85):
        windows = {"scaleUp": (0, 0, 0, 3, 5), "scaleDown": (0, 0, 1, 3, 5)}
        spec["behavior"] = {key: dice.rules(SPANS, one) for key, one in windows.items() if dice.chance(0.85)}
    replicas = dice.one(1, 2, 5, 10, 10, 25)
    syncs = [
        {
            "atSeconds": step * STEP_SECONDS,
            "externalMetrics": {"queue": [str(dice.one(0, 15, 40, 70, 105, 180, 500))] * dice.chance(0.92)},
        }
        for step in range(STEPS)
    ]
    return {"hpaSpec": spec, "specReplicas": replicas, "statusReplicas": replicas, "syncs": syncs}
