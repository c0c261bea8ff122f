"""From the nodes that a plan buys to pools that can launch them, as yet without bounds."""

import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from .._errors import refusal
from .._inspection import Inspection
from .._results import Plan
from ._drift import stable_name
from ._work import Manifest, Work

TYPE = "node.kubernetes.io/instance-type"
UNBOUNDED = 1000  #: The maximum of a group that is yet to be sized, as `tune` also leaves it.
_GPU = "nvidia.com/gpu"
_SHARING = "cloud.google.com/gke-gpu-sharing-strategy"
_SHARES = "cloud.google.com/gke-max-shared-clients-per-gpu"
_PARTITION = "cloud.google.com/gke-gpu-partition-size"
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
        if not any(one.key in (_GPU, "") and one.value is None for one in pods.tolerations)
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


def _own(kind: str, name: str, spec: Manifest) -> Manifest:
    return {"apiVersion": "poolwright/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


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


def node_pools(work: Work, choices: Sequence[Choice]) -> Iterator[Manifest]:
    """The input's own, kept to the plan's types. With none, one for CPU nodes and one for the rest."""
    own = [one for one in work.pools if one["kind"] in ("NodePool", "EC2NodeClass")]
    if work.pools and not any(one["kind"] == "NodePool" for one in own):
        raise refusal(
            "bad-option",
            "the plan's pools are not Karpenter's",
            "plan with NodePools, or with no pools",
            field="pools",
        )
    for pool in own:
        used = [one for one in choices if one.pool == pool["metadata"]["name"] and pool["kind"] == "NodePool"]
        yield _narrowed(pool, used) if used else pool
    for name in () if own else ("cpu", "gpu"):
        if not (used := [one for one in choices if bool(one.accelerator) == (name == "gpu")]):
            continue
        terms = sorted({one.capacity_type for one in used} - {"reserved"} or {"on-demand"})
        node: Manifest = {
            "nodeClassRef": {"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": "default"},
            "requirements": [{"key": "karpenter.sh/capacity-type", "operator": "In", "values": terms}],
        }
        if all(one.taintable for one in used):
            node["taints"] = [{"key": _GPU, "value": "present", "effect": "NoSchedule"}]
        # Consolidation would evict training pods. Without the weight, CPU pods would launch GPU nodes.
        spec = {
            "template": {"spec": node},
            "disruption": {"consolidationPolicy": "WhenEmpty", "consolidateAfter": "1m"},
        }
        weight = {"weight": 1} if name == "cpu" else {}
        yield _narrowed(
            {
                "apiVersion": "karpenter.sh/v1",
                "kind": "NodePool",
                "metadata": {"name": name},
                "spec": spec | weight,
            },
            used,
        )


def _group_spec(choice: Choice, work: Work, seen: Inspection) -> Manifest:
    machine, _, attached = choice.instance_type.partition("+")
    pool = next(one for one in seen.pools if one.name == choice.pool)
    written = next(
        (
            one
            for one in work.pools
            if one["metadata"].get("name") == choice.pool and one["kind"] == "AutoProvisioning"
        ),
        {},
    )
    spec = {key: value for key, value in written.get("spec", {}).items() if key in _NODE_SETTINGS}
    labels = {**pool.labels, **dict(choice.labels)}
    sharing: Manifest = {"mig": labels.pop(_PARTITION)} if _PARTITION in labels else {}
    if _SHARING in labels:
        sharing["mps" if labels.pop(_SHARING) == "mps" else "timeSlicing"] = int(labels.pop(_SHARES, 2))
    taints = [f"{one.key}={one.value or ''}:{one.effect}" for one in pool.taints]
    if not work.pools and choice.taintable:
        taints.append(f"{_GPU}=present:NoSchedule")
    if choice.nvidia and seen.catalog.cloud == "aws":  # Or Cluster Autoscaler may launch two for one pod.
        labels.setdefault("k8s.amazonaws.com/accelerator", choice.accelerator.lower())
    is_tpu = choice.accelerator.startswith("TPU")
    given = {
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
    return spec | {key: value for key, value in given.items() if value}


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
    terms = [term for one in (*seen.workloads, *seen.daemon_sets) for term in one.node_affinity]
    selected = {value for one in (*seen.workloads, *seen.daemon_sets) for value in one.node_selector.values()}
    selected |= {str(value) for term in terms for one in term for value in one.values}
    for name, group in own.items():
        stable = name if name in selected else stable_name(name, group["spec"], seen.catalog.cloud)
        yield _own("NodeGroup", stable, group["spec"])
    made: dict[str, Manifest] = {}
    for choice in choices:
        if choice.pool not in own and any(pool.name == choice.pool for pool in seen.pools):
            spec = _group_spec(choice, work, seen)
            stem = spec["instanceType"] if not work.pools else f"{choice.pool}-{spec['instanceType']}"
            name = stable_name(stem, spec, seen.catalog.cloud, choice.twin)
            # Zones and labels can change in place, so two choices may differ in no more than those.
            twin = choice.twin
            while made.setdefault(name, spec) != spec:
                twin += UNBOUNDED
                name = stable_name(stem, spec, seen.catalog.cloud, twin)
    for name, spec in made.items():
        yield _own("NodeGroup", name, spec)


def auto_provisioning(work: Work, choices: Sequence[Choice]) -> Iterator[Manifest]:
    """With the input's ComputeClasses, and its NodeGroups, which the limits also cap."""
    own = next(
        (one for one in work.pools if one["kind"] == "AutoProvisioning"), _own("AutoProvisioning", "auto", {})
    )
    models = {one.accelerator: 8 * UNBOUNDED for one in choices if one.accelerator}
    limits = {"cpu": 256 * UNBOUNDED, "memory": f"{2048 * UNBOUNDED}Gi", **models}
    yield _own("AutoProvisioning", own["metadata"]["name"], own["spec"] | {"limits": limits})
    yield from (one for one in work.pools if one["kind"] in ("ComputeClass", "NodeGroup"))
