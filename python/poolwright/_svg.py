"""A plot as SVG within a page: the same bytes each time, in the page's own colours of text and paper."""

import io
import re
import warnings
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.figure import Figure

from ._drawing import WIDTH, Plot

_INK, _PAPER = "#010203", "#fefdfc"  #: Stand-ins, which nothing else is drawn in.
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK),
    **dict.fromkeys(("axes.facecolor", "figure.facecolor"), _PAPER),
    "font.size": 9.5,
    "svg.fonttype": "none",  # Text can be searched and copied, and the browser finds glyphs for it.
}


def _drawn(name: str, plot: Plot) -> bytes:
    out = io.BytesIO()
    settings = {**_SETTINGS, "svg.hashsalt": name}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((WIDTH, plot.height), layout="constrained")
        plot.draw(figure.add_subplot())
        figure.savefig(out, format="svg", transparent=True)
    return out.getvalue()


def _in_page_style(style: str) -> str:
    style = re.sub(r"'DejaVu Sans'[^;]*", "system-ui, sans-serif", style)
    return style.replace(_INK, "currentColor").replace(_PAPER, "var(--paper)")


def inline_svg(name: str, plot: Plot) -> str:
    """Drops what would clash with the page or its other pictures: a style sheet, and the groups' ids."""
    root = ElementTree.fromstring(_drawn(name, plot))
    for element in [*root.iter()]:
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [one for one in element if not one.tag.endswith(("}metadata", "}style"))]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
        if element.tag == "g":
            element.attrib.pop("id", None)
        if style := element.get("style"):
            element.set("style", _in_page_style(style))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": plot.title}
    return ElementTree.tostring(root, encoding="unicode")
