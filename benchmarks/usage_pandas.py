"""The figures of `poolwright usage`, from a range reply of DCGM_FI_DEV_GPU_UTIL, by json and pandas.

It is written to be quick and small. Each series becomes an array as soon as it is parsed, so that the samples
are never all Python objects, and labels are grouped as integers. Points are evenly spaced and a gap has none,
so plain means and percentiles are weighted by time.
"""

import gc
import json
import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_IDLE_BELOW = 0.05
_PERCENTILES = {"p50_utilization": 0.5, "p95_utilization": 0.95, "p99_utilization": 0.99}
_GROUPS = {"gpus": "uuid", "workloads": "workload", "namespaces": "namespace", "nodes": "node"}


def _packed(found: dict[str, Any]) -> dict[str, Any]:
    if samples := found.get("values"):
        found["step"] = samples[1][0] - samples[0][0] if len(samples) > 1 else np.nan
        found["values"] = np.array([value for _, value in samples], dtype=np.float32)
    return found


def _names(labels: dict[str, str]) -> dict[str, str | None]:
    namespace, pod = labels.get("exported_namespace"), labels.get("exported_pod")
    workload = pod and f"{namespace}/{re.sub(r'-[0-9]+$', '', pod)}"
    return {"uuid": labels["UUID"], "workload": workload, "namespace": namespace, "node": labels["Hostname"]}


def figures(path: Path) -> dict[str, Any]:
    series = json.loads(path.read_text(), object_hook=_packed)["data"]["result"]
    names = pd.DataFrame([_names(one["metric"]) for one in series])
    sizes = [len(one["values"]) for one in series]
    hours_each = np.nanmin([one["step"] for one in series]) / 3600
    used = np.concatenate([one.pop("values") for one in series]) / 100
    is_allocated = np.repeat(names["workload"].notna().to_numpy(), sizes)
    samples = pd.DataFrame({"used": used, "idle": is_allocated & (used < _IDLE_BELOW)})

    found = {}
    for group, name in _GROUPS.items():
        column = pd.Categorical(names[name])
        keys = pd.Categorical.from_codes(np.repeat(column.codes, sizes), column.categories)
        grouped = samples.groupby(keys, observed=True)
        table = grouped["used"].quantile(list(_PERCENTILES.values())).unstack()
        table.columns = list(_PERCENTILES)
        table["mean_utilization"] = grouped["used"].mean()
        table["hours"] = grouped["used"].count() * hours_each
        table["idle_hours"] = grouped["idle"].sum() * hours_each
        found[group] = table.reset_index(names=name).to_dict("records")
    return found


if __name__ == "__main__":
    gc.disable()  # Nothing here makes cycles, and the search for them slows the parser.
    json.dump(figures(Path(sys.argv[1])), sys.stdout)
