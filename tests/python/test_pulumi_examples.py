"""The programs in examples/pulumi, and the check that is made of what they register."""

import dataclasses
import functools
import json
import os
import re
import subprocess
import sys

import pulumi
import pytest
import yaml

import pulumi_mocks
from pulumi_mocks import EXAMPLES, UNKNOWN, record, record_example
from pulumi_schemas import CRDS, faults
from support import ROOT

recorded = functools.cache(record_example)


def test_there_are_five():
    assert len(EXAMPLES) == 5


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_first_preview_shows_everything_that_an_update_makes(name):
    preview, update = recorded(name, preview=True), recorded(name)
    assert [(one.token, one.name, one.parent) for one in preview] == [
        (one.token, one.name, one.parent) for one in update
    ]
    assert UNKNOWN not in json.dumps([one.inputs for one in update])
    assert [fault for one in preview + update if one.token not in CRDS for fault in faults(one)] == []


def test_custom_resources_keep_to_their_crds():
    both = recorded("karpenter-training", preview=True) + recorded("karpenter-training")
    assert [faults(one) for one in both if one.token in CRDS] == [[]] * 4


@pytest.mark.parametrize("name", EXAMPLES)
def test_nothing_goes_to_the_ambient_kubeconfig(name):
    in_cluster = [one for one in recorded(name) if one.token.startswith("kubernetes:")]
    assert in_cluster
    assert all(one.provider for one in in_cluster)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_project_declares_the_settings_that_it_reads(name):
    folder = ROOT / "examples/pulumi" / name
    project = yaml.safe_load((folder / "Pulumi.yaml").read_text())
    assert (project["name"], project["runtime"]) == (name, "python")
    assert set(project["config"]) == set(
        re.findall(r'require\("(\w+)"\)', (folder / "__main__.py").read_text())
    )


def test_another_process_with_another_hash_order_registers_the_same():
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    done = subprocess.run(
        [sys.executable, pulumi_mocks.__file__], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    ours = {
        name: [[one.token, one.name, one.inputs] for one in recorded(name) if one.custom] for name in EXAMPLES
    }
    assert json.loads(done.stdout) == ours


def test_the_check_finds_what_mocks_let_through():
    def program():
        import pulumi_azure_native as azure
        import pulumi_gcp as gcp
        import pulumi_kubernetes as k8s

        config = {
            "accelerators": [],
            "guest_accelerators": [{"type": 4, "count": 1}],
            "taints": [{"key": "a"}],
        }
        gcp.container.NodePool("gke", cluster="ml", node_config=config)
        target = {"kind": "Deployment", "name": "a"}
        k8s.autoscaling.v2.HorizontalPodAutoscaler(
            "hpa", spec={"max_replicas": "many", "scale_target_ref": target}
        )
        azure.containerservice.AgentPool("aks", resource_group_name="a", resource_name_="b", mode="user")

    assert sorted(fault for one in record(program) for fault in faults(one)) == [
        "aks.mode: 'user' is not a AgentPoolMode",
        "gke.nodeConfig.accelerators: no such field",
        "gke.nodeConfig.guestAccelerators[0].type: 4 is not a str",
        "gke.nodeConfig.taints[0].effect: missing",
        "gke.nodeConfig.taints[0].value: missing",
        "hpa.spec.maxReplicas: 'many' is not a int",
    ]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"expire_after": "1h"}, "'expire_after' was unexpected"),
        ({"taints": [{"key": "a", "effect": "NO_SCHEDULE"}]}, "'NO_SCHEDULE' is not one of"),
        ({"nodeClassRef": {"name": "a", "kind": "EC2NodeClass"}}, "'group' is a required property"),
    ],
)
def test_the_check_finds_a_wrong_field_in_a_custom_resource(change, fault):
    (pool,) = [one for one in recorded("karpenter-training") if one.token.endswith(":NodePool")]
    inputs = json.loads(json.dumps(pool.inputs))
    inputs["spec"]["template"]["spec"] |= change
    (found,) = faults(dataclasses.replace(pool, inputs=inputs))
    assert fault in found


def test_a_run_leaves_no_engine_behind():
    record(lambda: None, preview=True)
    assert pulumi.runtime.settings.get_monitor() is None
