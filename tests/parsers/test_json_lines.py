"""Reading JSON Lines as a typed table."""

import json

import pytest

import fastfca as ff
from fastfca.parsers.json_lines import JsonLinesTable
from fastfca.tables.typed_table import SAMPLE_ROW_COUNT

# Enough short lines for several blocks.
MANY_ROW_COUNT = 20_000


def make_table(records):
    return JsonLinesTable("\n".join(map(json.dumps, records)).encode(), "a.jsonl")


def read_values(table, key):
    (column,) = table.read_columns([table.names.index(key)])
    return column.to_list()


def test_columns_have_the_types_of_their_values():
    table = make_table([{"flag": True, "rating": 4.5, "user": "u", "items": [1], "style": {"size": 1}}])
    assert [table.get_column_type(index) for index in range(5)] == ["boolean", "number", "other", "list", "other"]


@pytest.mark.parametrize("row_count", [1, MANY_ROW_COUNT], ids=["same block", "later block"])
def test_key_of_a_later_line_is_a_column(row_count):
    table = make_table([{"a": 1}] * row_count + [{"b": "x"}] + [{"a": 1}] * row_count)
    assert read_values(table, "b") == [None] * row_count + ["x"] + [None] * row_count


VALUE_PAIRS = {
    "integer and float": ([5, 4.5], [5.0, 4.5]),
    "integer and text": ([7, "x"], ["7", "x"]),
    "null and integer": ([None, 2**62 + 1], [None, 2**62 + 1]),
    "unsigned 64-bit integer": ([1, 2**64 - 1], [1, 2**64 - 1]),
    "text that looks like a date": (["2024-01-02", "2024-01-02T10:00:00Z"], ["2024-01-02", "2024-01-02T10:00:00Z"]),
    "lists": ([[], ["tea", "2024-01-02"]], [[], ["tea", "2024-01-02"]]),
    "lists of integers and of text": ([[1], ["tea"]], [["1"], ["tea"]]),
    "lists of long integers": ([[1], [2**64 - 1]], [[1], [2**64 - 1]]),
}


@pytest.mark.parametrize("row_count", [1, MANY_ROW_COUNT], ids=["same block", "later block"])
@pytest.mark.parametrize(("values", "expected"), VALUE_PAIRS.values(), ids=VALUE_PAIRS)
def test_values_are_preserved(values, expected, row_count):
    table = make_table([{"a": values[0]}] * row_count + [{"a": values[1]}])
    assert read_values(table, "a") == [expected[0]] * row_count + [expected[1]]


def test_long_number_in_float_notation_stays_a_float():
    assert isinstance(read_values(make_table([{"a": 1.2345678901234567e19}]), "a")[0], float)


IRREGULAR_VALUES = {
    "nested objects": [{"size": 1}, {"size": "L", "tags": [1]}],
    "both lists and single values": [["tea"], "jam"],
}


@pytest.mark.parametrize("values", IRREGULAR_VALUES.values(), ids=IRREGULAR_VALUES)
def test_unused_irregular_field_is_tolerated(values):
    table = make_table([{"a": index, "b": value} for index, value in enumerate(values)])
    assert read_values(table, "a") == [0, 1]


def test_nested_field_has_a_sample():
    assert len(make_table([{"b": {"size": 1}}, {"b": 2}]).read_sample(0)) == 2


@pytest.mark.parametrize("problem", IRREGULAR_VALUES)
def test_used_irregular_field_is_rejected(problem):
    table = make_table([{"b": value} for value in IRREGULAR_VALUES[problem]])
    with pytest.raises(ff.InputError, match=f"'b' holds {problem}"):
        table.read_columns([0])


def test_sample_is_the_first_rows():
    table = make_table([{"a": index} for index in range(MANY_ROW_COUNT)])
    assert table.read_sample(0).to_list() == list(range(SAMPLE_ROW_COUNT))


def test_location_counts_blank_lines():
    table = JsonLinesTable(b'\xef\xbb\xbf\r\n{"a": 1}\r\n \r\n{"a": 2}\r\n', "a.jsonl")
    assert table.locate(1) == "a.jsonl, line 4"


@pytest.mark.parametrize("line", [b'{"a": ', b"[1]", b"null", b'{"a": NaN}', b'{"a": 1, "a": 2}', b"tea"], ids=repr)
def test_invalid_line_is_rejected_with_its_number(line):
    valid_lines = b'{"a": 1}\n\n' * MANY_ROW_COUNT
    with pytest.raises(ff.InputError) as raised:
        JsonLinesTable(valid_lines + line + b"\n" + valid_lines, "a.jsonl")
    assert raised.value.location == f"a.jsonl, line {2 * MANY_ROW_COUNT + 1}"


def test_distinct_key_on_each_line_raises_limit_error():
    records = [{f"key{index}": "x" * 60} for index in range(MANY_ROW_COUNT)]
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError, match="when decoded"):
        make_table(records)
