"""Conversion of an itemset table to plain Python values."""


def map_itemsets_to_counts(frame):
    return {tuple(items): count for items, count in frame.select("items", "count").rows()}
