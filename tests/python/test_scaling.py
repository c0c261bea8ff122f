import datetime
import json
import time

import pandas as pd
import pytest

import poolwright as pw
from support import ROOT, on_terminal, run, words

SERVING = ROOT / "examples/serving"
CLUSTER = [SERVING / "pools.yaml", (SERVING / "workloads.yaml").read_text().rpartition("---")[0]]
UTILIZATION = "DCGM_FI_DEV_GPU_UTIL"


def test_decide_needs_no_load_series_and_simulate_does():
    # Two replicas at 95%, against a target of 70%: ceil(2 x 95 / 70).
    done = run("decide", SERVING / "workloads.yaml", "--metric", f"{UTILIZATION}=95", "-o", "json")
    assert (done.returncode, json.loads(done.stdout)["scalers"][0]["replicas"]) == (0, 3)
    done = run("simulate", SERVING / "workloads.yaml")
    assert done.returncode == 2
    assert "workloads.yaml:39:11" in done.stderr
    assert "this series is not in the input" in done.stderr


def test_a_state_carries_the_stabilisation_window_between_commands(tmp_path):
    def replicas_at(seconds):
        state = tmp_path / "last.json"
        if not state.exists():
            state.write_text(pw.decide(busy, metrics={UTILIZATION: 70}, now=0, state={}).to_json())
        args = ["--metric", f"{UTILIZATION}=35", "--now", seconds, "--state", state, "-o", "json"]
        state.write_text(run("decide", "-", *args, stdin=busy).stdout)
        return json.loads(state.read_text())["scalers"][0]["replicas"]

    busy = CLUSTER[1].replace("spec:\n  selector", "spec:\n  replicas: 8\n  selector")
    assert [replicas_at(seconds) for seconds in (15, 285, 315)] == [8, 8, 4]


@pytest.mark.parametrize(
    ("ready", "window", "replicas"),
    [
        ("True", "30s", 4),
        ("Unknown", "30s", 4),
        ("False", "30s", 2),
        ("True", "59.5s", 4),
        ("True", "1m0.5s", 2),
    ],
)
def test_whether_a_new_pods_cpu_counts(ready, window, replicas):
    """It is at twice its target, and its sample ends 60 s after its condition changed."""
    pod = f"""
    apiVersion: v1
    kind: Pod
    metadata: {{name: p, labels: {{app: chat}}, namespace: ml}}
    spec: {{containers: [{{name: server, resources: {{requests: {{cpu: 1}}}}}}]}}
    status:
      phase: Running
      startTime: 2026-03-01T00:00:00Z
      conditions: [{{type: Ready, status: "{ready}", lastTransitionTime: 2026-03-01T00:01:00Z}}]
    """
    sample = f"""
    apiVersion: metrics.k8s.io/v1beta1
    kind: PodMetrics
    metadata: {{name: p, namespace: ml}}
    timestamp: 2026-03-01T00:02:00Z
    window: {window}
    containers: [{{name: server, usage: {{cpu: 1600m}}}}]
    """
    on_cpu = CLUSTER[1].partition("  metrics:")[0]  # The default is 80% of the request.
    two = [text.replace("name: p,", f"name: p{k},") for k in (0, 1) for text in (pod, sample)]
    decision = pw.decide(on_cpu, two, autoscaler="hpa", now="2026-03-01T00:02:00Z", state={})
    assert decision.scalers[0].replicas == replicas


def test_a_load_is_the_same_as_a_dict_a_series_a_frame_and_text():
    values = {0: 1.0, 3600: 7.0, 7200: 7.0, 10_800: 1.0}
    series = pd.Series(values)
    loads = [
        pw.Load("ml/chat", "gpu", values),
        pw.Load("chat", "gpu", series.set_axis(pd.to_timedelta(series.index, unit="s"))),
        pw.Load("chat", "gpu", series.set_axis(pd.to_datetime(series.index + 1_772_409_600, unit="s"))),
        series.rename_axis("time").to_frame("gpu"),
        "time,gpu\n0,1\n3600,7\n7200,7\n10800,1\n",
    ]
    first, *others = [pw.simulate(CLUSTER, load).services for load in loads]
    assert others == [first] * 4
    # Seven busy GPUs are at 70% on ten replicas; one is at 50% on the minimum.
    assert (first[0].min_replicas, first[0].final_backlog) == (2, 0)
    assert first[0].max_replicas >= 10


def test_a_loads_time_with_no_zone_is_utc_wherever_it_is_read(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-9")
        time.tzset()
        manifest = pw.Load("chat", "gpu", {datetime.datetime(2026, 3, 2): 1})._manifest()
    time.tzset()
    assert manifest["spec"]["start"] == 1_772_409_600


def test_a_longer_boot_delays_relief():
    load = pw.Load("chat", "gpu", {0: 1, 3600: 2.5, 7200: 2.5})
    quick, slow = (pw.simulate(CLUSTER, load, boot=boot, pull=0).services[0] for boot in ("2m", "10m"))
    # Two GPUs fall behind by 0.5 until the third is Ready.
    assert slow.peak_backlog - quick.peak_backlog == pytest.approx(0.5 * 480, abs=0.5 * 15)
    assert slow.seconds_over_target > quick.seconds_over_target + 480


def test_a_repeating_load_is_foreseen_exactly_and_warming_removes_its_backlog():
    day = {datetime.timedelta(hours=hour): 5.6 if 8 <= hour < 18 else 1 for hour in range(24)}
    load = pw.Load("chat", "gpu", day, repeat="24h")
    (service,) = pw.simulate(CLUSTER, load, until="6d", forecast="24h").services
    forecast = service.forecast
    assert (forecast.error, forecast.naive_error) == pytest.approx((0, 0), abs=1e-6)
    rise = max(forecast.schedule, key=lambda step: step.replicas)
    assert (rise.replicas, rise.seconds % 86_400) == (8, 8 * 3600 - forecast.lead_seconds)
    assert forecast.trial.seconds_backlogged_warmed == 0 < forecast.trial.seconds_backlogged


def test_the_example_fits_a_terminal_and_its_forecast_beats_the_day_before():
    assert max(map(len, on_terminal("simulate", SERVING, "--forecast"))) <= 80
    result = pw.simulate(SERVING, forecast=True)
    assert result.services[0].forecast.error < result.services[0].forecast.naive_error
    assert "ml/chat" in words(result)
