"""`plot`. Each test reads its figures back from what was drawn."""

import sys

import matplotlib as mpl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import poolwright as pw
from poolwright._cost_plots import Point, frontier
from results import EXAMPLES, ODD_NAMES, ONE_GPU, jobs_table, result
from support import JOB, POOL

mpl.use("agg")


@pytest.fixture
def ax():
    return Figure((9, 4), layout="constrained").add_subplot()


def notes(ax):
    return [one.get_text().replace(r"\$", "$") for one in ax.texts]


def legend(ax):
    return [one.get_text().replace(r"\$", "$") for one in ax.get_legend().texts]


def area(band):
    """In its unit x hours, on an axis of dates."""
    values, edges, baseline = band.get_data()
    return 24 * sum((values - baseline) * (edges[1:] - edges[:-1]))


def test_with_no_arguments_all_pictures_go_on_one_figure_of_pyplot():
    axes = result("service").plot()
    assert [*axes] == ["cost", "nodes", "queue", "gpus", "replicas"]
    assert len(pyplot.get_fignums()) == 1
    pyplot.close()


def test_a_given_axes_or_figure_is_used_and_nothing_else_is_touched(ax):
    settings, figure = dict(mpl.rcParams), Figure()
    assert result("plan").plot(ax=ax) is ax
    assert ax.get_title("left") == "How full the nodes are"
    assert [*result("usage").plot(figure=figure).values()] == figure.axes
    assert (pyplot.get_fignums(), dict(mpl.rcParams)) == ([], settings)


def test_cost_is_split_at_the_floor(ax):
    result("plan").plot("cost", ax=ax)
    needed, excess = ([bar.get_width() for bar in bars] for bars in ax.containers)
    assert (needed, excess) == ([2.012] * 3, [0, pytest.approx(5.672 - 2.012), 0])
    assert notes(ax) == ["$2.01 (at the floor)", "$5.67 (+181.9%)", "$2.01 (at the floor)"]


def test_a_baseline_that_places_other_pods_is_not_set_against_the_floor(ax):
    limited = POOL.replace("spec:\n", "spec:\n  limits: {nvidia.com/gpu: 1}\n", 1)
    pw.plan(limited, JOB).plot("cost", ax=ax)
    assert notes(ax) == ["$1.01 (1 pod unplaced)", "$1.01 (1 pod unplaced)", "$2.01 (other pods)"]
    assert len(ax.collections[0].get_segments()) == 1


def test_packing_shows_what_each_node_has_and_holds(ax):
    result("plan").plot("packing", ax=ax)
    assert notes(ax) == ["1 of 1", "2 of 3.9", "13Gi of 14Gi", "$2.01/h"]
    assert [bar.get_width() for bar in ax.patches][1::2] == pytest.approx([1, 2 / 3.92, 13 / 14], abs=0.02)


def test_a_large_plan_is_summed_up_with_no_node_left_out(ax):
    sizes = [
        f"{family}.{size}"
        for family in ("m5", "c5", "r5", "m6i")
        for size in ("large", "xlarge", "2xlarge", "4xlarge")
    ]
    selectors = [{"node.kubernetes.io/instance-type": size} for size in sizes]
    plan = pw.plan(pw.Workload(f"w{k}", cpu=1, node_selector=one) for k, one in enumerate(selectors))
    labels = [one.get_text() for one in plan.plot("packing", ax=ax).get_yticklabels()]
    assert (len(labels), labels[-1]) == (12, "5 of 5 other types\n5 pods")


def test_a_running_cluster_is_set_against_its_repacking(ax):
    plan = pw.plan(EXAMPLES / "cluster")
    assert notes(plan.plot("cluster", ax=ax))[0].startswith(f"${plan.cluster.cost_per_hour:.2f} (+")


def test_a_candidates_parts_sum_to_its_cost_per_pod(ax):
    result("selection").plot(ax=ax)
    ends = [bar.get_x() + bar.get_width() for bar in ax.containers[-1]]
    assert ends == pytest.approx(
        [float(one.cost_per_pod_hour) for one in result("selection").candidates[:12]]
    )


def test_the_area_of_a_runs_gpus_is_the_hours_paid_for(ax):
    run = result("simulation")
    assert sum(map(area, run.plot("gpus", ax=ax).patches)) == pytest.approx(run.gpu_hours.paid, rel=1e-3)


def test_the_areas_of_gpu_use_are_the_reports_hours(ax):
    busy, spare, idle, free = map(area, result("usage").plot("gpus", ax=ax).patches)
    total = result("usage").total
    assert (busy, free) == pytest.approx((total.busy_gpu_hours, total.unallocated_gpu_hours), rel=1e-3)
    assert idle == pytest.approx(total.idle_gpu_hours, rel=0.05)  # An idle GPU may be up to 5% busy.
    assert busy + spare + idle + free == pytest.approx(total.gpu_hours)


def test_replicas_and_their_load_share_a_legend(ax):
    assert legend(result("service").plot("replicas", ax=ax))[::2] == ["Ready", "Load, in busy GPUs"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pw.plan(pw.NodeGroup("idle", instance_type="m5.large", min_nodes=1, max_nodes=1)),
        lambda: pw.simulate(ONE_GPU, jobs_table("huge,0,1h,2")),
        lambda: pw.simulate(POOL, jobs_table("brief,0,1,1"), until=1),
        lambda: pw.usage("gpu,utilization_percent\n0,50\n"),
    ],
    ids=["no pods", "no nodes", "one second", "one reading"],
)
def test_results_with_next_to_nothing_in_them_draw_without_a_warning(make):
    assert "</html>" in make().to_html()


@pytest.mark.parametrize("parse_math", [True, False])
def test_names_are_not_taken_for_tex(parse_math, tmp_path):
    with mpl.rc_context({"svg.fonttype": "none", "text.parse_math": parse_math}):
        figure = Figure()
        result("odd names").plot("packing", figure=figure)
        figure.savefig(tmp_path / "plot.svg")
    assert r"default/$\nope$<" in (tmp_path / "plot.svg").read_text()


def test_errors_say_what_to_do(ax, monkeypatch):
    with pytest.raises(ValueError, match="no picture 'nope'; choose from packing, cost"):
        result("plan").plot("nope")
    with pytest.raises(ValueError, match="this Report has nothing to plot"):
        result("report").plot()
    with pytest.raises(ValueError, match="not both"):
        result("plan").plot(ax=ax, figure=ax.figure)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"poolwright\[plot\]"):
        result("plan").plot()


def test_the_frontier_joins_the_points_that_nothing_beats(ax):
    points = [
        Point(150, 300, ODD_NAMES[2]),
        Point(110, 240, "_best"),
        Point(130, 60, "warm"),
        Point(110, 600),
    ]
    frontier(points, current=0, recommended=1, floor=100).draw(ax)
    ax.figure.draw_without_rendering()
    drawn = [line.get_xydata().tolist() for line in ax.lines[:4]]
    assert drawn == [[[1, 130], [4, 110]], [[5, 150], [10, 110]], [[5, 150]], [[4, 110]]]
    assert legend(ax) == ["Frontier", "Others tried", "Current", "Recommended", "Floor, $100.00"]
    assert notes(ax) == ["$\\nope$\n$150.00, p95 5m", "_best\n$110.00, p95 4m", "warm"]


def test_a_frontier_may_be_one_point(ax):
    frontier([Point(5, 0)], current=0, recommended=0).draw(ax)
    ax.figure.draw_without_rendering()
    assert notes(ax) == ["Recommended\n$5.00, p95 0s"]
