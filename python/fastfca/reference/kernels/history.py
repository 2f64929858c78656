"""Converting a visitor's history from Python objects to arrays."""

from typing import Any

import numpy as np

from ...csr import Csr
from ...kernel_types import EncodedHistory
from ...validation import Interval
from .conversion import to_float64_array


def encode_history(
    items: list[Any], values: list[Any], index_by_id: dict[Any, int], scale: Interval
) -> EncodedHistory | None:
    low, high = scale
    are_items_known = all(type(item) in (int, str) and item in index_by_id for item in items)
    are_values_valid = all(type(value) in (int, float) and low <= value <= high for value in values)
    if not are_items_known or not are_values_valid or len(set(items)) < len(items):
        return None
    indices = [index_by_id[item] for item in items]
    positions = sorted(range(len(items)), key=indices.__getitem__)
    return EncodedHistory(
        structure=Csr.from_rows([indices], len(index_by_id)),
        values=to_float64_array(values[position] for position in positions),
        positions=np.array(positions, np.int64),
    )
