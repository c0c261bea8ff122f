"""`inspect`: what was read."""

from collections.abc import Mapping

from ._calls import OnProgress, read, reporter_of, translating_failures
from ._decode import decode_result
from ._inputs import Input, sources_of
from ._inspection import Inspection
from ._model import Quantity
from ._options import Catalog, table_options


def inspect(
    *inputs: Input,
    catalog: Catalog = None,
    region: str | None = None,
    spot: bool | None = None,
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    on_progress: OnProgress = None,
) -> Inspection:
    """Says what was read from the inputs, and what in them is not modelled.

    The options are as for `simulate`.

    Raises:
        InputError: If an input or the catalog cannot be used.
    """
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(sources_of(inputs), catalog, region, on_progress, spot=spot, **table)
        return decode_result(Inspection, scenario.inspect("", reporter_of(on_progress)))
