"""What a change to a pool does to the nodes that it has."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._work import Manifest, key_of

Effect = Literal["adds", "in-place", "recreates-nodes", "replaces"]

_EVERYWHERE = {"instanceType", "instanceTypes", "accelerator", "reservation", "spot", "tpuTopology"}
#: The fields of a NodeGroup that its cloud cannot change. GKE can change a machine type, but a name shows it.
_IMMUTABLE = {
    "aws": _EVERYWHERE | {"diskSize", "selfManaged", "zones"},
    "azure": _EVERYWHERE | {"diskSize", "gpuSharing", "kubelet", "localSsd", "maxPods", "zones"},
    "gcp": _EVERYWHERE | {"gpuSharing", "localSsd", "maxPods"},
}
_IN_PLACE = {
    "NodeGroup": {
        "autoRepair", "autoUpgrade", "labels", "maxNodes", "maxSurge", "maxUnavailable", "minNodes", "tags",
        "taints", "zones",
    },
    "NodePool": {"disruption", "limits", "weight"},
    "ComputeClass": {"autoscalingPolicy", "whenUnsatisfiable"},
    "AutoProvisioning": {"limits"},
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class PoolChange:
    """One difference between a lock's pools and those that take their place."""

    kind: str  #: Such as ``NodeGroup``.
    name: str
    effect: Effect  #: The last two end the pods on its nodes. A pool that is removed counts as replaced.
    fields: tuple[str, ...] = ()  #: Those of its ``spec`` that differ.

    def __str__(self) -> str:
        words = {
            "adds": "is added",
            "in-place": "changes in place",
            "recreates-nodes": "has its nodes recreated",
            "replaces": "is replaced" if self.fields else "is removed, with its nodes",
        }
        return f"{self.kind} {self.name} {words[self.effect]}" + f" ({', '.join(self.fields)})" * bool(
            self.fields
        )


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def stable_name(stem: str, spec: Manifest, cloud: str, twin: int = 0) -> str:
    """A group that cannot be changed in place gets a new name, so that the new one can be made first."""
    mark = digest_of([stem, twin, {key: spec[key] for key in _IMMUTABLE[cloud] if spec.get(key)}])[:4]
    stem = re.sub(r"^[^a-z]+", "", stem.lower().removeprefix("standard_")) or "pool"
    if cloud == "azure":
        return re.sub(r"[^a-z0-9]", "", stem)[:8] + mark
    return re.sub(r"[^a-z0-9]+", "-", stem)[:35].rstrip("-") + "-" + mark


def _only_widens(old: Any, new: Any) -> bool:
    """Whether every node of the old template still meets the new one, which Karpenter then leaves alone."""

    def apart(template: Manifest) -> tuple[Manifest, list[Manifest]]:
        spec = dict(template["spec"])
        return {**template, "spec": spec}, spec.pop("requirements")

    def implies(one: Manifest, other: Manifest) -> bool:
        lists = one["key"] == other["key"] and one["operator"] == other["operator"] == "In"
        return one == other or (lists and {*one["values"]} <= {*other["values"]})

    (old_rest, had), (new_rest, has) = apart(old), apart(new)
    return old_rest == new_rest and all(any(implies(one, other) for one in had) for other in has)


def _effect_of(kind: str, field: str, old: Manifest, new: Manifest, cloud: str) -> Effect:
    if kind == "NodeGroup" and field in _IMMUTABLE[cloud]:
        return "replaces"
    if field in _IN_PLACE.get(kind, ()) or (field == "template" and _only_widens(old[field], new[field])):
        return "in-place"
    return "recreates-nodes"


def changes_between(
    before: Sequence[Manifest], after: Sequence[Manifest], cloud: str
) -> Iterator[PoolChange]:
    old, new = ({key_of(one): one.get("spec", {}) for one in side} for side in (before, after))
    for key in sorted({*old, *new}):
        kind, _, name = key
        if key not in old or key not in new:
            yield PoolChange(kind, name, "adds" if key in new else "replaces")
        elif fields := sorted(
            one for one in {*old[key], *new[key]} if old[key].get(one) != new[key].get(one)
        ):
            effects = [_effect_of(kind, field, old[key], new[key], cloud) for field in fields]
            yield PoolChange(kind, name, max(effects), tuple(fields))  # The words sort by harm.
