"""Which pictures a result has, and the figure that `plot` puts them on."""

from typing import TYPE_CHECKING, Any

from ._drawing import WIDTH, Plot
from ._extras import need
from ._fleet import Plan
from ._plan_plots import plan_plots, selection_plots
from ._results import _Result
from ._run_plots import simulation_plots, usage_plots
from ._selection import Selection
from ._simulation import Simulation
from ._tuning import Tuning
from ._tuning_plots import tuning_plots
from ._utilization import Usage

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

_MARGIN = 0.12  #: Inches.


def plots_of(result: _Result) -> dict[str, Plot]:
    """By name, the main one first. This does not need matplotlib."""
    if isinstance(result, Plan):
        return dict(plan_plots(result))
    if isinstance(result, Selection):
        return dict(selection_plots(result))
    if isinstance(result, Simulation):
        return dict(simulation_plots(result))
    if isinstance(result, Usage):
        return dict(usage_plots(result))
    if isinstance(result, Tuning):
        return dict(tuning_plots(result))
    return {}


def _stacked(plots: dict[str, Plot], figure: "FigureBase | None") -> dict[str, "Axes"]:
    """A subfigure for each, so that one picture's long labels do not narrow the others."""
    heights = [plot.height for plot in plots.values()]
    if figure is None:
        from matplotlib import pyplot
        from matplotlib.layout_engine import ConstrainedLayoutEngine

        layout = ConstrainedLayoutEngine(w_pad=_MARGIN, h_pad=_MARGIN)
        figure = pyplot.figure(figsize=(WIDTH, sum(heights) + 2 * _MARGIN * len(plots)), layout=layout)
    if len(plots) == 1:
        return {name: figure.add_subplot() for name in plots}
    whole: Any = figure.figure
    if whole.get_layout_engine() is None:  # Titles would overlap the labels above them.
        whole.set_layout_engine("constrained")
    parts = figure.subfigures(len(plots), squeeze=False, height_ratios=heights)
    return {name: part.add_subplot() for name, part in zip(plots, parts.flat, strict=True)}


def draw(
    result: _Result, picture: str | None, ax: "Axes | None", figure: "FigureBase | None"
) -> "Axes | dict[str, Axes]":
    need("matplotlib", "plot()", extra="plot")
    plots, noun = plots_of(result), type(result).__name__
    if ax is not None and figure is not None:
        raise ValueError("give ax or figure, not both")
    if not plots:
        raise ValueError(f"this {noun} has nothing to plot; print it, or use to_pandas()")
    if picture is None and ax is not None:
        picture = next(iter(plots))
    if picture is not None:
        if picture not in plots:
            raise ValueError(f"this {noun} has no picture {picture!r}; choose from {', '.join(plots)}")
        plots = {picture: plots[picture]}
    axes = _stacked(plots, figure) if ax is None else dict.fromkeys(plots, ax)
    for name, plot in plots.items():
        plot.draw(axes[name])
    return axes if picture is None else axes[picture]
