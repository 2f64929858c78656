"""Rules are saved as their itemsets and counts; measures and ranking follow from those."""

from types import NoneType

import numpy as np

from ..archive import Archive
from ..array_types import MAX_INDEX
from ..itemsets.item_metadata import ItemMetadata
from ..kernel_types import CountedItemsets, RuleArrays
from .measures import EXPRESSION
from .rule_table import RuleTable

#: The header fields that a file may lack, and what that means.
_OPTIONAL_FIELDS: dict[str, object] = {
    "partial_items": False,
    "n_items": None,
    "is_table": False,
    "dropped": [],
    "item_values": [],
}


def pack_rules(table: RuleTable) -> Archive:
    # Unused itemsets and ids would disclose more of the baskets than the rules do.
    table = table.compact()
    metadata = table.metadata
    header = {
        "kind": "rules",
        "n_baskets": metadata.basket_count,
        "labels": metadata.labels,
        "partial_items": metadata.is_partial,
        "n_items": metadata.total_item_count,
        "is_table": metadata.is_table,
        "dropped": metadata.dropped,
        "item_values": list(metadata.item_values),
        "ranked_by": table.ranked_by,
        "measures": table.extra_measures,
        "min_count": table.min_count,
        "threshold": table.threshold,
        "paper_threshold": table.paper_threshold,
    }
    archive = Archive(header)
    archive.put_csr("itemsets", table.counted.itemsets)
    archive.put_ids("items", metadata.items)
    archive.put(
        utility=metadata.utilities,
        quantities=metadata.quantities,
        scores=table.scores,
        **{f"item_values_{index}": values for index, values in enumerate(metadata.item_values.values())},
        itemset_counts=table.counted.counts,
        counts=table.rules.counts,
        sides=np.concatenate([table.rules.antecedents, table.rules.consequents]),
    )
    return archive


def unpack_rules(archive: Archive) -> RuleTable:
    archive.header.update(_OPTIONAL_FIELDS | archive.header)
    metadata = _unpack_metadata(archive)
    itemsets = archive.get_csr("itemsets", len(metadata.items))
    itemset_counts = archive.get_array(
        "itemset_counts", np.int32, length=itemsets.row_count, upper_bound=metadata.basket_count + 1
    )
    counted = CountedItemsets(itemsets, itemset_counts)
    counts = archive.get_array("counts", np.int32)
    sides = archive.get_array("sides", np.int32, length=2 * len(counts), upper_bound=itemsets.row_count)
    antecedents, consequents = sides.reshape(2, -1)
    rules = RuleArrays(antecedents, consequents, counts)
    if not _are_counts_possible(metadata.basket_count, counted, rules):
        raise ValueError("the counts are impossible")
    table = RuleTable(
        metadata,
        counted,
        rules,
        min_count=archive.get_value("min_count", int, NoneType),
        threshold=archive.get_value("threshold", float, NoneType),
        paper_threshold=archive.get_value("paper_threshold", float, NoneType),
    )
    table = table.with_measures(*archive.get_strings("measures"))
    ranked_by = archive.get_value("ranked_by", str)
    if ranked_by == EXPRESSION:
        return table.rank_by_scores(archive.get_nullable_floats("scores", len(counts)))
    return table.rank_by(ranked_by)


def _unpack_metadata(archive: Archive) -> ItemMetadata:
    items = archive.get_ids("items")
    utilities = archive.get_optional_array("utility", np.float64, length=len(items))
    if utilities is not None and not np.isfinite(utilities).all():
        raise ValueError("a utility is not finite")
    original_item_count = archive.get_value("n_items", int, NoneType)
    if original_item_count is not None and not len(items) <= original_item_count <= MAX_INDEX:
        raise ValueError("the number of items is impossible")
    item_values = {
        name: archive.get_nullable_floats(f"item_values_{index}", len(items))
        for index, name in enumerate(archive.get_strings("item_values"))
    }
    has_labels = archive.header["labels"] is not None
    return ItemMetadata(
        items=items,
        basket_count=archive.get_value("n_baskets", int),
        utilities=utilities,
        labels=archive.get_strings("labels", len(items)) if has_labels else None,
        is_partial=archive.get_value("partial_items", bool),
        original_item_count=original_item_count,
        quantities=archive.get_optional_array("quantities", np.float64, length=len(items)),
        item_values=item_values,
        is_table=archive.get_value("is_table", bool),
        dropped=tuple(archive.get_strings("dropped")),
    )


def _are_counts_possible(basket_count: int, counted: CountedItemsets, rules: RuleArrays) -> bool:
    if not 0 < basket_count <= MAX_INDEX or not counted.itemsets.row_lengths.all():
        return False
    antecedent_counts = counted.counts[rules.antecedents].astype(np.int64)
    consequent_counts = counted.counts[rules.consequents].astype(np.int64)
    either_side_counts = antecedent_counts + consequent_counts - rules.counts
    is_within_sides = rules.counts <= np.minimum(antecedent_counts, consequent_counts)
    return bool(((rules.counts > 0) & is_within_sides & (either_side_counts <= basket_count)).all())
