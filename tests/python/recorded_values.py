"""What the replays of recorded cases share."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

Json = dict[str, Any]

SUFFIXES = {
    **{suffix: Fraction(1000) ** power for power, suffix in enumerate(["n", "u", "m", "", *"kMGTPE"], -3)},
    **{f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", 1)},
}


def value_of(quantity: str) -> Fraction:
    number = quantity.rstrip("numkKMGTPEi")
    return Fraction(number) * SUFFIXES[quantity[len(number) :]]


def manifest(kind: str, name: str, api_version: str = "v1", **fields: object) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def differences(what: str, found: object, recorded: object) -> Iterator[str]:
    if found != recorded:
        yield f"{what}: found {found!r}, recorded {recorded!r}"
