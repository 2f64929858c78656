"""Expressing other baskets in the items of a set of rules."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from ..backend.csr_ops import build_csr
from ..csr import Csr, expand_row_indices
from ..data.baskets import Baskets
from ..errors import InputError
from ..ingest.table_items import find_bins, find_overlapping_bin
from ..input_types import Id
from ..itemsets.item_metadata import ItemMetadata
from ..messages import format_value
from ..tables.frames import frame_to_table, is_frame


class TranslatedBaskets(NamedTuple):
    #: In the rules' item indices.
    rows: Csr
    #: The baskets' items that the rules lack.
    unknown_ids: list[Id]


def coerce_baskets(data: Any, metadata: ItemMetadata) -> Baskets:
    """For the rules of a table, a frame is a table too, and its numbers get the bins of the rules."""
    if not metadata.is_table:
        return Baskets._coerce(data)
    item_names = metadata.items.values.tolist()
    if is_frame(data) and (bins := find_bins(item_names, frame_to_table(data).names or [])):
        return Baskets(data, layout="table", bins=bins)
    baskets = Baskets._coerce(data)
    if conflict := find_overlapping_bin(item_names, baskets._items.values.tolist()):
        problem = f"the rules have {format_value(conflict[0])}, but these rows have {format_value(conflict[1])}"
        raise InputError(problem, parameter="bins", hint="Read both tables with the same edges in `bins=`")
    return baskets


def translate_items(baskets: Baskets, metadata: ItemMetadata, use_labels: bool) -> TranslatedBaskets:
    """With `use_labels`, a name that is no id stands for every item with that label."""
    items = metadata.items
    item_indices = items.match(baskets._items)
    own_indices = np.flatnonzero(item_indices >= 0).tolist()
    rule_indices = item_indices[own_indices].tolist()
    if use_labels and metadata.labels is not None and len(own_indices) < baskets.n_items:
        indices_by_label = defaultdict(list)
        for index, label in enumerate(metadata.labels):
            indices_by_label[label].append(index)
        for own_index in np.flatnonzero(item_indices < 0).tolist():
            labelled_indices = indices_by_label[baskets._items.values[own_index]]
            own_indices += [own_index] * len(labelled_indices)
            rule_indices += labelled_indices
    if not own_indices:
        items.require_same_type(baskets._items, "item")

    shape = baskets.n_items, len(items)
    translation = build_csr(np.array(own_indices, np.int32), np.array(rule_indices, np.int32), shape)
    entries = translation.take_rows(baskets._rows.indices)
    basket_indices = np.repeat(expand_row_indices(baskets._rows.indptr), entries.row_lengths)
    rows = build_csr(basket_indices, entries.indices, (len(baskets), len(items)))
    return TranslatedBaskets(rows, baskets._items.values[translation.row_lengths == 0].tolist())
