"""Pulumi's previews and states as input, written by hand."""

import json
from decimal import Decimal

import pytest

import poolwright as pw
from poolwright._cli import main
from pulumi_stacks import SECRET, SIGNATURE, UNKNOWN, preview_of, secret, state_of

GKE_CLUSTER, GKE_POOL = "gcp:container/cluster:Cluster", "gcp:container/nodePool:NodePool"
EKS_GROUP, AKS_POOL = "aws:eks/nodeGroup:NodeGroup", "azure-native:containerservice:AgentPool"
#: Round prices, so that each sum can be checked by eye.
PRICES = """
apiVersion: poolwright/v1
kind: Overrides
metadata: {name: prices}
spec:
  rules:
    - {instanceTypes: g2-standard-8, capacityType: spot, price: 0.25}
    - {instanceTypes: g2-standard-8, price: 1}
    - {instanceTypes: e2-medium, price: 0.03}
    - {instanceTypes: "ct5lp-*", price: 5}
"""
G6 = Decimal("0.9776")  # A g6.2xlarge, which has one GPU.


def gke_pool(name="l4", config=(), **inputs):
    config = {"machineType": "g2-standard-8", **dict(config)}
    return GKE_POOL, name, {"cluster": "ml", "location": "us-central1", "nodeConfig": config, **inputs}


def gke_cluster(**inputs):
    return (
        GKE_CLUSTER,
        "ml",
        {"name": "ml", "location": "us-central1", "removeDefaultNodePool": True, **inputs},
    )


def eks_group(name="g6", least=1.0, most=4.0, **inputs):
    scaling = {"minSize": least, "maxSize": most, "desiredSize": UNKNOWN}
    return EKS_GROUP, name, {"instanceTypes": ["g6.2xlarge"], "scalingConfig": scaling, **inputs}


def karpenter_pool(limits, **spec):
    types = {"key": "node.kubernetes.io/instance-type", "operator": "In", "values": ["g6.2xlarge"]}
    template = {"spec": {"requirements": [types], **spec}}
    return "kubernetes:karpenter.sh/v1:NodePool", "gpu", {"spec": {"template": template, "limits": limits}}


def job(name="train", gpus=1.0, metadata=(), **container):
    container = {
        "name": "main",
        "image": "train",
        "resources": {"limits": {"nvidia.com/gpu": gpus}},
        **container,
    }
    pod = {"containers": [container], "tolerations": [{"operator": "Exists"}]}
    spec = {"parallelism": 2.0, "template": {"spec": pod}}
    return "kubernetes:batch/v1:Job", name, {"metadata": dict(metadata), "spec": spec}


def totals(*inputs):
    cost = pw.check(*inputs).cost
    assert cost.not_totalled == ()
    return cost.floor_per_hour, cost.ceiling_per_hour


def rules(*inputs, **options):
    return {finding.rule for finding in pw.check(*inputs, **options).findings}


def exported(*resources):
    (file,) = pw.export(preview_of(resources)).files
    return " ".join(file.text.split())


@pytest.mark.parametrize("document", [preview_of, state_of])
def test_a_stack_is_planned_like_its_manifests(document):
    plan = pw.plan(document([eks_group(least=0.0), job()]))
    assert (plan.cost_per_hour, plan.unplaced, plan.not_modelled) == (2 * G6, (), ())


EACH_ZONE = {"minNodeCount": 1.0, "maxNodeCount": 2.0}


@pytest.mark.parametrize(
    ("resources", "floor", "ceiling"),
    [
        ([gke_cluster(), gke_pool(autoscaling=EACH_ZONE)], 3, 6),  # A region has three zones.
        ([gke_cluster(), gke_pool(autoscaling={"totalMinNodeCount": 1, "totalMaxNodeCount": 2})], 1, 2),
        ([gke_pool(autoscaling=EACH_ZONE, nodeLocations=["us-central1-a", "us-central1-b"])], 2, 4),
        ([gke_pool(autoscaling=EACH_ZONE, nodeLocations=[UNKNOWN, UNKNOWN])], 2, 4),
        ([gke_pool(nodeCount=2, location="us-central1-a")], 2, 2),
        ([gke_pool(config={"spot": True}, autoscaling=EACH_ZONE)], "0.75", "1.5"),
        # A zonal cluster has its own zone and the one that it adds.
        (
            [
                gke_cluster(location="us-central1-a", nodeLocations=["us-central1-b"]),
                gke_pool(cluster=UNKNOWN, location=UNKNOWN, initialNodeCount=1),
            ],
            2,
            2,
        ),
        ([gke_cluster(removeDefaultNodePool=False, initialNodeCount=2)], "0.18", "0.18"),
        ([gke_cluster(nodePools=[gke_pool(nodeCount=1)[2], gke_pool(autoscaling=EACH_ZONE)[2]])], 6, 9),
        # Two pools of one name, as two clusters have, are both paid for.
        ([(GKE_POOL, key, gke_pool(nodeCount=1)[2] | {"name": "l4"}) for key in "ab"], 6, 6),
        # 16 chips are four hosts.
        (
            [
                gke_pool(
                    config={"machineType": "ct5lp-hightpu-4t"},
                    placementPolicy={"type": "COMPACT", "tpuTopology": "4x4"},
                    autoscaling={"totalMaxNodeCount": 4},
                )
            ],
            0,
            20,
        ),
    ],
)
def test_gke_counts(resources, floor, ceiling):
    assert totals(preview_of(resources), PRICES) == (Decimal(floor), Decimal(ceiling))


def test_gke_accelerators_and_their_sharing():
    sharing = {"gpuSharingStrategy": "TIME_SHARING", "maxSharedClientsPerGpu": 2.0}
    gpus = [{"type": "nvidia-tesla-t4", "count": 1.0, "gpuSharingConfig": sharing, "__defaults": []}]
    config = {"machineType": "n1-standard-4", "guestAccelerators": gpus}
    plan = pw.plan(preview_of([gke_pool(config=config, autoscaling={"totalMaxNodeCount": 9}), job()]))
    assert [(node.count, node.accelerator) for node in plan.nodes] == [(1, "T4")]
    gpus = [{"type": "nvidia-tesla-a100", "count": 1, "gpuPartitionSize": "1g.5gb"}]
    config = {"machineType": "a2-highgpu-1g", "guestAccelerators": gpus}
    plan = pw.plan(preview_of([gke_pool(config=config, autoscaling={"totalMaxNodeCount": 9}), job()]))
    assert [node.count for node in plan.nodes] == [1]


def test_a_reservation_need_not_be_described():
    affinity = {"consumeReservationType": "SPECIFIC_RESERVATION", "values": ["projects/p/reservations/ours"]}
    stack = preview_of(
        [gke_pool(config={"reservationAffinity": affinity}, autoscaling={"totalMaxNodeCount": 4})]
    )
    assert totals(stack, PRICES) == (0, 4)
    assert '"ours" is not in the input' in pw.check(stack).not_modelled[0].message
    ours = pw.Reservation(name="ours", instance_type="g2-standard-8", count=2, price=Decimal("0.5"))
    assert totals(stack, PRICES, ours) == (1, 1)


def test_auto_provisioning_is_bounded_by_its_limits():
    limits = [{"resourceType": name, "maximum": most} for name, most in (("cpu", 16), ("memory", 64))]
    cluster = gke_cluster(clusterAutoscaling={"enabled": True, "resourceLimits": limits})
    assert "no-accelerator-limit" in rules(preview_of([cluster, job()]))
    floor, ceiling = totals(preview_of([cluster]))
    assert floor == 0 < ceiling < 3  # No CPU without a GPU costs 19 cents.
    limits.append({"resourceType": "nvidia-l4", "maximum": 2})
    assert pw.plan(preview_of([cluster, job()])).unplaced == ()


def test_an_eks_group_takes_its_template_and_tags():
    disk = {"instanceType": "g6.2xlarge", "blockDeviceMappings": [{"ebs": {"volumeSize": 300.0}}]}
    tag = {"key": "k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage", "value": "300Gi"}
    text = exported(
        eks_group(instanceTypes=[], launchTemplate={"id": UNKNOWN}),
        ("aws:ec2/launchTemplate:LaunchTemplate", "g6-template", disk),
        ("aws:autoscaling/tag:Tag", "g6-disk", {"autoscalingGroupName": UNKNOWN, "tag": tag}),
    )
    assert all(part in text for part in ("g6.2xlarge", "diskSize: 300Gi", "ephemeral-storage: 300Gi"))


def test_the_floor_has_the_cheapest_type_and_the_ceiling_the_dearest():
    group = eks_group(instanceTypes=["g6.2xlarge", "g4dn.xlarge"])
    assert totals(state_of([group])) == (Decimal("0.526"), 4 * G6)


def test_aks_pools_and_profiles():
    size = "Standard_NC24ads_A100_v4"  # $3.673, or $0.746721 on spot.
    profiles = {"location": "East US", "agentPoolProfiles": [{"name": "a", "vmSize": size, "count": 1}]}
    spot = {"vmSize": size, "scaleSetPriority": "Spot", "enableAutoScaling": True, "count": UNKNOWN}
    spot |= {"minCount": 0, "maxCount": 2, "gpuInstanceProfile": "MIG1g", "availabilityZones": ["1"]}
    resources = [
        ("azure-native:containerservice/v20240901:ManagedCluster", "ml", profiles),
        (AKS_POOL, "b", {"resourceName": UNKNOWN, **spot}),
    ]
    assert totals(preview_of(resources)) == (Decimal("3.673"), Decimal("5.166442"))
    assert all(part in exported(*resources) for part in ("mig: 1g.10gb", "eastus-1"))


def test_a_karpenter_pool_is_bounded_only_by_limits():
    assert totals(preview_of([karpenter_pool({"nvidia.com/gpu": "3"})])) == (0, 3 * G6)
    unbounded = preview_of([karpenter_pool({})])
    assert totals(unbounded) == (0, None)
    assert "Ceiling: unbounded" in str(pw.check(unbounded))
    assert "over-budget" in rules(unbounded, budget_per_hour=1000)


def test_the_change_counts_creations_updates_and_deletions():
    before = [eks_group("kept"), eks_group("grown"), eks_group("gone")]
    after = [eks_group("kept"), eks_group("grown", most=10), eks_group("new", least=0, most=1)]
    report = pw.check(
        preview_of(after, before), pw.NodeGroup("beside", instance_type="g6.2xlarge", max_nodes=1)
    )
    cost = report.cost
    assert (cost.floor_per_hour, cost.ceiling_per_hour) == (2 * G6, 16 * G6)
    assert (cost.floor_change_per_hour, cost.ceiling_change_per_hour) == (-G6, 3 * G6)
    assert "(down $0.9776 an hour)" in str(report)
    assert pw.check(state_of(after)).cost.floor_change_per_hour is None


def test_a_replacement_counts_once():
    preview = preview_of([eks_group(most=2)], [eks_group()])
    (step,) = preview["steps"]
    ending = {"op": "delete-replaced", "urn": step["urn"], "oldState": step["oldState"]}
    preview["steps"] = [step | {"op": "create-replacement"}, step | {"op": "replace"}, ending]
    preview["changeSummary"] = {"replace": 1}
    cost = pw.check(preview).cost
    assert (cost.ceiling_per_hour, cost.ceiling_change_per_hour) == (2 * G6, -2 * G6)


@pytest.mark.parametrize("mark", ["delete", "external"])
def test_a_state_holds_resources_that_are_not_the_stacks(mark):
    state = state_of([eks_group("a"), eks_group("b")])
    state["deployment"]["resources"][0][mark] = True
    assert totals(state) == (G6, 4 * G6)


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        (preview_of([eks_group()]) | {"changeSummary": {"same": 2}}, "--show-sames"),
        (preview_of([eks_group()]) | {"diagnostics": [{"severity": "error"}]}, "failed"),
        ({"diagnostics": [{"severity": "error"}]}, "failed"),
        (preview_of([eks_group(most=UNKNOWN)]), "scalingConfig.maxSize is unknown"),
        (preview_of([eks_group(instanceTypes=[secret("p5.48xlarge")])]), "instanceTypes[0] is secret"),
        (preview_of([eks_group(instanceTypes=["g6.2xlarge", "g99.xlarge"])]), 'no price for "g99.xlarge"'),
        (preview_of([eks_group(instanceTypes=[], launchTemplate={"id": "lt-1"})]), "type is not known"),
        (preview_of([karpenter_pool(UNKNOWN)]), "spec.limits is unknown"),
        (preview_of([gke_pool(nodeCount=1, location=UNKNOWN)]), "zones are not known"),
        (preview_of([gke_cluster(nodePools=UNKNOWN)]), "unknown"),
        (preview_of([gke_cluster(enableAutopilot=True)]), "Autopilot"),
        (preview_of([eks_group(), eks_group("b"), gke_pool(nodeCount=1)]), "no node with a price"),
        (preview_of([("eks:index:ManagedNodeGroup", "gpu", {})]), "not read"),
        (json.dumps({"kind": "List", "items": []}), "no pool"),
    ],
)
def test_what_is_not_known_is_not_totalled_and_passes_no_budget(document, reason):
    report = pw.check(document, budget_per_hour=1000)
    assert (report.cost.floor_per_hour, report.cost.ceiling_per_hour) == (None, None)
    assert reason in report.cost.not_totalled[0]
    assert [one.rule for one in report.findings if one.severity == "error"] == ["budget-not-judged"]


def test_the_known_pools_are_still_held_to_the_budget():
    stack = preview_of([eks_group("a"), eks_group("b", most=UNKNOWN)])
    assert "over-budget" in rules(stack, budget_per_hour=3, ignore="budget-not-judged")
    assert pw.check(stack, budget_per_hour=4, ignore="budget-not-judged").passed


def test_the_budget_on_the_command_line(tmp_path, capsys):
    (tmp_path / "preview.json").write_text(json.dumps(preview_of([eks_group()])))
    command = ["check", str(tmp_path), "--budget-per-hour"]
    assert [main([*command, budget]) for budget in ("3.9104", "3.9103", "-1")] == [0, 1, 2]
    printed = capsys.readouterr()
    assert "$0.0001 an hour over" in " ".join(printed.out.split())
    assert "--budget-per-hour" in printed.err
    assert "over-budget" in pw.check(tmp_path, budget_per_hour=1).to_sarif()


def test_an_unknown_value_leaves_out_no_more_than_it_must():
    stack = preview_of([eks_group(least=0), job("a", image=UNKNOWN), job("b", gpus=UNKNOWN)])
    plan = pw.plan(stack)
    assert plan.cost_per_hour == 2 * G6
    assert [(note.object, "left out" in note.message) for note in plan.not_modelled] == [
        ('kubernetes:batch/v1:Job "a"', False),
        ('kubernetes:batch/v1:Job "b"', True),
    ]


def test_a_pool_that_is_left_out_makes_no_pod_an_error():
    report = pw.check(preview_of([eks_group("a"), eks_group("b", instanceTypes=UNKNOWN), job(gpus=8)]))
    assert report.passed
    assert "fits-no-pool" in {finding.rule for finding in report.findings}


def test_an_unknown_name_is_that_of_the_resource_that_it_comes_from():
    space = ("kubernetes:core/v1:Namespace", "team", {"metadata": {"name": "team-1a2b3c"}})
    found = pw.inspect(preview_of([space, job(metadata={"namespace": UNKNOWN})]))
    assert [workload.name for workload in found.workloads] == ["team-1a2b3c/train"]


@pytest.mark.parametrize("wrap", [lambda stack: stack, lambda stack: [stack]])
def test_secrets_are_never_printed_or_exported(tmp_path, wrap):
    hidden = {SIGNATURE: SECRET, "plaintext": '"hunter2"'}
    applied = {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}}
    state = state_of(
        [
            eks_group(labels={"team": hidden}),
            eks_group("b", instanceTypes=hidden),
            job(env=[{"name": "TOKEN", "value": hidden}], metadata=applied),
            ("kubernetes:core/v1:Secret", "token", {"stringData": {"token": "hunter2"}}),
            ("kubernetes:core/v1:ConfigMap", "settings", {"data": {"token": "hunter2"}}),
            ("aws:rds/instance:Instance", "db", {"password": "hunter2"}),
        ]
    )
    (tmp_path / "state.json").write_text(json.dumps(wrap(state)))
    for verb in (pw.check, pw.plan, pw.inspect, pw.export):
        result = verb(tmp_path / "state.json")
        assert "hunter2" not in result.to_json() + str(result)
    assert [file.name for file in result.files] == ["stack.yaml"]
    assert pw.plan(result.files[0].text).cost_per_hour == 2 * G6


def test_a_finding_points_at_the_program():
    preview = preview_of([eks_group(), job(gpus=8, metadata={"name": "llama"})])
    preview["steps"][1]["newState"]["sourcePosition"] = "project:///infra/jobs.py#12"
    finding = pw.check(preview).findings[0]
    assert (finding.rule, finding.file, finding.line) == ("fits-no-pool", "infra/jobs.py", 12)
    assert finding.object == 'Job "default/llama" (resource "train")'


def test_bad_input_names_the_resource_and_its_field():
    with pytest.raises(pw.InputError, match=r'NodePool "l4": autoscaling.maxNodeCount'):
        pw.check(preview_of([gke_pool(autoscaling={"maxNodeCount": "many"})]))
    with pytest.raises(pw.InputError, match="version 5 is not read"):
        pw.check(state_of([]) | {"version": 5})


def helm(**inputs):
    return "kubernetes:helm.sh/v3:Release", "karpenter", {"chart": "oci://host/karpenter/karpenter", **inputs}


def test_a_helm_release_is_listed_as_not_modelled():
    report = pw.check(preview_of([helm(values={"settings": {"interruptionQueue": UNKNOWN}})]))
    assert (report.findings, [note.object for note in report.not_modelled]) == (
        (),
        ['kubernetes:helm.sh/v3:Release "karpenter"'],
    )


NODE_CLASS = "kubernetes:karpenter.k8s.aws/v1:EC2NodeClass"
AKS_SIZE = {"vmSize": "Standard_NC24ads_A100_v4"}


@pytest.mark.parametrize(
    ("rule", "resources"),
    [
        ("cloud-refuses", [gke_pool(config={"accelerators": [{"acceleratorType": "nvidia-l4"}]})]),
        ("cloud-refuses", [gke_pool(config={"guestAccelerators": {"type": "nvidia-l4", "count": 1}})]),
        ("cloud-refuses", [gke_pool(autoscaling={"maxNodeCount": 1, "totalMaxNodeCount": 1})]),
        ("cloud-refuses", [gke_cluster(clusterAutoscaling={"enabled": True})]),
        ("cloud-refuses", [eks_group(taints=[{"key": "a", "effect": "NoSchedule"}])]),
        ("cloud-refuses", [(AKS_POOL, "a", {**AKS_SIZE, "nodeTaints": ["a=b:NO_SCHEDULE"]})]),
        ("cloud-refuses", [(AKS_POOL, "a", {**AKS_SIZE, "agentPoolName": "gpu-pool"})]),
        ("cloud-refuses", [gke_cluster(networkPolicy={"enabled": True})]),
        ("default-pool-kept", [gke_cluster(removeDefaultNodePool=False, initialNodeCount=1), gke_pool()]),
        ("fixed-node-count", [gke_pool(nodeCount=1, autoscaling=EACH_ZONE)]),
        ("unpinned-version", [gke_cluster(minMasterVersion="latest")]),
        (
            "unpinned-version",
            [(NODE_CLASS, "a", {"spec": {"amiSelectorTerms": [{"alias": "al2023@latest"}]}})],
        ),
        ("karpenter-chart", [helm(version="0.5.1")]),
        ("karpenter-chart", [helm(values={"clusterName": "ml", "settings": UNKNOWN})]),
        ("karpenter-chart", [helm(values={"settings": {"clusterName": "ml"}})]),
    ],
)
def test_mistakes_of_programs(rule, resources):
    assert rule in rules(preview_of(resources))
    assert rule not in rules(preview_of([gke_cluster(), gke_pool(autoscaling=EACH_ZONE)]))


def test_a_provider_on_only_some_resources():
    preview = preview_of([job("a"), job("b")])
    for step, name in zip(preview["steps"], ("default_4_15_0", "ours"), strict=True):
        step["newState"]["provider"] = f"urn:pulumi:dev::ml::pulumi:providers:kubernetes::{name}::1"
    found = [one.object for one in pw.check(preview).findings if one.rule == "ambient-provider"]
    assert found == ['kubernetes:batch/v1:Job "a"']


def test_tune_works_on_the_translated_manifests():
    jobs = "name,submit,duration,gpus,cpu,memory\n" + "".join(
        f"j{k},{k * 7200},1800,1,2,8Gi\n" for k in range(12)
    )
    stack = state_of(
        [karpenter_pool({"nvidia.com/gpu": "4"}), ("aws:rds/instance:Instance", "db", {"a": "hunter2"})]
    )
    tuning = pw.tune(stack, jobs, effort=0.1)
    assert "stack.yaml" in tuning.to_json()
    assert "hunter2" not in tuning.to_json()
