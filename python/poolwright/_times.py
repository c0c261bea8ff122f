"""Options that are times, as whole seconds, for the code that has no library call to read them."""

import contextlib
import datetime
import math
import numbers
import re
from decimal import Decimal
from typing import Any, TypeAlias

from ._errors import refusal

Moment: TypeAlias = datetime.datetime | str | float  #: Zoned; or ISO 8601; or seconds since 1970.

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_NUMBER = r"\d+(?:\.\d+)?"
_YEAR_10000 = 253_402_300_800


def _number(option: str, value: Any, kinds: str) -> float:
    if isinstance(value, bool) or not isinstance(value, (numbers.Real, Decimal)):
        raise TypeError(f"{option} must be {kinds}, not {value!r}")
    number: Any = value
    return float(number) if number == number and abs(number) < _YEAR_10000 else math.inf


def seconds_of(option: str, value: object) -> float:
    """A length of time above zero."""
    if isinstance(value, datetime.timedelta):
        seconds = value.total_seconds()
    elif not isinstance(value, str):
        seconds = _number(option, value, 'seconds, a timedelta or text such as "90m"')
    elif re.fullmatch(_NUMBER, value):
        seconds = float(value)
    elif re.fullmatch(f"({_NUMBER}[smhdw])+", value):
        seconds = sum(float(count) * _UNITS[unit] for count, unit in re.findall(f"({_NUMBER})(.)", value))
    else:
        seconds = math.nan
    if not 0 < seconds < _YEAR_10000:
        remedy = "write seconds above zero, or like 90m, 1h30m or 7d"
        raise refusal("bad-option", f"{str(value)!r} is not a length of time", remedy, field=option)
    return seconds


def whole_seconds_of(option: str, value: object) -> int:
    seconds = round(seconds_of(option, value), 6)  # 1.1h is not exact in binary.
    if seconds < 1 or seconds % 1:
        raise refusal(
            "bad-option", f"{seconds:g} s is not a whole number of seconds", "round it", field=option
        )
    return int(seconds)


def epoch_seconds(when: datetime.datetime) -> float:
    """With no zone it is UTC, as in a table."""
    return (when if when.tzinfo else when.replace(tzinfo=datetime.timezone.utc)).timestamp()


def zoned_seconds(option: str, when: datetime.datetime) -> float:
    """One with no zone is refused: it is local if it comes from `datetime.now()`, and UTC if from a table."""
    if when.utcoffset() is None:
        remedy = "add one, as in datetime.now(timezone.utc); or call its astimezone() if it is local time"
        raise refusal("bad-option", f"{str(when)!r} has no time zone", remedy, field=option)
    return when.timestamp()


def _read_moment(text: str) -> float:
    if re.fullmatch(_NUMBER, text):
        return float(text)
    with contextlib.suppress(ValueError):
        # Python 3.10 reads neither a Z nor every length of fraction.
        found = datetime.datetime.fromisoformat(re.sub(r"(?<=:\d\d)\.\d+", "", text).replace("Z", "+00:00"))
        return epoch_seconds(found)
    return math.nan


def moment_of(option: str, value: object) -> int:
    """Seconds since 1970. Text with no offset is in UTC."""
    if isinstance(value, datetime.datetime):
        seconds = zoned_seconds(option, value)
    elif isinstance(value, str):
        seconds = _read_moment(value)
    else:
        seconds = _number(option, value, "a datetime, ISO 8601 text or seconds since 1970")
    if not 0 <= seconds < _YEAR_10000:
        remedy = "write it like 2026-03-01T09:30:00Z, or as seconds (not milliseconds) since 1970"
        raise refusal("bad-option", f"{str(value)!r} is not a date and time", remedy, field=option)
    return math.floor(seconds)


def show_moment(seconds: int) -> str:
    return f"{datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
