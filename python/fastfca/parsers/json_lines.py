"""A JSON Lines file, with one object on each line. pyarrow reads it, because polars hangs in a forked child.

pyarrow gives a key one type in each call, and allocates a cell for every key in every row. So it is called on blocks of
lines, which bounds that allocation; and a block that it rejects is halved, down to the line at fault.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from ..backend.job import start_job
from ..backend.progress import track_progress
from ..errors import InputError
from ..messages import format_value
from ..tables.typed_table import SAMPLE_ROW_COUNT, ColumnType, TypedTable
from .arrow_columns import check_decoded_size, classify_arrow_type, convert_columns, copy_to_arrow_buffer
from .byte_stream import locate_byte, to_utf8

# This holds a few thousand lines at most, so its cells fit in memory even if each line has a key of its own.
_BLOCK_BYTES = 1 << 16
# With a second block waiting for each thread, none is idle while the caller takes a result.
_BLOCKS_PER_THREAD = 2
# The Python and Arrow objects of one key in one block.
_CHUNK_OVERHEAD_BYTES = 1024
# A value in a full column, whether or not its line has the key.
_CELL_BYTES = 16
# This holds every signed and unsigned 64-bit integer.
_LONG_INTEGER_TYPE = pa.decimal128(20, 0)
_LONG_INTEGER = re.compile(rb"[\s:,\[]\d{19,20}[\s,\]}]")
_RECORD = re.compile(rb"\S[^\r\n]*")
_ERROR_AFFIXES = re.compile(r"^JSON parse error: | in row \d+$")


@dataclass
class _Column:
    """The values of one key."""

    key: str
    arrow_type: pa.DataType = field(default_factory=pa.null)
    #: The values in each block that has any, by the block's first row.
    chunks: dict[int, pa.Array] = field(default_factory=dict)
    #: Why the column cannot be read in full, if so.
    problem: str | None = None

    def append(self, first_row: int, values: pa.Array) -> int:
        """Add the values of a block, and return the bytes that are kept."""
        if self.problem is not None or pa.types.is_null(values.type):
            return 0
        common_type = _unify_types(self.arrow_type, values.type)
        if common_type is None:
            self.problem = "both lists and single values"
        else:
            self.arrow_type = common_type
            self.chunks[first_row] = values
        if _has_objects(values.type):
            self.problem = "nested objects"
        return int(values.nbytes) + _CHUNK_OVERHEAD_BYTES

    def concatenate(self, row_count: int) -> pa.ChunkedArray:
        """Return the first `row_count` values, with null where a line lacks the key."""
        arrays = []
        next_row = 0
        for first_row, values in self.chunks.items():
            if first_row >= row_count:
                break
            if first_row > next_row:
                arrays.append(pa.nulls(first_row - next_row, self.arrow_type))
            # An integer among floats may be rounded, as pyarrow rounds it within a block.
            arrays.append(values[: row_count - first_row].cast(self.arrow_type, safe=False))
            next_row = first_row + len(arrays[-1])
        arrays.append(pa.nulls(row_count - next_row, self.arrow_type))
        return pa.chunked_array([pa.concat_arrays(arrays)])


class JsonLinesTable(TypedTable):
    format = "JSON Lines"
    names_from_text = True

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self._utf8 = to_utf8(content, None, name)
        self._row_count = 0
        self._decoded_bytes = 0
        columns: dict[str, _Column] = {}
        for block in self._parse_blocks():
            for key, values in zip(block.column_names, block.columns, strict=True):
                if key not in columns:
                    columns[key] = _Column(key)
                self._decoded_bytes += columns[key].append(self._row_count, values.combine_chunks())
            self._row_count += block.num_rows
            check_decoded_size(self._decoded_bytes, name)
        self._columns = list(columns.values())
        self.names = list(columns)
        self.column_count = len(columns)

    def get_column_type(self, index: int) -> ColumnType:
        return classify_arrow_type(self._columns[index].arrow_type)

    def read_sample(self, index: int) -> pl.Series:
        row_count = min(self._row_count, SAMPLE_ROW_COUNT)
        return convert_columns([self._columns[index].concatenate(row_count)])[0]

    def read_columns(self, indices: Sequence[int]) -> list[pl.Series]:
        columns = [self._columns[index] for index in indices]
        for column in columns:
            if column.problem is not None:
                problem = f"the field {format_value(column.key)} holds {column.problem}"
                raise InputError(problem, location=self.name, hint="Flatten it, or choose other fields")
        check_decoded_size(_CELL_BYTES * self._row_count * len(columns), self.name)
        return convert_columns([column.concatenate(self._row_count) for column in columns])

    def locate(self, row_index: int) -> str:
        record = next(islice(_RECORD.finditer(self._utf8), row_index, None), None)
        return locate_byte(self._utf8, record.start() if record else len(self._utf8), self.name)

    def _parse_blocks(self) -> Iterator[pa.Table]:
        """Yield the tables in order. pyarrow releases the GIL, so a few blocks ahead are parsed on other threads."""
        with start_job(f"Reading {self.name}") as job, ThreadPoolExecutor(job.thread_count) as pool:
            lookahead_count = _BLOCKS_PER_THREAD * job.thread_count
            block_ranges = list(self._iter_block_ranges())
            parsed_blocks = pool.map(self._parse_block, block_ranges, buffersize=lookahead_count)
            for tables in track_progress(parsed_blocks, "Reading", len(block_ranges)):
                yield from tables

    def _iter_block_ranges(self) -> Iterator[tuple[int, int]]:
        start = 0
        while start < len(self._utf8):
            stop = self._utf8.find(b"\n", start + _BLOCK_BYTES) + 1 or len(self._utf8)
            yield start, stop
            start = stop

    def _parse_block(self, block_range: tuple[int, int]) -> list[pa.Table]:
        return list(self._parse_range(*block_range))

    def _parse_range(self, start: int, stop: int) -> Iterator[pa.Table]:
        lines = self._utf8[start:stop]
        if lines.isspace():
            return
        try:
            tables: Iterable[pa.Table] = [_parse_lines(lines)]
        except pa.ArrowInvalid as error:
            middle = _find_middle_line(lines)
            if middle == 0:
                reason = _ERROR_AFFIXES.sub("", str(error))
                problem = f"cannot read {format_value(lines.decode().strip())} as a JSON object ({reason})"
                hint = "Write null for a missing value" if b"NaN" in lines else None
                raise InputError(problem, location=locate_byte(self._utf8, start, self.name), hint=hint) from None
            tables = chain(self._parse_range(start, start + middle), self._parse_range(start + middle, stop))
        yield from tables


def _find_middle_line(lines: bytes) -> int:
    """Return the start of a line near the middle, or 0 if there is only one line."""
    middle = len(lines) // 2
    line_break = lines.find(b"\n", middle, -1)
    if line_break < 0:
        line_break = lines.rfind(b"\n", 0, middle)
    return line_break + 1


def _parse_lines(lines: bytes) -> pa.Table:
    """Parse again, with explicit types, if pyarrow's inference has changed any value."""
    buffer = copy_to_arrow_buffer(lines)
    table = _read_json(buffer, schema=None)
    exact_types = [_choose_exact_type(column, lines) for column in table.columns]
    if exact_types == table.schema.types:
        return table
    return _read_json(buffer, pa.schema(zip(table.column_names, exact_types, strict=True)))


def _read_json(buffer: pa.Buffer, schema: pa.Schema | None) -> pa.Table:
    read_options = pa.json.ReadOptions(use_threads=False, block_size=buffer.size + 1)
    return pa.json.read_json(pa.BufferReader(buffer), read_options, pa.json.ParseOptions(explicit_schema=schema))


def _choose_exact_type(column: pa.ChunkedArray, lines: bytes) -> pa.DataType:
    """pyarrow reads text that looks like a date as a timestamp, and an integer from 2**63 as a float."""
    if pa.types.is_list(column.type):
        return pa.list_(_choose_exact_type(pc.list_flatten(column), lines))
    if pa.types.is_timestamp(column.type):
        return pa.string()
    if pa.types.is_floating(column.type) and 2**63 <= (pc.max(column).as_py() or 0) <= 2**64:
        # A number that is written as a float may be a rounded id, and must not pass for an exact one.
        return _LONG_INTEGER_TYPE if _LONG_INTEGER.search(lines) else column.type
    return column.type


def _has_objects(arrow_type: pa.DataType) -> bool:
    if pa.types.is_list(arrow_type):
        return _has_objects(arrow_type.value_type)
    return bool(pa.types.is_struct(arrow_type))


def _unify_types(first: pa.DataType, second: pa.DataType) -> pa.DataType | None:
    """Return a type that holds the values of both, or None. Single values of different types become text."""
    if first == second or pa.types.is_null(second):
        return first
    if pa.types.is_null(first):
        return second
    if pa.types.is_list(first) and pa.types.is_list(second):
        value_type = _unify_types(first.value_type, second.value_type)
        return None if value_type is None else pa.list_(value_type)
    if pa.types.is_nested(first) or pa.types.is_nested(second):
        return None
    types = {first, second}
    if types == {pa.int64(), _LONG_INTEGER_TYPE}:
        return _LONG_INTEGER_TYPE
    return pa.float64() if types <= {pa.int64(), pa.float64(), _LONG_INTEGER_TYPE} else pa.string()
