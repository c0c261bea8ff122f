"""Runs libFuzzer's targets: run.py BUILD SECONDS [TARGET...]. With 0 seconds it only tries the seeds.

Seeds come from the examples, the docs, the tests and any reference data. What a run finds stays in
BUILD/fuzz/TARGET for the next one; an input that fails is saved beside that folder.
"""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("POOLWRIGHT_SHARED", ROOT.parent / "shared")) / "data"
LONGEST = 8192
# What a seed for each target looks like, and the folders whose words it is told.
TARGETS = {
    "manifests": (rb"apiVersion|urn:pulumi|poolwright\.plan/", ["document", "read", "pulumi"]),
    "metrics": (rb"DCGM_|resultType|utili[sz]ation[^\n]*\n[^\n]*,", ["metrics"]),
    "options": (rb'\A\{"(?!apiVersion)', ["read"]),
    "quantities": (rb"\A[-+.@*0-9][^\n]{0,30}\Z", []),
    "tables": (
        rb"\A\w[^\n:]*[,;\t][^\n]*\n[^\n]*[,;\t]|InstanceType|retailPrice",
        ["document", "read", "prices", "support"],
    ),
}
OPTIONS = [
    b'{"autoscaler": "gke", "seed": 2, "boot": "2m", "pull": 60, "checkpoint": "1h", "upgrade_every": "2d"}',
    b'{"until": "2d", "seeds": 2, "spot_interruptions_per_hour": 0.1, "node_failures_per_hour": 0.1}',
    b'{"forecast": "1h", "versus": ["poolwright"], "log": true, "device_plugin": 30}',
    b'{"now": 1800000000, "metrics": {"cpu": "90"}, "out_of_stock": [{"instance_type": "g5.xlarge"}]}',
    b'{"cpu": 2, "memory": "8Gi", "gpus": "A10G:1", "replicas": 4, "gpu_memory_gb": 24, "network_gbps": 5}',
    b'{"effort": 0.1, "threads": 2, "time_limit_seconds": 1, "swap_gpus": true}',
]


def texts(with_shared):
    yield from OPTIONS
    for folder in [ROOT / "examples", ROOT / "tests/saved", *([SHARED] if with_shared else [])]:
        for path in folder.rglob("*.*"):
            if path.suffix in {".yaml", ".json", ".csv", ".txt", ".prom"}:
                whole = path.read_bytes()
                yield whole if len(whole) <= LONGEST else whole[: LONGEST // 4].rpartition(b"\n")[0]
    for folder in (ROOT / "examples").iterdir():
        yield b"\n---\n".join(path.read_bytes() for path in sorted(folder.glob("*.yaml")))
    for path in ROOT.glob("docs/*.md"):
        yield from re.findall(rb"```(?:yaml|json|csv|text)\n(.*?)```", path.read_bytes(), re.DOTALL)
    for path in ROOT.glob("tests/*/*_test.cpp"):
        yield from re.findall(rb'R"\((.*?)\)"', path.read_bytes(), re.DOTALL)
        yield from re.findall(rb'"([^"\\\n]+)"', path.read_bytes())


def dictionary(folders):
    code = "".join(path.read_text() for name in folders for path in (ROOT / "src" / name).glob("*pp"))
    words = {*re.findall(r'"([\w./-]{3,60})"', code, re.ASCII), "Gi", "e-"}
    return "".join(f'"{word}"\n' for word in sorted(words))


def run(build, seconds, target):
    pattern, folders = TARGETS[target]
    corpus = build / "fuzz" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for text in texts(with_shared=seconds > 0):
        if re.search(pattern, text):
            (corpus / hashlib.sha1(text).hexdigest()).write_bytes(text)
    (words := corpus.with_suffix(".dict")).write_text(dictionary(folders))
    # In a child process, so that a run goes on past a finding.
    search = [f"-max_total_time={seconds}", "-fork=1", "-ignore_crashes=1"]
    limits = [f"-max_len={64 if target == 'quantities' else LONGEST}", "-timeout=30", "-print_funcs=0"]
    places = [f"-dict={words}", f"-artifact_prefix={corpus}-", corpus]
    command = [
        build / "tests/fuzz" / f"fuzz_{target}",
        *(search if seconds else ["-runs=0"]),
        *limits,
        *places,
    ]
    status = subprocess.run(command).returncode
    findings = [path for path in corpus.parent.glob(f"{target}-*") if "slow-unit" not in path.name]
    for path in findings:
        print(f"fuzz: repeat with `{command[0]} {path}`, and delete that file once it is fixed")
    return 1 if status or findings else 0


if __name__ == "__main__":
    sys.exit(max(run(Path(sys.argv[1]), int(sys.argv[2]), name) for name in sys.argv[3:] or TARGETS))
