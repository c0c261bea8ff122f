"""The options of `simulate`, `decide`, `tune` and `export`."""

import argparse

from ._argument_types import add_columns, finite, pair, words

TABLE_OPTIONS = ["columns", "cpu_per_gpu", "memory_per_gpu", "gpus_per_pod"]
CONDITIONS = ["boot", "device_plugin", "pull", "checkpoint", "upgrade_every"]
MISHAPS = ["spot_interruptions_per_hour", "node_failures_per_hour"]
TUNE_OPTIONS = ["max_pools", "max_wait", "budget_per_month", "commit_discount", "hold_out", "effort"]
_AUTOSCALERS = "karpenter, cluster-autoscaler, gke or poolwright (default: the one that the pools are for)"

#: By the library's name for each option.
AUTOSCALING_FLAGS = {
    **{
        name: "--" + name.replace("_", "-")
        for name in (*TABLE_OPTIONS, *CONDITIONS, *TUNE_OPTIONS, "cluster", "write")
    },
    **{f"{name}_seconds": "--" + name.replace("_", "-") for name in (*CONDITIONS, "until", "now")},
    **{name: f"--{name}" for name in ("autoscaler", "now", "seed", "seeds", "state", "until", "versus")},
    "columns": "--column",
    "forecast": "--forecast-period",
    "forecast_period_seconds": "--forecast",
    "metrics": "--metric",
    "node_failures_per_hour": "--node-failures",
    "out_of_stock": "--out-of-stock",
    "spot_interruptions_per_hour": "--spot-interruptions",
}


def add_table(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument_group("job tables").add_argument
    add_columns(add, "the table's own name for a column, such as submit=start_time")
    add("--cpu-per-gpu", metavar="N", help="for a table that gives no CPUs")
    add("--memory-per-gpu", metavar="SIZE", help="for a table that gives no memory, such as 13Gi")
    add("--gpus-per-pod", type=int, metavar="N", help="cut each job's GPUs into pods of at most this many")


def _add_conditions(verb: argparse.ArgumentParser, *, mishaps: bool) -> None:
    add = verb.add_argument_group("conditions", "A TIME is seconds, or such as 90m, 12h or 30d.").add_argument
    add("--boot", metavar="TIME", help="from launch until a node is Ready (default 2m)")
    add("--device-plugin", metavar="TIME", help="from then until it reports its GPUs (default 0)")
    add("--pull", metavar="TIME", help="for each image that is new to a node (default 1m)")
    add("--checkpoint", metavar="TIME", help="how often jobs save their work; 0 is never (default 24h)")
    for name, nodes in (("spot-interruptions", "spot node"), ("node-failures", "node")) if mishaps else ():
        dest = name.replace("-", "_") + "_per_hour"
        add(f"--{name}", dest=dest, type=finite, metavar="RATE", help=f"an hour, of each {nodes} (default 0)")
    add("--upgrade-every", metavar="TIME", help="how often GKE upgrades its pools (default: never)")
    add("--seed", type=int, default=1, metavar="N", help="for all that is left to chance (default 1)")


def add_simulate(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("--autoscaler", metavar="NAME", help=_AUTOSCALERS)
    add(
        "--versus",
        type=words,
        action="extend",
        default=[],
        metavar="NAME,...",
        help="other autoscalers to run on the same jobs, and compare",
    )
    add(
        "--configuration",
        action="append",
        default=[],
        metavar="PATH,...",
        help="pools or settings to add to the paths; repeat it to compare configurations on the same jobs",
    )
    add("--seeds", type=int, default=1, metavar="N", help="run this many seeds, and give the range")
    add(
        "--until",
        metavar="TIME",
        help="end the run after this long (default: when jobs and loads have ended)",
    )
    add("--forecast", action="store_true", help="foresee each load, and try warming replicas ahead of it")
    add(
        "--forecast-period",
        metavar="TIME",
        help="with which loads repeat (default: 7d, or 1d under three weeks)",
    )
    add("--log", action="store_true", help="list every event; with -o json, every job and node too")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 16")
    _add_conditions(verb, mishaps=True)
    add_table(verb)


def add_decide(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("--autoscaler", metavar="NAME", help=f"{_AUTOSCALERS}; or hpa, for every HPA and ScaledObject")
    add(
        "--metric",
        dest="metrics",
        type=pair("NAME=VALUE, such as cpu=85%", last=True),
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="what an HPA's metric shows, such as cpu=85%% or queue=120; repeat it",
    )
    add("--now", metavar="WHEN", help="such as 2026-03-01T09:30:00Z (default: the system's time)")
    add("--state", metavar="FILE", help="the last decision, from -o json; the autoscaler takes one more step")
    add(
        "--out-of-stock",
        type=words,
        action="extend",
        default=[],
        metavar="TYPE,...",
        help="with --state: instance types of that decision which the cloud refused",
    )
    _add_conditions(verb, mishaps=False)


def add_export(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add("--write", metavar="DIR", help="write the files, and a diff against the input, to this folder")
    add("--cluster", metavar="NAME", help="for the role and tags of an EC2NodeClass that has to be made")
    add_table(verb)


def add_tune(verb: argparse.ArgumentParser) -> None:
    add = verb.add_argument
    add(
        "--autoscaler",
        metavar="NAME",
        help="karpenter, cluster-autoscaler or gke (default: that of the pools)",
    )
    add("--max-pools", type=int, default=10, metavar="N", help="your own included (default 10)")
    add("--max-wait", metavar="TIME", help="the most that the p95 wait may be (default: what it is today)")
    add("--budget-per-month", type=finite, metavar="DOLLARS", help="aim for the least wait within it")
    add(
        "--commit-discount",
        type=finite,
        metavar="SHARE",
        help="propose commitments at this much off, such as 0.4",
    )
    add(
        "--hold-out",
        type=finite,
        default=0.3,
        metavar="SHARE",
        help="of the jobs, to report on (default 0.3)",
    )
    add("--effort", type=finite, default=1.0, metavar="N", help="scale the number of simulations (default 1)")
    add("--threads", type=int, metavar="N", help="default: one for each core, up to 16")
    add_export(verb)
    _add_conditions(verb, mishaps=True)
