"""Questions that only the values raise. These checks never change a reading: they pass, or raise `InputError`."""

from typing import Any

import numpy as np

from ...array_types import Array, Float64Array
from ...errors import InputError, Suggestion

# This many lines or ratings show a pattern, and cost well under 1 ms.
_CHECKED_LENGTH = 10_000
# A placeholder is common, whereas a typing error is rare.
_MIN_PLACEHOLDER_FRACTION = 0.05
# A few ratings may be distributed in any way, so only these values are suspected before they are that frequent.
_CONVENTIONAL_PLACEHOLDERS = (-1, -99, 99, -999, 999, -9999, 9999)
_MIN_PLACEHOLDER_COUNT = 50
# With fewer other values, the scale may be just like, neutral and dislike.
_MIN_SCALE_STEPS = 3
# The fraction of zeros from which they may be missing ratings: in lines of ratings, and in a grid without empty cells.
_LONG_ZERO_FRACTION = 0.5
_GRID_ZERO_FRACTION = 0.25


def reject_line_totals(items: Array, quantities: Float64Array, prices: Float64Array, column: Any, source: str) -> None:
    """Ask if the prices of one item follow its quantities, as the totals of lines do."""
    items, quantities, prices = (array[:_CHECKED_LENGTH] for array in (items, quantities, prices))
    sales = np.flatnonzero((quantities > 0) & (prices > 0))
    sales = sales[np.argsort(items[sales], kind="stable")]
    quantity_changes = np.diff(np.log(quantities[sales]))
    price_changes = np.diff(np.log(prices[sales]))
    is_comparable = (np.diff(items[sales]) == 0) & (quantity_changes != 0)
    is_proportional = np.abs(price_changes - quantity_changes) < np.abs(price_changes) / 2
    if 2 * np.count_nonzero(is_comparable & is_proportional) > np.count_nonzero(is_comparable):
        raise InputError(
            f"the column {column!r} grows with the quantity, so it may hold each line's total",
            location=source,
            parameter="total",
            suggestions=[Suggestion("if it does", total=column), Suggestion("if it holds unit prices", price=column)],
        )


def reject_placeholder_ratings(ratings: Float64Array, is_full_grid: bool, source: str) -> None:
    """Ask if a common value at one end of the range may stand for "not rated": 0, -1, or one far from the others."""
    # An odd step does not resonate with sorted or periodic data.
    values, counts = np.unique(ratings[:: len(ratings) // _CHECKED_LENGTH | 1], return_counts=True)
    fractions = counts / counts.sum()
    placeholder = _find_placeholder(values, fractions, counts, is_full_grid)
    if placeholder is None:
        return
    value = float(values[placeholder])
    raise InputError(
        f"{fractions[placeholder]:.0%} of the ratings are {value:g}, which could be a rating or a missing value",
        location=source,
        parameter="missing",
        suggestions=[
            Suggestion("if it is missing", missing=simplify_number(value)),
            Suggestion("if it is a rating", scale=(simplify_number(ratings.min()), simplify_number(ratings.max()))),
        ],
    )


def _find_placeholder(values: Float64Array, fractions: Array, counts: Array, is_full_grid: bool) -> int | None:
    is_zero_common = (values == 0) & (fractions >= (_GRID_ZERO_FRACTION if is_full_grid else _LONG_ZERO_FRACTION))
    if is_full_grid and is_zero_common.any():
        return int(is_zero_common.argmax())
    if len(values) <= _MIN_SCALE_STEPS:
        return None
    is_conventional = np.isin(values, _CONVENTIONAL_PLACEHOLDERS)
    is_established = counts >= np.where(is_conventional, 2, _MIN_PLACEHOLDER_COUNT)
    is_common = is_established & (fractions >= _MIN_PLACEHOLDER_FRACTION)
    is_below_scale = (values[0] == -1 and values[1] > 0) or values[1] - values[0] > 2 * (values[-1] - values[1])
    if is_common[0] and (is_zero_common[0] or is_below_scale):
        return 0
    is_above_scale = values[-1] - values[-2] > 2 * (values[-2] - values[0])
    return -1 if is_common[-1] and is_above_scale else None


def simplify_number(value: float) -> float:
    """Return an integer where possible, so that a message shows it as users type it."""
    return int(value) if float(value).is_integer() else float(value)
