"""`check` from the command line and from Python. The rules themselves are tested in tests/check."""

import doctest
import json
import pickle
import re
from decimal import Decimal

import pytest

import poolwright as pw
from support import JOB, MANIFESTS, POOL, ROOT, run, shared

TOO_BIG = MANIFESTS.replace("nvidia.com/gpu: 1", "nvidia.com/gpu: 9")
GPU_LINE = TOO_BIG.splitlines().index("            limits: {nvidia.com/gpu: 9}") + 1


def test_only_errors_fail_the_command():
    warned = run("check", "-", stdin=MANIFESTS)
    assert warned.returncode == 0
    assert "warning[untainted-gpu-pool]" in warned.stdout
    assert "2 warnings, 1 note" in warned.stdout

    failed = run("check", "-", stdin=TOO_BIG)
    assert failed.returncode == 1
    assert failed.stdout.startswith(f'error[fits-no-pool]\n  at:  <stdin>:{GPU_LINE}: Job "default/train"')
    assert run("check", "-", "--ignore", "near-miss,fits-no-pool", stdin=TOO_BIG).returncode == 0
    assert "No findings" in run("check", "-", stdin=JOB).stdout


def test_json_has_the_place_of_the_field():
    document = json.loads(run("check", "-", "-o", "json", stdin=TOO_BIG).stdout)
    assert document["schema"] == "poolwright.report/v1"
    first = document["findings"][0]
    assert [first[key] for key in ("rule", "severity", "file", "line")] == [
        "fits-no-pool",
        "error",
        "<stdin>",
        GPU_LINE,
    ]


def test_sarif_has_a_result_for_each_object(tmp_path):
    path = tmp_path / "my jobs#1.yaml"
    second = TOO_BIG.split("---\n")[1].replace("name: train", "name: '[x](y)'")
    path.write_text(f"{TOO_BIG}---\n{second}")
    done = run("check", path, "-o", "sarif")
    log = json.loads(done.stdout)
    assert (done.returncode, log["version"]) == (1, "2.1.0")
    (only,) = log["runs"]
    assert {one["ruleId"] for one in only["results"]} <= {
        one["id"] for one in only["tool"]["driver"]["rules"]
    }
    first, other = (one for one in only["results"] if one["level"] == "error")
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": path.as_uri()},
        "region": {"startLine": GPU_LINE},
    }
    assert r"\[x\](y)" in other["message"]["text"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--ignore", "near-mis"], '--ignore:\n  there is no rule "near-mis"; write "near-miss"'),
        (["--explain", "trains"], '--explain:\n  there is no workload "trains"; write "train"'),
        (["--explain", ""], "--explain:\n  this is empty"),
        (["--instance-type", "g5.xlarge"], "also name the workload"),
        (["--explain", "train", "-o", "sarif"], "SARIF holds findings only"),
    ],
)
def test_bad_options_are_refused(flags, message):
    done = run("check", "-", *flags, stdin=MANIFESTS)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_an_explanation_as_a_table():
    shown = run("check", "-", "--explain", "train", "--instance-type", "g5.12xlarge", stdin=MANIFESTS).stdout
    assert '2 pods planned on 2 x g5.xlarge of pool "gpu"' in shown
    assert "$5.672 an hour in place of $2.012" in " ".join(shown.split())


def test_a_report_is_typed_and_can_be_pickled():
    report = pw.check(MANIFESTS, ignore="expiry-evicts", explain="train", instance_type="g5.12xlarge")
    assert (report.passed, report.suppressed) == (True, 1)
    verdict = report.explanations[0].instance_type
    assert verdict is not None
    assert (verdict.kind, verdict.extra_cost_per_hour) == ("dearer", Decimal("3.66"))
    assert pickle.loads(pickle.dumps(report)).to_sarif() == report.to_sarif()
    with pytest.raises(TypeError, match="explain must be a string"):
        pw.check(MANIFESTS, explain=3)  # type: ignore[arg-type]


def test_names_stay_text_in_the_table():
    shown = str(pw.check(POOL, pw.Workload("[red]\x1b[2J", gpus=9)))
    assert "[red]" in shown
    assert "\x1b" not in shown


def test_the_page_lists_every_rule_and_its_examples_run():
    page = (ROOT / "docs/check.md").read_text()
    rules = json.loads(pw.check(JOB).to_sarif())["runs"][0]["tool"]["driver"]["rules"]
    listed = re.findall(r"^\| `([a-z-]+)` \| (?:error|warning) \|", page, re.MULTILINE)
    assert sorted(listed) == sorted(one["id"] for one in rules)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, {}, "check.md", None, 0)
    )
    assert attempted > failed == 0


def test_the_example_has_no_error():
    assert pw.check(ROOT / "examples/training").passed


def test_published_manifests_have_no_false_error():
    root = shared("data/manifests")
    checked = 0
    for path in [*root.glob("*/"), *root.glob("*/*")]:
        try:
            report = pw.check(path)
        except pw.InputError:  # Such as a template that is not rendered.
            continue
        checked += 1
        errors = [one.rule for one in report.findings if one.severity == "error"]
        # That folder has a GPU pod, and its one pool allows only the D family.
        assert errors == (["fits-no-pool"] if path.name == "karpenter-azure" else []), path
    assert checked > 80
