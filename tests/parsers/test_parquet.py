"""Reading Parquet as a typed table."""

import io
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastfca as ff
from fastfca.parsers.parquet import ParquetTable
from fastfca.parsers.parquet_decoder import ParquetDecoder
from fastfca.tables.typed_table import SAMPLE_ROW_COUNT

MEMORY_BUDGET = 20_000_000
RATINGS = pd.DataFrame({"user": [7, 7, 9], "item": ["Dune", "Fargo", "Dune"], "rating": [5.0, 3.0, 4.0]})


def encode_table(columns, **options):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **options)
    return stream.getvalue()


def make_table(columns, **options):
    return ParquetTable(encode_table(columns, **options), "a.parquet")


def read_values(table, indices):
    return [column.to_list() for column in table.read_columns(indices)]


COLUMNS = {
    "boolean": (pa.array([True, None, False]), "boolean"),
    "integer": (pa.array([2**62 + 1, None, 1]), "number"),
    "decimal256": (pa.array([Decimal(2**62 + 1), None, Decimal(1)], pa.decimal256(50, 0)), "number"),
    "date": (pa.array([date(2024, 1, 2), None, date(2024, 1, 3)]), "datetime"),
    "string": (pa.array(["tea", None, "jam"]), "other"),
    "large string": (pa.array(["tea", None, "jam"], pa.large_string()), "other"),
    "string view": (pa.array(["tea", None, "jam"], pa.string_view()), "other"),
    "dictionary": (pa.array(["tea", None, "jam"]).dictionary_encode(), "other"),
    "null": (pa.nulls(3), "other"),
    "struct": (pa.array([{"a": "x", "b": 1}, None, {"a": "y", "b": 2}]), "other"),
    "list of strings": (pa.array([["tea", "jam"], None, []]), "list"),
    "large list": (pa.array([["tea"], None, ["jam"]], pa.large_list(pa.large_string())), "list"),
    "fixed-size list": (pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int8(), 2)), "list"),
}


@pytest.mark.parametrize(("array", "column_type"), COLUMNS.values(), ids=COLUMNS)
def test_column_type_comes_from_the_schema(array, column_type):
    assert make_table({"a": array}).get_column_type(0) == column_type


@pytest.mark.parametrize("row_group_size", [2, 3], ids=["two row groups", "one row group"])
@pytest.mark.parametrize("array", [array for array, _ in COLUMNS.values()], ids=COLUMNS)
def test_values_are_preserved(array, row_group_size):
    table = make_table({"a": array, "b": [1, 2, 3]}, row_group_size=row_group_size)
    assert read_values(table, [1, 0]) == [[1, 2, 3], array.to_pylist()]


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_text_is_read_in_each_encoding(encoding):
    table = make_table({"a": ["x", "y"], "b": ["z", "z"]}, use_dictionary=["b"], column_encoding={"a": encoding})
    assert read_values(table, [0, 1]) == [["x", "y"], ["z", "z"]]


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (pa.array([[Decimal(7)]], pa.list_(pa.decimal256(50, 0))), ["7"]),
        (pa.array([{"b": Decimal(7)}], pa.struct({"b": pa.decimal256(50, 0)})), {"b": "7"}),
    ],
    ids=["list", "struct"],
)
def test_nested_decimal256_is_text(array, expected):
    assert read_values(make_table({"a": array}), [0]) == [[expected]]


def test_columns_with_one_name_are_read_by_position():
    table = make_table(pa.table([[1], [2]], names=["a", "a"]))
    assert read_values(table, [1]) == [[2]]


def test_file_without_rows_has_empty_columns():
    table = make_table({"a": pa.array([], pa.string())})
    assert read_values(table, [0]) == [[]]


@pytest.mark.parametrize("row_group_size", [70, 1000], ids=["short row groups", "one row group"])
def test_sample_is_the_first_rows(row_group_size):
    values = [f"u{index}" for index in range(1000)]
    assert (
        make_table({"a": values}, row_group_size=row_group_size).read_sample(0).to_list() == values[:SAMPLE_ROW_COUNT]
    )


@pytest.fixture
def decoded_fields(monkeypatch):
    """The fields of each call that decodes."""
    calls = []
    decode = ParquetDecoder.decode

    def record_call(decoder, fields, row_count):
        calls.append(fields)
        return decode(decoder, fields, row_count)

    monkeypatch.setattr(ParquetDecoder, "decode", record_call)
    return calls


def test_unused_column_is_not_decoded(decoded_fields):
    table = make_table({"a": [1, 2, 3], "b": COLUMNS["decimal256"][0]})
    table.read_sample(0)
    table.read_columns([0])
    assert decoded_fields == [[0], [0]]


def test_samples_of_a_one_hot_file_are_decoded_together(decoded_fields):
    table = make_table({f"item{index}": [True, False] for index in range(400)})
    for index in range(table.column_count):
        table.read_sample(index)
    assert len(decoded_fields) == 1


FRAMES = {
    "default index": (RATINGS, ["user", "item", "rating"], 0),
    "named index": (RATINGS.set_index("item"), ["item", "user", "rating"], 1),
    "two levels": (RATINGS.set_index(["item", "user"]), ["item", "user", "rating"], 2),
    "unnamed index": (RATINGS.set_axis([9, 3, 5]), ["", "user", "item", "rating"], 1),
    "named range": (RATINGS.rename_axis("row"), ["row", "user", "item", "rating"], 1),
    "index that repeats a column": (RATINGS.set_index("item", drop=False), ["user", "item", "rating"], 0),
    "pivot table": (RATINGS.pivot_table(index="user", columns="item"), ["user", "Dune", "Fargo"], 1),
}


@pytest.mark.parametrize(("frame", "names", "index_column_count"), FRAMES.values(), ids=FRAMES)
def test_pandas_index_comes_first(frame, names, index_column_count):
    table = ParquetTable(frame.to_parquet(), "a.parquet")
    assert (table.names, table.index_column_count) == (names, index_column_count)


def test_named_range_index_has_its_values():
    frame = RATINGS.set_axis(pd.RangeIndex(10, 16, 2, name="row"))
    assert read_values(ParquetTable(frame.to_parquet(), "a.parquet"), [0, 1]) == [[10, 12, 14], [7, 7, 9]]


def repeat_string(row_count, length):
    return pa.DictionaryArray.from_arrays(np.zeros(row_count, np.int32), ["x" * length])


LARGE_COLUMNS = {
    "dictionary": lambda: (repeat_string(5000, 4000), {}),
    "dictionary pages": lambda: (repeat_string(5000, 4000), {"store_schema": False}),
    "long string after a null and a short one": lambda: (
        pa.DictionaryArray.from_arrays(pa.array([None, 0] + [1] * 4998), ["x", "y" * 4000]),
        {"store_schema": False},
    ),
    "plain pages": lambda: (repeat_string(5000, 4000).cast(pa.string()), {"use_dictionary": False}),
    "shared prefixes": lambda: (
        repeat_string(5000, 4000).cast(pa.string()),
        {"use_dictionary": False, "column_encoding": {"large": "DELTA_BYTE_ARRAY"}},
    ),
    "list of strings": lambda: (pa.ListArray.from_arrays(np.arange(5001), repeat_string(5000, 4000)), {}),
    "list of integers": lambda: (pa.FixedSizeListArray.from_arrays(np.zeros(5000 * 400, np.int8), 400), {}),
}


@pytest.fixture(params=LARGE_COLUMNS)
def table_with_large_column(request):
    array, options = LARGE_COLUMNS[request.param]()
    return make_table({"small": np.arange(len(array)), "large": array}, compression="zstd", **options)


def test_used_column_that_exceeds_the_budget_raises_limit_error(table_with_large_column):
    with ff.config(memory=MEMORY_BUDGET), pytest.raises(ff.LimitError, match="when decoded"):
        table_with_large_column.read_columns([1])


def test_unused_column_is_not_charged_to_the_budget(table_with_large_column):
    with ff.config(memory=MEMORY_BUDGET):
        assert read_values(table_with_large_column, [0]) == [list(range(5000))]


@pytest.mark.parametrize("string_type", [pa.string(), pa.string_view()], ids=str)
def test_long_string_in_one_row_fits_the_budget(string_type):
    values = ["tea"] * 5000 + ["x" * 4000]
    with ff.config(memory=MEMORY_BUDGET):
        assert read_values(make_table({"a": pa.array(values, string_type)}), [0]) == [values]


def test_sample_that_exceeds_the_budget_raises_limit_error():
    table = make_table({"a": repeat_string(SAMPLE_ROW_COUNT, 100_000)}, store_schema=False)
    with ff.config(memory=MEMORY_BUDGET), pytest.raises(ff.LimitError, match="when decoded"):
        table.read_sample(0)


def test_truncated_file_is_rejected():
    with pytest.raises(ff.InputError, match="damaged or cut Parquet"):
        ParquetTable(RATINGS.to_parquet()[:-9], "a.parquet")


def test_corrupted_byte_raises_no_exception_other_than_fastfca_error():
    content = encode_table({"user": [7, 9], "items": [["tea"], []]}, store_schema=False)
    error_count = 0
    for index in range(len(content)):
        try:
            table = ParquetTable(content[:index] + b"\x7f" + content[index + 1 :], "a.parquet")
            table.read_columns(range(table.column_count))
        except ff.FastFCAError:
            error_count += 1
    assert error_count > 100
