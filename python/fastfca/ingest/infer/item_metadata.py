"""The schema of a table that gives each item a utility, a title, a category or other values."""

from ...errors import InputError
from ...tables.column_roles import DESCRIBED_ITEM, ITEM_VALUE, LABEL, ColumnRole
from ..options import ReadOptions
from ..schema import VALUES, Column, Schema
from ..source import TableSource
from .columns import Columns, ColumnSample
from .sample import Sample
from .sampling import take_sample

#: The role of the columns that may hold the items.
KEYS = "keys"


def infer_metadata_schema(source: TableSource, options: ReadOptions, role: ColumnRole) -> Schema:
    """Return the schema with the column that `role` describes, and each column that may hold the items."""
    sample = take_sample(source, options, (DESCRIBED_ITEM, role), needs_header=False)
    columns = _skip_row_index(sample.columns)
    value_columns = _find_value_columns(sample, columns, role)
    key_columns = columns.without(value_columns).named_as(DESCRIBED_ITEM) if sample.has_header else columns.head()
    if len(columns) == 2:
        is_swapped = value_columns == columns.head() or key_columns == columns.tail()
        key_columns = columns.tail() if is_swapped else columns.head()
        value_columns = columns.without(key_columns)
    if not value_columns or not key_columns:
        requirement = f"two columns, or a header that names an item and a {role.option} column"
        raise InputError(f"{sample.source_name} must have {requirement}")
    return sample.build_schema("long", {KEYS: key_columns, VALUES: value_columns})


def infer_item_values_schema(source: TableSource, options: ReadOptions) -> tuple[Schema, list[Column]]:
    """Return the schema, and the column of items followed by every other numeric column."""
    sample = take_sample(source, options, (DESCRIBED_ITEM, ITEM_VALUE), needs_header=False)
    columns = _skip_row_index(sample.columns)
    key_columns = (columns.best_named_as(DESCRIBED_ITEM) or columns).head()
    value_columns = columns.without(key_columns).where(lambda column: column.has_mostly("binary", "number"))
    if not value_columns or (len(value_columns) > 1 and not sample.has_header):
        raise InputError(f"{sample.source_name} must have a column of items, and numeric columns with names")
    schema = sample.build_schema("long", {KEYS: key_columns, VALUES: value_columns})
    return schema, schema._find_columns(KEYS) + schema._find_columns(VALUES)


def _skip_row_index(columns: Columns) -> Columns:
    return columns.tail() if len(columns) > 2 and columns[0].has_generic_name() else columns


def _find_value_columns(sample: Sample, columns: Columns, role: ColumnRole) -> Columns:
    named_columns = columns.best_named_as(role)
    if len(named_columns) > 1:
        problem = f"{named_columns.join_titles()} could each be the {role.option}"
        raise InputError(problem, location=sample.source_name, hint=f"Call the right one {role.option!r}")
    if named_columns or role is not LABEL:
        return named_columns
    # In id, movie, year, the movie is the title.
    candidates = columns.tail().named_as(DESCRIBED_ITEM) if sample.has_header else columns.tail()
    return candidates.where(ColumnSample.is_text).head()
