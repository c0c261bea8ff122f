"""A flat table as a DataFrame, or as CSV that is safe to open in a spreadsheet."""

import csv
import dataclasses
import io
import json
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from ._extras import need
from ._records import Column

_DTYPES: dict[object, str] = {
    bool: "bool",
    bool | None: "boolean",
    int: "int64",
    int | None: "Int64",
    **dict.fromkeys((float, float | None, Decimal, Decimal | None), "float64"),
}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _plain(value: Any) -> Any:
    """Only what JSON has."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, tuple):
        return [*map(_plain, value)]
    if isinstance(value, Mapping):
        return {key: _plain(one) for key, one in value.items()}
    if dataclasses.is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return value


def frame_of(table: Mapping[str, Column]) -> Any:
    need("pandas", "to_pandas()", extra="pandas")
    import pandas

    return pandas.DataFrame(
        {
            name: pandas.Series([*map(_plain, values)], dtype=_DTYPES.get(kind))
            for name, (kind, values) in table.items()
        }
    )


def _cell(value: object) -> str:
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else json.dumps(_plain(value), ensure_ascii=False)


def csv_of(table: Mapping[str, Column]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(table)
    writer.writerows(zip(*(map(_cell, column.values) for column in table.values()), strict=True))
    return out.getvalue()
