"""`check`: what will fail or waste money."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal

from ._calls import OnProgress, read, reporter_of, translating_failures
from ._decode import decode_result
from ._inputs import Input, sources_of
from ._model import Quantity
from ._options import Catalog, as_name, as_names, as_number, table_options
from ._report import Report


def check(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    ignore: str | Iterable[str] = (),
    explain: str | None = None,
    instance_type: str | None = None,
    budget_per_hour: float | Decimal | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    on_progress: OnProgress = None,
) -> Report:
    """Finds what in the inputs will fail, waste money or end a job.

    Findings are no error: see `Report.passed`. The options for job tables are as for `simulate`.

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
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot, **table)
        document = scenario.check(json.dumps({**rules, **asked}), reporter)
        # Rules cost little beside reading, and a report that kept the scenario could not be pickled.
        sarif = scenario.check(json.dumps({**rules, "format": "sarif"}), reporter)
        return decode_result(Report, document, _sarif=sarif)
