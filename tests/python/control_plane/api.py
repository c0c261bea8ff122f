"""A client of the API server, on one connection that stays open. `http.client` heeds no proxy settings."""

import contextlib
import http.client
import json
import ssl
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

HOST = "127.0.0.1"
PATIENCE = 120  # Seconds. No verdict rests on it: it only ends a run that hangs.

T = TypeVar("T")


class ApiError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


def wait_for(what: str, look: Callable[[], T | None]) -> T:
    """The first thing that `look` returns that is true."""
    start = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - start
        if waited > PATIENCE:
            raise TimeoutError(f"waited {PATIENCE} s for {what}")
        time.sleep(min(0.003 + waited / 4, 0.2))
    return found


def collection(manifest: dict[str, Any]) -> str:
    version, kind = manifest["apiVersion"], manifest["kind"].lower()
    namespace = manifest["metadata"].get("namespace")
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    scope = f"/namespaces/{namespace}" if namespace else ""
    return f"{root}{scope}/{kind}{'es' if kind.endswith('s') else 's'}"


def path_of(manifest: dict[str, Any]) -> str:
    return f"{collection(manifest)}/{manifest['metadata']['name']}"


class Api:
    def __init__(self, port: int, certificate: Path, token: str) -> None:
        context = ssl.create_default_context(cafile=certificate)
        self._connection = http.client.HTTPSConnection(HOST, port, context=context, timeout=PATIENCE)
        self._token = token
        self._address = (port, certificate)

    def another(self) -> "Api":
        """The same on a connection of its own, for another thread."""
        return Api(*self._address, self._token)

    def close(self) -> None:
        self._connection.close()

    def call(self, method: str, path: str, body: object = None) -> Any:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "application/merge-patch+json" if method == "PATCH" else "application/json",
        }
        try:
            self._connection.request(
                method, path, None if body is None else json.dumps(body).encode(), headers
            )
            response = self._connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException):
            self.close()  # So that the next call starts afresh.
            raise
        answer = json.loads(text) if "json" in response.getheader("Content-Type", "") else text
        if response.status >= 300:
            raise ApiError(response.status, answer["message"] if isinstance(answer, dict) else text)
        return answer

    def get(self, path: str) -> Any:
        return self.call("GET", path)

    def changes(self, path: str, version: str) -> Iterator[Any]:
        """Every state that the objects of a collection take after that version, without end."""
        with contextlib.closing(self.another()) as own:
            while True:  # The server may end a watch at any time.
                headers = {"Authorization": f"Bearer {self._token}"}
                own._connection.request("GET", f"{path}?watch=1&resourceVersion={version}", headers=headers)
                with own._connection.getresponse() as response:
                    for event in map(json.loads, response):
                        if event.get("type", "ERROR") == "ERROR":
                            raise ApiError(response.status, str(event))
                        version = event["object"]["metadata"]["resourceVersion"]
                        yield event["object"]

    def create(self, manifest: dict[str, Any], *, dry_run: bool = False) -> Any:
        # Strict, or a misspelt rule would be dropped here and pass every test.
        query = "?fieldValidation=Strict" + "&dryRun=All" * dry_run
        return self.call("POST", collection(manifest) + query, manifest)

    def delete(self, path: str) -> None:
        # With no kubelet, a grace period would never end.
        self.call("DELETE", f"{path}?gracePeriodSeconds=0")
