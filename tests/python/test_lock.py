import json
import re

import pytest

import poolwright as pw
from poolwright.pulumi._drift import changes_between, stable_name
from poolwright.pulumi._lock import lock
from poolwright.pulumi._pools import _each_once, pools_of
from support import MANIFESTS, POOL, ROOT

GPU = pw.Toleration("nvidia.com/gpu")
TRAIN = pw.Workload("train", replicas=4, cpu=2, memory="12Gi", gpus=1, tolerations=[GPU])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pools.lock"


def priced(l4):
    """A T4 node at $1, and an L4 node at this price."""
    return [
        pw.Override(instance_types=["g4dn.xlarge"], price=1),
        pw.Override(instance_types=["g6.xlarge"], price=l4),
        pw.Override(
            instance_types=["g4dn.2*", "g4dn.4*", "g4dn.8*", "g4dn.1*", "g4dn.m*", "g5*", "g6.2*", "g6f*"],
            unavailable=True,
        ),
    ]


def types_in(pools):
    groups = [one["spec"]["instanceType"] for one in pools.of_kind("NodeGroup")]
    listed = [
        one["spec"]["template"]["spec"]["requirements"][-1]["values"] for one in pools.of_kind("NodePool")
    ]
    return groups + [name for names in listed for name in names]


def own(kind, **spec):
    return {"apiVersion": "poolwright/v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec}


def effects(result):
    return sorted(one.effect for one in result.changes)


# Pools from a plan.


def test_a_plans_groups_have_room_beyond_its_nodes():
    (group,) = pools_of(pw.plan(TRAIN), "node-groups", "aws").manifests
    assert group["spec"] == {
        "instanceType": "g4dn.xlarge",
        "labels": {"k8s.amazonaws.com/accelerator": "t4"},
        "taints": ["nvidia.com/gpu=present:NoSchedule"],
        "maxNodes": 5,  # Four, and a fifth more.
    }


@pytest.mark.parametrize("verb", [pw.plan, pw.export])
def test_a_maximum_that_the_user_gave_stays_even_if_it_is_the_placeholders_number(verb):
    source = verb(own("NodeGroup", instanceType="g4dn.xlarge", maxNodes=1000), TRAIN)
    assert [one["spec"]["maxNodes"] for one in pools_of(source, "node-groups").manifests] == [1000]


def test_a_tunings_placeholder_is_sized_until_the_user_replaces_it():
    tuning = pw.tune(TRAIN, autoscaler="cluster-autoscaler", effort=0.1)
    texts = [file.text for file in tuning.files]
    for source in (tuning, pw.export(texts)):
        groups = pools_of(source, "node-groups").manifests
        assert all(one["spec"]["maxNodes"] <= 5 and "annotations" not in one["metadata"] for one in groups)
    edited = pw.export(text.replace("maxNodes: 1000", "maxNodes: 77") for text in texts)
    assert {one["spec"]["maxNodes"] for one in pools_of(edited, "node-groups").manifests} == {77}


@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_the_stock_scheduler_gets_more_nodes_than_the_ideal_packing(form):
    # An m6a.2xlarge has 7.91 CPUs, so six hold these. But the small pods are spread over all six first.
    work = [
        pw.Workload("a", replicas=9, cpu="2600m", memory="8Gi"),
        pw.Workload("b", replicas=3, cpu="7500m", memory="8Gi"),
    ]
    only = pw.NodePool(
        "p", requirements=[pw.Requirement("node.kubernetes.io/instance-type", "In", ["m6a.2xlarge"])]
    )
    plan = pw.plan(only, work, spot=False)
    pools = pools_of(plan, form).manifests
    runs = [pw.simulate(pools, work, seed=seed, spot=False) for seed in range(20, 25)]
    assert sum(one.count for one in plan.nodes) == 6
    assert [run.stuck for run in runs] == [()] * 5
    assert max(run.peak_nodes for run in runs) == 9


def test_an_hpa_can_reach_its_maximum():
    chat = (ROOT / "examples/serving/workloads.yaml").read_text().rpartition("---")[0]
    pools = pools_of(pw.plan(chat), "karpenter")
    assert pools.of_kind("NodePool")[0]["spec"]["limits"] == {
        "cpu": "116"
    }  # 24 nodes and a fifth, of 4 CPUs.
    assert [one.rule for one in pw.check(pools.manifests, chat).findings if "hpa" in one.rule] == []


def test_a_plan_keeps_the_inputs_node_pool_and_its_limits():
    (pool,) = pools_of(
        pw.plan(MANIFESTS.replace("spec:\n  template", "spec:\n  limits: {cpu: 99}\n  template", 1)),
        "karpenter",
    ).of_kind("NodePool")
    assert (pool["metadata"]["name"], pool["spec"]["limits"]) == ("gpu", {"cpu": 99})
    assert pool["spec"]["template"]["spec"]["requirements"][-1]["values"] == ["g5.xlarge"]


def test_gke_gets_groups_for_tpus_shares_and_reservations_or_limits_for_them():
    plan = pw.plan(ROOT / "examples/gke")
    specs = [one["spec"] for one in pools_of(plan, "node-groups", "gcp").manifests]
    assert [(one["tpuTopology"], one["maxNodes"]) for one in specs if "tpuTopology" in one] == [("4x4", 4)]
    assert [one["gpuSharing"] for one in specs if "gpuSharing" in one] == [{"timeSlicing": 4}]
    assert [one["reservation"] for one in specs if "reservation" in one] == ["l4"]
    (auto,) = pools_of(plan, "auto-provisioning").of_kind("AutoProvisioning")
    assert {key: auto["spec"]["limits"][key] for key in ("L4", "TPU-v5e")} == {"L4": 5, "TPU-v5e": 16}


def test_gpu_nodes_are_not_tainted_if_the_plan_has_other_pods_on_them():
    pools = pools_of(pw.plan(TRAIN, pw.Workload("sidekick", cpu=1)), "node-groups").manifests
    assert pw.simulate(pools, TRAIN, pw.Workload("sidekick", cpu=1)).stuck == ()
    assert sorted("taints" in one["spec"] for one in pools) == [False]


def test_names_suit_aks():
    (name,) = (
        one["metadata"]["name"] for one in pools_of(pw.plan(TRAIN, catalog="azure"), "node-groups").manifests
    )
    assert (name[:8], len(name), name.isalnum()) == ("nc4ast4v", 12, True)


def test_a_tuning_brings_the_workloads_that_it_steers_and_steers_them_after_an_edit(path):
    def locked(image, memory=r"\g<0>"):
        files = sorted(ROOT.glob("examples/training/*.yaml"))
        texts = [re.sub(r"image: [^\s,}]+", f"image: {image}", one.read_text()) for one in files]
        texts = [re.sub(r"memory: \d\dGi", memory, text) for text in texts]
        result = lock(path, pw.tune(*texts, effort=0.3), "karpenter")
        return result, {one["metadata"]["name"]: one["spec"]["template"]["spec"] for one in result.workloads}

    (first, before), (again, after) = locked("a:1"), locked("a:2")
    pool = before["tokenize"]["nodeSelector"]["karpenter.sh/nodepool"]
    assert pool in [one["metadata"]["name"] for one in first.of_kind("NodePool")]
    assert (again.manifests, again.changes) == (first.manifests, ())
    assert after["tokenize"]["containers"][0]["image"] == "a:2"
    assert after["tokenize"]["nodeSelector"] == before["tokenize"]["nodeSelector"]
    assert "outgrown" in locked("a:2", "memory: 40Gi")[0].reason


@pytest.mark.parametrize(
    ("source", "form", "cloud", "said"),
    [
        (lambda: pw.plan(TRAIN), "node-groups", "gcp", "for aws, not gcp"),
        (lambda: pw.plan(TRAIN), "auto-provisioning", None, "for aws, not gcp"),
        (lambda: pw.plan(pw.Workload("huge", gpus=99)), "karpenter", None, "leaves out pods of default/huge"),
        (lambda: pw.export(POOL), "node-groups", None, "no NodeGroup to create"),
        (
            lambda: pw.plan(pw.Workload("w", gpus=1, node_selector={"karpenter.sh/nodepool": "gpu"}), POOL),
            "node-groups",
            None,
            "do not run default/w",
        ),
    ],
)
def test_pools_that_cannot_be_made_are_refused(source, form, cloud, said):
    with pytest.raises(pw.InputError, match=said):
        pools_of(source(), form, cloud)


def test_a_refusal_gives_each_reason_once(path):
    with pytest.raises(pw.InputError, match="do not run ml/finetune") as caught:
        lock(path, pw.plan(ROOT / "examples/training"), "node-groups")
    (fault,) = caught.value.diagnostics
    assert fault.message.count("only Karpenter's nodes have that label") == 1
    assert fault.message.count("its nodes lack that label") == 1


@pytest.mark.parametrize(
    ("reason", "said"),
    [
        ('pool "a": x; pool "b": y; pool "c": x', 'pool "a" and 1 more: x; pool "b": y'),
        ('pool "a": x; y; pool "b": x; z', 'pool "a": x; y; pool "b": x; z'),
        ("it comes after a job that is stuck", "it comes after a job that is stuck"),
    ],
)
def test_only_equal_reasons_are_merged(reason, said):
    assert _each_once(reason) == said


def deployment(name, replicas, limits, **pod):
    containers = [{"name": "main", "image": "a:1", "resources": {"limits": limits}}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers} | pod}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


@pytest.mark.parametrize("others", [[], [pw.Workload("web", cpu=1)]])
@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_a_workload_that_is_scaled_to_zero_gets_a_pool(form, others):
    trigger = {"type": "prometheus", "metadata": {"threshold": "5", "query": "waiting"}}
    scaler = {
        "apiVersion": "keda.sh/v1alpha1",
        "kind": "ScaledObject",
        "metadata": {"name": "chat"},
        "spec": {"scaleTargetRef": {"name": "chat"}, "maxReplicaCount": 4, "triggers": [trigger]},
    }
    pools = pools_of(pw.plan(deployment("chat", 0, {"nvidia.com/gpu": 1}), scaler, others), form)
    assert pw.simulate(pools.manifests, deployment("chat", 4, {"nvidia.com/gpu": 1}), others).stuck == ()


def test_pools_that_would_strand_a_tables_jobs_are_refused():
    with pytest.raises(pw.InputError, match="give a tuning"):
        pools_of(pw.plan(pw.Workload("web", cpu=1), ROOT / "examples/week/jobs.csv"), "karpenter")


@pytest.mark.parametrize("given", [[], [POOL]])
def test_karpenter_launches_into_the_reservation_that_the_plan_counts_on(given):
    held = own("Overrides", reservations=[{"name": "cr-0a", "instanceType": "g5.xlarge", "count": 4}])
    pools = pools_of(pw.plan(TRAIN, held, given), "karpenter")
    (pool,), (node_class,) = pools.of_kind("NodePool"), pools.of_kind("EC2NodeClass")
    required = {one["key"]: one["values"] for one in pool["spec"]["template"]["spec"]["requirements"]}
    assert required["karpenter.sh/capacity-type"] == ["on-demand", "reserved"]
    assert node_class["spec"]["capacityReservationSelectorTerms"] == [{"id": "cr-0a"}]


def test_auto_provisioning_stays_within_the_inputs_limits():
    auto = own("AutoProvisioning", limits={"cpu": 16, "memory": "1Ti", "nvidia-l4": 4})
    (made,) = pools_of(pw.plan(TRAIN, auto, catalog="gcp"), "auto-provisioning").manifests
    assert made["spec"]["limits"] == {"cpu": 16, "memory": "77Gi", "L4": 4}  # 64Gi and a fifth.


def test_groups_from_a_node_pool_have_its_classs_disk_and_kubelet():
    disks = [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "300Gi"}}]
    node_class = own("EC2NodeClass", blockDeviceMappings=disks, kubelet={"maxPods": 20})
    pool = own("NodePool", template={"spec": {"nodeClassRef": {"name": "a"}, "requirements": []}})
    inputs = node_class | {"apiVersion": "karpenter.k8s.aws/v1"}, pool | {"apiVersion": "karpenter.sh/v1"}
    (group,) = pools_of(pw.plan(TRAIN, *inputs), "node-groups").manifests
    assert (group["spec"]["diskSize"], group["spec"]["kubelet"]) == ("300Gi", {"maxPods": 20})


# Locks.


@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_pools_stay_until_the_saving_passes_the_threshold(path, form):
    first = lock(path, pw.plan(TRAIN, priced(1.02)), form)
    written = path.read_bytes()
    assert (types_in(first), effects(first)) == (["g4dn.xlarge"], ["adds"])

    cheaper = pw.plan(TRAIN, priced(0.97))
    kept = lock(path, cheaper, form)
    assert (cheaper.nodes[0].instance_type, kept.manifests, kept.changes) == (
        "g6.xlarge",
        first.manifests,
        (),
    )
    assert (kept.saving_share, path.read_bytes()) == (pytest.approx(0.03, abs=1e-3), written)

    moved = lock(path, pw.plan(TRAIN, priced(0.8)), form)
    assert types_in(moved) == ["g6.xlarge"]
    assert effects(moved) == (["recreates-nodes"] if form == "karpenter" else ["adds", "replaces"])
    assert "save 20.0%" in moved.reason
    assert lock(path, pw.plan(TRAIN, priced(5)), form, threshold=1).manifests == moved.manifests


def test_more_pods_grow_the_locked_pool_in_place_and_larger_ones_add_another(path):
    lock(path, pw.plan(TRAIN, priced(1.02)), "node-groups")
    more = pw.Workload("train", replicas=10, cpu=2, memory="12Gi", gpus=1, tolerations=[GPU])
    grown = lock(path, pw.plan(more, priced(0.97)), "node-groups")
    assert [(one.effect, one.fields) for one in grown.changes] == [("in-place", ("maxNodes",))]
    assert grown.manifests[0]["spec"]["maxNodes"] == 12
    wider = lock(
        path,
        pw.plan(more, pw.Workload("etl", cpu=3, memory="100Gi"), priced(1.02)),
        "node-groups",
        threshold=1,
    )
    assert effects(wider) == ["adds"]


def test_an_edit_to_the_inputs_pool_takes_effect_without_new_types(path):
    def plan(price, **fields):
        return pw.plan(TRAIN, priced(price), pw.NodePool("p", **fields), spot=False)

    lock(path, plan(1.02), "karpenter")
    edited = lock(path, plan(0.97, labels={"team": "ml"}), "karpenter")
    assert (types_in(edited), effects(edited)) == (["g4dn.xlarge"], ["recreates-nodes"])


@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_a_new_workload_brings_in_no_type_that_only_prices_chose(path, form):
    lock(path, pw.plan(TRAIN, priced(1.02)), form)
    etl = pw.Workload("etl", cpu=3, memory="100Gi")
    wider = lock(path, pw.plan(TRAIN, etl, priced(0.97)), form, threshold=1)
    assert ([one for one in types_in(wider) if one.startswith("g")], effects(wider)) == (
        ["g4dn.xlarge"],
        ["adds"],
    )


@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_a_type_that_the_input_no_longer_allows_is_dropped(path, form):
    def plan(*families):
        only = pw.Requirement("karpenter.k8s.aws/instance-family", "In", families)
        return pw.plan(TRAIN, priced(1.02), pw.NodePool("p", requirements=[only]), spot=False)

    lock(path, plan("g4dn", "g6"), form)
    assert types_in(lock(path, plan("g6"), form, threshold=1)) == ["g6.xlarge"]


@pytest.mark.parametrize("form", ["karpenter", "node-groups"])
def test_a_ban_on_spot_takes_effect(path, form):
    assert "spot" in json.dumps(lock(path, pw.plan(TRAIN, spot=True), form).manifests)
    assert "spot" not in json.dumps(lock(path, pw.plan(TRAIN, spot=False), form, threshold=1).manifests)


@pytest.mark.parametrize("verb", [pw.plan, pw.export])
def test_the_plans_groups_take_the_place_of_one_that_the_input_no_longer_has(path, verb):
    lock(path, verb(TRAIN, pw.NodeGroup("g", instance_type="g6.xlarge", max_nodes=4)), "node-groups")
    assert types_in(lock(path, pw.plan(TRAIN), "node-groups", threshold=1)) == ["g4dn.xlarge"]


def test_a_group_keeps_its_name_whatever_pods_come_and_go(path):
    def names(most, **selector):
        group = pw.NodeGroup("gpu", instance_type="g6.xlarge", max_nodes=most, labels={"team": "gpu"})
        plan = pw.plan(group, pw.Workload("w", gpus=1, node_selector=selector))
        return [one["metadata"]["name"] for one in lock(path, plan, "node-groups").manifests]

    assert names(2) == names(3, team="gpu") != ["gpu"]  # That value is no group's name.
    assert names(4, **{"eks.amazonaws.com/nodegroup": "gpu"}) == names(5) == ["gpu"]


def test_an_edit_to_a_workload_keeps_a_tunings_pools(path):
    def tuning(price, image, memory="12Gi"):
        work = deployment("train", 4, {"cpu": 2, "memory": memory, "nvidia.com/gpu": 1})
        work["spec"]["template"]["spec"]["containers"][0]["image"] = image
        return pw.tune(work, priced(price))

    first = lock(path, tuning(1.02, "a:1"), "karpenter")
    again = lock(path, tuning(0.97, "a:2"), "karpenter")
    assert (again.manifests, again.changes) == (first.manifests, ())
    # Pods that are not steered can grow, as the input's own pool stays as a fallback.
    assert lock(path, tuning(0.97, "a:2", memory="40Gi"), "karpenter", threshold=1).changes == ()


@pytest.mark.parametrize("threshold", [None, 10, float("nan")])
def test_a_threshold_is_a_share(path, threshold):
    with pytest.raises(pw.InputError):
        lock(path, pw.plan(TRAIN), "karpenter", threshold=threshold)


def test_a_tuning_is_kept_with_its_workloads(path):
    first = lock(path, pw.tune(TRAIN, priced(1.02)), "karpenter")
    fresh = pw.tune(TRAIN, priced(0.97))
    again = lock(path, fresh, "karpenter")
    assert (again.manifests, again.workloads) == (first.manifests, first.workloads)
    assert "g6.xlarge" in fresh.diff


@pytest.mark.parametrize(
    ("cloud", "change", "effect"),
    [
        ("aws", {"maxNodes": 9, "labels": {"a": "b"}}, "in-place"),
        ("aws", {"diskSize": "200Gi"}, "replaces"),
        ("gcp", {"diskSize": "200Gi", "maxNodes": 9}, "recreates-nodes"),
        ("gcp", {"zones": ["us-central1-a"]}, "recreates-nodes"),
        ("aws", {"zones": ["us-east-1a"]}, "replaces"),
        ("gcp", {"gpuSharing": {"timeSlicing": 2}}, "replaces"),
        ("azure", {"spot": True}, "replaces"),
        ("aws", {"kubernetesVersion": "1.34", "gpuSharing": {"timeSlicing": 2}}, "in-place"),
        ("azure", {"gpuSharing": {"timeSlicing": 2}}, "in-place"),
        ("azure", {"gpuSharing": {"mig": "1g.10gb"}}, "replaces"),
    ],
)
def test_a_groups_change_is_classed_by_its_cloud(cloud, change, effect):
    old = {"kind": "NodeGroup", "metadata": {"name": "g"}, "spec": {"maxNodes": 1}}
    (found,) = changes_between([old], [old | {"spec": old["spec"] | change}], cloud)
    assert (found.effect, found.fields) == (effect, tuple(sorted(change)))


SLICE = {"instanceType": "ct5lp-hightpu-4t", "tpuTopology": "4x4"}
N1 = {"instanceType": "n1-standard-8"}


@pytest.mark.parametrize(
    ("cloud", "old", "new", "effect"),
    [
        # A launch template cannot be added to an EKS group or taken from it, only changed.
        ("aws", {}, {"maxPods": 20}, "replaces"),
        ("aws", {}, {"kubelet": {"podsPerCore": 2}}, "replaces"),
        ("aws", {"localSsd": True}, {"localSsd": False}, "replaces"),
        ("aws", {"maxPods": 20}, {"localSsd": True}, "recreates-nodes"),
        ("aws", {"reservation": "cr-1"}, {"reservation": "cr-1", "maxPods": 20}, "recreates-nodes"),
        ("gcp", {}, {"kubelet": {"maxPods": 20}}, "replaces"),
        ("gcp", {}, {"labels": {"cloud.google.com/gke-gpu-sharing-strategy": "mps"}}, "replaces"),
        ("gcp", {"zones": ["a"]}, {"zones": ["a", "b"]}, "in-place"),
        ("gcp", {"zones": ["a", "b"]}, {"zones": ["a"]}, "recreates-nodes"),
        ("gcp", SLICE | {"zones": ["a"]}, SLICE | {"zones": ["b"]}, "replaces"),
        # The same group, written in another way.
        ("aws", {"spot": False, "localSsd": False, "kubelet": {}}, {}, None),
        ("aws", {"instanceType": None, "instanceTypes": ["m5.large"]}, {}, None),
        ("aws", {"zones": ["b", "a"], "diskSize": "1Ti"}, {"zones": ["a", "b"], "diskSize": "1024Gi"}, None),
        ("azure", {"maxPods": 20, "zones": "a"}, {"kubelet": {"maxPods": 20}, "zones": ["a"]}, None),
        (
            "gcp",
            N1 | {"accelerator": "T4"},
            N1 | {"accelerator": {"type": "nvidia-tesla-t4", "count": 1}},
            None,
        ),
    ],
)
def test_a_group_gets_a_new_name_just_when_it_is_replaced(cloud, old, new, effect):
    specs = [{"instanceType": "m5.large", "maxNodes": 8} | one for one in (old, new)]
    sides = [[{"kind": "NodeGroup", "metadata": {"name": "g"}, "spec": one}] for one in specs]
    assert [one.effect for one in changes_between(*sides, cloud)] == [effect] * bool(effect)
    assert len({stable_name("g", one, cloud) for one in specs}) == 1 + (effect == "replaces")


def test_names_are_the_same_in_every_release():
    spec = {"instanceType": "g6.xlarge", "spot": True, "maxNodes": 1}
    assert stable_name("l4", spec, "aws") == "l4-522b"
    assert len(stable_name("x" * 63, SLICE, "gcp") + "-100") == 40


@pytest.mark.parametrize(
    ("kind", "old", "new", "effect"),
    [
        ("NodeGroup", SLICE | {"maxNodes": 8}, SLICE | {"maxNodes": 4}, "replaces"),  # The second slice goes.
        ("AutoProvisioning", {}, {"maxPods": 32}, "replaces"),
        ("AutoProvisioning", {}, {"diskSize": "200Gi"}, "in-place"),
    ],
)
def test_changes_on_gke_that_reach_beyond_one_pool(kind, old, new, effect):
    sides = [[{"kind": kind, "metadata": {"name": "g"}, "spec": one}] for one in (old, new)]
    assert [one.effect for one in changes_between(*sides, "gcp")] == [effect]


def test_karpenter_leaves_nodes_alone_if_requirements_only_widen():
    def pool(*types):
        spec = {"template": {"spec": {"requirements": [{"key": "k", "operator": "In", "values": [*types]}]}}}
        return [{"kind": "NodePool", "metadata": {"name": "p"}, "spec": spec}]

    assert [one.effect for one in changes_between(pool("a"), pool("a", "b"), "aws")] == ["in-place"]
    assert [one.effect for one in changes_between(pool("a", "b"), pool("a"), "aws")] == ["recreates-nodes"]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda text: "", "bad-lock"),
        (lambda text: text[:-40], "bad-lock"),
        (lambda text: "[]", "bad-lock"),
        (lambda text: "<<<<<<< HEAD\n" + text, "bad-lock"),
        (lambda text: text.replace("g4dn", "g5"), "bad-lock"),
        (lambda text: text.replace("lock/v1", "lock/v2"), "newer-lock"),
    ],
)
def test_a_damaged_or_newer_lock_is_refused_and_left_as_it_is(path, damage, code):
    plan = pw.plan(TRAIN)
    lock(path, plan, "node-groups")
    path.write_text(text := damage(path.read_text()))
    with pytest.raises(pw.InputError) as caught:
        lock(path, plan, "node-groups")
    assert (caught.value.diagnostics[0].code, path.read_text(), [*path.parent.iterdir()]) == (
        code,
        text,
        [path],
    )


def test_a_lock_that_an_editor_has_saved_again_is_the_same(path):
    plan = pw.plan(TRAIN)
    first = lock(path, plan, "node-groups")
    path.write_text(
        json.dumps(json.loads(path.read_text()), indent="\t", sort_keys=True), "utf-8-sig", newline="\r\n"
    )
    assert lock(path, plan, "node-groups").manifests == first.manifests
    with pytest.raises(pw.InputError, match="a lock of its own"):
        lock(path, plan, "karpenter")
