"""Counting rules on other baskets than those that they were mined from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from ..backend.csr_ops import unite_rows
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr
from ..data.baskets import Baskets
from ..ids.vocabulary import is_one_id
from ..messages import emit_warning, format_count, format_values
from . import measures
from .measures import ItemsetValues, RuleCounts
from .other_baskets import coerce_baskets, translate_items
from .rule_table import RuleTable

_MEASURES = ("support", "confidence", "lift", "p_value")


def evaluate_rules(table: RuleTable, data: Any) -> pl.DataFrame:
    """Return the table of `Rules.evaluate`."""
    ranked = table.select(table.ranking).compact()
    if not _is_mapping_of_groups(data):
        return _count_rules(ranked, coerce_baskets(data, ranked.metadata), "these baskets")
    group_names = pl.Series("group", list(data), strict=False)
    frames = []
    for index, (name, group) in enumerate(data.items()):
        frame = _count_rules(ranked, coerce_baskets(group, ranked.metadata), f"the baskets of {format_values([name])}")
        frames.append(frame.insert_column(0, group_names.new_from_index(index, frame.height)))
    return pl.concat(frames)


def _is_mapping_of_groups(data: Any) -> bool:
    """The values of {basket: items} are collections of ids, or mappings from ids to quantities."""

    def is_group(value: Any) -> bool:
        if isinstance(value, Mapping):
            return not all(map(is_one_id, value.values()))
        if isinstance(value, list | tuple):
            return not all(map(is_one_id, value))
        return isinstance(value, Baskets) or hasattr(type(value), "_to_basket_records") or _is_two_dimensional(value)

    return isinstance(data, Mapping) and any(map(is_group, data.values()))


def _is_two_dimensional(value: Any) -> bool:
    return isinstance(value, pl.LazyFrame) or len(getattr(value, "shape", ())) == 2


def _count_rules(table: RuleTable, baskets: Baskets, description: str) -> pl.DataFrame:
    metadata = table.metadata
    rows = translate_items(baskets, metadata, use_labels=False).rows
    absent_items = metadata.items.values[np.bincount(rows.indices, minlength=len(metadata.items)) == 0].tolist()
    if absent_items:
        count = format_count(len(absent_items), "item")
        emit_warning(f"{description} lack {count} of the rules: {format_values(absent_items)}")
    itemsets = table.counted.itemsets
    with start_job("Evaluating rules", "Keep fewer rules") as job:
        antecedents = kernels.take_rows(job, itemsets, table.rules.antecedents)
        consequents = kernels.take_rows(job, itemsets, table.rules.consequents)
        counts = kernels.count_itemsets(job, rows, Csr.concatenate([itemsets, unite_rows(antecedents, consequents)]))
        sides = ItemsetValues(counts[: itemsets.row_count].astype(np.float64))
        joint_counts = counts[itemsets.row_count :]
        rule_counts = RuleCounts(
            float(len(baskets)),
            sides.take(table.rules.antecedents),
            sides.take(table.rules.consequents),
            ItemsetValues(joint_counts.astype(np.float64)),
        )
        # A side may be in none of these baskets.
        with np.errstate(invalid="ignore"):
            values = {name: measures.ALL_MEASURES[name](rule_counts) for name in _MEASURES}
        columns = [
            metadata.items.to_list_series("antecedent", antecedents),
            metadata.items.to_list_series("consequent", consequents),
            pl.Series("count", joint_counts.astype(np.int64)),
            *(pl.Series(name, column, nan_to_null=True) for name, column in values.items()),
            *metadata.build_label_columns(antecedent=antecedents, consequent=consequents),
        ]
        return pl.DataFrame(columns)
