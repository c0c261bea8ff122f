"""The tables of workloads under a load."""

import datetime
from collections.abc import Iterator

from ._layout import Row, Section
from ._load import EARLIEST_DATE
from ._pictures import Picture, roughly
from ._services import Forecast, ServiceRun
from ._simulation import Simulation
from ._words import bullets, counted, prose, span

_MOST_SERVICES = 8
_MOST_STEPS = 48
_DAY = 86_400
_UNITS = {"cpu": ("cores", "core-seconds"), "gpu": ("GPUs", "GPU-seconds"), "queue": ("a second", "items")}


def _share(seconds: float, whole: int) -> str:
    return f"{span(seconds)} ({seconds / whole:.1%})" if seconds else "never"


def _replicas(service: ServiceRun) -> str:
    if service.scaler is None:
        return f"{service.max_replicas:,}, fixed"
    return (
        f"{service.min_replicas:,} to {service.max_replicas:,}, {service.mean_replicas:,.1f} on average; "
        f"scaled up {counted(service.scale_ups, 'time')} and down {service.scale_downs:,}"
    )


def _backlog(service: ServiceRun, whole: int) -> str:
    unit = _UNITS[service.load][1]
    parts = [_share(service.seconds_backlogged, whole)]
    if service.peak_backlog:
        delay = service.mean_delay_seconds
        parts.append(f"at most {roughly(service.peak_backlog)} {unit}")
        parts.append(f"work waited {span(delay) if delay >= 1 else 'under a second'} on average")
    if service.final_backlog:
        parts.append(f"{roughly(service.final_backlog)} still waited at the end")
    if service.dropped:
        parts.append(f"{roughly(service.dropped)} {unit} were dropped")
    return "; ".join(parts)


def _service(service: ServiceRun, whole: int) -> Section:
    rows = [prose("Replicas:", _replicas(service))]
    if service.scaler is not None:
        rows.append(prose("Over target:", _share(service.seconds_over_target, whole)))
    if service.seconds_at_maximum:
        rows.append(prose("At maximum:", _share(service.seconds_at_maximum, whole)))
    if service.seconds_held_back:
        rows.append(
            prose("Held back:", f"{_share(service.seconds_held_back, whole)}: {service.held_back_by}")
        )
    rows.append(prose("Backlog:", _backlog(service, whole)))
    rows.append(prose("Cost:", f"${service.cost:,.2f}, as its pods' share of their nodes"))
    return Section(f"{service.name}, under a {service.load} load", rows)


def _course(service: ServiceRun, picture: Picture) -> Section:
    unit = _UNITS[service.load][0]
    rows = [
        *picture.line("Load", "load", show=lambda value: f"{roughly(value)} {unit}"),
        *picture.line("Replicas", "replicas"),
        *picture.line("Ready", "ready", "replicas"),
        *picture.line("Backlog", "backlog"),
    ]
    return Section(f"{service.name} over time ({picture.legend})", rows)


def _forecast(service: ServiceRun, forecast: Forecast) -> Section:
    unit = _UNITS[service.load][0]
    verdict = "" if forecast.error < forecast.naive_error else ", which is no worse"
    rows = [
        prose(
            "Held out:",
            f"the last {span(forecast.held_out_seconds)}, at {forecast.mean_load:.3g} {unit} on average",
        ),
        prose(
            "Mean error:",
            f"{forecast.error:.3g}, against {forecast.naive_error:.3g} for "
            f'"the same as {span(forecast.period_seconds)} ago"{verdict}',
        ),
    ]
    if trial := forecast.trial:
        cost = "more" if trial.extra_cost >= 0 else "less"
        rows.append(
            prose(
                "With warming:",
                f"that time costs ${abs(trial.extra_cost):,.2f} {cost}, is over target for "
                f"{span(trial.seconds_over_target_warmed)} in place of {span(trial.seconds_over_target)}, and has a backlog for "
                f"{span(trial.seconds_backlogged_warmed)} in place of {span(trial.seconds_backlogged)}",
            )
        )
    return Section(f"Forecast for {service.name}", rows)


def _schedule(run: Simulation, forecast: Forecast) -> Section:
    dated = run.start_seconds >= EARLIEST_DATE

    def when(seconds: int) -> str:
        if dated:
            moment = datetime.datetime.fromtimestamp(0, datetime.timezone.utc) + datetime.timedelta(
                seconds=run.start_seconds + seconds
            )
            return moment.strftime("%a %H:%M" if forecast.period_seconds > _DAY else "%H:%M")
        within = seconds % forecast.period_seconds
        return f"{within // 3600}:{within // 60 % 60:02}"

    rows: list[Row] = [
        ([when(step.seconds), f"{step.replicas:,}", "" if step.nodes is None else f"{step.nodes:,}"], [])
        for step in forecast.schedule[:_MOST_STEPS]
    ]
    if len(forecast.schedule) > _MOST_STEPS:
        rows.append((["...", "", ""], ["see", "-o", "json"]))
    nodes = f">{forecast.instance_type} nodes" if forecast.instance_type else ">Nodes"
    title = f"Keep warm in the next {span(forecast.period_seconds)} (each rise is {span(forecast.lead_seconds)} early)"
    return Section(title, rows, ["From (UTC)" if dated else "Into the period", ">Replicas", nodes, ""])


def service_sections(run: Simulation, width: int, *, ascii_only: bool) -> Iterator[Section]:
    for service in run.services[:_MOST_SERVICES]:
        yield _service(service, run.duration_seconds)
        if len(service.series) > 1:
            yield _course(service, Picture(service.series, width - 6, ascii_only=ascii_only))
        if service.forecast:
            yield _forecast(service, service.forecast)
            yield _schedule(run, service.forecast)
    rest = [
        f"{one.name}: {_replicas(one)}; over target {_share(one.seconds_over_target, run.duration_seconds)}"
        for one in run.services[_MOST_SERVICES:]
    ]
    yield bullets("Other workloads under a load (-o json gives each in full)", rest)
