"""Building ratings from a source and its schema."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array
from ..errors import InputError
from ..ids.vocabulary import Vocabulary, encode_ids
from ..messages import emit_warning, format_count
from ..tables.datetime_parsing import parse_timestamps
from ..tables.number_parsing import parse_numbers
from ..tables.table import Table
from .deduplication import RatingRecords
from .grid import load_grid, to_coo
from .load_table import load_table
from .long_format import parse_id_columns
from .rating_strings import RatingStringParser
from .schema import Schema
from .source import TableSource

LINE_ROLES = ("user", "item", "rating", "timestamp", "count")


class ParsedRatings(NamedTuple):
    table: Table
    users: Vocabulary
    items: Vocabulary
    entries: RatingRecords
    #: Returns where an entry came from.
    locate: Callable[[int], str]
    has_ratings: bool = True
    #: Whether these are all the cells of a grid.
    is_full_grid: bool = False
    #: As in `Table`.
    is_day_first: bool | None = None


def build_ratings(source: TableSource, schema: Schema) -> ParsedRatings:
    return _build_from_grid(source, schema) if schema.layout == "wide" else _build_from_lines(source, schema)


def _build_from_lines(source: TableSource, schema: Schema) -> ParsedRatings:
    columns = [column for role in LINE_ROLES for column in schema._find_columns(role)]
    indices = {column.role: index for index, column in enumerate(columns)}
    table = load_table(source, schema, columns)
    settings = schema._settings
    users, items, is_valid = parse_id_columns(table, [indices["user"]], indices["item"], "user", bool(settings.merged))

    valid_lines = table.filter_rows(is_valid)
    values, counts, is_rated = _parse_values(valid_lines, indices)
    if not is_rated.all():
        valid_lines = valid_lines.filter_rows(is_rated)
        is_valid[is_valid] = is_rated
    times = None
    if "timestamp" in indices and valid_lines.height:
        times = _parse_times(valid_lines, indices["timestamp"], settings.dayfirst)

    user_ids, user_indices = encode_ids(users, is_valid)
    item_ids, item_indices = encode_ids(items, is_valid)
    return ParsedRatings(
        table,
        user_ids,
        item_ids,
        RatingRecords(user_indices, item_indices, values, times, counts=counts),
        locate=lambda position: table.locate(int(np.flatnonzero(is_valid)[position])),
        has_ratings="rating" in indices,
        is_day_first=valid_lines.is_day_first,
    )


def _parse_values(table: Table, indices: dict[str, int]) -> tuple[Float64Array, Float64Array | None, BoolArray]:
    """Return the ratings and counts of the lines that have them, and a mask of those lines."""
    values = np.ones(table.height)
    if "rating" in indices:
        values = _parse_ratings(RatingStringParser(), table, indices["rating"])
    is_rated = np.ones(table.height, bool)
    table.drop_rows(is_rated, np.isnan(values), "line", "with an empty rating")
    counts = None
    if "count" in indices:
        counts = parse_numbers(table, indices["count"], "count")
        if "rating" in indices:
            counts = np.where(np.isnan(counts), 1.0, counts)
        table.drop_rows(is_rated, np.isnan(counts), "line", "with an empty count")
        counts = counts[is_rated]
    return values if is_rated.all() else values[is_rated], counts, is_rated


def _parse_times(table: Table, column_index: int, dayfirst: bool | None) -> Array:
    times = parse_timestamps(table, column_index, dayfirst)
    if times.dtype.kind == "f" and np.isinf(times).any():
        count = format_count(int(np.isinf(times).sum()), "rating")
        emit_warning(f"{table.source}: {count} without a time will count as the oldest")
    return times


def _parse_ratings(parser: RatingStringParser, table: Table, column_index: int) -> Float64Array:
    try:
        return parse_numbers(table, column_index, "rating")
    except InputError:
        if table.columns[column_index].dtype not in (pl.String, pl.Categorical, pl.Enum):
            raise
    return parse_numbers(parser.convert_to_numerals(table, column_index), column_index, "rating")


def _build_from_grid(source: TableSource, schema: Schema) -> ParsedRatings:
    has_item_rows = bool(schema._find_columns("item"))
    row_kind, column_kind = ("item", "user") if has_item_rows else ("user", "item")
    grid = load_grid(source, schema, row_kind)
    table = grid.table
    parser = RatingStringParser()
    cells = to_coo(grid, lambda table, index: _parse_ratings(parser, table, index), lambda values: ~np.isnan(values))
    scale = schema._settings.scale
    if scale is not None and not scale[0] <= 0 <= scale[1]:
        is_rating = np.ones(len(cells.values), bool)
        table.drop_rows(is_rating, cells.values == 0, "cell", "of 0, which lies outside the scale")
        cells = cells.select(is_rating)

    rows = grid.row_ids.compact(cells.row_indices)
    columns = grid.get_column_ids(column_kind).compact(cells.column_indices)
    (user_ids, user_indices), (item_ids, item_indices) = (columns, rows) if has_item_rows else (rows, columns)
    return ParsedRatings(
        table,
        user_ids,
        item_ids,
        RatingRecords(user_indices, item_indices, cells.values),
        locate=lambda position: table.locate(int(cells.row_indices[position])),
        is_full_grid=len(cells.values) == table.height * grid.column_count,
    )
