"""Servers on the loopback address that answer as a test tells them to."""

import contextlib
import json
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from control_plane.api import HOST


@dataclass
class Request:
    path: str
    headers: Message

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))

    @property
    def times(self) -> range:
        return range(int(self.form["start"]), int(self.form["end"]) + 1, int(self.form["step"]))


#: The bytes to send, or a function that gives them, whole or in pieces.
Answer = bytes | Callable[[Request], bytes | Iterable[bytes]]


@dataclass
class Mock:
    url: str = ""
    requests: list[Request] = field(default_factory=list)


def response(status: int, body: str | bytes = b"", **headers: str) -> bytes:
    content = body.encode() if isinstance(body, str) else body
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    head = [f"HTTP/1.1 {status} Status", f"Content-Length: {len(content)}", *lines, "", ""]
    return "\r\n".join(head).encode() + content


def failure(status: int, kind: str, error: str, **headers: str) -> bytes:
    return response(status, json.dumps({"status": "error", "errorType": kind, "error": error}), **headers)


def matrix(times: Iterable[int], series: int = 1, **more: object) -> bytes:
    values = [[time, "1"] for time in times]
    result = [{"metric": {"gpu": str(gpu)}, "values": values} for gpu in range(series)]
    return json.dumps(
        {"status": "success", "data": {"resultType": "matrix", "result": result}, **more}
    ).encode()


def data(request: Request) -> bytes:
    return response(200, matrix(request.times))


@contextlib.contextmanager
def serving(*answers: Answer, tls: ssl.SSLContext | None = None) -> Iterator[Mock]:
    """Gives the answers in turn, and then the last one again."""
    mock = Mock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            answer = answers[min(len(mock.requests), len(answers) - 1)]
            mock.requests.append(request := Request(self.path, self.headers))
            sent = answer(request) if callable(answer) else answer
            with contextlib.suppress(OSError):  # The client may hang up.
                for piece in [sent] if isinstance(sent, bytes) else sent:
                    self.wfile.write(piece)

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        mock.url = f"{'https' if tls else 'http'}://{HOST}:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        try:
            yield mock
        finally:
            server.shutdown()
            thread.join()
