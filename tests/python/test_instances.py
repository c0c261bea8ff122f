"""Production pods at AWS prices, against an independent checker and reference results."""

import json
import subprocess
import sys

import pytest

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
