"""Small manifests, and programs of one component each, for the real SDKs under mocks."""

import poolwright.pulumi as components
from poolwright.pulumi import Pools
from pulumi_mocks import record
from pulumi_schemas import CRDS, faults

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
    usual = {"cluster_name": "ml", "location": "us-central1", "service_account": "nodes@example.com"}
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
SLICE = {"tpuTopology": "4x4", "zones": ["us-central1-a"]}
A100 = "Standard_NC24ads_A100_v4"
