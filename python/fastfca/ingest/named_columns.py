"""Tables in a layout of this package's own, such as a basis of implications, whose columns are found by name."""

from collections.abc import Sequence
from typing import Any

from ..tables.column_roles import ColumnRole
from ..tables.table import Table
from .infer.columns import Columns
from .infer.sampling import take_sample
from .item_metadata import open_metadata_source
from .load_table import load_table
from .options import ReadOptions
from .schema import VALUES


def read_named_columns(data: Any, names: Sequence[str], option: str) -> Table:
    """Return these columns of a frame or a file, in this order. `option` is the keyword that `data` was passed as."""
    options = ReadOptions(header=True)
    source = open_metadata_source(data, ColumnRole(option, []), options)
    sample = take_sample(source, options, (), needs_header=True)
    columns = Columns(sample.select_column(option, name) for name in names)
    schema = sample.build_schema("table", {VALUES: columns})
    schema_columns = {column.position: column for column in schema.columns}
    return load_table(source, schema, [schema_columns[column.position] for column in columns])
