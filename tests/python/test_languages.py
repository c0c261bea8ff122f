"""C, C++, Go and Python give the same documents, and those keep to their schema."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import poolwright as pw
from support import ROOT, go_settings

PREFIX = Path(pw.__path__[0])
GO = ROOT / "bindings/go"
VERBS = {
    "check": pw.check,
    "decide": lambda path: pw.decide(path, now=1_800_000_000),
    "export": pw.export,
    "inspect": pw.inspect,
    "plan": pw.plan,
    "select": lambda path: pw.select(path, gpus="A100:8"),
    "simulate": lambda path: pw.simulate(path, log=True),
    "tune": lambda path: pw.tune(path, effort=0.1),
    "usage": pw.usage,
    "verify": lambda path: pw.verify(pw.plan(path), path),
}
CASES = [
    *((verb, "training") for verb in VERBS if verb != "usage"),
    *((verb, name) for verb in ("inspect", "plan", "check", "decide") for name in ("gke", "cluster")),
    *((verb, name) for verb in ("inspect", "simulate", "tune") for name in ("week", "serving")),
    ("usage", "usage"),
]
SCHEMA = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/documents.schema.json").read_text()))


def go(*args, cwd=GO):
    if not shutil.which("go"):
        pytest.skip("needs Go")
    env = go_settings(PREFIX) | {
        "PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig"),
        "CGO_LDFLAGS": f"-Wl,-rpath,{PREFIX}/lib",
    }
    done = subprocess.run(
        ["go", *map(str, args)], cwd=cwd, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def go_program(tmp_path_factory):
    path = tmp_path_factory.mktemp("go") / "verbs"
    go("build", "-o", path, "./internal/verbs")
    return path


@pytest.fixture(params=["c", "cpp", "go"])
def program(request):
    if request.param == "go":
        return request.getfixturevalue("go_program")
    path = ROOT / f"build/dev/tests/verbs_{request.param}"
    return path if path.exists() else pytest.skip("needs the programs that ./dev test builds")


@pytest.fixture(scope="module")
def documents():
    return {(verb, name): VERBS[verb](ROOT / "examples" / name).to_json() for verb, name in CASES}


def test_every_verb_gives_the_bytes_that_python_gets(program, documents):
    for (verb, name), document in documents.items():
        done = subprocess.run([program, verb, ROOT / "examples" / name], capture_output=True, text=True)
        assert (verb, name, done.stderr, done.stdout) == (verb, name, "", document)


def test_the_documents_keep_to_the_schema(documents):
    others = [
        pw.simulate(ROOT / "examples/serving", forecast=True),
        pw.plan(ROOT / "examples/training", catalog="all"),
    ]
    for document in [*documents.values(), *(one.to_json() for one in others)]:
        SCHEMA.validate(json.loads(document))
    tuner = pw._core.Tuner([(bytes(ROOT / "examples/week"), None)], "", "", None)
    SCHEMA.validate(json.loads(tuner.step("", None)))
    with pytest.raises(pw._core.Failure) as caught:
        pw._core.Scenario([(b"no such file", None)], "", None, None)
    SCHEMA.validate(json.loads(str(caught.value)))
    assert not SCHEMA.is_valid(
        json.loads(documents["plan", "gke"].replace('"optimal": true', '"optimal": 1'))
    )


def test_the_schema_and_gos_results_are_up_to_date():
    if not shutil.which("gofmt"):
        pytest.skip("needs gofmt")
    done = subprocess.run(
        [sys.executable, ROOT / "bindings/describe.py", "--check"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_go_module_passes_vet_and_its_own_tests_under_the_race_detector():
    go("vet", "./...")
    assert go("test", "-race", "-count=1", "./...").count("ok ") == 2


def test_ten_thousand_calls_from_go_do_not_grow_the_process():
    assert "--- PASS" in go("test", "-v", "-count=1", "-run", "TenThousand", ".")


def test_the_go_module_works_from_another_module(tmp_path):
    shutil.copytree(GO, tmp_path / "copy")
    (tmp_path / "app").mkdir()
    shutil.copy(GO / "internal/verbs/main.go", tmp_path / "app")
    (tmp_path / "app/go.mod").write_text(
        "module app\ngo 1.19\nrequire poolwright v0.0.0\nreplace poolwright => ../copy\n"
    )
    assert (
        go("run", ".", "plan", ROOT / "examples/gke", cwd=tmp_path / "app")
        == pw.plan(ROOT / "examples/gke").to_json()
    )
