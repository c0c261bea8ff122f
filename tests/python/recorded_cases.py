"""Replays the recorded answers of a real API server through the public API: `./dev cases DIR`."""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path

import poolwright as pw
from recorded_hpa import replay_hpa
from recorded_values import Json, differences, manifest, value_of

PRIORITY_CLASSES = {"high": 1000, "low": 10}  # The recording says only that these two exist.


def by_value(quantities: Mapping[str, str]) -> dict[str, Fraction]:
    """Kubernetes echoes some odd spellings, so quantities are compared by value, except inside messages."""
    return {name: value_of(quantity) for name, quantity in quantities.items()}


def policies_of(given: Json) -> list[Json]:
    policies = [
        manifest("PriorityClass", name, "scheduling.k8s.io/v1", value=value)
        for name, value in PRIORITY_CLASSES.items()
    ]
    if "limitRangeSpec" in given:
        policies.append(manifest("LimitRange", "range", spec=given["limitRangeSpec"]))
    if "runtimeClassOverhead" in given:
        name, overhead = given["podSpec"]["runtimeClassName"], {"podFixed": given["runtimeClassOverhead"]}
        policies.append(manifest("RuntimeClass", name, "node.k8s.io/v1", handler=name, overhead=overhead))
    return policies


def refusal_differences(error: pw.InputError, accepted: bool, answer: Json) -> Iterator[str]:
    """What is invalid as written is refused as input, which must be for a cause that the server gave."""
    said = error.diagnostics[0].message
    if accepted:
        yield f"refused, but recorded as accepted: {error}"
        return
    if answer["code"] == 400 and "quantit" in answer["message"]:
        causes = ["is not a Kubernetes quantity"]
    elif answer["code"] == 422:
        listed = answer["message"].partition(" is invalid: ")[2].removeprefix("[").removesuffix("]")
        causes = [re.sub(r"^.*? value: (\S+: )?", "", one) for one in re.split(r", (?=spec\.)", listed)]
    else:
        causes = []
    if not any(cause and cause in said for cause in causes):
        yield f"refused as input with {said!r}, recorded {answer['code']} {answer['message']!r}"


def admission_differences(pod: pw.WorkloadSummary, accepted: bool, answer: Json) -> Iterator[str]:
    found = (pod.admitted == 1, pod.refusal_code, pod.refusal)
    yield from differences(pod.name, found, (accepted, answer.get("code"), answer.get("message")))


def quota_use(given: Json, pod: pw.WorkloadSummary) -> dict[str, Fraction]:
    """What a quota on every request, and on cpu and memory limits, charges the pod once it exists."""
    keys = ["limits.cpu", "limits.memory", *(f"requests.{name}" for name in pod.requests)]
    quota = manifest("ResourceQuota", "all", spec={"hard": dict.fromkeys(keys, "1Ei")})
    existing = manifest("Pod", "p", spec=given["podSpec"], status={"phase": "Pending"})
    used = by_value(pw.inspect(policies_of(given), quota, existing).quotas[0].used)
    return {key: amount for key, amount in used.items() if amount}


def replay_pod(case: Json) -> Iterator[str]:
    given, answer = case["input"], case["expected"]
    try:
        (pod,) = pw.inspect(policies_of(given), manifest("Pod", "p", spec=given["podSpec"])).workloads
    except pw.InputError as error:
        yield from refusal_differences(error, answer["accepted"], answer)
        return
    yield from admission_differences(pod, answer["accepted"], answer)
    if not (answer["accepted"] and pod.admitted):
        return
    yield from differences("requests", dict(pod.requests), answer["schedulerRequests"])
    yield from differences("QoS class", pod.qos_class, answer["qosClass"])
    yield from differences("quota use", quota_use(given, pod), by_value(answer["quotaUsed"]))
    stored = {**pod.containers, "the pod": pod.pod_resources}
    recorded = {**answer["storedResources"], "the pod": answer.get("storedPodLevelResources", {})}
    for block in ("requests", "limits"):
        yield from differences(
            f"stored {block}",
            {name: by_value(getattr(one, block)) for name, one in stored.items()},
            {name: by_value(one.get(block, {})) for name, one in recorded.items()},
        )


def replay_quota(case: Json) -> Iterator[str]:
    """Each step inspects what a dump of the namespace would hold by then, and the pod to be created."""
    given, answer = case["input"], case["expected"]
    quotas = {
        one["name"]: manifest("ResourceQuota", one["name"], spec=one["spec"]) for one in given["quotas"]
    }
    pods: dict[str, Json] = {}

    def inspect(*more: Json) -> pw.Inspection:
        return pw.inspect(policies_of(given), quotas.values(), pods.values(), more)

    try:
        inspect()
    except pw.InputError as error:
        yield from refusal_differences(error, answer["quotasAccepted"], answer)
        return
    if not answer["quotasAccepted"]:
        yield f"the quotas were accepted, but recorded as refused: {answer['message']!r}"
        return
    created = [step["create"] for step in given["steps"] if "create" in step]
    results = {one["pod"]: one for one in answer["creates"]}
    yield from differences("pods created", created, list(results))
    for step in given["steps"]:
        if name := step.get("create"):
            new = manifest("Pod", name, spec=step["podSpec"])
            (pod,) = (one for one in inspect(new).workloads if one.name == f"default/{name}")
            result = results.get(name, {})
            yield from admission_differences(pod, result.get("admitted", False), result)
            if pod.admitted:
                pods[name] = {**new, "status": {"phase": "Pending"}}
        elif "setHard" in step:
            quota = quotas[step["setHard"]]
            quota["spec"] = {**quota["spec"], "hard": step["hard"]}
        elif step.get("setPhase") in pods:
            pods[step["setPhase"]]["status"] = {"phase": step["phase"]}
        elif pods.pop(step.get("delete"), None) is None:
            yield f"cannot take the step {step}"
    used = {one.name.removeprefix("default/"): by_value(one.used) for one in inspect().quotas}
    yield from differences(
        "final use", used, {name: by_value(one) for name, one in answer["finalUsed"].items()}
    )


REPLAYS = {"pod-requests.json": replay_pod, "quota.json": replay_quota, "hpa.json": replay_hpa}


def main(folder: Path) -> int:
    """The exit status: 0 if every case matches, 1 if one does not, and 2 if there is nothing to replay."""
    files = {name: json.loads((folder / name).read_text()) for name in REPLAYS if (folder / name).is_file()}
    if not any(files.values()):
        print(f"{folder}: no cases here; name a folder with {' or '.join(REPLAYS)}", file=sys.stderr)
        return 2
    failed = False
    for name, replay in REPLAYS.items():
        if name not in files:
            print(f"{name}: not in {folder}")
            continue
        matched = 0
        for case in files[name]:
            try:
                faults = list(replay(case))
            except pw.InputError as error:
                faults = [f"refused as input: {error}"]
            for fault in faults:
                print(f"MISMATCH {name}: {case['name']}: {fault}")
            matched += not faults
        print(f"{name}: {matched} of {len(files[name])} cases match")
        failed |= matched < len(files[name])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
