"""Columns that fit a width. A name is never split or cut, so it can be searched for and copied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

#: Cells, then the pieces of the last cell, which may wrap between any two.
Row = tuple[Sequence[object], Sequence[str]]

_INDENT = "  "


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    rows: Sequence[Row]
    headers: Sequence[str] = ()  #: The last cell's too. One that starts with `>` is aligned to the right.


@dataclass(frozen=True, slots=True)
class Screen:
    width: int = 120
    ascii_only: bool = False
    bold: bool = False


def _width(text: str) -> int:
    """In a terminal's cells, of printable text."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))


def printable(value: object) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def _wrapped(pieces: Iterable[str], width: int) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if lines and _width(lines[-1]) + 1 + _width(piece) <= width:
            lines[-1] += " " + piece
        else:
            lines.append(piece)
    return lines


def _lines(section: Section, width: int, rule: str) -> Iterator[str]:
    """Empty columns are left out. If a table has no room for its last column, that goes under each row."""
    rows = [([*map(printable, cells)], [*map(printable, last)]) for cells, last in section.rows]
    used = [k for k in range(len(rows[0][0])) if any(cells[k] for cells, _ in rows)]
    right = {k for k, header in enumerate(section.headers) if header.startswith(">")}
    headers = [header.lstrip(">") for header in section.headers]
    if headers:
        rows.insert(0, (headers[:-1], headers[-1:] if any(last for _, last in rows) else []))
    gap = "  " if headers else " "
    widths = {k: max(_width(cells[k]) for cells, _ in rows) for k in used}
    start = len(_INDENT) + sum(size + len(gap) for size in widths.values())
    beside = not headers or all(start + _width(piece) <= width for _, last in rows for piece in last)
    margin = start if beside else len(_INDENT) + widths[used[0]] + len(gap)
    if not beside and margin > width // 4:
        margin = 2 * len(_INDENT)

    blocks = []
    for cells, last in rows:
        line = _INDENT
        for k, size in widths.items():
            padding = " " * (size - _width(cells[k]))
            line += (padding + cells[k] if k in right else cells[k] + padding) + gap
        rest = _wrapped(last, width - margin)
        if beside and rest:
            line += rest.pop(0)
        blocks.append([line.rstrip(), *(" " * margin + one for one in rest)])
    if headers:
        longest = max(_width(line) for block in blocks for line in block)
        blocks[0].append(_INDENT + rule * (min(longest, width) - len(_INDENT)))
    for block in blocks:
        yield from block


def lay_out(sections: Iterable[Section], screen: Screen) -> str:
    rule = "-" if screen.ascii_only else "\N{BOX DRAWINGS LIGHT HORIZONTAL}"
    title = "\x1b[1m{}\x1b[0m" if screen.bold else "{}"
    return "\n\n".join(
        "\n".join([title.format(printable(section.title)), *_lines(section, screen.width, rule)])
        for section in sections
        if section.rows
    )
