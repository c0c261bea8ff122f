"""Cost against time, with a panel for each instance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter


@dataclass(frozen=True)
class Panel:
    bound: float
    solvers: Mapping[str, Sequence[tuple[float, float]]]  #: Seconds and cost.


def draw(panels: Mapping[str, Panel], path: Path) -> None:
    figure = Figure(figsize=(10, 5.2), layout="constrained")
    rows = -(-len(panels) // 3)
    for number, (name, panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 3, number, title=name, xscale="log", xlim=(0.08, 300))
        for (solver, points), marker in zip(panel.solvers.items(), "os^", strict=True):
            above = [cost / panel.bound - 1 for _, cost in points]
            axes.plot([seconds for seconds, _ in points], above, marker=marker, label=solver, clip_on=False)
        highest = max(cost for points in panel.solvers.values() for _, cost in points) / panel.bound - 1
        axes.set_ylim(0, max(0.001, 1.05 * highest))
        axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=2))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    figure.supxlabel("Seconds, as a whole process")
    figure.supylabel("Cost above the proven bound")
    figure.savefig(path, dpi=90, metadata={"Software": None})
