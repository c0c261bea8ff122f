"""Reads the values of command-line options."""

import argparse
import contextlib
import math
from collections.abc import Callable


def finite(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number")


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def pair(form: str, *, empty_ok: bool = False, last: bool = False) -> Callable[[str], tuple[str, str]]:
    """Splits a name from its value at the first `=`, or the last. `form` is what an error asks for."""

    def split(text: str) -> tuple[str, str]:
        name, equals, value = text.rpartition("=") if last else text.partition("=")
        if not (name and equals and (value or empty_ok)):
            raise argparse.ArgumentTypeError(f"{text!r} is not {form}")
        return name, value

    return split


def add_columns(add: Callable[..., object], meaning: str) -> None:
    add(
        "--column",
        dest="columns",
        type=pair("NAME=THEIRS, such as submit=start_time", empty_ok=True),
        action="append",
        default=[],
        metavar="NAME=THEIRS",
        help=f"{meaning}; repeat it",
    )
