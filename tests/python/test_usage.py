import io
import json

import numpy as np
import pandas as pd
import pytest

import poolwright as pw
from support import ROOT, on_terminal, run, shared, words

EXAMPLE = ROOT / "examples/usage"


def by_pandas(frame):
    """The figures of each `gpu`, from its `seconds` and `busy`, by the method that the docs state."""
    frame = frame.dropna().sort_values(["gpu", "seconds"])
    pause = -frame.groupby("gpu").seconds.diff(-1)
    step = pause.groupby(frame.gpu).transform(lambda one: one.quantile(0.5, interpolation="lower"))
    alike = sum(((pause.groupby(frame.gpu).shift(k) - pause).abs() * 10 <= pause) for k in range(-4, 5))
    weight = pause.where((pause <= 1.5 * step) | ((alike >= 3) & (pause <= 900)), step.fillna(pause.median()))
    found = {}
    for gpu, one in frame.assign(weight=weight).groupby("gpu"):
        p50, p95 = np.quantile(one.busy, [0.5, 0.95], weights=one.weight, method="inverted_cdf")
        idle = one.weight[one.busy < 0.05].sum()
        found[gpu] = [
            np.average(one.busy, weights=one.weight),
            p50,
            p95,
            one.weight.sum() / 3600,
            idle / 3600,
        ]
    return found


def assert_agrees(gpus, frame):
    expected = by_pandas(frame)
    assert gpus.keys() == expected.keys()
    for name, (mean, p50, p95, hours, idle) in expected.items():
        gpu = gpus[name]
        assert (gpu.mean_utilization, gpu.gpu_hours) == pytest.approx((mean, hours), abs=2e-6)
        assert (gpu.p50_utilization, gpu.p95_utilization) == pytest.approx((p50, p95), abs=0.00051)
        assert gpu.idle_gpu_hours == pytest.approx(idle if gpu.workload else 0, abs=2e-6)


def by_uuid(usage):
    return {gpu.uuid: gpu for gpu in usage.gpus}


# Real files.


def test_production_pods_agree_with_pandas():
    path = shared("data/metrics/alibaba-genai-pod-gpu-duty-cycle.csv")
    table = pd.read_csv(path)
    frame = pd.DataFrame(
        {"gpu": table.container_ip, "seconds": table.timestamp_anon, "busy": table.value / 100}
    )
    assert_agrees(by_uuid(pw.usage(path)), frame)


def test_a_range_reply_agrees_with_pandas():
    path = shared("data/metrics/prometheus/query_range-duty-cycle.json")
    rows = [
        (series["metric"]["pod"], time, float(value) / 100)
        for series in json.loads(path.read_text())["data"]["result"]
        for time, value in series["values"]
    ]
    assert_agrees(by_uuid(pw.usage(path)), pd.DataFrame(rows, columns=["gpu", "seconds", "busy"]))


@pytest.mark.parametrize("name", ["log-rtx4090.csv", "log-no-header.csv"])
def test_a_log_of_nvidia_smi_agrees_with_pandas(name):
    path = shared(f"data/metrics/nvidia-smi/{name}")
    table = pd.read_csv(path, skipinitialspace=True, header=None if "no-header" in name else 0)
    busy = (
        table[1 if "no-header" in name else "utilization.gpu [%]"].astype(str).str.rstrip(" %").astype(float)
    )
    times = pd.to_datetime(table.iloc[:, 0])
    milliseconds = (times - times[0]) // pd.Timedelta(milliseconds=1)
    (gpu,) = pw.usage(path).gpus
    assert_agrees({0: gpu}, pd.DataFrame({"gpu": 0, "seconds": milliseconds / 1000, "busy": busy / 100}))


@pytest.mark.parametrize(
    ("name", "gpus", "held", "mean", "model"),
    [
        ("dcgm-exporter/a100-vgpu.prom", 1, 0, 0, "GRID A100-40C"),
        ("dcgm-exporter/h100x8.prom", 8, 1, 0, "NVIDIA H100 80GB HBM3"),
        ("dcgm-exporter/l4-aws.prom", 1, 0, 0, "NVIDIA L4"),
        ("dcgm-exporter/l40s.prom", 1, 0, 0, "NVIDIA L40S"),
        ("dcgm-exporter/t4.prom", 1, 0, 0.91, "Tesla T4"),
        ("nvidia-smi/query-gpu-h100-80gb-hbm3.csv", 1, 0, 1, "NVIDIA H100 80GB HBM3"),
        ("prometheus/query-DCGM_FI_DEV_GPU_UTIL.json", 16, 1, 0, "NVIDIA H100 80GB HBM3"),
    ],
)
def test_a_single_moment_has_figures_but_no_hours(name, gpus, held, mean, model):
    usage = pw.usage(shared(f"data/metrics/{name}"))
    assert [(gpu.model, gpu.mean_utilization) for gpu in usage.gpus] == [(model, mean)] * gpus
    assert [gpu.workload.partition("/")[0] for gpu in usage.gpus if gpu.workload] == [
        "dynamo-workload"
    ] * held
    assert (usage.total.gpu_hours, usage.total.cost, usage.recommendations) == (None, None, ())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nvidia-smi/query-gpu-h100-mig.csv", "MIG mode"),
        ("prometheus/query-DCGM_FI_DEV_FB_USED.json", "only DCGM_FI_DEV_FB_USED"),
        ("prometheus/query-DCGM_FI_DEV_GPU_TEMP.json", "only DCGM_FI_DEV_GPU_TEMP"),
        ("prometheus/query-DCGM_FI_DEV_POWER_USAGE.json", "only DCGM_FI_DEV_POWER_USAGE"),
        ("prometheus/query_range-empty.json", "matched nothing"),
        ("prometheus/query_range-error.json", "exceeded maximum resolution"),
        ("prometheus/query_range-nan-inf.json", "NaN"),
    ],
)
def test_a_file_without_utilisation_is_refused_with_its_cause(name, cause):
    done = run("usage", shared(f"data/metrics/{name}"))
    assert (done.returncode, done.stdout) == (2, "")
    assert name in done.stderr
    assert cause in done.stderr


def test_replies_for_several_metrics_are_joined_by_gpu():
    paths = sorted(shared("data/metrics/prometheus").glob("query-DCGM*"))
    memory = json.loads(paths[0].read_text())["data"]["result"]
    expected = {one["metric"]["UUID"]: float(one["value"][1]) for one in memory}
    assert {gpu.uuid: gpu.peak_memory_mib for gpu in pw.usage(paths).gpus} == expected


# Made-up readings.


@pytest.mark.parametrize("seed", range(5))
def test_readings_with_gaps_agree_with_pandas_in_any_order(seed):
    rng = np.random.default_rng(seed)
    pauses = rng.choice([30, 30, 30, 30, 29, 40, 60, 300, 7200], size=(4, 300))
    frame = pd.DataFrame(
        {
            "gpu": np.repeat(list("abcd"), 300),
            "seconds": pauses.cumsum(axis=1).ravel(),
            "busy": rng.beta(0.3, 0.6, 1200).round(4),
        }
    ).sample(frac=1, random_state=seed)
    given = frame.set_axis(["uuid", "time", "gpu_utilization_ratio"], axis=1).assign(pod="x")
    assert_agrees(by_uuid(pw.usage(given[:500], given[500:])), frame)


def test_the_example_as_a_command_a_path_a_stream_and_a_frame():
    done = run("usage", EXAMPLE, "-o", "json")
    usage = pw.usage(EXAMPLE)
    assert (done.returncode, done.stdout) == (0, usage.to_json())
    metrics = (EXAMPLE / "metrics.csv").read_bytes()
    for same in (
        io.BytesIO(metrics),
        metrics.decode().encode("utf-16"),
        pd.read_csv(io.BytesIO(metrics), comment="#"),
    ):
        assert pw.usage(same, EXAMPLE / "workloads.yaml").workloads == usage.workloads
    piped = run("usage", "-", "-o", "json", stdin=metrics.decode())
    assert json.loads(piped.stdout)["total"] == json.loads(done.stdout)["total"]
    # Four GPUs for 26 hours, each that of a g6e.xlarge at $1.861.
    assert "Total 104.0 GPU-hours: $193.54" in words(usage)
    assert max(map(len, on_terminal("usage", EXAMPLE))) <= 80


def test_metrics_and_loads_may_lie_in_one_folder(tmp_path):
    for path in [*(ROOT / "examples/serving").iterdir(), EXAMPLE / "metrics.csv"]:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    assert pw.usage(tmp_path).total.readings == 416
    assert [load.workload for load in pw.inspect(tmp_path).loads] == ["ml/chat"]
    assert "GPU metrics go to `usage`" in words(pw.plan(EXAMPLE))


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ([], "give files of GPU metrics, or --prometheus URL"),
        ([EXAMPLE / "workloads.yaml"], "none of the input is GPU metrics"),
        ([EXAMPLE, "--idle-below", "5"], "--idle-below"),
        ([EXAMPLE, "--gpu-model", "X1"], "--gpu-model"),
        ([EXAMPLE, "--min-history", "soon"], "--min-history"),
        ([EXAMPLE, "--last", "1d"], "add --prometheus URL"),
    ],
)
def test_bad_usage(args, said):
    done = run("usage", *args)
    assert done.returncode == 2
    assert said in done.stderr
