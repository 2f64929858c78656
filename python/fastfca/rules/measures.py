"""Measures of a rule A → B, derived from counts. Each is NaN where its denominator is 0 or less.

Counts are multiplied out before a single division, so that equal fractions give equal floats.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..array_types import Array, Float64Array
from .fisher import compute_p_values

type MeasureName = Literal[
    "count",
    "support",
    "confidence",
    "lift",
    "utility",
    "utility_confidence",
    "utility_lift",
    "gain",
    "antecedent_support",
    "consequent_support",
    "representativity",
    "leverage",
    "conviction",
    "zhangs_metric",
    "jaccard",
    "certainty",
    "kulczynski",
    "cosine",
    "p_value",
    "lift_low",
    "odds_ratio",
    "odds_ratio_low",
    "odds_ratio_high",
    "confidence_low",
    "confidence_high",
]

#: Needs the number of items, so `RuleTable` computes it.
LIFT_LOW = "lift_low"
#: The value of `ranked_by` after ranking by an expression.
EXPRESSION = "expression"
# The normal quantile of a two-sided 95% interval.
_INTERVAL_Z = 1.959963984540054

# A sum below this fraction of its terms' magnitudes is rounding error, as in 0.1 + 0.2 − 0.3.
_CANCELLATION_TOLERANCE = 1e-12
# A float64 has almost 16 digits, and the order of a sum changes only the last two or three.
_TIE_DIGITS = 13
# 10^309 overflows. Powers of ten are looked up, which is far faster than computing them; NaN marks both ends.
_EXPONENT_LIMIT = 309
_POWERS_OF_TEN = np.concatenate([[np.nan], 10.0 ** np.arange(1 - _EXPONENT_LIMIT, _EXPONENT_LIMIT), [np.nan]])


class ItemsetValues(NamedTuple):
    """For some itemsets: their counts and, where a measure needs them, their items' total utility and their lengths."""

    counts: Float64Array
    utility_sums: Float64Array | None = None
    lengths: Array | None = None
    #: The sums of the absolute utilities, if any utility is negative.
    magnitudes: Float64Array | None = None
    #: The sums of each utility times its item's median quantity.
    money_sums: Float64Array | None = None

    def take(self, itemset_indices: Array) -> ItemsetValues:
        return ItemsetValues._make(None if array is None else array.take(itemset_indices) for array in self)

    def build_union(self, other: ItemsetValues, union_counts: Float64Array) -> ItemsetValues:
        """Return the values of the unions of these itemsets and disjoint other ones."""
        if self.utility_sums is None or other.utility_sums is None or self.lengths is None or other.lengths is None:
            return ItemsetValues(union_counts)
        utility_sums = self.utility_sums + other.utility_sums
        if self.magnitudes is not None and other.magnitudes is not None:
            clear_rounding_errors(utility_sums, self.magnitudes + other.magnitudes)
        return ItemsetValues(union_counts, utility_sums, self.lengths + other.lengths)


class RuleCounts(NamedTuple):
    basket_count: float
    antecedent: ItemsetValues
    consequent: ItemsetValues
    union: ItemsetValues


def clear_rounding_errors(sums: Float64Array, magnitudes: Float64Array) -> None:
    """Set to 0 the sums whose terms cancel, such as 0.1 + 0.2 − 0.3."""
    sums[np.abs(sums) <= _CANCELLATION_TOLERANCE * magnitudes] = 0


def round_significant(values: Float64Array, digit_count: int) -> Float64Array:
    """Round to significant digits. Zero, and any value too large or small to scale, stays as it is."""
    with np.errstate(all="ignore"):
        exponents = digit_count - 1 - np.floor(np.log10(np.abs(values)))
        scales = _POWERS_OF_TEN.take((exponents + _EXPONENT_LIMIT).astype(np.intp), mode="clip")
        rounded = np.rint(values * scales) / scales
    # Adding 0.0 turns -0.0 into 0.0.
    result: Float64Array = np.where(np.isfinite(rounded), rounded, values) + 0.0
    return result


def _round_for_ties(values: Float64Array) -> Float64Array:
    """Make values equal that differ only by the order of a sum."""
    return round_significant(values, _TIE_DIGITS)


def _divide(numerators: Array, denominators: Array) -> Float64Array:
    with np.errstate(all="ignore"):
        quotients: Float64Array = np.divide(numerators, denominators)
    if np.min(denominators, initial=1) <= 0:
        quotients[denominators <= 0] = np.nan
    return quotients


def _compute_scaled_leverage(rules: RuleCounts) -> Float64Array:
    """Return the leverage times N², which is an exact integer."""
    return rules.union.counts * rules.basket_count - rules.antecedent.counts * rules.consequent.counts


def _compute_itemset_utility(rules: RuleCounts, itemsets: ItemsetValues) -> Float64Array:
    """Return U: the support times the mean utility of the items."""
    assert itemsets.utility_sums is not None and itemsets.lengths is not None
    utilities: Float64Array = itemsets.counts * itemsets.utility_sums / (itemsets.lengths * rules.basket_count)
    return utilities


def _compute_lift(rules: RuleCounts) -> Float64Array:
    return rules.union.counts * rules.basket_count / (rules.antecedent.counts * rules.consequent.counts)


def _compute_utility(rules: RuleCounts) -> Float64Array:
    return _round_for_ties(_compute_itemset_utility(rules, rules.union))


def _compute_utility_confidence(rules: RuleCounts) -> Float64Array:
    union_utility = _compute_itemset_utility(rules, rules.union)
    antecedent_utility = _compute_itemset_utility(rules, rules.antecedent)
    return _round_for_ties(_divide(union_utility, antecedent_utility))


def _compute_utility_lift(rules: RuleCounts) -> Float64Array:
    union_utility = _compute_itemset_utility(rules, rules.union)
    antecedent_utility = _compute_itemset_utility(rules, rules.antecedent)
    consequent_utility = _compute_itemset_utility(rules, rules.consequent)
    return _round_for_ties(_divide(union_utility, antecedent_utility * consequent_utility))


def _compute_gain(rules: RuleCounts) -> Float64Array:
    assert rules.consequent.money_sums is not None
    baskets_beyond_chance = _compute_scaled_leverage(rules) / rules.basket_count
    return _round_for_ties(baskets_beyond_chance * rules.consequent.money_sums)


def _compute_conviction(rules: RuleCounts) -> Float64Array:
    counterexample_counts = rules.antecedent.counts - rules.union.counts
    numerators = rules.antecedent.counts * (rules.basket_count - rules.consequent.counts)
    convictions = _divide(numerators, counterexample_counts * rules.basket_count)
    return np.where(counterexample_counts > 0, convictions, np.inf)


def _compute_zhangs_metric(rules: RuleCounts) -> Float64Array:
    with_antecedent = rules.union.counts * (rules.basket_count - rules.antecedent.counts)
    without_antecedent = rules.antecedent.counts * (rules.consequent.counts - rules.union.counts)
    return _divide(_compute_scaled_leverage(rules), np.maximum(with_antecedent, without_antecedent))


def _compute_jaccard(rules: RuleCounts) -> Float64Array:
    return rules.union.counts / (rules.antecedent.counts + rules.consequent.counts - rules.union.counts)


def _compute_certainty(rules: RuleCounts) -> Float64Array:
    denominators = rules.antecedent.counts * (rules.basket_count - rules.consequent.counts)
    return _divide(_compute_scaled_leverage(rules), denominators)


def _compute_kulczynski(rules: RuleCounts) -> Float64Array:
    numerators = rules.union.counts * (rules.antecedent.counts + rules.consequent.counts)
    return numerators / (2 * rules.antecedent.counts * rules.consequent.counts)


def _compute_cosine(rules: RuleCounts) -> Float64Array:
    return np.sqrt(rules.union.counts**2 / (rules.antecedent.counts * rules.consequent.counts))


def _compute_p_value(rules: RuleCounts) -> Float64Array:
    p_values = compute_p_values(
        rules.basket_count, rules.antecedent.counts, rules.consequent.counts, rules.union.counts
    )
    return _round_for_ties(p_values)


def _count_cells(rules: RuleCounts) -> Float64Array:
    """Return four rows: the baskets with both sides, with neither, with only A and with only B."""
    only_antecedent = rules.antecedent.counts - rules.union.counts
    only_consequent = rules.consequent.counts - rules.union.counts
    neither = rules.basket_count - rules.antecedent.counts - only_consequent
    return np.array([rules.union.counts, neither, only_antecedent, only_consequent])


def _divide_odds(cells: Float64Array) -> Float64Array:
    return _divide(cells[0] * cells[1], cells[2] * cells[3])


def _compute_odds_ratio_limit(rules: RuleCounts, z_score: float) -> Float64Array:
    """Return an end of Woolf's interval, with Haldane's correction where a cell is empty."""
    cells = _count_cells(rules)
    cells += 0.5 * (cells == 0).any(axis=0)
    standard_errors = np.sqrt((1 / cells[0] + 1 / cells[1]) + (1 / cells[2] + 1 / cells[3]))
    return _round_for_ties(_divide_odds(cells) * np.exp(z_score * standard_errors))


def _compute_confidence_limit(rules: RuleCounts, z_score: float) -> Float64Array:
    """Return an end of Wilson's interval."""
    successes = rules.union.counts
    trials = rules.antecedent.counts
    margins = z_score * np.sqrt(successes * (trials - successes) / trials + z_score**2 / 4)
    return _round_for_ties((successes + z_score**2 / 2 + margins) / (trials + z_score**2))


Measure = Callable[[RuleCounts], Float64Array]

#: The columns of every table of rules.
BASIC_MEASURES: dict[str, Measure] = {
    "support": lambda rules: rules.union.counts / rules.basket_count,
    "confidence": lambda rules: rules.union.counts / rules.antecedent.counts,
    "lift": _compute_lift,
}
#: Further columns where the items have utilities.
UTILITY_MEASURES: dict[str, Measure] = {
    "utility": _compute_utility,
    "utility_confidence": _compute_utility_confidence,
    "utility_lift": _compute_utility_lift,
    "gain": _compute_gain,
}
#: The columns that are added on request.
EXTRA_MEASURES: dict[str, Measure] = {
    "antecedent_support": lambda rules: rules.antecedent.counts / rules.basket_count,
    "consequent_support": lambda rules: rules.consequent.counts / rules.basket_count,
    "representativity": lambda rules: np.ones(len(rules.union.counts)),
    "leverage": lambda rules: _compute_scaled_leverage(rules) / rules.basket_count**2,
    "conviction": _compute_conviction,
    "zhangs_metric": _compute_zhangs_metric,
    "jaccard": _compute_jaccard,
    "certainty": _compute_certainty,
    "kulczynski": _compute_kulczynski,
    "cosine": _compute_cosine,
    "p_value": _compute_p_value,
    "odds_ratio": lambda rules: _divide_odds(_count_cells(rules)),
    "odds_ratio_low": partial(_compute_odds_ratio_limit, z_score=-_INTERVAL_Z),
    "odds_ratio_high": partial(_compute_odds_ratio_limit, z_score=_INTERVAL_Z),
    "confidence_low": partial(_compute_confidence_limit, z_score=-_INTERVAL_Z),
    "confidence_high": partial(_compute_confidence_limit, z_score=_INTERVAL_Z),
}
ALL_MEASURES: dict[str, Measure] = {
    "count": lambda rules: rules.union.counts,
    **BASIC_MEASURES,
    **UTILITY_MEASURES,
    **EXTRA_MEASURES,
}
SMALLER_IS_BETTER = frozenset({"p_value"})
