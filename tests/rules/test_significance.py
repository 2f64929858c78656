"""`lift_low`, the odds ratio and the confidence intervals, against SciPy."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.stats.contingency import odds_ratio

import fastfca as ff
from fastfca.rules.significance import compute_confidence_bounds
from tests.examples import generate_baskets


def compute_exact_bounds(antecedent_counts, joint_counts, lengths, item_count):
    levels = [0.05 / (math.comb(item_count, length) * (2**length - 2)) for length in lengths.tolist()]
    return stats.beta.ppf(levels, joint_counts, antecedent_counts - joint_counts + 1)


@pytest.mark.parametrize("item_count", [2, 5, 169, 1_000_000])
def test_bound_is_close_to_clopper_pearson_and_never_above(backend, item_count):
    generator = np.random.default_rng(item_count)
    antecedent_counts = np.exp(generator.uniform(0, 16, 2000)).astype(np.int32)
    few = (antecedent_counts ** generator.random(2000)).astype(np.int32)
    joint_counts = np.where(generator.random(2000) < 0.5, few, antecedent_counts + 1 - few)
    lengths = generator.integers(2, min(item_count, 8) + 1, 2000, np.int32)
    arguments = antecedent_counts, joint_counts, lengths, item_count
    ratios = compute_confidence_bounds(*arguments) / compute_exact_bounds(*arguments)
    assert ratios.max() <= 1
    assert ratios.min() > 0.88
    assert ratios[joint_counts >= 20].min() > (0.99 if item_count > 100 else 0.93)


def test_bound_holds_for_counts_near_the_integer_limit():
    arguments = *np.array([[2**31 - 1] * 2, [2**30, 50], [2, 5]], np.int32), 100
    assert compute_confidence_bounds(*arguments) == pytest.approx(compute_exact_bounds(*arguments), rel=1e-3)


@pytest.fixture
def related_baskets():
    """Six independent items, and a seventh that follows item 0."""
    generator = np.random.default_rng(0)
    flags = generator.random((600, 7)) < 0.3
    flags[:, 6] = flags[:, 0] & (generator.random(600) < 0.8) | (generator.random(600) < 0.05)
    return flags


def count_cells(flags, antecedent, consequent):
    has_antecedent = flags[:, antecedent].all(axis=1)
    has_consequent = flags[:, consequent].all(axis=1)
    return stats.contingency.crosstab(~has_antecedent, ~has_consequent).count


def test_rules_without_utilities_are_ranked_by_lift_low(backend, related_baskets):
    rules = ff.association_rules(related_baskets, min_count=20)
    assert rules.ranked_by == "lift_low"
    assert rules.frame["lift_low"].is_sorted(descending=True)
    for rule in rules.frame.iter_rows(named=True):
        cells = count_cells(related_baskets, rule["antecedent"], rule["consequent"])
        length = np.array([len(rule["antecedent"] + rule["consequent"])])
        (bound,) = compute_exact_bounds(cells[0].sum(), cells[0, 0], length, 7)
        expected = bound * len(related_baskets) / cells[:, 0].sum()
        assert 0.99 * expected < rule["lift_low"] <= expected


def test_only_rules_that_link_the_related_items_are_significant(related_baskets):
    rules = ff.association_rules(related_baskets, min_count=5)
    significant = rules.filter(significant=True).frame
    assert significant.height > 2
    for antecedent, consequent in significant.select("antecedent", "consequent").rows():
        assert (0 in antecedent and 6 in consequent) or (6 in antecedent and 0 in consequent)
    assert significant.height + len(rules.filter(significant=False)) == len(rules)


def test_no_rule_of_independent_items_is_significant():
    rules = ff.association_rules(np.random.default_rng(1).random((3000, 60)) < 0.05)
    assert rules.frame["lift"].max() > 10
    assert len(rules.filter(significant=True)) == 0


def test_odds_ratio_and_intervals_match_scipy(related_baskets):
    names = ["odds_ratio", "odds_ratio_low", "odds_ratio_high", "confidence_low", "confidence_high"]
    rules = ff.association_rules(related_baskets, min_count=40).with_measures(*names)
    assert len(rules) > 20
    for rule in rules.frame.iter_rows(named=True):
        cells = count_cells(related_baskets, rule["antecedent"], rule["consequent"])
        ratio = odds_ratio(cells, kind="sample")
        proportion = stats.binomtest(cells[0, 0], cells[0].sum()).proportion_ci(method="wilson")
        expected = [ratio.statistic, *ratio.confidence_interval(), *proportion]
        assert [rule[name] for name in names] == pytest.approx(expected)


def test_odds_ratio_with_an_empty_cell_is_null_and_has_a_finite_interval():
    rules = ff.association_rules([[1, 2]] * 5 + [[3]] * 5, min_count=2)
    (ratio, low, high) = rules.with_measures("odds_ratio", "odds_ratio_low", "odds_ratio_high").frame.row(0)[6:9]
    assert ratio is None
    assert math.sqrt(low * high) == pytest.approx(5.5**2 / 0.5**2)


def test_lift_low_survives_saving_a_few_rules(tmp_path):
    rules = ff.association_rules(generate_baskets(0, 200, 12, 6), min_count=2).slice(0, 1)
    rules.save(tmp_path / "one.rules")
    assert ff.load(tmp_path / "one.rules").frame["lift_low"].equals(rules.frame["lift_low"])


@pytest.mark.parametrize(("max_length", "min_median_lift"), [(None, 3.5), (2, 2)])
def test_default_top_rules_replicate_on_the_other_half(groceries, max_length, min_median_lift):
    rows = list(groceries._rows.iter_rows())
    replicated_counts = []
    median_lifts = []
    for seed in range(10):
        shuffled = [rows[index] for index in np.random.default_rng(seed).permutation(len(rows))]
        held_out = ff.association_rules(shuffled[::2], max_length=max_length).top(20).evaluate(shuffled[1::2])
        replicated_counts.append((held_out["p_value"] < 0.05 / 20).sum())
        median_lifts.append(held_out["lift"].median())
    assert np.mean(replicated_counts) >= 17
    assert np.mean(median_lifts) >= min_median_lift


def test_backends_give_identical_bounds():
    generator = np.random.default_rng(0)
    joint_counts = np.exp(generator.uniform(0, 12, 3000)).astype(np.int32)
    arguments = joint_counts + generator.integers(0, 300, 3000, np.int32), joint_counts, np.full(3000, 3, np.int32), 50
    with ff.config(backend="python"):
        expected = compute_confidence_bounds(*arguments)
    assert np.array_equal(compute_confidence_bounds(*arguments), expected)
