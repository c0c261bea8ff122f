"""Replays the recorded decisions of a real HPA controller through `poolwright.decide`."""

import copy
import datetime
import json
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import poolwright as pw
from recorded_values import Json, differences, manifest, value_of

NOW = 1_800_000_000
LABELS = {"app": "target"}
# The mean that the controller reports over no replicas: infinity as a Go integer. We report none.
OVER_ZERO = (Fraction(-(2**63), 1000), Fraction(2**63 - 1, 1000))
NO_READINGS = {"pods": [], "objectMetrics": {}, "externalMetrics": {}}


def ago(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(NOW - seconds, datetime.timezone.utc).strftime(
        "%Y-%m-%dT%H:%M:%SZ"
    )


def stored_spec(spec: Json, answered_by: str) -> Json:
    """An API server older than 1.35 drops `tolerance`, so its controller never sees it."""
    spec = copy.deepcopy(spec)
    version = re.search(r"v1\.(\d+)", answered_by)
    if version and int(version[1]) < 35:
        for rules in (spec.get("behavior") or {}).values():
            (rules or {}).pop("tolerance", None)
    return {**spec, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "target"}}


def pod_of(name: str, given: Json) -> Json:
    containers = [
        {"name": container, "resources": {"requests": requests}}
        for container, requests in (given.get("requests") or {"main": {}}).items()
    ]
    status: Json = {"phase": given.get("phase", "Running")}
    if given.get("startedSecondsAgo") is not None:
        status["startTime"] = ago(given["startedSecondsAgo"])
    if given.get("ready") is not None:
        changed = given.get("readyChangedSecondsAgo")
        status["conditions"] = [
            {
                "type": "Ready",
                "status": str(given["ready"]),
                "lastTransitionTime": None if changed is None else ago(changed),
            }
        ]
    pod = manifest("Pod", name, spec={"containers": containers}, status=status)
    pod["metadata"].update(labels=LABELS, deletionTimestamp=ago(1) if given.get("deleting") else None)
    return pod


def readings_of(spec: Json, given: Json, now: float) -> Iterator[Json]:
    def custom(kind: str, name: str, metric: str, value: object) -> Json:
        return {"describedObject": {"kind": kind, "name": name}, "metric": {"name": metric}, "value": value}

    values = []
    for number, pod in enumerate(given.get("pods", [])):
        values += [custom("Pod", f"p{number}", *one) for one in pod.get("metrics", {}).items()]
        if "usage" in pod:
            containers = [{"name": name, "usage": usage} for name, usage in pod["usage"].items()]
            sample = {"timestamp": ago(NOW - now), "window": "30s", "containers": containers}
            yield manifest("PodMetrics", f"p{number}", "metrics.k8s.io/v1beta1", **sample)
    for source in (metric["object"] for metric in spec.get("metrics") or [] if metric["type"] == "Object"):
        subject, name = source["describedObject"], source["metric"]["name"]
        if name in given.get("objectMetrics", {}):
            values.append(custom(subject["kind"], subject["name"], name, given["objectMetrics"][name]))
    yield {"kind": "MetricValueList", "apiVersion": "custom.metrics.k8s.io/v1beta2", "items": values}
    series = [
        {"metricName": name, "value": value}
        for name, each in given.get("externalMetrics", {}).items()
        for value in each
    ]
    yield {
        "kind": "ExternalMetricValueList",
        "apiVersion": "external.metrics.k8s.io/v1beta1",
        "items": series,
    }


def sync(spec: Json, scale: tuple[int, int], given: Json, at: float, state: Any) -> pw.Decision:
    template = {"metadata": {"labels": LABELS}, "spec": {"containers": [{"name": "main"}]}}
    target = {"replicas": scale[0], "selector": {"matchLabels": LABELS}, "template": template}
    return pw.decide(
        manifest("HorizontalPodAutoscaler", "hpa", "autoscaling/v2", spec=spec),
        manifest("Deployment", "target", "apps/v1", spec=target, status={"replicas": scale[1]}),
        [pod_of(f"p{number}", pod) for number, pod in enumerate(given.get("pods", []))],
        readings_of(spec, given, NOW + at),
        autoscaler="hpa",
        now=NOW + at,
        state=state,
    )


def status_of(metric: Json) -> Json | None:
    found = {
        "value": metric["value"],
        "averageValue": metric["average_value"],
        "averageUtilization": metric["average_utilization"],
    }
    return (
        None
        if metric["failure"]
        else {key: value_of(value) for key, value in found.items() if value is not None}
    )


def answer_differences(label: str, decision: pw.Decision, conditions: Json, answer: Json) -> Iterator[str]:
    yield from differences(f"{label}replicas", decision.scalers[0].replicas, answer["replicas"])
    yield from differences(f"{label}conditions", conditions, answer.get("conditions", conditions))
    if "currentMetrics" in answer:
        metrics = json.loads(decision.to_json(), parse_float=str, parse_int=str)["scalers"][0]["metrics"]
        recorded = [
            one
            and {key: read for key, value in one.items() if (read := value_of(str(value))) not in OVER_ZERO}
            for one in answer["currentMetrics"] or []
        ]
        yield from differences(f"{label}metrics", [*map(status_of, metrics)], recorded)


def replay_hpa(case: Json) -> Iterator[str]:
    given, answer = case["input"], case["expected"]
    spec = stored_spec(given["hpaSpec"], case.get("answered_by", ""))
    scale = (given["specReplicas"], given["statusReplicas"])
    if "syncs" not in given:
        decision = sync(spec, scale, given, 0, {})
        yield from answer_differences("", decision, dict(decision.scalers[0].conditions), answer)
        return
    steps = [*zip(given["syncs"], answer["syncs"], strict=True)]
    # The controller meets the HPA before any metric answers, and then brings the target within its bounds.
    steps.insert(0, ({"atSeconds": 0, **NO_READINGS}, None))
    state: Any = {}
    conditions: Json = {}
    for step, recorded in steps:
        decision = sync(spec, scale, {**given, **step}, step["atSeconds"], state)
        state, replicas = decision.state, decision.scalers[0].replicas
        conditions.update(decision.scalers[0].conditions)  # A status keeps those that a sync does not set.
        if recorded is not None:
            yield from answer_differences(f"at {step['atSeconds']}s, ", decision, conditions, recorded)
        scale = (replicas, scale[1] if recorded is None else replicas)
