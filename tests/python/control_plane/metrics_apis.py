"""The three metrics APIs, served on the loopback address from the replies that poolwright is given."""

import contextlib
import http.server
import json
import queue
import ssl
import threading
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from . import manifests
from .api import HOST, PATIENCE, Api, path_of
from .manifests import Manifest

RESOURCE = "metrics.k8s.io/v1beta1"
CUSTOM = "custom.metrics.k8s.io/v1beta2"
EXTERNAL = "external.metrics.k8s.io/v1beta1"
LISTS = {RESOURCE: "PodMetricsList", CUSTOM: "MetricValueList", EXTERNAL: "ExternalMetricValueList"}


class Gate:
    """Holds each request until the test says what it gets. Meanwhile the HPA's sync stands still."""

    def __init__(self) -> None:
        self.arrived = threading.Semaphore(0)
        self.readings: queue.Queue[list[Manifest]] = queue.Queue()

    def wait(self) -> None:
        if not self.arrived.acquire(timeout=PATIENCE):
            raise TimeoutError(f"waited {PATIENCE} s for a sync")


def _is_asked_for(reading: Manifest, version: str, path: list[str], selector: str) -> bool:
    if reading["apiVersion"] != version:
        return False
    if version == CUSTOM:
        subject = reading["describedObject"]
        own = [f"{subject['kind'].lower()}s", "*" if path[1] == "*" else subject["name"]]
        return path == [*own, reading["metric"]["name"]]
    if version == EXTERNAL:
        labels = {f"{key}={value}" for key, value in reading.get("metricLabels", {}).items()}
        return path == [reading["metricName"]] and set(filter(None, selector.split(","))) <= labels
    return True


class MetricsApis(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, key: Path, certificate: Path) -> None:
        super().__init__((HOST, 0), _Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.readings: dict[str, list[Manifest]] = {}  # By namespace, as are the gates.
        self.gates: dict[str, Gate] = {}

    def reply(self, url: str) -> Manifest | None:
        parts = urlsplit(url)
        path = [unquote(one) for one in parts.path.split("/")[2:]]
        version = "/".join(path[:2])
        if version not in LISTS:
            return None
        if len(path) == 2:
            resources = [{"name": "pods", "namespaced": True, "kind": LISTS[version], "verbs": ["get"]}]
            return {"kind": "APIResourceList", "groupVersion": version, "resources": resources}
        readings = self.readings.get(path[3], [])
        if gate := self.gates.get(path[3]):
            gate.arrived.release()
            readings = gate.readings.get()
        selector = parse_qs(parts.query).get("labelSelector", [""])[0]
        items = [one for one in readings if _is_asked_for(one, version, path[4:], selector)]
        return {"apiVersion": version, "kind": LISTS[version], "items": items} if items else None


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: MetricsApis

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # The API server drops connections without a word.
            super().handle()

    def do_GET(self) -> None:
        reply = self.server.reply(self.path)
        body = json.dumps(reply or {}).encode()
        self.send_response(200 if reply else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def _registrations(port: int) -> Iterator[Manifest]:
    # An ExternalName, as the address of any other Service would not be the loopback one.
    address = {"type": "ExternalName", "externalName": HOST}
    yield manifests.manifest("v1", "Service", "metrics", "default", spec=address)
    for group, version in (one.split("/") for one in LISTS):
        spec = {
            "group": group,
            "version": version,
            "service": {"namespace": "default", "name": "metrics", "port": port},
            "insecureSkipTLSVerify": True,
            "groupPriorityMinimum": 100,
            "versionPriority": 100,
        }
        yield manifests.manifest("apiregistration.k8s.io/v1", "APIService", f"{version}.{group}", spec=spec)


@contextlib.contextmanager
def served(api: Api, key: Path, certificate: Path) -> Iterator[MetricsApis]:
    with MetricsApis(key, certificate) as server, contextlib.ExitStack() as undo:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        undo.callback(server.shutdown)
        for one in _registrations(server.server_port):
            api.create(one)
            undo.callback(api.delete, path_of(one))
        yield server
