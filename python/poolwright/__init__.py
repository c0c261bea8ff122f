"""What a GPU training cluster will do and cost, before you create it.

>>> import poolwright
>>> plan = poolwright.plan(poolwright.Workload("train", replicas=2, cpu=2, memory="13Gi", gpus=1))
>>> plan.nodes[0].instance_type, plan.cost_per_hour, plan.optimal
('g4dn.xlarge', Decimal('1.052'), True)
"""

from . import _core
from ._errors import Diagnostic, InputError
from ._inputs import Input
from ._inspection import (
    DaemonSetSummary,
    GangSummary,
    HostPort,
    Inspection,
    NodeSummary,
    PodAffinityTerm,
    PoolSummary,
    QuotaSummary,
    StoredResources,
    TopologySpread,
    WorkloadSummary,
)
from ._model import DaemonSet, NodeClass, NodePool, Requirement, Taint, Toleration, Workload
from ._report import Explanation, Finding, Location, PoolVerdict, Report, TypeVerdict
from ._results import (
    Baseline,
    Baselines,
    CatalogSummary,
    Fleet,
    NodeCount,
    NodeUse,
    NotModelled,
    Plan,
    Purchase,
    RunningCluster,
    Share,
    Unplaced,
    Verification,
)
from ._verbs import Progress, check, inspect, plan, verify

__version__: str = _core.version()

__all__ = [
    "Baseline",
    "Baselines",
    "CatalogSummary",
    "DaemonSet",
    "DaemonSetSummary",
    "Diagnostic",
    "Explanation",
    "Finding",
    "Fleet",
    "GangSummary",
    "HostPort",
    "Input",
    "InputError",
    "Inspection",
    "Location",
    "NodeClass",
    "NodeCount",
    "NodePool",
    "NodeSummary",
    "NodeUse",
    "NotModelled",
    "Plan",
    "PodAffinityTerm",
    "PoolSummary",
    "PoolVerdict",
    "Progress",
    "Purchase",
    "QuotaSummary",
    "Report",
    "Requirement",
    "RunningCluster",
    "Share",
    "StoredResources",
    "Taint",
    "Toleration",
    "TopologySpread",
    "TypeVerdict",
    "Unplaced",
    "Verification",
    "Workload",
    "WorkloadSummary",
    "check",
    "inspect",
    "plan",
    "verify",
]
