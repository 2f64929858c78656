"""Building the object columns that mlxtend's frames have."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..array_types import Array
from ..csr import Csr


def to_object_array(values: Sequence[Any]) -> Array:
    """Unlike `np.array`, this never turns tuples into a second dimension."""
    return np.fromiter(values, object, len(values))


def build_frozensets(itemsets: Csr, item_names: Array) -> Array:
    """Return a frozenset of names for each itemset."""
    frozensets = np.empty(itemsets.row_count, object)
    lengths = itemsets.row_lengths
    with _pause_garbage_collection():
        # The itemsets of one length are built from one list for each position, without a Python step for each item.
        for length in np.flatnonzero(np.bincount(lengths)):
            rows = np.flatnonzero(lengths == length)
            row_starts = itemsets.indptr[rows]
            name_lists = [item_names[itemsets.indices[row_starts + position]].tolist() for position in range(length)]
            frozensets[rows] = np.fromiter(map(frozenset, zip(*name_lists, strict=True)), object, len(rows))
    return frozensets


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Creating a million sets would otherwise trigger collections that take longer than creating them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
