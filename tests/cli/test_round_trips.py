"""Exported values are read back unchanged."""

import json
import sys

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.cli.runner import read_cli_table
from tests.examples import list_basket_items

FORMULA_LIKE_IDS = ["@anna", "-4Xk2", "=1+1", "'@anna", "''=x", "'plain", "a\x1bb", "a\\u001bb", "\\u005c"]


def make_ratings(ids):
    return ff.Ratings([(user, item, 5) for user, item in zip(ids, reversed(ids), strict=True)]).frame


@pytest.mark.parametrize(
    ("options", "is_verbatim"), [({}, False), ({"escape_formulas": False}, True)], ids=["escaped", "unescaped"]
)
def test_ids_survive_a_csv_export(backend, options, is_verbatim, tmp_path):
    frame = make_ratings(FORMULA_LIKE_IDS)
    ff.export(frame, tmp_path / "ratings.csv", **options)
    assert ff.read_ratings(tmp_path / "ratings.csv").frame.equals(frame)
    assert ("\n@anna," in (tmp_path / "ratings.csv").read_text()) == is_verbatim


@given(st.lists(st.text("=@-'\\u05c1b\x1b\u202e", max_size=8), min_size=1, max_size=4, unique=True))
def test_any_prefix_survives_a_csv_export(tmp_path, prefixes):
    frame = make_ratings([f"{prefix}x" for prefix in prefixes])
    ff.export(frame, tmp_path / "ratings.csv")
    assert ff.read_ratings(tmp_path / "ratings.csv").frame.equals(frame)


def test_column_names_survive_a_csv_export(tmp_path):
    ff.export(pl.DataFrame({"user": ["ann", "bo"], "=p": [1, 2], "@q": [3, 4]}), tmp_path / "wide.csv")
    assert set(ff.read_ratings(tmp_path / "wide.csv", layout="wide").frame["item"]) == {"=p", "@q"}


def test_labels_survive_a_csv_export(tmp_path):
    ff.export(pl.DataFrame({"invoice": [1], "item": ["p"], "name": ["+one"]}), tmp_path / "invoices.csv")
    assert ff.read_baskets(tmp_path / "invoices.csv").labels == {"p": "+one"}


def test_itemsets_survive_a_csv_export(tmp_path):
    itemsets = [["'@p", "@q"], ["dir\\u2028", "esc\x1bape", "two\nlines", "with\ttab"]]
    ff.export(pl.DataFrame({"basket": [1, 2], "items": itemsets}), tmp_path / "baskets.csv")
    assert list_basket_items(ff.read_baskets(tmp_path / "baskets.csv")) == itemsets


def test_escaped_cells_are_counted_in_a_warning(tmp_path):
    with pytest.warns(ff.Note, match="before 3 cells .*`escape_formulas=False`"):
        ff.export(pl.DataFrame({"=id": ["@a", "@a", "b", None, "-4"]}), tmp_path / "ids.csv")


@pytest.mark.parametrize(
    ("flags", "expected"), [([], "'@anna"), (["--no-escape-formulas"], "@anna")], ids=["default", "flag"]
)
def test_command_line_flag_turns_escaping_off(write_file, flags, expected):
    ratings_path = write_file("user,item,rating\n@anna,p,5\nbo,p,5\nbo,q,5\n")
    assert read_cli_table("recommend", ratings_path, *flags)["user"].to_list() == [expected]


def test_json_keeps_infinite_conviction_distinct_from_null(backend, tmp_path):
    rules = ff.association_rules([["p", "q"], ["q"]], min_count=1).with_measures("conviction", "certainty")
    ff.export(rules, tmp_path / "rules.json")
    first_rule = json.loads((tmp_path / "rules.json").read_text())[0]
    assert first_rule["antecedent"] == ["p"]
    assert first_rule["conviction"] == sys.float_info.max
    assert first_rule["certainty"] is None


@pytest.mark.parametrize("max_cells_in_memory", [0, 100], ids=["streamed", "in memory"])
def test_values_and_types_survive_an_xlsx_export(tmp_path, monkeypatch, max_cells_in_memory):
    monkeypatch.setattr("fastfca.output.xlsx._MAX_CELLS_IN_MEMORY", max_cells_in_memory)
    frame = pl.DataFrame(
        {
            "text": ["<r><t>bold</t></r>", "{=1+1}"],
            "id": [10**15 + 1, 2**62],
            "integer": [1, -2],
            "float": [0.5, None],
            "boolean": [True, False],
        }
    )
    ff.export(frame, tmp_path / "out.xlsx")
    assert pl.read_excel(tmp_path / "out.xlsx").equals(frame.cast({"id": pl.String}))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": range(2**20)}, "1,048,575 rows"),
        ({str(index): [1] for index in range(16_385)}, "16,384 columns"),
        ({"x" * 32_768: [1]}, "32,767 characters"),
    ],
    ids=["too many rows", "too many columns", "long header"],
)
def test_table_that_a_worksheet_would_truncate_is_rejected(columns, message, tmp_path):
    with pytest.raises(ff.LimitError, match=message):
        ff.export(pl.DataFrame(columns), tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []
