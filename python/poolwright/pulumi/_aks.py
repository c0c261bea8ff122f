"""AKS agent pools."""

from typing import Any

import pulumi
import pulumi_azure_native as azure

from ._component import Component, Overrides
from ._device_plugin import plugin_configs, plugin_labels
from ._groups import Group, groups_in
from ._pools import PoolSource, pools_of

_SPOT = "kubernetes.azure.com/scalesetpriority"
# AKS names a profile by its compute alone, and means the one with the least memory.
_ONE_SEVENTH = {
    "A100-40GB": "1g.5gb",
    "A100-80GB": "1g.10gb",
    "H100-80GB": "1g.10gb",
    "H100-94GB": "1g.12gb",
    "H200": "1g.18gb",
    "GB200": "1g.23gb",
}
# AKS forbids changing these, but the provider would try.
_IMMUTABLE = [
    "availabilityZones",
    "capacityReservationGroupID",
    "gpuProfile",
    "kubeletDiskType",
    "maxPods",
    "osDiskSizeGB",
    "osDiskType",
    "scaleSetEvictionPolicy",
    "scaleSetPriority",
    "spotMaxPrice",
    "vnetSubnetID",
]


def _mig_profile(group: Group) -> str | None:
    mig = group.sharing.get("mig")
    if not mig:
        return None
    if not isinstance(mig, str):
        raise group.refusal("gpuSharing.mig", "AKS fills a GPU with one profile", "name just that")
    smallest = group.machines[0] and _ONE_SEVENTH.get(str(group.machines[0].model))
    if mig.startswith("1g.") and smallest and mig != smallest:
        raise group.refusal("gpuSharing.mig", f"AKS does not offer {mig}", f"use {smallest}, or a 2g profile")
    return f"MIG{mig.partition('.')[0]}"


def _agent_pool(group: Group) -> dict[str, Any]:
    group.check_name(r"[a-z][a-z0-9]{0,11}", "AKS takes up to 12 of a-z and 0-9, with a letter first")
    group.refuse_if_set("an AKS agent pool", "kubelet", "localSsd", "imageStreaming", "tpuTopology")
    size = group.only_type("AKS")
    known, mig_profile = group.machines[0], _mig_profile(group)
    nvidia = known.nvidia if known else size.startswith("Standard_N")
    taints = {f"{key}={value}:{effect}" for key, value, effect in group.taints}
    pool: dict[str, Any] = {
        "agent_pool_name": group.name,
        "mode": "User",  # Only these scale to zero.
        "os_type": "Linux",
        "vm_size": size,
        "enable_auto_scaling": True,
        "count": group.min_nodes,
        "min_count": group.min_nodes,
        "max_count": group.max_nodes,
        "availability_zones": [zone.rpartition("-")[2] for zone in group.zones] or None,
        "os_disk_size_gb": group.disk_gib,
        "max_pods": group.max_pods,
        "node_labels": (plugin_labels(group) if nvidia else {}) | group.labels,
        "tags": {key: str(value) for key, value in group.spec.get("tags", {}).items()} or None,
    }
    if nvidia:
        pool |= {"gpu_profile": {"driver": "Install"}, "gpu_instance_profile": mig_profile}
    if group.spec.get("spot"):
        pool |= {"scale_set_priority": "Spot", "scale_set_eviction_policy": "Delete", "spot_max_price": -1}
        # AKS adds both, and without them here each refresh would show a change.
        pool["node_labels"][_SPOT] = "spot"
        taints.add(f"{_SPOT}=spot:NoSchedule")
    else:  # A spot pool takes neither.
        pool["upgrade_settings"] = {
            "max_surge": str(group.spec.get("maxSurge", 1)),
            "max_unavailable": str(group.spec.get("maxUnavailable", 0)),
        }
    if reservation := group.spec.get("reservation"):
        if not reservation.startswith("/subscriptions/"):
            why = "AKS knows a reservation by the resource ID of its group"
            raise group.refusal("reservation", why, "use that as its name")
        pool["capacity_reservation_group_id"] = reservation
    return pool | {"node_taints": sorted(taints)}


class AksAgentPools(Component):
    """An autoscaled user pool for each pool. AKS installs the GPU driver, and `GpuTracking` the plugin.

    Args:
        pools: A plan, a tuning, an export or a lock.
    """

    plugin_configs: dict[str, str]  #: For `GpuTracking`, if any pool shares its GPUs.

    def __init__(
        self,
        name: str,
        pools: PoolSource,
        *,
        cluster_name: pulumi.Input[str],
        resource_group_name: pulumi.Input[str],
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        groups = groups_in(pools_of(pools, "node-groups", "azure"))
        agent_pools = {group.name: _agent_pool(group) for group in groups}
        self.plugin_configs = plugin_configs(groups)
        super().__init__("poolwright:azure:AksAgentPools", name, overrides, opts)
        for key, arguments in agent_pools.items():
            self._child(
                azure.containerservice.AgentPool,
                f"pool-{key}",
                pulumi.ResourceOptions(
                    ignore_changes=["count"], replace_on_changes=_IMMUTABLE, delete_before_replace=True
                ),
                resource_group_name=resource_group_name,
                resource_name_=cluster_name,
                **arguments,
            )
        self._done()
