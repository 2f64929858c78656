"""Writing a table as Parquet."""

import os
import re
from typing import BinaryIO

import polars as pl

from .. import system
from ..backend.background import run_in_background
from .batches import check_text_memory

# How polars' message for a failed write gives the error number.
_OS_ERROR = re.compile(r"\(os error (\d+)\)")


def write_parquet(frame: pl.DataFrame, file: BinaryIO) -> None:
    check_text_memory(frame, _has_nested_text)
    if system.is_polars_fork_unsafe():
        _write_with_pyarrow(frame, file)
    else:
        _write_with_polars(frame, file)


def _has_nested_text(dtype: object) -> bool:
    if isinstance(dtype, pl.List):
        child_types = [dtype.inner]
    elif isinstance(dtype, pl.Struct):
        child_types = [field.dtype for field in dtype.fields]
    else:
        return False
    return any(child_type == pl.String or _has_nested_text(child_type) for child_type in child_types)


def _write_with_polars(frame: pl.DataFrame, file: BinaryIO) -> None:
    """`file` must have a descriptor. After SIGINT, polars' threads would write to a `BytesIO` while Python exits."""
    try:
        run_in_background(lambda: frame.write_parquet(file), "Exporting")
    except pl.exceptions.ComputeError as error:
        match = _OS_ERROR.search(str(error))
        if match is None:
            raise
        error_number = int(match[1])
        raise OSError(error_number, os.strerror(error_number)) from None


def _write_with_pyarrow(frame: pl.DataFrame, file: BinaryIO) -> None:
    import pyarrow.parquet

    # `to_arrow` may convert several columns on polars' threads. Only a frame's schema marks an Enum as one.
    tables = [column.to_frame().to_arrow() for column in frame]
    schema = pyarrow.schema([table.field(0) for table in tables])
    pyarrow.parquet.write_table(pyarrow.table([table.column(0) for table in tables], schema=schema), file)
