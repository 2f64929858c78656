"""Inputs that the tests of rules share, and conversions of a rule table to plain Python values."""

#: Prices for the items of `small_baskets`, with inexact decimals, a tie, a negative price and a zero.
PRICES = dict(enumerate([0.1, 0.2, 0.3, 2, 2, 5, -1, 0]))


def list_rule_sides(rules):
    """Return each rule as an (antecedent, consequent) pair of tuples."""
    rows = rules.frame.select("antecedent", "consequent").rows()
    return [(tuple(antecedent), tuple(consequent)) for antecedent, consequent in rows]


def map_rules_to_measure(rules, measure):
    """Return {(antecedent, consequent): value of the column `measure`}, in rank order."""
    return dict(zip(list_rule_sides(rules), rules.frame[measure], strict=True))


def format_rules(rules):
    """Return each rule of single-letter items as a string such as "pq>r"."""
    return [f"{''.join(antecedent)}>{''.join(consequent)}" for antecedent, consequent in list_rule_sides(rules)]
