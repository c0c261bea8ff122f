"""From the command line's arguments to what the verbs take."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO


class UsageError(Exception):
    pass


def buffered(name: str, content: bytes) -> io.BytesIO:
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def streamed(paths: Sequence[str]) -> list[Path | BinaryIO]:
    found: list[Path | BinaryIO] = []
    for path in dict.fromkeys(paths):
        if not path:
            raise UsageError("one of the paths is empty; is a shell variable unset?")
        if path == "-" and sys.stdin is None:
            raise UsageError("standard input is closed; pipe manifests to it, or name their files")
        found.append(sys.stdin.buffer if path == "-" else Path(path))
    return found


def opened(paths: Sequence[str]) -> list[Path | io.BytesIO]:
    """Standard input is read whole, so that it can be read again."""
    return [one if isinstance(one, Path) else buffered("<stdin>", one.read()) for one in streamed(paths)]


def options_of(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those that are repeated as NAME=VALUE become dicts."""
    return {
        name: dict(getattr(args, name)) if name in ("columns", "resources") else getattr(args, name)
        for name in names
    }
