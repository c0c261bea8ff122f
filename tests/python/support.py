"""Inputs and ways to run the command line that several test files use."""

import contextlib
import json
import os
import pty
import random
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "poolwright"]

# Two pods that each need a GPU of family g5. A g5.xlarge (4 CPUs, 16 GiB, $1.006) holds one; the cheapest g5
# that holds both, which is what Karpenter buys, is the g5.12xlarge at $5.672.
POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: gpu}
spec:
  template:
    spec:
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5]}
        - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
"""
JOB = """\
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 2
  template:
    spec:
      containers:
        - name: main
          resources:
            requests: {cpu: 2, memory: 13Gi}
            limits: {nvidia.com/gpu: 1}
"""
MANIFESTS = f"{POOL}---\n{JOB}"


def shared(relative: str) -> Path:
    """A file in the folder of reference data, which is not part of the project. Skips if it is absent."""
    path = Path(os.environ.get("POOLWRIGHT_SHARED", ROOT.parent / "shared")).resolve() / relative
    if not path.exists():
        pytest.skip(f"needs {relative} from $POOLWRIGHT_SHARED")
    return path


def go_settings(prefix: Path) -> dict[str, str]:
    # Go's cache goes by the flags, not by the library's header, so that is made one of them.
    header = (prefix / "include/poolwright/poolwright.h").stat()
    return {
        "CGO_ENABLED": "1",
        "CGO_CFLAGS": f"-O2 -DHEADER={header.st_size}",
        "GOFLAGS": "-buildvcs=false",
        "GOPROXY": "off",
    }


def job(name: str, replicas: int = 1, **limits: object) -> dict[str, Any]:
    pod = {"containers": [{"name": "main", "resources": {"limits": limits}}]}
    spec = {"parallelism": replicas, "template": {"spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}


def listed(*manifests: object) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})


def hard_manifests() -> str:
    """So many shapes that, with a high effort, the search goes on for far longer than any test."""
    rng = random.Random(1)
    sizes = [(rng.randint(1, 5), rng.randint(300, 9000), rng.randint(500, 40000)) for _ in range(600)]
    return listed(
        *(job(f"j{k}", n, cpu=f"{cpu}m", memory=f"{mib}Mi") for k, (n, cpu, mib) in enumerate(sizes))
    )


def run(*args: object, stdin: str = "", **env: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [*COMMAND, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **env},
    )
    assert "Traceback" not in done.stderr
    return done


def on_terminal(*args: object, columns: int = 80) -> list[str]:
    """The lines of standard output, without styles."""
    ours, theirs = pty.openpty()
    env = {**os.environ, "COLUMNS": str(columns), "TERM": "xterm", "PYTHONIOENCODING": "utf-8"}
    output = b""
    with (
        subprocess.Popen([*COMMAND, *map(str, args)], stdout=theirs, env=env),
        os.fdopen(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        with contextlib.suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := screen.read(4096):
                output += chunk
    return re.sub(r"\x1b\[\d*m", "", output.decode()).splitlines()


def interrupted(*args: object, once_shown: bytes) -> bool:
    """Whether Ctrl-C, sent when the progress line has this text, clears the line and ends the command."""
    ours, theirs = pty.openpty()  # Progress is shown only on a terminal.
    with (
        subprocess.Popen(
            [*COMMAND, *map(str, args)],
            stdout=subprocess.PIPE,
            stderr=theirs,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
        ) as child,
        os.fdopen(ours, "rb", 0) as screen,
    ):
        os.close(theirs)
        shown = b""
        try:
            while once_shown not in shown:
                shown += screen.read(4096)
            child.send_signal(signal.SIGINT)
            while b"\n" not in shown:
                shown += screen.read(4096)
            assert (child.wait(), child.stdout.read()) == (130, b"")
        finally:
            child.kill()
    return shown.endswith(b"\r\x1b[Kpoolwright: interrupted\r\n")


def words(result: object) -> str:
    """Its tables, without their layout."""
    return " ".join(str(result).split())
