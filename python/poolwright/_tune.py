"""The verbs `tune` and `export`."""

import json
import time
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from decimal import Decimal
from typing import Literal

from . import _core
from ._calls import OnProgress, reporter_of, translating_failures
from ._decode import decode_result, member_text
from ._errors import InputError
from ._inputs import Input, sources_of
from ._model import Duration, Quantity
from ._options import (
    Catalog,
    as_name,
    as_number,
    conditions_of,
    duration_of,
    mishaps_of,
    read_options,
    table_options,
)
from ._results import Asked
from ._tuning import Export, Tuning

_TRIES = 3  # Of a trial whose worker is lost.
_PROGRESS_SECONDS = 0.05


def _run_trial(trial: str) -> str:
    with translating_failures():
        return _core.run_trial(trial)


def _search_on(executor: Executor, tuner: _core.Tuner, on_progress: OnProgress) -> None:
    report, start = reporter_of(on_progress), time.monotonic()
    step = json.loads(tuner.step("", report))
    while trials := step["trials"]:
        outcomes = [""] * len(trials)
        running: dict[Future[str], tuple[int, int]] = {}
        try:
            for k, trial in enumerate(trials):
                running[executor.submit(_run_trial, trial)] = k, 1
            while running:
                for future in wait(running, _PROGRESS_SECONDS, FIRST_COMPLETED).done:
                    k, tries = running.pop(future)
                    try:
                        outcomes[k] = future.result()
                    except Exception as error:  # Each executor has errors of its own.
                        if isinstance(error, InputError) or tries == _TRIES:
                            raise
                        running[executor.submit(_run_trial, trials[k])] = k, tries + 1
                if report:
                    report("simulating configurations", time.monotonic() - start, step["done"])
        finally:
            for future in running:
                future.cancel()
        step = json.loads(tuner.step(f"[{','.join(outcomes)}]", None))


def _tuning_of(document: str, asked: Asked) -> Tuning:
    more = {name: member_text(document, name) for name in ("before", "after")}
    runs = {
        name: {**json.loads(text, parse_float=Decimal), "_json": text, "configurations": {}}
        for name, text in more.items()
    }
    return decode_result(Tuning, document, **runs, _asked=asked)


def tune(
    *inputs: Input,
    autoscaler: Literal["karpenter", "cluster-autoscaler", "gke"] | None = None,
    max_pools: int = 10,
    max_wait: Duration | None = None,
    budget_per_month: float | Decimal | None = None,
    commit_discount: float | None = None,
    hold_out: float = 0.3,
    effort: float = 1.0,
    cluster: str | None = None,
    executor: Executor | None = None,
    seed: int = 1,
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
) -> Tuning:
    """Searches configurations of a stock autoscaler by simulating them, and gives the best as files.

    The arguments that are not listed here are those of `simulate`.

    Args:
        inputs: Your pools, or none; and a job table, or workloads.
        autoscaler: By default, the one that the pools, or else the cloud, are for.
        max_pools: Your own count towards it.
        max_wait: The most that the p95 wait may be. By default, what it is today; or, with a budget, any.
        budget_per_month: Dollars. With it, the aim is the least wait that it buys.
        commit_discount: What a commitment takes off a price, from 0 to 1. Without it, none is proposed.
        hold_out: The share of the jobs, the latest, that the search does not see and the result is of.
        effort: Scales the number of simulations.
        cluster: Its name, for an EC2NodeClass that has to be made.
        executor: Runs the simulations in place of this process's threads, for the same answer. Its workers
            need this version of poolwright, and any price files at the same paths.
        spot: True lets it propose spot nodes for pools that do not allow them today.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    if not isinstance(executor, (Executor, type(None))):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}")
    options = {
        "autoscaler": as_name("autoscaler", autoscaler),
        "max_pools": as_number("max_pools", max_pools, whole=True),
        "max_wait": duration_of("max_wait", max_wait),
        "cluster": as_name("cluster", cluster),
        "threads": as_number("threads", threads, whole=True),
        "budget_per_month": as_number("budget_per_month", budget_per_month),
        "commit_discount": as_number("commit_discount", commit_discount),
        "hold_out": as_number("hold_out", hold_out),
        "effort": as_number("effort", effort),
        **mishaps_of(spot_interruptions_per_hour, node_failures_per_hour),
        **conditions_of(seed, boot, device_plugin, pull, checkpoint, upgrade_every),
    }
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    reading = read_options(catalog, region, spot=spot, **table)
    with translating_failures():
        asked = Asked(sources_of(inputs), reading)
        tuner = _core.Tuner(asked.sources, reading, json.dumps(options), reporter_of(on_progress))
        if executor is not None:
            _search_on(executor, tuner, on_progress)
        return _tuning_of(tuner.finish(reporter_of(on_progress)), asked)


def export(
    *inputs: Input | Tuning,
    cluster: str | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    on_progress: OnProgress = None,
) -> Export:
    """The inputs as files to commit, in the API versions that are served today. `Export.write` writes them.

    The arguments that are not listed here are those of `simulate`.

    Args:
        inputs: Manifests and typed objects; or one `Tuning`, or its saved document.
        cluster: Its name, for an EC2NodeClass that has to be made.
        spot: As for `plan`. It changes no file, but Pulumi's components size the pools by it.

    Raises:
        InputError: If an input or an option cannot be used.
    """
    sources = sources_of(one.to_json() if isinstance(one, Tuning) else one for one in inputs)
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    reading = read_options(catalog, region, spot=spot, **table)
    options = json.dumps({"cluster": as_name("cluster", cluster)})
    with translating_failures():
        document = _core.export(sources, reading, options, reporter_of(on_progress))
    return decode_result(Export, document, _asked=Asked(sources, reading))
