"""Recommending items for baskets by the rules that apply to them."""

import numpy as np
import polars as pl

from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..csr import Csr, build_indptr, compute_row_positions
from ..data.baskets import Baskets, BasketsLike
from ..messages import emit_warning, format_count, format_values
from .other_baskets import coerce_baskets, translate_items
from .rule_table import RuleTable


class RuleRecommender:
    """An index of rules, built once for any number of baskets."""

    def __init__(self, table: RuleTable) -> None:
        self._metadata = table.metadata
        # Among equally confident rules, the kernel takes the first, which must be the best ranked.
        self._rules = table.select(table.ranking).to_scored_rules()
        utilities = self._metadata.utilities
        if utilities is None:
            utilities = np.ones(len(self._metadata.items))
        with start_job("Indexing rules", "Keep fewer rules") as job:
            self._index = kernels.RuleIndex(job, self._rules, utilities)

    def recommend(self, data: BasketsLike, limit: int) -> pl.DataFrame:
        baskets = coerce_baskets(data, self._metadata)
        items = self._metadata.items
        rows = self._translate_items(baskets)
        with start_job("Recommending", "Ask for fewer baskets at a time, or a smaller `n=`") as job:
            result = self._index.recommend(job, rows, limit)
            basket_indices = np.repeat(np.arange(len(baskets)), result.list_lengths)
            positions = compute_row_positions(build_indptr(result.list_lengths))
            antecedents = self._rules.itemsets.take_rows(self._rules.antecedents[result.rule_indices])
            columns = [
                baskets._ids.to_series("basket", basket_indices),
                items.to_series("item", result.items),
                pl.Series("score", result.scores),
                pl.Series("rank", positions + 1),
                items.to_list_series("antecedent", antecedents),
            ]
            if self._metadata.labels is not None:
                columns.append(pl.Series("item_label", self._metadata.labels, pl.String).gather(result.items))
                columns += self._metadata.build_label_columns(antecedent=antecedents)
            return pl.DataFrame(columns)

    def _translate_items(self, baskets: Baskets) -> Csr:
        rows, unknown_ids = translate_items(baskets, self._metadata, use_labels=True)
        # Saved rules lack the items that are in no rule, so for them only a complete mismatch gets a warning.
        is_expected = self._metadata.is_partial and len(rows.indices) > 0
        if unknown_ids and not is_expected:
            count = format_count(len(unknown_ids), "item")
            emit_warning(f"the rules do not know {count} in these baskets: {format_values(unknown_ids)}")
        return rows
