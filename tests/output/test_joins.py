"""Results from different data can be joined and concatenated on their item columns."""

import re
from itertools import product

import numpy as np
import polars as pl
import pytest

import fastfca as ff

MAY = [["jam", "tea"], ["jam", "tea"], ["bun", "tea"], ["oil"]]
JUNE = [["jam", "tea"], ["ham", "tea"], ["ale", "ham"]]
SIDES = ["antecedent", "consequent"]
RESULTS = {
    "rules": (lambda baskets: ff.association_rules(baskets, min_count=1).frame, SIDES),
    "itemsets": (lambda baskets: ff.frequent_itemsets(baskets, min_count=1), ["items"]),
    "concepts": (lambda baskets: ff.Context(ff.Baskets(baskets)).concepts(), ["intent"]),
}


def list_keys(frame, key_names):
    return [tuple(map(tuple, row)) for row in frame.select(key_names).rows()]


@pytest.mark.parametrize(("mine", "key_names"), RESULTS.values(), ids=RESULTS)
def test_join_keeps_the_rows_of_both_results(backend, mine, key_names):
    may = mine(MAY)
    june = mine(JUNE)
    expected = set(list_keys(may, key_names)) & set(list_keys(june, key_names))
    assert expected
    assert sorted(list_keys(may.join(june, on=key_names), key_names)) == sorted(expected)


@pytest.mark.parametrize(("mine", "key_names"), RESULTS.values(), ids=RESULTS)
def test_results_can_be_concatenated(backend, mine, key_names):
    may = mine(MAY)
    june = mine(JUNE)
    assert list_keys(pl.concat([may, june]), key_names) == list_keys(may, key_names) + list_keys(june, key_names)


def test_loaded_rules_have_the_schema_of_mined_ones(tmp_path):
    lines = [(index, item, item.upper()) for index, basket in enumerate(MAY) for item in basket]
    rules = ff.association_rules(pl.DataFrame(lines, ["invoice", "item", "name"], orient="row"), min_count=1)
    rules.save(tmp_path / "rules")
    loaded = ff.load(tmp_path / "rules").frame
    assert loaded.schema == rules.frame.schema
    assert loaded.join(rules.frame, on=["antecedent_label", "consequent_label"]).height == len(rules)


def test_rules_can_be_joined_with_a_table_of_the_user():
    notes = pl.DataFrame({"antecedent": [["jam"], ["unknown"]], "note": ["first", "second"]})
    joined = ff.association_rules(MAY, min_count=1).frame.join(notes, on="antecedent")
    assert joined.select(pl.col("consequent").list.join(""), "note").rows() == [("tea", "first")]


def test_text_extents_over_the_budget_raise_limit_error():
    crosses = np.array(list(product([False, True], repeat=6)) * 400)
    text_context = ff.Context(crosses, objects=make_names(len(crosses)))
    # The 291,600 indices take 1.2 MB, and their strings 4.7 MB.
    with ff.config(memory=4_000_000), pytest.raises(ff.LimitError, match="Finding concepts needs more"):
        text_context.concepts(extents=True)


def test_suggested_count_fits_with_text_ids():
    baskets = ff.Baskets([make_names(length) for length in range(1, 19)])
    with ff.config(memory=20_000_000):
        with pytest.raises(ff.LimitError) as error:
            ff.frequent_itemsets(baskets, min_count=1)
        min_count = int(re.search(r"min_count=(\d+)", str(error.value))[1])
        assert ff.frequent_itemsets(baskets, min_count=min_count).height == 2 ** (19 - min_count) - 1


def make_names(count):
    return [f"name {index}" for index in range(count)]
