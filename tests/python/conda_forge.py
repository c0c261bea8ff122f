"""Installs the programs that tests run from conda-forge, once, under build/."""

import fcntl
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from support import ROOT


class UnavailableError(Exception):
    """Says why the programs cannot be had."""


def _install(prefix: Path, packages: Sequence[str]) -> None:
    wanted = " ".join(packages)
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise UnavailableError(f"there is no micromamba, mamba or conda on PATH to get {wanted}")
    shutil.rmtree(prefix, ignore_errors=True)
    command = [installer, "create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"]
    try:
        subprocess.run([*command, *packages], capture_output=True, text=True, check=True, timeout=900)
    except subprocess.TimeoutExpired:
        raise UnavailableError(f"conda-forge did not deliver {wanted} in 15 minutes") from None
    except subprocess.CalledProcessError as error:
        said = " ".join((error.stderr or error.stdout).split())[-400:]
        raise UnavailableError(f"cannot install {wanted} from conda-forge: {said}") from None


def installed(name: str, packages: Sequence[str]) -> Path:
    """The folder of their programs. `name` should change with the version."""
    prefix = ROOT / "build" / name
    prefix.parent.mkdir(exist_ok=True)
    complete = prefix / "complete"  # An interrupted install leaves some of the programs behind.
    with (prefix.parent / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            _install(prefix, packages)
            complete.touch()
    return prefix / "bin"
