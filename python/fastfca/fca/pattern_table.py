"""`PatternTable`: the numbers and categories behind `IntervalPatterns`, and reading them."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..array_types import Float64Array, Int32Array
from ..backend.csr_ops import SortedCoo
from ..csr import Csr, expand_row_indices
from ..data.ratings import Ratings
from ..data.reader import Reader
from ..errors import InputError
from ..ids.vocabulary import Vocabulary
from ..ingest.column_values import RankedColumn, rank_categories
from ..ingest.grid import GridTable, load_grid, rename_ids, to_coo
from ..ingest.infer.context import infer_pattern_schema
from ..ingest.input_file import InputFile
from ..ingest.options import ReadOptions
from ..ingest.schema import NUMBERS, VALUES, Schema
from ..ingest.source import Document
from ..input_types import Id
from ..kernel_types import SparseMatrix
from ..tables.column_roles import ITEM, RATING, USER
from ..tables.frames import MemoryTable, frame_to_table, is_frame, mapping_to_table, rows_to_table
from ..tables.number_parsing import parse_numbers


class NumericMatrix:
    """The numbers by object and by attribute. One form is given, and the other is computed on first use."""

    def __init__(self, matrix: SparseMatrix, is_by_attribute: bool) -> None:
        self._matrix = matrix
        self._is_by_attribute = is_by_attribute
        self.attribute_count = matrix.structure.row_count if is_by_attribute else matrix.structure.column_count

    @cached_property
    def by_object(self) -> SparseMatrix:
        return _transpose(self._matrix) if self._is_by_attribute else self._matrix

    @cached_property
    def by_attribute(self) -> SparseMatrix:
        return self._matrix if self._is_by_attribute else _transpose(self._matrix)

    def get_column(self, attribute_index: int) -> tuple[Int32Array, Float64Array]:
        """Return the objects that have a value, and those values."""
        columns, values = self.by_attribute
        start, end = columns.indptr[attribute_index : attribute_index + 2]
        return columns.indices[start:end], values[start:end]

    def __reduce__(self) -> tuple[Any, ...]:
        return NumericMatrix, (self._matrix, self._is_by_attribute)


class PatternTable(NamedTuple):
    objects: Vocabulary
    #: The attributes of `numbers`, and then those of `categories`.
    attributes: Vocabulary
    numbers: NumericMatrix
    categories: list[RankedColumn]
    schema: Schema | None = None

    @property
    def numeric_count(self) -> int:
        return self.numbers.attribute_count

    def get_categories(self, attribute_index: int) -> RankedColumn | None:
        """Return a categorical attribute's column, or None for a numeric one."""
        return self.categories[attribute_index - self.numeric_count] if attribute_index >= self.numeric_count else None

    def rename(self, objects: Iterable[Id] | None, attributes: Iterable[Id] | None) -> PatternTable:
        """`attributes` replaces the names of all columns in the table's order, or only those of the numeric ones."""
        renamed = self._replace(objects=rename_ids(self.objects, objects, "object"))
        if attributes is None:
            return renamed
        new_names = Vocabulary.from_ordered(attributes, "attribute").values
        if self.categories and self.schema is not None and len(new_names) == len(self.attributes):
            names = new_names[_order_columns(self.schema)].tolist()
        else:
            numeric_names = rename_ids(Vocabulary(self.attributes.values[: self.numeric_count]), new_names, "attribute")
            names = numeric_names.values.tolist() + self.attributes.values[self.numeric_count :].tolist()
        return renamed._replace(attributes=Vocabulary.from_ordered(names, "attribute"))


def read_pattern_table(data: Any, options: ReadOptions) -> PatternTable:
    """Convert any input of `IntervalPatterns`."""
    if isinstance(data, InputFile):
        return _PatternReader(data).read(options)
    if isinstance(data, str | os.PathLike):
        problem = f"interval patterns need data in memory, not {type(data).__name__}"
        raise InputError(problem, hint="Read a file with polars.read_csv or read_ratings")
    table = _to_memory_table(data)
    if table is not None:
        return _PatternReader(table).read(options)
    options.reject("ratings", *options.to_keywords())
    ratings = Ratings._coerce(data)
    numbers = NumericMatrix(SparseMatrix(ratings._rows, ratings._values), is_by_attribute=False)
    return PatternTable(ratings._users, ratings._items, numbers, [])


class _PatternReader(Reader[PatternTable]):
    def open_container(self, data: Any, options: ReadOptions) -> Any:
        return data

    def resolve_schema(self, source: Any, options: ReadOptions) -> Schema:
        if isinstance(source, Document):
            raise InputError(f"{source.name} is a {source.format} file, not a table of values")
        options.reject("a table of values", "layout", "scale", "like", "exclude", "duplicates")
        return infer_pattern_schema(source, options)

    def build(self, source: Any, schema: Schema, options: ReadOptions) -> PatternTable:
        grid = load_grid(source, schema, "object")
        column_order = _order_columns(schema)
        numeric_count = len(schema._find_columns(NUMBERS))
        numeric_columns = column_order[:numeric_count]
        categorical_columns = column_order[numeric_count:]
        attributes = Vocabulary(grid.get_column_ids("attribute").values[column_order])
        numbers = _parse_matrix(grid, numeric_columns)
        categories = [rank_categories(grid.table, index) for index in categorical_columns]
        grid.table.warn_dropped()
        return PatternTable(grid.row_ids, attributes, numbers, categories, schema)

    def describe_result(self, result: PatternTable) -> str:
        return f"{len(result.objects):,} objects, {len(result.attributes):,} attributes"


def _order_columns(schema: Schema) -> list[int]:
    """Return the indices of a grid's value columns, with the numeric ones first."""
    columns = schema._find_columns(VALUES, NUMBERS)
    return sorted(range(len(columns)), key=lambda index: columns[index].role != NUMBERS)


def _to_memory_table(data: Any) -> MemoryTable | None:
    """Return None if the data is ratings: a frame with their columns, tuples, or a sparse matrix."""
    if is_frame(data):
        table = frame_to_table(data)
        has_rating_columns = all(any(map(role.matches, table.names or [])) for role in (USER, ITEM, RATING))
        return None if has_rating_columns else table
    if isinstance(data, Mapping) and not any(isinstance(column, Mapping) for column in data.values()):
        return mapping_to_table(data)
    is_list_of_lists = isinstance(data, list) and len(data) > 0 and not isinstance(data[0], tuple)
    if is_list_of_lists or isinstance(data, np.ndarray):
        return rows_to_table(data, "a list of numbers")
    return None


def _parse_matrix(grid: GridTable, column_indices: list[int]) -> NumericMatrix:
    cells = to_coo(
        grid._replace(column_count=len(column_indices)),
        lambda table, position: parse_numbers(table, column_indices[position], "value"),
        lambda values: ~np.isnan(values),
    )
    indptr = cells.column_indices.searchsorted(np.arange(len(column_indices) + 1, dtype=np.int32))
    columns = Csr(indptr, cells.row_indices, len(grid.row_ids))
    return NumericMatrix(SparseMatrix(columns, cells.values), is_by_attribute=True)


def _transpose(matrix: SparseMatrix) -> SparseMatrix:
    rows, values = matrix
    entries = SortedCoo.from_pairs(rows.indices, expand_row_indices(rows.indptr), (rows.column_count, rows.row_count))
    return SparseMatrix(entries.csr, entries.permute(values))
