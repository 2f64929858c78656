"""High-utility itemsets: those that bring in the most revenue or profit."""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from ..array_types import Float64Array, Int32Array, Int64Array
from ..backend.array_ops import argsort_stable
from ..backend.dispatch import kernels
from ..backend.job import start_job
from ..data.baskets import Baskets, BasketsLike
from ..errors import ArgumentError, InputError
from ..ingest.item_metadata import read_utilities, require_utilities
from ..input_types import ItemValues
from ..kernel_types import Job, UtilityItemsets
from ..messages import emit_warning
from ..tolerances import RELATIVE_TOLERANCE
from ..validation import validate_number
from .item_metadata import ItemMetadata
from .search_config import validate_limit

DEFAULT_TOP = 100
# A result of this many itemsets takes tens of megabytes, so it fits wherever the search does.
_SUGGESTED_TOP = 100_000

# The kernel adds values as int64. With the total below 2^61, no sum or bound overflows.
_TOTAL_BITS = 61
# A threshold above any possible total.
_UNREACHABLE_UTILITY = 2**62
_MAX_TOTAL = 1e300
_MAX_BINARY_EXPONENT = 1000
_MAX_DECIMAL_DIGITS = 9
# The relative error that a product of a decimal price, a quantity and a power of ten can have, with a margin.
_DECIMAL_TOLERANCE = 1e-13
# The temporary arrays of a block fit in the L2 cache, and a wrong decimal scale nearly always fails in the first block.
_BLOCK_LENGTH = 8192


def high_utility_itemsets(
    baskets: BasketsLike,
    min_utility: float | None = None,
    top: int | None = None,
    utility: ItemValues | None = None,
    max_length: int | None = None,
) -> pl.DataFrame:
    """Find the itemsets of highest utility.

    An itemset's utility is price × quantity, summed over its items in the baskets that contain them all. Values may be
    fractions or losses.

    Args:
        baskets: `Baskets`, or anything that its constructor takes.
        min_utility: The minimum utility, above 0.
        top: Keep only this many, ties going by count, length and items. With no `min_utility`, it is 100 by default.
        utility: {item: utility of one unit}, or a table or file, in place of the prices on the lines.
        max_length: The maximum number of items in an itemset.

    Returns:
        The columns items, utility and count, and items_label if the items have labels; by descending utility.

    Raises:
        InputError: An item has no utility, or an argument is invalid.
        LimitError: The result would exceed the memory budget.

    Example:
        >>> import fastfca as ff
        >>> baskets = [["tea", "jam"], ["tea", "jam"], ["tea"]]
        >>> ff.high_utility_itemsets(baskets, top=2, utility={"tea": 1, "jam": 3}).rows()
        [(['jam', 'tea'], 8.0, 2), (['jam'], 6.0, 2)]
    """
    baskets = Baskets._coerce(baskets)
    if min_utility is not None and not 0 < validate_number("min_utility", min_utility) < math.inf:
        raise ArgumentError("min_utility", f"must be above 0, not {min_utility:g}")
    if top is None and min_utility is None:
        top = DEFAULT_TOP
        emit_warning(f"kept the best {top}; choose with `top=` or `min_utility=`")
    if top is not None:
        top = validate_limit("top", top)
    values, scale = _convert_to_fixed_point(_compute_entry_values(baskets, utility))
    scaled_threshold = min((min_utility or 0) * scale * (1 - RELATIVE_TOLERANCE), _UNREACHABLE_UTILITY)
    threshold = max(math.ceil(scaled_threshold), 1)
    length_limit = validate_limit("max_length", max_length)

    with start_job("Mining high-utility itemsets", _format_memory_hint(top)) as job:
        mined = kernels.mine_high_utility_itemsets(job, baskets._rows, values, threshold, top, length_limit)
        order = _rank_itemsets(job, mined)[:top]
        itemsets = kernels.take_rows(job, mined.itemsets, order)
    if len(order) == 0:
        requirement = "above 0" if min_utility is None else f"of {min_utility:g} or more"
        emit_warning(f"no itemset has a utility {requirement}")
    metadata = ItemMetadata(baskets._items, len(baskets), labels=baskets._item_labels)
    columns = [
        baskets._items.to_list_series("items", itemsets),
        pl.Series("utility", mined.utilities[order] / scale),
        pl.Series("count", mined.counts[order].astype(np.int64)),
        *metadata.build_label_columns(items=itemsets),
    ]
    return pl.DataFrame(columns)


def _format_memory_hint(top: int | None) -> str:
    if top is None or top > _SUGGESTED_TOP:
        return f"`top={_SUGGESTED_TOP}` would fit; or raise `min_utility=`, or set `max_length=`"
    return "Set `max_length=`"


def _rank_itemsets(job: Job, mined: UtilityItemsets) -> Int32Array:
    """Return the order by descending utility, descending count, ascending length, and then by items."""
    order = kernels.argsort_rows(job, mined.itemsets)
    # Stable sorts, from the least significant key to the most.
    for key in (-mined.itemsets.row_lengths, mined.counts, mined.utilities):
        descending_key = key.max(initial=0) - key[order]
        order = order[argsort_stable(descending_key)]
    return order


def _compute_entry_values(baskets: Baskets, utility: ItemValues | None) -> Float64Array:
    """Return the value of each item in each basket."""
    item_indices = baskets._rows.indices
    if utility is not None:
        unit_values = read_utilities(utility, baskets._items)
        require_utilities(unit_values, baskets._items)
        if baskets._quantities is None:
            return unit_values[item_indices]
        return unit_values[item_indices] * baskets._quantities
    if baskets._values is None:
        problem = "high-utility itemsets need a value for each item"
        raise InputError(problem, parameter="utility", hint="Pass `utility=`, or a `price=` column")
    if not np.isfinite(baskets._values).all():
        # One line without a price makes its item's total NaN.
        item_totals = np.bincount(item_indices, baskets._values, baskets.n_items).astype(np.float64)
        require_utilities(item_totals, baskets._items)
    return baskets._values


def _convert_to_fixed_point(values: Float64Array) -> tuple[Int64Array, float]:
    """Return the values as integers, which add up exactly in any order, and the factor that was applied.

    The factor is the smallest power of ten that makes every value an integer, as one does for prices; or else a power
    of two.
    """
    total = sum(float(np.abs(values[block]).sum()) for block in _iter_blocks(len(values)))
    if not total < _MAX_TOTAL:
        raise InputError(f"the values are too large to add up: their magnitudes sum to {total:g}")
    for decimal_digits in range(_MAX_DECIMAL_DIGITS + 1):
        scale = 10.0**decimal_digits
        if total * scale >= 2**_TOTAL_BITS:
            break
        integers = _scale_to_integers(values, scale)
        if integers is not None:
            return integers, scale
    scale = 2.0 ** min(math.floor(_TOTAL_BITS - math.log2(total)), _MAX_BINARY_EXPONENT)
    return np.rint(values * scale).astype(np.int64), scale


def _scale_to_integers(values: Float64Array, scale: float) -> Int64Array | None:
    """Return `values * scale`, or None if any product is not an integer within `_DECIMAL_TOLERANCE`."""
    integers = np.empty(len(values), np.int64)
    for block in _iter_blocks(len(values)):
        products = values[block] * scale
        rounded = np.rint(products)
        if not (np.abs(products - rounded) <= _DECIMAL_TOLERANCE * np.abs(products)).all():
            return None
        integers[block] = rounded
    return integers


def _iter_blocks(length: int) -> Iterator[slice]:
    for start in range(0, length, _BLOCK_LENGTH):
        yield slice(start, start + _BLOCK_LENGTH)
