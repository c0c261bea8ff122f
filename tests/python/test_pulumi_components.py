"""Each component, on the real SDKs under mocks."""

import base64
import email
import json
import subprocess
import sys

import pulumi
import pytest
import yaml

import poolwright as pw
import poolwright.pulumi as components
from poolwright.pulumi import Pools
from poolwright.pulumi._karpenter_policies import controller_policy
from pulumi_mocks import ACCOUNT, UNKNOWN, record
from pulumi_schemas import CRDS, faults
from support import MANIFESTS, ROOT

AMI = "al2023@v20260903"
TEMPLATE = "k8s.io/cluster-autoscaler/node-template/"


def own(kind, name, **spec):
    return {"apiVersion": "poolwright/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def group(instance_type, **spec):
    return own("NodeGroup", "a", **{"instanceType": instance_type, "maxNodes": 4} | spec)


def node_pool(kind="EC2NodeClass"):
    node = {"nodeClassRef": {"group": "karpenter.k8s.aws", "kind": kind, "name": "c"}, "requirements": []}
    return own("NodePool", "a", template={"spec": node}) | {"apiVersion": "karpenter.sh/v1"}


def node_class(**spec):
    return own("EC2NodeClass", "c", **spec) | {"apiVersion": "karpenter.k8s.aws/v1"}


def later(value):
    """An Output that a first preview does not know."""
    import pulumi_gcp as gcp

    return gcp.serviceaccount.Account("source", account_id="source").email.apply(lambda _: value)


def made(program):
    """The children of the component `x` by key, once a preview agrees and every input is checked."""
    preview, update = record(program, preview=True), record(program)
    assert [(one.token, one.name) for one in preview] == [(one.token, one.name) for one in update]
    assert [fault for one in preview + update if one.token not in CRDS for fault in faults(one)] == []
    return {one.name.removeprefix("x-"): one for one in update if one.parent == "x"}


def karpenter(*manifests, **given):
    pools = Pools("aws", "karpenter", manifests, ())
    return components.Karpenter("x", pools, **{"cluster_name": "ml", "ami": AMI} | given)


def eks(*manifests, **given):
    usual = {"cluster_name": "ml", "node_role_arn": "arn", "subnet_ids": ["subnet-a"]}
    return components.EksNodeGroups("x", Pools("aws", "node-groups", manifests, ()), **usual | given)


def gke(*manifests, **given):
    usual = {"cluster": "ml", "location": "us-central1", "service_account": "nodes@example.com"}
    return components.GkeNodePools("x", Pools("gcp", "node-groups", manifests, ()), **usual | given)


def gke_cluster(*manifests, **given):
    usual = {"project": "acme", "location": "us-central1", "service_account": "nodes@example.com"}
    return components.GkeCluster("x", Pools("gcp", "auto-provisioning", manifests, ()), **usual | given)


def aks(*manifests, **given):
    usual = {"cluster_name": "ml", "resource_group_name": "ml"}
    return components.AksAgentPools("x", Pools("azure", "node-groups", manifests, ()), **usual | given)


def autoscaler(**given):
    return components.GpuAutoscaler("x", **{"deployment": "a", "namespace": "ml", "max_replicas": 4} | given)


def auto(**spec):
    return own("AutoProvisioning", "auto", **{"limits": {"cpu": 64, "memory": "256Gi"}} | spec)


COMPUTE_CLASS = own("ComputeClass", "c", priorities=[{"machineFamily": "n2"}]) | {
    "apiVersion": "cloud.google.com/v1"
}
EVENTS = ["health", "rebalance", "reservation", "spot", "state"]
# Users' stacks hold these. A change deletes their resources.
PUBLIC_NAMES = {
    "poolwright:aws:Karpenter": (
        lambda: karpenter(node_pool(), cluster_name=later("ml")),
        "class-c controller controller-policy controller-role crds node-access node-policy-network "
        "node-policy-registry node-policy-ssm node-policy-worker node-role pod-identity pod-identity-agent "
        "pool-a queue queue-policy " + " ".join(f"rule-{one} target-{one}" for one in EVENTS),
    ),
    "poolwright:aws:EksNodeGroups": (
        lambda: eks(group("m5.large", maxPods=20, tags={"team": "a"}), subnet_ids=later(["subnet-a"])),
        "pool-a tag-a/resources/ephemeral-storage tag-a/team template-a",
    ),
    "poolwright:gcp:GkeNodePools": (lambda: gke(group("g2-standard-8"), cluster=later("ml")), "pool-a"),
    "poolwright:gcp:GkeCluster": (
        lambda: gke_cluster(auto(), COMPUTE_CLASS, project=later("acme")),
        "class-c cluster kubernetes pool-system",
    ),
    "poolwright:azure:AksAgentPools": (
        lambda: aks(group("Standard_D8s_v5"), cluster_name=later("ml")),
        "pool-a",
    ),
    "poolwright:kubernetes:GpuTracking": (
        lambda: components.GpuTracking("x", cloud="aws", namespace=later("gpus")),
        "adapter dcgm-exporter device-plugin metrics-server namespace prometheus",
    ),
    "poolwright:kubernetes:GpuAutoscaler": (lambda: autoscaler(max_replicas=later(4)), "hpa"),
    "poolwright:kubernetes:TeamNamespace": (
        lambda: components.TeamNamespace("x", gpus=later(4)),
        "limits namespace quota",
    ),
}


@pytest.mark.parametrize("token", PUBLIC_NAMES)
def test_tokens_and_child_names_hold_even_when_an_argument_is_unknown(token):
    program, keys = PUBLIC_NAMES[token]
    assert sorted(made(program)) == sorted(keys.split())
    preview = record(program, preview=True)
    assert [one.token for one in preview if one.name == "x"] == [token]
    assert UNKNOWN in json.dumps([one.inputs for one in preview])


def test_only_a_component_in_use_needs_its_sdk():
    program = """
import sys
sys.modules.update(pulumi_aws=None, pulumi_gcp=None, pulumi_kubernetes=None)
import poolwright, poolwright.pulumi
assert "pulumi" not in sys.modules
poolwright.pulumi.AksAgentPools
from poolwright.pulumi import GkeNodePools
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.endswith("GkeNodePools needs pulumi_gcp: install it, or the extra poolwright[gcp]\n")


def test_the_manual_names_all_that_is_public():
    pages = "".join((ROOT / "docs" / page).read_text() for page in ("pulumi.md", "lock.md"))
    assert [name for name in [*components.__all__, *PUBLIC_NAMES] if name not in pages] == []
    assert all(getattr(components, name) for name in components.__all__)
    assert not hasattr(components, "Karpentre")


def test_overrides_merge_replace_remove_and_set_options():
    def program():
        overrides = {
            "pool-*": {"node_config": {"disk_type": later("pd-ssd"), "oauth_scopes": ["a"], "spot": None}},
            "pool-a": {"project": "other", "management": None, "opts": pulumi.ResourceOptions(protect=True)},
        }
        gke(group("g2-standard-8"), overrides=overrides)

    pool = made(program)["pool-a"]
    config = pool.inputs["nodeConfig"]
    assert (config["machineType"], config["diskType"], config["oauthScopes"]) == (
        "g2-standard-8",
        "pd-ssd",
        ["a"],
    )
    assert (pool.inputs["project"], pool.protect) == ("other", True)
    assert "spot" not in config
    assert "management" not in pool.inputs


def test_children_inherit_each_provider():
    def program():
        import pulumi_aws as aws
        import pulumi_kubernetes as k8s

        karpenter(
            node_pool(),
            opts=pulumi.ResourceOptions(providers=[aws.Provider("aws"), k8s.Provider("kubernetes")]),
        )

    children = [one for one in record(program) if one.parent == "x"]
    assert [one.provider for one in children] == [one.token.partition(":")[0] for one in children]


@pytest.mark.parametrize(
    "program",
    [
        lambda: components.Karpenter("x", later(None), cluster_name="ml"),
        lambda: karpenter(node_pool(), ami=later(AMI)),
        lambda: karpenter(node_pool(), pod_identity_agent=later(True)),
        lambda: gke(group("e2-standard-4"), zones=[later("us-central1-a")]),
        lambda: gke(group("e2-standard-4"), overrides=later({})),
        lambda: gke(group("e2-standard-4"), overrides={"pool-a": later({})}),
        lambda: eks(group("m5.large"), subnet_ids={later("us-east-1a"): "subnet-a"}),
        lambda: components.GpuTracking("x", cloud=later("aws")),
        lambda: components.TeamNamespace(later("x"), gpus=1),
        lambda: components.TeamNamespace("x", gpus=1, resources=later({})),
    ],
)
def test_an_output_where_a_plain_value_is_needed(program):
    with pytest.raises(TypeError, match=r"plain (value|dict)"):
        record(program)


A100 = "Standard_NC24ads_A100_v4"
SLICE = {"tpuTopology": "4x4", "zones": ["us-central1-a"]}


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda: gke(group("e2-standard-4"), overrides={"pol-a": {}}), "matches no child .* are pool-a$"),
        (lambda: karpenter(node_pool(), ami=None), 'not pinned.*give ami="al2023@VERSION"'),
        (lambda: karpenter(node_pool(), ami="al2023@latest"), "must be a pinned alias"),
        (
            lambda: karpenter(node_class(amiSelectorTerms=[{"alias": "bottlerocket@latest"}])),
            "bottlerocket@VERSION",
        ),
        (lambda: karpenter(node_pool("NodeClass")), "not for Karpenter's AWS provider"),
        (lambda: eks(group("g6.xlarge", zones=["us-east-1a"])), 'give subnet_ids={"us-east-1a"'),
        (
            lambda: eks(group("g6.xlarge", zones=["us-east-1a"]), subnet_ids={"us-east-1b": "b"}),
            "no subnet in",
        ),
        (lambda: eks(group(["g6.xlarge", "m5.large"])), "need both"),
        (lambda: eks(group("g4ad.xlarge")), "no EKS image has a driver"),
        (lambda: eks(group("m5.large", selfManaged=True)), 'NodeGroup "a": spec.selfManaged'),
        (lambda: eks(group("m5.large", maxNodes=0)), "at least 1"),
        (lambda: eks(group("m5.large", reservation="ours")), "by its ID"),
        (lambda: eks(group("p4d.24xlarge", gpuSharing={"mig": "1g.5gb"})), "GPU Operator"),
        (lambda: gke(group(["e2-standard-4", "e2-standard-8"])), "has one type"),
        (lambda: gke(group("e2-standard-4", kubelet={"podsPerCore": 2})), "spec.kubelet"),
        (lambda: gke(group("g2-standard-8", gpuSharing={"timeSlicing": 2, "renamed": True})), "every share"),
        (lambda: gke(group("g9-standard-8")), "its GPUs are unknown"),
        (lambda: gke(group("ct5lp-hightpu-4t", tpuTopology="4x4")), "lies in one zone"),
        (lambda: gke(group("ct5lp-hightpu-4t", maxNodes=3, **SLICE)), "one slice has 4 nodes"),
        (lambda: gke_cluster(auto(limits={"L4": 8})), "needs cpu and memory"),
        (lambda: gke_cluster(auto(limits={"cpu": 8, "memory": "8Gi", "A10G": 1})), "does not sell"),
        (lambda: gke_cluster(auto(localSsd=True)), "spec.localSsd"),
        (lambda: aks(group(A100) | {"metadata": {"name": "gpu-pool"}}), "up to 12"),
        (lambda: aks(group(A100, gpuSharing={"mig": "1g.20gb"})), "use 1g.10gb"),
        (lambda: components.GpuTracking("x", cloud="eks"), "must be"),
        (lambda: components.GpuTracking("x", cloud="gcp", plugin_configs={"a": "{}"}), "would do nothing"),
        (lambda: autoscaler(target=0.7), "percentage"),
        (lambda: autoscaler(min_replicas=0), "no metric"),
        (lambda: components.TeamNamespace("x", gpus=-1), "whole number"),
        (
            lambda: components.TeamNamespace("x", gpus=1, resources={"limits.nvidia.com/gpu": 1}),
            "as a pod does",
        ),
    ],
)
def test_what_cannot_be_made_is_refused(program, message):
    with pytest.raises(ValueError, match=message):
        record(program)


def test_karpenter_starts_after_its_rights_and_before_its_pools():
    children = made(lambda: karpenter(node_pool(), pod_identity_agent=False))
    controller = children["controller"]
    assert {"x-controller-policy", "x-pod-identity", "x-node-access", "x-crds"} <= controller.after
    assert "x-controller" in children["class-c"].after
    assert "x-class-c" in children["pool-a"].after
    assert "pod-identity-agent" not in children
    assert controller.inputs["values"]["settings"] == {"clusterName": "ml", "interruptionQueue": "x-queue-1a"}
    assert controller.inputs["chart"].startswith("oci://")
    assert "repositoryOpts" not in controller.inputs
    assert controller.inputs["version"] == children["crds"].inputs["version"]
    assert children["pod-identity"].inputs["roleArn"].endswith("role/x-controller-role-1a")
    assert children["node-access"].inputs["principalArn"].endswith("role/x-node-role-1a")


def test_the_controller_may_change_only_what_is_its_own():
    cluster, role = "c" * 100, f"arn:aws-cn:iam::{ACCOUNT}:role/{'r' * 64}"
    text = controller_policy(cluster, f"arn:aws-cn:sqs:cn-northwest-1:{ACCOUNT}:{'q' * 80}", role)
    assert len(text) <= 10240  # The most that a role's inline policies may have.
    assert "arn:aws:" not in text
    for statement in json.loads(text)["Statement"]:
        verbs = [action.partition(":")[2] for action in statement["Action"]]
        if all(verb.startswith(("Describe", "Get", "List")) for verb in verbs):
            continue
        resources = statement["Resource"]
        if verbs == ["PassRole"]:
            assert resources == role
        elif ":sqs:" not in resources and not resources[0].endswith("::image/*"):
            assert f'Tag/kubernetes.io/cluster/{cluster}": "owned"' in json.dumps(statement["Condition"])


def test_a_class_keeps_what_is_real_in_it():
    real = {
        "amiSelectorTerms": [{"id": "ami-0123"}],
        "amiFamily": "AL2023",
        "subnetSelectorTerms": [{"id": "subnet-1"}],
        "securityGroupSelectorTerms": [{"name": "nodes"}],
    }
    children = made(lambda: karpenter(node_class(instanceProfile="old", **real), node_pool(), ami=None))
    assert children["class-c"].inputs["spec"] == real | {"role": "x-node-role-1a"}
    assert faults(children["class-c"]) == []


def test_an_exports_stand_ins_are_replaced():
    export = pw.export(MANIFESTS)

    def program():
        ids = later(["subnet-b", "subnet-a"])
        components.Karpenter("x", export, cluster_name="ml", ami="bottlerocket@v1.50.0", subnet_ids=ids)

    children = made(program)
    spec = children["class-poolwright"].inputs["spec"]
    assert spec["amiSelectorTerms"] == [{"alias": "bottlerocket@v1.50.0"}]
    assert spec["subnetSelectorTerms"] == [{"id": "subnet-a"}, {"id": "subnet-b"}]
    assert spec["securityGroupSelectorTerms"] == [{"tags": {"karpenter.sh/discovery": "ml"}}]
    assert spec["blockDeviceMappings"][0]["deviceName"] == "/dev/xvdb"
    assert faults(children["class-poolwright"]) + faults(children["pool-gpu"]) == []


def test_a_tuning_is_taken_as_it_is():
    tuning = pw.tune(MANIFESTS, effort=0.1)
    children = made(lambda: components.Karpenter("x", tuning, cluster_name="ml", ami=AMI))
    written = [
        one for file in tuning.files if file.name.endswith(".yaml") for one in yaml.safe_load_all(file.text)
    ]
    pools = {
        f"pool-{one['metadata']['name']}": one["spec"] for one in written if one and one["kind"] == "NodePool"
    }
    assert {key: one.inputs["spec"] for key, one in children.items() if key.startswith("pool-")} == pools


def test_an_eks_group_can_scale_from_zero():
    manifest = group(
        ["g6.2xlarge", "g5.2xlarge"],
        spot=True,
        zones=["us-east-1b"],
        labels={"team": 7},
        taints=["gpu:NO_SCHEDULE"],
    )
    children = made(
        lambda: eks(manifest, subnet_ids={"us-east-1a": "subnet-a", "us-east-1b": later("subnet-b")})
    )
    pool = children.pop("pool-a")
    assert pool.ignored == ("scalingConfig.desiredSize",)
    expected = {
        "amiType": "AL2023_x86_64_NVIDIA",
        "capacityType": "SPOT",
        "diskSize": 200,
        "instanceTypes": ["g5.2xlarge", "g6.2xlarge"],
        "scalingConfig": {"minSize": 0, "desiredSize": 0, "maxSize": 4},
        "subnetIds": ["subnet-b"],
        "taints": [{"key": "gpu", "effect": "NO_SCHEDULE"}],
    }
    assert {key: pool.inputs[key] for key in expected} == expected
    assert {one.inputs["autoscalingGroupName"] for one in children.values()} == {"asg-x-pool-a"}
    assert {one.inputs["tag"]["key"]: one.inputs["tag"]["value"] for one in children.values()} == {
        TEMPLATE + "label/k8s.amazonaws.com/accelerator": "nvidia-a10g",
        TEMPLATE + "label/nvidia.com/gpu.present": "true",
        TEMPLATE + "label/team": "7",
        TEMPLATE + "resources/ephemeral-storage": "179Gi",  # 200, less 10% and 1.
        TEMPLATE + "taint/gpu": ":NoSchedule",
    }


def test_the_image_suits_every_type_in_the_catalog():
    from poolwright.pulumi._eks import _ami_type_of

    for one in pw.select(cpu="1m").candidates:
        chip = one.accelerator or ""
        kind = (
            "NEURON" if chip.startswith(("Inf", "Tr")) else "STANDARD" if chip in ("", "V520") else "NVIDIA"
        )
        arch = {"amd64": "x86_64", "arm64": "ARM_64"}[one.arch]
        assert _ami_type_of(one.instance_type) == f"AL2023_{arch}_{kind}", one.instance_type


def test_eks_settings_that_need_a_launch_template():
    kubelet = {"kubeReserved": {"cpu": 1}}
    manifest = group(
        "p4d.24xlarge", diskSize="500G", maxPods=30, kubelet=kubelet, localSsd=True, reservation="cr-0a"
    )
    children = made(lambda: eks(manifest))
    pool, template = children["pool-a"].inputs, children["template-a"].inputs
    assert pool["launchTemplate"] == {"id": "x-template-a-id", "version": "1"}
    assert "diskSize" not in pool
    assert template["blockDeviceMappings"][0]["ebs"]["volumeSize"] == 466
    target = template["capacityReservationSpecification"]["capacityReservationTarget"]
    assert target == {"capacityReservationId": "cr-0a"}
    (part,) = email.message_from_bytes(base64.b64decode(template["userData"])).get_payload()
    assert part.get_content_type() == "application/node.eks.aws"
    assert yaml.safe_load(part.get_payload())["spec"] == {
        "instance": {"localStorage": {"strategy": "RAID0"}},
        "kubelet": {"config": {"kubeReserved": {"cpu": "1"}, "maxPods": 30}},
    }


@pytest.mark.parametrize("sharing", [{"timeSlicing": 4}, {"timeSlicing": 4, "renamed": True}, {"mps": 4}])
def test_the_plugins_config_shares_gpus_as_planned(sharing):
    def program():
        groups = eks(group("g6.12xlarge", gpuSharing=sharing))
        components.GpuTracking("t", cloud="aws", plugin_configs=groups.plugin_configs)

    inputs = {one.name: one.inputs for one in record(program)}
    configs = inputs["t-device-plugin"]["values"]["config"]["map"]
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plugin"}, "data": configs}
    labelled = group("g6.12xlarge", labels=inputs["x-pool-a"]["labels"])
    planned = pw.inspect(group("g6.12xlarge", gpuSharing=sharing)).pools[0].gpu_sharing
    assert pw.inspect(labelled, config_map).pools[0].gpu_sharing == planned
    resource = "nvidia.com/gpu" + ".shared" * ("renamed" in sharing)
    assert inputs["x-pool-a"]["tags"][f"{TEMPLATE}resources/{resource}"] == "16"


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
