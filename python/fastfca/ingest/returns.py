"""Netting returns against the sales of the same basket or customer."""

from collections.abc import Callable

import numpy as np

from ..array_types import MAX_INDEX, Array, BoolArray, Float64Array
from ..backend.array_ops import encode_pairs, factorize

#: A net quantity below this fraction of the gross quantity is rounding error, as in 0.1 + 0.2 − 0.3.
NET_QUANTITY_TOLERANCE = 1e-12


def mask_net_sales(
    basket_codes: Array, quantities: Float64Array, encode_items: Callable[[BoolArray], Array]
) -> BoolArray:
    """Mark the nonzero lines of each item whose quantities in its basket sum to more than 0.

    `encode_items` returns the item codes of the marked lines. It is called only for baskets with a return.
    """
    is_kept: BoolArray = quantities > 0
    is_return = quantities < 0
    has_return = np.zeros(int(basket_codes.max(initial=0)) + 1, bool)
    has_return[basket_codes[is_return]] = True
    is_affected = has_return.take(basket_codes)
    if not (is_affected & is_kept).any():
        return is_kept
    is_affected &= is_kept | is_return
    _, groups = factorize(encode_pairs(basket_codes[is_affected], encode_items(is_affected), MAX_INDEX))
    is_kept[is_affected] = (sum_net_quantities(groups, quantities[is_affected]) > 0)[groups]
    return is_kept


def sum_net_quantities(groups: Array, quantities: Float64Array) -> Float64Array:
    """Return the sum of each group's quantities, with 0 for one that is only rounding error."""
    net_quantities = np.bincount(groups, quantities)
    gross_quantities = np.bincount(groups, np.abs(quantities))
    return np.where(np.abs(net_quantities) > NET_QUANTITY_TOLERANCE * gross_quantities, net_quantities, 0.0)
