"""An output contains only the items that occur in its rules."""

import pickle
import struct
from itertools import product

import polars as pl
import pytest

import fastfca as ff

SECRET_PRICE = 987.625
PUBLIC_LINES = [(invoice, item, 2.0, f"{item} label") for invoice, item in product(range(6), ("tea", "jam"))]
SECRET_LINES = [(invoice, "secret id", SECRET_PRICE, "secret label") for invoice in range(4, 9)]
INVOICES = pl.DataFrame(PUBLIC_LINES + SECRET_LINES, ["invoice", "item", "price", "name"], orient="row")


@pytest.fixture
def top_rules(backend):
    return ff.association_rules(INVOICES, min_count=1).rank("count").top(1)


def write_pickle(rules, path):
    path.write_bytes(pickle.dumps(rules))


@pytest.mark.parametrize(
    "write", [ff.Rules.save, ff.Rules.to_html, write_pickle], ids=["saved file", "report", "pickle"]
)
def test_output_omits_the_ids_labels_and_prices_of_other_items(top_rules, write, tmp_path):
    write(top_rules, tmp_path / "output")
    content = (tmp_path / "output").read_bytes()
    assert b"tea label" in content
    assert b"secret" not in content
    assert struct.pack("d", SECRET_PRICE) not in content


def test_parquet_export_omits_other_items(top_rules, tmp_path):
    ff.export(top_rules, tmp_path / "rules.parquet")
    exported = pl.read_parquet(tmp_path / "rules.parquet")
    assert exported.equals(top_rules.frame)
    assert "secret" not in str(exported.schema)


def test_parquet_export_of_exploded_itemsets_omits_other_items(top_rules, tmp_path):
    frame = top_rules.frame.explode("consequent")
    ff.export(frame, tmp_path / "rules.parquet")
    assert pl.read_parquet(tmp_path / "rules.parquet").rows() == frame.rows()
    assert "secret" not in str(pl.read_parquet_schema(tmp_path / "rules.parquet"))


@pytest.fixture
def loaded_rules(top_rules, tmp_path):
    top_rules.save(tmp_path / "rules")
    return ff.load(tmp_path / "rules")


def test_loaded_rules_keep_their_table(top_rules, loaded_rules):
    assert loaded_rules.frame.equals(top_rules.frame)


def test_loaded_rules_recommend_for_a_basket_with_an_omitted_item(top_rules, loaded_rules):
    baskets = [["jam", "secret id"]]
    expected = top_rules.recommend(baskets).rows()
    assert expected != []
    assert loaded_rules.recommend(baskets).rows() == expected


def test_loaded_table_can_be_filtered_by_an_omitted_item(loaded_rules):
    assert loaded_rules.frame.filter(pl.col("antecedent").list.contains("secret id")).is_empty()


def test_empty_rules_are_saved_and_loaded(backend, tmp_path):
    rules = ff.association_rules(INVOICES, min_count=99)
    rules.save(tmp_path / "rules")
    loaded = ff.load(tmp_path / "rules")
    assert loaded.frame.equals(rules.frame)
    assert loaded.recommend([["jam"]]).is_empty()
