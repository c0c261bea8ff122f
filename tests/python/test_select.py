"""`select`, and plans on several clouds, from Python and the command line."""

import csv
import json
import pickle
from decimal import Decimal

import pytest

import poolwright as pw
from support import MANIFESTS, run, shared


def test_the_help_says_when_spot_is_listed():
    assert "spot if --spot, the pool or the pod allows it" in " ".join(run("select", "--help").stdout.split())
    for spot in (None, True):
        listed = {one.capacity_type for one in pw.select(gpus=1, spot=spot).candidates}
        assert ("spot" in listed) == bool(spot)


def test_every_aws_type_that_holds_the_pod_is_a_candidate():
    with shared("data/catalogs/aws-us-east-1.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["allocatable_nvidia_gpu"] != "0"]
    expected = {}
    for row in rows:
        room = (int(row[f"allocatable_{name}"]) for name in ("cpu_milli", "memory_mib", "nvidia_gpu"))
        if pods := min(have // need for have, need in zip(room, (2000, 13 * 1024, 1), strict=True)):
            expected[row["instance_type"]] = (Decimal(row["on_demand_usd_per_hour"]), pods)

    found = json.loads(
        run("select", "--cpu", "2", "--memory", "13Gi", "--gpus", "1", "-o", "json").stdout,
        parse_float=Decimal,
    )
    candidates = found["candidates"]
    assert {
        one["instance_type"]: (one["price_per_hour"], one["pods_per_node"]) for one in candidates
    } == expected
    costs = [round(one["price_per_hour"] / one["pods_per_node"], 5) for one in candidates]
    assert costs == sorted(costs)
    assert all(sum(one["price_parts"].values()) == one["price_per_hour"] for one in candidates)


def test_three_clouds_are_ranked_together():
    found = pw.select(gpus="A100-80GB:8", catalog="all")
    assert [(one.cloud, one.instance_type) for one in found.candidates] == [
        ("aws", "p4de.24xlarge"),
        ("azure", "Standard_ND96amsr_A100_v4"),
        ("gcp", "a2-ultragpu-8g"),
    ]
    assert [one.region for one in found.catalogs] == ["us-east-1", "us-central1", "eastus"]
    assert pickle.loads(pickle.dumps(found)) == found


def test_leaving_out_the_types_without_gpus_changes_no_answer():
    unrelated = pw.Workload("other", cpu=1)  # With any input, the catalogs are read whole.
    for pod in ({"gpus": 1, "cpu": 3}, {"gpus": "TPU-v6e:4"}, {"gpus": "H200:8"}):
        quick, whole = (pw.select(*inputs, catalog="all", **pod) for inputs in ((), (unrelated,)))
        assert (quick.candidates, quick.not_on_sale) == (whole.candidates, whole.not_on_sale)


def test_a_pod_that_fits_nothing_gets_the_nearest_types_and_status_1():
    done = run("select", "--gpus", "L4:1", "--memory", "900Gi")
    assert done.returncode == 1
    assert "Nearest misses\n  - g6.48xlarge: it has room for " in done.stdout


def test_the_only_workload_is_taken_with_its_replicas():
    best = pw.select(MANIFESTS, pool="gpu").candidates[0]
    assert (best.instance_type, best.nodes, best.cost_per_pod_hour) == ("g5.xlarge", 2, Decimal("1.006"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--gpus", "H10O:8"], '--gpus:\n  there is no accelerator called "H10O"; write "H100"'),
        (["--memory", "13GB"], '--memory:\n  "13GB" is not a Kubernetes quantity'),
        (["--cpu", "1", "--capacity-type", "cheap"], "--capacity-type:"),
        (["--cpu", "1", "--gpu-memory", "lots"], "--gpu-memory:"),
        (["--cpu", "1", "--replicas", "0"], "--replicas:"),
        (["--resource", "efa"], "is not NAME=AMOUNT"),
        ([], "there is no one pod to select for"),
    ],
)
def test_a_bad_option_is_called_by_its_flag(arguments, message):
    done = run("select", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_a_plan_compares_the_clouds_on_one_gpu_model():
    job = pw.Workload("train", replicas=2, cpu=2, memory="13Gi", gpus=1, gpu_models="T4")
    plan = pw.plan(job, catalog="all")
    assert {node.accelerator for cloud in plan.clouds for node in cloud.nodes} == {"T4"}
    costs = {cloud.catalog.cloud: cloud.cost_per_hour for cloud in plan.clouds}
    assert costs["aws"] == costs["azure"] == Decimal("1.052")
    assert "The same pods on any nodes of each cloud" in str(plan)
    assert pw.verify(plan, job, catalog="all")


def test_tables_mark_estimates_minimums_and_unused_reservations():
    group = pw.NodeGroup("gpu", instance_type="g5.xlarge", min_nodes=1, max_nodes=2, spot=True)
    text = str(pw.plan(group, pw.Reservation("big", instance_type="p5.48xlarge", count=2, price=30)))
    assert "gpu spot minimum" in text
    assert "~ marks an estimate" in text
    assert "big: 2 x p5.48xlarge, at $30.0000 each" in text


def test_spot_can_be_allowed_or_ruled_out_from_the_command_line():
    def bought(*arguments):
        pod = json.dumps({"kind": "Pod", "metadata": {"name": "a"}, "spec": {"containers": [{}]}})
        return json.loads(run("plan", "-", "-o", "json", *arguments, stdin=pod).stdout)["nodes"][0][
            "capacity_type"
        ]

    assert [bought(), bought("--spot"), bought("--no-spot")] == ["on-demand", "spot", "on-demand"]
