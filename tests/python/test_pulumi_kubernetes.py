"""The components for quotas, GPU tracking and the HPA."""

import pytest
import yaml

import poolwright as pw
import poolwright.pulumi as components
from pulumi_mocks import record
from pulumi_programs import A100, autoscaler, group, made
from support import MANIFESTS


def test_a_quota_counts_objects_by_their_own_keys():
    others = {"pods": 9, "count/jobs.batch": 2, "storage": "1Ti"}
    hard = made(lambda: components.TeamNamespace("x", gpus=1, resources=others))["quota"].inputs["spec"][
        "hard"
    ]
    assert [key for key in sorted(hard) if "gpu" not in key] == [
        "count/jobs.batch",
        "pods",
        "requests.storage",
    ]


@pytest.mark.parametrize(
    ("cloud", "extra"),
    [("aws", {"device-plugin", "metrics-server"}), ("azure", {"device-plugin"}), ("gcp", set())],
)
def test_tracking_installs_what_the_cloud_lacks(cloud, extra):
    children = made(lambda: components.GpuTracking("x", cloud=cloud))
    assert set(children) == {"adapter", "dcgm-exporter", "namespace", "prometheus"} | extra
    releases = [one.inputs for key, one in children.items() if key != "namespace"]
    assert all(one["version"][0].isdigit() and one["repositoryOpts"]["repo"] for one in releases)
    assert children["dcgm-exporter"].inputs["values"]["tolerations"] == [{"operator": "Exists"}]


@pytest.mark.parametrize(
    ("cloud", "pool"), [("aws", MANIFESTS), ("gcp", group("g2-standard-8")), ("azure", group(A100))]
)
def test_the_exporter_runs_on_gpu_nodes(cloud, pool):
    recorded = {one.name: one.inputs for one in record(lambda: components.GpuTracking("x", cloud=cloud))}
    values = recorded["x-dcgm-exporter"]["values"]
    pod = {
        "affinity": values["affinity"],
        "tolerations": values["tolerations"],
        "containers": [{"name": "a"}],
    }
    assert not pw.plan(
        pool, {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": pod}
    ).unplaced


def test_the_hpa_asks_for_the_metric_that_the_adapter_serves():
    tracking = made(lambda: components.GpuTracking("x", cloud="aws"))
    adapter, prometheus = (tracking[key].inputs["values"] for key in ("adapter", "prometheus"))
    (metric,) = made(autoscaler)["hpa"].inputs["spec"]["metrics"]
    assert adapter["rules"]["custom"][0]["seriesQuery"].startswith(metric["pods"]["metric"]["name"] + "{")
    assert adapter["prometheus"] == {
        "url": f"http://{prometheus['server']['fullnameOverride']}.gpu-tracking.svc",
        "port": prometheus["server"]["service"]["servicePort"],
    }
    (job,) = yaml.safe_load(prometheus["extraScrapeConfigs"])
    assert job["kubernetes_sd_configs"][0]["namespaces"]["names"] == [
        tracking["dcgm-exporter"].inputs["namespace"]
    ]


def test_a_teams_quota_really_limits_gpus():
    children = made(
        lambda: components.TeamNamespace("x", gpus=3, resources={"cpu": 8}, max_gpus_per_container=2)
    )
    rules = [children[key].inputs for key in ("quota", "limits")]
    work = [
        pw.Workload("big", namespace="x", cpu=1, gpus=3),
        pw.Workload("small", namespace="x", replicas=5, cpu=1, gpus=1),
    ]
    # It has no requests, and must be given some CPU but no GPU.
    bare = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare", "namespace": "x"}}
    plan = pw.plan(rules, work, bare | {"spec": {"containers": [{"name": "a"}]}})
    assert {one.workload: one.count for one in plan.unplaced} == {"x/big": 1, "x/small": 2}
