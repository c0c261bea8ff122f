"""Follows each page of the manual from top to bottom, as a reader would in a checkout.

A block that the page says to save is saved. Commands and Python are run, and a `text` block straight after
commands is what they print. Manifests and tables are read. Other code is an excerpt of a program that the
paragraph before it links to. Whatever else a page has must be listed here, with the reason.
"""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
import yaml

import poolwright as pw
from manual import PAGES, Block, blocks, commands, programs
from mock_prometheus import response, serving
from pulumi_mocks import record
from pulumi_schemas import CRDS, faults
from pulumi_stacks import preview_of, state_of
from support import JOB, ROOT, go_settings

#: By how they start.
COMMANDS_NOT_RUN = {
    "./dev ": "it builds the project, or runs these tests or a benchmark",
    ".venv/bin/pytest ": "it runs these tests",
    "POOLWRIGHT_SCENARIOS=": "it runs these tests",
    "POOLWRIGHT_HPA_CASES=": "it runs these tests",
    "sudo apt-get install ": "it changes the machine",
    "pip install ": "it compiles the library; ./dev packages does that",
    "cmake -B build/release ": "it compiles the library",
    "pulumi preview --policy-pack ": "it needs the engine; test_pulumi_engine.py runs that pack",
    "curl ": "it needs the internet",
    'url="https://prices.azure.com/': "it needs the internet",
    'while [ "$url" != null ]': "it needs the internet",
    "aws ec2 ": "it needs a cloud account",
    "gcloud ": "it needs a cloud account",
}
#: By page and heading.
TEXT_THAT_IS_NO_OUTPUT = {
    ("README.md", "poolwright"): "test_docs.py compares it with the plan that ./dev demo prints",
    ("docs/architecture.md", "Architecture"): "a diagram",
    ("docs/planner.md", "The certificate"): "formulas",
    ("docs/policy.md", "Evicting"): "a formula",
}
#: Files that show an error. The commands after them must still print what the page says.
BAD_ON_PURPOSE = {("docs/input.md", "pod.yaml")}
COMPILED = ("c", "cpp", "cmake", "go")
#: Programs that reach nothing outside the test's folder.
LOCAL = {
    "poolwright",
    "python",
    "export",
    "echo",
    "mkdir",
    "cd",
    "cc",
    "cmake",
    "go",
    "./plan",
    "app/build/app",
}
PROMETHEUS = "http://localhost:9090"


def _gpu_group(most):
    sizes = {"minSize": 1, "desiredSize": 1, "maxSize": most}
    inputs = {"clusterName": "ml", "instanceTypes": ["g6.2xlarge"], "diskSize": 200, "scalingConfig": sizes}
    return [("aws:eks/nodeGroup:NodeGroup", "gpus", inputs)]


def _example(*names):
    return "\n---\n".join((ROOT / "examples" / name).read_text() for name in names)


FINISHED = yaml.safe_load(JOB) | {
    "metadata": {"name": "train", "creationTimestamp": "2026-03-02T09:00:00Z"},
    "status": {
        "startTime": "2026-03-02T09:00:00Z",
        "completionTime": "2026-03-02T11:00:00Z",
        "succeeded": 2,
        "conditions": [{"type": "Complete", "status": "True"}],
    },
}
FINISHED["spec"]["template"]["spec"]["tolerations"] = [{"operator": "Exists"}]
#: What the tools that need a cluster, a cloud or a GPU are taken to print.
STAND_INS = {
    "helm template chart": _example("training/workloads.yaml"),
    "kubectl get nodes,all -A -o json": _example("cluster/dump.yaml"),
    "kubectl get nodes,pods,nodepools,pdb -A -o json": _example("cluster/dump.yaml", "cluster/pools.yaml"),
    "kubectl get jobs,pods -A -o json": json.dumps(FINISHED),
    "kubectl get hpa,deploy,pods -o yaml": _example("serving/workloads.yaml").rpartition("---")[0],
    "kubectl get podmetrics -o yaml": "{apiVersion: v1, kind: List, items: []}",
    "nvidia-smi --query-gpu=timestamp,uuid,name,utilization.gpu,memory.used --format=csv -l 5": (
        "timestamp, uuid, name, utilization.gpu [%], memory.used [MiB]\n"
        "2026/03/02 09:00:00.000, GPU-1, NVIDIA L4, 40 %, 900 MiB\n"
        "2026/03/02 09:00:05.000, GPU-1, NVIDIA L4, 60 %, 900 MiB\n"
    ),
    "pulumi preview --json --show-sames": json.dumps(preview_of(_gpu_group(6), before=_gpu_group(4))),
    "pulumi stack export": json.dumps(state_of(_gpu_group(6))),
}
#: What a manifest in the manual refers to.
CONTEXT = {
    "Load": yaml.safe_load(JOB)
    | {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "workers", "namespace": "ml"}}
}
del CONTEXT["Load"]["spec"]["parallelism"]


def one_gpu(request):
    labels = {"__name__": request.form["query"].partition("{")[0], "UUID": "GPU-1", "modelName": "NVIDIA L4"}
    result = [{"metric": labels, "values": [[time, "1"] for time in request.times]}]
    return response(
        200, json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})
    )


class Reader:
    """Has one shell and one Python session, in the working directory."""

    def __init__(self, page: str, prometheus: str) -> None:
        self.page = page
        self.prometheus = prometheus
        self.home = Path.cwd()
        self.names = {}
        self.printed = ""
        self.unused = set()
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PWD": str(self.home),
            "MPLBACKEND": "agg",
            **go_settings(Path(pw.__path__[0])),
        }
        self.environment.pop("POOLWRIGHT_PROMETHEUS_TOKEN", None)

    def follow(self, block: Block) -> None:
        if block.file:
            path = Path(self.environment["PWD"], block.file)
            path.parent.mkdir(exist_ok=True)
            path.write_text(block.text)
            self.unused.add(block.file)
            if block.language in COMPILED or (self.page, block.file) in BAD_ON_PURPOSE:
                return
        ways = {
            "sh": self.shell,
            "text": self.compare,
            "python": self.python,
            "pycon": self.session,
            "yaml": self.manifest,
            "json": self.manifest,
            "csv": self.table,
            **dict.fromkeys(COMPILED, self.excerpt),
        }
        assert block.language in ways, "no test knows this kind of block"
        ways[block.language](block)

    def local(self, text: str) -> str:
        assert "://" not in text.replace(PROMETHEUS, ""), "it would reach the network"
        return text.replace(PROMETHEUS, self.prometheus)

    def shell(self, block: Block) -> None:
        self.printed = ""
        for command in commands(block):
            if not command.startswith(tuple(COMMANDS_NOT_RUN)):
                self.run(command)
                self.unused.clear()

    def run(self, command: str) -> None:
        for k, (tool, output) in enumerate(STAND_INS.items()):
            if tool in command:
                (self.home / f".output-{k}").write_text(output)
                command = command.replace(tool, f"cat .output-{k}")
        assert programs(command) <= LOCAL | {"cat"}, "give it a stand-in, or a reason not to be run"
        if "go" in programs(command) and not shutil.which("go"):
            pytest.skip("needs Go")
        kept = self.home / ".environment"
        script = f"set -a -o pipefail\ntrap 'env -0 > \"{kept}\"' EXIT\n{self.local(command)}"
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.environment["PWD"],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        status = re.search(r"# exits with (\d+)", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        self.environment = dict(one.split("=", 1) for one in kept.read_text().split("\0")[:-1])
        self.printed += done.stdout

    def compare(self, block: Block) -> None:
        if (self.page, block.heading) not in TEXT_THAT_IS_NO_OUTPUT:
            assert not block.lead, "put output straight after its command, or say why this is none"
            assert block.text in self.printed

    def python(self, block: Block) -> None:
        def program():
            exec(self.local(block.text), self.names)

        if "poolwright.pulumi" not in block.text:
            program()
            return
        resources = record(program)
        assert any(one.custom for one in resources)
        assert [fault for one in resources if one.token not in CRDS for fault in faults(one)] == []

    def session(self, block: Block) -> None:
        test = doctest.DocTestParser().get_doctest(self.local(block.text), {}, self.page, None, 0)
        test.globs = self.names
        failed, attempted = doctest.DocTestRunner(verbose=False).run(test, clear_globs=False)
        assert attempted > failed == 0

    def manifest(self, block: Block) -> None:
        for manifest in yaml.safe_load_all(block.text):
            if "kind" in manifest:
                assert pw.inspect(block.text, CONTEXT.get(manifest["kind"], [])).not_modelled == ()
            else:  # Some fields of any object.
                job = yaml.safe_load(JOB)
                job["metadata"] |= manifest.pop("metadata")
                assert pw.check(job | manifest).not_modelled == ()

    def table(self, block: Block) -> None:
        if "usd_per_hour" not in block.text:
            found = pw.inspect(block.text)
            assert (found.jobs.count, found.not_modelled) == (block.text.count("\n") - 1, ())
            return
        Path("prices.csv").write_text(block.text)
        found = pw.select(gpus=1, catalog="prices.csv")
        assert not [one for one in found.assumptions if "ignored" in one or "left out" in one]

    def excerpt(self, block: Block) -> None:
        source = re.search(r"\]\((.*examples/.*)\):$", block.lead)
        assert source, "tell the reader to save it, or link to the example that it is from"
        whole = ((ROOT / self.page).parent / source[1]).read_text()
        assert " ".join(block.text.split()) in " ".join(whole.split())


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "bindings").symlink_to(ROOT / "bindings")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("page", PAGES)
def test_a_page_does_what_it_says(page):
    with serving(one_gpu) as prometheus:
        reader = Reader(page, prometheus.url)
        for block in blocks((ROOT / page).read_text()):
            print(f"{page}:{block.line}")  # The last of these shows which block failed.
            reader.follow(block)
    assert not reader.unused, "no command follows these files"


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize(
    "markdown",
    [
        "```toml\na = 1\n```",
        "```\npoolwright plan examples/training\n```",
        "```sh\npoolwright plan examples/absent\n```",
        "```sh\npoolwright --version | some-new-tool\n```",
        "```sh\npoolwright --version\n```\n\n```text\npoolwright 0.0.0\n```",
        "Some words.\n\n```text\nmore words\n```",
        "```pycon\n>>> 1 + 1\n3\n```",
        "```yaml\n{apiVersion: batch/v9, kind: Job, metadata: {name: a}}\n```",
        "```csv\nname,submit,duration,cpu,memory,gpus,colour\na,0,1h,1,1Gi,0,red\n```",
        "```go\nplan()\n```",
        "From [this](examples/c/plan.c):\n\n```c\npw_replan();\n```",
    ],
)
def test_a_wrong_or_unknown_block_fails(markdown):
    *right, wrong = blocks(markdown)
    reader = Reader("new.md", "")
    for block in right:
        reader.follow(block)
    with pytest.raises(AssertionError):
        reader.follow(wrong)


def test_every_exception_and_stand_in_is_still_needed():
    found = [(page, block) for page in PAGES for block in blocks((ROOT / page).read_text())]
    lines = [command for _, block in found if block.language == "sh" for command in commands(block)]
    assert [start for start in COMMANDS_NOT_RUN if not any(one.startswith(start) for one in lines)] == []
    assert [tool for tool in STAND_INS if not any(tool in one for one in lines)] == []
    assert set(TEXT_THAT_IS_NO_OUTPUT) <= {
        (page, one.heading) for page, one in found if one.language == "text"
    }


def test_dev_has_every_command_that_the_manual_names():
    named = {verb for page in PAGES for verb in re.findall(r"\./dev (\w+)", (ROOT / page).read_text())}
    assert named <= set(re.findall(r"^  (\w+)\)", (ROOT / "dev").read_text(), re.MULTILINE))
