"""HPAs at the edges of what the API server accepts. Which side each is on is left to the server."""

import json

from .hpa_cases import ANNOTATION, TARGET, hpa, metric
from .manifests import Manifest

AMOUNTS = {"averageUtilization": 50, "averageValue": "1", "value": "1"}
SOURCES = {
    "Resource": {},
    "ContainerResource": {"container": "main"},
    "Pods": {},
    "Object": {},
    "External": {},
}
QUEUE = metric("External", "queue", "Value", "1")
CPU = metric("Resource", "cpu", "Utilization", 50)
POLICY = {"type": "Pods", "value": 1, "periodSeconds": 15}


def with_target(source: str, target: Manifest | None) -> Manifest:
    return metric(source, "cpu", "Value", "1", target=target, **SOURCES[source])


def _targets() -> dict[str, Manifest]:
    """Every source and type with every set of amounts, and each amount at its least."""
    sets = [[key for bit, key in enumerate(AMOUNTS) if mask >> bit & 1] for mask in range(8)]
    targets = [
        {"type": aim, **{key: AMOUNTS[key] for key in keys}}
        for aim in ("Utilization", "AverageValue", "Value")
        for keys in sets
    ]
    targets += [
        {"type": "AverageValue", "averageValue": "1", key: amount}
        for key in AMOUNTS
        for amount in (0, -1, 1.5, "50", "50%", "1n", "1e3", "")
    ]
    targets += [None, {"averageValue": "1"}, {"type": "average", "averageValue": "1"}]
    return {
        f"{source} {json.dumps(one)}": {"metrics": [with_target(source, one)]}
        for source in SOURCES
        for one in targets
    }


def _others() -> list[Manifest]:
    names = ("", ".", "..", "a/b", "a%b", "A b", "a|b")
    selectors = (
        {"matchLabels": {"a b": "c d"}},
        {"matchExpressions": [{"key": "a", "operator": "In", "values": []}]},
        {"matchExpressions": [{"key": "a", "operator": "Near"}]},
    )
    metrics = [
        None,
        {},
        {"type": "Resource"},
        {"resource": CPU["resource"]},
        CPU | {"type": "resource"},
        CPU | {"type": "External"},
        CPU | QUEUE,
        *(metric("Resource", name, "Utilization", 50) for name in ("", "gpu", "nvidia.com/gpu")),
        *(
            metric("ContainerResource", name, "Utilization", 50, container="main")
            for name in ("", "gpu", "pods", "ephemeral-storage", "hugepages-2Mi", "nvidia.com/gpu")
        ),
        *(
            metric("ContainerResource", "cpu", "Utilization", 50, container=name)
            for name in ("", "A_b", "a.b")
        ),
        *(metric(source, name, "AverageValue", "1") for source in ("Pods", "External") for name in names),
        *(metric("Object", "m", "Value", "1", describedObject=TARGET | {"name": name}) for name in names),
        metric("Object", "m", "Value", "1", describedObject={"name": "front"}),
        metric("Object", "m", "Value", "1", describedObject={"kind": "Service", "name": "front"}),
        *(metric("External", "", "Value", "1", metric={"name": "m", "selector": one}) for one in selectors),
    ]
    rules = [
        None,
        {},
        *({"stabilizationWindowSeconds": one} for one in (-1, 0, 3600, 3601, "60", None)),
        *({"selectPolicy": one} for one in ("", "max", "Disabled", None)),
        *({"tolerance": one} for one in (0, -0.1, "-1m", 0.05, 2, "5%")),
        *({"policies": one} for one in ([], None, [{}], [None])),
        {"policies": [], "selectPolicy": "Disabled"},
        *({"policies": [POLICY | {"value": one}]} for one in (-1, 0, 2**31 - 1, 2**31, None)),
        *({"policies": [POLICY | {"periodSeconds": one}]} for one in (0, 1, 1800, 1801, None)),
        *({"policies": [POLICY | {"type": one}]} for one in ("", "pods", "Percent")),
    ]
    return [
        *({"maxReplicas": one} for one in (None, -1, 0, 1, 2**31 - 1, 2**31, 2.5, "3")),
        *({"minReplicas": one} for one in (None, -1, 0, 10, 11)),
        *({"minReplicas": 0, "metrics": one} for one in ([CPU], [QUEUE], [CPU, QUEUE])),
        {"minReplicas": 0, "maxReplicas": 0, "metrics": [QUEUE]},
        *({"scaleTargetRef": TARGET | {key: name}} for key in ("kind", "name") for name in names),
        *({"scaleTargetRef": TARGET | {"apiVersion": one}} for one in (None, "v1", "apps", "apps/", "a/b/c")),
        {"scaleTargetRef": {"kind": "ReplicationController", "name": "target"}},
        {"scaleTargetRef": None},
        *({"metrics": one} for one in (None, [], [CPU, CPU])),
        *({"metrics": [one]} for one in metrics),
        *({"behavior": {key: one}} for key in ("scaleUp", "scaleDown") for one in rules),
    ]


def specs() -> dict[str, Manifest]:
    """By a description."""
    changes = _targets() | {json.dumps(one): one for one in _others()}
    made = {name: hpa("default", {"maxReplicas": 10} | one) for name, one in changes.items()}
    for percent in (None, -1, 0, 1, 500):
        spec = {"maxReplicas": 10, "targetCPUUtilizationPercentage": percent}
        made[f"v1 at {percent}%"] = hpa("default", spec, "v1")
    kept = [
        *(("metrics", one) for one in ("[", "{}", "[]", "null", '[{"type": "Pods"}]')),
        *(("behavior", one) for one in ("{", "{}", "[]", '{"ScaleUp": {"Policies": []}}', '{"ScaleUp": {}}')),
        ("behavior", json.dumps({"ScaleUp": {"Policies": [POLICY]}})),
    ]
    for key, text in kept:
        one = made[f"v1 with {key} {text}"] = hpa("default", {"maxReplicas": 10}, "v1")
        one["metadata"]["annotations"] = {f"{ANNOTATION}/{key}": text}
    return made
