"""Carries what a locked tuning changed in workloads over to those workloads as they are now."""

from collections.abc import Iterator, Sequence
from typing import Any

from ._work import Manifest, key_of


def _carried(was: Any, became: Any, now: Any) -> Any:
    """A three-way merge, in which the user's edit wins. None is an absent field."""
    if was == became:
        return now
    if was == now:
        return became
    if isinstance(became, dict) and all(isinstance(one or {}, dict) for one in (was, now)):
        was, now = was or {}, now or {}
        merged = {key: _carried(was.get(key), became.get(key), now.get(key)) for key in {**now, **became}}
        return {key: value for key, value in merged.items() if value is not None}
    if isinstance(became, list) and all(isinstance(one or [], list) for one in (was, now)):
        was, now = was or [], now or []
        if len(was) == len(became) == len(now):
            return [*map(_carried, was, became, now)]
        if became[: len(was)] == was:
            return now + [one for one in became[len(was) :] if one not in now]
    return now


def steered_again(
    originals: Sequence[Manifest], steered: Sequence[Manifest], current: Sequence[Manifest]
) -> Iterator[Manifest]:
    """Without those that the user has removed. One with no original is the tuning's own."""
    was, now = ({key_of(one): one for one in side} for side in (originals, current))
    for became in steered:
        key = key_of(became)
        if key in now:
            yield _carried(was.get(key), became, now[key])
        elif key not in was:
            yield became
