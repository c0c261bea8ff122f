"""From the nodes that a plan buys to pools that can launch them, as yet without bounds."""

import copy
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .._errors import refusal
from .._fleet import Plan
from .._inspection import Inspection, PoolSummary
from .._model import Override, _own
from .._select import select
from ._drift import stable_name
from ._hardware import gke_names
from ._spelling import GPU, gibibytes, given, split_sharing
from ._work import Manifest, Work

TYPE = "node.kubernetes.io/instance-type"
OUR_CLASS = "poolwright"  #: The EC2NodeClass of a pool that has none, as `export` also names it.
UNBOUNDED = 1000  #: Nodes, as a maximum that does not get in the way of sizing.
#: The annotation by which we and `tune` mark a group that is yet to be sized. Its value is that `maxNodes`,
#: so that the mark lapses when the user writes another.
PLACEHOLDER = "poolwright/placeholder-max-nodes"
_CAPACITY = "karpenter.sh/capacity-type"
_NAME_LABELS = {
    "agentpool",
    "cloud.google.com/gke-nodepool",
    "eks.amazonaws.com/nodegroup",
    "kubernetes.azure.com/agentpool",
}
_KUBELET_SETTINGS = ("evictionHard", "kubeReserved", "maxPods", "podsPerCore", "systemReserved")
_NODE_SETTINGS = (
    "diskSize", "localSsd", "maxPods", "kubelet", "kubernetesVersion", "imageStreaming", "autoRepair",
    "autoUpgrade", "zones",
)  # fmt: skip


@dataclass(frozen=True, slots=True, order=True)
class Choice:
    """A kind of node that a plan buys. These are all that prices decide, and so what a lock holds on to."""

    pool: str
    instance_type: str
    capacity_type: str
    zone: str
    reservation: str
    labels: tuple[tuple[str, str], ...]
    accelerator: str
    nvidia: bool
    taintable: bool  #: Whether all of its pods tolerate the usual taint of such GPUs.
    hosts: int  #: Of a TPU slice.
    twin: int = 0  #: A GKE node pool holds one slice, so each is a choice of its own.


def choices_of(plan: Plan, seen: Inspection) -> list[Choice]:
    intolerant = {
        pods.name
        for pods in (*seen.workloads, *seen.daemon_sets)
        if not any(one.key in (GPU, "") and one.value is None for one in pods.tolerations)
    }
    may_taint = intolerant.isdisjoint(one.name for one in seen.daemon_sets)
    counts: Counter[Choice] = Counter()
    for one in plan.nodes:
        nvidia = any(name.startswith("nvidia.com/") and count > 0 for name, count in one.allocatable.items())
        choice = Choice(
            one.pool,
            one.instance_type,
            one.capacity_type,
            one.zone or "",
            one.reservation or "",
            tuple(sorted((key, value) for key, value in one.labels.items() if value != "*")),
            one.accelerator or "",
            nvidia,
            nvidia and may_taint and intolerant.isdisjoint(one.pods),
            one.hosts_per_slice,
        )
        counts[choice] += one.count
    # One node that cannot be tainted decides for all of its type, which would otherwise be two groups.
    for choice in [one for one in counts if one.taintable and replace(one, taintable=False) in counts]:
        counts[replace(choice, taintable=False)] += counts.pop(choice)
    slices = {one: count // one.hosts if one.hosts > 1 else 1 for one, count in counts.items()}
    return sorted(replace(one, twin=twin) for one, count in slices.items() for twin in range(count))


def still_allowed(work: Work, choices: Sequence[Choice]) -> list[Choice]:
    """Without those whose pool is gone, or that an edit to it or a ban on spot has ruled out."""
    pools = {one.name for one in work.inspect().pools}
    prices = json.loads(work.reading)
    everything = Override(price=1)  # So that a price that is gone rules out nothing.
    allowed = {
        name: {
            (one.instance_type, one.capacity_type)
            for one in select(work.pools, everything, pool=name, cpu="1m", **prices).candidates
        }
        for name in {one["metadata"]["name"] for one in work.pools if one["kind"] == "NodePool"}
    }
    return [
        one
        for one in choices
        if one.pool in pools
        and (work.allows_spot or one.capacity_type != "spot")
        and (
            one.pool not in allowed
            or one.reservation
            or (one.instance_type, one.capacity_type) in allowed[one.pool]
        )
    ]


def _narrowed(pool: Manifest, choices: Sequence[Choice]) -> Manifest:
    pool = copy.deepcopy(pool)
    node = pool["spec"]["template"]["spec"]
    kept = [
        {key: value for key, value in one.items() if key != "minValues"}
        for one in node["requirements"]
        if one["key"] != TYPE
    ]
    types = sorted({one.instance_type.partition("+")[0] for one in choices})
    node["requirements"] = [*kept, {"key": TYPE, "operator": "In", "values": types}]
    return pool


def _into_reservations(pool: Manifest, choices: Sequence[Choice], classes: dict[str, Manifest]) -> Manifest:
    """Karpenter launches into one only if its class selects it. One with no ID is a discount on demand."""
    ids = {one.reservation for one in choices if re.fullmatch(r"cr-[0-9a-f]+", one.reservation)}
    node = pool["spec"]["template"]["spec"]
    if ids:
        name = node["nodeClassRef"]["name"]
        new = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": {"name": name}}
        spec = classes.setdefault(name, new | {"spec": {}})["spec"]
        terms = spec.get("capacityReservationSelectorTerms") or []
        if all("id" in one for one in terms):  # A term of tags is taken to select them all.
            terms += [{"id": one} for one in sorted(ids - {one["id"] for one in terms})]
        spec["capacityReservationSelectorTerms"] = terms
        for one in node["requirements"]:
            if (one["key"], one["operator"]) == (_CAPACITY, "In") and "reserved" not in one["values"]:
                one["values"] = [*one["values"], "reserved"]
    return pool


def node_pools(work: Work, choices: Sequence[Choice]) -> Iterator[Manifest]:
    """The input's own, kept to the plan's types. With none, one for CPU nodes and one for the rest."""
    classes = {
        one["metadata"]["name"]: copy.deepcopy(one) for one in work.pools if one["kind"] == "EC2NodeClass"
    }
    for pool, used in _node_pools(work, choices):
        yield _into_reservations(_narrowed(pool, used), used, classes) if used else pool
    yield from classes.values()


def _node_pools(work: Work, choices: Sequence[Choice]) -> Iterator[tuple[Manifest, list[Choice]]]:
    own = [one for one in work.pools if one["kind"] == "NodePool"]
    if work.pools and not own:
        raise refusal(
            "bad-option",
            "the plan's pools are not Karpenter's",
            "plan with NodePools, or with no pools",
            field="pools",
        )
    for pool in own:
        yield pool, [one for one in choices if one.pool == pool["metadata"]["name"]]
    for name in () if own else ("cpu", "gpu"):
        if not (used := [one for one in choices if bool(one.accelerator) == (name == "gpu")]):
            continue
        terms = sorted({"on-demand" if one.reservation else one.capacity_type for one in used})
        node: Manifest = {
            "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": OUR_CLASS},
            "requirements": [{"key": _CAPACITY, "operator": "In", "values": terms}],
        }
        if all(one.taintable for one in used):
            node["taints"] = [{"key": GPU, "value": "present", "effect": "NoSchedule"}]
        # Consolidation would evict training pods. Without the weight, CPU pods would launch GPU nodes.
        spec = {
            "template": {"spec": node},
            "disruption": {"consolidationPolicy": "WhenEmpty", "consolidateAfter": "1m"},
        }
        weight = {"weight": 1} if name == "cpu" else {}
        pool = {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name}}
        yield pool | {"spec": spec | weight}, used


def _node_settings(pool: PoolSummary, work: Work) -> Manifest:
    """What an AutoProvisioning, or a NodePool's class, says of its nodes, as a NodeGroup says it."""
    specs = {(one["kind"], one["metadata"].get("name")): given(one.get("spec")) for one in work.pools}
    if (auto := specs.get(("AutoProvisioning", pool.name))) is not None:
        return {key: auto[key] for key in _NODE_SETTINGS if key in auto}
    node_class = specs.get(("EC2NodeClass", pool.node_class), {})
    disks = [given(one.get("ebs")).get("volumeSize") for one in node_class.get("blockDeviceMappings", ())]
    kubelet = given(node_class.get("kubelet"))
    return given(
        {
            "diskSize": max(filter(None, disks), key=gibibytes, default=None),
            "localSsd": node_class.get("instanceStorePolicy") == "RAID0" or None,
            "kubelet": {key: kubelet[key] for key in _KUBELET_SETTINGS if key in kubelet},
        }
    )


def _selected_by_name(seen: Inspection) -> set[str]:
    names = set()
    for pods in (*seen.workloads, *seen.daemon_sets):
        names |= {value for key, value in pods.node_selector.items() if key in _NAME_LABELS}
        required = [one for term in pods.node_affinity for one in term if one.key in _NAME_LABELS]
        names |= {str(value) for one in required for value in one.values}
    return names


def _group_spec(choice: Choice, work: Work, seen: Inspection) -> Manifest:
    machine, _, attached = choice.instance_type.partition("+")
    pool = next(one for one in seen.pools if one.name == choice.pool)
    spec = _node_settings(pool, work)
    sharing, labels = split_sharing({**pool.labels, **dict(choice.labels)})
    taints = [f"{one.key}={one.value or ''}:{one.effect}" for one in pool.taints]
    if not work.pools and choice.taintable:
        taints.append(f"{GPU}=present:NoSchedule")
    if choice.nvidia and seen.catalog.cloud == "aws":  # Or Cluster Autoscaler may launch two for one pod.
        labels.setdefault("k8s.amazonaws.com/accelerator", choice.accelerator.lower())
    is_tpu = choice.accelerator.startswith("TPU")
    fields = {
        "instanceType": machine,
        "accelerator": f"{choice.accelerator}:{attached.partition('x')[0]}"
        if attached and not is_tpu
        else None,
        "tpuTopology": attached if is_tpu else None,
        "spot": choice.capacity_type == "spot",
        "reservation": choice.reservation,
        "zones": [choice.zone] if choice.zone else None,
        "gpuSharing": sharing,
        "labels": labels,
        "taints": taints,
        "maxNodes": choice.hosts if choice.hosts > 1 else UNBOUNDED,
    }
    return spec | {key: value for key, value in fields.items() if value}


def is_unsized(group: Manifest) -> bool:
    mark = (group["metadata"].get("annotations") or {}).get(PLACEHOLDER)
    return mark is not None and str(mark) == str(group["spec"]["maxNodes"])


def _node_group(name: str, spec: Manifest, *, unsized: bool) -> Manifest:
    mark = {"annotations": {PLACEHOLDER: str(spec["maxNodes"])}} if unsized else {}
    return _own("NodeGroup", {"name": name, **mark}, spec)


def node_groups(work: Work, choices: Sequence[Choice]) -> Iterator[Manifest]:
    """The input's own, and one for each kind of node that the plan buys from any other pool."""
    if any(one["kind"] == "ClusterConfig" for one in work.pools):
        raise refusal(
            "bad-option",
            "eksctl creates the groups of a ClusterConfig",
            "give them as NodeGroups",
            field="pools",
        )
    seen = work.inspect()
    own = {one["metadata"]["name"]: one for one in work.pools if one["kind"] == "NodeGroup"}
    selected = _selected_by_name(seen)
    for name, group in own.items():
        stable = name if name in selected else stable_name(name, group["spec"], seen.catalog.cloud)
        yield _node_group(stable, group["spec"], unsized=is_unsized(group))
    made: dict[str, Manifest] = {}
    for choice in choices:
        if choice.pool not in own and any(pool.name == choice.pool for pool in seen.pools):
            spec = _group_spec(choice, work, seen)
            stem = spec["instanceType"] if not work.pools else f"{choice.pool}-{spec['instanceType']}"
            name = stable_name(stem, spec, seen.catalog.cloud, choice.twin)
            # Zones and labels can change in place, so two choices may differ in no more than those.
            twin = choice.twin
            while name in made and made[name]["spec"] != spec:
                twin += UNBOUNDED
                name = stable_name(stem, spec, seen.catalog.cloud, twin)
            made[name] = _node_group(name, spec, unsized=choice.hosts <= 1)
    yield from made.values()


def auto_provisioning(work: Work, choices: Sequence[Choice]) -> Iterator[Manifest]:
    """With the input's ComputeClasses, and its NodeGroups, which the limits also cap."""
    own = next(
        (one for one in work.pools if one["kind"] == "AutoProvisioning"),
        _own("AutoProvisioning", {"name": "auto"}, {}),
    )
    pools = work.inspect().pools
    most = next((one.cluster_limits for one in pools if one.name == own["metadata"]["name"]), {})
    limits: Manifest = {
        "cpu": most["cpu"] // 1000 if "cpu" in most else 256 * UNBOUNDED,
        "memory": f"{most['memory'] // 2**30 if 'memory' in most else 2048 * UNBOUNDED}Gi",
    }
    sold_as = {key: {*gke_names(key)} for key in most if key not in limits}
    for model in sorted({one.accelerator for one in choices if one.accelerator}):
        caps = [most[key] for key, names in sold_as.items() if not names.isdisjoint(gke_names(model))]
        limits[model] = min(caps, default=8 * UNBOUNDED)
    yield _own("AutoProvisioning", {"name": own["metadata"]["name"]}, own["spec"] | {"limits": limits})
    yield from (one for one in work.pools if one["kind"] in ("ComputeClass", "NodeGroup"))
