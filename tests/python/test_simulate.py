"""`simulate` from Python and the command line. The model itself is tested in C++."""

import dataclasses
import datetime
import io
import json
import pickle
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest

import poolwright as pw
from support import POOL, ROOT, interrupted, on_terminal, run, words

pytestmark = pytest.mark.usefixtures("folder")

HEADER = "name,namespace,submit,duration,replicas,cpu,memory,gpus\n"
# Three GPU-hours, which the g5.xlarge does for $1.006 each.
JOBS = HEADER + "short,vision,0,1h,1,2,13Gi,1\nlong,speech,0,2h,1,2,13Gi,1\n"
TOO_LARGE = JOBS + "huge,vision,0,1h,1,2,13Gi,32\n"
AUTOSCALERS = ["karpenter", "cluster-autoscaler", "gke", "poolwright"]
WEEK = ROOT / "examples/week"


def group(size):
    spec = {"instanceType": f"g5.{size}", "maxNodes": 2}
    return {"apiVersion": "poolwright/v1", "kind": "NodeGroup", "metadata": {"name": size}, "spec": spec}


def many_jobs():
    """With many seeds, these take far longer than any test."""
    return HEADER + "".join(f"j{k},ml,{k * 600},{k % 7 + 1}h,1,2,13Gi,1\n" for k in range(3000))


@pytest.fixture(scope="module")
def alone():
    """Each job on its own node, which takes 20 minutes to boot and 10 to pull the image."""
    return pw.simulate(JOBS, POOL, autoscaler="node-per-pod", boot="20m", pull=600, log=True)


def test_every_figure_of_a_small_run(alone):
    assert (alone.autoscaler, alone.approximate, alone.duration_seconds) == ("node-per-pod", False, 9000)
    assert (alone.cost, round(alone.floor, 4)) == (4 * Decimal("1.006"), 3 * Decimal("1.006"))
    assert alone.gpu_hours == pw.GpuHours(paid=4, used=3, idle=0, booting=1, lost=0, held=0)
    assert alone.jobs == pw.JobCounts(submitted=2, finished=2, running=0, stuck=0)
    assert alone.wait_seconds == alone.wait_causes.boot == pw.WaitSeconds(1800, 1800, 1800, 1800)
    assert (alone.evictions, alone.nodes_launched, alone.peak_nodes) == (0, 2, 2)
    assert alone.cost_by_pool == {"gpu": Decimal("4.024")}
    assert alone.cost_by_namespace.keys() == {"vision", "speech"}
    assert sum(alone.cost_by_namespace.values()) + alone.idle_cost == alone.cost
    assert {job.name: job.finish_seconds for job in alone.log.jobs} == {
        "vision/short": 5400,
        "speech/long": 9000,
    }
    assert sorted(node.end_seconds - node.launch_seconds for node in alone.log.nodes) == [5400, 9000]
    assert alone.comparison[0].cost == pw.SeedRange(*[alone.cost] * 3)


def test_results_are_immutable_and_pickle(alone):
    both = pw.simulate(JOBS, configurations={"a": POOL, "b": group("xlarge")})
    for result in (alone, both):
        twin = pickle.loads(pickle.dumps(result))
        assert (twin, hash(twin), twin.to_json()) == (result, hash(result), result.to_json())
    with pytest.raises(dataclasses.FrozenInstanceError):
        alone.gpu_hours.paid = 0
    with pytest.raises(TypeError):
        alone.cost_by_pool["gpu"] = 0


@pytest.mark.parametrize(
    "boot", [5400, 5400.0, Decimal("5400.0"), "5400", "90m", "1h30m", "1.5h", datetime.timedelta(minutes=90)]
)
def test_a_duration_may_be_spelled_in_any_way(boot):
    assert pw.simulate(JOBS, POOL, autoscaler="node-per-pod", boot=boot, pull=0).wait_seconds.max == 5400


def test_until_ends_the_run():
    cut = pw.simulate(JOBS, POOL, autoscaler="node-per-pod", boot=0, pull=0, until="90m")
    assert (cut.jobs.finished, cut.jobs.running, cut.cost) == (1, 1, Decimal("2.515"))  # 2.5 node-hours.


def test_versus_keeps_the_usual_autoscaler_first_and_runs_each_once():
    found = pw.simulate(JOBS, group("xlarge"), versus=["poolwright", "cluster-autoscaler", "poolwright"])
    names = [one.autoscaler for one in found.comparison]
    assert names == ["cluster-autoscaler", "poolwright", "node-per-pod"]
    assert found.comparison[1].cost.median == pw.simulate(JOBS, group("xlarge"), autoscaler="poolwright").cost


def test_a_range_is_that_of_the_seeds_run_one_by_one():
    options = {"node_failures_per_hour": 0.5, "checkpoint": "10m"}
    costs = sorted(pw.simulate(JOBS, POOL, seed=seed, **options).cost for seed in (4, 5, 6))
    together = pw.simulate(JOBS, POOL, seed=4, seeds=3, **options)
    assert costs[0] < costs[2]
    assert together.comparison[0].cost == pw.SeedRange(*costs)


def test_each_configuration_is_run_with_the_shared_inputs():
    given = {"pool": POOL, 'a "group"\n': [group("xlarge")]}
    both = pw.simulate(io.StringIO(JOBS), configurations=given)
    assert both.configurations == {name: pw.simulate(JOBS, own) for name, own in given.items()}
    assert [one.autoscaler for one in both.configurations.values()] == ["karpenter", "cluster-autoscaler"]
    document = json.loads(both.to_json())
    nested = document.pop("configurations")
    assert (list(nested), nested["pool"]) == (list(given), document)


FRAMES = {
    "text": lambda frame: frame,
    "a named index": lambda frame: frame.set_index("name"),
    "a filtered index": lambda frame: frame.set_axis([7, 3]),
    "floats": lambda frame: frame.astype({"replicas": float, "gpus": "float32"}),
    "categories": lambda frame: frame.astype("category"),
    "missing values": lambda frame: frame.assign(priority=[0, None], gpu_model=pd.NA, checkpoint=pd.NaT),
    "timedeltas": lambda frame: frame.assign(duration=pd.to_timedelta(frame.duration)),
    "timestamps": lambda frame: frame.assign(submit=pd.Timestamp("2026-03-02 08:00:00.000000001")),
    "time zones": lambda frame: frame.assign(
        submit=[pd.Timestamp("2026-03-02 08:00Z"), pd.Timestamp("2026-03-02 09:00+01:00")]
    ),
    "other columns": lambda frame: frame.assign(note=['a, "b"\nc', {"k": 1}]),
}


@pytest.mark.parametrize("form", FRAMES)
def test_a_data_frame_is_a_job_table(alone, form):
    frame = FRAMES[form](pd.read_csv(io.StringIO(JOBS)))
    found = pw.simulate(frame, POOL, autoscaler="node-per-pod", boot="20m", pull=600, log=True)
    assert (found.cost, found.log.jobs) == (alone.cost, alone.log.jobs)


def test_a_frame_may_hold_lists_of_dependencies():
    frame = pd.read_csv(io.StringIO(JOBS + "last,vision,0,1h,1,2,13Gi,1\n"))
    frame["after"] = [[], None, ["short", "speech/long"]]
    assert pw.simulate(frame, POOL, autoscaler="node-per-pod", boot=0, pull=0).duration_seconds == 3 * 3600


def test_a_frame_may_hold_node_selectors():
    frame = pd.read_csv(io.StringIO(JOBS))
    frame["node_selector"] = [{"node.kubernetes.io/instance-type": "g5.2xlarge"}, {}]
    nodes = pw.simulate(frame, POOL, autoscaler="node-per-pod", log=True).log.nodes
    assert sorted(node.instance_type for node in nodes) == ["g5.2xlarge", "g5.xlarge"]


def test_a_bad_cell_of_a_frame_is_named():
    with pytest.raises(pw.InputError) as caught:
        pw.simulate(POOL, pd.read_csv(io.StringIO(JOBS.replace("2h", "long"))))
    (fault,) = caught.value.diagnostics
    assert (fault.file, fault.line, fault.field) == ("<DataFrame 2>", 3, "duration")


def test_importing_the_package_loads_neither_pandas_nor_the_simulators_types():
    code = "import sys, poolwright._cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "poolwright._plan" in loaded
    assert not {"pandas", *(f"poolwright._{name}" for name in ("simulation", "inspection", "report"))} & {
        *loaded
    }
    assert all(hasattr(pw, name) and name in dir(pw) for name in pw.__all__)
    assert not hasattr(pw, "simulat")


@pytest.mark.parametrize(
    "options",
    [
        {"autoscaler": ["karpenter"]},
        {"boot": True},
        {"seed": 1.5},
        {"seeds": "3"},
        {"configurations": [POOL]},
        {"columns": ["submit"]},
    ],
)
def test_a_wrong_type_names_its_option(options):
    with pytest.raises(TypeError, match=f"^{next(iter(options))} must"):
        pw.simulate(JOBS, POOL, **options)


def test_progress_rises_over_all_configurations_and_may_stop_the_run():
    shares = []

    def watch(progress):
        shares.extend([] if progress.done is None else [progress.done])
        if shares and shares[-1] >= 0.5:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        pw.simulate(configurations={"a": [JOBS, POOL], "b": [many_jobs(), POOL]}, seeds=20, on_progress=watch)
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] < 1


@pytest.mark.parametrize("autoscaler", AUTOSCALERS)
def test_the_command_gives_the_fields_of_the_contract(autoscaler):
    catalog = "gcp" if autoscaler == "gke" else "aws"
    done = run("simulate", "-", "--autoscaler", autoscaler, "--catalog", catalog, "-o", "json", stdin=JOBS)
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)
    assert (found["schema"], found["autoscaler"]) == ("poolwright.simulation/v1", autoscaler)
    assert found["approximate"] == (autoscaler == "gke")
    assert found["cost"] > found["floor"] > 0
    assert found["gpu_hours"]["paid"] > found["gpu_hours"]["used"] == 3
    assert found["jobs"]["submitted"] == found["jobs"]["finished"] == 2
    assert found["wait_seconds"]["p95"] >= found["wait_seconds"]["p50"] >= 180  # To boot and to pull.
    assert found["evictions"] == sum(found["evictions_by_cause"].values())


def test_the_command_maps_columns_and_fills_in_requests(alone):
    Path("trace.csv").write_text("task,came,took,cards\nshort,0,3600,1\nlong,0,7200,1\n")
    theirs = {"name": "task", "submit": "came", "duration": "took", "gpus": "cards"}
    done = run(
        *["simulate", "trace.csv", "in/pool.yaml", "--autoscaler", "node-per-pod", "-o", "json"],
        *[f"--column={ours}={name}" for ours, name in theirs.items()],
        *["--cpu-per-gpu", 2, "--memory-per-gpu", "13Gi", "--boot", "20m", "--pull", 600],
    )
    assert json.loads(done.stdout, parse_float=Decimal)["cost"] == alone.cost


def test_the_tables_of_a_small_run(alone):
    text = words(alone)
    assert "Cost: $4.02, 33.3% above the floor" in text
    assert "Floor: $3.01;" in text  # Rounded down, to stay true.
    assert "used 3.0 75.0%" in text
    assert "booting 1.0 25.0%" in text
    assert "boot 30m 30m 30m 30m" in text
    assert re.search(r"2:30:00 \S*finish\S* speech/long", text)


def test_the_table_compares_configurations_over_seeds():
    Path("jobs.csv").write_text(JOBS)
    Path("group.json").write_text(json.dumps(group("xlarge")))
    configurations = ["--configuration", "in/pool.yaml", "--configuration", "group.json"]
    chance = ["--node-failures", 0.5, "--checkpoint", "10m", "--seeds", 3]
    text = run("simulate", "jobs.csv", *configurations, "--versus", "poolwright", *chance).stdout
    table = text[text.index("Side by side") :].split("\n\n")[0]
    assert "medians over the seeds" in table
    assert re.findall(r"^ +(?!least|most)([a-z][\w./-]+)", table, re.MULTILINE) == [
        *["in/pool.yaml", "karpenter", "poolwright", "node-per-pod"],
        *["group.json", "cluster-autoscaler", "poolwright", "node-per-pod"],
    ]


def test_gke_is_called_an_approximation():
    text = words(pw.simulate(JOBS, catalog="gcp", autoscaler="gke"))
    assert text.startswith("GKE (approximate)")
    assert "gke (approximate) $" in text


def test_a_stuck_job_gives_status_1_and_a_reason():
    done = run("simulate", "-", "in/pool.yaml", stdin=TOO_LARGE)
    assert done.returncode == 1
    assert "2 of 3 finished, 1 stuck" in done.stdout
    assert re.search(r"Stuck\n +- vision/huge: .*32", done.stdout)


def test_costs_of_runs_that_finish_different_jobs_are_not_compared():
    given = {"small": group("xlarge"), "large": group("12xlarge")}
    text = words(pw.simulate(JOBS + "wide,vision,0,1h,1,2,13Gi,4\n", configurations=given))
    assert re.search(r"large cluster-autoscaler \$\S+ n/a", text)
    assert "Stuck, with small - vision/wide" in text


def test_markup_and_control_characters_stay_text():
    Path("odd.csv").write_text(TOO_LARGE.replace("huge", "[/bold]:smile:\x1b[2J"))
    Path("[red]\x1b[2J").write_text(POOL)
    args = ["simulate", "odd.csv", "--log", "--configuration", "[red]\x1b[2J"]
    for text in (run(*args).stdout, "\n".join(on_terminal(*args))):
        assert r"vision/[/bold]:smile:\x1b[2J" in text
        assert r"with [red]\x1b[2J" in text
        assert "\x1b" not in text


def test_the_example_finishes_and_fits_a_terminal():
    args = ["simulate", WEEK, "--versus", "poolwright", "--node-failures", 0.01, "--seeds", 2]
    lines = on_terminal(*args)
    assert max(map(len, lines)) <= 80
    assert "Jobs: 27 of 27 finished" in words("\n".join(lines))
    groups = run("simulate", WEEK / "jobs.csv", ROOT / "examples/node-groups", PYTHONIOENCODING="ascii")
    assert (groups.returncode, "\\u" in groups.stdout) == (0, False)


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--autoscaler", "karpentr"], r"--autoscaler:\s.*karpenter"),
        (["--versus", "poolwright,kda"], r'--versus:\s.*"kda"'),
        (["--versus", "in/pool.yaml"], "--configuration in/pool.yaml"),
        (["--boot", "soon"], r"--boot:\s.*90m"),
        (["--boot=-5"], r"--boot:\s"),
        (["--boot", "99999999999d"], r"--boot:\s"),
        (["--seeds", "0"], r"--seeds:\s"),
        (["--seed=-1"], r"--seed:\s"),
        (["--until", "0"], r"--until:\s"),
        (["--node-failures=-1"], r"--node-failures:\s"),
        (["--spot-interruptions", "1e30"], r"--spot-interruptions:\s"),
        (["--column", "submit"], "NAME=THEIRS"),
        (["--column", "sumbit=submit"], r"--column:\s.*sumbit"),
        (["--memory-per-gpu", "lots"], r"--memory-per-gpu:\s"),
        (["--configuration", "absent.yaml"], r"^absent.yaml: error\[missing-file\]"),
        (["in", "--configuration", "in/pool.yaml"], "every configuration would have it"),
    ],
)
def test_bad_usage_names_the_flag(args, expected):
    done = run("simulate", "-", *args, stdin=JOBS)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(expected, done.stderr)


def test_a_long_run_shows_its_progress_and_ctrl_c_stops_it():
    Path("many.csv").write_text(many_jobs())
    assert interrupted("simulate", "many.csv", "in/pool.yaml", "--seeds", 1000, once_shown=b"%, ")
