"""Comparing the parts of a split."""


def collect_pairs(ratings):
    return set(ratings.frame.select("user", "item").rows())
