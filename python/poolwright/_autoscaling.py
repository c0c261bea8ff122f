"""The verbs that follow an autoscaler. Each releases the GIL while it works, and Ctrl-C stops it."""

import datetime
import json
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from ._calls import OnProgress, Progress, read, reporter_of, translating_failures
from ._decision import Decision, NewNodes
from ._decode import FrozenMap, decode_result
from ._inputs import Input, sources_of
from ._model import Duration, Quantity
from ._options import (
    Catalog,
    as_name,
    as_names,
    as_number,
    as_text,
    catalog_names,
    conditions_of,
    duration_of,
    mishaps_of,
    table_options,
)
from ._simulation import Simulation
from ._times import zoned_seconds

Autoscaler: TypeAlias = Literal["karpenter", "cluster-autoscaler", "gke", "poolwright", "node-per-pod"]


def _moment(value: Any) -> str | None:
    if isinstance(value, datetime.datetime):
        value = zoned_seconds("now", value)
    if isinstance(value, bool) or not isinstance(value, (str, numbers.Real, Decimal, type(None))):
        raise TypeError(f"now must be a datetime, ISO 8601 text or seconds since 1970, not {value!r}")
    return as_text(
        math.floor(value) if isinstance(value, (float, Decimal)) and math.isfinite(value) else value
    )


def _share_of(on_progress: OnProgress, part: int, parts: int) -> OnProgress:
    """Reports one of several equal parts of the work as progress in the whole."""
    if on_progress is None:
        return None

    def report(progress: Progress) -> object:
        done = None if progress.done is None else (part + progress.done) / parts
        return on_progress(replace(progress, done=done))

    return report


def _side_by_side(runs: Mapping[str, Simulation]) -> Simulation:
    """The first, with them all. Their documents are joined as text, which keeps dollars exact."""
    first = next(iter(runs.values()))
    members = ",\n".join(f"{json.dumps(name)}: {run.to_json().rstrip()}" for name, run in runs.items())
    nested = f"\n{members}".replace("\n", "\n    ")
    document = first.to_json().removesuffix("\n}\n") + f',\n  "configurations": {{{nested}\n  }}\n}}\n'
    return replace(first, configurations=FrozenMap(runs), _json=document)


def simulate(
    *inputs: Input,
    autoscaler: Autoscaler | None = None,
    versus: Autoscaler | Iterable[Autoscaler] = (),
    configurations: Mapping[str, Input] | None = None,
    seed: int = 1,
    seeds: int = 1,
    until: Duration | None = None,
    forecast: bool | Duration = False,
    log: bool = False,
    boot: Duration | None = None,
    device_plugin: Duration | None = None,
    pull: Duration | None = None,
    checkpoint: Duration | None = None,
    spot_interruptions_per_hour: float | None = None,
    node_failures_per_hour: float | None = None,
    upgrade_every: Duration | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    threads: int | None = None,
    on_progress: OnProgress = None,
) -> Simulation:
    """Replays the inputs' jobs under an autoscaler: what they cost, and how long they wait.

    Jobs that cannot finish are no error: see `Simulation.stuck`. A duration is seconds, a timedelta, or text
    such as ``"90m"``.

    Args:
        inputs: Job tables, as CSV or DataFrames, and anything that `plan` takes. Workloads run throughout,
            and their HPAs follow any `Load`.
        autoscaler: By default, the one that the pools are for.
        versus: Other autoscalers to run on the same jobs, for `Simulation.comparison`.
        configurations: By name, more inputs, such as pools and settings. Each is simulated together with
            `inputs`. The result is of the first, and `Simulation.configurations` has them all.
        seed: For all that is left to chance.
        seeds: How many to run, counting up from `seed`. The comparison gives their range.
        until: How long the run lasts. By default, until the jobs have ended and their nodes are gone,
            and the loads have ended.
        forecast: Whether to foresee each load, and try warming replicas ahead of it; or the period with
            which loads repeat. True is a week, or a day if there are under three weeks.
        log: Whether the result lists every event, job and node.
        boot: From launch until a node is Ready; by default 2 minutes.
        device_plugin: From then until it reports its GPUs; by default no time.
        pull: For each image that is new to a node; by default a minute.
        checkpoint: How often a job saves its work, unless it says so itself; by default daily. 0 is never.
        spot_interruptions_per_hour: Of each spot node; by default none.
        node_failures_per_hour: Of each node; by default none.
        upgrade_every: How often GKE upgrades the pools that have auto-upgrade; by default never.
        columns: A table's own names for columns, by ours: ``{"submit": "start_time"}``.
        cpu_per_gpu: For a table that gives no CPUs.
        memory_per_gpu: For a table that gives no memory.
        gpus_per_pod: Takes a table's GPUs as those of the whole job, and cuts it into pods of at most this.
        catalog: As for `plan`.
        region: As for `plan`.
        spot: As for `plan`.
        threads: By default, one for each core. The result does not depend on it.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    if not isinstance(configurations, (Mapping, type(None))):
        raise TypeError("configurations must map names to inputs, as {'today': 'pools.yaml', 'new': pool}")
    options = {
        "autoscaler": as_name("autoscaler", autoscaler),
        "versus": as_names("versus", versus),
        "seeds": as_number("seeds", seeds, whole=True),
        "until": duration_of("until", until),
        "forecast": forecast if isinstance(forecast, bool) else duration_of("forecast", forecast),
        "log": bool(log),
        "threads": as_number("threads", threads, whole=True),
        **mishaps_of(spot_interruptions_per_hour, node_failures_per_hour),
        **conditions_of(seed, boot, device_plugin, pull, checkpoint, upgrade_every),
    }
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    shared, catalogs = sources_of(inputs), catalog_names(catalog)  # An iterator or a file is read once.
    with translating_failures():
        # All are read before any is run, so that a fault in the last does not wait for the others.
        scenarios = {
            str(name): read(
                shared + sources_of([own], len(shared) + 1), catalogs, region, on_progress, spot=spot, **table
            )
            for name, own in (configurations or {"": ()}).items()
        }
        runs = {}
        for part, (name, scenario) in enumerate(scenarios.items()):
            reporter = reporter_of(_share_of(on_progress, part, len(scenarios)))
            document = scenario.simulate(json.dumps(options), reporter)
            runs[name] = decode_result(Simulation, document, configurations={})
    return _side_by_side(runs) if configurations else runs[""]


def _refused(nodes: object) -> dict[str, object]:
    if not isinstance(nodes, NewNodes):
        raise TypeError(f"out_of_stock must hold entries of an action's `launch`, not {nodes!r}")
    return {
        name: getattr(nodes, name) for name in ("instance_type", "pool", "zone", "capacity_type", "count")
    }


def decide(
    *inputs: Input,
    autoscaler: Autoscaler | Literal["hpa"] | None = None,
    metrics: Mapping[str, Quantity] | None = None,
    now: datetime.datetime | str | float | None = None,
    state: Mapping[str, str] | None = None,
    out_of_stock: NewNodes | Iterable[NewNodes] = (),
    seed: int = 1,
    boot: Duration | None = None,
    device_plugin: Duration | None = None,
    pull: Duration | None = None,
    checkpoint: Duration | None = None,
    upgrade_every: Duration | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    on_progress: OnProgress = None,
) -> Decision:
    """Says what an autoscaler does next in a cluster, and why.

    Pods that it buys nothing for are no error: see `Decision.unserved`. The options that are not described
    here are as for `simulate`.

    Args:
        inputs: Nodes and pods from `kubectl`, with pools and anything else that `plan` takes.
        autoscaler: By default, the one that the pools are for. ``"hpa"`` is every HPA and KEDA ScaledObject,
            and is the default if there are `metrics`, or those and no pool or node.
        metrics: For ``"hpa"``, values by a metric's name, in place of any in the inputs:
            ``{"cpu": "85%", "queue": 120}``.
        now: A datetime with a time zone, ISO 8601 text, or seconds since 1970. By default, the system's time.
        state: That of the last decision, which makes this call one step. Without it, the autoscaler has just
            started, and is followed until it first acts.
        out_of_stock: Launches of the last decision that the cloud refused.
        seed: Breaks the ties that the real autoscaler leaves to chance.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    if not isinstance(state, (Mapping, type(None))):
        raise TypeError(f"state must be the `state` of a decision, not a {type(state).__name__}")
    if not isinstance(metrics, (Mapping, type(None))):
        raise TypeError("metrics must map names to values, as {'cpu': '85%'}")
    options = {
        "autoscaler": as_name("autoscaler", autoscaler),
        "metrics": {as_text(name): as_text(value) for name, value in (metrics or {}).items()},
        "now": _moment(now),
        "state": None if state is None else {as_text(key): as_text(value) for key, value in state.items()},
        "out_of_stock": [
            *map(_refused, [out_of_stock] if isinstance(out_of_stock, NewNodes) else out_of_stock)
        ],
        **conditions_of(seed, boot, device_plugin, pull, checkpoint, upgrade_every),
    }
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot, **table)
        return decode_result(Decision, scenario.decide(json.dumps(options), reporter_of(on_progress)))
