"""Finds the control plane's programs, or installs them from conda-forge."""

import fcntl
import shutil
import subprocess
from pathlib import Path

from support import ROOT

VERSION = "1.34.3"
NAMES = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "openssl")
PACKAGES = (f"kubernetes-server={VERSION}", "etcd", "openssl")
CACHE = ROOT / "build" / f"kubernetes-{VERSION}"


class UnavailableError(Exception):
    """Says why the programs cannot be had."""


def _on_path() -> dict[str, Path] | None:
    found = {name: Path(path) for name in NAMES if (path := shutil.which(name))}
    if len(found) < len(NAMES):
        return None
    # Messages are compared word for word, and they change between minor releases.
    version = subprocess.run([found["kube-apiserver"], "--version"], capture_output=True, text=True).stdout
    return found if f"v{VERSION.rpartition('.')[0]}." in version else None


def _install() -> None:
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise UnavailableError(
            f"Kubernetes {VERSION} and etcd are not on PATH, nor is micromamba, mamba or conda to get them"
        )
    shutil.rmtree(CACHE, ignore_errors=True)
    command = [installer, "create", "-q", "-y", "-p", CACHE, "--override-channels", "-c", "conda-forge"]
    try:
        subprocess.run([*command, *PACKAGES], capture_output=True, text=True, check=True, timeout=900)
    except subprocess.TimeoutExpired:
        raise UnavailableError("conda-forge did not deliver Kubernetes in 15 minutes") from None
    except subprocess.CalledProcessError as error:
        said = " ".join((error.stderr or error.stdout).split())[-400:]
        raise UnavailableError(f"cannot install {' '.join(PACKAGES)} from conda-forge: {said}") from None


def find() -> dict[str, Path]:
    if found := _on_path():
        return found
    CACHE.parent.mkdir(exist_ok=True)
    complete = CACHE / "complete"  # An interrupted install leaves some of the programs behind.
    with (CACHE.parent / "kubernetes.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            _install()
            complete.touch()
    return {name: CACHE / "bin" / name for name in NAMES}
