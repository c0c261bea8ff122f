import importlib
import json

import pytest

import real_prometheus as real
from benchmarks import usage_metrics
from benchmarks.usage import disagreement, verdict


def test_the_made_up_reply_is_seeded_and_has_changes_of_pod_and_gaps(tmp_path):
    count = usage_metrics.write(tmp_path / "a", 16, 8000, seed=1)
    usage_metrics.write(tmp_path / "b", 16, 8000, seed=1)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    series = json.loads((tmp_path / "a").read_bytes())["data"]["result"]
    readings = {(one["metric"]["UUID"], at) for one in series for at, _ in one["values"]}
    assert 0.95 * 16 * 8000 < len(readings) == count < 16 * 8000
    assert len({gpu for gpu, _ in readings}) == 16 < len(series)


def test_pandas_gives_the_figures_that_can_be_worked_out_by_hand(tmp_path):
    pytest.importorskip("pandas")
    result = [
        {"metric": labels, "values": [[at, str(value)] for at, value in samples]}
        for labels, samples in real.series()
        if labels["__name__"] == "DCGM_FI_DEV_GPU_UTIL"
    ]
    (tmp_path / "reply").write_text(json.dumps({"data": {"result": result}}))
    found = importlib.import_module("benchmarks.usage_pandas").figures(tmp_path / "reply")
    names = ("mean_utilization", "p95_utilization", "hours", "idle_hours")
    assert [[gpu[name] for name in names] for gpu in found["gpus"]] == [
        pytest.approx([0.45, 1, 96, 48]),
        pytest.approx([0.4 / 3, 0.4, 72, 0]),
    ]
    idle = {one["workload"]: one["idle_hours"] for one in found["workloads"]}
    assert idle == {"ml/train": 0, "ml/tune": 0, "web/notebook": 48}


def test_a_wrong_answer_or_a_missed_target_is_named():
    assert disagreement({"a": 0.5}, {"a": 0.50001}) is None
    assert disagreement({"a": 0.5}, {"a": 0.501}).startswith("the mean of a")
    assert disagreement({"a": 0.5}, {"a": 0.5, "b": 0}) == "only pandas has b"
    assert (verdict(3, 299), verdict(2.9, 300)) == ("yes", "no: time, memory")
