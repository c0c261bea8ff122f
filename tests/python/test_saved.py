"""What a release wrote, every later one opens. tests/saved has a folder for each format version.

Never regenerate those files. Their input is three pods on a g5.xlarge each, at $1, and two on an m6i.large
each, at $0.10, as no node of types.csv has room for more at a lower price.
"""

import dataclasses
import json
import shutil
from decimal import Decimal

import pytest

import poolwright as pw
from poolwright.pulumi import lock
from poolwright.pulumi._planned import Choice
from support import ROOT

SAVED = ROOT / "tests/saved"
FORMS = {"karpenter.lock": "karpenter", "node-groups.lock": "node-groups", "tuned.lock": "karpenter"}


@pytest.fixture(params=sorted(path.name for path in SAVED.iterdir()))
def saved(request, tmp_path):
    return shutil.copytree(SAVED / request.param, tmp_path / "saved")


def ask(verb, saved, *first):
    return verb(*first, saved / "input.yaml", catalog=saved / "types.csv")


def test_a_catalog_gives_its_prices_and_sizes(saved):
    plan = ask(pw.plan, saved)
    assert {one.instance_type: one.count for one in plan.nodes} == {"g5.xlarge": 3, "m6i.large": 2}
    assert (plan.cost_per_hour, str(plan.catalog.price_date)) == (Decimal("3.2"), "2026-12-01")


def test_a_plan_and_its_certificate_verify(saved):
    checked = ask(pw.verify, saved, saved / "plan.json")
    assert (checked.valid, checked.cost_per_hour, checked.lower_bound) == (True, *[Decimal("3.2")] * 2)


def test_a_tuning_gives_its_files(saved):
    files = json.loads((saved / "tuning.json").read_text())["files"]
    assert [{"name": one.name, "text": one.text} for one in pw.export(saved / "tuning.json").files] == files


@pytest.mark.parametrize("name", FORMS)
def test_a_lock_keeps_its_pools_and_its_bytes(saved, name):
    before = (saved / name).read_bytes()
    source = ask(pw.tune if name == "tuned.lock" else pw.plan, saved)
    kept = lock(saved / name, source, FORMS[name], threshold=1)
    assert (kept.reason, kept.changes) == ("The locked pools are kept.", ())
    assert list(kept.manifests) == json.loads(before)["pools"]
    assert (saved / name).read_bytes() == before


def test_each_version_that_is_written_today_has_a_saved_file(saved, tmp_path):
    plan = ask(pw.plan, saved)
    lock(tmp_path / "new.lock", plan, "karpenter")
    written = [plan.to_json(), ask(pw.tune, saved).to_json(), (tmp_path / "new.lock").read_text()]
    kept = [path.read_text() for ending in ("json", "lock") for path in SAVED.glob(f"*/*.{ending}")]
    assert {json.loads(text)["schema"] for text in written} <= {json.loads(text)["schema"] for text in kept}


def test_a_new_lock_has_exactly_the_keys_of_its_versions_saved_file(saved, tmp_path):
    lock(tmp_path / "new.lock", ask(pw.plan, saved), "karpenter")
    new = json.loads((tmp_path / "new.lock").read_text())
    kept = json.loads((SAVED / new["schema"].rpartition("/")[2] / "karpenter.lock").read_text())
    assert (new.keys(), new["choices"][0].keys()) == (kept.keys(), kept["choices"][0].keys())
    # A field that is not saved would come back as its default.
    assert new["choices"][0].keys() == {field.name for field in dataclasses.fields(Choice)}
