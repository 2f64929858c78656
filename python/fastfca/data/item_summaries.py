"""One price, quantity and label for each item, from all of its invoice lines."""

import numpy as np

from ..array_types import Float64Array, Int32Array
from ..backend.array_ops import encode_pairs, factorize, gather
from ..backend.dispatch import kernels
from ..backend.job import start_array_job
from ..ids.normalization import normalize_nfc
from ..ids.vocabulary import Vocabulary
from ..ingest.basket_records import BasketRecords


def compute_item_medians(item_indices: Int32Array, values: Float64Array, item_count: int) -> Float64Array:
    """Return each item's median over its lines that have a value, or NaN."""
    item_indices = np.ascontiguousarray(item_indices, np.int32)
    with start_array_job("Finding medians", len(values)) as job:
        return kernels.compute_group_medians(job, item_indices, np.ascontiguousarray(values, np.float64), item_count)


def find_most_common_labels(records: BasketRecords, labels: list[str], label_codes: Int32Array) -> list[str]:
    """Return each item's most common label, with ties going to the first in sort order, or else its id."""
    normalized_labels = [normalize_nfc(label.strip()) for label in labels]
    # The empty label has rank 0, which the code -1 of a null also gets.
    sorted_labels = Vocabulary(np.array(sorted({"", *normalized_labels}), object))
    rank_by_code = np.array([0, *map(sorted_labels.index_by_id.__getitem__, normalized_labels)], np.int32)
    label_ranks = gather(rank_by_code, label_codes + 1)
    pair_keys, pair_codes = factorize(encode_pairs(records.item_indices, label_ranks, len(sorted_labels)))
    pair_items, pair_ranks = np.divmod(pair_keys, len(sorted_labels))
    line_counts = np.where(pair_ranks > 0, np.bincount(pair_codes, minlength=len(pair_keys)), 0)
    # A later entry of the dictionary overwrites an earlier one, so the best label goes last.
    worst_first = np.argsort(-line_counts, kind="stable")[::-1]
    pair_labels = sorted_labels.values[pair_ranks[worst_first]].tolist()
    label_by_item = dict(zip(pair_items[worst_first].tolist(), pair_labels, strict=True))
    return [label_by_item.get(index) or str(item_id) for index, item_id in enumerate(records.items.values.tolist())]
