"""A result as one page of HTML that loads nothing and runs nothing."""

from . import __version__
from ._extras import is_installed
from ._html import STYLE, scoped, section_html, shown_sections
from ._layout import Section
from ._pictures import Marks
from ._plots import plots_of
from ._results import _Result

NO_PICTURES = "The pictures are left out, as they need matplotlib: install it, or the extra poolwright[plot]."

_TITLES = {"Report": "Check", "Selection": "Instance types", "Usage": "GPU usage"}  #: Or the class's name.

_HEAD = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
"""
_PAGE_STYLE = """\
:root {color-scheme: light dark; --paper: #fff; color: #1f2328; background: var(--paper)}
@media screen and (prefers-color-scheme: dark) {:root {--paper: #15181d; color: #e3e6ea}}
body {font: 14px system-ui, sans-serif; max-width: 68em; margin: 2.5em auto; padding: 0 1.5em}
header {display: flex; justify-content: space-between; align-items: baseline; margin-bottom: 1.6em;
  border-bottom: 2px solid #3b82c4}
h1 {font-size: 1.7em; margin: 0 0 .25em}
header span, .pw-remark {opacity: .75}
figure {margin: 1.6em 0; overflow-x: auto; break-inside: avoid}
figure svg {display: block; width: 100%; min-width: 40em; max-width: 62em; stroke-linejoin: round}
"""


def lacks_pictures(result: _Result) -> bool:
    return not is_installed("matplotlib") and bool(plots_of(result))


def _is_sketch(section: Section) -> bool:
    return any(isinstance(cell, Marks) for cell in section.rows[0][0])


def page(result: _Result) -> str:
    """The pictures follow the first section, and take the place of the terminal's lines of marks."""
    sections, pictures = shown_sections(result), []
    if lacks_pictures(result):
        pictures = [f'<p class="pw-remark">{NO_PICTURES}</p>\n']
    elif plots := plots_of(result):
        from ._svg import inline_svg

        pictures = [f"<figure>{inline_svg(name, plot)}</figure>\n" for name, plot in plots.items()]
        sections = [one for one in sections if not _is_sketch(one)]
    first, *rest = map(section_html, sections)
    title = _TITLES.get(type(result).__name__, type(result).__name__)
    return (
        f"{_HEAD}<title>{title} - poolwright</title>\n<style>\n{_PAGE_STYLE}{STYLE}</style>\n"
        f"</head>\n<body>\n<header><h1>{title}</h1><span>poolwright {__version__}</span></header>\n"
        f"<main>{scoped([first, *pictures, *rest])}</main>\n</body>\n</html>\n"
    )
