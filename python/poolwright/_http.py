"""One GET, bounded in time and size. It follows no redirect, and no status is an error."""

import contextlib
import gzip
import http.client
import io
import ipaddress
import socket
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

#: What `get` raises when there is no whole response.
FAILURES = (OSError, EOFError, ValueError, http.client.HTTPException, zlib.error)


class TooLargeError(Exception):
    """The answer would be smaller, and might then come, if less were asked for."""


@dataclass(frozen=True, slots=True, repr=False)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class _Until(io.RawIOBase):
    """A socket's own time-out starts again with each byte, so a server that trickles would never meet it."""

    def __init__(self, raw: Any, sock: socket.socket, deadline: float) -> None:
        self._raw, self._sock, self._deadline = raw, sock, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> Any:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._raw.readinto(buffer)

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Handler(urllib.request.AbstractHTTPHandler):
    def __init__(self, tls: ssl.SSLContext | None, deadline: float) -> None:
        super().__init__()
        self._tls, self._deadline = tls, deadline

    def _response(self, sock: socket.socket, *args: Any, **options: Any) -> http.client.HTTPResponse:
        response = http.client.HTTPResponse(sock, *args, **options)
        response.fp = io.BufferedReader(_Until(response.fp.detach(), sock, self._deadline))
        return response

    def _open(self, request: urllib.request.Request, kind: Any, **options: Any) -> http.client.HTTPResponse:
        def connect(*args: Any, **more: Any) -> Any:
            connection = kind(*args, **more)
            connection.response_class = self._response
            return connection

        return self.do_open(connect, request, **options)

    def http_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self._open(request, http.client.HTTPConnection)

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        return self._open(request, http.client.HTTPSConnection, context=self._tls)

    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def get(
    url: str, headers: Mapping[str, str], *, tls: ssl.SSLContext | None, seconds: float, most_bytes: int
) -> Response:
    opener = urllib.request.OpenerDirector()
    opener.add_handler(_Handler(tls, time.monotonic() + seconds))
    opener.add_handler(urllib.request.UnknownHandler())
    if not _is_loopback(urllib.parse.urlsplit(url).hostname or ""):  # No proxy can reach a port-forward.
        opener.add_handler(urllib.request.ProxyHandler())
    request = urllib.request.Request(url, headers={**headers, "Accept-Encoding": "gzip"})
    try:
        response = opener.open(request, timeout=seconds)
    except urllib.error.URLError as error:
        raise (error.reason if isinstance(error.reason, OSError) else OSError(error.reason)) from None
    with response:
        is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
        stream = gzip.GzipFile(fileobj=response) if is_packed else response
        body = io.BytesIO()
        while block := stream.read(1 << 20):
            body.write(block)
            if body.tell() > most_bytes:
                raise TooLargeError(f"the reply is over {most_bytes / 1e6:g} MB")
        if response.length:  # A read of a given size does not notice that the connection closed early.
            raise EOFError
        return Response(response.status, response.headers, body.getvalue())
