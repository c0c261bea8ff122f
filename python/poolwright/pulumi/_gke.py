"""GKE node pools with GPUs, TPUs or neither."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pulumi
import pulumi_gcp as gcp

from ._component import Component, Overrides, plain
from ._groups import CLOUD_EFFECTS, Group, groups_in
from ._hardware import gke_names
from ._pools import PoolSource, pools_of
from ._spelling import hosts_per_slice, listed, split_sharing

_LOCAL_SSDS_PER_GPU = {"a2-ultragpu": 1, "a3-highgpu": 2, "a3-megagpu": 2}


def node_identity(service_account: pulumi.Input[str]) -> dict[str, Any]:
    """The scope leaves it to the account's roles what nodes may do."""
    return {
        "service_account": service_account,
        "oauth_scopes": ["https://www.googleapis.com/auth/cloud-platform"],
    }


def upkeep(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "management": {
            "auto_repair": spec.get("autoRepair") is not False,
            "auto_upgrade": spec.get("autoUpgrade") is not False,
        },
        "upgrade_settings": {
            "max_surge": int(spec.get("maxSurge", 1)),
            "max_unavailable": int(spec.get("maxUnavailable", 0)),
        },
    }


def _sharing(group: Group) -> dict[str, Any]:
    sharing = group.sharing or split_sharing(group.labels)[0]
    if sharing.get("renamed") or sharing.get("migStrategy") == "mixed":
        raise group.refusal("gpuSharing", "GKE offers every share as nvidia.com/gpu", "use that name")
    if sharing.get("onePerPod", "timeSlicing" in sharing) != ("timeSlicing" in sharing):
        raise group.refusal("gpuSharing.onePerPod", "GKE has this on for time slicing and off for MPS")
    arguments: dict[str, Any] = {}
    if mig := sharing.get("mig"):
        if not isinstance(mig, str):
            raise group.refusal("gpuSharing.mig", "GKE fills a GPU with one profile", "name just that")
        arguments["gpu_partition_size"] = mig
    for method, strategy in (("timeSlicing", "TIME_SHARING"), ("mps", "MPS")):
        if method in sharing:
            arguments["gpu_sharing_config"] = {
                "gpu_sharing_strategy": strategy,
                "max_shared_clients_per_gpu": int(sharing[method]),
            }
    return arguments


def _gpus(group: Group, machine_type: str) -> list[dict[str, Any]]:
    own = group.machines[0]
    if own and own.nvidia:
        model, count = "H100-MEGA" if machine_type.startswith("a3-mega") else str(own.model), own.count
    elif group.accelerator and not (own and own.model):
        model, count = group.accelerator
    elif own is None and re.match(r"[ag]\d", machine_type):
        raise group.refusal("instanceType", "its GPUs are unknown", 'add them, as in `accelerator: "L4:2"`')
    else:
        return []
    names = gke_names(model)
    if len(names) != 1:
        raise group.refusal("accelerator", f'"{model}" is not one GPU that GKE sells', "name one, such as T4")
    driver = {"gpu_driver_installation_config": {"gpu_driver_version": "DEFAULT"}}
    return [{"type": names[0], "count": count or 1, **driver, **_sharing(group)}]


def _node_config(group: Group) -> dict[str, Any]:
    machine_type = group.only_type("GKE")
    gpus = _gpus(group, machine_type)
    config: dict[str, Any] = {
        "machine_type": machine_type,
        "spot": bool(group.spec.get("spot")),
        "disk_size_gb": group.disk_gib,
        "guest_accelerators": gpus or None,
        "labels": split_sharing(group.labels)[1],
        "taints": [
            {"key": key, "value": value, "effect": CLOUD_EFFECTS[effect]}
            for key, value, effect in group.taints
        ],
    }
    if group.spec.get("imageStreaming"):
        config["gcfs_config"] = {"enabled": True}
    per_gpu = _LOCAL_SSDS_PER_GPU.get(machine_type.rpartition("-")[0])
    if group.spec.get("localSsd") and per_gpu:
        config["ephemeral_storage_local_ssd_config"] = {"local_ssd_count": per_gpu * gpus[0]["count"]}
    if reservation := group.spec.get("reservation"):
        config["reservation_affinity"] = {
            "consume_reservation_type": "SPECIFIC_RESERVATION",
            "key": "compute.googleapis.com/reservation-name",
            "values": [reservation],
        }
    return config


def _hosts_per_slice(group: Group) -> int:
    if "tpuTopology" not in group.spec:
        return 1
    hosts = hosts_per_slice(group.instance_types[0], group.spec["tpuTopology"])
    if hosts is None:
        raise group.refusal("tpuTopology", f"{group.instance_types[0]} has no TPUs")
    return hosts


def _sizes(group: Group, zones: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Sizes and places, by pool name. A TPU slice of several hosts is a pool of its own, in one zone."""
    hosts = _hosts_per_slice(group)
    if hosts == 1:
        if group.max_nodes < 1:
            raise group.refusal("maxNodes", "GKE needs at least 1", "raise it, or remove the group")
        bounds = {"total_min_node_count": group.min_nodes, "total_max_node_count": group.max_nodes}
        # ANY goes where there is stock or an unused reservation, where BALANCED would wait.
        return {
            group.name: {"autoscaling": {**bounds, "location_policy": "ANY"}, "node_locations": zones or None}
        }
    if not zones:
        raise group.refusal("zones", "a TPU slice lies in one zone", "name it here, or in `zones`")
    if group.max_nodes < hosts:
        raise group.refusal("maxNodes", f"one slice has {hosts} nodes", "raise it")
    return {
        f"{group.name}-{index + 1}" if index else group.name: {
            "autoscaling": {
                "min_node_count": hosts * (index * hosts < group.min_nodes),
                "max_node_count": hosts,
            },
            "node_locations": [zones[index % len(zones)]],
            "placement_policy": {"type": "COMPACT", "tpu_topology": group.spec["tpuTopology"].lower()},
        }
        for index in range(group.max_nodes // hosts)
    }


def node_pools(
    groups: Sequence[Group], zones: Sequence[str], service_account: pulumi.Input[str]
) -> list[dict[str, Any]]:
    """Each one's arguments, but for its cluster."""
    pools = []
    for group in groups:
        group.refuse_if_set("a GKE node pool", "kubelet", "tags")
        config = _node_config(group) | node_identity(service_account)
        common = {"node_config": config, "max_pods_per_node": group.max_pods, **upkeep(group.spec)}
        for name, size in _sizes(group, group.zones or sorted(listed(zones))).items():
            replace(group, name=name).check_name(
                r"[a-z]([a-z0-9-]{0,38}[a-z0-9])?", "GKE takes up to 40 of a-z, 0-9 and hyphens"
            )
            pools.append({"name": name, **common, **size})
    return pools


class GkeNodePools(Component):
    """An autoscaled node pool for each pool. GKE installs GPU drivers and device plugins itself.

    Args:
        pools: A plan, a tuning, an export or a lock.
        location: The cluster's region or zone.
        service_account: The email address of the nodes' account.
        zones: For pools that name none. By default the cluster's, each of which must then sell the type.
    """

    def __init__(
        self,
        name: str,
        pools: PoolSource,
        *,
        cluster_name: pulumi.Input[str],
        location: pulumi.Input[str],
        service_account: pulumi.Input[str],
        zones: Sequence[str] = (),
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        plain(zones=zones)
        groups = groups_in(pools_of(pools, "node-groups", "gcp"))
        wanted = node_pools(groups, zones, service_account)
        super().__init__("poolwright:gcp:GkeNodePools", name, overrides, opts)
        for pool in wanted:
            self._child(
                gcp.container.NodePool,
                f"pool-{pool['name']}",
                cluster=cluster_name,
                location=location,
                **pool,
            )
        self._done()
