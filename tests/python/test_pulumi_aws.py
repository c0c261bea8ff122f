"""The components for Karpenter and for EKS node groups."""

import base64
import email
import json

import pytest
import yaml

import poolwright as pw
import poolwright.pulumi as components
from poolwright.pulumi._karpenter_policies import controller_policy
from pulumi_mocks import ACCOUNT, record
from pulumi_programs import (
    AMI,
    TEMPLATE,
    eks,
    group,
    karpenter,
    later,
    made,
    node_class,
    node_pool,
)
from pulumi_schemas import faults
from support import MANIFESTS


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
