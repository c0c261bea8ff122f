import json
import os
import runpy
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import poolwright as pw
from support import JOB, MANIFESTS, POOL, ROOT, interrupted, job, on_terminal, run, shared, words
from tunable import AUTO_PROVISIONING, EKSCTL, objects_in, trace

T4_POOL = POOL.replace("g5", "g4dn")


@pytest.fixture(scope="module")
def tuned():
    return pw.tune(T4_POOL, trace())


def test_pods_that_would_share_a_dear_node_are_kept_to_cheap_ones():
    tuning = pw.tune(MANIFESTS)
    assert (tuning.cost_before, tuning.cost_after, tuning.floor) == (
        Decimal("5.672"),
        Decimal("2.012"),
        Decimal("2.012"),
    )
    assert "100.0% of the distance to the floor" in words(tuning)


def test_if_nothing_is_better_it_says_so_and_changes_no_pool():
    pool = POOL.replace("karpenter.k8s.aws/instance-family", "node.kubernetes.io/instance-type").replace(
        "g5", "g5.xlarge"
    )
    tuning = pw.tune(pool, JOB)
    assert (tuning.improved, tuning.changes, tuning.cost_after) == (False, (), Decimal("2.012"))
    assert tuning.files == pw.export(pool, JOB).files
    assert "No configuration that was tried is better" in words(tuning)


def test_after_is_the_simulation_of_the_files_and_before_that_of_the_later_jobs(tuned, tmp_path):
    tuned.write(tmp_path / "out")
    assert (tuned.searched_jobs, tuned.held_out_jobs) == (
        80 - tuned.after.jobs.finished,
        tuned.before.jobs.finished,
    )
    assert pw.simulate(tmp_path / "out").to_json().count(f'"cost": {tuned.cost_after}') > 0
    assert pw.simulate(tmp_path / "out").series == tuned.after.series
    header, *rows = trace().splitlines()
    assert pw.simulate(T4_POOL, "\n".join([header, *rows[tuned.searched_jobs :]])).cost == tuned.cost_before
    assert sum(change.saving for change in tuned.changes) == tuned.cost_before - tuned.cost_after > 0
    assert tuned.after.wait_seconds.p95 <= tuned.before.wait_seconds.p95
    assert json.loads(tuned.after.to_json()) == json.loads(tuned.to_json())["after"]
    # Another table takes the place of the jobs that the figures are of.
    assert pw.simulate(tmp_path / "out", trace(5)).jobs.submitted == 5


def test_the_held_out_jobs_do_not_guide_the_search(tuned):
    lines = trace().splitlines()
    first = 1 + tuned.searched_jobs
    longer = [",".join([*line.split(",")[:2], "9000", *line.split(",")[3:]]) for line in lines[first:]]
    other = pw.tune(T4_POOL, "\n".join([*lines[:first], *longer]))
    assert (other.diff, other.simulations) == (tuned.diff, tuned.simulations)
    assert other.cost_after != tuned.cost_after


def test_the_answer_is_the_same_on_one_thread_and_on_an_executor_that_fails_now_and_then(tuned):
    class Flaky(ThreadPoolExecutor):
        calls = 0

        def submit(self, function, *args):
            self.calls += 1
            return (
                super().submit(os.stat, "no such file")
                if self.calls % 50 == 1
                else super().submit(function, *args)
            )

    assert pw.tune(T4_POOL, trace(), threads=1).to_json() == tuned.to_json()
    with Flaky(2) as executor:
        assert pw.tune(T4_POOL, trace(), executor=executor).to_json() == tuned.to_json()
    assert executor.calls > tuned.simulations


def test_dask_gives_the_same_answer_though_a_worker_is_lost():
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == pw.tune(ROOT / "examples/week", effort=0.3).to_json()


def tune_while_losing_a_worker():
    """In a process of its own, as Dask leaves threads and warnings behind."""
    from distributed import Client

    example = runpy.run_path(str(ROOT / "examples/python/tune_on_dask.py"))
    with example["local_cluster"]() as cluster, Client(cluster) as client:
        workers = [*client.run(os.getpid).values()]

        def lose_one(progress):
            if len(workers) == 2 and progress.done and any(client.processing().values()):
                os.kill(workers.pop(), signal.SIGKILL)

        tuning = pw.tune(
            example["WEEK"], effort=0.3, executor=client.get_executor(pure=False), on_progress=lose_one
        )
    assert len(workers) == 1
    sys.stdout.write(tuning.to_json())


def test_new_pools_keep_all_of_their_bases_settings():
    base = POOL.replace(
        "    spec:\n",
        "    metadata: {labels: {team: ml}, annotations: {a: b}}\n    spec:\n      expireAfter: 100h\n"
        "      startupTaints: [{key: cni, effect: NoExecute}]\n",
    )
    old, new = sorted(objects_in(pw.tune(base, JOB), "NodePool"), key=lambda one: one["metadata"]["name"])
    added = new["spec"]["template"]["spec"]["requirements"].pop()
    assert added == {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["g5.xlarge"]}
    assert (new["metadata"]["name"], new["spec"]) == ("gpu-g5-xlarge", old["spec"] | {"weight": 1})


@pytest.mark.parametrize(
    ("more", "options"),
    [
        ([POOL + "  limits: {nvidia.com/gpu: 4}\n"], {}),
        ([POOL, pw.DaemonSet("agent", cpu="100m", node_selector={"karpenter.sh/nodepool": "gpu"})], {}),
        ([POOL], {"max_pools": 1}),
    ],
)
def test_no_pool_is_added_that_would_escape_a_limit_a_name_or_max_pools(more, options):
    tuning = pw.tune(more, JOB, **options)
    assert (len(objects_in(tuning, "NodePool")), tuning.cost_after) == (1, Decimal("2.012"))


def test_a_pool_that_a_flavor_names_is_not_split():
    flavor = {
        "apiVersion": "kueue.x-k8s.io/v1beta1",
        "kind": "ResourceFlavor",
        "metadata": {"name": "a10g"},
        "spec": {"nodeLabels": {"karpenter.sh/nodepool": "gpu"}},
    }
    tuning = pw.tune(POOL, flavor, JOB)
    assert (len(objects_in(tuning, "NodePool")), tuning.cost_after) == (1, Decimal("2.012"))


def test_a_pool_with_min_values_keeps_its_choice_of_types():
    tuning = pw.tune(POOL.replace("[g5]", "[g5, g6], minValues: 2"), JOB)
    assert (tuning.improved, tuning.cost_after) == (False, tuning.cost_before)
    assert "would escape its minValues" in words(tuning)


@pytest.mark.parametrize(("architectures", "cost"), [("", "1.052"), ("amd64, arm64", "0.84")])
def test_pods_are_held_to_arm_only_if_their_pool_names_it(architectures, cost):
    # Two g4dn.xlarge at $0.526, or two g5g.xlarge at $0.42.
    pool = POOL.replace(
        "instance-family, operator: In, values: [g5]", "instance-category, operator: In, values: [g]"
    )
    pool += f"        - {{key: kubernetes.io/arch, operator: In, values: [{architectures}]}}\n" * bool(
        architectures
    )
    work = job("a", 2, cpu=2, memory="4Gi", **{"nvidia.com/gpu": 1})
    tuning = pw.tune(pool, work, effort=0.2)
    assert tuning.cost_after == Decimal(cost)


def test_work_that_runs_today_is_not_traded_for_cheaper_work():
    # The four GPUs hold the large pod, for $3.912, or the two small ones, for $1.052.
    group = pw.NodeGroup("g", instance_type="g4dn.12xlarge", max_nodes=1)
    large = job("large", cpu=40, memory="13Gi", **{"nvidia.com/gpu": 4})
    tuning = pw.tune(group, large, job("small", 2, cpu=2, memory="13Gi", **{"nvidia.com/gpu": 1}))
    assert {one.name for one in tuning.after.stuck} == {one.name for one in tuning.before.stuck}
    assert "which never run" in tuning.verdict


def test_the_minimum_of_a_group_that_the_input_does_not_use_stays():
    system = pw.NodeGroup("system", instance_type="m5.large", min_nodes=2, max_nodes=2)
    tuning = pw.tune(system, pw.NodeGroup("g", instance_type="g5.xlarge", max_nodes=2), JOB)
    # Two m5.large at $0.096, and two g5.xlarge at $1.006.
    assert (tuning.improved, tuning.cost_after) == (False, Decimal("2.204"))


def test_a_new_group_is_not_described_as_its_base_is():
    tag = "k8s.io/cluster-autoscaler/node-template/"
    tags = {
        f"{tag}resources/nvidia.com/gpu": "4",
        f"{tag}resources/cpu": "48",
        f"{tag}label/node.kubernetes.io/instance-type": "g4dn.12xlarge",
        "team": "ml",
    }
    config = EKSCTL + f"    desiredCapacity: 2\n    efaEnabled: true\n    tags: {json.dumps(tags)}\n"
    tuning = pw.tune(config, job("sweep", 3, cpu=3, memory="13Gi", **{"nvidia.com/gpu": 1}))
    old, new = objects_in(tuning)[0]["managedNodeGroups"]
    assert (old["tags"], old["desiredCapacity"], old["efaEnabled"]) == (tags, 2, True)
    assert (new["desiredCapacity"], "efaEnabled" in new) == (0, False)
    assert new["tags"] == {
        f"{tag}resources/nvidia.com/gpu": "1",
        f"{tag}label/node.kubernetes.io/instance-type": "g4dn.xlarge",
        "team": "ml",
    }


@pytest.mark.parametrize(
    "more",
    [
        [
            AUTO_PROVISIONING,
            "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent},\n"
            " spec: {template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}}}\n",
        ],
        [AUTO_PROVISIONING + "  kubelet: {systemReserved: {cpu: 1}}\n"],
    ],
)
def test_no_compute_class_escapes_a_daemon_set_or_a_reservation_for_the_system(more):
    tuning = pw.tune(more, job("etl", 8, cpu=1, memory="7Gi"))
    assert (objects_in(tuning, "ComputeClass"), tuning.cost_after) == ([], tuning.cost_before)
    assert "No pool is split from auto" in words(tuning)


def test_pods_that_share_gpus_are_not_sent_to_a_compute_class_that_shares_none():
    tuning = pw.tune(ROOT / "examples/gke", effort=0.1)
    specs = [one["spec"].get("template", {}).get("spec", {}) for one in objects_in(tuning)]
    (shared_gpu,) = (one for one in specs if "gke-gpu-sharing-strategy" in str(one))
    assert "cloud.google.com/compute-class" not in shared_gpu["nodeSelector"]


def test_a_pod_template_that_an_alias_repeats_is_steered_in_each_place():
    manifest = """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata: {name: train}
spec:
  pytorchReplicaSpecs:
    Master:
      replicas: 1  # The leader.
      template: &pod
        spec:
          containers: [{name: pytorch, resources: {limits: {cpu: 2, memory: 13Gi, nvidia.com/gpu: 1}}}]
    Worker:
      replicas: 1
      template: *pod
"""
    tuning = pw.tune(POOL + "  limits: {cpu: 100}\n", manifest)
    roles = objects_in(tuning, "PyTorchJob")[0]["spec"]["pytorchReplicaSpecs"].values()
    selector = {"node.kubernetes.io/instance-type": "g5.xlarge"}
    assert [one["template"]["spec"]["nodeSelector"] for one in roles] == [selector] * 2
    assert any("# The leader." in one.text for one in tuning.files)


def test_a_static_pool_keeps_its_name_and_today_is_said_to_be_a_default():
    tuning = pw.tune(POOL.replace("name: gpu", "name: default") + "  replicas: 3\n", JOB, effort=0.1)
    names = [one["metadata"]["name"] for one in objects_in(tuning, "NodePool")]
    assert names.count("default") == 1 < len(names)
    assert "today's cost is that of a default one" in tuning.verdict


def test_eviction_is_never_turned_on():
    pool = T4_POOL + "  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 5h}\n"
    tuning = pw.tune(pool, trace(), max_wait="1h")
    assert {one["spec"]["disruption"]["consolidationPolicy"] for one in objects_in(tuning, "NodePool")} == {
        "WhenEmpty"
    }
    assert (tuning.improved, tuning.after.evictions) == (True, 0)


def test_eksctl_groups_share_their_bases_maximum_and_keep_its_gpu_model():
    tuning = pw.tune(EKSCTL, job("sweep", 3, cpu=3, memory="13Gi", **{"nvidia.com/gpu": 1}))
    # Three g4dn.xlarge at $0.526, in place of one g4dn.12xlarge.
    assert (tuning.cost_before, tuning.cost_after) == (Decimal("3.912"), Decimal("1.578"))
    groups = objects_in(tuning)[0]["managedNodeGroups"]
    gpus = {"g4dn.xlarge": 1, "g4dn.12xlarge": 4}
    assert sum(gpus[one["instanceType"]] * one["maxSize"] for one in groups) <= 80
    assert [one["ssh"] for one in groups] == [{"allow": True}] * 2
    assert "# For training." in tuning.files[0].text


def test_cluster_autoscalers_flags_go_to_its_deployment():
    container = {
        "name": "main",
        "image": "cluster-autoscaler:v1.34.0",
        "command": ["./cluster-autoscaler", "--scale-down-unneeded-time=2h"],
    }
    deployment = {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "cluster-autoscaler"},
        "spec": {"replicas": 0, "template": {"spec": {"containers": [container]}}},
    }
    tuning = pw.tune(EKSCTL, deployment, trace(40), max_wait="10m", effort=0.3)
    (patched,) = objects_in(tuning, "Deployment")
    assert "--scale-down-unneeded-time=1m" in patched["spec"]["template"]["spec"]["containers"][0]["command"]
    assert objects_in(tuning, "Controllers") == []


def test_auto_provisioning_gets_compute_classes_and_no_spot_unasked():
    tuning = pw.tune(AUTO_PROVISIONING, job("etl", 8, cpu=1, memory="7Gi"))
    (made,) = objects_in(tuning, "ComputeClass")
    selector = objects_in(tuning, "Job")[0]["spec"]["template"]["spec"]["nodeSelector"]
    assert selector == {"cloud.google.com/compute-class": made["metadata"]["name"]}
    assert made["spec"]["priorities"][0]["spot"] is False
    assert tuning.floor <= tuning.cost_after < tuning.cost_before


@pytest.mark.parametrize(
    ("zones", "location"),
    [
        ("[]", None),
        ("us-central1-a", {"zones": ["us-central1-a"]}),
        ("[us-central1-a]", {"zones": ["us-central1-a"]}),
    ],
)
def test_a_compute_class_keeps_to_the_zones_of_auto_provisioning_if_it_names_any(zones, location):
    tuning = pw.tune(f"{AUTO_PROVISIONING}  zones: {zones}\n", job("etl", 8, cpu=1, memory="7Gi"))
    (made,) = objects_in(tuning, "ComputeClass")
    assert made["spec"]["priorities"][0].get("location") == location


@pytest.mark.parametrize(
    ("cloud", "kind"), [("aws", "NodePool"), ("gcp", "NodeGroup"), ("azure", "NodeGroup")]
)
def test_with_no_pools_it_makes_some_that_run_every_job(cloud, kind):
    tuning = pw.tune(trace(), catalog=cloud, max_pools=3, effort=0.3)
    names = [one["metadata"]["name"] for one in objects_in(tuning, kind)]
    assert 1 <= len(names) <= 3
    assert cloud != "azure" or all(name.isalnum() and len(name) <= 12 for name in names)
    assert tuning.after.jobs.finished == tuning.held_out_jobs
    assert tuning.floor <= tuning.cost_after <= tuning.cost_before


def test_spot_and_commitments_are_proposed_only_if_they_are_offered():
    pool = pw.NodeGroup("g", instance_type="g5.xlarge", max_nodes=4)
    assert not pw.tune(pool, JOB, max_pools=1).improved
    spot = pw.tune(POOL, JOB, spot=True)
    assert [one.kind for one in spot.changes if "spot" in one.action]
    assert "spot nodes are never interrupted" in words(spot)
    committed = pw.tune(MANIFESTS, commit_discount=0.4)
    assert (committed.changes[-1].action, committed.cost_after) == (
        "commit to 2 x g5.xlarge",
        Decimal("1.2072"),
    )


def test_a_group_that_is_already_right_is_offered_a_commitment():
    tuning = pw.tune(pw.NodeGroup("g", instance_type="g5.xlarge", max_nodes=4), JOB, commit_discount=0.5)
    # Two nodes at half of $1.006.
    assert [(one.action, one.saving) for one in tuning.changes] == [
        ("commit to 2 x g5.xlarge", Decimal("1.006"))
    ]


def test_a_budget_buys_the_least_wait_and_one_that_is_too_small_is_said_to_be():
    # A job each 20 minutes, for 10: a node that is kept spares every boot, for twice the cost.
    rows = "".join(f"j{k},{1200 * k},600,3,13Gi,1\n" for k in range(144))
    table = "name,submit,duration,cpu,memory,gpus\n" + rows
    rich, poor = (
        pw.tune(T4_POOL, table, budget_per_month=dollars, hold_out=0, effort=0.3) for dollars in (400, 100)
    )
    assert (rich.within_limits, rich.after.wait_seconds.p95) == (True, 0)
    assert (poor.within_limits, poor.after.wait_seconds.p95) == (False, 181)
    assert [one.wait_p95_seconds for one in poor.frontier][-1] == 0


def test_an_hpas_target_rises_while_its_service_waits_no_longer():
    manifests = (ROOT / "examples/serving/workloads.yaml").read_text().rpartition("---")[0]
    load = pw.Load("chat", "gpu", {0: 1.7, 86_400: 1.7})
    tuning = pw.tune(manifests, load, ROOT / "examples/serving/pools.yaml", effort=0.3)
    # Two replicas are 85% busy, which is within the tolerance of 80% but not of 75%.
    assert (
        objects_in(tuning, "HorizontalPodAutoscaler")[0]["spec"]["metrics"][0]["pods"]["target"][
            "averageValue"
        ]
        >= 80
    )
    assert (tuning.before.services[0].max_replicas, tuning.after.services[0].max_replicas) == (3, 2)


def test_the_benchmark_team_meets_its_targets(tmp_path):
    catalog = shared("data/catalogs/aws-us-east-1.csv")
    tuning = pw.tune(shared("bench/pools.yaml"), shared("bench/team-100.yaml"), catalog=catalog)
    tuning.write(tmp_path)
    assert pw.plan(tmp_path, catalog=catalog).baselines.karpenter.cost_per_hour <= 106
    runs = [pw.simulate(tmp_path, catalog=catalog, seed=seed) for seed in range(1, 11)]
    assert max(one.series[-1].cost_per_hour for one in runs) == tuning.cost_after < 116.7


def test_the_command_fits_a_terminal_and_can_be_interrupted():
    assert max(map(len, on_terminal("tune", ROOT / "examples/week", "--effort", "0.1"))) <= 80
    assert interrupted("tune", ROOT / "examples/week", "--effort", "100", once_shown=b"...")


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["in/pool.yaml"], "nothing to tune for"),
        (["in", "--max-pools", "0"], "--max-pools"),
        (["in", "--hold-out", "1"], "--hold-out"),
        (["in", "--budget-per-month", "0"], "--budget-per-month"),
        (["in", "--commit-discount", "40"], "such as 0.4"),
        (["in", "--autoscaler", "poolwright"], "only a stock node autoscaler"),
        (["in", "--autoscaler", "gke"], "not of the kind"),
        (["in/job.yaml", "--catalog", "all"], "several clouds"),
    ],
)
def test_bad_usage(folder, args, said):
    done = run("tune", *args)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


if __name__ == "__main__":
    tune_while_losing_a_worker()
