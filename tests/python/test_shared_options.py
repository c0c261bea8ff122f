"""Options that every verb takes, as every verb reads the same inputs."""

import datetime
import json
from pathlib import Path

import pytest

import poolwright as pw
from poolwright._cli import main
from support import MANIFESTS, ROOT

pytestmark = pytest.mark.usefixtures("folder")

TABLE = "name,at,duration,gpus\na,0,1h,2\n"
KEYWORDS = {"columns": {"submit": "at"}, "cpu_per_gpu": 3, "memory_per_gpu": "13Gi", "gpus_per_pod": 1}
FLAGS = ["--column", "submit=at", "--cpu-per-gpu", "3", "--memory-per-gpu", "13Gi", "--gpus-per-pod", "1"]
VERBS = ["inspect", "select", "plan", "verify", "check", "decide", "simulate", "export"]


def ask(verb, *more, **options):
    first = [pw.plan(MANIFESTS)] if verb == "verify" else []
    return getattr(pw, verb)(*first, MANIFESTS, *more, **options)


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_takes_the_keywords_that_a_table_needs(verb):
    with pytest.raises(pw.InputError, match="--cpu-per-gpu"):
        ask(verb, TABLE)
    ask(verb, TABLE, **KEYWORDS)


@pytest.mark.parametrize("verb", VERBS)
def test_a_command_has_the_flags_that_its_error_names(verb, capfd):
    Path("jobs.csv").write_text(TABLE)
    Path("plan.json").write_text(pw.plan("in").to_json())
    command = [verb, "in", "jobs.csv", *["plan.json"] * (verb == "verify")]
    assert main(command) == 2
    assert "--cpu-per-gpu" in capfd.readouterr().err
    assert main([*command, *FLAGS]) in (0, 1)


@pytest.mark.parametrize("verb", VERBS)
def test_a_verb_can_be_stopped_from_its_progress(verb):
    def stop(progress):
        raise InterruptedError(progress.stage)

    with pytest.raises(InterruptedError):
        ask(verb, on_progress=stop)


@pytest.mark.parametrize(("flags", "spot"), [([], None), (["--spot"], True), (["--no-spot"], False)])
def test_an_export_remembers_whether_spot_is_allowed(flags, spot, monkeypatch):
    shown = []
    monkeypatch.setattr("poolwright._cli._write", lambda result, _: shown.append(result))
    assert main(["export", "in", *flags]) == 0
    for export in (*shown, pw.export("in", spot=spot)):
        assert json.loads(export._asked.reading)["spot"] is spot


def test_usage_takes_a_timedelta_as_the_other_verbs_do():
    metrics = ROOT / "examples/usage"
    assert pw.usage(metrics, min_history=datetime.timedelta(days=2)) == pw.usage(metrics, min_history="2d")
