"""Puts options into JSON. The library checks their values."""

import datetime
import json
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from ._errors import refusal
from ._model import Duration, Quantity

Catalog: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


def as_number(option: str, value: Any, *, whole: bool = False) -> float | None:
    """Any kind of number, as one that JSON can carry. The library checks its range."""
    if value is None:
        return None
    if not isinstance(value, numbers.Integral if whole else (numbers.Real, Decimal)):
        raise TypeError(f"{option} must be a {'whole ' * whole}number, not {value!r}")
    if value != value:
        raise refusal("bad-option", "this is not a number", "give one, or leave it out", field=option)
    huge = 10**9
    bounded: Any = max(-huge, min(value, huge))
    return int(bounded) if whole else float(bounded)


def as_name(option: str, value: object) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise TypeError(f"{option} must be a string, not {value!r}")
    if not value:
        raise refusal("bad-option", "this is empty", "give a name, or leave it out", field=option)
    return value.encode(errors="replace").decode()


def as_names(option: str, values: str | Iterable[str]) -> list[str | None]:
    return [as_name(option, one) for one in ([values] if isinstance(values, str) else values)]


def as_text(value: object) -> str | None:
    """A number or a quantity, for the library to read and check."""
    return None if value is None else str(value).encode(errors="replace").decode()


def as_columns(columns: Mapping[str, object] | None, example: str) -> dict[str | None, str | None]:
    if not isinstance(columns, (Mapping, type(None))):
        raise TypeError(f"columns must map our names to the table's, as {example}, not {columns!r}")
    return {as_text(ours): as_text(theirs) for ours, theirs in (columns or {}).items()}


def duration_of(option: str, value: Any) -> str | None:
    """As text, for the library to read and check."""
    if isinstance(value, datetime.timedelta):
        value = value.total_seconds()
    if isinstance(value, bool) or not isinstance(value, (str, numbers.Real, Decimal, type(None))):
        raise TypeError(f'{option} must be seconds, a timedelta or text such as "90m", not {value!r}')
    if isinstance(value, (str, type(None))) or not math.isfinite(value):
        return as_text(value)
    return str(round(value))


def path_name(option: str, path: str | bytes | os.PathLike[str]) -> str:
    try:
        return os.fsencode(path).decode()
    except UnicodeError:
        raise refusal("bad-option", "this path is not UTF-8", "rename the file", field=option) from None


def catalog_names(catalog: Catalog) -> list[str]:
    several = [catalog] if isinstance(catalog, (str, bytes, os.PathLike)) else catalog
    return [] if several is None else [path_name("catalog", one) for one in several]


def read_options(catalog: Catalog, region: str | None, **more: object) -> str:
    return json.dumps({"catalog": catalog_names(catalog), "region": as_name("region", region), **more})


def table_options(
    columns: Mapping[str, str] | None,
    cpu_per_gpu: Quantity | None,
    memory_per_gpu: Quantity | None,
    gpus_per_pod: int | None,
) -> dict[str, object]:
    return {
        "columns": as_columns(columns, "{'submit': 'start'}"),
        "cpu_per_gpu": as_text(cpu_per_gpu),
        "memory_per_gpu": as_text(memory_per_gpu),
        "gpus_per_pod": as_number("gpus_per_pod", gpus_per_pod, whole=True),
    }


def conditions_of(
    seed: object,
    boot: Duration | None,
    device_plugin: Duration | None,
    pull: Duration | None,
    checkpoint: Duration | None,
    upgrade_every: Duration | None,
) -> dict[str, object]:
    if not isinstance(seed, numbers.Integral):
        raise TypeError(f"seed must be a whole number, not {seed!r}")
    return {
        "seed": int(seed),
        "boot": duration_of("boot", boot),
        "device_plugin": duration_of("device_plugin", device_plugin),
        "pull": duration_of("pull", pull),
        "checkpoint": duration_of("checkpoint", checkpoint),
        "upgrade_every": duration_of("upgrade_every", upgrade_every),
    }


def mishaps_of(spot_interruptions: float | None, node_failures: float | None) -> dict[str, object]:
    rates = {"spot_interruptions_per_hour": spot_interruptions, "node_failures_per_hour": node_failures}
    return {option: as_number(option, rate) for option, rate in rates.items()}
