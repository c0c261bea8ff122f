"""What a GPU training cluster will do and cost, before you create it.

>>> import poolwright
>>> plan = poolwright.plan(poolwright.Workload("train", replicas=2, cpu=2, memory="13Gi", gpus=1))
>>> plan.nodes[0].instance_type, plan.cost_per_hour, plan.optimal
('g4dn.xlarge', Decimal('1.052'), True)
"""

from . import _core
from ._errors import Diagnostic, InputError
from ._inputs import Input
from ._inspection import DaemonSetSummary, Inspection, PoolSummary, WorkloadSummary
from ._model import DaemonSet, NodeClass, NodePool, Requirement, Taint, Toleration, Workload
from ._results import (
    Baseline,
    Baselines,
    CatalogSummary,
    NodeCount,
    NotModelled,
    Plan,
    Purchase,
    Share,
    Unplaced,
    Verification,
)
from ._verbs import Progress, inspect, plan, verify

__version__: str = _core.version()

__all__ = [
    "Baseline",
    "Baselines",
    "CatalogSummary",
    "DaemonSet",
    "DaemonSetSummary",
    "Diagnostic",
    "Input",
    "InputError",
    "Inspection",
    "NodeClass",
    "NodeCount",
    "NodePool",
    "NotModelled",
    "Plan",
    "PoolSummary",
    "Progress",
    "Purchase",
    "Requirement",
    "Share",
    "Taint",
    "Toleration",
    "Unplaced",
    "Verification",
    "Workload",
    "WorkloadSummary",
    "inspect",
    "plan",
    "verify",
]
