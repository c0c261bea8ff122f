"""Stacks whose inputs alone would give too low a total. They are written as the engine writes them."""

from collections import Counter

import pytest

import poolwright as pw
from pulumi_stacks import UNKNOWN, preview_of
from test_stacks import PRICES, eks_group, gke_cluster, gke_pool, job, karpenter_pool, totals

ZONES = ["us-central1-a", "us-central1-b", "us-central1-c"]
LIMITS = [{"resourceType": "cpu", "maximum": 16}, {"resourceType": "memory", "maximum": 64}]
PROVISIONING = {"enabled": True, "resourceLimits": LIMITS}


def made(resource, stack="dev", **more):
    token, name, inputs = resource
    urn = f"urn:pulumi:{stack}::ml::{token}::{name}"
    return {"urn": urn, "type": token, "inputs": inputs, "provider": "a-provider", **more}


def state(*resources, **more):
    return {"version": 3, "deployment": {"manifest": {}, "resources": list(resources), **more}}


def preview(*pairs):
    steps = [
        {"op": "same" if old == new else "update", "urn": new["urn"], "oldState": old, "newState": new}
        for old, new in pairs
    ]
    return {"steps": steps, "changeSummary": dict(Counter(step["op"] for step in steps))}


def test_a_clusters_new_zones_multiply_its_pools():
    pool = made(gke_pool(nodeCount=2), outputs={"nodeLocations": ZONES[:1]})
    narrow = made(gke_cluster(nodeLocations=ZONES[:1]), outputs={"nodeLocations": ZONES[:1]})
    cost = pw.check(preview((narrow, made(gke_cluster(nodeLocations=ZONES))), (pool, pool)), PRICES).cost
    assert (cost.floor_per_hour, cost.floor_change_per_hour) == (6, 4)


def test_a_resized_pool_has_its_present_size():
    pool = made(gke_pool(initialNodeCount=1), outputs={"nodeCount": 20, "nodeLocations": ZONES})
    assert totals(state(pool), PRICES) == (60, 60)


def templated(**reference):
    token = "aws:ec2/launchTemplate:LaunchTemplate"
    template = made((token, "t", {"instanceType": "t3.medium"}), id="lt-1", outputs={"latestVersion": 2})
    group = eks_group(instanceTypes=[], launchTemplate=reference)
    return state(template, made(group, dependencies=[template["urn"]]))


def test_a_templates_latest_version_is_read():
    assert pw.check(templated(id="lt-1", version="2")).cost.not_totalled == ()


PROVISIONS = made(gke_cluster(clusterAutoscaling=PROVISIONING))
ELSEWHERE = made(gke_pool(cluster="other", autoscaling={"totalMaxNodeCount": 100}), "prod")
EKS = made(("eks:index:Cluster", "c", {}))


@pytest.mark.parametrize(
    ("documents", "said"),
    [
        ([state(PROVISIONS, ELSEWHERE)], "several clusters"),
        ([state(PROVISIONS), state(ELSEWHERE)], "several clusters"),
        ([state(made(("kubernetes:yaml/v2:ConfigGroup", "a", {"yaml": UNKNOWN})))], "may be pools"),
        ([state(EKS, made(("aws:cloudformation/stack:Stack", "a", {}), parent=EKS["urn"]))], "not read"),
        ([state(made(("kubernetes:karpenter.sh/v1:NodePoolList", "a", {})))], "not read"),
        ([state(made(("kubernetes:karpenter.sh/v1:NodeClaim", "a", {})))], "not read"),
        ([templated(id="lt-other", version="2")], "type is not known"),
        ([templated(id="lt-1", version="1")], "type is not known"),
        ([state(made(eks_group()), pending_operations=[{"type": "creating"}])], "interrupted"),
        ([{"changeSummary": {"create": 5}}], "does not list"),
    ],
)
def test_what_may_hide_nodes_is_not_totalled(documents, said):
    report = pw.check(*documents, budget_per_hour=1000)
    (reason,) = report.cost.not_totalled
    assert said in reason
    assert not report.passed


def test_there_is_no_change_from_a_pool_that_was_left_out():
    token, name, inputs = new = karpenter_pool({"nvidia.com/gpu": "2"})
    static = token, name, {"spec": {**inputs["spec"], "limits": {}, "replicas": 5}}
    cost = pw.check(preview_of([new], [static])).cost
    assert (cost.floor_per_hour, cost.floor_change_per_hour, cost.ceiling_change_per_hour) == (0, None, None)


@pytest.mark.parametrize(
    ("resource", "region"),
    [
        (gke_pool(location="europe-west4", nodeCount=1), "europe-west4"),
        (eks_group(region="sa-east-1"), "sa-east-1"),
    ],
)
def test_another_region_than_the_catalogs_is_noted(resource, region):
    notes = pw.check(preview_of([resource])).not_modelled
    assert any(one.message.startswith(f"nodes in {region} are priced as in") for one in notes)


def test_a_group_gives_way_to_a_node_pool_of_its_name():
    stack = preview_of([eks_group("gpu"), karpenter_pool({"cpu": "8"})])
    assert {(one.name, one.kind == "karpenter") for one in pw.inspect(stack).pools} == {
        ("gpu", True),
        ("gpu-2", False),
    }


def test_an_unknown_selector_leaves_its_pods_out_whatever_its_key():
    _, _, inputs = train = job()
    inputs["spec"]["template"]["spec"]["nodeSelector"] = {"role": UNKNOWN}
    assert pw.inspect(preview_of([eks_group(), train])).workloads == ()
