"""Pulumi components that create planned pools. See docs/pulumi.md.

Each is loaded on first use, so a program needs only its own cloud's SDK.
"""

import importlib
from typing import TYPE_CHECKING

from .._extras import is_installed, need

if TYPE_CHECKING:
    from ._aks import AksAgentPools
    from ._drift import PoolChange
    from ._eks import EksNodeGroups
    from ._gke import GkeNodePools
    from ._gke_cluster import GkeCluster
    from ._karpenter import Karpenter
    from ._lock import Lock, lock
    from ._pools import Pools
    from ._team import TeamNamespace
    from ._tracking import GpuAutoscaler, GpuTracking

__all__ = [
    "AksAgentPools",
    "EksNodeGroups",
    "GkeCluster",
    "GkeNodePools",
    "GpuAutoscaler",
    "GpuTracking",
    "Karpenter",
    "Lock",
    "PoolChange",
    "Pools",
    "TeamNamespace",
    "lock",
]

_SDK_OF_EXTRA = {
    "aws": "pulumi_aws",
    "azure": "pulumi_azure_native",
    "gcp": "pulumi_gcp",
    "kubernetes": "pulumi_kubernetes",
}
# Each name's module, and the extras that it needs.
_EXPORTS = {
    "AksAgentPools": ("_aks", ["azure"]),
    "EksNodeGroups": ("_eks", ["aws"]),
    "GkeCluster": ("_gke_cluster", ["gcp"]),
    "GkeNodePools": ("_gke", ["gcp"]),
    "GpuAutoscaler": ("_tracking", ["kubernetes"]),
    "GpuTracking": ("_tracking", ["kubernetes"]),
    "Karpenter": ("_karpenter", ["aws", "kubernetes"]),
    "Lock": ("_lock", []),
    "PoolChange": ("_drift", []),
    "Pools": ("_pools", []),
    "TeamNamespace": ("_team", ["kubernetes"]),
    "lock": ("_lock", []),
}

if not TYPE_CHECKING:  # A type checker that saw this would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, extras = _EXPORTS[name]
        for extra in extras:
            need(_SDK_OF_EXTRA[extra], name, extra=extra)
        if not is_installed("yaml"):  # Pulumi depends on it.
            message = f"{name} needs PyYAML: install it, or your cloud's extra, such as poolwright[aws]"
            raise ModuleNotFoundError(message, name="yaml")
        return getattr(importlib.import_module(f".{module}", __name__), name)
