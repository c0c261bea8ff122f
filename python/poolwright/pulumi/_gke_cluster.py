"""A GKE cluster with node auto-provisioning."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pulumi
import pulumi_gcp as gcp

from .._extras import need
from .._inspect import inspect
from ._component import Component, Overrides, custom_resource
from ._gke import node_identity, node_pools, upkeep
from ._groups import Group, cannot_create, groups_in
from ._hardware import gke_names
from ._pools import PoolSource, pools_of
from ._spelling import gibibytes, listed

_CLASS = "cloud.google.com/compute-class"
_SYSTEM_TYPE, _SYSTEM_NODES = "e2-standard-4", 2
# The limits cap all pools together, so they are raised by the system pool at its largest.
_SYSTEM_ROOM = {"cpu": 4 * _SYSTEM_NODES, "memory": 16 * _SYSTEM_NODES}


def _in_its_class(group: Group, classes: Sequence[Mapping[str, Any]]) -> Group:
    """GKE labels and taints only the pools that it makes for a class, not those that the class names."""
    for one in classes:
        name, rules = one["metadata"]["name"], one["spec"].get("priorities") or ()
        if name != "default" and any(group.name in listed(rule.get("nodepools")) for rule in rules):
            taints = sorted({*group.taints, (_CLASS, name, "NoSchedule")})
            return replace(group, labels=group.labels | {_CLASS: name}, taints=taints)
    return group


def _holds_system_pods(group: Group) -> bool:
    accelerated = group.accelerator or any(one and one.model for one in group.machines)
    return not (accelerated or group.taints or group.spec.get("spot"))


def _limits(auto: Mapping[str, Any], room: Mapping[str, int]) -> list[dict[str, Any]]:
    name = auto["metadata"]["name"]
    given = dict(inspect(dict(auto), catalog="gcp").pools[0].cluster_limits)
    if "cpu" not in given or "memory" not in given:
        raise cannot_create("AutoProvisioning", name, "spec.limits", "GKE needs cpu and memory", "add both")
    limits = {
        "cpu": math.ceil(given.pop("cpu") / 1000) + room.get("cpu", 0),
        "memory": gibibytes(given.pop("memory")) + room.get("memory", 0),
    }
    for accelerator, most in given.items():
        if not (names := gke_names(accelerator)):
            why = f'GKE does not sell "{accelerator}"'
            raise cannot_create("AutoProvisioning", name, "spec.limits", why, "remove it")
        for one in names:
            limits[one] = min(most, limits.get(one, most))
    return [{"resource_type": key, "maximum": most} for key, most in sorted(limits.items()) if most]


def _kubeconfig(endpoint: str, authority: str) -> str:
    login = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "gke-gcloud-auth-plugin"}
    server = {"server": f"https://{endpoint}", "certificate-authority-data": authority}
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "gke", "cluster": server}],
            "users": [{"name": "gke", "user": {"exec": {**login, "provideClusterInfo": True}}}],
            "contexts": [{"name": "gke", "context": {"cluster": "gke", "user": "gke"}}],
            "current-context": "gke",
        }
    )


class GkeCluster(Component):
    """A new cluster that provisions its own nodes within the plan's limits.

    It has the plan's NodeGroups, and a small pool for system pods unless one of those will do.

    Args:
        pools: A plan, a tuning, an export or a lock.
        project: Its ID.
        location: A region or a zone.
        service_account: The email address of the nodes' account.
    """

    cluster: "gcp.container.Cluster"
    kubeconfig: pulumi.Output[str]  #: It holds no credential, and runs gke-gcloud-auth-plugin.

    def __init__(
        self,
        name: str,
        pools: PoolSource,
        *,
        project: pulumi.Input[str],
        location: pulumi.Input[str],
        service_account: pulumi.Input[str],
        overrides: Overrides | None = None,
        opts: pulumi.ResourceOptions | None = None,
    ) -> None:
        found = pools_of(pools, "auto-provisioning", "gcp")
        (auto,) = found.of_kind("AutoProvisioning")
        classes = found.of_kind("ComputeClass")
        if classes:
            need("pulumi_kubernetes", "GkeCluster, for its compute classes,", extra="kubernetes")
        groups = [_in_its_class(one, classes) for one in groups_in(found)]
        has_system = any(map(_holds_system_pods, groups))
        limits = _limits(auto, {} if has_system else _SYSTEM_ROOM)
        spec = {key: value for key, value in auto["spec"].items() if value is not None}
        kubelet = dict(spec.get("kubelet", {}))
        max_pods = kubelet.pop("maxPods", None) or spec.get("maxPods")
        for field, value in (("kubelet", any(kubelet.values())), ("localSsd", spec.get("localSsd"))):
            if value:
                why = "auto-provisioning has no such setting"
                raise cannot_create(
                    "AutoProvisioning", auto["metadata"]["name"], f"spec.{field}", why, "remove it"
                )
        identity = node_identity(service_account)
        wanted = node_pools(groups, listed(spec.get("zones")), service_account)
        if not has_system:
            bounds = {"total_min_node_count": 1, "total_max_node_count": _SYSTEM_NODES}
            config = {"machine_type": _SYSTEM_TYPE, **identity}
            wanted.append({"name": "system", "autoscaling": bounds, "node_config": config, **upkeep({})})

        super().__init__("poolwright:gcp:GkeCluster", name, overrides, opts)
        streaming = {"node_config_defaults": {"gcfs_config": {"enabled": True}}}
        self.cluster = self._child(
            gcp.container.Cluster,
            "cluster",
            # It describes only the default pool, which is gone; a change to it would replace the cluster.
            pulumi.ResourceOptions(ignore_changes=["nodeConfig"]),
            project=project,
            location=location,
            remove_default_node_pool=True,
            initial_node_count=1,
            node_config=identity,
            # GKE does not let a cluster on a channel turn upgrades off.
            release_channel={"channel": "UNSPECIFIED" if spec.get("autoUpgrade") is False else "REGULAR"},
            workload_identity_config={"workload_pool": pulumi.Output.concat(project, ".svc.id.goog")},
            default_max_pods_per_node=max_pods and int(max_pods),
            node_pool_defaults=streaming if spec.get("imageStreaming") else None,
            cluster_autoscaling={
                "enabled": True,
                "resource_limits": limits,
                "auto_provisioning_locations": sorted(listed(spec.get("zones"))) or None,
                "auto_provisioning_defaults": {
                    **identity,
                    **upkeep(spec),
                    "disk_size": gibibytes(spec["diskSize"]) if "diskSize" in spec else None,
                },
            },
        )
        place = {"project": project, "cluster": self.cluster.name, "location": location}
        made = [self._child(gcp.container.NodePool, f"pool-{one['name']}", **place, **one) for one in wanted]
        authority = self.cluster.master_auth.cluster_ca_certificate
        # With their URNs, whatever uses the kubeconfig waits for the pools.
        self.kubeconfig = pulumi.Output.all(
            self.cluster.endpoint, authority, *(one.urn for one in made)
        ).apply(lambda known: _kubeconfig(known[0], known[1]))
        if classes:
            self._compute_classes(classes)
        self._done(kubeconfig=self.kubeconfig)

    def _compute_classes(self, classes: Sequence[Mapping[str, Any]]) -> None:
        import pulumi_kubernetes as k8s

        # An inherited provider would be for some other cluster.
        provider = self._child(k8s.Provider, "kubernetes", kubeconfig=self.kubeconfig)
        for one in classes:
            self._child(
                k8s.apiextensions.CustomResource,
                f"class-{one['metadata']['name']}",
                pulumi.ResourceOptions(provider=provider),
                **custom_resource(one),
            )
