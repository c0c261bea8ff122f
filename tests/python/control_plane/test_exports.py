"""A real API server, with Karpenter's own CRDs, accepts what `tune` and `export` write."""

import contextlib

import pytest
import yaml

import poolwright as pw
from support import ROOT, shared
from tunable import EKSCTL, OLD_KARPENTER, objects_in, trace

from . import manifests
from .api import Api, ApiError, wait_for

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
PLURALS = {"EC2NodeClass": "ec2nodeclasses", "NodePool": "nodepools"}
QUOTA = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 64}}}"
EXPORTS = {
    "old versions": lambda: pw.export(OLD_KARPENTER, QUOTA),
    "workloads": lambda: pw.tune(shared("bench/pools.yaml"), shared("bench/team-100.yaml"), effort=0.1),
    "no pools": lambda: pw.tune(trace(), spot=True, effort=0.3),
    "a trace": lambda: pw.tune(shared("bench/pools.yaml"), shared("bench/jobs-1595.csv"), effort=0.3),
    "an HPA": lambda: pw.tune(ROOT / "examples/serving", effort=0.3),
    "the demo": lambda: pw.tune(ROOT / "examples/training", effort=0.1),
    "typed objects": lambda: pw.tune(
        pw.NodePool("p"), pw.Workload("train", replicas=2, cpu=2, gpus=1), pw.DaemonSet("agent", cpu="100m")
    ),
    "an expander": lambda: pw.tune(EKSCTL, ROOT / "examples/node-groups", trace(40), effort=0.3),
}


@pytest.fixture(scope="module")
def crds(api: Api) -> None:
    for path in shared("data/crds").glob("*.yaml"):
        name = api.call("POST", CRDS, yaml.safe_load(path.read_text()))["metadata"]["name"]

        def is_established(name: str = name) -> bool:
            conditions = api.get(f"{CRDS}/{name}")["status"].get("conditions") or []
            return any(one["type"] == "Established" and one["status"] == "True" for one in conditions)

        wait_for(name, is_established)


def refusal_of(api: Api, one: dict) -> str | None:
    try:
        if one["kind"] in PLURALS:
            api.call(
                "POST",
                f"/apis/{one['apiVersion']}/{PLURALS[one['kind']]}?dryRun=All&fieldValidation=Strict",
                one,
            )
        else:
            with contextlib.suppress(ApiError):
                api.create(manifests.namespace(one["metadata"].setdefault("namespace", "default")))
            api.create(one, dry_run=True)
    except ApiError as error:
        return error.message
    return None


@pytest.mark.usefixtures("crds")
@pytest.mark.parametrize("name", EXPORTS)
def test_every_object_is_accepted(api: Api, name: str) -> None:
    served = [
        one
        for one in objects_in(EXPORTS[name]())
        if not one["apiVersion"].startswith(("poolwright", "eksctl"))
    ]
    assert served
    assert [*filter(None, (refusal_of(api, one) for one in served))] == []


@pytest.mark.usefixtures("crds")
def test_the_server_would_refuse_a_pool_without_a_node_class(api: Api) -> None:
    pool = next(yaml.safe_load_all((ROOT / "examples/week/pools.yaml").read_text()))
    assert "nodeClassRef: Required value" in refusal_of(api, pool)
