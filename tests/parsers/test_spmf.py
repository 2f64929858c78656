"""SPMF's files are identified by positive evidence, and parsed."""

import pytest

import fastfca as ff
from fastfca.parsers.spmf import is_spmf, is_spmf_sequences, parse_spmf

ITEM_NAME_LINES = "".join(f"@ITEM={item}=name {item}\n" for item in range(3000))

#: Each has the baskets 1 2 and 3. The second element is their values.
SPMF_FILES = {
    "utility": ("1 2:7:3 4\n3:5:5\n", [3, 4, 5]),
    "decimal and negative values": ("1 2: 1.5 :3.5 -2\r\n3:5:5 \r\n", [3.5, -2, 5]),
    "timed utility": ("1 2:7:3 4:10\n3:5:5:11", [3, 4, 5]),
    "utility like a time of day": ("1 2:30:10 20\n3:15:15\n", [10, 20, 15]),
    "utility with comments": ('% a:b "c"\n1 2:7:3 4\n\n # d|e\n3:5:5\n', [3, 4, 5]),
    "timed": ("1 2|10\n3|11\n", None),
    "metadata": ("@CONVERTED_FROM_TEXT\n1 2\n3\n", None),
    "3,000 item names": (f"{ITEM_NAME_LINES}1 2\n3\n", None),
    "comment between lines": ("1 2 \r% note\r3\r", None),
    "comment at the end": ("1 2\n  \n3\n# note", None),
}


@pytest.mark.parametrize("text", [text for text, _ in SPMF_FILES.values()], ids=SPMF_FILES)
def test_spmf_file_is_identified(text):
    assert is_spmf(text.encode())


@pytest.mark.parametrize(("text", "expected_values"), SPMF_FILES.values(), ids=SPMF_FILES)
def test_spmf_file_is_parsed(backend, text, expected_values):
    file = parse_spmf(text.encode(), "input")
    assert file.row_lengths.tolist() == [2, 1]
    assert file.items.to_list() == [1, 2, 3]
    assert (None if file.values is None else file.values.tolist()) == expected_values


OTHER_FILES = {
    "empty": "",
    "only comments": "# a\n",
    "integers without a comment": "1 2\n3\n",
    "double colons": "1::2::5\n",
    "time of day in a cell": "1,2,12:30:45\n",
    "time of day between spaces": "1 12:30:45 5\n2 08:26:00 4\n",
    "two columns between bars": "1|10\n2|11\n",
    "words after a comment": "# baskets\ntea jam\n",
    "tabs after a comment": "# edges\n1\t2\n",
    "marker inside a line": "1 2\n" * 30 + "3 a#b\n",
}


@pytest.mark.parametrize("text", OTHER_FILES.values(), ids=OTHER_FILES)
def test_other_file_is_not_spmf(text):
    assert not is_spmf(text.encode())


SEQUENCE_CASES = {
    "sequences": ("@ITEM=1=a\n1 -1 2 3 -1 -2\n2 -1 -2 \n", True),
    "utility sequences": ("1[5] -1 -2 SUtility:5\n", True),
    "negative ratings": ("1 -1 -2\n2 1 -1\n", False),
    "empty": ("", False),
}


@pytest.mark.parametrize(("text", "expected"), SEQUENCE_CASES.values(), ids=SEQUENCE_CASES)
def test_sequence_file_is_identified(text, expected):
    assert is_spmf_sequences(text.encode()) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [(b"1\t2\n", [1, 2]), (b"1 007\n", ["1", "007"]), (b"", [])],
    ids=["integers", "text", "empty"],
)
def test_plain_file_without_comments_is_parsed(text, expected):
    assert parse_spmf(text, "input").items.to_list() == expected


def test_item_names_are_labels():
    assert parse_spmf("@ITEM=1=café \r\n@ITEM=2=a=b\n1 2\n".encode(), "input").labels == {"1": "café", "2": "a=b"}


def test_location_counts_comments_and_blank_lines():
    assert parse_spmf(b"@a\r\n1\r\n \r\n# b\r\n2\r\n", "input").locate(1) == "input, line 5"


INVALID_LINES = {
    "too few values": ("1 2:3:3", "expected items:total:values, with one value for each item"),
    "missing field": ("1 2:3", "expected items:total:values"),
    "additional field": ("1:3:3:9", "expected items:total:values"),
    "no values": ("1:0:", "expected items:total:values"),
    "no items": (" :0:1", "expected items:total:values"),
    "text value": ("1 2:3:1 x", "the value 'x' is not a number"),
    "infinite value": ("1:3:inf", "the value 'inf' is not a number"),
    "quote": ('"1:3:3', "a line of an SPMF file cannot have a double quote"),
}


@pytest.mark.parametrize(("line", "problem"), INVALID_LINES.values(), ids=INVALID_LINES)
@pytest.mark.parametrize("later_lines", ["", "3:4:4\n"], ids=["last line", "inner line"])
def test_invalid_line_is_rejected_with_its_number(line, problem, later_lines):
    with pytest.raises(ff.InputError, match=f"input, line 3: {problem}"):
        parse_spmf(f"1 2:3:1 2\n# note\n{line}\n{later_lines}".encode(), "input")


def test_file_beyond_the_memory_budget_is_rejected():
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError):
        parse_spmf(b"1:2:2\n" * 400_000, "input")
