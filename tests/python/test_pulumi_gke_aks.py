"""The components for GKE and AKS."""

import pulumi
import pytest

import poolwright as pw
from pulumi_programs import A100, COMPUTE_CLASS, SLICE, aks, auto, gke, gke_cluster, group, made

TIME_SHARING = {"gpuSharingConfig": {"gpuSharingStrategy": "TIME_SHARING", "maxSharedClientsPerGpu": 2}}
BY_LABEL = {"cloud.google.com/gke-gpu-sharing-strategy": "time-sharing"}


@pytest.mark.parametrize(
    ("manifest", "gpus"),
    [
        (group("n1-standard-8", accelerator="V100:2"), {"type": "nvidia-tesla-v100", "count": 2}),
        (group("n1-standard-8", accelerator={"type": "t4"}), {"type": "nvidia-tesla-t4", "count": 1}),
        (group("a3-megagpu-8g"), {"type": "nvidia-h100-mega-80gb", "count": 8}),
        (group("g2-standard-24", labels=BY_LABEL), {"type": "nvidia-l4", "count": 2, **TIME_SHARING}),
        (
            group("a2-highgpu-1g", gpuSharing={"mig": "1g.5gb", "timeSlicing": 2}),
            {"type": "nvidia-tesla-a100", "count": 1, "gpuPartitionSize": "1g.5gb", **TIME_SHARING},
        ),
        (group("n1-standard-8"), None),
        (group("ct5lp-hightpu-4t", tpuTopology="2x2"), None),
    ],
)
def test_the_gpus_of_a_gke_pool(manifest, gpus):
    pool = made(lambda: gke(manifest))["pool-a"].inputs
    driver = {"gpuDriverInstallationConfig": {"gpuDriverVersion": "DEFAULT"}}
    assert pool["nodeConfig"].get("guestAccelerators") == (gpus and [gpus | driver])
    assert pool["nodeConfig"]["labels"] == {}
    assert pool["autoscaling"] == {"totalMinNodeCount": 0, "totalMaxNodeCount": 4, "locationPolicy": "ANY"}
    assert not {"initialNodeCount", "nodeCount", "version", "placementPolicy"} & set(pool)


def test_gke_has_a_name_for_every_accelerator_in_its_catalog():
    from poolwright.pulumi._hardware import gke_names

    models = {one.accelerator for one in pw.select(pw.Override(price=1), cpu="1m", catalog="gcp").candidates}
    for model in sorted(one for one in models if one and "-1of" not in one):
        (name,) = gke_names(model)
        found = pw.select(pw.Override(price=1), cpu="1m", gpu_models=name, catalog="gcp").candidates
        assert model in {one.accelerator for one in found}


def test_the_other_settings_of_a_gke_pool():
    settings = {
        "autoUpgrade": False,
        "maxSurge": 0,
        "maxUnavailable": 2,
        "maxPods": 32,
        "imageStreaming": True,
    }
    manifest = group(
        "a3-highgpu-8g", localSsd=True, reservation="r", diskSize="1Ti", taints=["a=b:NoExecute"], **settings
    )
    pool = made(lambda: gke(manifest, zones=["us-central1-b", "us-central1-a"]))["pool-a"].inputs
    config = pool["nodeConfig"]
    assert pool["management"] == {"autoRepair": True, "autoUpgrade": False}
    assert pool["upgradeSettings"] == {"maxSurge": 0, "maxUnavailable": 2}
    assert (pool["maxPodsPerNode"], pool["nodeLocations"]) == (32, ["us-central1-a", "us-central1-b"])
    assert (config["diskSizeGb"], config["gcfsConfig"]) == (1024, {"enabled": True})
    assert config["ephemeralStorageLocalSsdConfig"] == {"localSsdCount": 16}
    assert config["reservationAffinity"]["values"] == ["r"]
    assert config["taints"] == [{"key": "a", "value": "b", "effect": "NO_EXECUTE"}]


def test_each_tpu_slice_is_a_pool():
    children = made(lambda: gke(group("ct5lp-hightpu-4t", minNodes=4, maxNodes=9, **SLICE)))
    assert {key: one.inputs["autoscaling"] for key, one in children.items()} == {
        "pool-a": {"minNodeCount": 4, "maxNodeCount": 4},
        "pool-a-2": {"minNodeCount": 0, "maxNodeCount": 4},
    }
    assert children["pool-a-2"].inputs["placementPolicy"] == {"type": "COMPACT", "tpuTopology": "4x4"}


def limits_of(children):
    limits = children["cluster"].inputs["clusterAutoscaling"]["resourceLimits"]
    return {one["resourceType"]: one["maximum"] for one in limits}


def test_auto_provisioning_has_gkes_names_and_room_for_the_system_pool():
    manifest = auto(limits={"cpu": "63500m", "memory": "1Ti", "A100": 8, "v4": 16, "nvidia-l4": 2, "T4": 0})
    children = made(lambda: gke_cluster(manifest, COMPUTE_CLASS))
    assert limits_of(children) == {
        "cpu": 64 + 8,
        "memory": 1024 + 32,
        "nvidia-a100-80gb": 8,
        "nvidia-l4": 2,
        "nvidia-tesla-a100": 8,
        "tpu-v4-podslice": 16,
    }
    assert children["cluster"].inputs["removeDefaultNodePool"]
    assert children["class-c"].provider == "x-kubernetes"
    assert "x-pool-system" in children["kubernetes"].after


def test_a_group_of_the_plan_takes_the_place_of_the_system_pool():
    children = made(lambda: gke_cluster(auto(diskSize="200Gi", maxPods=64), group("e2-standard-4")))
    assert (sorted(children), limits_of(children)) == (["cluster", "pool-a"], {"cpu": 64, "memory": 256})
    cluster = children["cluster"].inputs
    assert cluster["clusterAutoscaling"]["autoProvisioningDefaults"]["diskSize"] == 200
    assert cluster["defaultMaxPodsPerNode"] == 64


def test_a_group_that_a_compute_class_names_is_the_classs_alone():
    names_it = COMPUTE_CLASS | {"spec": {"priorities": [{"nodepools": ["a"]}]}}
    children = made(lambda: gke_cluster(auto(), names_it, group("e2-standard-4")))
    config, key = children["pool-a"].inputs["nodeConfig"], "cloud.google.com/compute-class"
    assert config["labels"] == {key: "c"}
    assert config["taints"] == [{"key": key, "value": "c", "effect": "NO_SCHEDULE"}]
    assert "pool-system" in children


def test_a_spot_pool_on_aks():
    manifest = group(
        A100, spot=True, zones=["eastus-2"], gpuSharing={"mig": "3g.40gb"}, taints=["a=b:NO_SCHEDULE"]
    )
    pool = made(lambda: aks(manifest))["pool-a"]
    expected = {
        "agentPoolName": "a",
        "availabilityZones": ["2"],
        "gpuInstanceProfile": "MIG3g",
        "gpuProfile": {"driver": "Install"},
        "nodeTaints": ["a=b:NoSchedule", "kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
        "scaleSetPriority": "Spot",
    }
    assert {key: pool.inputs[key] for key in expected} == expected
    assert pool.inputs["nodeLabels"]["nvidia.com/device-plugin.config"] == "mig-single"
    assert pool.ignored == ("count",)

    from pulumi_azure_native.containerservice import AgentPoolArgs

    assert set(pool.replaced_on) <= set(pulumi._types.input_type_types(AgentPoolArgs))
