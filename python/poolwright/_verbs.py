"""The verbs that answer for one moment. Each releases the GIL while it works, and Ctrl-C stops it."""

import json
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Literal, TypeAlias

from . import _core
from ._calls import (
    Catalog,
    OnProgress,
    as_name,
    as_names,
    as_number,
    as_text,
    read,
    read_options,
    reporter_of,
    table_options,
    translating_failures,
)
from ._decode import decode_result
from ._inputs import Document, Input, read_bytes, source_of, sources_of
from ._inspection import Inspection
from ._model import Quantity
from ._report import Report
from ._results import Asked, Plan, Verification
from ._selection import Selection

CapacityType: TypeAlias = Literal["on-demand", "spot", "reserved"]


def inspect(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
) -> Inspection:
    """Says what was read from the inputs, and what in them is not modelled.

    The options are as for `simulate`.

    Raises:
        InputError: If an input or the catalog cannot be used.
    """
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, None, spot=spot, **table)
        return decode_result(Inspection, scenario.inspect("", None))


def select(
    *inputs: Input,
    workload: str | None = None,
    cpu: Quantity | None = None,
    memory: Quantity | None = None,
    gpus: int | str | None = None,
    resources: Mapping[str, Quantity] | None = None,
    replicas: int | None = None,
    pool: str | None = None,
    gpu_models: str | Iterable[str] = (),
    gpus_per_node: int | None = None,
    gpu_memory_gb: int | str | None = None,
    arch: str | None = None,
    network_gbps: float | None = None,
    efa: bool = False,
    capacity_types: CapacityType | Iterable[CapacityType] = (),
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
) -> Selection:
    """Ranks instance types for one kind of pod, by cost per pod after every overhead.

    A pod that fits no type is no error: see `Selection.nearest_misses`.

    Args:
        inputs: Any DaemonSets, overrides, pools and workloads, as for `plan`.
        workload: The one to rank for. It may be left out if there is only one, and no request is given.
        cpu: For each pod, as are the next three. They replace the workload's own.
        memory: Such as ``"13Gi"``.
        gpus: A count, a model, or both: ``"A100:8"``, ``"TPU-v5e:4"``.
        resources: Any other requests, by name.
        replicas: The pods to house. By default the workload's, or else as many as fill each node.
        pool: Ranks only what this pool can launch, with its node class and GPU sharing.
        gpu_models: Any of these, by any of their names.
        gpus_per_node: Exactly this many.
        gpu_memory_gb: At least this on each, as its maker advertises it.
        arch: ``"amd64"`` or ``"arm64"``.
        network_gbps: At least this bandwidth.
        efa: Only types with an Elastic Fabric Adapter.
        capacity_types: By default on demand and reserved, and spot if `spot`, the pool or the pod allows it.
        catalog: See `Catalog`. Types of every cloud given are ranked together.
        region: As for `plan`.
        spot: See `capacity_types`.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    options = {
        "workload": as_name("workload", workload),
        "cpu": as_text(cpu),
        "memory": as_text(memory),
        "gpus": as_text(gpus),
        "resources": {name: as_text(amount) for name, amount in (resources or {}).items()},
        "replicas": as_number("replicas", replicas, whole=True),
        "pool": as_name("pool", pool),
        "gpu_models": as_names("gpu_models", gpu_models),
        "gpus_per_node": as_number("gpus_per_node", gpus_per_node, whole=True),
        "gpu_memory_gb": as_text(gpu_memory_gb),
        "arch": as_name("arch", arch),
        "network_gbps": as_number("network_gbps", network_gbps),
        "efa": bool(efa),
        "capacity_types": as_names("capacity_types", capacity_types),
    }
    # Inputs may name any type, so only a bare pod can do without those that have no accelerator.
    accelerated = not inputs and str(gpus or 0).strip("0 ") != ""
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, None, spot=spot, accelerated_only=accelerated)
        return decode_result(Selection, scenario.select(json.dumps(options), None))


def plan(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    swap_gpus: bool = False,
    effort: float = 1.0,
    threads: int | None = None,
    time_limit_seconds: float | None = None,
    on_progress: OnProgress = None,
) -> Plan:
    """Chooses the cheapest nodes for the inputs' pods, and proves how near the optimum they are.

    Pods that cannot be placed are no error: see `Plan.unplaced`.

    Args:
        inputs: Workloads, DaemonSets, pools and node classes: paths, text, dicts or typed objects.
        catalog: See `Catalog`. With those of several clouds, `Plan.clouds` compares them.
        region: Which to take from price files that hold several.
        spot: True lets the default pool buy spot nodes for any pod, and False lets no pool buy them.
        swap_gpus: Lets another cloud give a pod any GPU with at least as much memory as it has here.
        effort: Scales the work that the search may do. Equal effort gives an equal plan.
        threads: By default, one for each core. The plan does not depend on it.
        time_limit_seconds: Ends the search early, with a plan that may then differ from run to run.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input, the catalog or an option cannot be used.
    """
    options = json.dumps(
        {
            "swap_gpus": bool(swap_gpus),
            "effort": as_number("effort", effort),
            "threads": as_number("threads", threads, whole=True),
            "time_limit_seconds": as_number("time_limit_seconds", time_limit_seconds),
        }
    )
    with translating_failures():
        asked = Asked(sources_of(inputs), read_options(catalog, region, spot=spot))
        scenario = _core.Scenario(asked.sources, asked.reading, reporter_of(on_progress), None)
        return decode_result(Plan, scenario.plan(options, reporter_of(on_progress)), _asked=asked)


def check(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    ignore: str | Iterable[str] = (),
    explain: str | None = None,
    instance_type: str | None = None,
    budget_per_hour: float | Decimal | None = None,
    on_progress: OnProgress = None,
) -> Report:
    """Finds what in the inputs will fail, waste money or end a job.

    Findings are no error: see `Report.passed`.

    Args:
        inputs: As for `plan`.
        catalog: As for `plan`.
        region: As for `plan`.
        spot: As for `plan`.
        ignore: Ids of rules whose findings are only counted.
        explain: A workload's name. The report then says where it goes, and what each pool makes of it.
        instance_type: With `explain`, a type. The report then says why the plan does not use it.
        budget_per_hour: Dollars. It is an error if the pools can cost more, or if that cannot be told.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input or the catalog cannot be used, or a rule or workload is unknown.
    """
    rules = {
        "ignore": as_names("ignore", ignore),
        "budget_per_hour": as_number("budget_per_hour", budget_per_hour),
    }
    asked = {"explain": as_name("explain", explain), "instance_type": as_name("instance_type", instance_type)}
    reporter = reporter_of(on_progress)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot)
        document = scenario.check(json.dumps({**rules, **asked}), reporter)
        # Rules cost little beside reading, and a report that kept the scenario could not be pickled.
        sarif = scenario.check(json.dumps({**rules, "format": "sarif"}), reporter)
        return decode_result(Report, document, _sarif=sarif)


def verify(
    plan: Plan | Document,
    /,
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    on_progress: OnProgress = None,
) -> Verification:
    """Rechecks a plan against the inputs, in exact arithmetic and without the planner's search.

    A wrong plan is no error: see `Verification.valid`.

    Args:
        plan: A result of `plan`, or its JSON as a path, text, an open file or a dict.
        inputs: What the plan is meant to be for, as given to `plan`.
        catalog: As for `plan`.
        region: As for `plan`.
        spot: As for `plan`.
        on_progress: See `Progress`.

    Raises:
        InputError: If an input, the catalog or the plan's document cannot be used.
    """
    if hasattr(plan, "_manifest"):
        raise TypeError("the plan comes first: verify(plan, *inputs)")
    name, text = source_of(plan.to_json() if isinstance(plan, Plan) else plan, "<plan>")
    if text is None:
        text = read_bytes(Path(os.fsdecode(name)))
    options = json.dumps({"name": name.decode(errors="replace")})
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot)
        return decode_result(Verification, scenario.verify(text, options, reporter_of(on_progress)))
