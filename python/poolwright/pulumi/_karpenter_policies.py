"""IAM documents for the version of Karpenter in _charts.py, as JSON."""

import json
from typing import Any

NODE_POLICIES = {
    "worker": "AmazonEKSWorkerNodePolicy",
    "network": "AmazonEKS_CNI_Policy",
    "registry": "AmazonEC2ContainerRegistryPullOnly",
    "ssm": "AmazonSSMManagedInstanceCore",
}
_DESCRIBED = (
    "CapacityReservations Images InstanceStatus InstanceTypeOfferings InstanceTypes Instances "
    "LaunchTemplates PlacementGroups SecurityGroups SpotPriceHistory Subnets"
)


def _document(*statements: dict[str, Any]) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": statements}, separators=(",", ":"))


def _allow(actions: str, resources: str | list[str], *conditions: dict[str, Any]) -> dict[str, Any]:
    statement: dict[str, Any] = {"Effect": "Allow", "Action": actions.split(), "Resource": resources}
    for condition in conditions:
        for test, values in condition.items():
            statement.setdefault("Condition", {}).setdefault(test, {}).update(values)
    return statement


def _tagged(subject: str, tags: dict[str, str], present: str) -> dict[str, Any]:
    """The Request or Resource has these tags, and one called `present` with any value."""
    return {
        "StringEquals": {f"aws:{subject}Tag/{key}": value for key, value in tags.items()},
        "StringLike": {f"aws:{subject}Tag/{present}": "*"},
    }


def trust(service: str, *actions: str) -> str:
    return _document({"Effect": "Allow", "Principal": {"Service": service}, "Action": actions})


def queue_policy(queue_arn: str) -> str:
    senders = {"Service": ["events.amazonaws.com", "sqs.amazonaws.com"]}
    in_clear = _allow("sqs:*", queue_arn, {"Bool": {"aws:SecureTransport": "false"}})
    return _document(
        _allow("sqs:SendMessage", queue_arn) | {"Principal": senders},
        in_clear | {"Effect": "Deny", "Principal": "*"},
    )


def controller_policy(cluster: str, queue_arn: str, node_role_arn: str) -> str:
    """It may change only what is tagged as this cluster's and Karpenter's, in the queue's region."""
    _, partition, _, region, account, _ = queue_arn.split(":")
    cluster_arn = f"arn:{partition}:eks:{region}:{account}:cluster/{cluster}"
    profiles = f"arn:{partition}:iam::{account}:instance-profile/*"

    def ec2(kinds: str, owner: str = "*") -> list[str]:
        return [f"arn:{partition}:ec2:{region}:{owner}:{kind}/*" for kind in kinds.split()]

    owned = {f"kubernetes.io/cluster/{cluster}": "owned"}
    named = {"eks:eks-cluster-name": cluster}
    regional = {"topology.kubernetes.io/region": region}
    new_node = _tagged("Request", owned | named, "karpenter.sh/nodepool")
    our_node = _tagged("Resource", owned, "karpenter.sh/nodepool")
    new_profile = _tagged("Request", owned | named | regional, "karpenter.k8s.aws/ec2nodeclass")
    our_profile = _tagged("Resource", owned | regional, "karpenter.k8s.aws/ec2nodeclass")
    launch = "ec2:CreateFleet ec2:RunInstances"
    used = ec2("image snapshot", owner="") + ec2("capacity-reservation placement-group security-group subnet")
    made = ec2("fleet instance launch-template network-interface spot-instances-request volume")
    creating = {"StringEquals": {"ec2:CreateAction": ["CreateFleet", "CreateLaunchTemplate", "RunInstances"]}}
    naming = {
        "StringEqualsIfExists": {"aws:RequestTag/eks:eks-cluster-name": cluster},
        "ForAllValues:StringEquals": {"aws:TagKeys": ["Name", *named, "karpenter.sh/nodeclaim"]},
    }
    to_ec2 = {"StringEquals": {"iam:PassedToService": ["ec2.amazonaws.com", "ec2.amazonaws.com.cn"]}}
    return _document(
        _allow(launch, used),
        _allow(launch, ec2("launch-template"), our_node),
        _allow(f"{launch} ec2:CreateLaunchTemplate", made, new_node),
        _allow("ec2:CreateTags", made, new_node, creating),
        _allow("ec2:CreateTags", ec2("instance"), our_node, naming),
        _allow("ec2:DeleteLaunchTemplate ec2:TerminateInstances", ec2("instance launch-template"), our_node),
        _allow("iam:PassRole", node_role_arn, to_ec2),
        _allow("iam:CreateInstanceProfile", profiles, new_profile),
        _allow("iam:TagInstanceProfile", profiles, new_profile, our_profile),
        _allow(
            "iam:AddRoleToInstanceProfile iam:DeleteInstanceProfile iam:RemoveRoleFromInstanceProfile",
            profiles,
            our_profile,
        ),
        _allow("sqs:DeleteMessage sqs:GetQueueUrl sqs:ReceiveMessage", queue_arn),
        _allow("eks:DescribeCluster", cluster_arn),
        _allow(
            " ".join(f"ec2:Describe{what}" for what in _DESCRIBED.split()),
            "*",
            {"StringEquals": {"aws:RequestedRegion": region}},
        ),
        _allow("ssm:GetParameter", f"arn:{partition}:ssm:{region}::parameter/aws/service/*"),
        _allow("iam:GetInstanceProfile", profiles),
        _allow("iam:ListInstanceProfiles pricing:GetProducts", "*"),
        _allow(
            "arc-zonal-shift:GetManagedResource",
            "*",
            {"StringEquals": {"arc-zonal-shift:ResourceIdentifier": cluster_arn}},
        ),
    )
