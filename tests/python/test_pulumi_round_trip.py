"""What the components register, read back as a stack, is what was planned."""

import functools

import pytest

import poolwright as pw
import poolwright.pulumi as components
from poolwright.pulumi import _pools
from pulumi_mocks import EXAMPLES, record, resources_of_example
from pulumi_stacks import preview_of, state_of

GKE = {"location": "us-central1", "service_account": "nodes@example.com"}
EKS = {"cluster_name": "ml", "node_role_arn": "arn:aws:iam::111122223333:role/a", "subnet_ids": ["subnet-0a"]}
#: The cloud, the form of its pools, and the other arguments.
COMPONENTS = {
    "Karpenter": ("aws", "karpenter", {"cluster_name": "ml", "ami": "al2023@v20260903"}),
    "EksNodeGroups": ("aws", "node-groups", EKS),
    "GkeNodePools": ("gcp", "node-groups", {"cluster_name": "ml", "zones": ["us-central1-a"], **GKE}),
    "GkeCluster": ("gcp", "auto-provisioning", {"project": "acme", **GKE}),
    "AksAgentPools": ("azure", "node-groups", {"cluster_name": "ml", "resource_group_name": "ml"}),
}
#: GkeNodePools is told its zones, and must name the GPUs that come with a machine type.
FILLED_IN = {"topology.kubernetes.io/zone", "poolwright/accelerator", "poolwright/accelerator-count"}
TOLERATIONS = [pw.Toleration("nvidia.com/gpu")]


def resources(component, pools, preview=False):
    """`pools` is called inside the program, where a lock can tell a preview from an update."""
    make = functools.partial(getattr(components, component), **COMPONENTS[component][2])
    found = record(lambda: make("x", pools()), preview=preview)
    return [(one.token, one.name, one.inputs) for one in found if one.custom]


def short_name(value):
    """GKE's `nvidia-tesla-t4` is the `T4`."""
    return value.lower().removeprefix("nvidia-tesla-")


def essence(pool, without):
    """A component may add labels, and a stack names a pool after its resource."""
    taints = sorted((one.key, one.value, one.effect) for one in pool.taints)
    needs = sorted(
        (one.key, one.operator, sorted(map(short_name, one.values)))
        for one in pool.requirements
        if one.key not in without
    )
    limits = dict(pool.limits)
    return (
        pool.kind,
        needs,
        pool.instance_types,
        taints,
        pool.min_nodes,
        limits,
        pool.gpu_sharing,
        pool.weight,
    )


def assert_same_pools(planned, stack, cloud):
    wanted = pw.inspect(planned.manifests, catalog=cloud).pools
    got = [one for one in pw.inspect(stack).pools if not one.name.endswith("system")]
    assert len(got) == len(wanted) > 0
    for pool in wanted:
        left_open = FILLED_IN - {one.key for one in pool.requirements}
        (same,) = [one for one in got if essence(one, left_open) == essence(pool, ())]
        assert pool.labels.items() <= same.labels.items()


def assert_works(*inputs):
    plan, report = pw.plan(*inputs), pw.check(*inputs)
    assert (plan.unplaced, bool(plan.shares)) == ((), True)
    assert pw.simulate(*inputs).stuck == ()
    assert [one for one in report.findings if one.severity == "error"] == []
    assert report.cost.floor_per_hour <= plan.cost_per_hour <= report.cost.ceiling_per_hour


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("preview", [True, False])
def test_an_example_reads_back_as_its_pools_and_runs_its_pods(name, preview, monkeypatch):
    made = []
    check = _pools.Pools.of_kind
    monkeypatch.setattr(_pools.Pools, "of_kind", lambda self, kind: made.append(self) or check(self, kind))
    stack = (preview_of if preview else state_of)(resources_of_example(name, preview=preview))
    assert_same_pools(made[-1], stack, made[-1].cloud)
    assert_works(stack)


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_mixed_plan_reads_back_as_its_pools_and_runs_its_pods(component):
    cloud, form, _ = COMPONENTS[component]
    work = [
        pw.Workload("prepare", replicas=7, cpu=3, memory="10Gi"),
        pw.Workload("sweep", replicas=5, cpu=2, memory="8Gi", gpus=1, tolerations=TOLERATIONS),
        pw.Workload("pretrain", replicas=2, cpu=32, memory="200Gi", gpus=8, tolerations=TOLERATIONS),
    ]
    pools = _pools.pools_of(pw.plan(work, catalog=cloud), form)
    stack = state_of(resources(component, lambda: pools))
    assert_same_pools(pools, stack, cloud)
    assert_works(stack, work)


@pytest.mark.parametrize(
    ("component", "types"),
    [
        ("Karpenter", ["g4dn.xlarge", "g6.xlarge"]),
        ("EksNodeGroups", ["g4dn.xlarge", "g6.xlarge"]),
        ("GkeNodePools", ["g2-standard-4", "g2-standard-8"]),
        ("GkeCluster", ["g2-standard-4", "a2-highgpu-1g"]),
        ("AksAgentPools", ["Standard_NC4as_T4_v3", "Standard_NC8as_T4_v3"]),
    ],
)
def test_under_a_lock_a_price_change_of_3_percent_changes_no_resource(component, types, tmp_path):
    cloud, form, _ = COMPONENTS[component]
    path = tmp_path / "pools.lock"
    work = pw.Workload("train", replicas=4, cpu=2, memory="8Gi", gpus=1, tolerations=TOLERATIONS)

    def plan(price):
        prices = [
            pw.Override(instance_types=[name], price=cost)
            for name, cost in zip(types, [0.1, price], strict=True)
        ]
        return pw.plan(work, prices, catalog=cloud)

    def locked(price, preview=False):
        return resources(component, lambda: components.lock(path, plan(price), form), preview)

    locked(0.101, preview=True)
    assert not path.exists()
    first = locked(0.101)
    assert locked(0.098) == first
    assert resources(component, lambda: plan(0.098)) != first  # The lock is what held them.
