"""`filter`, `slice`, `rank` by an expression, `with_item_values`, `to_pandas` and `min_length`."""

import pickle

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests.examples import parse_baskets, small_baskets
from tests.rules.helpers import format_rules, list_rule_sides


@pytest.fixture
def rules():
    return ff.association_rules(parse_baskets("pqr pqr pq pr qs qs rs p"), min_count=2)


@given(baskets=small_baskets, min_confidence=st.sampled_from([0, 0.5, 0.9]), data=st.data())
def test_filter_matches_brute_force(backend, baskets, min_confidence, data):
    items = st.lists(st.sampled_from(sorted(set().union(*baskets))), max_size=2)
    antecedent_items = data.draw(items)
    consequent_items = data.draw(items)
    rules = ff.association_rules(baskets, min_count=1)
    expected = [
        row
        for row in rules.frame.rows(named=True)
        if row["confidence"] > min_confidence
        and set(antecedent_items) <= set(row["antecedent"])
        and set(consequent_items) <= set(row["consequent"])
    ]
    predicate = pl.col("confidence") > min_confidence
    filtered = rules.filter(predicate, antecedent_contains=antecedent_items, consequent_contains=consequent_items)
    assert filtered.frame.rows(named=True) == expected


def test_filter_may_name_a_measure_that_is_not_a_column(rules):
    expected = rules.with_measures("jaccard").frame.filter(pl.col("jaccard") > 0.4).drop("jaccard")
    assert 0 < expected.height < len(rules)
    assert rules.filter(pl.col("jaccard") > 0.4).frame.equals(expected)


def test_filtered_rules_recommend_only_their_consequents(rules):
    assert rules.filter(consequent_contains="s").recommend([["q"]])["item"].to_list() == ["s"]


@pytest.mark.parametrize(
    ("predicate", "message"),
    [("lift > 2", "polars expression"), (pl.col("lift"), "true or false"), (pl.col("size") > 1, "The columns are")],
)
def test_invalid_predicate_raises_input_error(rules, predicate, message):
    with pytest.raises(ff.InputError, match=message):
        rules.filter(predicate)


def test_unknown_item_is_an_error_unless_the_rules_were_saved_without_it(rules):
    with pytest.raises(ff.UnknownIdError):
        rules.filter(antecedent_contains="z")
    saved = pickle.loads(pickle.dumps(rules.filter(antecedent_contains=["p", "q"])))
    assert len(saved.filter(antecedent_contains="s")) == 0


@pytest.mark.parametrize(("offset", "length"), [(0, 3), (2, 4), (5, None), (-3, 2), (0, 0), (99, 5)])
def test_slice_matches_the_frame(rules, offset, length):
    assert rules.slice(offset, length).frame.equals(rules.frame.slice(offset, length))


def test_rank_by_expression_puts_nulls_last_and_survives_selection_and_saving(rules):
    expression = pl.when(pl.col("count") > 2).then(-pl.col("confidence"))
    ranked = rules.rank(expression)
    expected = rules.rank("count").frame.sort(expression, descending=True, nulls_last=True, maintain_order=True)
    assert ranked.ranked_by == "expression"
    assert ranked.frame.equals(expected)
    assert pickle.loads(pickle.dumps(ranked.slice(1, 5))).frame.rows() == expected.slice(1, 5).rows()


def test_item_values_are_the_mean_over_each_side_and_null_without_a_value(rules):
    table = pl.DataFrame({"name": ["x", "y", "z"], "item": ["p", "q", "r"], "margin": [1, 2, 6], "stock": [0, 1, 1]})
    valued = pickle.loads(pickle.dumps(rules.with_item_values(table)))
    margins = dict(zip(format_rules(valued), valued.frame.select("^.*_margin$").rows(), strict=True))
    assert margins["pq>r"] == (1.5, 6)
    assert margins["q>s"] == (2, None)
    assert valued.frame.columns[-2:] == ["antecedent_stock", "consequent_stock"]
    assert valued.rank("consequent_margin").frame["consequent"][0].to_list() == ["r"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"item": ["p", "p"], "margin": [1, 2]}, "two different values of margin"),
        ({"item": ["y", "z"], "margin": [1, 2]}, "none of the items"),
        ({"item": ["p", "q"], "support": [1, 2]}, "Rename"),
        ({"item": ["p", "q"], "colour": ["red", "blue"]}, "numeric columns"),
    ],
)
def test_invalid_item_values_raise_input_error(rules, columns, message):
    with pytest.raises(ff.InputError, match=message):
        rules.with_item_values(pl.DataFrame(columns))


def test_to_pandas_has_frozensets(rules):
    frame = rules.to_pandas()
    assert frame.columns.tolist() == rules.frame.columns
    expected = [tuple(map(frozenset, sides)) for sides in list_rule_sides(rules)]
    assert list(zip(frame.antecedent, frame.consequent, strict=True)) == expected


def test_min_length_omits_shorter_itemsets_and_rules():
    baskets = parse_baskets("pqr pqr pq s")
    assert ff.frequent_itemsets(baskets, min_count=2, min_length=3).rows() == [(["p", "q", "r"], 2, 0.5)]
    assert {len(rule) for rule in format_rules(ff.association_rules(baskets, min_count=2, min_length=3))} == {4}
    with pytest.raises(ff.InputError, match="min_length"):
        ff.frequent_itemsets(baskets, min_length=3, max_length=2)
