"""The schema of a formal context, and of a table of values for interval patterns."""

from collections.abc import Mapping
from dataclasses import replace

from ...errors import InputError, Suggestion
from ...messages import format_value
from ...tables.column_roles import BASKET, ITEM, RATING, USER
from ...validation import validate_choice
from ..options import ReadOptions
from ..schema import NUMBERS, VALUES, Schema
from ..source import TableSource
from . import baskets, grid, lines
from .columns import FLAG_KINDS, ColumnSample
from .ratings import infer_ratings_schema
from .sample import MAX_RECORD_WIDTH, Sample
from .sampling import take_sample


def infer_context_schema(source: TableSource, options: ReadOptions) -> Schema:
    layout = options.layout
    if layout in ("ratings", "wide") or (layout is None and options.has_any("like", "user", "rating")):
        return _infer_ratings(source, options)
    options.reject(f"the layout {layout!r}", "like")
    if options.scale is not None:
        validate_choice("layout", layout, (None, "table", "cross-table"))
        return _infer_scaled_schema(take_sample(source, options, (), needs_header=True))
    if layout not in (None, "cross-table"):
        return baskets.infer_baskets_schema(source, replace(options, layout=None) if layout == "baskets" else options)
    sample = take_sample(source, options, (USER, BASKET, ITEM, RATING), needs_header=layout is not None)
    sample.require_columns("objects")
    if layout == "cross-table":
        return _build_schema(sample, layout, grid.split_flag_grid(sample, "object_column"))
    if sample.has_roles(USER, ITEM, RATING):
        return _infer_ratings(source, options)
    return baskets.infer_item_lists_schema(sample) or _infer_crosses_or_lines(sample)


def _infer_ratings(source: TableSource, options: ReadOptions) -> Schema:
    options.reject("ratings", "scale")
    layout = "wide" if options.layout == "wide" else None
    return infer_ratings_schema(source, replace(options, layout=layout, count=False), long_layout="ratings")


def _infer_crosses_or_lines(sample: Sample) -> Schema:
    table = grid.split_flag_grid(sample, "object_column")
    if table.value_columns.are_flags() and grid.has_flag_evidence(sample):
        return _build_schema(sample, "cross-table", table)
    item_lines = lines.split_lines(sample)
    if lines.fits_lines(sample, item_lines):
        return lines.infer_lines_schema(sample, item_lines)
    problem = "cannot tell whether this holds values, baskets or ratings"
    other_columns = table.value_columns.where_not(ColumnSample.is_flags)
    if sample.has_header and other_columns:
        column = other_columns[0]
        value = next(cell for cell in column.values if column.kinds[cell] not in FLAG_KINDS)
        problem = f"{format_value(value)} in {column.title} is not a cross"
    suggestions = baskets.suggest_layouts(sample, Suggestion("for a table of values", scale="nominal"))
    if sample.has_roles(USER, ITEM) or (not sample.has_header and len(sample.columns) <= MAX_RECORD_WIDTH):
        suggestions.append(Suggestion("for ratings", layout="ratings"))
    hint = 'A table of values needs `scale=`: "nominal", "ordinal" or "interordinal"'
    raise InputError(problem, location=sample.source_name, parameter="scale", hint=hint, suggestions=suggestions)


def _build_schema(sample: Sample, layout: str, table: grid.Grid) -> Schema:
    sample.options.reject_other_layouts(f"the layout {layout!r}", "object_column")
    return sample.build_schema(layout, {"object_column": table.id_columns, VALUES: table.value_columns}, table.reasons)


def _infer_scaled_schema(sample: Sample) -> Schema:
    # A column that has its own scale is data, whatever it looks like.
    scaled_names = sample.options.scale if isinstance(sample.options.scale, Mapping) else ()
    return _build_schema(sample, "table", grid.split_value_table(sample, "object_column", scaled_names))


def infer_pattern_schema(source: TableSource, options: ReadOptions) -> Schema:
    """Return the schema of a table with a row of numbers and categories for each object."""
    options.reject_other_layouts("a table of values", "object_column")
    sample = take_sample(source, options, (), needs_header=True)
    table = grid.split_value_table(sample, "object_column")
    table = table.drop(table.value_columns.where(ColumnSample.is_lists), "lists")
    numeric_columns = table.value_columns.where(_holds_measurements)
    table = table.drop(table.value_columns.without(numeric_columns).where(ColumnSample.is_dates), "dates")
    assignment = {"object_column": table.id_columns, NUMBERS: numeric_columns, VALUES: table.value_columns}
    return sample.build_schema("table", assignment, table.reasons)


def _holds_measurements(column: ColumnSample) -> bool:
    """Truth values are the numbers 0 and 1. A word among numbers is an error to report, and no category."""
    return column.get_type() in ("boolean", "number") or not column.kinds or column.has_mostly("binary", "number")
