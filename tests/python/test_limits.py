"""Input past a limit is refused, in a process that could not hold it or work through it."""

import json
import resource
import subprocess
from decimal import Decimal

import pytest

import poolwright as pw
from support import COMMAND, job, listed

JOBS = "name,submit_time,duration,cpu,memory,gpus\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(60))
MOST = 2**63 - 1


def many_shapes():
    return JOBS + "".join(f"j{k},0,60,{k + 1}m,1Gi,0\n" for k in range(50_001))


def many_pools():
    pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "spec": {"template": {"spec": {}}}}
    return listed(*(pool | {"metadata": {"name": f"p{k}"}} for k in range(3000)))


def high_minimums():
    spec = {"instanceType": "m6a.large", "minNodes": 100_000, "maxNodes": 100_000}
    group = {"apiVersion": "poolwright/v1", "kind": "NodeGroup", "spec": spec}
    return listed(*(group | {"metadata": {"name": f"g{k}"}} for k in range(11)))


def many_stages():
    jobs = [{"name": f"r{k}", "template": {"spec": job("a", cpu=1)["spec"]}} for k in range(257)]
    return listed({"kind": "JobSet", "metadata": {"name": "s"}, "spec": {"replicatedJobs": jobs}})


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def refusal(*args):
    done = subprocess.run([*COMMAND, *args], capture_output=True, text=True, preexec_fn=capped)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("verb", "name", "text", "words"),
    [
        ("plan", "in.yaml", lambda: "- " * 1_000_000, "200 levels"),
        ("plan", "in.json", lambda: "[" * 1_000_000, "200 levels"),
        ("plan", "in.yaml", lambda: LAUGHS, "aliases expand"),
        (
            "plan",
            "in.json",
            lambda: listed(*(job(name, 600_000, cpu=1) for name in "ab")),
            "past 1000000 pods",
        ),
        ("inspect", "in.json", many_pools, "over 1000000 different nodes"),
        ("plan", "in.json", high_minimums, "past 1000000 nodes"),
        ("plan", "in.json", many_stages, "256 replicatedJobs"),
        ("simulate", "in.csv", many_shapes, "past 50000 different requests"),
        ("simulate", "in.csv", lambda: f"{JOBS}a,0,{10**11},1,1Gi,0\n", "ten years"),
        ("simulate", "in.csv", lambda: f"{JOBS}a,0,60,1,1Gi,0\nb,1800000000,60,1,1Gi,0\n", "ten years"),
        ("tune", "in.csv", lambda: f"{JOBS}a,0,{10**11},1,1Gi,0\n", "ten years"),
    ],
)
def test_it_is_refused_with_its_place_and_its_limit(tmp_path, verb, name, text, words):
    (tmp_path / name).write_text(text())
    said = refusal(verb, tmp_path / name)
    assert f"{name}:" in said
    assert "error[too-large]" in said
    assert words in said


@pytest.mark.parametrize("verb", ["plan", "export", "tune"])
def test_a_huge_file_is_not_read(tmp_path, verb):
    with (tmp_path / "in.yaml").open("w") as sparse:
        sparse.truncate(2**30 + 1)
    assert "larger than 1 GiB" in refusal(verb, tmp_path / "in.yaml")


def test_thousands_of_pods_on_one_gpu_at_once_take_little_memory(tmp_path):
    rows = "".join(f"2026-01-01 00:00,a,0,T4,n,p{k},3\n" for k in range(10_000))
    (tmp_path / "in.csv").write_text("time,node,gpu,model,namespace,pod,utilization_percent\n" + rows)
    command = [*COMMAND, "usage", tmp_path / "in.csv", "-o", "json"]
    report = json.loads(subprocess.check_output(command, preexec_fn=capped))
    assert report["total"]["mean_utilization"] == pytest.approx(0.03)


def test_a_job_of_centuries_runs_until_the_time_that_is_given():
    assert pw.simulate(f"{JOBS}a,0,{10**11},1,1Gi,0\n", until="2d").duration_seconds == 2 * 86_400


def test_huge_requests_do_not_add_up_to_a_small_one():
    # In 64 bits, these four come to 2^64 bytes, which is none.
    huge = job("huge", memory="4Ei")
    containers = huge["spec"]["template"]["spec"]["containers"]
    containers[:] = [containers[0] | {"name": name} for name in "abcd"]
    assert [(one.workload, one.count) for one in pw.plan(huge).unplaced] == [("default/huge", 1)]


@pytest.mark.parametrize("resource_name", ["cpu", "memory", "nvidia.com/gpu"])
def test_no_verb_finds_room_for_the_largest_quantity(resource_name):
    work = [job(name, 1000, **{resource_name: str(MOST)}) for name in "ab"]
    assert sum(one.count for one in pw.plan(work).unplaced) == 2000
    assert pw.simulate(work).cost == 0
    assert "fits-no-pool" in {one.rule for one in pw.check(work).findings}


@pytest.fixture
def dearest(tmp_path):
    path = tmp_path / "types.csv"
    path.write_text("instance_type,vcpus,memory_gib,on_demand_usd_per_hour\nlab.large,2,8,100000\n")
    return path


def test_the_most_pods_at_the_highest_price_cost_the_product(dearest):
    plan = pw.plan(pw.Workload("w", replicas=1_000_000, cpu=1), catalog=dearest)  # One fits on each.
    assert plan.cost_per_hour == plan.lower_bound == Decimal(10) ** 11


def test_a_run_that_costs_more_than_can_be_counted_is_refused(dearest):
    with pytest.raises(pw.InputError, match="over a trillion dollars"):  # 200 x 87,600 hours x $100,000.
        pw.simulate(pw.Workload("w", replicas=200, cpu=1), catalog=dearest, until="3650d")


BAD_UTF8 = [b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe2\x82"]


@pytest.mark.parametrize("bad", BAD_UTF8)
def test_a_file_name_that_is_not_utf8_is_read_and_shown(tmp_path, bad):
    path = tmp_path / (bad + b".yaml").decode(errors="surrogateescape")
    path.write_text("a: [")
    with pytest.raises(pw.InputError, match=r"\.yaml:"):
        pw.plan(path)
    path.write_text(listed(job("a", cpu=1)))
    assert [one["name"] for one in json.loads(pw.inspect(path).to_json())["workloads"]] == ["default/a"]
