"""The C and C++ libraries that are installed inside the package."""

import json
import os
import re
import shlex
import shutil
import subprocess
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import poolwright
from support import MANIFESTS, ROOT

PACKAGE = Path(poolwright.__file__).parent


def output(*command, **env):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **env})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    moved = tmp_path_factory.mktemp("prefix")
    for folder in ("lib", "include"):
        shutil.copytree(PACKAGE / folder, moved / folder)
    return moved


def test_the_shared_library_exports_the_header_and_nothing_else():
    header = (PACKAGE / "include/poolwright/poolwright.h").read_text()
    declared = set(re.findall(r"^PW_API [^(]*\b(pw_\w+)\(", header, re.MULTILINE))
    symbols = map(
        str.split, output("nm", "-D", "--defined-only", PACKAGE / "lib/libpoolwright.so").splitlines()
    )
    assert "pw_plan" in declared
    assert {name.partition("@")[0] for _, kind, name in symbols if kind != "A"} == declared  # A: a version.


def test_no_build_file_names_the_place_that_it_came_from(prefix):
    for file in [*prefix.glob("lib/cmake/*/*"), *prefix.glob("lib/pkgconfig/*")]:
        assert not any(str(place) in file.read_text() for place in (PACKAGE, ROOT)), file


def test_the_package_is_a_prefix_for_scikit_build():
    assert entry_points(group="cmake.prefix")["poolwright"].load() is poolwright


def test_the_package_says_where_its_headers_and_cmake_files_are():
    assert Path(poolwright.get_include(), "poolwright/poolwright.h").is_file()
    assert Path(poolwright.get_cmake_dir(), "poolwright-config.cmake").is_file()


@pytest.mark.parametrize(
    ("option", "env", "packages"),
    [
        ("-DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON", {}, "libeigen3-dev"),
        ("-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON", {}, "libboost-dev"),
        ("-DPOOLWRIGHT_UNITY=ON", {"PKG_CONFIG_LIBDIR": "/none"}, "coinor-libclp-dev zlib1g-dev libyaml-dev"),
    ],
)
def test_a_missing_library_is_named_as_the_package_to_install(tmp_path, option, env, packages):
    command = ["cmake", "-GNinja", "-S", ROOT, "-B", tmp_path, option]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | env)
    assert done.returncode == 1
    assert f"sudo apt-get install {packages}\n" in done.stderr


def test_the_cpp_example_builds_with_find_package(prefix, tmp_path):
    output("cmake", "-GNinja", "-S", ROOT / "examples/cpp", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    output("cmake", "--build", tmp_path)
    assert output(tmp_path / "plan") == "2 x g5.xlarge\n$2.012 an hour; Karpenter would pay $5.672\n"


def test_the_c_example_builds_with_pkg_config(prefix, tmp_path):
    flags = output(
        "pkg-config", "--cflags", "--libs", "poolwright", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig")
    )
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    output("cc", *strict, ROOT / "examples/c/plan.c", "-o", tmp_path / "plan", *shlex.split(flags))
    (tmp_path / "in.yaml").write_text(MANIFESTS)
    plan = output(tmp_path / "plan", tmp_path / "in.yaml", LD_LIBRARY_PATH=str(prefix / "lib"))
    assert json.loads(plan)["cost_per_hour"] == 2.012
