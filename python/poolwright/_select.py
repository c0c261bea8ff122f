"""`select`: instance types for one pod."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

from ._calls import OnProgress, read, reporter_of, translating_failures
from ._decode import decode_result
from ._inputs import Input, sources_of
from ._model import Quantity
from ._options import Catalog, as_name, as_names, as_number, as_text, table_options
from ._selection import Selection

CapacityType: TypeAlias = Literal["on-demand", "spot", "reserved"]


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
    columns: Mapping[str, str] | None = None,
    cpu_per_gpu: Quantity | None = None,
    memory_per_gpu: Quantity | None = None,
    gpus_per_pod: int | None = None,
    on_progress: OnProgress = None,
) -> Selection:
    """Ranks instance types for one kind of pod, by cost per pod after every overhead.

    A pod that fits no type is no error: see `Selection.nearest_misses`.
    The options for job tables are as for `simulate`.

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
        catalog: As for `plan`. Types of every cloud given are ranked together.
        region: As for `plan`.
        spot: See `capacity_types`.
        on_progress: See `Progress`.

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
    table = table_options(columns, cpu_per_gpu, memory_per_gpu, gpus_per_pod)
    with translating_failures():
        scenario = read(
            sources_of(inputs),
            catalog,
            region,
            on_progress,
            spot=spot,
            _accelerated_only=accelerated,
            **table,
        )
        return decode_result(Selection, scenario.select(json.dumps(options), reporter_of(on_progress)))
