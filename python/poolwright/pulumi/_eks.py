"""EKS managed node groups."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pulumi
import pulumi_aws as aws

from ._component import Component, Overrides, plain
from ._device_plugin import plugin_configs, plugin_labels
from ._groups import CLOUD_EFFECTS, Group, groups_in
from ._pools import PoolSource, pools_of
from ._spelling import GPU

Subnets: TypeAlias = pulumi.Input[Sequence[pulumi.Input[str]]] | Mapping[str, pulumi.Input[str]]

_TEMPLATE = "k8s.io/cluster-autoscaler/node-template/"
_LONGEST_TAG_KEY = 128
_DEFAULT_DISK_GIB = 20
_ACCELERATED_DISK_GIB = 200  # The default does not hold a training image.


def _ami_type_of(instance_type: str) -> str:
    """From the name, so that it holds for types that are newer than the catalog."""
    family = instance_type.partition(".")[0]
    arm = re.match(r"a1$|[a-z]+\d+g|p\d+e?-gb", family)
    if re.match(r"(inf|trn)\d", family):
        return "AL2023_x86_64_NEURON"
    nvidia = re.match(r"(g|gr|p)\d", family) and family != "g4ad"
    return f"AL2023_{'ARM_64' if arm else 'x86_64'}_{'NVIDIA' if nvidia else 'STANDARD'}"


def _ami_type(group: Group) -> str:
    first, *others = sorted(set(map(_ami_type_of, group.instance_types)))
    if others:
        raise group.refusal("instanceTypes", f"these need both {first} and {others[0]}", "split the group")
    if any(one.startswith(("g4ad.", "dl1.")) for one in group.instance_types):
        raise group.refusal("instanceType", "no EKS image has a driver for it", "choose another type")
    return first


def _subnets(group: Group, subnet_ids: Subnets) -> object:
    if not isinstance(subnet_ids, Mapping):
        if group.zones:
            why = "a group's zones are those of its subnets, and the zones of `subnet_ids` are unknown"
            raise group.refusal("zones", why, f'give subnet_ids={{"{group.zones[0]}": ID, ...}}')
        return subnet_ids
    if missing := [zone for zone in group.zones if zone not in subnet_ids]:
        raise group.refusal("zones", f"`subnet_ids` has no subnet in {', '.join(missing)}", "add one")
    return [subnet_ids[zone] for zone in group.zones or sorted(subnet_ids)]


def _labels(group: Group, ami_type: str) -> dict[str, str]:
    if not ami_type.endswith("NVIDIA"):
        return group.labels
    model = group.machines[0] and group.machines[0].model
    # Without this one, Cluster Autoscaler launches a second node while the first waits for its plugin.
    accelerator = {"k8s.amazonaws.com/accelerator": f"nvidia-{model}".lower() if model else "nvidia"}
    return accelerator | plugin_labels(group) | group.labels


def _tags(group: Group, labels: Mapping[str, str], disk_gib: int) -> dict[str, str]:
    """What Cluster Autoscaler needs to picture a node of an empty group."""
    tags = {f"label/{key}": value for key, value in labels.items()}
    tags |= {f"taint/{key}": f"{value}:{effect}" for key, value, effect in group.taints}
    if not group.spec.get("localSsd"):
        # Less the eviction threshold of 10%, and the 1 GiB that is reserved.
        tags["resources/ephemeral-storage"] = f"{max(disk_gib * 9 // 10 - 1, 0)}Gi"
    shares = group.sharing.get("timeSlicing") or group.sharing.get("mps")
    if shares and (first := group.machines[0]):
        name = f"{GPU}.shared" if group.sharing.get("renamed") else GPU
        tags[f"resources/{name}"] = str(first.count * int(shares))
    # The autoscaler still learns a label or taint whose key is too long from EKS itself.
    ours = {_TEMPLATE + key: value for key, value in tags.items() if len(_TEMPLATE + key) <= _LONGEST_TAG_KEY}
    theirs = {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in group.spec.get("tags", {}).items()
    }
    return dict(sorted((ours | theirs).items()))


def _user_data(group: Group) -> str | None:
    """A NodeConfig, which EKS merges with its own."""
    kubelet = {
        key: {name: str(amount) for name, amount in value.items()} if isinstance(value, Mapping) else value
        for key, value in group.kubelet.items()
    }
    if group.max_pods:
        kubelet["maxPods"] = group.max_pods
    spec: dict[str, Any] = {"kubelet": {"config": kubelet}} if kubelet else {}
    if group.spec.get("localSsd"):
        spec["instance"] = {"localStorage": {"strategy": "RAID0"}}
    if not spec:
        return None
    config = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": spec}
    lines = ["MIME-Version: 1.0", 'Content-Type: multipart/mixed; boundary="part"', "", "--part"]
    lines += [
        "Content-Type: application/node.eks.aws",
        "",
        json.dumps(config, sort_keys=True),
        "--part--",
        "",
    ]
    return base64.b64encode("\n".join(lines).encode()).decode()


def _launch_template(group: Group, disk_gib: int) -> dict[str, Any] | None:
    """None if the node group's own arguments say everything."""
    template: dict[str, Any] = {}
    if user_data := _user_data(group):
        template["user_data"] = user_data
    if reservation := group.spec.get("reservation"):
        if not re.fullmatch(r"cr-[0-9a-f]+", reservation):
            raise group.refusal("reservation", "EC2 knows a reservation by its ID", 'name it "cr-..."')
        target = {"capacity_reservation_id": reservation}
        template["capacity_reservation_specification"] = {"capacity_reservation_target": target}
    if not template:
        return None
    disk = {"device_name": "/dev/xvda", "ebs": {"volume_size": disk_gib, "volume_type": "gp3"}}
    return template | {"block_device_mappings": [disk]}


def _check(group: Group) -> None:
    group.check_name(r"[0-9A-Za-z][\w-]{0,62}", "EKS takes up to 63 letters, digits, hyphens and underscores")
    group.refuse_if_set("a managed node group", "selfManaged", "tpuTopology", "imageStreaming")
    if group.max_nodes < 1:
        raise group.refusal("maxNodes", "EKS needs at least 1", "raise it, or remove the group")
    if "mig" in group.sharing:
        raise group.refusal("gpuSharing.mig", "EKS does not partition GPUs; NVIDIA's GPU Operator does")


class EksNodeGroups(Component):
    """A managed node group for each pool, ready for Cluster Autoscaler to scale from zero.

    Args:
        pools: A plan, a tuning, an export or a lock.
        subnet_ids: A list; or, if any pool names zones, a subnet for each zone.
    """

    plugin_configs: dict[str, str]  #: For `GpuTracking`, if any pool shares its GPUs.

    def __init__(
        self,
        name: str,
        pools: PoolSource,
        *,
        cluster_name: pulumi.Input[str],
        node_role_arn: pulumi.Input[str],
        subnet_ids: Subnets,
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        if isinstance(subnet_ids, Mapping):
            plain(subnet_ids=list(subnet_ids))
        groups = groups_in(pools_of(pools, "node-groups", "aws"))
        for group in groups:
            _check(group)
        self.plugin_configs = plugin_configs(groups)
        super().__init__("poolwright:aws:EksNodeGroups", name, overrides, opts)
        for group in groups:
            subnets = _subnets(group, subnet_ids)
            self._group(group, cluster_name=cluster_name, node_role_arn=node_role_arn, subnet_ids=subnets)
        self._done()

    def _group(self, group: Group, **arguments: object) -> None:
        ami_type = _ami_type(group)
        disk_gib = group.disk_gib or (
            _DEFAULT_DISK_GIB if ami_type.endswith("STANDARD") else _ACCELERATED_DISK_GIB
        )
        labels = _labels(group, ami_type)
        tags = _tags(group, labels, disk_gib)
        if settings := _launch_template(group, disk_gib):
            template = self._child(aws.ec2.LaunchTemplate, f"template-{group.name}", **settings)
            arguments["launch_template"] = {"id": template.id, "version": template.latest_version.apply(str)}
        else:
            arguments["disk_size"] = disk_gib
        if unavailable := group.spec.get("maxUnavailable"):
            arguments["update_config"] = {"max_unavailable": int(unavailable)}
        nodes = self._child(
            aws.eks.NodeGroup,
            f"pool-{group.name}",
            pulumi.ResourceOptions(ignore_changes=["scalingConfig.desiredSize"]),
            node_group_name=group.name,
            ami_type=ami_type,
            instance_types=group.instance_types,
            capacity_type="SPOT" if group.spec.get("spot") else "ON_DEMAND",
            scaling_config={
                "min_size": group.min_nodes,
                "desired_size": group.min_nodes,
                "max_size": group.max_nodes,
            },
            labels=labels,
            taints=[
                {"key": key, "value": value or None, "effect": CLOUD_EFFECTS[effect]}
                for key, value, effect in group.taints
            ],
            tags=tags,
            node_repair_config={"enabled": group.spec.get("autoRepair", True)},
            **arguments,
        )
        # A node group's tags do not reach its Auto Scaling group.
        scaling_group = nodes.resources.apply(lambda made: made[0].autoscaling_groups[0].name)
        for key, value in tags.items():
            self._child(
                aws.autoscaling.Tag,
                f"tag-{group.name}/{key.removeprefix(_TEMPLATE)}",
                autoscaling_group_name=scaling_group,
                tag={"key": key, "value": value, "propagate_at_launch": False},
            )
