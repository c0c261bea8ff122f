"""Runs programs on the real Pulumi engine, with a local backend. plugin.py stands in for its plugins."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from conda_forge import installed
from support import ROOT

VERSION = "3.125.0"
POLICY_SDK = ROOT / "build/policy"  # From ./dev test.
_PLUGIN = Path(__file__).with_name("plugin.py")
_LAUNCHERS = {
    "pulumi-language-python": [_PLUGIN, "language"],
    "pulumi-analyzer-policy-python": ["-u", "__main__.py"],  # The SDK does not flush its port.
    **{f"pulumi-resource-{name}": [_PLUGIN, "provider"] for name in ("aws", "gcp", "kubernetes")},
}


class Project:
    """A project with the stack `dev`, all within `folder`. Raises UnavailableError."""

    def __init__(self, folder: Path) -> None:
        self._pulumi = installed(f"pulumi-{VERSION}", [f"pulumi-core={VERSION}"]) / "pulumi"
        self.folder = folder / "project"
        for name in ("project", "bin", "state", "home"):
            (folder / name).mkdir()
        for name, arguments in _LAUNCHERS.items():
            launcher = folder / "bin" / name
            launcher.write_text(f"#!/bin/sh\nexec {shlex.join(map(str, [sys.executable, *arguments]))}\n")
            launcher.chmod(0o755)
        self._environment = {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.defpath}",
            "HOME": str(folder / "home"),
            "USER": "test",
            "PULUMI_HOME": str(folder / "home"),
            "PULUMI_BACKEND_URL": (folder / "state").as_uri(),
            "PULUMI_CONFIG_PASSPHRASE": "test",
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PYTHONPATH": str(POLICY_SDK),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        (self.folder / "Pulumi.yaml").write_text("name: ml\nruntime: python\n")
        self.output("stack", "init", "dev")

    def write(self, program: str) -> None:
        (self.folder / "__main__.py").write_text(program)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [self._pulumi, "--non-interactive", "--color=never", *map(str, arguments)]
        return subprocess.run(
            command, cwd=self.folder, env=self._environment, capture_output=True, text=True, timeout=300
        )

    def output(self, *arguments: object) -> str:
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
