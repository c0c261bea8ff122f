"""The terminal's sections as HTML."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ._layout import Row, Screen, Section, printable
from ._pictures import BLOCKS, Marks
from ._render import sections_of
from ._results import _Result

_FOLD_ABOVE = 50  #: Rows.
_MOST_IN_A_NOTEBOOK = 500

# Text and background are the host's, and every other colour reads on both white and black. The class is
# doubled to outweigh the rules that notebooks have for all tables.
STYLE = """\
& {line-height: 1.45; font-variant-numeric: tabular-nums}
& section {margin: 0 0 1.3em; overflow-x: auto}
& .pw-title {font-weight: 600; font-size: 1.08em; margin: 0 0 .35em; padding: 0}
& summary {cursor: pointer; display: list-item}
& table {border: 0; border-collapse: collapse; table-layout: auto; margin: 0; width: auto; color: inherit;
  font-size: inherit}
& table tr, & table tbody tr:nth-child(n) {background: none; border: 0}
& th, & td {border: 0; padding: .22em 1.3em .22em 0; text-align: left; vertical-align: top; white-space: pre;
  max-width: none}
& th {font-weight: 600; border-bottom: 1px solid #8888; opacity: .75}
& thead {border: 0}
& thead + tbody td {border-bottom: 1px solid #8883}
& .pw-right {text-align: right}
& .pw-label {opacity: .75}
& th:last-child, & td:last-child {padding-right: 0}
& td.pw-text {white-space: normal}
& .pw-whole {display: inline-block}
& ul {margin: 0; padding-left: 1.3em}
& li {overflow-wrap: anywhere; margin: 0 0 .2em}
& .pw-marks {display: block; width: 32em; max-width: 50vw; height: 1.5em; fill: #3b82c4;
  border-bottom: 1px solid #8886}
& .pw-error, & .pw-warning, & .pw-note {border-left: 3px solid #3b82c4; padding-left: .9em}
& .pw-error {border-color: #d6453d}
& .pw-warning {border-color: #e39a2d}
""".replace("&", ".poolwright.poolwright")


def text(value: object) -> str:
    """A `$` has an element of its own, since notebooks take what is between two for TeX."""
    return html.escape(printable(value)).replace("$", "<span>$</span>")


def _marks(marks: Marks) -> str:
    steps = "".join(f"V{8 - BLOCKS.index(mark)}h1" for mark in marks)
    return (
        f'<svg class="pw-marks" viewBox="0 0 {len(marks)} 8" preserveAspectRatio="none">'
        f'<path d="M0 8{steps}V8z"/></svg>'
    )


def _words(pieces: Sequence[str]) -> str:
    """As on a terminal, lines break between pieces if they can."""
    return " ".join(
        f'<span class="pw-whole">{text(one)}</span>' if {" ", "-"} & {*one} else text(one) for one in pieces
    )


def _cell(tag: str, content: str, kind: str) -> str:
    return f'<{tag} class="pw-{kind}">{content}</{tag}>' if kind else f"<{tag}>{content}</{tag}>"


def _table(rows: Sequence[Row], headers: Sequence[str]) -> str:
    used = [k for k in range(len(rows[0][0])) if any(str(cells[k]) for cells, _ in rows)]
    has_last = any(last for _, last in rows)
    kinds = {k: "right" * headers[k].startswith(">") if headers else "label" * (k == 0) for k in used}
    head = ""
    if headers:
        names = [_cell("th", text(headers[k].lstrip(">")), kinds[k]) for k in used]
        head = f"<thead><tr>{''.join(names)}{_cell('th', text(headers[-1]), '') * has_last}</tr></thead>"
    lines = []
    for cells, last in rows:
        shown = [_marks(one) if isinstance(one, Marks) else text(one) for one in cells]
        line = "".join(_cell("td", shown[k], kinds[k]) for k in used)
        lines.append(f"<tr>{line}{_cell('td', _words(last), 'text') * has_last}</tr>\n")
    return f"<table>{head}<tbody>\n{''.join(lines)}</tbody></table>"


def _list(rows: Sequence[Row]) -> str:
    """A row without a dash goes on with the item before it."""
    items: list[str] = []
    for (mark,), last in rows:
        if mark:
            items.append(_words(last))
        else:
            items[-1] += f'<div class="pw-label">{_words(last)}</div>'
    return "<ul>\n" + "".join(f"<li>{item}</li>\n" for item in items) + "</ul>"


def section_html(section: Section, *, folded: bool = False) -> str:
    rows, title = section.rows, text(section.title)
    is_list = not section.headers and [*rows[0][0]] == ["-"]
    body = _list(rows) if is_list else _table(rows, section.headers)
    if folded or len(rows) > _FOLD_ABOVE:
        return f'<section><details><summary class="pw-title">{title}</summary>{body}</details></section>\n'
    severity = section.title.partition("[")[0]
    kind = severity if severity in ("error", "warning", "note") else ""
    heading = f'<div class="pw-title" role="heading" aria-level="2">{title}</div>'
    return _cell("section", heading + body, kind) + "\n"


def shown_sections(result: _Result) -> list[Section]:
    """Events come first on a terminal so that they scroll away. Here they come last."""
    return sorted(
        (one for one in sections_of(result, Screen()) if one.rows), key=lambda one: one.title == "Events"
    )


def _for_a_notebook(section: Section) -> Section:
    """Keeps the saved notebook small, and points to what a notebook has in place of ``-o json``."""
    rows = [*section.rows[:_MOST_IN_A_NOTEBOOK]]
    if more := len(section.rows) - len(rows):
        rows.append(([""] * len(rows[0][0]), f"and {more:,} more: see -o json".split()))
    rows = [
        (cells, [*last[:-2], "to_pandas()"] if [*last[-3:]] == ["see", "-o", "json"] else last)
        for cells, last in rows
    ]
    return replace(section, title=section.title.replace("-o json gives", "to_pandas() gives"), rows=rows)


def scoped(parts: Iterable[str]) -> str:
    return f'<div class="poolwright tex2jax_ignore mathjax_ignore">\n{"".join(parts)}</div>\n'


def fragment(result: _Result) -> str:
    sections = map(_for_a_notebook, shown_sections(result))
    parts = [section_html(one, folded=one.title == "Assumptions") for one in sections]
    return scoped([f"<style>\n{STYLE}</style>\n", *parts])
