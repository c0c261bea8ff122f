"""Reads the pages of the manual: their headings, links and code blocks."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from support import ROOT

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]
_BLOCK = re.compile(r"^ *```(.*?)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    line: int
    heading: str  #: Of its section.
    lead: str  #: The paragraph before it. Empty if it directly follows another block.

    @property
    def file(self) -> str | None:
        """The name under which the reader is told to save it."""
        found = re.search(r"this\s+as\s+`(.+)`:$", self.lead)
        return found and found[1]


def blocks(markdown: str) -> list[Block]:
    found, end, heading = [], 0, ""
    for match in _BLOCK.finditer(markdown):
        before = markdown[end : match.start()].strip()
        heading = [heading, *_headings(before)][-1]
        line = markdown.count("\n", 0, match.start()) + 1
        found.append(Block(match[1], match[2], line, heading, before.rpartition("\n\n")[2]))
        end = match.end()
    return found


def commands(block: Block) -> list[str]:
    """A command goes on over a backslash, and over a loop."""
    return re.findall(r"^(?:while (?s:.*?)^done.*|(?:.*\\\n)*.+)", block.text, re.MULTILINE)


def programs(command: str) -> set[str]:
    """The first word of each part of a command, but for assignments."""
    words = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars="|;&")
    words.whitespace_split = True
    found, first = set(), True
    for word in words:
        if first and word not in "{}" and "=" not in word:
            found.add(word)
        first = word in ("|", "||", "&&", ";", "{") or (first and re.fullmatch(r"\w+=\w*", word) is not None)
    return found


def _headings(prose: str) -> list[str]:
    return re.findall(r"^#+ (.*)", prose, re.MULTILINE)


def links(page: Path) -> list[str]:
    return re.findall(r"\]\(([^)]+)\)", _BLOCK.sub("", page.read_text()))


def anchors(page: Path) -> list[str]:
    """As GitHub makes them."""
    headings = _headings(_BLOCK.sub("", page.read_text()))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
