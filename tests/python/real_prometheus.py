"""A real Prometheus on the loopback address, filled with made-up DCGM series.

From START, four days at 30 s: 11,520 points, which is more than one query may return. Node `node-a` has two
A100s, each with 40,960 MiB, of which 512 are reserved.

    GPU     Hours    Pod              Utilisation, %       Memory used, MiB
    GPU-0   0 to 48  ml/train-0       80 and 100 by turns  30,000
    GPU-0   48 to 96 web/notebook-0   0                    2,000
    GPU-1   0 to 24  ml/tune-0        40                   10,000
    GPU-1   24 to 48 (no readings)
    GPU-1   48 to 96 (no pod)         0                    0

So GPU-0 has a mean of 45% over 96 hours, and is allocated but idle for 48. GPU-1 has a mean of 40/3% over 72.

The samples go in by remote write. Unlike a backfill, that can mark where a series ends, as a scrape does;
without the mark, queries repeat its last reading for five minutes.
"""

import contextlib
import http.client
import socket
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest

from conda_forge import UnavailableError, installed
from control_plane.api import HOST, PATIENCE, wait_for

VERSION = "2.34.0"
STEP = 30
START = 1_700_006_400  # 2023-11-15T00:00:00Z
END = START + 96 * 3600 - STEP  #: The last reading.
PREFIX = "/metrics/store"
#: One metric has 20,160 samples, so this limit has room for one metric but not for two.
MOST_SAMPLES = 25_000
#: The value of the label `note` on GPU-1, with all that means something in a string or a pattern.
NOTE = 'a"} or up{b="\\n\n.*|(é'

_STALE = struct.pack("<Q", 0x7FF0000000000002)  # The NaN that ends a series.
_SPELLS = [
    (0, 0, 48, "ml/train-0", (80, 100), 30_000),
    (0, 48, 96, "web/notebook-0", (0,), 2_000),
    (1, 0, 24, "ml/tune-0", (40,), 10_000),
    (1, 48, 96, None, (0,), 0),
]

Series = tuple[dict[str, str], list[tuple[int, float]]]


def series() -> Iterator[Series]:
    """The labels and the samples of each series that the server holds."""
    for gpu, first_hour, end_hour, pod, percents, used in _SPELLS:
        labels = {
            "UUID": f"GPU-{gpu}",
            "gpu": str(gpu),
            "device": f"nvidia{gpu}",
            "modelName": "NVIDIA A100-SXM4-40GB",
            "Hostname": "node-a",
            "namespace": "gpu-operator",
            "pod": "dcgm-exporter-x7k2p",
            **({"note": NOTE} if gpu else {}),
        }
        if pod:
            namespace, name = pod.split("/")
            labels |= {"exported_namespace": namespace, "exported_pod": name, "exported_container": "main"}
        times = range(START + first_hour * 3600, START + end_hour * 3600, STEP)
        for metric, values in {
            "DEV_GPU_UTIL": percents,
            "PROF_GR_ENGINE_ACTIVE": [percent / 100 for percent in percents],
            "DEV_FB_USED": [used],
            "DEV_FB_FREE": [40_960 - 512 - used],
            "DEV_FB_RESERVED": [512],
        }.items():
            samples = [(time, values[k % len(values)]) for k, time in enumerate(times)]
            yield {"__name__": f"DCGM_FI_{metric}", **labels}, samples


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, content: bytes) -> bytes:
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


def _write_request() -> bytes:
    """Protocol Buffers, in a Snappy block that is one literal."""
    message = b""
    for labels, samples in series():
        parts = [_field(1, _field(1, k.encode()) + _field(2, v.encode())) for k, v in sorted(labels.items())]
        packed = [(time, struct.pack("<d", value)) for time, value in samples]
        for time, value in [*packed, (samples[-1][0] + STEP, _STALE)]:
            parts.append(_field(2, b"\x09" + value + b"\x10" + _varint(time * 1000)))
        message += _field(1, b"".join(parts))
    return _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message


def _call(port: int, path: str, body: bytes | None = None) -> tuple[int, bytes]:
    with contextlib.closing(http.client.HTTPConnection(HOST, port, timeout=PATIENCE)) as connection:
        connection.request("GET" if body is None else "POST", PREFIX + path, body)
        response = connection.getresponse()
        return response.status, response.read()


@contextlib.contextmanager
def running(program: Path, folder: Path) -> Iterator[str]:
    with socket.create_server((HOST, 0)) as held:
        port = held.getsockname()[1]
    url = f"http://{HOST}:{port}{PREFIX}"
    (folder / "prometheus.yml").write_text("{}")
    flags = [
        f"--web.listen-address={HOST}:{port}",
        f"--web.external-url={url}",
        "--web.enable-remote-write-receiver",
        f"--query.max-samples={MOST_SAMPLES}",
        "--storage.tsdb.min-block-duration=30d",  # Keeps all in memory: no compaction runs during the tests.
    ]
    log = folder / "log"
    with (
        log.open("w") as out,
        subprocess.Popen([program, *flags], cwd=folder, env={}, stdout=out, stderr=out) as child,
    ):

        def is_ready() -> bool:
            assert child.poll() is None, f"Prometheus ended:\n{log.read_text()[-2000:]}"
            with contextlib.suppress(OSError):
                return _call(port, "/-/ready")[0] == 200
            return False

        try:
            wait_for(f"Prometheus (its log is {log})", is_ready)
            assert _call(port, "/api/v1/write", _write_request()) == (204, b"")
            yield url
        finally:
            child.kill()


@pytest.fixture(scope="session")
def prometheus_url(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    try:
        program = installed(f"prometheus-{VERSION}", [f"prometheus={VERSION}"]) / "prometheus"
    except UnavailableError as error:
        pytest.skip(f"no Prometheus: {error}")
    with running(program, tmp_path_factory.mktemp("prometheus")) as url:
        yield url
