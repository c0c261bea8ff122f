import json
import shutil
import subprocess

import pytest
import yaml

import poolwright as pw
from support import JOB, POOL, ROOT, job, listed, run, words
from tunable import OLD_KARPENTER, objects_in


def texts_of(export):
    return [file.text for file in export.files]


def test_old_karpenter_objects_become_v1_and_do_the_same():
    work = [job("a", 30, cpu="100m"), job("b", 3, cpu=2, memory="14Gi", **{"ephemeral-storage": "50Gi"})]
    export = pw.export(OLD_KARPENTER, cluster="demo")
    assert {one["apiVersion"] for one in objects_in(export)} == {"karpenter.sh/v1", "karpenter.k8s.aws/v1"}
    before, after = (pw.plan(pools, work) for pools in (OLD_KARPENTER, texts_of(export)))
    assert (after.baselines, after.not_modelled) == (before.baselines, ())
    old, new = (
        [(one.pool, one.instance_type, one.allocatable) for one in plan.nodes] for plan in (before, after)
    )
    assert new == old
    pools = {one["metadata"]["name"]: one["spec"] for one in objects_in(export, "NodePool")}
    assert {
        name: (*spec["disruption"].values(), spec["template"]["spec"]["expireAfter"])
        for name, spec in pools.items()
    } == {
        "default": ("WhenEmpty", "30s", "Never"),
        "inline": ("WhenEmptyOrUnderutilized", "0s", "604800s"),
        "beta": ("WhenEmptyOrUnderutilized", "0s", "48h"),
    }
    assert "KarpenterNodeRole-demo" in "".join(texts_of(export))


def test_a_bare_provisioner_still_launches_no_gpu_and_the_export_says_so():
    bare = "apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nmetadata: {name: default}\n"
    pinned = JOB.replace(
        "    spec:\n", "    spec:\n      nodeSelector: {karpenter.sh/provisioner-name: default}\n"
    )
    export = pw.export(bare, pinned)
    assert pw.simulate(bare, JOB).stuck
    assert pw.plan(texts_of(export)).unplaced[0].count == 2
    assert "launches no GPU node" in words(export)
    (patched,) = objects_in(export, "Job")
    assert patched["spec"]["template"]["spec"]["nodeSelector"] == {"karpenter.sh/nodepool": "default"}


def test_an_export_of_an_export_changes_nothing(tmp_path):
    first = pw.export(OLD_KARPENTER, ROOT / "examples/week", ROOT / "examples/gke/workloads.yaml")
    first.write(tmp_path)
    again = pw.export(tmp_path)
    assert (again.files, again.diff) == (first.files, "")


def test_typed_objects_become_yaml_in_which_text_stays_text():
    labels = {
        "a": "no",
        "b": "1e3",
        "c": "2026-01-01",
        "d": "0755",
        "e": "1:30",
        "f": "x: [y] # z",
        "g": "null",
    }
    export = pw.export(pw.Workload("true", cpu=1, labels=labels))
    (made,) = objects_in(export)
    assert (made["metadata"]["name"], made["spec"]["template"]["metadata"]["labels"]) == ("true", labels)


def test_a_job_table_needs_no_options_once_exported_and_holds_no_formula():
    table = 'id;at;took;gpus;after\n=cmd;0;1,5;20;\n"a ""b"", c";5;2;1;=cmd\n'
    options = {
        "columns": {"submit": "at", "duration": "took:hours"},
        "gpus_per_pod": 8,
        "cpu_per_gpu": 3,
        "memory_per_gpu": "13Gi",
    }
    (file,) = pw.export(table, **options).files
    assert file.text.splitlines()[1:] == [
        "'=cmd,0,5400s,1,60,260Gi,20,8,",
        '"a ""b"", c",5,7200s,1,3,13Gi,1,,default/\'=cmd',
    ]
    assert pw.simulate(file.text).cost == pw.simulate(table, **options).cost


def test_secrets_and_what_is_no_input_are_not_copied(folder):
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "s"},
        "stringData": {"key": "hunter2"},
    }
    (folder / "in/values.yaml").write_text("password: hunter2\n")
    (folder / "in/both.yaml").write_text(yaml.safe_dump_all([secret, job("kept", cpu=1)]))
    (folder / "in/list.json").write_text(listed(secret, job("listed", cpu=1)))
    export = pw.export("in")
    assert "hunter2" not in export.to_json()
    assert {one.name for one in pw.inspect(texts_of(export)).workloads} == {
        "default/kept",
        "default/listed",
        "default/train",
    }


@pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("old.yaml", OLD_KARPENTER),
        ("no end.yaml", OLD_KARPENTER.rstrip()),
        ("windows.yaml", "\ufeff" + OLD_KARPENTER.replace("\n", "\r\n")),
    ],
    ids=["plain", "no-last-line-end", "windows"],
)
def test_the_diff_turns_the_input_into_the_export(folder, name, text):
    (folder / "in" / name).write_bytes(text.encode())
    assert run("tune", "in", "--write", "out").returncode == 0
    subprocess.run(["patch", "-s", "-p1", "-d", "in", "-i", folder / "out/changes.diff"], check=True)
    patched, written = (
        {one.name: one.read_bytes() for one in (folder / side).glob("*.yaml")} for side in ("in", "out")
    )
    assert patched == written


def test_only_untouched_files_of_an_earlier_export_are_replaced(folder):
    out = folder / "out"
    pw.export("in", OLD_KARPENTER).write(out)
    (out / "mine.txt").write_text("mine")
    pw.export("in/job.yaml").write(out)
    assert sorted(one.name for one in out.iterdir()) == [
        ".poolwright-export",
        "changes.diff",
        "job.yaml",
        "mine.txt",
    ]
    (out / "job.yaml").write_text("edited")
    with pytest.raises(pw.InputError, match="has been changed since"):
        pw.export("in").write(out)
    assert [one.read_text() for one in out.glob("*.yaml")] == ["edited"]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["in/pool.yaml", "--write", "in"], "inputs are never overwritten"),
        (["in/pool.yaml", "--write", "link"], "inputs are never overwritten"),
        (["in", "--write", "in/out"], "would be read as part of in"),
        (["in/pool.yaml", "--write", "in/job.yaml"], "cannot write here"),
    ],
)
def test_a_folder_that_would_lose_something_is_refused(folder, args, said):
    (folder / "link").symlink_to("in")
    done = run("export", *args)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert {one.name: one.read_text() for one in (folder / "in").iterdir()} == {
        "pool.yaml": POOL,
        "job.yaml": JOB,
    }


def test_a_saved_tuning_is_exported_but_not_out_of_its_folder(folder):
    saved = json.loads(run("tune", "in", "-o", "json").stdout)
    (folder / "tuning.json").write_text(json.dumps(saved))
    assert run("export", "tuning.json", "--write", "out").returncode == 0
    assert float(pw.plan("out").baselines.karpenter.cost_per_hour) == 2.012
    saved["files"][0]["name"] = "../escaped.yaml"
    assert "leads out of the folder" in run("export", "-", "--write", "other", stdin=json.dumps(saved)).stderr
    assert not (folder / "escaped.yaml").exists()
