"""Runs a Pulumi program on the real SDKs, with mocks in place of the engine and the clouds."""

import asyncio
import contextlib
import contextvars
import json
import os
import runpy
import shutil
import sys
import tempfile
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pulumi
from google.protobuf.json_format import MessageToDict
from pulumi.runtime.mocks import MockMonitor
from pulumi.runtime.stack import run_pulumi_func

from support import ROOT

UNKNOWN = pulumi.runtime.rpc.UNKNOWN
EXAMPLES = sorted(path.parent.name for path in ROOT.glob("examples/pulumi/*/Pulumi.yaml"))
ACCOUNT = "111122223333"
CONFIG = {
    "ami": "al2023@v20260903",
    "cluster": "ml",
    "context": "ml",
    "location": "us-central1",
    "nodeRoleArn": f"arn:aws:iam::{ACCOUNT}:role/nodes",
    "project": "acme",
    "resourceGroup": "ml",
    "serviceAccount": "nodes@example.com",
    "subnet": "subnet-0a",
}


@dataclass(frozen=True, order=True)
class Recorded:
    token: str
    name: str
    inputs: dict[str, Any]  #: As the engine gets them: in camel case, and with UNKNOWN in a preview.
    custom: bool
    parent: str  #: This and the next two are names.
    provider: str
    after: frozenset[str]
    ignored: tuple[str, ...]
    replaced_on: tuple[str, ...]
    protect: bool


def _computed(token: str, name: str) -> dict[str, Any]:
    """What the cloud decides, and the components read."""
    return {
        "aws:iam/role:Role": {"name": f"{name}-1a", "arn": f"arn:aws:iam::{ACCOUNT}:role/{name}-1a"},
        "aws:sqs/queue:Queue": {
            "name": f"{name}-1a",
            "arn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:{name}-1a",
            "url": f"https://example.com/{name}-1a",
        },
        "aws:cloudwatch/eventRule:EventRule": {"name": f"{name}-1a"},
        "aws:ec2/launchTemplate:LaunchTemplate": {"latestVersion": 1},
        "aws:eks/nodeGroup:NodeGroup": {"resources": [{"autoscalingGroups": [{"name": f"asg-{name}"}]}]},
        "gcp:container/cluster:Cluster": {
            "name": f"{name}-1a",
            "endpoint": "cluster.example.com",
            "masterAuth": {"clusterCaCertificate": "Y2E="},
        },
        "gcp:serviceaccount/account:Account": {
            "email": "nodes@example.com",
            "member": "serviceAccount:nodes@example.com",
        },
    }.get(token, {})


class _Cloud(pulumi.runtime.Mocks):
    def __init__(self, preview: bool) -> None:
        self.preview = preview

    def call(self, args):
        raise AssertionError(f"{args.token} was invoked, which needs credentials at preview")

    def new_resource(self, args):
        if self.preview:
            return "", args.inputs
        return f"{args.name}-id", _computed(args.typ, args.name) | args.inputs


def _whole(text: str) -> int | float:
    return int(float(text)) if float(text).is_integer() else float(text)


class _Recorder(MockMonitor):
    """The mocks themselves are shown neither options nor unknown values."""

    def __init__(self, mocks: _Cloud) -> None:
        super().__init__(mocks)
        self.recorded: list[Recorded] = []

    def RegisterResource(self, request):  # noqa: N802
        def name_in(urn: str) -> str:
            return urn and urn.split("::")[3]

        if request.type != "pulumi:pulumi:Stack":
            self.recorded.append(
                Recorded(
                    request.type,
                    request.name,
                    json.loads(json.dumps(MessageToDict(request.object), sort_keys=True), parse_float=_whole),
                    request.custom,
                    name_in(request.parent),
                    name_in(request.provider),
                    frozenset(map(name_in, request.dependencies)),
                    tuple(request.ignoreChanges),
                    tuple(request.replaceOnChanges),
                    request.protect,
                )
            )
        return super().RegisterResource(request)


def record(program: Callable[[], object], *, preview: bool = False) -> list[Recorded]:
    """Every resource that the program registers, components included, by token and name."""
    monitor = _Recorder(_Cloud(preview))

    def start() -> None:
        program()

    async def main() -> None:
        pulumi.runtime.set_mocks(monitor.mocks, preview=preview, monitor=monitor)
        pulumi.runtime.set_all_config({f"project:{key}": value for key, value in CONFIG.items()})
        try:
            await run_pulumi_func(start)
        finally:
            pulumi.runtime.settings.SETTINGS.monitor = None

    # The mocks run on a worker thread, where Pulumi would make an event loop and never close it.
    with (
        contextlib.closing(asyncio.new_event_loop()) as loop,
        contextlib.closing(asyncio.new_event_loop()) as spare,
        ThreadPoolExecutor(1, initializer=asyncio.set_event_loop, initargs=[spare]) as worker,
        warnings.catch_warnings(),
    ):
        loop.set_default_executor(worker)
        # The SDKs warn of their own old classes as they define them.
        warnings.filterwarnings("ignore", category=DeprecationWarning, module=r"pulumi(_\w+)?\.")
        contextvars.Context().run(loop.run_until_complete, main())
    return sorted(monitor.recorded)


def record_example(name: str, *, preview: bool = False) -> list[Recorded]:
    """In a copy of its folder, as it may write a lock."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as undo:
        undo.callback(os.chdir, Path.cwd())
        os.chdir(shutil.copytree(ROOT / "examples/pulumi" / name, Path(scratch) / name))
        return record(lambda: runpy.run_path("__main__.py"), preview=preview)


def resources_of_example(name: str, *, preview: bool = False) -> list[tuple[str, str, dict[str, Any]]]:
    """The type token, name and inputs of each resource that is not a component."""
    return [(one.token, one.name, one.inputs) for one in record_example(name, preview=preview) if one.custom]


if __name__ == "__main__":
    json.dump({name: resources_of_example(name) for name in EXAMPLES}, sys.stdout)
