"""What the examples register, read back as a stack."""

import pytest

import poolwright as pw
from pulumi_stacks import preview_of, state_of

mocks = pytest.importorskip("pulumi_mocks")


@pytest.mark.parametrize("preview", [True, False], ids=["preview", "state"])
@pytest.mark.parametrize("name", mocks.EXAMPLES)
def test_an_example_places_every_pod_and_passes_check(name, preview):
    stack = (preview_of if preview else state_of)(mocks.resources_of_example(name, preview=preview))
    report = pw.check(stack)
    assert report.passed, str(report)
    assert report.cost.not_totalled == ()
    assert pw.plan(stack).unplaced == ()
