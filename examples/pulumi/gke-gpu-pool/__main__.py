from pathlib import Path

import pulumi
import pulumi_kubernetes as k8s
import yaml

import poolwright
from poolwright.pulumi import GkeNodePools, lock

config = pulumi.Config()
job = yaml.safe_load(Path("job.yaml").read_text())

# With no pools given, the plan chooses the machine type. The pool's maximum comes from simulating it.
plan = poolwright.plan(job, catalog="gcp")
pools = GkeNodePools(
    "gpus",
    lock("poolwright.lock", plan, "node-groups"),
    cluster_name=config.require("cluster"),
    location=config.require("location"),
    service_account=config.require("serviceAccount"),
    zones=["us-central1-a", "us-central1-b"],
    overrides={"pool-*": {"node_config": {"disk_size_gb": 200}}},
)

kube = k8s.Provider("cluster", context=config.require("context"))
after = pulumi.ResourceOptions(provider=kube, depends_on=[pools])
k8s.batch.v1.Job("finetune", metadata=job["metadata"], spec=job["spec"], opts=after)
