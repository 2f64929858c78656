"""Rules of invoice lines: gain in money, fees, labels and categories."""

import statistics
from collections import defaultdict

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_table, run_cli

PRICES = [1.5, 2, 7, 0.5, 3]


@pytest.fixture
def lines():
    generator = np.random.default_rng(0)
    items = generator.integers(0, 5, 300)
    return pl.DataFrame(
        {
            "invoice": generator.integers(0, 80, 300),
            "item": items,
            "description": [f"name {item}" for item in items],
            "quantity": generator.integers(1, 6, 300) * (items + 1),
            "price": np.array(PRICES)[items],
        }
    )


def sum_quantities(lines):
    """Return {invoice: {item: quantity}}."""
    baskets = defaultdict(lambda: defaultdict(int))
    for invoice, item, quantity in lines.select("invoice", "item", "quantity").rows():
        baskets[invoice][item] += quantity
    return baskets


def test_gain_matches_brute_force_also_after_saving(backend, lines, tmp_path):
    baskets = list(sum_quantities(lines).values())
    medians = [statistics.median(basket[item] for basket in baskets if item in basket) for item in range(5)]
    ff.association_rules(lines, min_count=5).save(tmp_path / "shop.rules")
    frame = ff.load(tmp_path / "shop.rules").frame
    assert frame.height > 50
    for antecedent, consequent, count, gain in frame.select("antecedent", "consequent", "count", "gain").rows():
        side_counts = [sum(basket.keys() >= set(side) for basket in baskets) for side in (antecedent, consequent)]
        money = sum(PRICES[item] * medians[item] for item in consequent)
        assert gain == pytest.approx((count - side_counts[0] * side_counts[1] / len(baskets)) * money)


def test_dominant_consequent_gets_a_note_that_names_exclude():
    generator = np.random.default_rng(0)
    flags = generator.random((500, 13)) < np.where(np.arange(500) < 100, 0.6, 0.1)[:, None]
    flags[:, 12] = np.arange(500) < 100
    with pytest.warns(ff.Note, match="exclude=12"):
        ff.association_rules(flags, min_count=10, utility=dict.fromkeys(range(12), 1) | {12: 100})


def test_recommend_accepts_and_returns_labels(lines):
    rules = ff.association_rules(lines, min_count=5)
    expected = rules.recommend([[0, 1], [2]])
    assert rules.recommend([["name 0", "name 1"], ["name 2"]]).equals(expected)
    assert expected["item_label"].to_list() == [f"name {item}" for item in expected["item"]]
    assert expected["antecedent_label"].to_list() == [
        [f"name {item}" for item in antecedent] for antecedent in expected["antecedent"]
    ]


def test_group_items_sums_quantities_and_values(lines):
    categories = {0: "even", 1: "odd", 2: "even", 3: "odd", 4: "even"}
    grouped = ff.Baskets(lines).group_items(categories)
    expected = ff.Baskets(lines.drop("description").with_columns(pl.col("item").replace_strict(categories)))
    assert ff.frequent_itemsets(grouped, min_count=1).equals(ff.frequent_itemsets(expected, min_count=1))
    assert ff.high_utility_itemsets(grouped, top=3).equals(ff.high_utility_itemsets(expected, top=3))


def test_item_without_a_category_stays_under_its_label(lines):
    table = pl.DataFrame({"item": [0, 1, 2, 3], "aisle": ["food"] * 4})
    with pytest.warns(ff.Note, match="no category for 1 item"):
        grouped = ff.Baskets(lines).group_items(table)
    assert sorted(grouped.utility) == ["food", "name 4"]


def test_item_with_two_categories_raises_input_error(lines):
    with pytest.raises(ff.InputError, match="two different categories"):
        ff.Baskets(lines).group_items(pl.DataFrame({"item": [0, 0], "category": ["food", "drink"]}))


def test_command_filters_and_ranks_as_the_library_does(lines, tmp_path, write_file):
    lines.write_csv(tmp_path / "lines.csv")
    reviews = write_file("item,reviews\n0,5\n1,1\n2,3\n3,4\n4,2\n")
    selection = ["--filter", "confidence > 0.4", "--rank", "gain * consequent_reviews", "--antecedent-contains", "1"]
    output = read_cli_table("rules", tmp_path / "lines.csv", "--min-count", 5, "--item-values", reviews, *selection)
    rules = ff.association_rules(lines, min_count=5).with_item_values(reviews)
    expected = rules.filter(pl.col("confidence") > 0.4, antecedent_contains=1).rank(
        pl.col("gain") * pl.col("consequent_reviews")
    )
    assert len(expected) > 3
    assert output["gain"].to_list() == pytest.approx(expected.frame["gain"].to_list())


def test_command_groups_items(lines, tmp_path, write_file):
    lines.write_csv(tmp_path / "lines.csv")
    categories = write_file("item,category\n0,a\n1,a\n2,a\n3,b\n4,b\n")
    output = read_cli_table("itemsets", tmp_path / "lines.csv", "--group-items", categories, "--min-length", 2)
    baskets = sum_quantities(lines).values()
    assert output["count"].to_list() == [sum(min(basket) <= 2 < max(basket) for basket in baskets)]


def test_command_says_how_many_rules_are_significant(write_file):
    assert "No rule is significant" in run_cli("rules", write_file("tea,jam\n" * 2 + "ham\n")).stderr
    assert "Significant: 2 of 2 rules" in run_cli("rules", write_file("tea,jam\nham\n" * 30)).stderr
