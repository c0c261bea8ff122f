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


def request(text: str) -> tuple[str, str]:
    name, _, amount = text.partition("=")
    if not name or not amount:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=AMOUNT, such as vpc.amazonaws.com/efa=4")
    return name, amount


def _column(text: str) -> tuple[str, str]:
    name, equals, theirs = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=THEIRS, such as submit=start_time")
    return name, theirs


def add_columns(add: Callable[..., object], meaning: str) -> None:
    add(
        "--column",
        dest="columns",
        type=_column,
        action="append",
        default=[],
        metavar="NAME=THEIRS",
        help=f"{meaning}; repeat it",
    )
