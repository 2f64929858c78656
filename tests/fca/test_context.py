"""Building a context from data in memory, and reading and writing context files."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import fastfca as ff
from tests.fca.helpers import get_object_intents

CROSS_TABLE = [[True, True, False], [False, True, False], [False, False, False]]
OBJECTS = ["tea", "1", "jam"]
ATTRIBUTES = ["shelf life", "1", "cold"]
OBJECT_INTENTS = {"tea": ["1", "shelf life"], "1": ["1"], "jam": []}
CXT = "B\n\n3\n3\n\ntea\n1\njam\nshelf life\n1\ncold\nXX.\n.X.\n...\n"
RATINGS = [("u", "p", 5), ("u", "q", 3), ("v", "q", 1)]


def assert_is_example_context(context):
    assert get_object_intents(context) == OBJECT_INTENTS
    assert context.objects == OBJECTS
    assert context.attributes == ATTRIBUTES


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(CROSS_TABLE, id="lists of booleans"),
        pytest.param([list("XX."), list(".X."), list("...")], id="lists of crosses"),
        pytest.param([[1, 1, None], [0, 1, np.nan], [0, 0, 0]], id="lists with missing values"),
        pytest.param(np.array(CROSS_TABLE, int), id="integer array"),
        pytest.param(sparse.csr_array(CROSS_TABLE), id="sparse array"),
    ],
)
def test_context_accepts_a_matrix_with_names(table):
    assert_is_example_context(ff.Context(table, OBJECTS, ATTRIBUTES))


def build_polars_cross_table():
    frame = pl.DataFrame(CROSS_TABLE, ATTRIBUTES, orient="row")
    return frame.insert_column(0, pl.Series("food", OBJECTS))


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(pd.DataFrame(CROSS_TABLE, OBJECTS, ATTRIBUTES), id="pandas"),
        pytest.param(build_polars_cross_table(), id="polars"),
        pytest.param(ff.Context(CROSS_TABLE, OBJECTS, ATTRIBUTES), id="Context"),
    ],
)
def test_context_takes_its_names_from_a_labelled_table(table):
    assert_is_example_context(ff.Context(table))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        pytest.param(OBJECT_INTENTS, OBJECT_INTENTS, id="mapping to lists"),
        pytest.param({"cat": {"fur": True, "flies": False}}, {"cat": ["fur"]}, id="mapping to flags"),
        pytest.param([[3, 4], [4]], {0: [3, 4], 1: [4]}, id="lists of items"),
        pytest.param(ff.Baskets([[3, 4], [4]]), {0: [3, 4], 1: [4]}, id="Baskets"),
    ],
)
def test_context_accepts_the_attributes_of_each_object(data, expected):
    assert get_object_intents(ff.Context(data)) == expected


def test_attributes_order_and_extend_the_names_in_lists():
    context = ff.Context({"tea": ["hot"], "cola": ["cold"]}, attributes=["hot", "sour", "cold"])
    assert context.attributes == ["hot", "sour", "cold"]
    assert get_object_intents(context) == {"tea": ["hot"], "cola": ["cold"]}
    assert ff.Context(context, attributes=["cold", "sour", "hot"]).intent("tea") == ["cold"]


def test_other_attributes_rename_the_names_in_lists():
    assert ff.Context([[3, 4], [4]], attributes=["p", "q"]).intent(1) == ["q"]


def test_path_is_rejected_with_the_name_of_the_reader():
    with pytest.raises(ff.InputError, match="read_context"):
        ff.Context("drinks.csv")


def test_context_from_ratings_has_a_cross_for_each_liked_item():
    assert get_object_intents(ff.Context(ff.Ratings(RATINGS))) == {"u": ["p"], "v": []}


def test_like_selects_the_ratings_that_become_crosses():
    assert get_object_intents(ff.Context(RATINGS, like=(1, 3))) == {"u": ["q"], "v": ["q"]}


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CXT, id="cxt"),
        pytest.param(CXT.replace("B\n\n", "B\nLarder\n"), id="cxt with a title"),
        pytest.param(CXT.replace("B\n\n", "B\n2024\n"), id="cxt with a numeric title"),
        pytest.param(CXT.replace("X", "x").replace("\n", "\r\n"), id="cxt with lower case and CRLF"),
        pytest.param(
            "\ufeff" + CXT.replace("\n\n", "\n").replace("\n", " \r").rstrip(),
            id="cxt with BOM, CR and no blank lines",
        ),
        pytest.param(",shelf life,1,cold\ntea,X,X,\n1,,x,\njam,,,\n", id="csv of crosses"),
        pytest.param(
            "Larder\n\nname;shelf life;1;cold\ntea;1;1;0\n1;0;1;0\n\njam;0;0;0\nTotal;1;2;0\n",
            id="csv with a title and totals",
        ),
    ],
)
def test_read_context_accepts_format_variants(write_file, text):
    assert_is_example_context(ff.read_context(write_file(text)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(CXT.replace(".X.", ".X"), "line 13: expected 3 marks", id="short row"),
        pytest.param(CXT.replace(".X.", ".?."), "line 13: expected 3 marks", id="invalid character"),
        pytest.param(CXT.replace("jam\n", ""), "take 9 lines of names and crosses, but 8 follow", id="missing name"),
        pytest.param("B\n\nthree\n3\n", "numbers of objects", id="non-numeric size"),
        pytest.param(
            ",p,q\na,X,3\nb,,1\n",
            "'3' in column 'q' is not a cross. A table of values needs `scale=",
            id="numeric cell",
        ),
        pytest.param("name,colour\na,red\nb,blue\n", "'red' in column 'colour' is not a cross", id="string cell"),
        pytest.param(
            "5.1,3.5,red\n4.9,3.0,blue\n4.7,3.2,red\n",
            '`scale="nominal"` for a table',
            id="values without a header",
        ),
        pytest.param(",p,p\na,X,\nb,,X\n", "more than one attribute 'p'", id="duplicate attribute"),
        pytest.param(
            ",p,q\n" + "".join(f"a{row},X,\n" for row in range(300)) + "b,,3\n",
            "line 302, column 'q': '3' is not a cross. Pass `scale=",
            id="numeric cell beyond the sample",
        ),
    ],
)
def test_read_context_rejects_malformed_files(write_file, text, message):
    with pytest.raises(ff.InputError, match=message):
        ff.read_context(write_file(text))


def test_to_cxt_preserves_names_and_order(tmp_path):
    path = tmp_path / "output.cxt"
    ff.Context(CROSS_TABLE, OBJECTS, ATTRIBUTES).to_cxt(path)
    assert path.read_text() == CXT


def test_to_cxt_rejects_a_name_with_a_line_break(tmp_path):
    with pytest.raises(ff.InputError, match="line break"):
        ff.Context({"a\nb": ["c"]}).to_cxt(tmp_path / "output.cxt")
