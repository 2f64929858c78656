"""Times as epoch numbers or dates. Dates become seconds since 1970; one without a zone is taken as UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache

import numpy as np
import polars as pl

from .. import system
from ..array_types import Array, Float64Array
from ..errors import Suggestion
from .factorize import decode_flags, factorize_column
from .number_parsing import is_missing_token, is_number, parse_numbers
from .table import Table

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ])[\d:.]+(Z?)")
_DATE_AND_TIME = re.compile(r"(.+?)(?:(?:T|,? +|,? at )(\d{1,2}:\d\d.*))?")
_TIME = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# This many cells tell epoch numbers from dates.
_SAMPLE_LENGTH = 20


def parse_timestamps(table: Table, column_index: int, dayfirst: bool | None) -> Array:
    """Return a column of times: integers where all are, and otherwise floats with -inf for a missing one."""
    column = table.columns[column_index]
    if column.dtype == pl.String:
        integers = column.cast(pl.Int64, strict=False)
        column = integers if integers.null_count() == column.null_count() else column
    if column.dtype.is_integer() and not column.has_nulls():
        return column.cast(pl.Int64, strict=False).to_numpy()
    if column.dtype in (pl.Date, pl.Datetime):
        seconds = _to_epoch_seconds(column)
    elif column.dtype.is_numeric() or _starts_with_numbers(column):
        seconds = parse_numbers(table, column_index, "time")
    else:
        seconds = _parse_date_column(table, column_index, dayfirst)
    are_integers = (np.abs(seconds) < 2**62).all() and (seconds == np.rint(seconds)).all()
    return seconds.astype(np.int64) if are_integers else np.where(np.isnan(seconds), -np.inf, seconds)


def _starts_with_numbers(column: pl.Series) -> bool:
    cells = [str(cell).strip().casefold() for cell in column.drop_nulls()[:_SAMPLE_LENGTH]]
    values = [cell for cell in cells if not is_missing_token(cell)]
    return 2 * sum(map(is_number, values)) >= len(values)


def _to_epoch_seconds(column: pl.Series) -> Float64Array:
    seconds: Float64Array = column.cast(pl.Datetime("us")).cast(pl.Int64).cast(pl.Float64).to_numpy() / 1e6
    return seconds


def _parse_iso_column(column: pl.Series) -> Float64Array | None:
    """The fast path, for a column in which every time has the ISO format of the first."""
    match = _ISO_TIME.fullmatch(column[0] or "")
    if match is None or system.is_polars_fork_unsafe():
        return None
    times = column.str.to_datetime(f"%Y-%m-%d{match[1]}%H:%M:%S%.f{match[2]}", strict=False, cache=False)
    return _to_epoch_seconds(times) if times.null_count() == column.null_count() else None


def _parse_date_column(table: Table, column_index: int, dayfirst: bool | None) -> Float64Array:
    """Parse the column with the day first and with the month first. At least one must fit, and all that do agree."""
    column = table.columns[column_index].cast(pl.String)
    seconds = _parse_iso_column(column)
    if seconds is not None:
        return seconds
    texts, codes = factorize_column(column)
    parse_date = cache(_parse_date)
    parse_time = cache(_parse_time)
    matches = [_DATE_AND_TIME.fullmatch(text.strip()) for text in texts]
    parts = [match.groups() if match else ("", None) for match in matches]
    # The code of a null is -1, which selects the last element.
    times_of_day = np.array([*(parse_time(time) for _, time in parts), 0])
    is_present = ~decode_flags(map(is_missing_token, texts), codes, null_flag=True)

    readings: list[Float64Array] = []
    valid_orders = []
    first_invalid_rows = []
    for has_day_first in (True, False) if dayfirst is None else (dayfirst,):
        midnights = np.array([*(parse_date(date, has_day_first) for date, _ in parts), np.nan])
        reading = (midnights + times_of_day)[codes]
        is_invalid = np.isnan(reading) & is_present
        if is_invalid.any():
            first_invalid_rows.append(is_invalid.argmax())
        else:
            readings.append(reading)
            valid_orders.append(has_day_first)
    if not readings:
        suggestion = Suggestion("to ignore the column, or correct the value", timestamp=False)
        predicate = "is not a time like those before it"
        raise table.make_cell_error(max(first_invalid_rows), column_index, predicate, suggestion, parameter="timestamp")
    differs = (readings[0] != readings[-1]) & is_present
    if differs.any():
        suggestions = Suggestion(dayfirst=True), Suggestion(dayfirst=False)
        predicate = "could have the day or the month first"
        raise table.make_cell_error(differs.argmax(), column_index, predicate, *suggestions, parameter="dayfirst")
    if len(valid_orders) == 1:
        table.is_day_first = valid_orders[0]
    return readings[0]


def _parse_date(text: str, dayfirst: bool) -> float:
    """Return the midnight of a date, or NaN."""
    words = re.findall(r"\d+|[^\W\d]{3,}", _WEEKDAY.sub("", text))
    month_names = [word for word in words if not word.isdecimal()]
    with suppress(ValueError, OverflowError):
        if len(month_names) == 1:
            first, second = (word for word in words if word.isdecimal())
            year, day = (first, second) if len(first) == 4 else (second, first)
            month = str(_MONTHS.index(month_names[0][:3].lower()) + 1)
        elif len(words) == 3 and len(words[0]) == 4:
            year, month, day = words
        elif dayfirst:
            day, month, year = words
        else:
            month, day, year = words
        return datetime(_expand_year(year), int(month), int(day), tzinfo=UTC).timestamp()
    return np.nan


def _expand_year(text: str) -> int:
    """Return a year of two or four digits. As in POSIX, 69 is 1969 and 68 is 2068."""
    if len(text) == 2:
        return int(text) + (1900 if int(text) >= 69 else 2000)
    if len(text) != 4:
        raise ValueError(text)
    return int(text)


def _parse_time(text: str | None) -> float:
    """Return the seconds after midnight UTC, or NaN."""
    if text is None:
        return 0.0
    match = _TIME.fullmatch(text.lower().replace("\u202f", " "))
    if match is None:
        return np.nan
    hours, minutes, seconds, meridiem, zone_sign, zone_hours, zone_minutes = match.groups("0")
    if int(hours) > 24 or int(minutes) > 59:
        return np.nan
    hour = int(hours)
    if meridiem != "0":
        hour = hour % 12 + (12 if meridiem == "p" else 0)
    zone_offset = (60 * int(zone_hours) + int(zone_minutes)) * (-1 if zone_sign == "-" else 1)
    return 60 * (60 * hour + int(minutes) - zone_offset) + float(seconds.replace(",", "."))
