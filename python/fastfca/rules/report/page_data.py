"""The data that the report embeds as JSON, and that scripts/data.js reads."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ...array_types import Float64Array
from ...backend.array_ops import invert_permutation
from ...escaping import escape_control_characters
from ...messages import emit_warning, strip_option_markup
from ...output.descriptions import describe_column
from ..measures import round_significant
from ..rule_table import RuleTable

#: The most rules in a report, which keeps the page small enough to search and sort in a browser.
MAX_RULES = 200_000
#: The size of the diverse selection that the page opens with.
TOP_RULE_COUNT = 20
_SHOP_TITLE = "What sells together"
_TABLE_TITLE = "Which values occur together"
# The page shows three digits, and its CSV download all of these. More would only enlarge the file.
_SIGNIFICANT_DIGITS = 6
# JSON has no infinity, so the page reads this as infinite.
_INFINITY_SENTINEL = 1e308
# JavaScript represents every integer below this exactly.
_EXACT_INTEGER_LIMIT = 1e15


def build_page_data(table: RuleTable, title: str | None) -> dict[str, Any]:
    return _build_summary(table, title) | _build_rule_data(table)


def _build_summary(table: RuleTable, title: str | None) -> dict[str, Any]:
    """Return the facts about all rules, including any beyond `MAX_RULES`."""
    metadata = table.metadata
    if title is None:
        title = _TABLE_TITLE if metadata.is_table else _SHOP_TITLE
    return {
        "title": escape_control_characters(title),
        "isTable": metadata.is_table,
        "basketCount": metadata.basket_count,
        "ruleCount": len(table),
        "significantCount": table.significant_count,
        "rankedBy": escape_control_characters(table.ranked_by),
        "minCount": table.min_count,
        "utilityThreshold": table.threshold,
        "dropped": _escape_texts(map(strip_option_markup, metadata.dropped)),
    }


def _build_rule_data(table: RuleTable) -> dict[str, Any]:
    """Return the best `MAX_RULES` rules and the diverse selection, in ranking order."""
    top_ranks = invert_permutation(table.ranking)[table.select_diverse(TOP_RULE_COUNT)]
    included_ranks = np.union1d(np.arange(min(len(table), MAX_RULES)), top_ranks)
    if len(included_ranks) < len(table):
        emit_warning(f"the report holds the best {len(included_ranks):,} of {len(table):,} rules, and says so")
    included = table.select(table.ranking[included_ranks]).compact()
    labels = included.metadata.labels
    measures = {}
    for name in _list_measures(table):
        measures[escape_control_characters(name)] = _to_json_numbers(included.compute_measure(name))
    # Significance is decided before rounding, which could turn a lift_low just above 1 into 1.
    is_significant = np.zeros(len(included), bool)
    if table.significant_count is not None:
        is_significant = included.mask_significant()
    return {
        "itemIds": _escape_texts(included.metadata.items.values.tolist()),
        "itemLabels": None if labels is None else _escape_texts(labels),
        "itemsets": list(included.counted.itemsets.iter_rows()),
        "itemsetCounts": included.counted.counts.tolist(),
        "antecedents": included.rules.antecedents.tolist(),
        "consequents": included.rules.consequents.tolist(),
        "topRules": np.flatnonzero(np.isin(included_ranks, top_ranks)).tolist(),
        "topRuleCount": TOP_RULE_COUNT,
        "significanceFlags": is_significant.astype(np.int8).tolist(),
        "redundancyFlags": included.is_redundant.astype(np.int8).tolist(),
        "measures": measures,
        "descriptions": _describe_measures(table),
        "infinitySentinel": _INFINITY_SENTINEL,
    }


def _list_measures(table: RuleTable) -> list[str]:
    names = ["count", "confidence", "lift"]
    if table.significant_count is not None:
        names.append("lift_low")
    if table.metadata.utilities is not None:
        names.append("gain")
    names += table.extra_measures
    for value_name in table.metadata.item_values:
        names += [f"antecedent_{value_name}", f"consequent_{value_name}"]
    return list(dict.fromkeys([*names, table.ranked_by]))


def _describe_measures(table: RuleTable) -> dict[str, str]:
    descriptions = {}
    for name in _escape_texts(_list_measures(table)):
        description = describe_column(name)
        if description is None:
            continue
        if table.metadata.is_table:
            description = description.replace("baskets", "rows")
        descriptions[name] = description
    return descriptions


def _escape_texts(values: Iterable[object]) -> list[str]:
    return list(map(escape_control_characters, values))


def _to_json_numbers(values: Float64Array) -> list[float | None]:
    values = values.clip(-_INFINITY_SENTINEL, _INFINITY_SENTINEL)
    magnitudes = np.abs(values)
    if (values == np.rint(values)).all() and (magnitudes < _EXACT_INTEGER_LIMIT).all():
        return list(values.astype(np.int64).tolist())
    rounded = np.where(magnitudes < _INFINITY_SENTINEL, round_significant(values, _SIGNIFICANT_DIGITS), values)
    return [None if math.isnan(value) else value for value in rounded.tolist()]
