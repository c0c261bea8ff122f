import dataclasses
import doctest
import re
import runpy

import pytest

import poolwright as pw
from support import ROOT


def test_the_package_docstring():
    failed, attempted = doctest.testmod(pw)
    assert attempted > failed == 0


@pytest.mark.parametrize("page", ["python.md", "notebooks.md"])
def test_the_examples_in_a_page(monkeypatch, page):
    monkeypatch.chdir(ROOT)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert attempted > failed == 0


def test_the_readme_shows_what_the_demo_prints():
    sample = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0].splitlines()
    printed = str(pw.plan(ROOT / "examples/training")).splitlines()
    assert [line.strip() for line in sample if line not in printed] == ["..."]


def test_the_gke_example():
    plan = pw.plan(ROOT / "examples/gke")
    # At 15% off: 16 TPU chips at $1.20, a g2-standard-8, a g2-standard-4 and an e2-standard-4.
    assert float(plan.cost_per_hour) == pytest.approx(
        0.85 * (19.2 + 0.8536 + 0.7068 + 0.134) + 2 * 0.54, 1e-4
    )
    assert (plan.catalog.cloud, plan.optimal, plan.not_modelled) == ("gcp", True, ())
    shown = " ".join(str(pw.inspect(ROOT / "examples/gke")).split())
    assert "services managed-group 1 limit nodes 3, minimum 1" in shown
    assert "l4 2 g2-standard-8 us-central1-a $0.5400" in shown


def test_the_example_program(capsys):
    runpy.run_path(str(ROOT / "examples/python/plan.py"))
    # One of the pods fills a g4dn.2xlarge (8 CPUs, 32 GiB), at $0.752.
    assert capsys.readouterr().out.startswith("T4: 6 x g4dn.2xlarge, $4.512 an hour")


def test_every_result_field_is_documented():
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    documented = set(re.findall(r"`(\w+)(?:\[\])?`", pages))
    # Every public dataclass is a result, but for the typed inputs.
    public = [kind for kind in (getattr(pw, name) for name in pw.__all__) if dataclasses.is_dataclass(kind)]
    results = [kind for kind in public if not hasattr(kind, "_manifest")]
    fields = {field.name for kind in results if kind is not pw.Progress for field in dataclasses.fields(kind)}
    assert fields - documented == {"_asked", "_json", "_sarif"}
