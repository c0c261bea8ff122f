"""What holds for every component: names, overrides, providers and refusals."""

import json
import subprocess
import sys

import pulumi
import pytest

import poolwright.pulumi as components
from pulumi_mocks import UNKNOWN, record
from pulumi_programs import (
    A100,
    AMI,
    COMPUTE_CLASS,
    SLICE,
    aks,
    auto,
    autoscaler,
    eks,
    gke,
    gke_cluster,
    group,
    karpenter,
    later,
    made,
    node_class,
    node_pool,
)
from support import ROOT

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
    "poolwright:gcp:GkeNodePools": (lambda: gke(group("g2-standard-8"), cluster_name=later("ml")), "pool-a"),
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
    page = (ROOT / "docs/pulumi.md").read_text()
    assert [name for name in [*components.__all__, *PUBLIC_NAMES] if name not in page] == []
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
        (
            lambda: gke(group("ct5lp-hightpu-4t", maxNodes=8, **SLICE) | {"metadata": {"name": "a" * 40}}),
            "up to 40",
        ),
        (lambda: gke_cluster(auto(limits={"L4": 8})), "needs cpu and memory"),
        (lambda: gke_cluster(auto(limits={"cpu": 8, "memory": "8Gi", "A10G": 1})), "does not sell"),
        (lambda: gke_cluster(auto(localSsd=True)), "spec.localSsd"),
        (lambda: aks(group(A100) | {"metadata": {"name": "gpu-pool"}}), "up to 12"),
        (lambda: aks(group(A100, gpuSharing={"mig": "1g.20gb"})), "use 1g.10gb"),
        (lambda: components.GpuTracking("x", cloud="eks"), "must be"),
        (lambda: components.GpuTracking("x", cloud="gcp", plugin_configs={"a": "{}"}), "would do nothing"),
        (lambda: autoscaler(target_utilization=0.7), "percentage"),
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
