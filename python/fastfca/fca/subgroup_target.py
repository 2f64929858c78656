"""The yes-or-no target of subgroup discovery, in each form that a user may give it."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ..array_types import Float64Array
from ..errors import ArgumentError, UnknownIdError, format_options
from ..ids.vocabulary import is_one_id, to_id_list
from ..ingest.column_values import format_number
from ..messages import format_value, format_values
from ..tables.factorize import factorize_column
from ..tables.series import to_series
from .conditions import parse_flag, parse_numeric_condition
from .pattern_table import PatternTable

_MAX_LISTED_NAMES = 30


class Target(NamedTuple):
    #: For each object: 1 for yes, 0 for no, and NaN if it is unknown.
    flags: Float64Array
    #: The attributes that define the target, and so may not be in a pattern.
    attribute_indices: list[int]


def parse_target(table: PatternTable, target: Any) -> Target:
    if isinstance(target, Mapping):
        return _parse_conditions(table, target)
    if not is_one_id(target):
        return Target(_parse_sequence(table, to_series(target)), [])
    names = table.attributes.values.tolist()
    if isinstance(target, str | Integral) and target in names:
        return _parse_flag_column(table, names.index(target))
    for name in names:
        if isinstance(target, str) and target.startswith(f"{name}="):
            return _parse_conditions(table, {name: target.removeprefix(f"{name}=")})
    requirement = f"must be a column, column=value, or a flag for each object, not {format_value(target)}"
    raise ArgumentError("target", requirement, hint=f"The columns are {format_values(names, _MAX_LISTED_NAMES)}")


def _parse_conditions(table: PatternTable, conditions: Mapping[Any, Any]) -> Target:
    """An object is positive if it meets all conditions, and unknown if it lacks a value for one."""
    attribute_indices = table.attributes.get_indices(list(conditions), "attribute").tolist()
    flags = np.ones(len(table.objects))
    for index, condition in zip(attribute_indices, conditions.values(), strict=True):
        values = _extract_values(table, index)
        column = table.get_categories(index)
        if column is not None:
            is_met = np.isin(values, [_find_category(column.value_names, value) for value in to_id_list(condition)])
        else:
            low, high = parse_numeric_condition("target", condition)
            is_met = (low <= values) & (values <= high)
        flags *= np.where(np.isnan(values), np.nan, is_met)
    return Target(flags, attribute_indices)


def _find_category(value_names: list[str], value: Any) -> int:
    if str(value) not in value_names:
        hint = f"Its values are {format_values(value_names, _MAX_LISTED_NAMES)}"
        raise ArgumentError("target", f"has the value {format_value(value)}, which its column lacks", hint=hint)
    return value_names.index(str(value))


def _parse_flag_column(table: PatternTable, attribute_index: int) -> Target:
    values = _extract_values(table, attribute_index)
    has_value = ~np.isnan(values)
    column = table.get_categories(attribute_index)
    distinct_values, codes = np.unique(values[has_value], return_inverse=True)
    if column is None:
        value_names = list(map(format_number, distinct_values.tolist()))
    else:
        value_names = [column.value_names[int(rank)] for rank in distinct_values]
    flags = _parse_flags(value_names)
    if flags is None:
        name = table.attributes.values[attribute_index]
        requirement = f"must be yes or no, but {name} has {format_values(value_names)}"
        example = format_options({"target": f"{name}={value_names[0]}"})
        raise ArgumentError("target", requirement, hint=f"Choose a value, as in {example}")
    values[has_value] = flags[codes]
    # In a column with only crosses, an empty cell means no.
    if flags.all():
        values[~has_value] = 0
    return Target(values, [attribute_index])


def _parse_sequence(table: PatternTable, series: pl.Series) -> Float64Array:
    """Return the flags of a flag for each object, or of the names of the positive objects."""
    object_count = len(table.objects)
    if len(series) == object_count and (flags := _parse_flag_series(series)) is not None:
        return flags
    requirement = f"must have a yes or no for each of the {object_count:,} objects, or name the positive ones"
    if series.dtype == pl.Boolean:
        raise ArgumentError("target", f"{requirement}, but has {len(series):,} flags")
    try:
        positives = table.objects.get_indices(series, "object")
    except UnknownIdError as error:
        raise ArgumentError("target", f"{requirement}, but has an {error.problem}") from None
    positive_counts = np.bincount(positives, minlength=object_count)
    # Class labels such as 0, 1 and 2 are also the numbers of objects.
    if positive_counts.max(initial=0) > 1:
        repeated_name = table.objects.to_ids(positive_counts.argmax(keepdims=True))[0]
        raise ArgumentError("target", f"{requirement}, but repeats {format_value(repeated_name)}")
    return positive_counts.astype(np.float64)


def _parse_flag_series(series: pl.Series) -> Float64Array | None:
    """Return None if any value is neither yes, no nor missing."""
    if series.dtype == pl.Boolean or series.dtype.is_numeric():
        values = series.cast(pl.Float64).to_numpy()
        return values if (np.isin(values, (0, 1)) | np.isnan(values)).all() else None
    texts, codes = factorize_column(series)
    flags = _parse_flags(texts)
    # The code of a null is -1, which selects the last flag.
    return None if flags is None else np.append(flags, np.nan)[codes]


def _parse_flags(texts: list[str]) -> Float64Array | None:
    """Return 1 or 0 for each text, or None if any is neither yes nor no."""
    flags = list(map(parse_flag, texts))
    return None if None in flags else np.array(flags, np.float64)


def _extract_values(table: PatternTable, attribute_index: int) -> Float64Array:
    """Return each object's number, or the rank of its category, with NaN for a missing value."""
    values = np.full(len(table.objects), np.nan)
    column = table.get_categories(attribute_index)
    if column is None:
        row_indices, numbers = table.numbers.get_column(attribute_index)
        values[row_indices] = numbers
    else:
        values[column.row_indices] = column.ranks
    return values
