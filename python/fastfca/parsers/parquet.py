"""A Parquet file as a table, with the columns that pandas would show. polars can abort on a damaged file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from ..errors import FastFCAError, InputError
from ..tables.typed_table import SAMPLE_ROW_COUNT, ColumnType, TypedTable
from .arrow_columns import check_decoded_size, classify_arrow_type, convert_columns
from .parquet_decoder import ParquetDecoder

_NAME_PAIR = re.compile(r"""\(('[^']*'), (['"])(.*)\2\)""")
_UNNAMED_LEVEL = re.compile(r"__index_level_\d+__")
# Besides its own errors, pyarrow raises these for invalid metadata, as does reading invalid pandas metadata.
_DAMAGE_ERRORS = (pa.ArrowException, OSError, ValueError, KeyError, TypeError, OverflowError)


class _Column(NamedTuple):
    name: str
    #: The index of a field in the file, or the values of a pandas `RangeIndex`, which is stored only as metadata.
    source: int | range


class ParquetTable(TypedTable):
    format = "Parquet"
    names_from_text = True

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self._samples: dict[int, pl.Series] = {}
        with self._report_damage():
            self._decoder = ParquetDecoder(content, name)
            index_columns, data_columns = _list_columns(self._decoder.schema, self._decoder.row_count)
        self._columns = index_columns + data_columns
        self.names = [column.name for column in self._columns]
        self.column_count = len(self._columns)
        self.index_column_count = len(index_columns)

    def get_column_type(self, index: int) -> ColumnType:
        source = self._columns[index].source
        if isinstance(source, range):
            return "number"
        return classify_arrow_type(self._decoder.types[source])

    def read_sample(self, index: int) -> pl.Series:
        source = self._columns[index].source
        if isinstance(source, range):
            return self._convert_range(source[:SAMPLE_ROW_COUNT])
        if source not in self._samples:
            with self._report_damage():
                fields = self._decoder.select_similar_fields(source, exclude=self._samples)
                self._samples |= self._read_fields(fields, SAMPLE_ROW_COUNT)
        return self._samples[source]

    def read_columns(self, indices: Sequence[int]) -> list[pl.Series]:
        sources = [self._columns[index].source for index in indices]
        fields = sorted({source for source in sources if isinstance(source, int)})
        with self._report_damage():
            columns = self._read_fields(fields, self._decoder.row_count)
        return [self._convert_range(source) if isinstance(source, range) else columns[source] for source in sources]

    def _read_fields(self, fields: list[int], row_count: int) -> dict[int, pl.Series]:
        if not fields:
            return {}
        columns = convert_columns(self._decoder.decode(fields, row_count))
        return dict(zip(fields, columns, strict=True))

    def _convert_range(self, values: range) -> pl.Series:
        check_decoded_size(np.dtype(np.int64).itemsize * len(values), self.name)
        return pl.Series(np.arange(values.start, values.stop, values.step))

    @contextmanager
    def _report_damage(self) -> Iterator[None]:
        try:
            yield
        except FastFCAError:
            raise
        except _DAMAGE_ERRORS as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{self.name} is a damaged or cut Parquet file ({reason})") from None


def _list_columns(schema: pa.Schema, row_count: int) -> tuple[list[_Column], list[_Column]]:
    """Return the levels of a saved pandas index, and the other columns."""
    pandas_metadata = schema.pandas_metadata or {"index_columns": [], "columns": []}
    level_descriptors = pandas_metadata["index_columns"]
    field_names = schema.names
    # A tool that rewrites a file may drop fields or rows and keep the metadata, so that is checked against the file.
    level_fields = {descriptor for descriptor in level_descriptors if descriptor in field_names}
    level_fields.update(filter(_UNNAMED_LEVEL.fullmatch, field_names))
    index_columns = []
    for descriptor in level_descriptors:
        if isinstance(descriptor, dict) and descriptor["name"] is not None:
            values = range(descriptor["start"], descriptor["stop"], descriptor["step"])
            if len(values) == row_count:
                index_columns.append(_Column(str(descriptor["name"]), values))
    # A level that has a column's name is stored as an unnamed one.
    level_names = {column.get("field_name"): column["name"] for column in pandas_metadata["columns"]}
    data_columns = []
    for field, (field_name, name) in enumerate(zip(field_names, _unpair_names(field_names), strict=True)):
        if field_name not in level_fields:
            data_columns.append(_Column(name, field))
        elif _UNNAMED_LEVEL.fullmatch(field_name):
            index_columns.append(_Column(str(level_names.get(field_name) or ""), field))
        else:
            index_columns.append(_Column(field_name, field))
    data_names = {column.name for column in data_columns if column.name}
    return [column for column in index_columns if column.name not in data_names], data_columns


def _unpair_names(names: list[str]) -> list[str]:
    """A pivot table's names are pairs, such as ('rating', 'Dune'), which Parquet stores as text."""
    pairs = [_NAME_PAIR.fullmatch(name) for name in names]
    if len({pair[1] for pair in pairs if pair}) != 1:
        return names
    return [pair[3] if pair else name for pair, name in zip(pairs, names, strict=True)]
