from pathlib import Path

import pulumi
import pulumi_gcp as gcp
import pulumi_kubernetes as k8s
import yaml

import poolwright
from poolwright.pulumi import GkeCluster

project = pulumi.Config().require("project")
nodes = gcp.serviceaccount.Account("nodes", project=project, account_id="ml-nodes")
role = gcp.projects.IAMMember(
    "nodes", project=project, role="roles/container.defaultNodeServiceAccount", member=nodes.member
)

# The limits on CPUs, memory, L4s and TPU chips are what these jobs need when simulated, and a margin.
cluster = GkeCluster(
    "ml",
    poolwright.plan("jobs.yaml", catalog="gcp"),
    project=project,
    location="us-central1",
    service_account=nodes.email,
    opts=pulumi.ResourceOptions(depends_on=[role]),
)

in_cluster = pulumi.ResourceOptions(provider=k8s.Provider("ml", kubeconfig=cluster.kubeconfig))
for job in yaml.safe_load_all(Path("jobs.yaml").read_text()):
    k8s.batch.v1.Job(job["metadata"]["name"], metadata=job["metadata"], spec=job["spec"], opts=in_cluster)

pulumi.export("kubeconfig", cluster.kubeconfig)
