"""The separator is inferred from the first lines, unless it is explicit."""

import pytest

import fastfca as ff
from fastfca.ingest.infer.dialect import infer_dialect
from fastfca.parsers.delimited import DelimitedTable

SEPARATORS = {
    "comma": ("a,b\nc,d\n", ","),
    "tab": ("a\tb, c\nd\te, f\n", "\t"),
    "double colon": ("1::2::5\n1::3::4\n", "::"),
    "bar": ("a|b\nc|d\n", "|"),
    "semicolon with decimal commas": ("a;1,5\nb;2,5\n", ";"),
    "spaces": ("1 2 3\n4\n", " "),
    "spaces with decimal commas": ("user item rating\nu p 4,5\nu q 3,5\n", " "),
    "ragged lines": ("whole milk\ntea,jam\ntea,jam,green tea\n", ","),
    "constant width": ("a;b,c\na;b;c,d\na;b;c;d,e\n", ","),
    "separator inside quotes": ('"a;b",c\n"d;e",f\n', ","),
    "carriage returns": ("a;1,5\rb;2\rc;3\r", ";"),
    "one column": ("a\nb\n", ","),
    "empty file": ("", ","),
    "sep line": ("sep=^\na,b^c\n", "^"),
    "quoted and padded sep line": ('"SEP=;",,\r\na,b\n', ";"),
}


@pytest.mark.parametrize(("text", "expected"), SEPARATORS.values(), ids=SEPARATORS)
def test_separator_is_inferred(text, expected):
    assert infer_dialect(text.encode(), None, True).separator == expected


def test_spaces_do_not_separate_unless_allowed():
    assert infer_dialect(b"a b\nc d\n", None, False).separator == ","


def test_explicit_separator_overrides_a_sep_line():
    assert infer_dialect(b"sep=;\na;b\n", "|", True).separator == "|"


@pytest.mark.parametrize("separator", ["", "x", '"', "\n", ".", "-", 5], ids=repr)
def test_invalid_separator_is_rejected(separator):
    with pytest.raises(ff.InputError) as error:
        infer_dialect(b"a,b\n", separator, True)
    assert error.value.parameter == "separator"


PREAMBLES = {
    "sep line": (b"sep=;\ra;b\r", 2),
    "code fence": (b"```csv\na;b\n```\n", 2),
    "both": (b"```\r\nsep=;\r\na;b\r\n```", 3),
}


@pytest.mark.parametrize(("content", "line_number"), PREAMBLES.values(), ids=PREAMBLES)
def test_preamble_is_skipped_but_counts_in_line_numbers(content, line_number):
    table = DelimitedTable("input", content, infer_dialect(content, None, True))
    assert table.head == [["a", "b"]]
    assert table.locate(0) == f"input, line {line_number}"
