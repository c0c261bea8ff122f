"""The C ABI against its baseline. To accept a reviewed change, run this file as a program."""

import shutil
import subprocess

import pytest

from support import ROOT

LIBRARY = ROOT / "build/dev/libpoolwright.so"
BASELINE = ROOT / "tests/capi/baseline.abi"
PUBLIC_ONLY = ["--headers-dir", ROOT / "include", "--drop-private-types", "--exported-interfaces-only"]
PORTABLE = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--short-locs", "--no-architecture"]


def dump(path):
    options = [*PUBLIC_ONLY, *PORTABLE, "--no-elf-needed", "--type-id-style", "hash"]
    subprocess.run(["abidw", *options, "--out-file", path, LIBRARY], check=True)


def differences(old, new):
    done = subprocess.run(["abidiff", "--no-added-syms", old, new], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    if not LIBRARY.exists() or not shutil.which("abidw"):
        pytest.skip("needs what ./dev test builds and installs")
    if "--exported-interfaces-only" not in subprocess.getoutput("abidw --help"):
        pytest.skip("needs libabigail 2.1 or later")
    dump(path := tmp_path_factory.mktemp("abi") / "built.abi")
    return path


def test_nothing_in_the_baseline_has_changed(built):
    status, report = differences(BASELINE, built)
    assert status == 0, report


@pytest.mark.parametrize(
    ("now", "before", "named"),
    [
        ("pw_verify", "pw_prove", "pw_prove"),
        ("'pw_progress' size-in-bits='256'", "'pw_progress' size-in-bits='192'", "pw_progress"),
        ("name='last'/>", "name='last'/><parameter is-variadic='yes'/>", "pw_metrics_feed"),
    ],
)
def test_a_lost_function_a_grown_struct_and_a_lost_parameter_are_noticed(built, tmp_path, now, before, named):
    (tmp_path / "old.abi").write_text(BASELINE.read_text().replace(now, before))
    status, report = differences(tmp_path / "old.abi", built)
    assert status & 4
    assert named in report


if __name__ == "__main__":
    dump(BASELINE)
