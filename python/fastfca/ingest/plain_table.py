"""Reading a file that has a header, without inferring any role or layout."""

import numpy as np
import polars as pl

from ..errors import InputError
from ..ids.id_column import IdColumn
from ..ids.vocabulary import encode_ids
from ..parsers.byte_stream import FileSource
from ..tables.column_roles import COUNT, ITEM, RATING, TIMESTAMP, USER
from ..tables.table import Table
from ..tables.typed_table import TypedTable
from .infer.sampling import take_sample
from .input_file import InputFile
from .load_table import load_table
from .options import ReadOptions
from .source import require_table

# The usual names of these tell the header from a title above it.
_HEADER_ROLES = (USER, ITEM, RATING, TIMESTAMP, COUNT)


def read_plain_table(path: FileSource, encoding: str | None = None) -> pl.DataFrame:
    """Return every column. In a text file, each is typed as a column of ids is, and blank rows are dropped."""
    options = ReadOptions(encoding=encoding, header=True)
    source = require_table(InputFile(path).open(options), "table")
    if isinstance(source, TypedTable):
        names = list(map(str, source.names or []))
        columns = source.read_columns(range(len(names)))
    else:
        schema = take_sample(source, options, _HEADER_ROLES, needs_header=True).build_schema("long", {})
        table = load_table(source, schema, schema.columns)
        table.warn_dropped()
        names = list(map(str, table.names))
        columns = _convert_text_columns(table)
    if len(set(names)) < len(names):
        raise InputError("the header must give each column a name of its own", location=source.name)
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _convert_text_columns(table: Table) -> list[pl.Series]:
    id_columns = [IdColumn.from_table(table, index) for index in range(len(table.columns))]
    is_filled_row = ~np.logical_and.reduce([column.is_missing for column in id_columns])
    columns = []
    for id_column in id_columns:
        is_present = ~id_column.is_missing
        ids, codes = encode_ids(id_column, is_present)
        present_values = ids.to_series("", codes)
        # A null position gathers a null.
        positions = np.where(is_present, np.cumsum(is_present) - 1, np.nan)[is_filled_row]
        columns.append(present_values.gather(pl.Series(positions, nan_to_null=True).cast(pl.UInt32)))
    return columns
