"""Converting any input that `Context` accepts to an `Incidence`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from ..array_types import Array, Float64Array
from ..csr import expand_row_indices
from ..data.baskets import Baskets, BasketsReader
from ..data.ratings import Ratings, RatingsReader
from ..data.reader import Reader
from ..data.relevance import mask_in_interval, resolve_like_interval, validate_inferred_like
from ..errors import InputError, Suggestion
from ..ids.vocabulary import Vocabulary
from ..ingest.baskets import BASKET_LAYOUTS, resolve_baskets_schema
from ..ingest.containers import BasketContainer, open_baskets, open_ratings
from ..ingest.grid import load_grid, rename_ids, to_coo
from ..ingest.infer.context import infer_context_schema
from ..ingest.options import ReadOptions
from ..ingest.schema import Schema
from ..ingest.source import Document, TableSource
from ..input_types import Id
from ..tables.flags import parse_quantities
from ..tables.frames import (
    frame_to_table,
    get_field_names,
    is_frame,
    is_sparse,
    mapping_to_table,
    materialize_rows,
    rows_to_table,
)
from ..tables.table import CellError, Table
from ..validation import Interval, validate_choice
from .burmeister import parse_burmeister
from .cross_table import CrossTable, Incidence, build_named_incidence
from .scaling import scale_table

ContextLayout = Literal["cross-table", "baskets", "ratings", "wide", "lines", "long", "one-hot", "table", "spmf"]

_CROSS_CELLS = frozenset({1, "X"})
_EMPTY_CELLS = frozenset({0, ".", "", None})
_RATING_OPTIONS = ("like", "user", "rating")


class ContextInput(NamedTuple):
    incidence: Incidence
    schema: Schema


class ContextReader(Reader[ContextInput]):
    def open_container(self, data: Any, options: ReadOptions) -> Any:
        if isinstance(data, Incidence | Baskets):
            options.reject("data that already consists of crosses", *options.to_keywords())
            return data if isinstance(data, Incidence) else _convert_baskets(data)
        if isinstance(data, Ratings):
            options.reject("ratings that are already read", *options.to_keywords().keys() - {"like"})
            return _convert_ratings(data, options.like)
        if isinstance(data, str | os.PathLike):
            problem = f"a context needs data in memory, not {type(data).__name__}"
            raise InputError(problem, hint="Read a file with read_context")
        if is_frame(data):
            return frame_to_table(data)
        if options.has_any(*_RATING_OPTIONS):
            return open_ratings(data)
        if options.scale is not None:
            return mapping_to_table(data) if isinstance(data, Mapping) else rows_to_table(data, "a row of values")
        return _open_crosses(data, options)

    def resolve_schema(self, source: Any, options: ReadOptions) -> Schema:
        validate_choice("layout", options.layout, (None, *get_args(ContextLayout)))
        if isinstance(source, Incidence):
            return Schema("crosses in memory", "cross-table", _settings=options)
        if not isinstance(source, Document | BasketContainer):
            return infer_context_schema(source, options)
        subject = "lists of attributes" if isinstance(source, BasketContainer) else f"a {source.format} file"
        options.reject(subject, "scale", "like")
        if isinstance(source, BasketContainer) or source.format == "SPMF":
            return resolve_baskets_schema(source, options)
        options.reject_other_layouts(subject)
        validate_choice("layout", options.layout, (None, "cross-table"))
        return Schema(source.format, "cross-table", _settings=replace(options, layout="cross-table"))

    def build(self, source: Any, schema: Schema, options: ReadOptions) -> ContextInput:
        return ContextInput(_build_incidence(source, schema, options), schema)

    def describe_result(self, result: ContextInput) -> str:
        return CrossTable(result.incidence).describe()


def assign_names(
    context_input: ContextInput, objects: Iterable[Id] | None, attributes: Iterable[Id] | None
) -> Incidence:
    """Apply the arguments `objects` and `attributes` of `Context`."""
    incidence, schema = context_input
    incidence = incidence._replace(objects=rename_ids(incidence.objects, objects, "object"))
    if attributes is None:
        return incidence
    names = Vocabulary.from_ordered(attributes, "attribute")
    # Lists have no columns to rename if `attributes` has all of their names. It then gives the order and any others.
    if schema.layout == "lines" or len(incidence.objects) == len(incidence.attributes) == 0:
        new_indices = names.find(incidence.attributes)
        if (new_indices >= 0).all():
            return incidence._replace(attributes=names, attribute_indices=new_indices[incidence.attribute_indices])
    return incidence._replace(attributes=rename_ids(incidence.attributes, names.values, "attribute"))


def _build_incidence(source: Any, schema: Schema, options: ReadOptions) -> Incidence:
    if isinstance(source, Incidence):
        return source
    if isinstance(source, BasketContainer):
        # Unlike `Baskets`, a context keeps the order of its attributes, and may have no cross at all.
        records = source.build_records()
        return Incidence(records.baskets, records.items, records.basket_indices, records.item_indices)
    if schema.layout in ("ratings", "wide"):
        return _convert_ratings(RatingsReader(None).build(source, schema, options), options.like)
    if options.scale is not None:
        return scale_table(load_grid(source, schema, "object"), options.scale)
    if schema.layout in BASKET_LAYOUTS:
        return _convert_baskets(BasketsReader(None).build(source, schema, options))
    return _parse_document(source) if isinstance(source, Document) else _parse_cross_table(source, schema)


def _parse_document(document: Document) -> Incidence:
    if document.format == "Burmeister":
        return parse_burmeister(document.content.decode(), document.name)
    from ..parsers.conexp import parse_conexp

    return build_named_incidence(*parse_conexp(document.content, document.name), source=document.name)


def _convert_baskets(baskets: Baskets) -> Incidence:
    return Incidence(baskets._ids, baskets._items, expand_row_indices(baskets._rows.indptr), baskets._rows.indices)


def _convert_ratings(ratings: Ratings, like: Interval | None) -> Incidence:
    if like is None:
        validate_inferred_like(ratings)
    is_liked = mask_in_interval(ratings._values, resolve_like_interval(like, ratings.scale))
    liked = ratings._get_entries().take(is_liked)
    return Incidence(ratings._users, ratings._items, liked.users, liked.items)


def _open_crosses(data: Any, options: ReadOptions) -> Any:
    """Open a matrix, rows of crosses, or each object's attributes in any form that `Baskets` takes."""
    if is_sparse(data):
        matrix = data.tocoo()
        is_cross = matrix.data != 0
        return _build_unnamed_incidence(matrix.shape, matrix.row[is_cross], matrix.col[is_cross])
    is_matrix = isinstance(data, np.ndarray) and data.ndim == 2
    if is_matrix and data.dtype.kind in "biuf" and np.isin(data, (0, 1)).all() and not options.to_keywords():
        return _build_unnamed_incidence(data.shape, *np.nonzero(data))
    if isinstance(data, Iterable) and not isinstance(data, str | Mapping | np.ndarray) and not hasattr(data, "keys"):
        data = materialize_rows(data)
    if not is_matrix and not _are_rows_of_crosses(data):
        return open_baskets(data, options)
    if is_matrix or options.to_keywords() or get_field_names(data[0]):
        return rows_to_table(data, "a row of crosses")
    # Nothing remains to infer, and a table of typed columns would take longer to build than a small lattice.
    is_cross = np.fromiter(map(_CROSS_CELLS.__contains__, chain.from_iterable(data)), bool).reshape(len(data), -1)
    return _build_unnamed_incidence(is_cross.shape, *np.nonzero(is_cross))


def _build_unnamed_incidence(shape: tuple[int, ...], row_indices: Array, column_indices: Array) -> Incidence:
    object_count, attribute_count = shape
    return Incidence(
        Vocabulary(np.arange(object_count)), Vocabulary(np.arange(attribute_count)), row_indices, column_indices
    )


def _are_rows_of_crosses(rows: Any) -> bool:
    """Whether these are rows of one length with only truth values, 0 and 1, X and dots, or missing values."""
    if not isinstance(rows, list) or not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    if len(set(map(len, rows))) != 1 or len(rows[0]) == 0:
        return False
    try:
        other_cells = set(chain.from_iterable(rows)) - _CROSS_CELLS - _EMPTY_CELLS
    except TypeError:
        # A cell is not hashable.
        return False
    return all(isinstance(cell, float | np.floating) and np.isnan(cell) for cell in other_cells)


def _parse_cross_table(source: TableSource, schema: Schema) -> Incidence:
    grid = load_grid(source, schema, "object")
    cells = to_coo(grid, _parse_cross_column, lambda values: values != 0)
    grid.table.warn_dropped()
    return Incidence(grid.row_ids, grid.get_column_ids("attribute"), cells.row_indices, cells.column_indices)


def _parse_cross_column(table: Table, column_index: int) -> Float64Array:
    try:
        values = parse_quantities(table, column_index)
    except CellError as error:
        invalid_row = error.row_index
    else:
        is_invalid = (values != 0) & (values != 1)
        if not is_invalid.any():
            return values
        invalid_row = int(is_invalid.argmax())
    suggestion = Suggestion("for a table of values", scale="nominal")
    raise table.make_cell_error(invalid_row, column_index, "is not a cross", suggestion, parameter="scale")
