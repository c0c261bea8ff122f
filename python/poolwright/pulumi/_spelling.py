"""One spelling of a NodeGroup's fields, so that writing one in another way changes no pool."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ._hardware import gke_names

GPU = "nvidia.com/gpu"
_UNITS = {"": 1, "k": 1000, "Ki": 1024} | {
    f"{letter}{suffix}": base**power
    for power, letter in enumerate("MGTPE", 2)
    for suffix, base in (("", 1000), ("i", 1024))
}
# Labels that GKE sets itself, and by which a pool may ask for sharing.
_STRATEGY = "cloud.google.com/gke-gpu-sharing-strategy"
_CLIENTS = "cloud.google.com/gke-max-shared-clients-per-gpu"
_PARTITION = "cloud.google.com/gke-gpu-partition-size"


def gibibytes(quantity: object) -> int:
    """Rounded up. The reader has already checked the quantity."""
    text = str(quantity).strip()
    number = re.sub(r"[A-Za-z]+$", "", text)
    unit = text[len(number) :]
    return math.ceil(Decimal(number) * (Decimal("0.001") if unit == "m" else _UNITS[unit]) / 2**30)


def listed(value: Any) -> list[Any]:
    """A field that takes one item or several."""
    return list(value) if isinstance(value, list | tuple) else [value] if value else []


def given(fields: Mapping[str, Any] | None) -> dict[str, Any]:
    return {key: value for key, value in (fields or {}).items() if value not in (None, "", [], (), {})}


def split_sharing(labels: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `gpuSharing` that GKE's labels stand for, and the other labels."""
    sharing: dict[str, Any] = {"mig": labels[_PARTITION]} if _PARTITION in labels else {}
    if _STRATEGY in labels:
        sharing["mps" if labels[_STRATEGY] == "mps" else "timeSlicing"] = int(labels.get(_CLIENTS, 2))
    return sharing, {k: v for k, v in labels.items() if k not in (_STRATEGY, _CLIENTS, _PARTITION)}


def hosts_per_slice(instance_type: str, topology: str) -> int | None:
    """None if the type has no TPUs."""
    chips = re.search(r"-(\d+)t$", instance_type)
    return chips and max(math.prod(map(int, topology.lower().split("x"))) // int(chips[1]), 1)


def _attached(accelerator: Any) -> list[Any]:
    if isinstance(accelerator, Mapping):
        model, count = accelerator.get("type"), accelerator.get("count")
    else:
        model, _, count = str(accelerator).partition(":")
    return [gke_names(str(model)), int(count or 1)]


def normalized(written: Mapping[str, Any], cloud: str) -> dict[str, Any]:
    """For comparing two specs. It is no spec itself."""
    spec = given(written)
    spec["instanceType"] = sorted(listed(spec.pop("instanceTypes", None) or spec.get("instanceType")))
    spec["zones"] = sorted(listed(spec.get("zones")))
    spec["kubelet"] = given(spec.get("kubelet"))
    spec["maxPods"] = int(spec["kubelet"].pop("maxPods", spec.get("maxPods", 0))) or None
    spec["diskSize"] = gibibytes(spec["diskSize"]) if "diskSize" in spec else None
    spec["tpuTopology"] = spec.get("tpuTopology", "").lower()
    spec["gpuSharing"] = given(spec.get("gpuSharing"))
    if cloud == "gcp":
        by_label, spec["labels"] = split_sharing(spec.get("labels", {}))
        sharing = spec["gpuSharing"] or by_label  # The rest of it is GKE's to decide.
        spec["gpuSharing"] = {
            key: str(sharing[key]) for key in ("mig", "mps", "timeSlicing") if key in sharing
        }
        spec["accelerator"] = _attached(spec["accelerator"]) if "accelerator" in spec else None
    for field in ("imageStreaming", "localSsd", "minNodes", "selfManaged", "spot"):
        spec[field] = spec.get(field) or None
    return given(spec)
