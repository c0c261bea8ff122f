from pathlib import Path

import pulumi
import pulumi_kubernetes as k8s
import yaml

import poolwright
from poolwright.pulumi import AksAgentPools, GpuAutoscaler, GpuTracking, lock

MOST_WORKERS = 8

config = pulumi.Config()
kube = k8s.Provider("cluster", context=config.require("context"))
in_cluster = pulumi.ResourceOptions(providers=[kube])
workers = yaml.safe_load(Path("workers.yaml").read_text())

# The pools must hold the HPA's maximum, so that is what is planned.
at_most = {**workers, "spec": {**workers["spec"], "replicas": MOST_WORKERS}}
pools = AksAgentPools(
    "gpus",
    lock("poolwright.lock", poolwright.plan(at_most, catalog="azure"), "node-groups"),
    cluster_name=config.require("cluster"),
    resource_group_name=config.require("resourceGroup"),
)
tracking = GpuTracking("tracking", cloud="azure", opts=in_cluster)

after = pulumi.ResourceOptions(provider=kube, depends_on=[pools, tracking])
deployment = k8s.apps.v1.Deployment("embed", metadata=workers["metadata"], spec=workers["spec"], opts=after)
GpuAutoscaler(
    "embed",
    deployment=deployment.metadata.name,
    namespace=deployment.metadata.namespace,
    max_replicas=MOST_WORKERS,
    target_utilization=70,
    opts=in_cluster,
)
