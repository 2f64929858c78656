"""Writing a table as CSV, Parquet, JSON or xlsx."""

import csv
import io
import os
import sys
from pathlib import Path
from typing import BinaryIO, Protocol, cast

import numpy as np
import polars as pl

from .. import system
from ..errors import InputError
from ..escaping import escape_control_codes, escape_formula
from ..input_types import StrPath
from ..messages import emit_warning, format_choices, format_count
from ..tables.factorize import decode_codes, factorize_column
from ..validation import validate_choice
from .atomic import open_atomic
from .batches import check_text_memory, is_single_batch, iter_batches
from .formats import TABLE_SUFFIXES
from .list_text import flatten_to_json
from .parquet import write_parquet

# Joining a list holds its elements and the joined text at once, and a workbook has it as JSON and as names.
_XLSX_TEXT_COPY_COUNT = 3


class HasFrame(Protocol):
    @property
    def frame(self) -> pl.DataFrame: ...


def export(result: pl.DataFrame | HasFrame, path: StrPath, escape_formulas: bool = True) -> None:
    """Write a table to a file. In CSV and xlsx, an itemset is a JSON array.

    A workbook of rules or itemsets starts with the items' names, and its second sheet explains the columns.

    Args:
        result: A polars DataFrame, or `Rules`.
        path: Its suffix chooses the format: .csv, .parquet, .json or .xlsx.
        escape_formulas: Whether text that a spreadsheet would compute gets a leading apostrophe in CSV. fastfca's
            readers remove it.

    Raises:
        InputError: `result` is no table, or `path` has another suffix or cannot be written.
        LimitError: The lists of ids in a Parquet or xlsx file would exceed the memory budget.

    Example:
        >>> import pathlib, fastfca as ff
        >>> ff.export(ff.frequent_itemsets([[1, 2], [1]], min_count=2), "itemsets.csv")
        >>> pathlib.Path("itemsets.csv").read_text().split()
        ['items,count,support', '[1],2,1.0']
    """
    validate_choice("escape_formulas", escape_formulas, (True, False))
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        requirement = f"its name must end in {format_choices(TABLE_SUFFIXES)}"
        raise InputError(f"cannot write a table to {os.fspath(path)}: {requirement}")
    frame = getattr(result, "frame", result)
    if not isinstance(frame, pl.DataFrame):
        raise InputError(
            f"export writes a polars DataFrame or Rules, not {type(result).__module__}.{type(result).__name__}"
        )
    if system.is_polars_fork_unsafe():
        # polars' writers would merge the chunks of a concatenated frame on its threads.
        frame = pl.DataFrame([column.rechunk() for column in frame])
    with open_atomic(path) as file:
        match suffix:
            case ".csv":
                write_csv(frame, file, escape_formulas)
            case ".parquet":
                write_parquet(frame, file)
            case ".json":
                _write_json(frame, file)
            case _:
                _write_xlsx(frame, file)


def _escape_column(column: pl.Series, escape_formulas: bool) -> tuple[pl.Series, int]:
    """Return the column as safe CSV cells, and the number of cells that got an apostrophe."""
    if column.dtype not in (pl.String, pl.Enum, pl.Categorical):
        return flatten_to_json(column), 0
    texts, codes = factorize_column(column)
    cells, is_escaped = _escape_texts(texts, escape_formulas)
    # The code of a null is -1, which selects the last flag.
    escaped_count = np.count_nonzero(np.array([*is_escaped, False])[codes]) if any(is_escaped) else 0
    return decode_codes(cells, codes), int(escaped_count)


def _escape_texts(texts: list[str], escape_formulas: bool) -> tuple[list[str], list[bool]]:
    """Return the texts as safe CSV cells, and whether each got an apostrophe."""
    texts = list(map(escape_control_codes, texts))
    cells = list(map(escape_formula, texts)) if escape_formulas else texts
    return cells, [cell != text for cell, text in zip(cells, texts, strict=True)]


def write_csv(frame: pl.DataFrame, file: BinaryIO, escape_formulas: bool = True) -> None:
    header, is_escaped = _escape_texts(frame.columns, escape_formulas)
    escaped_count = sum(is_escaped)
    for batch_index, rows in enumerate(iter_batches(frame)):
        columns = []
        for name, column in zip(header, rows, strict=True):
            cells, count = _escape_column(column, escape_formulas)
            columns.append(cells.alias(name))
            escaped_count += count
        _write_csv_batch(pl.DataFrame(columns), file, has_header=batch_index == 0)
    if escaped_count:
        emit_warning(
            f"put an apostrophe before {format_count(escaped_count, 'cell')} that a spreadsheet would compute. "
            "fastfca's readers remove it; for other programs, pass `escape_formulas=False`"
        )


def _write_csv_batch(batch: pl.DataFrame, file: BinaryIO, has_header: bool) -> None:
    if system.is_polars_fork_unsafe():
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if has_header:
            writer.writerow(batch.columns)
        writer.writerows(batch.rows())
        file.write(text.getvalue().encode())
    else:
        buffer = io.BytesIO()
        batch.write_csv(buffer, include_header=has_header)
        file.write(buffer.getbuffer())


def _write_xlsx(frame: pl.DataFrame, file: BinaryIO) -> None:
    from . import xlsx
    from .workbook_layout import build_layout

    xlsx.validate_shape(frame.height, frame.width)
    check_text_memory(frame, lambda dtype: dtype.is_nested(), _XLSX_TEXT_COPY_COUNT)
    xlsx.write_xlsx(build_layout(frame), file)


def _write_json(frame: pl.DataFrame, file: BinaryIO) -> None:
    frame = pl.DataFrame([_clip_infinities(column) for column in frame])
    if is_single_batch(frame):
        # The loop below would write the same bytes, but its buffer is slower.
        frame.write_json(cast(io.IOBase, file))
        return
    file.write(b"[")
    for batch_index, batch in enumerate(iter_batches(frame)):
        if batch_index > 0:
            file.write(b",")
        buffer = io.BytesIO()
        batch.write_json(buffer)
        # Without the brackets of the batch's own array.
        file.write(buffer.getbuffer()[1:-1])
    file.write(b"]")


def _clip_infinities(column: pl.Series) -> pl.Series:
    """JSON has no infinity. The largest float is distinct from null, sorts alike, and every parser accepts it."""
    if not column.dtype.is_float():
        return column
    values = column.cast(pl.Float64).to_numpy()
    if not np.isinf(values).any():
        return column
    return pl.Series(column.name, values.clip(-sys.float_info.max, sys.float_info.max), nan_to_null=True)
