"""What `inspect` returns. `cpu` is in thousandths, other resources in whole units."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._model import Requirement, Taint, Toleration
from ._results import _Result


@dataclass(frozen=True, slots=True)
class _PodsSummary:
    name: str
    requests: Mapping[str, int]  #: Effective, for each pod.
    node_selector: Mapping[str, str]
    node_affinity: tuple[tuple[Requirement, ...], ...]  #: One of these terms must match.
    tolerations: tuple[Toleration, ...]
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class DaemonSetSummary(_PodsSummary):
    """A DaemonSet as it was read."""


@dataclass(frozen=True, slots=True)
class WorkloadSummary(_PodsSummary):
    """A workload as it was read."""

    kind: str
    replicas: int  #: Pods that run at once.
    priority: int


@dataclass(frozen=True, slots=True)
class PoolSummary:
    """A pool as it was read."""

    name: str
    instance_types: int  #: How many it allows that have a price.
    requirements: tuple[Requirement, ...]
    labels: Mapping[str, str]
    taints: tuple[Taint, ...]
    limits: Mapping[str, int]
    weight: int
    node_class: str | None
    file: str | None
    line: int | None


@dataclass(frozen=True, slots=True)
class Inspection(_Result):
    """The input as the other verbs see it."""

    workloads: tuple[WorkloadSummary, ...]
    daemon_sets: tuple[DaemonSetSummary, ...]
    pools: tuple[PoolSummary, ...]
