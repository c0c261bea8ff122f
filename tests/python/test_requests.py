"""Quantities and effective requests, through `inspect`."""

import json
import math
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import poolwright as pw
import recorded_cases
from support import shared

SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTP"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTP", 1)},
    **{f"{e}{power}": Fraction(10) ** power for e in "eE" for power in range(-9, 10)},
}


def test_every_recorded_answer_of_a_real_api_server_is_matched(capsys):
    status = recorded_cases.main(shared("cases"))
    assert capsys.readouterr().out.splitlines() == [
        f"{name}: {count} of {count} cases match"
        for name in ("pod-requests.json", "quota.json", "hpa.json")
        if (count := len(json.loads(shared(f"cases/{name}").read_text())))
    ]
    assert status == 0


def pod_case(resources, **expected):
    given_ = {"podSpec": {"containers": [{"name": "a", "resources": resources}]}}
    return {"name": "case", "input": given_, "expected": expected}


CASES = {
    "pod-requests.json": [
        pod_case(
            {"limits": {"cpu": "2"}},
            accepted=True,
            schedulerRequests={"cpu": 2000},
            quotaUsed={"requests.cpu": "2", "limits.cpu": "2000m"},
            qosClass="Burstable",
            storedResources={"a": {"requests": {"cpu": "2"}, "limits": {"cpu": "2.0"}}},
        ),
        pod_case(
            {"limits": {"x.io/y": "0.5"}},
            accepted=False,
            code=422,
            message='Pod "p" is invalid: spec.x: Invalid value: "500m": must be an integer',
        ),
    ],
    "quota.json": [
        {
            "name": "case",
            "input": {
                "quotas": [{"name": "q", "spec": {"hard": {"pods": "1"}}}],
                "steps": [{"create": name, "podSpec": {"containers": [{"name": "a"}]}} for name in "ba"],
            },
            "expected": {
                "quotasAccepted": True,
                "creates": [
                    {"pod": "b", "admitted": True},
                    {
                        "pod": "a",
                        "admitted": False,
                        "code": 403,
                        "message": 'pods "a" is forbidden: exceeded quota: q, '
                        "requested: pods=1, used: pods=1, limited: pods=1",
                    },
                ],
                "finalUsed": {"q": {"pods": "1000m"}},
            },
        }
    ],
}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"cpu": 2000', '"cpu": 2001'),
        ('"2000m"', '"2001m"'),
        ("Burstable", "Guaranteed"),
        ('"2.0"', '"2.1"'),
        ("must be an integer", "must be positive"),
        ('"code": 422', '"code": 403'),
        ('"code": 403', '"code": 422'),
        ("used: pods=1", "used: pods=0"),
        ('"admitted": true', '"admitted": false'),
        ('"1000m"', '"0"'),
    ],
)
def test_the_replay_fails_on_a_corrupted_case(tmp_path, capsys, right, wrong):
    for replacement, status in ((right, 0), (wrong, 1)):
        for name, cases in CASES.items():
            (tmp_path / name).write_text(json.dumps(cases).replace(right, replacement))
        assert recorded_cases.main(tmp_path) == status
        assert capsys.readouterr().out.count("MISMATCH") == status


def test_a_folder_without_cases_is_no_success(tmp_path, capsys):
    assert recorded_cases.main(tmp_path) == 2
    assert "no cases here" in capsys.readouterr().err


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
