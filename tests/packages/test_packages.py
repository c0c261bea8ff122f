"""Each way to install the library, tried outside the checkout on a plan. `./dev packages` runs these.

All but the wheel compile the whole library, without optimisation, which is quicker.
"""

import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UNOPTIMISED = "-DCMAKE_CXX_FLAGS_RELEASE=-O0"
# No g5 with one GPU is cheaper than the g5.xlarge, at $1.006, and none with more is cheaper for each.
PROGRAM = """
import poolwright as pw
g5 = pw.Requirement("karpenter.k8s.aws/instance-family", "In", ["g5"])
job = pw.Workload("train", replicas=2, cpu=2, memory="13Gi", gpus=1)
print(pw.plan(pw.NodePool("gpu", requirements=[g5]), job, spot=False).cost_per_hour)
"""


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))


def output(*command, **env):
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **env})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(requirement, *options):
    """The interpreter of a new environment that has it."""
    output(sys.executable, "-m", "venv", "venv")
    output("venv/bin/pip", "install", *options, requirement, CMAKE_ARGS=UNOPTIMISED)
    return Path("venv/bin/python").absolute()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    output(ROOT / "dev", "wheel", folder := tmp_path_factory.mktemp("dist"))
    (path,) = folder.glob("*manylinux*.whl")
    return path


def test_the_wheel_plans_with_no_compiler_and_no_library_of_the_system_but_the_runtime(wheel):
    python = installed(wheel, "--only-binary=:all:")
    assert output(python, "-c", PROGRAM, PATH="") == "2.012\n"
    plan = output("venv/bin/poolwright", "plan", ROOT / "examples/training", "-o", "json", PATH="")
    assert json.loads(plan)["optimal"]
    mapped = output(python, "-c", "import poolwright; print(open('/proc/self/maps').read())")
    ours = set(re.findall(r"/\S*/lib(?:Clp|CoinUtils|yaml|lapack|blas|gfortran)\S*", mapped))
    assert len(ours) >= 3
    assert {Path(path).parent.name for path in ours} == {"poolwright.libs"}


def test_the_wheel_has_the_licences_of_what_it_holds(wheel):
    with zipfile.ZipFile(wheel) as archive:
        texts = {Path(name).stem: archive.read(name) for name in archive.namelist() if "/licenses/" in name}
    for part in ("LICENSE", "clp", "coinutils", "yaml", "boost", "eigen", "nlohmann", "pybind11"):
        assert any(part in name for name in texts), part
    assert any(b"Eclipse Public License" in text for text in texts.values())


def test_the_sdist_holds_the_tracked_files_and_installs():
    output(sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", Path.cwd(), ROOT)
    (sdist,) = Path.cwd().glob("*.tar.gz")
    with tarfile.open(sdist) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    tracked = output("git", "-C", ROOT, "ls-files", "--cached", "--others", "--exclude-standard")
    assert held == {*tracked.splitlines(), "PKG-INFO"}
    assert output(installed(sdist), "-c", PROGRAM) == "2.012\n"


def test_the_last_commit_installs_from_git():
    assert output(installed(f"git+{ROOT.as_uri()}"), "-c", PROGRAM) == "2.012\n"


def test_another_project_builds_it_by_add_subdirectory():
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        project(host CXX)
        add_subdirectory("{ROOT}" poolwright EXCLUDE_FROM_ALL)
        add_executable(plan "{ROOT}/examples/cpp/plan.cpp")
        target_link_libraries(plan PRIVATE poolwright::core)
    """)
    output("cmake", "-GNinja", "-B", "build")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in Path("build/CMakeCache.txt").read_text()  # The host's to choose.
    output("cmake", "--build", "build")
    assert output("build/plan").startswith("2 x g5.xlarge\n$2.012 an hour")
