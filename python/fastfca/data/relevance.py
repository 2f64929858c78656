"""Which ratings count as liked.

The default is the top quarter of the scale, and an inferred scale ends at the most extreme rating. One typing error,
or a column of counts, can therefore leave almost nothing liked; one code such as -999 can make everything liked. Such
a default is rejected.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..array_types import BoolArray, Float64Array
from ..errors import ArgumentError, InputError
from ..validation import Interval, validate_interval
from .ratings import Ratings

#: A side of the liked interval's lower bound that has less than this fraction of the ratings consists of outliers.
MIN_FRACTION = 0.01
# The top quarter of a usual scale has at most three steps, and on such a scale nearly every rating may be a like.
_MAX_LIKED_STEPS = 3


class LikeCounts(NamedTuple):
    """The counts for one part of the ratings, such as a Spark partition."""

    rating_count: int
    liked_count: int
    #: The lowest few distinct liked ratings.
    liked_values: list[float]


def resolve_like_interval(like: Interval | None, scale: Interval) -> Interval:
    """Return `like`, which must overlap the scale, or for None the top quarter of the scale."""
    low, high = scale
    if like is None:
        # Rounded, so that on a scale of 0 to 0.4 a rating of 0.3 is inside.
        lower_bound = float(f"{high - (high - low) / 4:.14g}")
        return min(lower_bound, high), high
    like_low, like_high = validate_interval("like", like)
    if like_low > high or like_high < low:
        actual = f"every rating is {low:g}" if low == high else f"the ratings run from {low:g} to {high:g}"
        hint = "Change it, or give the ratings their full `scale=`"
        raise ArgumentError("like", f"is {like_low:g} to {like_high:g}, but {actual}", hint=hint)
    return like_low, like_high


def mask_in_interval(values: Float64Array, interval: Interval) -> BoolArray:
    low, high = interval
    return (values >= low) & (values <= high)


def merge_scales(scales: Iterable[Interval]) -> Interval:
    """Return the smallest interval that contains all the scales."""
    lows, highs = zip(*scales, strict=True)
    return min(lows), max(highs)


def validate_inferred_like(*parts: Ratings) -> None:
    """Raise `InputError` if the scale of these ratings is inferred and its top quarter is implausible as "liked"."""
    if all(part._is_scale_inferred for part in parts):
        scale = merge_scales(part.scale for part in parts)
        validate_like_counts([count_likes(part._values, scale) for part in parts], scale)


def count_likes(values: Float64Array, scale: Interval) -> LikeCounts:
    is_liked = mask_in_interval(values, resolve_like_interval(None, scale))
    liked_count = int(np.count_nonzero(is_liked))
    liked_values = []
    # The distinct values matter only if nearly all ratings are liked, and they take a sort to find.
    if 2 * liked_count > len(values):
        liked_values = np.unique(values[is_liked])[: _MAX_LIKED_STEPS + 1].tolist()
    return LikeCounts(len(values), liked_count, liked_values)


def validate_like_counts(parts: Sequence[LikeCounts], scale: Interval) -> None:
    rating_count = sum(part.rating_count for part in parts)
    liked_count = sum(part.liked_count for part in parts)
    liked_values = {value for part in parts for value in part.liked_values}
    min_count = MIN_FRACTION * rating_count
    low, high = scale
    if liked_count < min_count:
        extreme_value = high
    elif rating_count - liked_count < min_count and len(liked_values) > _MAX_LIKED_STEPS:
        extreme_value = low
    else:
        return
    raise InputError(
        f"the extreme rating {extreme_value:.15g} stretches the inferred scale to {low:.15g} to {high:.15g}, so that "
        f"{liked_count:,} of {rating_count:,} ratings would count as liked (its top quarter)",
        parameter="rating",
        hint="Correct that value, pass `like=` with the ratings that mean liked, or read the ratings with their "
        "`scale=`. If the values are counts, read their column as `count=`",
    )
