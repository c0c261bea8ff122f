import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import poolwright as pw
from support import (
    COMMAND,
    JOB,
    MANIFESTS,
    POOL,
    ROOT,
    hard_manifests,
    interrupted,
    job,
    listed,
    on_terminal,
    run,
)

pytestmark = pytest.mark.usefixtures("folder")

TOO_LARGE = listed(job("huge", 3, **{"nvidia.com/gpu": 32}))


def holds(document, **fields):
    return {name: document[name] for name in fields} == fields


def test_the_installed_command_gives_its_version():
    done = subprocess.run([Path(sys.executable).with_name("poolwright"), "--version"], capture_output=True)
    assert done.stdout.decode() == f"poolwright {pw.__version__}\n"


def test_plan_as_json():
    done = run("plan", "in", "-o", "json")
    plan = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert holds(
        plan, schema="poolwright.plan/v1", cost_per_hour=2.012, lower_bound=2.012, optimal=True, unplaced=[]
    )
    (node,) = plan["nodes"]
    assert holds(node, instance_type="g5.xlarge", pool="gpu", zone=None, capacity_type="on-demand")
    assert holds(node, price_per_hour=1.006, count=2, pods={"default/train": 1})
    assert holds(plan["baselines"]["karpenter"], cost_per_hour=5.672, unplaced=0)


def test_inspect_as_json():
    done = run("inspect", "in", "-o", "json")
    found = json.loads(done.stdout)
    assert done.returncode == 0
    assert holds(found, schema="poolwright.inspection/v1", not_modelled=[])
    requests = {"cpu": 2000, "memory": 13 * 2**30, "nvidia.com/gpu": 1}
    assert holds(found["workloads"][0], name="default/train", kind="Job", replicas=2, requests=requests)
    assert [pool["name"] for pool in found["pools"]] == ["gpu"]


def test_unplaced_pods_give_status_1_and_both_numbers():
    done = run("plan", "in", "-", "-o", "json", stdin=TOO_LARGE)
    (entry,) = json.loads(done.stdout)["unplaced"]
    assert (done.returncode, entry["workload"], entry["count"]) == (1, "default/huge", 3)
    assert {"32", "8"} <= set(re.findall(r"\b\d+\b", entry["reason"]))  # The largest g5 has 8 GPUs.


def test_options_may_come_between_paths():
    done = run("plan", "in/pool.yaml", "-o", "json", "-", "--threads", 1, stdin=JOB)
    assert json.loads(done.stdout)["cost_per_hour"] == 2.012


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])  # PowerShell's `>` writes UTF-16.
def test_verify_finds_the_plan_by_its_content(encoding):
    Path("saved").write_text(pw.plan("in").to_json(), encoding)
    done = run("verify", "in/pool.yaml", "saved", "in/job.yaml")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, "The plan is valid")


def test_verify_gives_status_1_for_a_plan_of_other_pods():
    stale = pw.plan(MANIFESTS.replace("parallelism: 2", "parallelism: 1")).to_json()
    done = run("verify", "-", "in", "-o", "json", stdin=stale)
    assert done.returncode == 1
    assert holds(json.loads(done.stdout), schema="poolwright.verification/v1", valid=False, feasible=False)


def test_the_table_has_the_nodes_the_bill_the_bound_and_the_baseline():
    text = " ".join(run("plan", "in").stdout.split())
    assert "2 g5.xlarge 1 x A10G gpu $1.0060 GPUs 1/1 1 x default/train" in text
    assert "This plan: $2.0120 an hour, $1,469 a month for 2 pods on 2 nodes" in text
    assert "Proven lower bound: $2.0120 an hour, gap 0%: the plan is optimal" in text
    assert "$5.6720 an hour, $4,141 a month (181.9% more) for 1 x g5.12xlarge" in text


def test_printing_a_result_gives_the_same_table():
    assert run("plan", "in", PYTHONIOENCODING="utf-8").stdout == f"{pw.plan('in')}\n"


def test_the_bill_says_that_it_leaves_pods_out():
    assert "for 2 pods on 2 nodes, with 3 pods unplaced" in run("plan", "in", "-", stdin=TOO_LARGE).stdout


@pytest.mark.parametrize(
    ("stdin", "status", "why"),
    [("kind: List\nitems: []\n", 0, "the input has no pods"), (TOO_LARGE, 1, "no pod was placed")],
)
def test_an_empty_plan_says_why_and_claims_no_optimum(stdin, status, why):
    done = run("plan", "-", stdin=stdin)
    assert done.returncode == status
    assert why in done.stdout
    assert "optimal" not in done.stdout


def test_a_baseline_that_leaves_out_other_pods_gets_no_percentage():
    # Under the limit, the plan keeps the urgent 8-GPU pod. Karpenter starts with the pod that has more CPU.
    pool = pw.NodePool("gpu", limits={"nvidia.com/gpu": 8})
    plan = pw.plan(pool, pw.Workload("urgent", gpus=8, priority=1), pw.Workload("small", cpu=4, gpus=1))
    assert plan.baselines.karpenter.unplaced == 1
    assert [one.workload for one in plan.unplaced] == ["default/small"]
    assert " ".join(str(plan).split()).count("so not comparable") == 2


def test_a_table_shows_the_label_values_that_a_node_needs():
    pool = pw.NodePool("shared", requirements=[pw.Requirement("team", "In", ["a", "b"])])
    text = str(pw.plan(pool, [pw.Workload(team, cpu=1, node_selector={"team": team}) for team in "ab"]))
    assert "with team=a" in text
    assert "with team=b" in text


def test_a_large_plan_has_a_row_for_each_type():
    jobs = [pw.Workload(f"w{k}", cpu=2, memory=f"{13000 + k}Mi", gpus=1) for k in range(30)]
    text = " ".join(str(pw.plan(POOL, jobs)).split())
    assert "30 g5.xlarge 1 x A10G gpu $1.0060 30 GPUs" in text
    assert "the top 10 of 30" in text


@pytest.mark.parametrize("verb", ["plan", "inspect"])
@pytest.mark.parametrize("columns", [80, 100])
def test_a_terminal_gets_whole_names_within_its_width(verb, columns):
    name = "llama-70b-continued-pretraining-workers"
    Path("long.json").write_text(listed(job(name, 2, cpu=7, memory="20Gi")))
    lines = on_terminal(verb, ROOT / "examples/training", "long.json", columns=columns)
    assert max(map(len, lines)) <= columns
    first_table = "\n".join(lines[: lines.index("")])
    for whole in (f"default/{name}", "ml/pretrain", "ml/tokenize"):
        assert re.search(("\\d x " if verb == "plan" else "") + whole, first_table)


@pytest.mark.parametrize("verb", ["plan", "inspect"])
def test_markup_and_control_characters_in_names_stay_text(verb):
    Path("odd.json").write_text(listed(job("[/bold]:smile:\x1b[2J\n", cpu=1)))
    for text in (run(verb, "odd.json").stdout, "\n".join(on_terminal(verb, "odd.json"))):
        assert r"default/[/bold]:smile:\x1b[2J\n" in text
        assert "\x1b" not in text


def test_an_ascii_locale_gets_ascii_tables_and_utf8_json():
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    manifests = listed(job("café", cpu=1))
    table = run("plan", "-", stdin=manifests, **locale).stdout
    assert table.isascii()
    assert r"default/caf\xe9" in table
    assert "-----" in table
    document = json.loads(run("plan", "-", "-o", "json", stdin=manifests, **locale).stdout)
    assert document["nodes"][0]["pods"] == {"default/café": 1}
    assert "error[missing-file]" in run("plan", "in", "--catalog", "café.csv", **locale).stderr


@pytest.mark.parametrize("output", ["table", "json"])
def test_a_closed_pipe_ends_quietly(output):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "plan", "in", "-o", output], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("rest", "status", "message"),
    [
        ("- <&-", 2, "standard input is closed"),
        ("in >&-", 2, "standard output is closed"),
        ("in >/dev/full", 70, "cannot write the result"),
        ("in 2>&-", 0, ""),
        ("absent.yaml 2>&-", 2, ""),
    ],
)
def test_an_unusable_stream_gives_no_traceback(rest, status, message):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {rest}', "sh", *COMMAND, "plan"], capture_output=True, text=True
    )
    assert done.returncode == status
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == bool(message)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kind: Job\nspec:\n\tparallelism: 1\n", r"^bad:3:1: error\[bad-yaml\]: .*; .+"),
        (JOB.replace("13Gi", "640GB"), r'^bad:11:\d+: error.*requests\.memory:\s+"640GB".*; write .*"640Gi"'),
        (JOB.replace("parallelism: 2", "parallelism: -2"), r"^bad:5:16: .*spec\.parallelism:\s+-2 .*; write"),
    ],
    ids=["broken YAML", "640GB", "a negative count"],
)
@pytest.mark.parametrize("verb", ["plan", "inspect"])
def test_a_bad_manifest_gets_a_place_and_a_remedy(verb, text, expected):
    Path("bad").write_text(text)
    done = run(verb, "bad", "-o", "json")
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(expected, done.stderr)


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["plan", "absent.yaml"], r"^absent.yaml: error\[missing-file\]: .*; check the path"),
        (["verify", "absent.json", "in"], r"^absent.json: error\[missing-file\]: .*; check the path"),
        (["verify", "in"], "give one plan"),
        (["plan", ""], "is a shell variable unset"),
        (["plan", "in", "--catalog", "empty.csv"], r"^empty.csv.* error\[empty-catalog\]: .*; .+"),
        (["plan", "in", "--catalog", "absent.csv"], r"^absent.csv: error\[missing-file\]"),
        (["plan", "in", "--catalog", "nimbus"], 'use "aws"'),
        (["plan", "in", "--catalog", os.fsdecode(b"\xff.csv")], r"--catalog:\s+this path is not UTF-8"),
        (["plan", "in", "--effort", "0"], r"--effort:\s.*0.001 to 1000"),
        (["plan", "in", "--effort", "nan"], "--effort: 'nan' is not a number"),
        (["plan", "in", "--threads", "99999999999999"], r"^error\[bad-option\]: --threads:\s.*1 to 256"),
        (["plan", "in", "--time-limit", "-1"], r"--time-limit:\s.*zero or more"),
        (["plan", "in", "-o", "xml"], "choose from .*json"),
        (["plan", "in", "--fast"], "--fast"),
        (["plan"], "required: PATH"),
        (["-o", "json", "plan", "in"], "'-o' is not a verb; start with one of plan"),
        ([], "choose the cheapest nodes"),
    ],
)
def test_bad_usage_gets_a_remedy(args, expected):
    Path("empty.csv").touch()
    done = run(*args)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(expected, done.stderr)


def test_ctrl_c_stops_a_search():
    Path("hard.json").write_text(hard_manifests())
    assert interrupted("plan", "hard.json", "--effort", 1000, once_shown=b"searching...")
