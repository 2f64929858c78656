"""Conditions on the columns of a table of values, in each form that a pattern or a target may have them."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from ..errors import ArgumentError, InputError
from ..messages import format_value
from ..tables.flags import NO, YES
from ..tables.number_parsing import parse_number
from ..validation import Interval, validate_interval

#: {attribute: (low, high) or a category}, or records with those as the fields attribute, low, high and value.
type PatternLike = Mapping[Any, Any] | pl.DataFrame | pl.Series | list[dict[str, Any]]


def parse_pattern(pattern: Any) -> Mapping[Any, Any]:
    """Return {attribute: its condition}."""
    if isinstance(pattern, Mapping):
        return pattern
    if isinstance(pattern, pl.DataFrame) and {"attribute", "low", "high"} <= set(pattern.columns):
        pattern = pattern.to_dicts()
    if isinstance(pattern, pl.Series):
        pattern = pattern.to_list()
    if not isinstance(pattern, list) or not all(map(_is_record, pattern)):
        raise InputError("a pattern must be {attribute: (low, high)}", parameter="pattern")
    return {record["attribute"]: record.get("value") or (record.get("low"), record.get("high")) for record in pattern}


def parse_numeric_condition(parameter: str, condition: Any) -> Interval:
    """Convert (low, high), one number or one truth value. Each may be text, with an interval as "[low, high]"."""
    if isinstance(condition, str):
        condition = _parse_numeric_text(parameter, condition)
    if isinstance(condition, Real | np.bool_):
        condition = (float(condition), float(condition))
    return validate_interval(parameter, condition)


def parse_flag(text: str) -> bool | None:
    """Return None if the text is neither yes nor no."""
    word = text.strip().casefold()
    if word in YES or word == "1":
        return True
    if word in NO or word == "0":
        return False
    return None


def _is_record(value: object) -> bool:
    return isinstance(value, dict) and "attribute" in value


def _parse_numeric_text(parameter: str, text: str) -> Any:
    number = parse_number(text)
    if not math.isnan(number):
        return number
    flag = parse_flag(text)
    if flag is not None:
        return flag
    with suppress(ValueError):
        return json.loads(text)
    raise ArgumentError(parameter, f"needs a number or [low, high] for a numeric column, not {format_value(text)}")
