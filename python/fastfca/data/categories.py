"""Replacing items with their categories."""

from typing import Any

import numpy as np

from ..array_types import Int32Array
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids
from ..ingest.item_columns import read_categories
from ..messages import emit_warning, format_count, format_values
from ..tables.series import to_series


def assign_categories(
    mapping: Any, encoding: str | None, items: Vocabulary, labels: list[str] | None
) -> tuple[Vocabulary, Int32Array]:
    """Return the categories in use, ascending, and each item's index among them."""
    categories, category_indices = read_categories(mapping, items, encoding)
    ungrouped_items = np.flatnonzero(category_indices < 0)
    if len(ungrouped_items) == 0:
        return categories.compact(category_indices)
    # Categories have no labels, so these items go by their labels.
    ungrouped_names = (items.values if labels is None else np.array(labels, object))[ungrouped_items].tolist()
    count = format_count(len(ungrouped_items), "item")
    emit_warning(f"no category for {count}, which will not be grouped: {format_values(ungrouped_names)}")
    names = categories.values.astype(object)[category_indices]
    names[ungrouped_items] = ungrouped_names
    return encode_ids(IdColumn(to_series(names.tolist())))
