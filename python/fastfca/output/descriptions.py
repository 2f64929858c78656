"""One plain sentence for each column of rules and itemsets, for readers who do not know the measures."""

_LEFT = "the “if” items"
_RIGHT = "the “then” items"

#: The columns of `Rules.frame`, `Rules.evaluate` and itemsets. Where a name is shared, the sentence is about a rule.
COLUMN_DESCRIPTIONS = {
    "group": "The set of baskets on which the rule was counted.",
    "antecedent": f"The ids of {_LEFT}, on the left side of the rule.",
    "consequent": f"The ids of {_RIGHT}, on the right side of the rule.",
    "items": "The ids of the items that occur together.",
    "antecedent_label": f"The names of {_LEFT}.",
    "consequent_label": f"The names of {_RIGHT}.",
    "items_label": "The names of the items that occur together.",
    "count": "The number of baskets (or rows of a table) that contain all the items.",
    "support": "The share of all baskets that contain all the items.",
    "confidence": f"Of the baskets with {_LEFT}, the share that also contain {_RIGHT}.",
    "confidence_low": "The lower end of a 95% interval for the confidence.",
    "confidence_high": "The upper end of a 95% interval for the confidence.",
    "lift": f"How many times as common {_RIGHT} are in baskets with {_LEFT} as in all baskets; 1 means no association.",
    "lift_low": (
        "A cautious lower bound on the lift that allows for chance and for the number of possible rules; "
        "above 1, the rule is significant."
    ),
    "odds_ratio": f"The odds of {_RIGHT} in baskets with {_LEFT}, divided by their odds in the other baskets.",
    "odds_ratio_low": "The lower end of a 95% interval for the odds ratio.",
    "odds_ratio_high": "The upper end of a 95% interval for the odds ratio.",
    "p_value": (
        "The probability of so many baskets with both sides if the sides were independent (Fisher's exact test), "
        "not corrected for the number of rules."
    ),
    "gain": (
        f"The value of {_RIGHT}, at their typical quantities, in the baskets that have both sides beyond the number "
        "that chance would give; it is not a forecast of extra sales."
    ),
    "utility": "The support times the mean utility, such as the price, of all the rule's items.",
    "utility_confidence": f"The utility of the rule divided by that of {_LEFT}.",
    "utility_lift": "The utility of the rule divided by the product of the utilities of its two sides.",
    "expression": "The value of the formula by which the rules were ranked.",
    "antecedent_support": f"The share of all baskets that contain {_LEFT}.",
    "consequent_support": f"The share of all baskets that contain {_RIGHT}.",
    "representativity": "The share of baskets in which none of the rule's items is unknown, which is always 1 here.",
    "leverage": "The support minus the support that independent sides would have; 0 means no association.",
    "conviction": (
        "How many times as often the rule would fail if its sides were independent; inf means that it never fails."
    ),
    "zhangs_metric": "The association from -1 (the sides never occur together) through 0 (independent) to 1.",
    "jaccard": "Of the baskets that contain either side, the share that contain both.",
    "certainty": f"The part of the gap between the share of {_RIGHT} in all baskets and 100% that the rule closes.",
    "kulczynski": "The mean of the confidence of the rule and that of its reverse.",
    "cosine": "The geometric mean of the confidence of the rule and that of its reverse.",
}
#: The columns that mean something else in a table of itemsets.
ITEMSET_DESCRIPTIONS = {
    "utility": "The total value of these items, such as price × quantity, in the baskets that contain them all.",
}
_SIDE_PREFIXES = {"antecedent_": _LEFT, "consequent_": _RIGHT}


def describe_column(name: str) -> str | None:
    """Return the sentence for a column, also one that `Rules.with_item_values` adds; None for an unknown column."""
    if name in COLUMN_DESCRIPTIONS:
        return COLUMN_DESCRIPTIONS[name]
    for prefix, side in _SIDE_PREFIXES.items():
        if name.startswith(prefix):
            return f"The mean of “{name.removeprefix(prefix)}” over {side}."
    return None
