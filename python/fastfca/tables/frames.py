"""Tables from data in memory: dataframes, rows and mappings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from ..errors import InputError
from ..messages import format_value
from .lazy import collect_frame
from .series import to_series
from .typed_table import SAMPLE_ROW_COUNT, ColumnType, TypedTable, classify_dtype

# What a library raises when it cannot convert a column through Arrow.
_CONVERSION_ERRORS = (ImportError, ValueError, TypeError, NotImplementedError, pl.exceptions.PolarsError)


def is_frame(data: object) -> bool:
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return True
    # The common other types are ruled out first, which spares importing narwhals.
    if isinstance(data, list | tuple | set | range | np.ndarray | Mapping):
        return False
    return _wrap_frame(data) is not None


def is_sparse(data: object) -> bool:
    return hasattr(data, "tocoo")


class MemoryTable(TypedTable):
    """A dataframe or rows in memory. Each column is converted on first use."""

    def __init__(self, loaders: Sequence[Callable[[], pl.Series]], names: list[Any] | None, name: str) -> None:
        self.name = name
        self.format = "data in memory"
        self.names = names
        self.column_count = len(loaders)
        self._loaders = loaders
        self._columns: dict[int, pl.Series] = {}

    @property
    def columns(self) -> list[pl.Series]:
        return self.read_columns(range(self.column_count))

    def get_column_type(self, index: int) -> ColumnType:
        return classify_dtype(self._get_column(index).dtype)

    def read_sample(self, index: int) -> pl.Series:
        return self._get_column(index).head(SAMPLE_ROW_COUNT)

    def read_columns(self, indices: Sequence[int]) -> list[pl.Series]:
        return list(map(self._get_column, indices))

    def _get_column(self, index: int) -> pl.Series:
        if index not in self._columns:
            self._columns[index] = self._loaders[index]()
        return self._columns[index]


def build_table(columns: list[pl.Series], names: list[Any] | None, source: str = "the data") -> MemoryTable:
    if len(set(map(len, columns))) > 1:
        raise InputError(f"the columns of {source} differ in length")
    return MemoryTable([partial(to_series, column) for column in columns], names, source)


def mapping_to_table(columns_by_name: Mapping[Any, Any]) -> MemoryTable:
    return build_table([to_series(column) for column in columns_by_name.values()], list(columns_by_name))


def frame_to_table(data: Any, source: str = "the frame") -> MemoryTable:
    """Convert a dataframe. A pandas index that is more than a row number becomes the first columns."""
    if isinstance(data, pl.LazyFrame):
        data = collect_frame(data)
    if isinstance(data, pl.DataFrame):
        table = build_table(data.get_columns(), list(data.columns), source)
    else:
        table = _convert_other_frame(data, source)
    table.format = "dataframe"
    return table


def _convert_other_frame(data: Any, source: str) -> MemoryTable:
    import narwhals as nw

    frame = _wrap_frame(data)
    names = list(frame.columns)
    loaders = [partial(_convert_column, series) for series in frame.iter_columns()]
    index_names = []
    index_loaders = []
    index = nw.maybe_get_index(frame)
    if index is not None and (any(index.names) or type(index).__name__ != "RangeIndex"):
        for level, name in enumerate(index.names):
            if name not in names:
                index_names.append(name or "")
                index_loaders.append(partial(to_series, index.get_level_values(level)))
    table = MemoryTable(index_loaders + loaders, index_names + names, source)
    table.index_column_count = len(index_loaders)
    return table


def _wrap_frame(data: Any) -> Any:
    """Return an eager narwhals frame, or None if `data` is no dataframe."""
    import narwhals as nw

    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"the frame has two columns with one name. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        native = frame.to_native()
        return nw.from_native(collect_frame(native)) if isinstance(native, pl.LazyFrame) else frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _convert_column(series: Any) -> pl.Series:
    """Convert a narwhals column, through Arrow where NumPy would lose its type or its nulls."""
    native = series.to_native()
    is_ordered_categorical = getattr(getattr(native, "dtype", None), "ordered", False) is True
    if is_ordered_categorical and native.cat.categories.dtype.kind not in "iu":
        return _convert_ordered_categorical(native)
    arrow_type = str(getattr(native, "type", ""))
    if arrow_type.startswith("decimal256"):
        # polars panics on this type.
        return to_series(native.to_pylist())
    if not series.dtype.is_numeric() or series.null_count() or arrow_type.startswith("decimal128"):
        with suppress(*_CONVERSION_ERRORS):
            converted = series.to_polars()
            if converted.dtype != pl.Object and not isinstance(converted.dtype, pl.BaseExtension):
                return pl.Series(converted)
    return to_series(series.to_numpy())


def _convert_ordered_categorical(series: Any) -> pl.Series:
    categories = list(map(str, series.cat.categories))
    values = pl.Series([*categories, None], dtype=pl.Enum(categories))
    # The code -1 wraps around to the null at the end.
    return values[pl.Series(series.cat.codes.to_numpy().astype(np.int64) % len(values))]


def materialize_rows(rows: Iterable[Any]) -> list[Any]:
    """Return the rows as a list. A lazy row may not outlast the next, as in `itertools.groupby`."""
    return [list(row) if hasattr(row, "__next__") else row for row in rows]


def get_field_names(row: Any) -> list[Any] | None:
    """Return the keys of a mapping, or the fields of a named tuple."""
    if isinstance(row, Mapping):
        return list(row)
    return list(row._fields) if hasattr(row, "_fields") else None


def rows_to_table(rows: Any, row_description: str) -> MemoryTable:
    """Convert rows of equal length, or mappings with the same keys. `row_description` is for the error message."""
    if isinstance(rows, np.ndarray) and rows.dtype.names:
        return mapping_to_table({name: rows[name] for name in rows.dtype.names})
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        return build_table([to_series(column) for column in rows.T], None)
    if len(rows) == 0:
        return build_table([], None)
    first_row = rows[0]
    # These are raised for a row without a length, or without one of the keys.
    with suppress(TypeError, KeyError):
        has_string_rows = any(issubclass(row_type, str | bytes) for row_type in set(map(type, rows)))
        if not has_string_rows and len(set(map(len, rows))) == 1:
            keys = first_row if isinstance(first_row, Mapping) else range(len(first_row))
            columns = [to_series(list(map(itemgetter(key), rows))) for key in keys]
            return build_table(columns, get_field_names(first_row))
    invalid_row = next((row for row in rows if _is_irregular_row(row, first_row)), first_row)
    raise InputError(f"every row must be {row_description}, all alike, but one is {format_value(invalid_row)}")


def _is_irregular_row(row: Any, first_row: Any) -> bool:
    return isinstance(row, str) or not hasattr(row, "__len__") or len(row) != len(first_row)
