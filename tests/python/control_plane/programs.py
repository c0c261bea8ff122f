"""Finds the control plane's programs, or installs them from conda-forge."""

import shutil
import subprocess
from pathlib import Path

from conda_forge import installed

VERSION = "1.34.3"
NAMES = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "openssl")
PACKAGES = (f"kubernetes-server={VERSION}", "etcd", "openssl")


def _on_path() -> dict[str, Path] | None:
    found = {name: Path(path) for name in NAMES if (path := shutil.which(name))}
    if len(found) < len(NAMES):
        return None
    # Messages are compared word for word, and they change between minor releases.
    version = subprocess.run([found["kube-apiserver"], "--version"], capture_output=True, text=True).stdout
    return found if f"v{VERSION.rpartition('.')[0]}." in version else None


def find() -> dict[str, Path]:
    if found := _on_path():
        return found
    folder = installed(f"kubernetes-{VERSION}", PACKAGES)
    return {name: folder / name for name in NAMES}
