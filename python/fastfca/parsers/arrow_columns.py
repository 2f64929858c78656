"""What the Parquet and JSON Lines parsers share: Arrow's memory, its types, and the conversion to polars."""

import polars as pl
import pyarrow as pa

from ..backend.job import get_memory_budget
from ..errors import LimitError
from ..messages import format_bytes
from ..tables.frames import frame_to_table
from ..tables.typed_table import ColumnType

# The decoded columns, their polars copy, and the ids that are built from them are in memory together.
_DECODED_MEMORY_FACTOR = 3


def copy_to_arrow_buffer(content: bytes) -> pa.Buffer:
    """A pyarrow thread that releases Python's memory during interpreter shutdown aborts the process."""
    stream = pa.BufferOutputStream()
    stream.write(content)
    return stream.getvalue()


def get_decoded_size_limit() -> int:
    return get_memory_budget() // _DECODED_MEMORY_FACTOR


def check_decoded_size(byte_count: int, name: str) -> None:
    """Raise `LimitError` if columns of this size cannot be read within the memory budget."""
    limit = get_decoded_size_limit()
    if byte_count > limit:
        problem = f"{name} holds more than {format_bytes(limit)} when decoded"
        raise LimitError(f"{problem}, the most that can be read in the free memory")


def is_list_type(arrow_type: pa.DataType) -> bool:
    list_types = (pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType)
    return isinstance(arrow_type, list_types)


def classify_arrow_type(arrow_type: pa.DataType) -> ColumnType:
    if pa.types.is_boolean(arrow_type):
        return "boolean"
    if pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) or pa.types.is_decimal(arrow_type):
        return "number"
    if pa.types.is_date(arrow_type) or pa.types.is_timestamp(arrow_type):
        return "datetime"
    return "list" if is_list_type(arrow_type) else "other"


def convert_columns(columns: list[pa.ChunkedArray]) -> list[pl.Series]:
    columns = list(map(_cast_nested_decimal256, columns))
    # Positions serve as names, since a file's names may repeat.
    table = pa.table(columns, names=[str(index) for index in range(len(columns))])
    return list(frame_to_table(table).columns)


def _cast_nested_decimal256(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """polars panics on decimal256, so inside a list or struct it becomes text."""
    if not pa.types.is_nested(column.type):
        return column
    return column.cast(_replace_decimal256(column.type))


def _replace_decimal256(arrow_type: pa.DataType) -> pa.DataType:
    if "decimal256" not in str(arrow_type):
        return arrow_type
    if is_list_type(arrow_type):
        return pa.large_list(_replace_decimal256(arrow_type.value_type))
    if pa.types.is_map(arrow_type):
        return pa.map_(_replace_decimal256(arrow_type.key_type), _replace_decimal256(arrow_type.item_type))
    if pa.types.is_struct(arrow_type):
        return pa.struct([field.with_type(_replace_decimal256(field.type)) for field in arrow_type])
    return pa.large_string()
