"""Has the real HPA controller sync, and records what it did in the form of `recorded_hpa.py`."""

import contextlib
import datetime
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from . import hpa_cases, manifests
from .api import Api, collection, path_of, wait_for
from .hpa_cases import Case, metric
from .manifests import Manifest
from .metrics_apis import Gate, MetricsApis

HPAS = "/apis/autoscaling/v2/horizontalpodautoscalers"


@dataclass
class FirstSync:
    case: Case
    pods: list[Manifest]  # As the API server has them.
    answer: Manifest
    seconds: range  # The controller read its clock in one of these.


def _hpa_path(namespace: str) -> str:
    return path_of(hpa_cases.hpa(namespace, {}))


def _reasons(status: Manifest) -> dict[str, str]:
    return {one["type"]: one["reason"] for one in status.get("conditions", [])}


def _current(entry: Manifest) -> Manifest | None:
    return next((block["current"] for key, block in entry.items() if key != "type"), None)


def _set_status(api: Api, one: Manifest) -> None:
    api.call("PATCH", f"{path_of(one)}/status", {"status": one["status"]})


def _set_up(api: Api, apis: MetricsApis, case: Case) -> None:
    """All but the HPA."""
    apis.readings[case.namespace] = case.readings
    api.create(manifests.namespace(case.namespace))
    for one in (case.target(), *case.pods):
        api.create(one)
        _set_status(api, one)
        if "deletionTimestamp" in one["metadata"]:
            api.call("DELETE", path_of(one))


def _pods_path(case: Case) -> str:
    return collection(manifests.pod(case.namespace, "", {}, {}))


def catch_up(api: Api, apis: MetricsApis) -> None:
    """Returns once the controller reaches the three APIs and knows every pod. It learns of pods in order."""
    name = f"marker-{uuid.uuid4().hex}"
    pod = manifests.pod(name, "p", hpa_cases.LABELS, manifests.pod_spec(schedulerName="none"))
    metrics = [metric(source, "memory", "AverageValue", "1") for source in ("Resource", "Pods", "External")]
    readings = [
        hpa_cases.sample(name, "p", {"main": {"memory": "1"}}, 1),
        hpa_cases.custom_value(name, "Pod", "p", "memory", "1"),
        hpa_cases.external_value("memory", "1"),
    ]
    hpa = hpa_cases.hpa(name, {"maxReplicas": 1, "metrics": metrics})
    case = Case(name, hpa, 1, 1, [pod | {"status": {"phase": "Running"}}], readings)
    _set_up(api, apis, case)
    api.create(hpa)

    def has_read_all() -> bool:
        found = api.get(path_of(hpa))["status"].get("currentMetrics")
        return bool(found) and all(map(_current, found))

    wait_for("the HPA controller", has_read_all)
    api.delete(path_of(hpa))
    api.delete(_pods_path(case))


def _first_statuses(api: Api, cases: Sequence[Case]) -> Iterator[tuple[str, Manifest]]:
    version = api.get(HPAS)["metadata"]["resourceVersion"]
    for case in cases:
        api.create(case.hpa)
    left = {case.namespace for case in cases}
    with contextlib.closing(api.changes(HPAS, version)) as changes:
        while left:
            hpa = next(changes)
            if (namespace := hpa["metadata"]["namespace"]) in left and hpa["status"].get("conditions"):
                left.remove(namespace)
                api.delete(_hpa_path(namespace))
                yield namespace, hpa["status"]


def first_syncs(api: Api, apis: MetricsApis, cases: Sequence[Case]) -> Iterator[FirstSync]:
    for case in cases:
        _set_up(api, apis, case)
    catch_up(api, apis)
    statuses = dict(_first_statuses(api, cases))
    for case in cases:
        status = statuses[case.namespace]
        reasons = _reasons(status)
        rescaled = reasons["AbleToScale"] == "SucceededRescale"
        answer = {
            "replicas": status["desiredReplicas"] if rescaled else case.replicas,
            "conditions": reasons,
            "currentMetrics": [*map(_current, status.get("currentMetrics") or [])],
        }
        # One condition is set before the metrics are read, and one after.
        times = [
            int(datetime.datetime.strptime(one["lastTransitionTime"], "%Y-%m-%dT%H:%M:%S%z").timestamp())
            for one in status["conditions"]
        ]
        pods = [{"apiVersion": "v1", "kind": "Pod", **one} for one in api.get(_pods_path(case))["items"]]
        api.delete(_pods_path(case))
        yield FirstSync(case, pods, answer, range(min(times), max(times) + 1))


def _syncs(api: Api, gate: Gate, case: Case, steps: list[Manifest]) -> Iterator[Manifest]:
    start = time.monotonic()
    api.create(case.hpa)
    gate.wait()
    for step in steps:
        time.sleep(max(start + step["atSeconds"] - time.monotonic(), 0))
        values = step["externalMetrics"].items()
        version = api.get(path_of(case.hpa))["metadata"]["resourceVersion"]
        gate.readings.put([hpa_cases.external_value(name, one) for name, each in values for one in each])
        gate.wait()  # The next sync has begun, so that one is over.
        if time.monotonic() - start - step["atSeconds"] >= 1:
            return  # It may have been on either side of the edge of a window.
        hpa = api.get(path_of(case.hpa))
        case.status_replicas = api.get(path_of(case.target()))["spec"]["replicas"]
        answer = {"atSeconds": step["atSeconds"], "replicas": case.status_replicas}
        # A controller whose cache is behind fails to write the status.
        written = hpa["metadata"]["resourceVersion"] != version
        yield answer | ({"conditions": _reasons(hpa["status"])} if written else {})
        _set_status(api, case.target())
        gate.readings.put([])  # That sync has read the old status. One that fails remembers nothing.
        gate.wait()


def series(shared: Api, apis: MetricsApis, namespace: str, given: Manifest) -> Manifest:
    """A recorded case. It ends before the first sync that a busy machine made late."""
    hpa = hpa_cases.hpa(namespace, given["hpaSpec"])
    case = Case(namespace, hpa, given["specReplicas"], given["statusReplicas"])
    with contextlib.closing(shared.another()) as api:
        _set_up(api, apis, case)
        gate = apis.gates[namespace] = Gate()
        try:
            answers = list(_syncs(api, gate, case, given["syncs"]))
        finally:
            del apis.gates[namespace]
            gate.readings.put([])
            api.delete(path_of(hpa))
    return {"input": given | {"syncs": given["syncs"][: len(answers)]}, "expected": {"syncs": answers}}
