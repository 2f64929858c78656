"""What a reader should know about a set of rules."""

import json

import numpy as np

from ..messages import emit_warning, format_count, format_value
from .rule_table import RuleTable

#: About the rules that anyone reads first. With fewer rules in all, there is nothing for one item to displace.
_BEST_RULE_COUNT = 50


def warn_dominant_consequent(table: RuleTable) -> None:
    """Emit a note if one item is in the consequent of most of the best rules, as postage is."""
    if len(table) < 2 * _BEST_RULE_COUNT:
        return
    consequents = table.rules.consequents[table.ranking[:_BEST_RULE_COUNT]]
    rule_counts = np.bincount(table.counted.itemsets.take_rows(consequents).indices)
    item_index = int(rule_counts.argmax())
    if 2 * rule_counts[item_index] <= _BEST_RULE_COUNT:
        return
    (item,) = table.metadata.items.to_ids(np.array([item_index]))
    name = format_value(item if table.metadata.labels is None else table.metadata.labels[item_index])
    emit_warning(
        f"{name} is in the consequent of {rule_counts[item_index]} of the best {_BEST_RULE_COUNT} rules. "
        f"If it is a fee and no product, read the baskets with `exclude={json.dumps(item, ensure_ascii=False)}`"
    )


def describe_significance(table: RuleTable) -> str | None:
    """Return one sentence, or None if there is no rule or the rules were saved without what that needs."""
    if table.significant_count is None or len(table) == 0:
        return None
    rule_count = format_count(len(table), "rule")
    if table.significant_count == 0:
        return f"No rule is significant: chance alone could explain each of the {rule_count}"
    return f"Significant: {table.significant_count:,} of {rule_count} (lift_low above 1)"
