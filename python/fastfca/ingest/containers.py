"""Data in memory as a source. The type of a container decides how it is read."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from ..backend.dispatch import kernels
from ..csr import expand_row_indices
from ..errors import InputError
from ..ids.normalization import normalize_all_nfc
from ..ids.vocabulary import Vocabulary, is_one_id
from ..messages import format_value
from ..tables.column_roles import BASKET, ITEM
from ..tables.flags import parse_quantities
from ..tables.frames import (
    MemoryTable,
    build_table,
    frame_to_table,
    get_field_names,
    is_frame,
    is_sparse,
    mapping_to_table,
    materialize_rows,
    rows_to_table,
)
from ..tables.series import is_masked_array, to_series
from ..tables.table import Table
from ..validation import validate_choice
from .basket_records import BasketRecords, build_records_from_cells
from .grid import CooCells
from .matrix_format import build_records_from_grid, build_records_from_matrix
from .options import COLUMN_OPTIONS, ReadOptions
from .schema import Schema

SOURCE_NAME = "the data"
#: The format of ratings whose stored values all count, zeros included.
SPARSE_FORMAT = "sparse matrix"
# With these names, `rating=False` cannot shift a matrix's values into the next role, the timestamp.
_MATRIX_COLUMNS = ("user", "item", "rating")
# A mapping with more keys is not searched for the names of columns.
_MAX_COLUMN_KEYS = 100
_TABLE_OPTIONS = ("ignore_columns", "missing", "skip_footer")


def open_ratings(data: Any) -> MemoryTable:
    if isinstance(data, MemoryTable):
        return data
    if is_frame(data):
        return frame_to_table(data)
    if is_sparse(data):
        matrix = data.tocoo()
        table = mapping_to_table(dict(zip(_MATRIX_COLUMNS, (matrix.row, matrix.col, matrix.data), strict=True)))
        table.format = SPARSE_FORMAT
        return table
    if isinstance(data, Mapping) and all(isinstance(row, Mapping) for row in data.values()):
        rows = [(user, item, rating) for user, row in data.items() for item, rating in row.items()]
        columns = rows_to_table(rows, "(user, item, rating)").columns
        return build_table(columns, list(_MATRIX_COLUMNS[: len(columns)]))
    if isinstance(data, Mapping):
        return mapping_to_table(data)
    _require_iterable(data, "ratings must be a dataframe, tuples or a sparse matrix", "read_ratings")
    return rows_to_table(data if isinstance(data, list | np.ndarray) else list(data), "(user, item, rating[, time])")


def _require_iterable(data: Any, requirement: str, reader: str) -> None:
    if isinstance(data, str | bytes) or not isinstance(data, Iterable):
        is_path = isinstance(data, str) or hasattr(data, "__fspath__")
        hint = f"Read a file with {reader}" if is_path else None
        raise InputError(f"{requirement}, not {type(data).__name__}", hint=hint)


class BasketContainer:
    """Lists, a mapping or a matrix, whose layout needs no inference."""

    def __init__(self, data: Any, container_format: str, layout: str, basket_ids: Vocabulary | None = None) -> None:
        self._data = data
        self._basket_ids = basket_ids
        self._format = container_format
        self._layout = layout

    def get_schema(self, options: ReadOptions) -> Schema:
        options.reject_other_layouts(self._format)
        options.reject(self._format, *_TABLE_OPTIONS)
        validate_choice("layout", options.layout, (None, self._layout))
        return Schema(self._format, self._layout, _settings=options)

    def build_records(self) -> BasketRecords:
        data = self._data
        if is_sparse(data):
            matrix = data.tocoo()
            return build_records_from_matrix(matrix.shape, CooCells(matrix.row, matrix.col, matrix.data))
        if isinstance(data, np.ndarray):
            rows, columns = np.nonzero(data)
            return build_records_from_matrix(data.shape, CooCells(rows, columns, np.asarray(data)[rows, columns]))
        if data and all(isinstance(row, Mapping) for row in data):
            return _convert_mappings(data, self._basket_ids)
        return _convert_lists(data, self._basket_ids)


def open_baskets(data: Any, options: ReadOptions) -> MemoryTable | BasketContainer:
    if isinstance(data, MemoryTable):
        return data
    if options.layout == "spmf":
        raise InputError('`layout="spmf"` is a file format', parameter="layout", hint="Pass it to read_baskets")
    if isinstance(data, pl.Series) and data.dtype.is_nested():
        data = data.to_frame()
    if is_frame(data):
        return frame_to_table(data)
    if is_sparse(data):
        return BasketContainer(data, "a sparse matrix", "one-hot")
    _require_iterable(data, "baskets must be lists of items, a dataframe or a matrix", "read_baskets")
    has_columns = options.has_any(*COLUMN_OPTIONS, *_TABLE_OPTIONS) and options.layout != "lines"
    is_table = has_columns or options.layout in ("long", "table")
    if isinstance(data, np.ndarray) and is_table:
        return rows_to_table(data, "a row of values")
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf" and options.layout != "lines":
        return BasketContainer(data, "an array", "one-hot")
    if isinstance(data, Mapping) and (is_table or _are_invoice_columns(list(data))):
        return mapping_to_table(data)
    basket_ids = None
    if hasattr(data, "keys") and hasattr(data, "items"):
        basket_ids = Vocabulary.from_ordered(data.keys(), "basket")
        data = (row for _, row in data.items())
    rows = data if isinstance(data, list) else materialize_rows(data.tolist() if is_masked_array(data) else data)
    if is_table or (rows and _are_invoice_columns(get_field_names(rows[0]) or [])):
        return rows_to_table(rows, "(basket, item[, quantity[, price]])")
    if options.layout == "one-hot" or (options.layout is None and _are_rows_of_flags(rows)):
        return rows_to_table(rows, "a row of flags")
    return BasketContainer(rows, "lists of items", "lines", basket_ids)


def _are_invoice_columns(names: list[Any]) -> bool:
    return 1 < len(names) < _MAX_COLUMN_KEYS and any(map(BASKET.matches, names)) and any(map(ITEM.matches, names))


def _are_rows_of_flags(rows: list[Any]) -> bool:
    """Whether these are truth values; or rows of 0 and 1, of one length and too long to be sets of those two items."""
    for row in rows:
        if not isinstance(row, list | tuple) or not 0 < len(row) == len(rows[0]):
            return False
        if not all(isinstance(cell, int | np.integer | np.bool_) and cell in (0, 1) for cell in row):
            return False
    return len(rows) > 0 and (len(rows[0]) > 2 or isinstance(rows[0][0], bool | np.bool_))


def _convert_mappings(rows: list[Mapping[Any, Any]], basket_ids: Vocabulary | None) -> BasketRecords:
    """Convert baskets of the form {item: quantity or flag}."""
    records = _convert_lists([list(row) for row in rows], basket_ids)
    values = to_series([value for row in rows for value in row.values()])
    if len(values) != len(records.item_indices):
        raise InputError("an item id is missing")
    table = Table(SOURCE_NAME, [values], ["quantity"], locate=lambda index: f"{SOURCE_NAME}, value {index}")
    cells = CooCells(records.basket_indices, records.item_indices, parse_quantities(table, 0))
    return build_records_from_grid(records.table, records.baskets, records.items, cells)


def _convert_lists(rows: list[Any], basket_ids: Vocabulary | None) -> BasketRecords:
    try:
        items, indptr, codes, are_strings = kernels.factorize_lists(rows)
    except TypeError as error:
        for row in filter(is_one_id, rows):
            problem = f"each basket must be a list of items, but one is {format_value(row)}"
            raise InputError(problem, hint="Write [[...], [...]]") from None
        raise InputError(f"each item must be a single id ({error})") from None
    table = Table(SOURCE_NAME)
    if are_strings and items and items[0] and normalize_all_nfc(items) == items:
        # These are normalized ids already, and building a Series would take longer than mining a small job.
        baskets = Vocabulary(np.arange(len(rows))) if basket_ids is None else basket_ids
        return BasketRecords(table, baskets, Vocabulary(np.array(items, object)), expand_row_indices(indptr), codes)
    return build_records_from_cells(table, np.diff(indptr), to_series(items), basket_ids, codes)
