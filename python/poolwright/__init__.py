"""What a GPU training cluster will do and cost, before you create it.

>>> import poolwright
>>> plan = poolwright.plan(poolwright.Workload("train", replicas=2, cpu=2, memory="13Gi", gpus=1))
>>> plan.nodes[0].instance_type, plan.cost_per_hour, plan.optimal
('g4dn.xlarge', Decimal('1.052'), True)
"""

import importlib as _importlib
from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _core
from ._calls import Progress
from ._errors import Diagnostic, InputError
from ._fleet import (
    Baseline,
    Baselines,
    CloudPlan,
    Fleet,
    GpuSwap,
    NodeCount,
    NodeUse,
    Plan,
    Purchase,
    RunningCluster,
    Share,
    Unplaced,
    UnusedReservation,
    Verification,
)
from ._inputs import Input
from ._load import Load
from ._model import (
    AutoProvisioning,
    DaemonSet,
    Duration,
    GpuSharing,
    NodeClass,
    NodeGroup,
    NodePool,
    Override,
    Quantity,
    Requirement,
    Reservation,
    Taint,
    Toleration,
    Workload,
)
from ._paths import get_cmake_dir, get_include
from ._plan import plan, verify
from ._results import CatalogSummary, NotModelled

if _TYPE_CHECKING:
    from ._autoscaling import Autoscaler, decide, simulate
    from ._check import check
    from ._decision import Action, Decision, KeptNode, MetricProposal, NewNodes, PodMove, ScalerStep
    from ._inspect import inspect
    from ._inspection import (
        ControllersSummary,
        DaemonSetSummary,
        GangSummary,
        HostPort,
        Inspection,
        JobShape,
        JobsSummary,
        LoadSummary,
        NodeSummary,
        PodAffinityTerm,
        PoolSummary,
        QuotaSummary,
        ReservationSummary,
        ScalerMetric,
        ScalerSummary,
        StockSummary,
        StoredResources,
        TopologySpread,
        WorkloadSummary,
    )
    from ._prometheus import Prometheus
    from ._report import (
        CostRange,
        Explanation,
        Finding,
        Location,
        PoolRange,
        PoolVerdict,
        Report,
        TypeVerdict,
    )
    from ._select import select
    from ._selection import Candidate, Miss, PriceParts, Selection
    from ._services import Forecast, ServiceRun, ServiceSample, WarmStep, WarmTrial
    from ._simulation import (
        AutoscalerRuns,
        Event,
        GpuHours,
        JobCounts,
        JobRecord,
        NodeRecord,
        Sample,
        SeedRange,
        Simulation,
        SimulationLog,
        StuckJob,
        WaitCauses,
        WaitSeconds,
    )
    from ._tune import export, tune
    from ._tuning import Change, Export, ExportFile, FrontierPoint, Tuning
    from ._usage import usage
    from ._utilization import (
        GpuUsage,
        NoRecommendation,
        QuotaUsage,
        Recommendation,
        Usage,
        UsageFigures,
        UsageGroup,
        UsagePoint,
    )
else:
    # Loaded on first use, as defining their dataclasses would slow the start of every other verb.
    def __getattr__(name: str) -> object:
        modules = "selection report inspection decision services simulation autoscaling utilization"
        modules += " prometheus tuning tune"
        if name in ("check", "inspect", "select", "usage"):
            modules = name
        for module in modules.split() if name in __all__ else ():
            if found := vars(_importlib.import_module(f"._{module}", __name__)).get(name):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__: str = _core.version()

__all__ = [
    "Action",
    "AutoProvisioning",
    "Autoscaler",
    "AutoscalerRuns",
    "Baseline",
    "Baselines",
    "Candidate",
    "CatalogSummary",
    "Change",
    "CloudPlan",
    "ControllersSummary",
    "CostRange",
    "DaemonSet",
    "DaemonSetSummary",
    "Decision",
    "Diagnostic",
    "Duration",
    "Event",
    "Explanation",
    "Export",
    "ExportFile",
    "Finding",
    "Fleet",
    "Forecast",
    "FrontierPoint",
    "GangSummary",
    "GpuHours",
    "GpuSharing",
    "GpuSwap",
    "GpuUsage",
    "HostPort",
    "Input",
    "InputError",
    "Inspection",
    "JobCounts",
    "JobRecord",
    "JobShape",
    "JobsSummary",
    "KeptNode",
    "Load",
    "LoadSummary",
    "Location",
    "MetricProposal",
    "Miss",
    "NewNodes",
    "NoRecommendation",
    "NodeClass",
    "NodeCount",
    "NodeGroup",
    "NodePool",
    "NodeRecord",
    "NodeSummary",
    "NodeUse",
    "NotModelled",
    "Override",
    "Plan",
    "PodAffinityTerm",
    "PodMove",
    "PoolRange",
    "PoolSummary",
    "PoolVerdict",
    "PriceParts",
    "Progress",
    "Prometheus",
    "Purchase",
    "Quantity",
    "QuotaSummary",
    "QuotaUsage",
    "Recommendation",
    "Report",
    "Requirement",
    "Reservation",
    "ReservationSummary",
    "RunningCluster",
    "Sample",
    "ScalerMetric",
    "ScalerStep",
    "ScalerSummary",
    "SeedRange",
    "Selection",
    "ServiceRun",
    "ServiceSample",
    "Share",
    "Simulation",
    "SimulationLog",
    "StockSummary",
    "StoredResources",
    "StuckJob",
    "Taint",
    "Toleration",
    "TopologySpread",
    "Tuning",
    "TypeVerdict",
    "Unplaced",
    "UnusedReservation",
    "Usage",
    "UsageFigures",
    "UsageGroup",
    "UsagePoint",
    "Verification",
    "WaitCauses",
    "WaitSeconds",
    "WarmStep",
    "WarmTrial",
    "Workload",
    "WorkloadSummary",
    "check",
    "decide",
    "export",
    "get_cmake_dir",
    "get_include",
    "inspect",
    "plan",
    "select",
    "simulate",
    "tune",
    "usage",
    "verify",
]
