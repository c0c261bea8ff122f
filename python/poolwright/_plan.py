"""`plan` and `verify`. Like every verb, they release the GIL while they work, and Ctrl-C stops them."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from . import _core
from ._calls import OnProgress, read, reporter_of, translating_failures
from ._decode import decode_result
from ._fleet import Plan, Verification
from ._inputs import Document, Input, read_bytes, source_of, sources_of
from ._model import Quantity
from ._options import Catalog, as_number, read_options, table_options
from ._results import Asked


def plan(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    swap_gpus: bool = False,
    effort: float = 1.0,
    threads: int | None = None,
    time_limit_seconds: float | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    on_progress: OnProgress = None,
) -> Plan:
    """Chooses the cheapest nodes for the inputs' pods, and proves how near the optimum they are.

    Pods that cannot be placed are no error: see `Plan.unplaced`.
    The options for job tables are as for `simulate`.

    Args:
        inputs: Workloads, DaemonSets, pools and node classes: paths, text, dicts or typed objects.
        catalog: ``"aws"``, ``"gcp"``, ``"azure"``, ``"all"`` or the path of a price file; or several of
            these. Those of one cloud make one catalog, the later over the earlier, and `Plan.clouds` compares
            several clouds. By default, the inputs decide the cloud.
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
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        asked = Asked(sources_of(inputs), read_options(catalog, region, spot=spot, **table))
        scenario = _core.Scenario(asked.sources, asked.reading, reporter_of(on_progress), None)
        return decode_result(Plan, scenario.plan(options, reporter_of(on_progress)), _asked=asked)


def verify(
    plan: Plan | Document,
    /,
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    on_progress: OnProgress = None,
) -> Verification:
    """Rechecks a plan against the inputs, in exact arithmetic and without the planner's search.

    A wrong plan is no error: see `Verification.valid`. The options for job tables are as for `simulate`.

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
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot, **table)
        return decode_result(Verification, scenario.verify(text, options, reporter_of(on_progress)))
