"""Karpenter on an EKS cluster that exists, with its pools."""

import json

import pulumi
import pulumi_aws as aws
import pulumi_kubernetes as k8s

from ._charts import KARPENTER, KARPENTER_CRDS
from ._component import Component, Overrides, custom_resource, plain
from ._karpenter_policies import NODE_POLICIES, controller_policy, queue_policy, trust
from ._node_classes import Ids, class_name, node_classes
from ._pools import PoolSource, pools_of

_NAMESPACE = "kube-system"
_SERVICE_ACCOUNT = "karpenter"
_EVENTS = {
    "health": ("aws.health", "AWS Health Event"),
    "spot": ("aws.ec2", "EC2 Spot Instance Interruption Warning"),
    "rebalance": ("aws.ec2", "EC2 Instance Rebalance Recommendation"),
    "state": ("aws.ec2", "EC2 Instance State-change Notification"),
    "reservation": ("aws.ec2", "EC2 Capacity Reservation Instance Interruption Warning"),
}


class Karpenter(Component):
    """Karpenter, what it needs from AWS, and the NodePools. The controller needs two nodes in two zones.

    Args:
        pools: A plan, a tuning, an export or a lock.
        ami: A pinned alias, such as ``"al2023@v20260903"``, for node classes that pin none.
        subnet_ids: For classes that select none. By default, those tagged ``karpenter.sh/discovery``
            with the cluster's name.
        security_group_ids: Likewise.
        pod_identity_agent: False if the cluster already has that add-on.
    """

    node_role: "aws.iam.Role"

    def __init__(
        self,
        name: str,
        pools: PoolSource,
        *,
        cluster_name: pulumi.Input[str],
        ami: str | None = None,
        subnet_ids: Ids | None = None,
        security_group_ids: Ids | None = None,
        pod_identity_agent: bool = True,
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        plain(ami=ami, pod_identity_agent=pod_identity_agent)
        found = pools_of(pools, "karpenter", "aws")
        classes = node_classes(
            found,
            cluster_name=cluster_name,
            ami=ami,
            subnet_ids=subnet_ids,
            security_group_ids=security_group_ids,
        )
        super().__init__("poolwright:aws:Karpenter", name, overrides, opts)
        self._node_role(cluster_name)
        queue = self._queue()
        self._controller_role(cluster_name, queue, pod_identity_agent)
        controller = self._controller(cluster_name, queue)
        for key, manifest in classes.items():
            self._child(
                k8s.apiextensions.CustomResource,
                f"class-{key}",
                pulumi.ResourceOptions(depends_on=[controller]),
                **custom_resource({**manifest, "spec": {**manifest["spec"], "role": self.node_role.name}}),
            )
        for pool in found.of_kind("NodePool"):
            self._child(
                k8s.apiextensions.CustomResource,
                f"pool-{pool['metadata']['name']}",
                pulumi.ResourceOptions(depends_on=[self.children[f"class-{class_name(pool)}"]]),
                **custom_resource(pool),
            )
        self._done(node_role_arn=self.node_role.arn)

    def _node_role(self, cluster_name: pulumi.Input[str]) -> None:
        self.node_role = role = self._child(
            aws.iam.Role, "node-role", assume_role_policy=trust("ec2.amazonaws.com", "sts:AssumeRole")
        )
        partition = role.arn.apply(lambda arn: arn.split(":")[1])
        for key, policy in NODE_POLICIES.items():
            arn = pulumi.Output.concat("arn:", partition, ":iam::aws:policy/", policy)
            self._child(aws.iam.RolePolicyAttachment, f"node-policy-{key}", role=role.name, policy_arn=arn)
        self._child(
            aws.eks.AccessEntry,
            "node-access",
            cluster_name=cluster_name,
            principal_arn=role.arn,
            type="EC2_LINUX",
        )

    def _queue(self) -> "aws.sqs.Queue":
        queue = self._child(
            aws.sqs.Queue, "queue", message_retention_seconds=300, sqs_managed_sse_enabled=True
        )
        self._child(
            aws.sqs.QueuePolicy, "queue-policy", queue_url=queue.url, policy=queue.arn.apply(queue_policy)
        )
        for key, (source, detail) in _EVENTS.items():
            pattern = json.dumps({"source": [source], "detail-type": [detail]})
            rule = self._child(aws.cloudwatch.EventRule, f"rule-{key}", event_pattern=pattern)
            self._child(aws.cloudwatch.EventTarget, f"target-{key}", rule=rule.name, arn=queue.arn)
        return queue

    def _controller_role(self, cluster_name: pulumi.Input[str], queue: "aws.sqs.Queue", agent: bool) -> None:
        pods = trust("pods.eks.amazonaws.com", "sts:AssumeRole", "sts:TagSession")
        role = self._child(aws.iam.Role, "controller-role", assume_role_policy=pods)
        scope = pulumi.Output.all(cluster_name, queue.arn, self.node_role.arn)
        policy = scope.apply(lambda known: controller_policy(*known))
        self._child(aws.iam.RolePolicy, "controller-policy", role=role.name, policy=policy)
        if agent:
            self._child(
                aws.eks.Addon,
                "pod-identity-agent",
                cluster_name=cluster_name,
                addon_name="eks-pod-identity-agent",
            )
        self._child(
            aws.eks.PodIdentityAssociation,
            "pod-identity",
            cluster_name=cluster_name,
            namespace=_NAMESPACE,
            service_account=_SERVICE_ACCOUNT,
            role_arn=role.arn,
        )

    def _controller(self, cluster_name: pulumi.Input[str], queue: "aws.sqs.Queue") -> "k8s.helm.v3.Release":
        # Helm never upgrades the CRDs inside the main chart.
        self._child(k8s.helm.v3.Release, "crds", **KARPENTER_CRDS.release(_NAMESPACE))
        size = {"cpu": "1", "memory": "1Gi"}
        return self._child(
            k8s.helm.v3.Release,
            "controller",
            # It is also deleted before them, so it keeps its rights until the last node is gone.
            pulumi.ResourceOptions(depends_on=list(self.children.values())),
            **KARPENTER.release(_NAMESPACE),
            skip_crds=True,
            values={
                "settings": {"clusterName": cluster_name, "interruptionQueue": queue.name},
                "serviceAccount": {"name": _SERVICE_ACCOUNT},
                "controller": {"resources": {"requests": size, "limits": size}},
            },
        )
