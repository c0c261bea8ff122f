from pathlib import Path

import pulumi
import pulumi_kubernetes as k8s
import yaml

import poolwright
from poolwright.pulumi import EksNodeGroups, GpuTracking, TeamNamespace

config = pulumi.Config()
kube = k8s.Provider("cluster", context=config.require("context"))
in_cluster = pulumi.ResourceOptions(providers=[kube])
job = yaml.safe_load(Path("job.yaml").read_text())

# The group is given here, so the plan only proves that it holds the job.
only_gpu_pods = [poolwright.Taint("nvidia.com/gpu", "present")]
l4 = poolwright.NodeGroup("l4", instance_type="g6.xlarge", max_nodes=8, taints=only_gpu_pods)
groups = EksNodeGroups(
    "gpus",
    poolwright.plan(l4, job),
    cluster_name=config.require("cluster"),
    node_role_arn=config.require("nodeRoleArn"),
    subnet_ids=[config.require("subnet")],
)
tracking = GpuTracking("tracking", cloud="aws", plugin_configs=groups.plugin_configs, opts=in_cluster)
team = TeamNamespace("vision", gpus=8, resources={"cpu": 32, "memory": "128Gi"}, opts=in_cluster)

k8s.batch.v1.Job(
    "sweep",
    metadata={**job["metadata"], "namespace": team.namespace},
    spec=job["spec"],
    opts=pulumi.ResourceOptions(provider=kube, depends_on=[groups, tracking]),
)

pulumi.export("prometheus", tracking.prometheus_url)  # For `poolwright usage`.
