"""The pictures of `simulate` and `usage`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._cost_plots import Bar, against_floor
from ._drawing import (
    AMBER,
    BLUE,
    GREY,
    MOST_BARS,
    Plot,
    count_axis,
    height_of,
    ink,
    label_rows,
    note_rows,
    short,
    time_axis,
)
from ._services import ServiceRun
from ._simulation import Simulation
from ._utilization import Usage, UsageFigures
from ._words import autoscaler_title, counted, span

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEIGHT = 2.4
_MOST_SERVICES = 8
_LOADS = {"cpu": "Load, in cores", "gpu": "Load, in busy GPUs", "queue": "Load, in items a second"}


@dataclass(frozen=True, slots=True)
class _Layer:
    label: str
    values: Sequence[float]
    colour: str | None = None  #: Of a band. A line has that of text.
    opacity: float = 1


@dataclass(frozen=True, slots=True)
class _Course:
    """Times between which the values of layers are means."""

    edges: Sequence[float]  #: Seconds after `start`.
    start: float

    def plot(
        self, title: str, unit: str, *bands: _Layer, line: _Layer | None = None, line_apart: bool = False
    ) -> Plot:
        """A band reaches from the one before it up to its values. A line apart has an axis of its own."""

        def content(ax: "Axes") -> None:
            places = time_axis(ax, self.edges, self.start)
            ax.set_xlabel(f"{ax.get_xlabel()}; means over {span(self.edges[1] - self.edges[0])}")
            top = [0.0] * (len(places) - 1)
            for band in bands:
                bottom, top = top, [*map(max, top, band.values)]
                style: dict[str, Any] = {"color": band.colour, "alpha": band.opacity, "linewidth": 0}
                ax.stairs(top, places, baseline=bottom, fill=True, label=band.label, **style)
            count_axis(ax, unit, max([*top, *(line.values if line and not line_apart else ())]))
            if line:
                own: Any = ax.twinx() if line_apart else ax
                own.stairs(line.values, places, baseline=None, color=ink())
                ax.plot([], [], color=ink(), linewidth=1, label=line.label)  # For the one legend.
                if line_apart:
                    own.spines[["top", "left", "bottom"]].set_visible(False)
                    own.grid(False)
                    count_axis(own, line.label, max(line.values))

        return Plot(title, _HEIGHT, content)


def _course(run: Simulation, samples: Sequence[Any]) -> _Course:
    end = max(run.duration_seconds, samples[-1].seconds + 1)
    return _Course([*(sample.seconds for sample in samples), end], run.start_seconds)


def _bars(run: Simulation) -> Iterator[Bar]:
    """A floor is that of its configuration's first run, and holds for others that finish as many jobs."""
    for name, one in (run.configurations or {"": run}).items():
        for runs in one.comparison:
            title = autoscaler_title(runs.autoscaler, approximate=runs.approximate)
            finished = runs.finished.median
            yield Bar(
                f"{short(name)}\n{title}" if name else title,
                float(runs.cost.median),
                float(one.floor) if finished == one.jobs.finished else None,
                "" if finished == run.jobs.finished else f"{counted(finished, 'job')} finished",
                (float(runs.cost.min), float(runs.cost.max)),
            )


def _replicas(run: Simulation, service: ServiceRun) -> Plot:
    series = service.series
    return _course(run, series).plot(
        f"Replicas of {short(service.name)} against its load",
        "Replicas",
        _Layer("Ready", [one.ready for one in series], BLUE, 0.6),
        _Layer("Asked for, and not ready", [one.replicas for one in series], AMBER),
        line=_Layer(_LOADS[service.load], [one.load for one in series]),
        line_apart=True,
    )


def _over_time(run: Simulation) -> Iterator[tuple[str, Plot]]:
    series, course = run.series, _course(run, run.series)
    under = f" under {autoscaler_title(run.autoscaler, approximate=run.approximate)}"
    under += "".join(f", with {short(name)}" for name in [*run.configurations][:1])
    yield "nodes", course.plot(f"Nodes{under}", "Nodes", _Layer("", [one.nodes for one in series], BLUE))
    pods = _Layer("Pods Pending", [one.pods_pending for one in series], AMBER)
    jobs = _Layer("Jobs waiting", [one.jobs_waiting for one in series]) if run.jobs.submitted else None
    yield "queue", course.plot(f"The queue{under}", "Waiting", pods, line=jobs)
    if any(one.gpus for one in series):
        running = _Layer("Running", [one.gpus_running for one in series], BLUE)
        paid = _Layer("Paid for, and not running", [one.gpus for one in series], AMBER)
        yield "gpus", course.plot(f"GPUs{under}", "GPUs", running, paid)


def simulation_plots(run: Simulation) -> Iterator[tuple[str, Plot]]:
    bars = [*_bars(run)]
    if any(bar.cost for bar in bars):
        yield "cost", against_floor("Cost against the floor", "Cost of the whole run", bars)
    if run.series:
        yield from _over_time(run)
    for service in run.services[:_MOST_SERVICES]:
        if service.series:
            yield "replicas" + f":{service.name}" * (len(run.services) > 1), _replicas(run, service)


def _idleness(one: UsageFigures) -> str:
    if not one.idle_gpu_hours:
        return ""
    cost = "" if one.idle_cost is None else f", ${one.idle_cost:,.2f}{'+' * bool(one.unpriced_gpu_hours)}"
    return f"{one.idle_gpu_hours:,.1f} GPU-h idle{cost}"


def _utilization(usage: Usage) -> Plot:
    named: list[tuple[str, UsageFigures]] = [(one.name, one) for one in usage.workloads]
    for gpu in () if named else usage.gpus:
        name = f"{gpu.node}/{gpu.index}" if gpu.node and gpu.index else gpu.uuid
        named.append((name + f" #{gpu.mig_id}" * bool(gpu.mig_id), gpu))
    named.sort(key=lambda x: (-(x[1].idle_cost or 0), -(x[1].idle_gpu_hours or 0), x[1].mean_utilization))
    shown = [one for _, one in named[:MOST_BARS]]

    def content(ax: "Axes") -> None:
        rows = range(len(shown))
        ax.barh(rows, 1, 0.62, color=GREY, alpha=0.16, linewidth=0)
        ax.barh(rows, [one.mean_utilization for one in shown], 0.62, color=BLUE, label="Mean")
        peaks = [one.p95_utilization for one in shown]
        ax.vlines(
            peaks, [k - 0.31 for k in rows], [k + 0.31 for k in rows], ink(), label="p95", clip_on=False
        )
        ax.set_xlim(0, 1)
        ax.xaxis.set_major_formatter("{x:.0%}")
        ax.set_xlabel("Utilisation")
        label_rows(ax, [short(name) for name, _ in named[:MOST_BARS]])
        note_rows(ax, [*map(_idleness, shown)])

    more = f": the {len(shown)} most idle of {len(named):,}" * (len(shown) < len(named))
    return Plot(
        f"How busy each {'workload' if usage.workloads else 'GPU'} was{more}", height_of(len(shown)), content
    )


def _gpu_use(usage: Usage) -> Plot:
    series, start = usage.series, usage.series[0].time_seconds
    bands = [_Layer("Busy", [one.busy for one in series], BLUE)]
    if usage.workloads:
        bands.append(
            _Layer("In use, with time to spare", [one.allocated - one.idle for one in series], BLUE, 0.35)
        )
        bands.append(_Layer("Held by a pod, and idle", [one.allocated for one in series], AMBER))
    rest = "Held by none" if usage.workloads else "Not busy"
    bands.append(_Layer(rest, [one.observed for one in series], GREY, 0.3))
    edges = [one.time_seconds - start for one in series]
    return _Course([*edges, edges[-1] + edges[1]], start).plot("GPU use over time", "GPUs", *bands)


def usage_plots(usage: Usage) -> Iterator[tuple[str, Plot]]:
    if len(usage.series) > 1:
        yield "gpus", _gpu_use(usage)
    if usage.gpus:
        yield "utilization", _utilization(usage)
