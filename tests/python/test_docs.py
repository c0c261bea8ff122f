import dataclasses
import doctest
import re
import runpy

import pytest

import poolwright as pw
from manual import PAGES, anchors, links
from support import ROOT


def test_the_package_docstring():
    failed, attempted = doctest.testmod(pw)
    assert attempted > failed == 0


@pytest.mark.parametrize("page", PAGES)
def test_every_link_resolves(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        return target.exists() and (not anchor or anchors(target).count(anchor) == 1)

    assert [link for link in links(ROOT / page) if "://" not in link and not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {link.partition("#")[0] for link in links(ROOT / "README.md")} == {"README.md"}


def test_every_page_that_the_code_names_exists():
    folders = ("benchmarks", "bindings", "cmake", "examples", "include", "python", "src", "tests")
    files = [ROOT / "dev", *(path for folder in folders for path in (ROOT / folder).rglob("*"))]
    code = [path.read_bytes() for path in files if path.is_file() and "__pycache__" not in path.parts]
    named = {name.decode() for text in code for name in re.findall(rb"(?<![\w/])docs/[\w/-]+\.md", text)}
    assert "docs/results.md" in named
    assert named <= set(PAGES)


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
