"""GPU sharing where NVIDIA's device plugin does it: a node's label picks one of the plugin's configs."""

import json
from collections.abc import Iterable
from typing import Any

from ._groups import Group
from ._spelling import GPU

GPU_PRESENT = "nvidia.com/gpu.present"


def _config(group: Group) -> tuple[str, dict[str, Any]] | None:
    """With a name that says all that is in it."""
    sharing, words = group.sharing, []
    config: dict[str, Any] = {"version": "v1"}
    if "mig" in sharing:
        strategy = sharing.get("migStrategy", "single")
        config["flags"] = {"migStrategy": strategy}
        words += ["mig", strategy]
    for method, word in (("timeSlicing", "time-slicing"), ("mps", "mps")):
        if method not in sharing:
            continue
        renamed, one = bool(sharing.get("renamed")), bool(sharing.get("onePerPod", method == "mps"))
        if method == "mps" and not one:
            raise group.refusal("gpuSharing.onePerPod", "under MPS, NVIDIA's plugin gives a pod one share")
        mixed = sharing.get("migStrategy") == "mixed"
        resource = f"nvidia.com/mig-{sharing['mig']}" if mixed else GPU
        config["sharing"] = {
            method: {
                "renameByDefault": renamed,
                "failRequestsGreaterThanOne": one,
                "resources": [{"name": resource, "replicas": int(sharing[method])}],
            }
        }
        words += [sharing["mig"]] if mixed else []
        words += [word, str(sharing[method])]
        words += ["renamed"] * renamed + ["one-per-pod"] * one
    return ("-".join(words), config) if words else None


def plugin_labels(group: Group) -> dict[str, str]:
    """For a group with NVIDIA GPUs."""
    labels = {GPU_PRESENT: "true"}
    if config := _config(group):
        labels["nvidia.com/device-plugin.config"] = config[0]
    if "mps" in group.sharing:
        labels["nvidia.com/mps.capable"] = "true"  # The chart's MPS daemon selects by it.
    return labels


def plugin_configs(groups: Iterable[Group]) -> dict[str, str]:
    configs = dict(filter(None, map(_config, groups)))
    return {name: json.dumps(configs[name]) for name in sorted(configs)}
