"""`decide` against the real HPA controller, and the reading of HPAs against the API server's validation."""

import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import poolwright
from recorded_hpa import answer_differences, replay_hpa

from . import hpa_cases, hpa_specs, hpa_syncs, metrics_apis, servers
from .api import Api, ApiError
from .hpa_cases import CASES
from .hpa_syncs import FirstSync
from .metrics_apis import MetricsApis

BATCH = 24  # Each HPA syncs four times a second until it is deleted.
BATCHES = [range(first, min(first + BATCH, CASES)) for first in range(0, CASES, BATCH)]

# Refusals of the server's that we do not make: a number in quotes, a target without its API group, which
# older servers took, an annotation without defaults, and a container or resource that no pod could have.
LENIENT = re.compile(
    r"cannot unmarshal string|scaleTargetRef\.apiVersion|policies: Required"
    r"|containerResource\.(name|container): Invalid"
)
# HPAs that the server stores, and that the controller could never follow as written. We refuse them.
STRICT = re.compile(
    r'^Object \{"type": ("Utilization"|"Value"(?!.*"value")|"AverageValue"(?!.*"averageValue"))'
    r'|"matchExpressions"|^v1 with \w+ (\[|\{|\{\}|\[\]|null)$'
)


@pytest.fixture(scope="module")
def apis(api: Api, found: dict[str, Path], tmp_path_factory: pytest.TempPathFactory) -> Iterator[MetricsApis]:
    key, certificate = servers.certify(found["openssl"], tmp_path_factory.mktemp("metrics"))
    with metrics_apis.served(api, key, certificate) as served:
        hpa_syncs.catch_up(api, served)
        yield served


def faults_in(sync: FirstSync) -> list[str]:
    def faults_at(now: int) -> list[str]:
        case = sync.case
        decision = poolwright.decide(
            case.hpa, case.target(), sync.pods, case.readings, autoscaler="hpa", now=now, state={}
        )
        conditions = dict(decision.scalers[0].conditions)
        return list(answer_differences(f"{case.namespace}: ", decision, conditions, sync.answer))

    return min(map(faults_at, sync.seconds), key=len)


@pytest.mark.parametrize("seeds", BATCHES, ids=lambda seeds: f"from {seeds[0]}")
def test_a_first_sync_is_the_controllers(api: Api, apis: MetricsApis, seeds: range) -> None:
    cases = [hpa_cases.single(seed, int(time.time())) for seed in seeds]
    syncs = list(hpa_syncs.first_syncs(api, apis, cases))
    assert [fault for sync in syncs for fault in faults_in(sync)] == []


@pytest.mark.parametrize("seeds", BATCHES[::4], ids=lambda seeds: f"from {seeds[0]}")
def test_a_series_of_syncs_is_the_controllers(api: Api, apis: MetricsApis, seeds: range) -> None:
    def record(seed: int) -> dict:
        time.sleep(hpa_cases.STEP_SECONDS * (seed - seeds[0]) / len(seeds))  # So that they take turns.
        return hpa_syncs.series(api, apis, f"series-{seed}", hpa_cases.series(seed))

    with ThreadPoolExecutor(len(seeds)) as threads:
        recorded = dict(zip(seeds, threads.map(record, seeds), strict=True))
    if not any(case["expected"]["syncs"] for case in recorded.values()):
        pytest.skip("the machine is too busy for any sync to be on time")
    assert [f"series {seed}: {fault}" for seed, case in recorded.items() for fault in replay_hpa(case)] == []


def test_the_same_hpas_are_refused(api: Api) -> None:
    target = hpa_cases.Case("default", {}, 1, 1).target()
    differing = {}
    for name, hpa in hpa_specs.specs().items():
        theirs = ours = ""
        try:
            api.create(hpa, dry_run=True)
        except ApiError as error:
            theirs = error.message
        try:
            poolwright.inspect(hpa, target)
        except poolwright.InputError as error:
            ours = str(error)
        meant = LENIENT.search(theirs) if theirs else STRICT.search(name)
        if bool(theirs) != bool(ours) and not meant:
            differing[name] = f"only the server: {theirs}" if theirs else f"only poolwright: {ours}"
    assert not differing, "\n".join(f"{name}: {why}" for name, why in differing.items())
