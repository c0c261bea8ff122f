"""`to_pandas` and `-o csv`."""

import csv
import io
import sys

import pytest

import poolwright as pw
from poolwright._cli import main
from results import EXAMPLES, KINDS, ONE_GPU, jobs_table, result
from support import JOB, POOL, job, listed


def csv_rows(capfdbinary, *args):
    main([*map(str, args), "-o", "csv"])
    return [*csv.DictReader(io.StringIO(capfdbinary.readouterr().out.decode(), newline=""))]


def test_a_plans_nodes_have_floats_for_money_and_a_column_for_each_resource():
    nodes = result("plan").to_pandas()
    (row,) = nodes.to_dict("records")
    assert (row["instance_type"], row["count"], row["price_per_hour"]) == ("g5.xlarge", 2, 1.006)
    assert (row["pods"], row["requested.cpu"]) == ({"default/train": 1}, 2000)
    assert nodes.price_per_hour.dtype == "float64"


@pytest.mark.parametrize("kind", KINDS)
def test_each_table_that_is_offered_can_be_had(kind):
    with pytest.raises(ValueError, match="has no table 'nope'") as caught:
        result(kind).to_pandas("nope")
    for name in [None, *str(caught.value).partition("choose from ")[2].split(", ")]:
        if not (kind == "service" and name and name.startswith("log.")):
            frame = result(kind).to_pandas(name)
            assert len(frame.columns), name
            assert "Decimal" not in repr(frame.head().to_dict()), name


def test_an_empty_table_keeps_its_columns_and_their_types():
    unplaced = result("plan").to_pandas("unplaced")
    assert (len(unplaced), [*unplaced], unplaced["count"].dtype) == (
        0,
        ["workload", "count", "reason"],
        "int64",
    )


def test_a_whole_number_that_may_be_missing_stays_whole():
    jobs = pw.simulate(ONE_GPU, jobs_table("a,0,1h,1", "b,0,1h,2"), log=True).to_pandas("log.jobs")
    assert jobs.wait_seconds.dtype == "Int64"
    assert jobs.wait_seconds.isna().tolist() == [False, True]


def test_rows_of_an_inner_list_name_their_owner():
    series = result("service").to_pandas("services.series")
    assert {*series.service} == {"ml/chat"}
    assert series.ready.tolist() == [one.ready for one in result("service").services[0].series]
    launch = result("decision").to_pandas("actions.launch")
    assert launch[["action", "instance_type"]].to_numpy().tolist() == [[0, "g5.xlarge"]]


def test_configurations_are_stacked():
    groups = {
        size: pw.NodeGroup(size, instance_type=f"g5.{size}", max_nodes=1) for size in ("xlarge", "4xlarge")
    }
    runs = pw.simulate(jobs_table("a,0,1h,1"), configurations=groups)
    assert runs.to_pandas("cost_by_pool").to_numpy().tolist() == [
        [size, size, float(runs.configurations[size].cost)] for size in groups
    ]
    assert runs.to_pandas().configuration.unique().tolist() == [*groups]


def test_the_main_table_is_the_one_that_answers_the_question():
    assert pw.decide(EXAMPLES / "serving", autoscaler="hpa").to_pandas().name.tolist() == ["ml/chat"]
    assert pw.check(POOL, JOB, explain="train").to_pandas().fits.tolist() == [True]
    assert result("usage").to_pandas().columns[0] == "name"


def test_errors_say_what_to_do(monkeypatch):
    with pytest.raises(ValueError, match="log=True"):
        result("service").to_pandas("log.jobs")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"poolwright\[pandas\]"):
        result("plan").to_pandas()


def test_csv_has_exact_money_and_needs_no_pandas(folder, capfdbinary, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    (row,) = csv_rows(capfdbinary, "plan", "in")
    assert (row["count"], row["price_per_hour"], row["zone"], row["minimum"]) == ("2", "1.006", "", "false")
    assert row["pods"] == '{"default/train": 1}'


def test_text_that_a_spreadsheet_would_run_stays_text(tmp_path, capfdbinary):
    namespaces = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", 'a,"=b"\n=c']
    manifests = [job("=w", cpu=1) for _ in namespaces]
    for manifest, namespace in zip(manifests, namespaces, strict=True):
        manifest["metadata"]["namespace"] = namespace
    (tmp_path / "in.json").write_text(listed(*manifests))
    names = {row["name"] for row in csv_rows(capfdbinary, "inspect", tmp_path)}
    assert names == {*(f"'{one}/=w" for one in namespaces[:-1]), f"{namespaces[-1]}/=w"}


def test_a_negative_number_stays_a_number(capfdbinary):
    (row,) = csv_rows(capfdbinary, "decide", EXAMPLES / "cluster")
    assert row["change_per_hour"] == "-4.666"
