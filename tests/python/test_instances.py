"""Production pods at AWS prices, against an independent checker and reference results."""

import json
import subprocess
import sys
from collections import Counter

import pytest

import poolwright
from benchmarks.scenarios import plain, with_gpu_limit, with_rules
from support import run, shared


@pytest.mark.parametrize(
    "name", ["team-20", "team-100", "batch-1000", "fleet-8152", "multi-gpu", "gpu-models"]
)
def test_the_plan_is_feasible_cheap_and_proven(name, tmp_path):
    instance, saved = shared(f"bench/{name}.yaml"), tmp_path / "plan.json"
    known = json.loads(shared("bench/reference.json").read_text())[name]
    args = [shared("bench/pools.yaml"), instance, "--catalog", shared("data/catalogs/aws-us-east-1.csv")]

    done = run("plan", *args, "-o", "json")
    assert done.returncode == 0, done.stderr
    saved.write_text(done.stdout)
    subprocess.run([sys.executable, shared("tools/verify-plan"), instance, saved], check=True)
    verified = run("verify", saved, *args)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    plan = json.loads(done.stdout)
    assert plan["cost_per_hour"] <= 1.005 * known["best_known"]
    assert 1 - plan["lower_bound"] / plan["cost_per_hour"] <= (0.03 if name == "gpu-models" else 0.015)
    if name == "team-20":
        assert (plan["cost_per_hour"], plan["optimal"]) == (17.624, True)
    karpenter, node_per_pod = plan["baselines"]["karpenter"], plan["baselines"]["node_per_pod"]
    assert karpenter["unplaced"] == 0
    assert karpenter["cost_per_hour"] == pytest.approx(known["greedy"], rel=0.03)
    assert node_per_pod["cost_per_hour"] == pytest.approx(known["node_per_pod"], abs=1e-4)  # It has 4 places.


@pytest.mark.parametrize(("turns", "priorities", "share"), [("gz-", 3, 0.8), ("g", 1, 0.9)])
def test_gangs_spread_and_a_binding_limit_leave_a_small_proven_gap(turns, priorities, share):
    catalog = shared("data/catalogs/aws-us-east-1.csv")
    scenario = with_gpu_limit(with_rules(plain(shared("bench"), "batch-1000"), turns, priorities), share)
    plan = poolwright.plan(scenario, catalog=catalog)
    assert poolwright.verify(plan, scenario, catalog=catalog).valid
    assert plan.gap <= 0.03
    assert plan.unplaced

    for job in (one for one in scenario if isinstance(one, poolwright.Workload)):
        zones = Counter()
        for node in plan.nodes:
            zones[node.zone] += node.count * node.pods.get(f"default/{job.name}", 0)
        if job.gang:
            assert list((+zones).values()) in ([], [job.replicas])
        if job.spread:
            counts = [zones[f"zone-{letter}"] for letter in "abc"]  # This catalog names no region.
            assert sum(counts) == zones.total()
            assert max(counts) - min(counts) <= 1
