"""Decoding fields of a Parquet file within the memory budget.

The metadata gives the size of everything but repeated text. A dictionary that may expand beyond the budget is therefore
read encoded, and measured first. Text that pyarrow cannot leave encoded is read in batches that fit in the worst case.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import system
from ..tables.typed_table import SAMPLE_ROW_COUNT
from .arrow_columns import check_decoded_size, copy_to_arrow_buffer, get_decoded_size_limit, is_list_type

# The bytes that a value of each physical type takes. A flag becomes an index, and a string has a view beside its text.
_VALUE_BYTES = {"BOOLEAN": 4, "INT32": 4, "INT64": 8, "INT96": 12, "FLOAT": 4, "DOUBLE": 8, "BYTE_ARRAY": 16}
# A short fixed-length value may be a decimal256, which is converted through a Python object.
_MIN_FIXED_LENGTH_BYTES = 64
# The definition and repetition levels of a value in a list.
_LEVEL_BYTES = 4
_TEXT_TYPES = frozenset(
    {pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view()}
)
_DICTIONARY_ENCODINGS = frozenset({"PLAIN_DICTIONARY", "RLE_DICTIONARY"})
# pyarrow cannot read these as a dictionary.
_DELTA_ENCODINGS = frozenset({"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"})
# Samples are decoded together up to this size of pages, which takes about 10 ms to decompress.
_MAX_SHARED_SAMPLE_BYTES = 1 << 23


class _Leaf(NamedTuple):
    """The metadata of a physical column, in the row groups that are read."""

    column_index: int
    #: The decoded size, in which a repeated string counts once.
    decoded_bytes: int
    #: The uncompressed size of the largest chunk, which no string exceeds.
    max_chunk_bytes: int
    has_text_dictionary: bool
    #: Whether pyarrow expands its repeated text while it reads.
    is_expanded: bool


class ParquetDecoder:
    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self._buffer = copy_to_arrow_buffer(content)
        file = pq.ParquetFile(pa.BufferReader(self._buffer), pre_buffer=True)
        _validate_chunk_metadata(file)
        self._metadata = file.metadata
        self._row_groups = [self._metadata.row_group(index) for index in range(self._metadata.num_row_groups)]
        self.row_count: int = sum(row_group.num_rows for row_group in self._row_groups)
        self.schema = file.schema_arrow
        self.types: list[pa.DataType] = self.schema.types
        self._leaf_ranges = []
        start = 0
        for field_type in self.types:
            stop = start + _count_leaves(field_type)
            self._leaf_ranges.append(range(start, stop))
            start = stop

    def select_similar_fields(self, field: int, exclude: Container[int]) -> list[int]:
        """Return `field`, and the following small fields of its type, whose samples one call can decode."""
        fields: list[int] = []
        total_bytes = 0
        for other in range(field, len(self.types)):
            if other in exclude or self.types[other] != self.types[field]:
                continue
            total_bytes += sum(leaf.max_chunk_bytes for leaf in self._describe_leaves([other], SAMPLE_ROW_COUNT))
            if fields and total_bytes > _MAX_SHARED_SAMPLE_BYTES:
                break
            fields.append(other)
        return fields

    def decode(self, fields: list[int], row_count: int) -> list[pa.ChunkedArray]:
        """Return the first `row_count` rows of `fields`, which must be ascending."""
        leaves = self._describe_leaves(fields, row_count)
        total_bytes = sum(leaf.decoded_bytes for leaf in leaves)
        check_decoded_size(total_bytes, self._name)
        types = [self.types[field] for field in fields]
        chunks: list[list[pa.Array]] = [[] for _ in fields]
        decoded_row_count = 0
        for batch in self._read_batches(leaves, row_count):
            arrays = batch.slice(0, row_count - decoded_row_count).columns
            for array, field_chunks in zip(arrays, chunks, strict=True):
                array.validate(full=True)
                total_bytes += _count_text_bytes(array)
                field_chunks.append(array)
            check_decoded_size(total_bytes, self._name)
            decoded_row_count += len(arrays[0])
            if decoded_row_count == row_count:
                break
        if decoded_row_count != min(row_count, self.row_count):
            raise ValueError(f"found {decoded_row_count:,} of {self.row_count:,} rows")
        return list(map(_expand_dictionaries, chunks, types, strict=True))

    def _read_batches(self, leaves: list[_Leaf], row_count: int) -> Iterator[pa.RecordBatch]:
        batch_size = max(row_count, 1)
        encoded_leaves = [leaf for leaf in leaves if leaf.has_text_dictionary]
        is_sample = row_count <= SAMPLE_ROW_COUNT
        if any(leaf.is_expanded for leaf in leaves):
            max_row_bytes = sum(leaf.max_chunk_bytes for leaf in leaves if leaf.is_expanded or leaf.has_text_dictionary)
            batch_size = min(batch_size, max(get_decoded_size_limit() // max(max_row_bytes, 1), 1))
            # Each batch would hold a copy of every dictionary.
            encoded_leaves = []
        elif not is_sample:
            encoded_leaves = self._select_encoded_leaves(leaves)
        reader = self._open_reader(encoded_leaves)
        column_indices = [leaf.column_index for leaf in leaves]
        use_threads = not is_sample and not system.is_polars_fork_unsafe()
        # A batch cannot span row groups, which have separate dictionaries.
        for index in self._select_row_groups(row_count):
            yield from reader.iter_batches(batch_size, [index], column_indices, use_threads)

    def _open_reader(self, encoded_leaves: list[_Leaf]) -> pq.ParquetReader:
        """Unlike a `ParquetFile`, its reader selects columns by index, so their names may repeat."""
        dictionary_columns = [leaf.column_index for leaf in encoded_leaves]
        source = pa.BufferReader(self._buffer)
        file = pq.ParquetFile(source, metadata=self._metadata, read_dictionary=dictionary_columns, pre_buffer=False)
        return file.reader

    def _select_encoded_leaves(self, leaves: list[_Leaf]) -> list[_Leaf]:
        """Return the leaves to read as dictionaries, which is 4 times slower where most strings are distinct."""
        encoded_leaves = [leaf for leaf in leaves if leaf.has_text_dictionary]
        reader = self._open_reader(encoded_leaves)
        free_bytes = get_decoded_size_limit() - sum(leaf.decoded_bytes for leaf in leaves)
        selected_leaves = []
        for leaf in encoded_leaves:
            max_text_bytes = self._bound_text_bytes(reader, leaf)
            if max_text_bytes is not None and max_text_bytes <= free_bytes:
                free_bytes -= max_text_bytes
            else:
                selected_leaves.append(leaf)
        return selected_leaves

    def _bound_text_bytes(self, reader: pq.ParquetReader, leaf: _Leaf) -> int | None:
        """Return an upper bound on a column's text, or None if the first rows do not load its dictionaries."""
        total_bytes = 0
        for index, row_group in enumerate(self._row_groups):
            batch = next(reader.iter_batches(1, [index], [leaf.column_index], use_threads=False), None)
            if batch is None or not pa.types.is_dictionary(batch[0].type) or len(batch[0].dictionary) == 0:
                return None
            max_length = pc.max(pc.binary_length(batch[0].dictionary)).as_py()
            total_bytes += max_length * row_group.num_rows + row_group.column(leaf.column_index).total_uncompressed_size
        return total_bytes

    def _select_row_groups(self, row_count: int) -> Iterator[int]:
        """Yield the row groups that hold the first `row_count` rows."""
        for index, row_group in enumerate(self._row_groups):
            if row_count <= 0:
                return
            yield index
            row_count -= row_group.num_rows

    def _describe_leaves(self, fields: list[int], row_count: int) -> list[_Leaf]:
        row_groups = [self._row_groups[index] for index in self._select_row_groups(row_count)]
        leaves = []
        for field in fields:
            is_extension = isinstance(self.types[field], pa.BaseExtensionType)
            for column_index in self._leaf_ranges[field]:
                column = self._metadata.schema.column(column_index)
                chunks = [row_group.column(column_index) for row_group in row_groups]
                value_bytes = _VALUE_BYTES.get(column.physical_type) or max(column.length, _MIN_FIXED_LENGTH_BYTES)
                value_count = sum(chunk.num_values for chunk in chunks)
                if column.max_repetition_level:
                    decoded_bytes = (value_bytes + _LEVEL_BYTES) * value_count
                else:
                    decoded_bytes = value_bytes * min(value_count, row_count)
                max_chunk_bytes = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
                encodings = set()
                if column.physical_type == "BYTE_ARRAY":
                    # The text is counted batch by batch, so room is needed for one more chunk.
                    decoded_bytes += max_chunk_bytes
                    encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
                has_dictionary = not encodings.isdisjoint(_DICTIONARY_ENCODINGS)
                is_expanded = not encodings.isdisjoint(_DELTA_ENCODINGS) or (has_dictionary and is_extension)
                leaves.append(_Leaf(column_index, decoded_bytes, max_chunk_bytes, has_dictionary, is_expanded))
        return leaves


def _validate_chunk_metadata(file: pq.ParquetFile) -> None:
    """Raise for damaged chunk metadata, on which `RowGroupMetaData.column` would abort the process.

    Pre-buffering parses the metadata of every chunk, and a batch size of 0 decodes nothing.
    """
    next(file.reader.iter_batches(0, range(file.num_row_groups), use_threads=False), None)


def _count_leaves(arrow_type: pa.DataType) -> int:
    if isinstance(arrow_type, pa.BaseExtensionType):
        return _count_leaves(arrow_type.storage_type)
    child_counts = [_count_leaves(arrow_type.field(index).type) for index in range(arrow_type.num_fields)]
    return sum(child_counts) or 1


def _count_text_bytes(array: pa.Array) -> int:
    """Return the total length of the strings in an array, as if no dictionary were used."""
    arrow_type = array.type
    if isinstance(arrow_type, pa.BaseExtensionType):
        return _count_text_bytes(array.storage)
    if is_list_type(arrow_type) or pa.types.is_map(arrow_type):
        return _count_text_bytes(array.values)
    if pa.types.is_struct(arrow_type):
        return sum(map(_count_text_bytes, array.flatten()))
    if pa.types.is_dictionary(arrow_type) and arrow_type.value_type in _TEXT_TYPES:
        lengths = pc.binary_length(array.dictionary).take(array.indices)
        return int(pc.sum(lengths, min_count=0).as_py())
    return array.nbytes if arrow_type in _TEXT_TYPES else 0


def _expand_dictionaries(chunks: list[pa.Array], field_type: pa.DataType) -> pa.ChunkedArray:
    """Join the chunks, and expand a dictionary unless it is the field's own type."""
    if not chunks:
        return pa.chunked_array([], field_type)
    column = pa.chunked_array(chunks)
    return column if column.type == field_type else column.cast(_get_expanded_type(column.type))


def _get_expanded_type(arrow_type: pa.DataType) -> pa.DataType:
    if is_list_type(arrow_type):
        return pa.large_list(_get_expanded_type(arrow_type.value_type))
    if pa.types.is_dictionary(arrow_type):
        # The text of one row group can exceed the 2 GB that 32-bit offsets address.
        return pa.large_string() if arrow_type.value_type == pa.string() else arrow_type.value_type
    return arrow_type
