"""What a change to a pool does to the nodes that it has."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._spelling import hosts_per_slice, normalized
from ._work import Manifest, key_of

Effect = Literal["adds", "in-place", "recreates-nodes", "replaces"]

_EVERYWHERE = {"instanceType", "accelerator", "reservation", "spot", "tpuTopology"}
#: The fields of a NodeGroup that its cloud cannot change. GKE can change a machine type, but a name shows it.
_IMMUTABLE = {
    "aws": _EVERYWHERE | {"diskSize", "selfManaged", "zones"},
    "azure": _EVERYWHERE | {"diskSize", "maxPods", "zones"},
    "gcp": _EVERYWHERE | {"gpuSharing", "localSsd", "maxPods"},
}
#: Those that it changes by replacing each node. On EKS these are what a launch template is for.
_ROLLING = {"aws": {"kubelet", "localSsd", "maxPods"}, "azure": set(), "gcp": {"diskSize", "imageStreaming"}}
_IN_PLACE = {
    "NodePool": {"disruption", "limits", "replicas", "weight"},
    "ComputeClass": {"autoscalingPolicy", "whenUnsatisfiable"},
}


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


def _hosts(group: Manifest) -> int:
    topology = group.get("tpuTopology")
    return (topology and hosts_per_slice(group["instanceType"][0], topology)) or 1


def _fixed_in(group: Manifest, cloud: str) -> Manifest:
    """All that a normalized group keeps for life."""
    fixed = {key: group.get(key) for key in _IMMUTABLE[cloud]}
    if cloud == "aws":
        fixed["launchTemplate"] = any(key in group for key in (*_ROLLING[cloud], "reservation"))
    elif cloud == "azure":  # Other sharing is the device plugin's.
        fixed["mig"] = group.get("gpuSharing", {}).get("mig")
    elif _hosts(group) > 1:
        fixed["zones"] = group.get("zones")
    return {key: value for key, value in fixed.items() if value}


def stable_name(stem: str, spec: Manifest, cloud: str, twin: int = 0) -> str:
    """A group that cannot be changed in place gets a new name, so that the new one can be made first.

    Names are public API: another digest would replace every group that has no lock.
    """
    mark = digest_of([stem, twin, _fixed_in(normalized(spec, cloud), cloud)])[:4]
    stem = re.sub(r"^[^a-z]+", "", stem.lower().removeprefix("standard_")) or "pool"
    if cloud == "azure":
        return re.sub(r"[^a-z0-9]", "", stem)[:8] + mark
    # GKE takes 40 characters, and further TPU slices add their number.
    return re.sub(r"[^a-z0-9]+", "-", stem)[:31].rstrip("-") + "-" + mark


def _only_widens(old: Any, new: Any) -> bool:
    """Whether every node of the old template still meets the new one, which Karpenter then leaves alone."""

    def apart(template: Manifest) -> tuple[Manifest, list[Manifest]]:
        spec = dict(template["spec"])
        return {**template, "spec": spec}, spec.pop("requirements", None) or []

    def implies(one: Manifest, other: Manifest) -> bool:
        lists = one["key"] == other["key"] and one["operator"] == other["operator"] == "In"
        return one == other or (lists and {*one["values"]} <= {*other["values"]})

    (old_rest, had), (new_rest, has) = apart(old), apart(new)
    return old_rest == new_rest and all(any(implies(one, other) for one in had) for other in has)


def _loses_zones(old: Manifest, new: Manifest) -> bool:
    """No zones means the cluster's, which may be any."""
    had, has = ({*one.get("zones", ())} for one in (old, new))
    return had != has and not (had and had < has)


def _effect_on_group(fields: set[str], old: Manifest, new: Manifest, cloud: str) -> Effect:
    if _fixed_in(old, cloud) != _fixed_in(new, cloud):
        return "replaces"
    hosts = _hosts(new)
    if hosts > 1 and int(new["maxNodes"]) // hosts < int(old["maxNodes"]) // hosts:
        return "replaces"  # Each slice is a pool, and the last is deleted.
    return "recreates-nodes" if fields & _ROLLING[cloud] or _loses_zones(old, new) else "in-place"


def _effect_of(kind: str, fields: set[str], old: Manifest, new: Manifest, cloud: str) -> Effect:
    if kind == "NodeGroup":
        return _effect_on_group(fields, old, new, cloud)
    if kind == "AutoProvisioning":  # Its settings are for pools yet to be made, but for these two.
        if "maxPods" in fields:
            return "replaces"  # The cluster itself.
        return "recreates-nodes" if _loses_zones(old, new) else "in-place"
    if "template" in fields and _only_widens(old["template"], new["template"]):
        fields = fields - {"template"}
    return "in-place" if fields <= _IN_PLACE.get(kind, set()) else "recreates-nodes"


def _comparable(manifest: Manifest, cloud: str) -> Manifest:
    spec: Manifest = manifest.get("spec", {})
    return normalized(spec, cloud) if manifest["kind"] in ("NodeGroup", "AutoProvisioning") else spec


def changes_between(
    before: Sequence[Manifest], after: Sequence[Manifest], cloud: str
) -> Iterator[PoolChange]:
    old, new = ({key_of(one): _comparable(one, cloud) for one in side} for side in (before, after))
    for key in sorted({*old, *new}):
        kind, _, name = key
        if key not in old or key not in new:
            yield PoolChange(kind, name, "adds" if key in new else "replaces")
        elif fields := {one for one in {*old[key], *new[key]} if old[key].get(one) != new[key].get(one)}:
            effect = _effect_of(kind, fields, old[key], new[key], cloud)
            yield PoolChange(kind, name, effect, tuple(sorted(fields)))


def with_locked_names(pools: Sequence[Manifest], locked: Sequence[Manifest], cloud: str) -> list[Manifest]:
    """A group that kept its own name because pods selected it by that goes on doing so once they are gone."""
    taken = {key_of(one) for one in pools}
    names = {
        stable_name(one["metadata"]["name"], one["spec"], cloud): one["metadata"]
        for one in locked
        if one["kind"] == "NodeGroup" and key_of(one) not in taken
    }
    return [{**one, "metadata": names.get(one["metadata"]["name"], one["metadata"])} for one in pools]
