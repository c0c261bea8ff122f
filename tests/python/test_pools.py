"""The typed inputs for groups, overrides and reservations. Prices are AWS's in us-east-1."""

import re
from decimal import Decimal

import pytest

import poolwright as pw
from support import ROOT

G5 = Decimal("1.006")  # One g5.xlarge, which has one GPU.
FOUR = pw.Workload("four", replicas=4, gpus=1)


def group(**more):
    return pw.NodeGroup("g", instance_type="g5.xlarge", max_nodes=8, **more)


def cost(*inputs):
    plan = pw.plan(*inputs)
    assert not plan.unplaced
    return plan.cost_per_hour


def test_a_group_keeps_within_its_bounds():
    assert cost(group(min_nodes=6), FOUR) == 6 * G5
    small = pw.NodeGroup("g", instance_type=["g5.xlarge"], max_nodes=3)
    assert [one.count for one in pw.plan(small, FOUR).unplaced] == [1]


def test_a_shared_gpu_serves_several_pods():
    assert cost(group(gpu_sharing=pw.GpuSharing(time_slicing=2)), FOUR) == 2 * G5


def test_overrides_apply_in_the_order_given_past_the_ninth_too():
    others = [pw.Override(instance_types="m5.*", price=9)] * 8
    first, second = pw.Override(price=Decimal("0.5")), pw.Override(discount="10%")
    assert cost(group(), FOUR, others, first, second) == 4 * Decimal("0.5")
    assert cost(group(), FOUR, others, second, first) == 4 * G5 * Decimal("0.9")
    assert cost(group(), FOUR, pw.Override(fee=0.1 + 0.2)) == 4 * (G5 + Decimal("0.3"))


def test_prepaid_nodes_are_used_first():
    prepaid = pw.Reservation("r", instance_type="g5.xlarge", count=3)
    assert cost(group(), FOUR, prepaid) == G5
    assert [one.count for one in pw.plan(group(reservation="r"), FOUR, prepaid).unplaced] == [1]


def test_auto_provisioning_buys_only_the_accelerators_that_have_a_limit():
    plan = pw.plan(pw.AutoProvisioning(limits={"L4": 3}), FOUR)
    assert {node.instance_type[:3] for node in plan.nodes} == {"g2-"}
    assert [one.count for one in plan.unplaced] == [1]


@pytest.mark.parametrize(("model", "family"), [("A10G", "g5."), (["nvidia-l4", "H100"], "g6.")])
def test_a_workload_may_name_its_gpu(model, family):
    (node,) = pw.plan(pw.Workload("w", gpus=1, gpu_models=model)).nodes
    assert node.instance_type.startswith(family)


def test_a_workload_may_ask_for_tpus():
    assert pw.inspect(pw.Workload("w", tpus=4)).workloads[0].requests == {"google.com/tpu": 4}


def test_an_eksctl_group_offers_efa_only_if_it_is_enabled():
    def cluster(**more):
        groups = [{"name": "g", "instanceType": "p4d.24xlarge", **more}]
        metadata = {"name": "c", "region": "us-east-1"}
        return {
            "apiVersion": "eksctl.io/v1alpha5",
            "kind": "ClusterConfig",
            "metadata": metadata,
            "nodeGroups": groups,
        }

    job = pw.Workload("w", resources={"vpc.amazonaws.com/efa": 1})
    assert pw.plan(cluster(), job).unplaced
    assert not pw.plan(cluster(efaEnabled=True), job).unplaced


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        (pw.Override(discount=0.2), "spec.rules[0].discount"),
        (pw.Override(instance_types=[], price=1), "spec.rules[0].instanceTypes"),
        (group(disk_size=100), "spec.diskSize"),
    ],
)
def test_a_typed_input_is_checked_as_its_manifest_is(wrong, field):
    with pytest.raises(pw.InputError) as caught:
        pw.inspect(wrong)
    assert caught.value.diagnostics[0].field == field


@pytest.mark.parametrize("page", ["pools.md", "prices.md"])
def test_the_manifests_in_the_docs_are_read_whole(page):
    manifests = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert manifests
    assert [note for text in manifests for note in pw.inspect(text).not_modelled] == []
