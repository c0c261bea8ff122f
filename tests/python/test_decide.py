"""`decide` from Python and the command line. The policies themselves are tested in C++."""

import datetime
import json
import pickle
import re
from decimal import Decimal
from pathlib import Path

import pytest

import poolwright as pw
from support import MANIFESTS, ROOT, job, listed, on_terminal, run, words

pytestmark = pytest.mark.usefixtures("folder")

CLUSTER = ROOT / "examples/cluster"


def launches(decision):
    return [(one.count, one.instance_type) for action in decision.actions for one in action.launch]


@pytest.mark.parametrize(
    ("autoscaler", "bought", "cost"),
    [(None, (1, "g5.12xlarge"), "5.672"), ("poolwright", (2, "g5.xlarge"), "2.012")],
)
def test_pending_pods_get_nodes(autoscaler, bought, cost):
    decision = pw.decide(MANIFESTS, autoscaler=autoscaler)
    assert (launches(decision), decision.change_per_hour) == ([bought], Decimal(cost))
    moves = [move for action in decision.actions for move in action.pods]
    assert {(move.workload, move.source) for move in moves} == {("default/train", None)}
    assert sum(move.count for move in moves) == 2
    assert pickle.loads(pickle.dumps(decision)) == decision


def test_the_example_replaces_one_large_node_and_says_why_the_others_stay():
    decision = pw.decide(CLUSTER, now="2026-03-02T12:00:00Z")
    (action,) = decision.actions
    assert (action.kind, action.remove, launches(decision)) == (
        "consolidate",
        ("gpu-a",),
        [(1, "g5.xlarge")],
    )
    text = words(decision)
    assert "saves $4.6660 an hour" in text  # $5.672 less $1.006.
    assert "1 x vision/lr-sweep to new g5.xlarge" in text
    assert re.search(r"gpu-b \$5.6720 .*do-not-disrupt.* gpu-c \$1.0060", text)
    assert max(map(len, on_terminal("decide", CLUSTER, "--now", "2026-03-02T12:00:00Z"))) <= 80


@pytest.mark.parametrize(
    "now",
    [
        1772452800.5,
        "2026-03-02T13:00:00+01:00",
        datetime.datetime(2026, 3, 2, 12, tzinfo=datetime.timezone.utc),
    ],
)
def test_the_time_may_be_spelled_in_any_way(now):
    assert pw.decide(CLUSTER, now=now) == pw.decide(CLUSTER, now=1772452800)


def test_a_time_with_no_zone_is_refused():
    with pytest.raises(pw.InputError, match="has no time zone") as caught:
        pw.decide(CLUSTER, now=datetime.datetime(2026, 3, 2, 12))
    assert caught.value.diagnostics[0].field == "now"


def test_the_command_carries_state_from_one_step_to_the_next():
    first = run("decide", "in", "--now", 1000, "-o", "json")
    assert (first.returncode, json.loads(first.stdout)["schema"]) == (0, "poolwright.decision/v1")
    Path("last.json").write_text(first.stdout, "utf-16")  # As PowerShell's `>` writes it.
    refused = ["--out-of-stock", "g5.12xlarge"]
    second = run("decide", "in", "--now", 1030, "--state", "last.json", *refused, "-o", "json")
    last = pw.decide("in", now=1000)
    expected = pw.decide("in", now=1030, state=last.state, out_of_stock=last.actions[0].launch)
    assert second.stdout == expected.to_json()
    assert expected.state != pw.decide("in", now=1030, state=last.state).state


def test_pods_that_get_no_node_give_status_1():
    done = run("decide", "in", "-", stdin=listed(job("[/bold]\x1b[2J", 3, **{"nvidia.com/gpu": 32})))
    assert done.returncode == 1
    assert r"Pods that get no node - default/[/bold]\x1b[2J, 3 pods:" in words(done.stdout)


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--now", "noon"], r"--now:\s.*2026-"),
        (["--state", "absent.json"], r"^absent.json: error\[missing-file\]"),
        (["--state", "in/job.yaml"], "is not a decision"),
        (["--state", "list.json"], "is not a decision"),
        (["--state", "last.json", "--autoscaler", "gke"], "is a decision of karpenter"),
        (["--state", "last.json", "--out-of-stock", "p5.48xlarge"], "which launches g5.12xlarge"),
        (["--out-of-stock", "g5.12xlarge"], "add --state"),
    ],
)
def test_bad_usage_gets_a_remedy(args, expected):
    Path("last.json").write_text(pw.decide("in").to_json())
    Path("list.json").write_text("[]")
    done = run("decide", "in", *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(expected, done.stderr)


@pytest.mark.parametrize("options", [{"state": "{}"}, {"out_of_stock": ["g5.xlarge"]}, {"now": True}])
def test_a_wrong_type_names_its_option(options):
    with pytest.raises(TypeError, match=f"^{next(iter(options))} must"):
        pw.decide(MANIFESTS, **options)
