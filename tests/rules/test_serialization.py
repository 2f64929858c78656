"""Saving, copying and exporting rules."""

import copy
import json
import pickle

import polars as pl
import pytest

import fastfca as ff
from tests.examples import SAMPLES


def mine_reranked_rules(baskets, min_count):
    return ff.association_rules(baskets, min_count=min_count).with_measures("cosine").rank("jaccard")


@pytest.mark.parametrize(
    "mine",
    [
        pytest.param(lambda baskets: mine_reranked_rules(baskets, min_count=8), id="reranked"),
        pytest.param(lambda baskets: mine_reranked_rules(baskets, min_count=9999), id="empty"),
        pytest.param(lambda baskets: ff.adaptive_rules(baskets).top(9), id="adaptive"),
    ],
)
def test_loaded_unpickled_and_copied_rules_equal_the_original(tmp_path, mine):
    baskets = ff.read_baskets(SAMPLES / "invoices.csv")
    rules = mine(baskets)
    rules.save(tmp_path / "rules")
    copies = [ff.load(tmp_path / "rules"), pickle.loads(pickle.dumps(rules)), copy.deepcopy(rules)]
    for rules_copy in copies:
        assert rules_copy.frame.equals(rules.frame)
        assert rules_copy.recommend(baskets).equals(rules.recommend(baskets))
        assert rules_copy.min_count == rules.min_count
        assert rules_copy.threshold == rules.threshold
        assert rules_copy.paper_threshold == rules.paper_threshold


@pytest.mark.parametrize(
    ("suffix", "read_table"),
    [("csv", pl.read_csv), ("xlsx", pl.read_excel), ("json", pl.read_json), ("parquet", pl.read_parquet)],
    ids=["csv", "xlsx", "json", "parquet"],
)
def test_export_preserves_items_with_commas_and_quotes(tmp_path, suffix, read_table):
    items = ["nut, salted", 'tea "gold"']
    path = tmp_path / f"rules.{suffix}"
    ff.export(ff.association_rules([items], min_count=1), path)
    cells = read_table(path)["antecedent"].to_list()
    antecedents = [json.loads(cell) if isinstance(cell, str) else cell for cell in cells]
    assert antecedents == [items[:1], items[1:]]
