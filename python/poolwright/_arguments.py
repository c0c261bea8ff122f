"""The command line's verbs and options."""

import argparse
from collections.abc import Sequence

from . import __version__
from ._argument_types import add_columns, finite, pair, words
from ._autoscaling_arguments import (
    AUTOSCALING_FLAGS,
    add_decide,
    add_export,
    add_simulate,
    add_table,
    add_tune,
)
from ._prometheus_arguments import PROMETHEUS_FLAGS, add_prometheus

_VERBS = {
    "plan": "choose the cheapest nodes for the pods, and compare them with Karpenter's",
    "select": "rank instance types for one kind of pod, on one cloud or all",
    "check": "find what will fail, waste money or end a job, and explain where a workload goes",
    "simulate": "replay jobs under an autoscaler: what they cost, and how long they wait",
    "decide": "say what an autoscaler does next in a cluster, and why",
    "usage": "say from GPU metrics how busy GPUs were, what idle ones cost, and what to request instead",
    "tune": "find the configuration of your autoscaler that costs least for your jobs",
    "export": "write a tuning, or old manifests, as files to commit",
    "inspect": "show what was read, and what is not modelled",
    "verify": "recheck a saved plan and its bound; give its file among the paths that it was made from",
}
SELECT_OPTIONS = [
    "workload", "cpu", "memory", "gpus", "resources", "replicas", "pool", "gpu_models", "gpus_per_node",
    "gpu_memory_gb", "arch", "network_gbps", "efa", "capacity_types",
]  # fmt: skip
USAGE_OPTIONS = ["unit", "columns", "interval", "gpu_model", "idle_below", "min_history"]

#: By the library's name for each option.
FLAGS = {
    **{name: "--" + name.replace("_", "-") for name in (*SELECT_OPTIONS, *USAGE_OPTIONS)},
    **AUTOSCALING_FLAGS,
    **PROMETHEUS_FLAGS,
    **{name: f"--{name}" for name in ("catalog", "effort", "explain", "ignore", "region", "threads")},
    "budget_per_hour": "--budget-per-hour",
    "capacity_types": "--capacity-type",
    "gpu_memory_gb": "--gpu-memory",
    "gpu_models": "--gpu-model",
    "instance_type": "--instance-type",
    "resources": "--resource",
    "time_limit_seconds": "--time-limit",
}


def _add_common(verb: argparse.ArgumentParser, name: str) -> None:
    add = verb.add_argument
    add(
        "paths",
        nargs="*" if name in ("select", "usage") else "+",
        metavar="PATH",
        help="a file, a folder, or - for standard input",
    )
    add(
        "--catalog",
        action="append",
        metavar="aws|gcp|azure|all|FILE",
        help="instance types and prices; repeat to combine or compare (default: the input's cloud, or aws)",
    )
    add("--region", help="which to take from price files that hold several")
    add(
        "--spot",
        action=argparse.BooleanOptionalAction,
        help="let the default pool buy spot nodes for any pod, or let no pool buy them",
    )
    formats = ["table", "json", "csv", "html"] + ["sarif"] * (name == "check")
    add("-o", "--output", choices=formats, default="table", help="default: table")


def _add_select(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument_group("the pod").add_argument
    add("--workload", metavar="NAME", help="one in the paths; not needed if there is only one")
    add("--cpu", metavar="N")
    add("--memory", metavar="SIZE", help="such as 13Gi")
    add("--gpus", metavar="[MODEL:]N", help="such as 1, A100:8 or TPU-v5e:4")
    request = pair("NAME=AMOUNT, such as vpc.amazonaws.com/efa=4")
    add("--resource", dest="resources", type=request, action="append", default=[], metavar="NAME=AMOUNT")
    add("--replicas", type=int, metavar="N", help="default: the workload's, or as many as fill each node")
    add = verb.add_argument_group("the nodes").add_argument
    add("--pool", metavar="NAME", help="only what this pool can launch")
    add("--gpu-model", dest="gpu_models", type=words, action="extend", default=[], metavar="MODEL,...")
    add("--gpus-per-node", type=int, metavar="N")
    add("--gpu-memory", dest="gpu_memory_gb", metavar="GB", help="at least this on each GPU")
    add("--arch", metavar="amd64|arm64")
    add("--network-gbps", type=finite, metavar="N", help="at least this bandwidth")
    add("--efa", action="store_true", help="only types with an Elastic Fabric Adapter")
    add(
        "--capacity-type",
        dest="capacity_types",
        type=words,
        action="extend",
        default=[],
        metavar="TYPE,...",
        help="on-demand, spot or reserved (default: on-demand and reserved, and spot if --spot, the pool or "
        "the pod allows it)",
    )


def _add_check(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add(
        "--ignore",
        type=words,
        action="extend",
        default=[],
        metavar="RULE",
        help="suppress a rule; repeat it, or use commas",
    )
    add("--explain", metavar="WORKLOAD", help="say where a workload goes, and what each pool makes of it")
    add("--instance-type", metavar="TYPE", help="with --explain: say why the plan does not use this type")
    add("--budget-per-hour", type=finite, metavar="DOLLARS", help="fail if the pools can cost more")


def _add_plan(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("--swap-gpus", action="store_true", help="let another cloud use any GPU with at least as much memory")
    add("--effort", type=finite, default=1.0, metavar="N", help="scale the search's work budget (default 1)")
    add(
        "--threads",
        type=int,
        metavar="N",
        help="default: one for each core, up to 16; the plan does not depend on it",
    )
    add("--time-limit", type=finite, metavar="SECONDS", help="end the search early with the best plan so far")


def _add_usage(verb: argparse.ArgumentParser) -> None:
    formats = "dcgm-exporter scrapes, Prometheus replies, nvidia-smi logs or CSV series, with any manifests."
    add = verb.add_argument_group("metrics", f"The paths hold {formats}").add_argument
    add("--unit", choices=["percent", "ratio"], help="of utilisation whose name gives none")
    add_columns(add, "a table's own name or number for a column, such as utilization=busy or memory=4")
    add("--interval", metavar="TIME", help="between readings that have no timestamps, such as 30s")
    add("--gpu-model", metavar="MODEL", help="of GPUs whose metrics name none")
    add = verb.add_argument_group("the report").add_argument
    add("--idle-below", type=finite, default=0.05, metavar="RATIO", help="idle is under this (default 0.05)")
    add("--min-history", default="24h", metavar="TIME", help="recommend nothing from less (default 24h)")
    add_prometheus(verb)


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    top = argparse.ArgumentParser(
        prog="poolwright",
        description="What a GPU training cluster will do and cost, before you create it.",
        epilog="Exit status: 0 done; 1 done, with unplaced pods, stuck jobs, no type to select, errors "
        "found, an invalid plan or limits that no tuning meets; 2 bad input or usage.",
    )
    top.add_argument("--version", action="version", version=f"poolwright {__version__}")
    commands = top.add_subparsers(metavar="VERB", required=True)
    verbs = {}
    for name, purpose in _VERBS.items():
        verb = verbs[name] = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        verb.set_defaults(verb=name)
        _add_common(verb, name)
    _add_select(verbs["select"])
    _add_check(verbs["check"])
    _add_plan(verbs["plan"])
    add_simulate(verbs["simulate"])
    add_decide(verbs["decide"])
    _add_usage(verbs["usage"])
    add_tune(verbs["tune"])
    add_export(verbs["export"])
    for name in ("inspect", "select", "plan", "verify", "check", "decide"):
        add_table(verbs[name])
    return top, verbs


def parse(argv: Sequence[str]) -> argparse.Namespace:
    top, verbs = _parsers()
    if argv and argv[0] in verbs:  # Only a parser with no subcommands lets paths follow options.
        return verbs[argv[0]].parse_intermixed_args(argv[1:])
    if not argv:
        top.exit(2, top.format_help())
    if argv[0] not in ("-h", "--help", "--version"):
        top.error(f"{argv[0]!r} is not a verb; start with one of {', '.join(verbs)}: poolwright plan PATH...")
    return top.parse_args(argv)
