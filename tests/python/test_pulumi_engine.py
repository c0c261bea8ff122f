"""The reader of stacks, and the policy pack, against the real Pulumi engine."""

import json
import shutil
from decimal import Decimal

import pytest

import poolwright as pw
from conda_forge import UnavailableError
from pulumi_engine import POLICY_SDK, Project
from support import ROOT

G6 = Decimal("0.9776")  # A g6.2xlarge, which has one GPU.
PACK = ROOT / "examples/policy-pack"  # Its budget is $50 an hour.

HEAD = """\
import pulumi

class Resource(pulumi.CustomResource):
    def __init__(self, token, name, **inputs):
        super().__init__(token, name, inputs)

"""
EKS = """\
template = Resource("aws:ec2/launchTemplate:LaunchTemplate", "disk", instanceType="g6.2xlarge")
Resource("aws:eks/nodeGroup:NodeGroup", "gpu", launchTemplate={"id": template.id},
         scalingConfig={"minSize": 1, "maxSize": MOST}, labels={"a": pulumi.Output.secret("hunter2")})
container = {"name": "main", "image": template.id, "resources": {"limits": {"nvidia.com/gpu": GPUS}}}
Resource("kubernetes:batch/v1:Job", "train", spec={"template": {"spec": {"containers": [container]}}})
"""
GKE = """\
Resource("gcp:container/nodePool:NodePool", "l4", nodeLocations=["us-central1-a"], nodeCount=2,
         nodeConfig={"machineType": "TYPE"})
"""


def eks(most="4", gpus="1"):
    return HEAD + EKS.replace("MOST", most).replace("GPUS", gpus)


@pytest.fixture
def project(tmp_path):
    if not POLICY_SDK.exists():
        pytest.skip("needs the policy SDK that ./dev test installs")
    try:
        return Project(tmp_path)
    except UnavailableError as error:
        pytest.skip(f"no Pulumi engine: {error}")


def test_a_stack_from_its_first_preview_to_its_next(project):
    project.write(eks(gpus="2"))
    first = pw.check(project.output("preview", "--json"))
    assert (first.cost.floor_per_hour, first.cost.ceiling_change_per_hour) == (G6, 4 * G6)
    assert ("fits-no-pool", "__main__.py", 11) in [(one.rule, one.file, one.line) for one in first.findings]
    assert {note.field for note in first.not_modelled} == {
        "labels.a",
        "spec.template.spec.containers[0].image",
    }

    project.output("up", "--yes", "--skip-preview")
    state = project.output("stack", "export", "--show-secrets")
    assert "hunter2" in state
    assert pw.check(state).cost.ceiling_per_hour == 4 * G6
    assert "hunter2" not in pw.check(state).to_json() + pw.export(state).to_json()

    project.write(eks(most="6", gpus="2"))
    assert "--show-sames" in pw.check(project.output("preview", "--json")).cost.not_totalled[0]
    cost = pw.check(project.output("preview", "--json", "--show-sames")).cost
    assert (cost.ceiling_per_hour, cost.floor_change_per_hour, cost.ceiling_change_per_hour) == (
        6 * G6,
        0,
        2 * G6,
    )


def test_a_replacement_and_a_failure(project):
    project.write(HEAD + GKE.replace("TYPE", "g2-standard-4"))
    project.output("up", "--yes", "--skip-preview")
    program = HEAD + GKE.replace("TYPE", "g2-standard-8")
    project.write(program)
    preview = project.output("preview", "--json", "--show-sames", "--show-replacement-steps")
    assert {"create-replacement", "replace", "delete-replaced"} < {
        one["op"] for one in json.loads(preview)["steps"]
    }
    prices = [pw.Override(instance_types=[f"g2-standard-{cpus}"], price=cpus) for cpus in (4, 8)]
    cost = pw.check(preview, prices).cost
    assert (cost.floor_per_hour, cost.floor_change_per_hour) == (16, 8)

    project.write(program + "raise RuntimeError\n")
    assert "failed" in pw.check(project.run("preview", "--json", "--show-sames").stdout).cost.not_totalled[0]


@pytest.mark.parametrize(
    ("program", "passes", "said"),
    [
        (eks(), True, ["Ceiling: $3.9104 an hour", "image: this is unknown", "labels.a: this is secret"]),
        # The unknown image does not turn the mandatory policy into advice.
        (eks(most="52"), False, ["[over-budget]", "$50.8352"]),
        (eks(most="template.id"), False, ["[budget-not-judged]", "scalingConfig.maxSize is unknown"]),
        (eks(gpus='"lots"'), False, ["bad-quantity"]),
    ],
    ids=["within", "over", "unknown", "bad"],
)
def test_the_policy_pack(project, program, passes, said):
    project.write(program)
    done = project.run("preview", "--policy-pack", PACK)
    printed = done.stdout + done.stderr
    assert (done.returncode == 0) == passes, printed
    assert [part for part in said if part not in printed] == [], printed
    assert "hunter2" not in printed


@pytest.mark.parametrize(
    ("spot", "passes", "said"), [(None, True, "Ceiling: $"), (False, False, "not-judged")]
)
def test_the_policy_pack_takes_spot(project, tmp_path, spot, passes, said):
    """With spot ruled out, a spot group has no node with a price."""
    pack = shutil.copytree(PACK, tmp_path / "pack")
    program = pack / "__main__.py"
    program.write_text(program.read_text().replace("policies(", f"policies(spot={spot}, "))
    project.write(eks().replace('"gpu", ', '"gpu", capacityType="SPOT", '))
    done = project.run("preview", "--policy-pack", pack)
    printed = done.stdout + done.stderr
    assert (done.returncode == 0) == passes, printed
    assert said in printed


def test_the_policy_pack_does_not_pass_what_it_cannot_see(project):
    project.write(eks())
    (project.folder / "levels.json").write_text('{"poolwright-inputs": "disabled"}')
    done = project.run("preview", "--policy-pack", PACK, "--policy-pack-config", "levels.json")
    assert done.returncode != 0
    assert "nothing was checked" in done.stdout
