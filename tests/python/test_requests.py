"""Quantities and effective requests, through `inspect`."""

import json
import math
from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import poolwright as pw
from support import shared

SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTP"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTP", 1)},
    **{f"{e}{power}": Fraction(10) ** power for e in "eE" for power in range(-9, 10)},
}


def requests_or_none(pod_spec):
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": pod_spec}
    try:
        return pw.inspect(pod).workloads[0].requests
    except pw.InputError:
        return None


def test_requests_and_refusals_are_those_of_a_real_api_server():
    expected, found = {}, {}
    for case in json.loads(shared("cases/pod-requests.json").read_text()):
        name, given_, answer = case["name"], case["input"], case["expected"]
        if "limitRangeSpec" not in given_:
            expected[name] = answer["schedulerRequests"] if answer["accepted"] else None
            found[name] = requests_or_none(
                {**given_["podSpec"], "overhead": given_.get("runtimeClassOverhead")}
            )
    assert None in expected.values()
    assert found == expected


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    number=st.from_regex(r"\+?([0-9]{1,7}(\.[0-9]{0,12})?|\.[0-9]{1,12})", fullmatch=True),
    suffix=st.sampled_from(sorted(SUFFIXES)),
)
def test_a_quantity_is_exact_and_rounds_up(number, suffix):
    value = Fraction(number) * SUFFIXES[suffix]
    assume(0 < value * 1000 < 2**63)
    found = pw.inspect(pw.Workload("w", cpu=number + suffix, memory=number + suffix))
    assert found.workloads[0].requests == {"cpu": math.ceil(value * 1000), "memory": math.ceil(value)}
