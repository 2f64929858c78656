"""Relating stored times to dates. A time is any number; a column of dates was stored as seconds since 1970."""

import math
from contextlib import suppress
from datetime import UTC, date, datetime, time
from numbers import Real

import numpy as np

from ..array_types import Array
from ..errors import ArgumentError
from ..messages import format_value

#: A datetime, a date, either in ISO format, or a number on the scale of the stored times.
type TimeLike = datetime | date | np.datetime64 | str | float

SECONDS_PER_DAY = 86_400
# From 1980 to 2100. Positions, years and numbers such as 20240131 are below this range in every unit.
_EPOCH_SECONDS_RANGE = (315_532_800, 4_102_444_800)
_UNITS_PER_SECOND = (1, 10**3, 10**6, 10**9)


def infer_units_per_second(times: Array | None) -> int | None:
    """Return 1 for seconds since 1970, 1000 for milliseconds and so on, or None if the times are not dates."""
    if times is None:
        return None
    low, high = _EPOCH_SECONDS_RANGE
    # The latest time decides, since a missing time is often stored as 0.
    latest_time = float(times.max())
    return next((units for units in _UNITS_PER_SECOND if low <= latest_time / units < high), None)


def parse_time(parameter: str, value: TimeLike, times: Array) -> float:
    """Return `value` on the scale of `times`. A datetime without a zone is taken as UTC, as the readers do."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        # A float would round a time in nanoseconds.
        return int(value) if value == math.floor(value) else float(value)
    moment = _to_datetime(value)
    if moment is None:
        expected = "a datetime, a date, an ISO date such as '2024-01-31', or a number"
        raise ArgumentError(parameter, f"must be {expected}, not {format_value(value)}")
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp() * (infer_units_per_second(times) or 1)


def _to_datetime(value: object) -> datetime | None:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, str):
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    # pandas' NaT is a datetime that differs from itself.
    if isinstance(value, datetime):
        return value if value == value else None
    if isinstance(value, date):
        return datetime.combine(value, time())
    return None


def format_time(value: float, times: Array) -> str:
    """Return a time on the scale of `times` as a date in UTC if those are dates, and otherwise as a number."""
    units_per_second = infer_units_per_second(times)
    if units_per_second is not None:
        with suppress(OverflowError, ValueError, OSError):
            moment = datetime.fromtimestamp(value / units_per_second, UTC)
            return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
    return f"{value:.15g}"
