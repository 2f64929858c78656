"""The best rules, as a notebook displays them."""

import numpy as np

from ..output.notebook import PREVIEW_ROWS, render_preview
from .rule_table import RuleTable


def render_rules(table: RuleTable) -> str:
    summary = f"Rules: {len(table):,} from {table.metadata.basket_count:,} baskets, ranked by {table.ranked_by}"
    if table.significant_count is not None:
        summary += f"; {table.significant_count:,} significant"
    # Only these rules get a table, since that of all rules may take seconds.
    best_rules = table.select(np.sort(table.ranking[:PREVIEW_ROWS]))
    frame = best_rules.build_frame()
    suffix = "" if table.metadata.labels is None else "_label"
    measure_names = [column.name for column in frame if column.dtype.is_numeric()]
    rows = frame.select(frame[name] for name in (f"antecedent{suffix}", f"consequent{suffix}", *measure_names)).rows()
    return render_preview(summary, ("antecedent", "consequent", *measure_names), rows, len(table))
