"""Headless Chromium, driven by the DevTools protocol over a pair of pipes."""

import contextlib
import json
import os
import select
import shutil
import signal
import subprocess
from dataclasses import dataclass

import pytest

FLAGS = [
    "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND",
]  # fmt: skip


@dataclass
class Visit:
    requests: list[str]  #: But for the page itself.
    complaints: list[dict]  #: All that reached the console, and any dialog.


class Browser:
    def __init__(self, process):
        self._process, self._unread, self._events, self._session, self._calls = process, b"", [], {}, 0
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in ("Log", "Network", "Page", "Runtime"):
            self.call(f"{domain}.enable")

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], 60)[0], "Chromium does not answer"
            chunk = self._process.stdout.read(1 << 16)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        message = json.loads(message)
        if "method" in message:
            self._events.append(message)
        return message

    def call(self, method, **params):
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def _seen(self, *methods):
        return [event["params"] for event in self._events if event["method"] in methods]

    def visit(self, path):
        self._events.clear()
        url = path.as_uri()
        self.call("Page.navigate", url=url)
        while self.value("document.readyState + location.href") != "complete" + url:
            self._receive()
        requests = [one["request"]["url"] for one in self._seen("Network.requestWillBeSent")]
        complaints = self._seen(
            "Log.entryAdded",
            "Runtime.consoleAPICalled",
            "Runtime.exceptionThrown",
            "Page.javascriptDialogOpening",
        )
        return Visit([one for one in requests if one != url], complaints)


@contextlib.contextmanager
def chromium(profile):
    program = shutil.which("chromium")
    if program is None or program.startswith("/snap/"):  # A snap cannot see the tests' files.
        pytest.skip("needs chromium on PATH, and not as a snap; on Debian, ./dev test installs it")
    flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
    # Chromium reads descriptor 3 and writes descriptor 4.
    command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", program, *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes, start_new_session=True) as process:
        try:
            yield Browser(process)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
