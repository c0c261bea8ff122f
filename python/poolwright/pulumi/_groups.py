"""NodeGroup manifests in one spelling, as the components for EKS, GKE and AKS read them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._errors import InputError, refusal
from .._inspect import inspect
from ._hardware import Machine, machine
from ._pools import Pools
from ._spelling import gibibytes, given, listed

# How EKS and GKE spell a taint's effect.
CLOUD_EFFECTS = {
    "NoSchedule": "NO_SCHEDULE",
    "PreferNoSchedule": "PREFER_NO_SCHEDULE",
    "NoExecute": "NO_EXECUTE",
}


def cannot_create(kind: str, name: str, field: str, why: str, remedy: str) -> InputError:
    return refusal("cannot-create", why, remedy, field=f'{kind} "{name}": {field}')


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    spec: Mapping[str, Any]  #: Without empty fields. Prefer those below.
    instance_types: list[str]
    machines: list[Machine | None]  #: Of each type; None if the built-in catalog lacks it.
    accelerator: tuple[str, int] | None  #: As written. The count is 0 if it is the machine's own.
    min_nodes: int
    max_nodes: int
    zones: list[str]
    labels: dict[str, str]
    taints: list[tuple[str, str, str]]  #: Key, value and effect.
    disk_gib: int | None
    max_pods: int | None
    kubelet: dict[str, Any]  #: Without maxPods.
    sharing: dict[str, Any]

    def refusal(self, field: str, why: str, remedy: str = "remove it") -> InputError:
        return cannot_create("NodeGroup", self.name, f"spec.{field}", why, remedy)

    def refuse_if_set(self, service: str, *fields: str) -> None:
        for field in fields:
            if self.kubelet if field == "kubelet" else self.spec.get(field):
                raise self.refusal(field, f"{service} has no such setting")

    def only_type(self, service: str) -> str:
        if len(self.instance_types) > 1:
            raise self.refusal("instanceTypes", f"a pool on {service} has one type", "make a group of each")
        return self.instance_types[0]

    def check_name(self, pattern: str, rule: str) -> None:
        if not re.fullmatch(pattern, self.name):
            raise cannot_create("NodeGroup", self.name, "metadata.name", rule, "rename the group")


def _group(manifest: Mapping[str, Any], cloud: str) -> Group:
    spec = given(manifest["spec"])
    # The reader knows every spelling of taints, labels and accelerators. The reservation itself is not here.
    alone = {**manifest, "spec": {key: value for key, value in spec.items() if key != "reservation"}}
    (pool,) = inspect(alone, catalog=cloud).pools
    required = {one.key: one.values for one in pool.requirements}
    (model,) = required.get("poolwright/accelerator") or [""]
    (count,) = required.get("poolwright/accelerator-count") or [0]
    types = listed(spec.get("instanceTypes") or spec["instanceType"])
    kubelet = given(spec.get("kubelet"))
    max_pods = kubelet.pop("maxPods", spec.get("maxPods"))
    return Group(
        name=manifest["metadata"]["name"],
        spec=spec,
        instance_types=sorted(types),  # A change of order would replace an EKS group.
        machines=[machine(cloud, one) for one in sorted(types)],
        accelerator=(str(model), int(count)) if model else None,
        min_nodes=int(spec.get("minNodes", 0)),
        max_nodes=int(spec["maxNodes"]),
        zones=sorted(listed(spec.get("zones"))),
        labels={key: pool.labels[key] for key in sorted(spec.get("labels", ()))},
        taints=sorted((one.key, one.value or "", str(one.effect)) for one in pool.taints),
        disk_gib=gibibytes(spec["diskSize"]) if "diskSize" in spec else None,
        max_pods=max_pods and int(max_pods),
        kubelet=kubelet,
        sharing=given(spec.get("gpuSharing")),
    )


def groups_in(pools: Pools) -> list[Group]:
    return [_group(one, pools.cloud) for one in pools.of_kind("NodeGroup")]
