"""Writes a made-up range reply of DCGM_FI_DEV_GPU_UTIL, as Prometheus gives it for dcgm-exporter's chart.

Each node has eight GPUs, whose pods come and go. A change of pod starts a new series. One spell in ten has
a gap, in which the exporter was not scraped.
"""

import json
import operator
import random
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

STEP = 30
_START = 1_772_323_200  # 2026-03-01T00:00:00Z
_GPUS_PER_NODE = 8
_MODELS = ("NVIDIA A100-SXM4-80GB", "NVIDIA H100 80GB HBM3", "NVIDIA A10G")
_NAMESPACES = ("research", "speech", "vision", "ranking", "platform", "notebooks")
#: The readings, in percent, from which each kind of pod draws. The last kind is a GPU with no pod.
_READINGS = {
    "train": [*range(85, 101), *[100] * 15, 0],
    "serve": [*range(5, 70)],
    "notebook": [*[0] * 180, *range(1, 100, 5)],
    "": [0],
}
_SHARES = (5, 2, 1, 2)


def _labels(gpu: int, rng: random.Random) -> dict[str, str]:
    node, index = divmod(gpu, _GPUS_PER_NODE)
    address = f"10.0.{node // 250}.{node % 250 + 1}"
    return {
        "__name__": "DCGM_FI_DEV_GPU_UTIL",
        "DCGM_FI_DRIVER_VERSION": "570.133.20",
        "Hostname": f"ip-{address.replace('.', '-')}.ec2.internal",
        "UUID": f"GPU-{uuid.UUID(int=rng.getrandbits(128))}",
        "container": "exporter",
        "device": f"nvidia{index}",
        "endpoint": "metrics",
        "gpu": str(index),
        "instance": f"{address}:9400",
        "job": "dcgm-exporter",
        "modelName": _MODELS[node % len(_MODELS)],
        "namespace": "gpu-operator",
        "pci_bus_id": f"00000000:{index + 1}0:1C.0",
        "pod": f"dcgm-exporter-{node:05d}",
        "service": "dcgm-exporter",
    }


def _series(gpus: int, points: int, rng: random.Random) -> Iterator[str]:
    # Joining ready-made halves of each sample is several times quicker than json.dumps.
    times = [f'[{_START + point * STEP},"' for point in range(points)]
    readings = {kind: [f'{percent}"]' for percent in percents] for kind, percents in _READINGS.items()}
    for gpu in range(gpus):
        own = _labels(gpu, rng)
        spells: dict[str, list[str]] = {}  # The spells with no pod have the same labels, so are one series.
        point = 0
        while point < points:
            spell = times[point : point + rng.randint(120, 5760)]  # An hour to two days.
            point += len(spell)
            if rng.random() < 0.1:
                gap = rng.randint(1, len(spell))
                del spell[gap : gap + rng.randint(20, 240)]
            [kind] = rng.choices(list(readings), _SHARES)
            labels = dict(own)
            if kind:
                labels["exported_container"] = "main"
                labels["exported_namespace"] = rng.choice(_NAMESPACES)
                labels["exported_pod"] = f"{kind}-{rng.choice('abcdefghijklmnopqrst')}-{gpu}"
            samples = spells.setdefault(json.dumps(labels, sort_keys=True, separators=(",", ":")), [])
            samples += map(operator.add, spell, rng.choices(readings[kind], k=len(spell)))
        for metric, samples in spells.items():
            yield f'{{"metric":{metric},"values":[{",".join(samples)}]}}'


def write(path: Path, gpus: int, points: int, seed: int) -> int:
    """Gives the number of samples."""
    count = 0
    with path.open("w") as out:
        out.write('{"status":"success","data":{"resultType":"matrix","result":[')
        for text in _series(gpus, points, random.Random(seed)):
            out.write("," * bool(count) + text)
            count += text.count('"]')
        out.write("]}}")
    return count


if __name__ == "__main__":
    print(write(Path(sys.argv[1]), *map(int, sys.argv[2:])))
