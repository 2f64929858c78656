"""`Rules`, `Baskets` and `Ratings` display a summary and their first rows in a notebook."""

from xml.etree import ElementTree

import polars as pl
import pytest

import fastfca as ff

MARKUP = "<b>salt & pepper</b>"
LINES = [(7, "A1", MARKUP), (7, "B2", "tea"), (9, "A1", MARKUP), (9, "B2", "tea"), (11, "B2", "tea")]
INVOICES = pl.DataFrame(LINES, ["invoice", "item", "name"], orient="row")


def parse_display(result):
    """Return the paragraphs, and each row as a dictionary of its cells."""
    root = ElementTree.fromstring(result._repr_html_())
    paragraphs = ["".join(paragraph.itertext()) for paragraph in root.iter("p")]
    header = [cell.text for cell in root.iter("th")]
    rows = [dict(zip(header, (cell.text for cell in row), strict=True)) for row in root.findall(".//tbody/tr")]
    return paragraphs, rows


def test_rules_display_their_labels_as_text():
    paragraphs, rows = parse_display(ff.association_rules(INVOICES, min_count=1).rank("confidence"))
    assert paragraphs == ["Rules: 2 from 3 baskets, ranked by confidence; 0 significant"]
    assert [(row["antecedent"], row["confidence"]) for row in rows] == [(MARKUP, "1"), ("tea", "0.6667")]


@pytest.mark.parametrize("measure", ["lift", -pl.col("confidence")], ids=["measure", "expression"])
def test_rules_display_the_first_rows_of_their_table(measure):
    rules = ff.association_rules([[1, 2, 3, 4], [1, 2], [2, 3], [5]], min_count=1).rank(measure)
    paragraphs, rows = parse_display(rules)
    assert "frame" not in vars(rules)
    assert paragraphs[1] == f"The first 10 of {len(rules)}"
    expected = [" + ".join(map(str, items)) for items in rules.frame["antecedent"].head(10)]
    assert [row["antecedent"] for row in rows] == expected


def test_empty_rules_display_only_a_summary():
    paragraphs, rows = parse_display(ff.association_rules(INVOICES, min_count=1).slice(2))
    assert paragraphs[0].startswith("Rules: 0 from 3 baskets")
    assert rows == []


def test_baskets_display_their_ids_and_labels():
    paragraphs, rows = parse_display(ff.Baskets(INVOICES))
    assert paragraphs == ["Baskets: 3 with 2 items"]
    assert rows[0] == {"basket": "7", "size": "2", "items": f"{MARKUP} + tea"}


def test_long_baskets_and_names_are_truncated():
    _, rows = parse_display(ff.Baskets([[f"item {index:04}" for index in range(5000)], ["\x1b" + "x" * 9000], []]))
    assert rows[0]["items"].endswith("item 0011 + 4,988 more")
    assert rows[1]["items"] == "\\u001b" + "x" * 79 + "…"
    assert rows[2]["size"] == "0"


def test_ratings_display_the_first_rows_of_their_table():
    ratings = ff.Ratings([(f"<u{index // 3}>", index % 3, 1 + index % 5, 1000 + index) for index in range(30)])
    paragraphs, rows = parse_display(ratings)
    assert paragraphs == ["Ratings: 30 by 10 users of 3 items, from 1 to 5", "The first 10 of 30"]
    expected = [(user, str(item), f"{rating:g}") for user, item, rating, _ in ratings.frame.head(10).rows()]
    assert [(row["user"], row["item"], row["rating"]) for row in rows] == expected
    assert list(rows[0]) == ratings.frame.columns
