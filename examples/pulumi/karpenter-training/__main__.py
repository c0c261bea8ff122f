from pathlib import Path

import pulumi
import pulumi_kubernetes as k8s
import yaml

import poolwright
from poolwright.pulumi import GpuTracking, Karpenter, lock

config = pulumi.Config()
kube = k8s.Provider("cluster", context=config.require("context"))
in_cluster = pulumi.ResourceOptions(providers=[kube])

# The first `pulumi up` writes the lock. Commit it, and new prices will not replace nodes under a job.
plan = poolwright.plan("pools.yaml", "jobs.yaml", catalog="aws")
pools = lock("poolwright.lock", plan, "karpenter")

karpenter = Karpenter(
    "karpenter", pools, cluster_name=config.require("cluster"), ami=config.require("ami"), opts=in_cluster
)
gpus = GpuTracking("gpus", cloud="aws", opts=in_cluster)

after = pulumi.ResourceOptions(provider=kube, depends_on=[karpenter, gpus])
for job in yaml.safe_load_all(Path("jobs.yaml").read_text()):
    k8s.batch.v1.Job(job["metadata"]["name"], metadata=job["metadata"], spec=job["spec"], opts=after)

pulumi.export("plannedDollarsPerHour", float(plan.cost_per_hour))
