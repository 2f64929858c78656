"""Conceptual scaling: from a table of values to crosses (Ganter & Wille 1999)."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from ..array_types import Array
from ..backend.job import get_memory_budget
from ..csr import concatenate_ranges
from ..errors import ArgumentError, InputError, LimitError
from ..ids.vocabulary import Vocabulary
from ..ingest.column_values import RankedColumn, format_number, parse_present_numbers, rank_categories, rank_numbers
from ..ingest.grid import GridTable
from ..ingest.infer.sample import MAX_LISTED_COLUMNS
from ..messages import format_choices, format_value, format_values
from ..tables.factorize import factorize_column
from ..tables.flags import parse_quantities
from ..tables.table import Table
from ..validation import validate_choice, validate_number
from .cross_table import Incidence

Scale = Literal["nominal", "ordinal", "interordinal"]
#: The name of a scale, or thresholds.
type ColumnScale = Scale | Sequence[float]
#: One scale for every column, or {column: a scale, or False to drop it}.
type ScaleSelection = ColumnScale | Mapping[Any, ColumnScale | Literal[False]]

SCALES = get_args(Scale)
_OPERATORS_BY_SCALE = {"nominal": ["="], "ordinal": ["<="], "interordinal": ["<=", ">="]}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?)?")
# The two int64 indices of a cross, times the copies that are made on the way to a `CrossTable`.
_CROSS_BYTES = 80


class _IncidenceBuilder:
    """Collects the attributes and crosses of the scaled columns."""

    def __init__(self) -> None:
        self._attributes: list[str] = []
        self._object_indices = [np.zeros(0, np.int64)]
        self._attribute_indices = [np.zeros(0, np.int64)]
        self._available_bytes = get_memory_budget()

    def add_flag(self, name: str, row_indices: Array) -> None:
        self._object_indices.append(row_indices)
        self._attribute_indices.append(np.full(len(row_indices), len(self._attributes)))
        self._attributes.append(name)

    def add_comparison(self, name: str, operator: str, column: RankedColumn, column_title: str) -> None:
        """Add an attribute such as "size<=3" for each value. Each object gets a consecutive run of them."""
        ranks = column.ranks
        value_count = len(column.value_names)
        if operator == "=":
            run_starts = ranks
            run_lengths = np.ones_like(ranks)
        elif operator == "<=":
            run_starts = ranks
            run_lengths = value_count - ranks
        else:
            run_starts = np.zeros_like(ranks)
            run_lengths = ranks + 1
        self._available_bytes -= _CROSS_BYTES * int(run_lengths.sum())
        if self._available_bytes < 0:
            raise LimitError(f"{column_title} has {value_count:,} values, too many to scale", hint="Round them first")
        self._object_indices.append(np.repeat(column.row_indices, run_lengths))
        self._attribute_indices.append(concatenate_ranges(run_starts + len(self._attributes), run_lengths))
        self._attributes += [f"{name}{operator}{value_name}" for value_name in column.value_names]

    def build(self, objects: Vocabulary) -> Incidence:
        attributes = Vocabulary.from_ordered(self._attributes, "attribute")
        return Incidence(
            objects, attributes, np.concatenate(self._object_indices), np.concatenate(self._attribute_indices)
        )


def scale_table(grid: GridTable, scale: ScaleSelection) -> Incidence:
    """Return the scaled context. A missing value gets no cross."""
    table = grid.table
    names = table.names[: grid.column_count]
    if isinstance(scale, Mapping):
        _validate_column_names(table, names, scale)
    if table.height == 0:
        raise InputError(f"{table.source} is empty")
    scales = _assign_scales(names, scale)
    value_columns = range(grid.column_count)
    flag_columns = [index for index in value_columns if scales[index] is None]
    flagged_rows = _parse_flag_columns(table, flag_columns, names)

    builder = _IncidenceBuilder()
    for index in value_columns:
        column_scale = scales[index]
        if column_scale is None:
            builder.add_flag(str(names[index]), flagged_rows[index])
        elif isinstance(column_scale, list):
            column = _rank_by_thresholds(table, index, column_scale)
            builder.add_comparison(str(names[index]), ">=", column, table.format_column_name(index))
        elif column_scale is not False:
            column = _rank_values(table, index, is_ordered=column_scale != "nominal")
            for operator in _OPERATORS_BY_SCALE[column_scale]:
                builder.add_comparison(str(names[index]), operator, column, table.format_column_name(index))
    table.warn_dropped()
    return builder.build(grid.row_ids)


def _validate_column_names(table: Table, names: list[Any], scale: Mapping[Any, Any]) -> None:
    unknown_names = [name for name in scale if name not in names]
    if unknown_names:
        problem = f"{table.source} has no column {format_values(unknown_names)} to scale"
        raise InputError(problem, parameter="scale", hint=f"Its columns are {format_values(names, MAX_LISTED_COLUMNS)}")


def _assign_scales(names: list[Any], scale: Any) -> list[Any]:
    """Return each column's scale: a name, a list of thresholds, False to drop it, or None if it is not listed."""
    if not isinstance(scale, Mapping):
        return [_validate_scale(scale, SCALES)] * len(names)
    return [_validate_scale(scale[name], (*SCALES, False)) if name in scale else None for name in names]


def _validate_scale(scale: Any, choices: tuple[Any, ...]) -> Any:
    if isinstance(scale, Real) and not isinstance(scale, bool):
        raise ArgumentError("scale", f"must list its thresholds, as in [{scale}]")
    if isinstance(scale, str) or not isinstance(scale, Iterable):
        return validate_choice("scale", scale, choices)
    thresholds = sorted({validate_number("scale", threshold) for threshold in scale})
    if not thresholds:
        raise ArgumentError("scale", f"must have at least one threshold, not {format_value(scale)}")
    return thresholds


def _parse_flag_columns(table: Table, column_indices: list[int], names: list[Any]) -> dict[int, Array]:
    """Return the rows with a cross for each unscaled column. Raise `InputError` if one holds other values."""
    rows_by_column = {index: _find_flagged_rows(table, index) for index in column_indices}
    invalid_names = [names[index] for index, rows in rows_by_column.items() if rows is None]
    if invalid_names:
        raise InputError(
            f"`scale=` does not list {format_values(invalid_names, MAX_LISTED_COLUMNS)}, whose values are not flags",
            location=table.source,
            parameter="scale",
            hint=f"Give each such column a scale ({format_choices(SCALES)}) or thresholds, or drop it with the scale "
            "False (none in a shell)",
        )
    return {index: rows for index, rows in rows_by_column.items() if rows is not None}


def _find_flagged_rows(table: Table, column_index: int) -> Array | None:
    """Return the rows whose flag is set, or None if the column holds anything but flags."""
    try:
        values = parse_quantities(table, column_index)
    except InputError:
        return None
    return np.flatnonzero(values) if np.isin(values, (0, 1)).all() else None


def _rank_values(table: Table, column_index: int, is_ordered: bool) -> RankedColumn:
    column = table.get_raw_column(column_index)
    is_nominal_text = not is_ordered and not column.dtype.is_numeric()
    if is_nominal_text or isinstance(column.dtype, pl.Enum) or _holds_iso_dates(column):
        return rank_categories(table, column_index)
    meaning = "value on an ordered scale (or else an ISO date, an Enum or an ordered Categorical)"
    return rank_numbers(*parse_present_numbers(table, column_index, meaning))


def _holds_iso_dates(column: pl.Series) -> bool:
    """Whether the order of the values as text is their order in time."""
    if isinstance(column.dtype, pl.Date | pl.Datetime):
        return True
    if column.dtype != pl.String:
        return False
    texts, _ = factorize_column(column)
    return all(_ISO_DATE.fullmatch(text) for text in map(str.strip, texts) if text)


def _rank_by_thresholds(table: Table, column_index: int, thresholds: list[float]) -> RankedColumn:
    """Rank each value by the highest of the ascending thresholds that it reaches, or as -1 if it reaches none."""
    row_indices, values = parse_present_numbers(table, column_index, "value in a column with thresholds")
    ranks = np.searchsorted(thresholds, values, side="right") - 1
    return RankedColumn(row_indices, ranks, list(map(format_number, thresholds)))
