"""Rules of a table of values, with `target`."""

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_table
from tests.rules.helpers import list_rule_sides


def generate_table(seed):
    generator = np.random.default_rng(seed)
    ages = generator.uniform(18, 80, 400).round(1)
    columns = {name: generator.choice(list("xyz"), 400) for name in ("region", "plan", "device")}
    return pl.DataFrame({"age": ages, **columns, "churn": np.where(ages > 60, "left", "stayed")})


def test_target_gives_exactly_the_rules_with_that_column_as_consequent(backend):
    table = generate_table(0)
    all_rules = ff.association_rules(ff.Baskets(table, layout="table"), min_count=20, max_consequent=1)
    expected = [rule for rule in list_rule_sides(all_rules) if rule[1][0].startswith("churn=")]
    assert list_rule_sides(ff.association_rules(table, min_count=20, target="churn")) == expected


def test_unknown_target_lists_the_columns():
    with pytest.raises(ff.InputError, match="'age', 'churn', 'device'"):
        ff.association_rules(generate_table(0), target="chrun")


def test_rows_without_the_target_get_a_note():
    table = generate_table(0).with_columns(pl.when(pl.int_range(400) >= 30).then("churn"))
    with pytest.warns(ff.Note, match="'churn' is missing in 30 rows"):
        ff.association_rules(table, target="churn", min_count=20)


def test_top_has_varied_antecedents_and_no_copy_from_a_duplicate_column():
    table = generate_table(0).with_columns(years="age")
    top_rules = ff.association_rules(table, target="churn", min_count=10).top(12)
    assert len(top_rules) == 12
    assert not top_rules.frame.select("consequent", "count", "confidence").is_duplicated().any()
    assert top_rules.frame["antecedent"].explode().n_unique() >= 10


def test_another_frame_gets_the_bins_of_the_rules():
    rules = ff.association_rules(generate_table(0), target="churn", min_count=20).slice(0, 1)
    ((age_item,), consequent) = list_rule_sides(rules)[0]
    assert consequent == ("churn=left",)
    other_table = generate_table(1)
    min_age = float(age_item.removeprefix("age=[").removesuffix(", inf)"))
    assert rules.evaluate(other_table)["count"].item() == (other_table["age"] >= min_age).sum()
    with pytest.raises(ff.InputError, match="same edges"):
        rules.evaluate(ff.Baskets(other_table, layout="table"))


def test_command_reads_a_table_for_target_and_evaluates_another(tmp_path):
    for seed in (0, 1):
        generate_table(seed).write_csv(tmp_path / f"{seed}.csv")
    output = read_cli_table("rules", tmp_path / "0.csv", "--target", "churn", "--evaluate", tmp_path / "1.csv")
    expected = ff.association_rules(generate_table(0), target="churn").evaluate(generate_table(1))
    assert output["count"].to_list() == expected["count"].to_list()
