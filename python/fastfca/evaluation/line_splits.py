"""Splits of the input lines by their times. A pair of user and item may be on both sides."""

import numpy as np

from ..array_types import BoolArray
from ..data.clock import TimeLike, format_time, parse_time
from ..data.ratings import Ratings
from ..errors import InputError
from ..validation import reject_options
from .split_options import compute_sample_size, require_times, validate_hidden
from .splits import Split, find_entries, match_entries
from .user_order import mask_last_keys


def resolve_cut_time(ratings: Ratings, at: TimeLike | None, hidden: float | None) -> float:
    if at is not None:
        reject_options("a split with `at=`", hidden=hidden)
        return parse_time("at", at, require_times(ratings, "at"))
    times = require_times(ratings, "by")
    hidden_count = compute_sample_size(validate_hidden(hidden), len(times))
    if hidden_count == 0:
        raise InputError("this split hides nothing: it needs `hidden=` above 0", parameter="hidden")
    cut_time: float = np.partition(times, -hidden_count)[-hidden_count].item()
    return cut_time


def split_at_time(
    ratings: Ratings, is_test_user: BoolArray, cut_time: float, until: TimeLike | None, include_seen: bool
) -> Split:
    times = require_times(ratings, "at")
    is_visible = times < cut_time
    is_hidden = ~is_visible & is_test_user[ratings._get_lines().records.users]
    description = f"cut at {format_time(cut_time, times)}"
    if until is not None:
        end_time = parse_time("until", until, times)
        is_hidden &= times < end_time
        description += f" until {format_time(end_time, times)}"
    if not is_visible.any() or not is_hidden.any():
        outcome = "hides nothing" if is_visible.any() else "leaves nothing to fit on"
        time_range = f"{format_time(times.min(), times)} to {format_time(times.max(), times)}"
        raise InputError(f"the {description} {outcome}: the times run from {time_range}", parameter="at")
    result = _split_lines(ratings, is_visible, is_hidden, include_seen)
    result._describe(description)
    return result


def split_last_lines(ratings: Ratings, is_test_user: BoolArray, count: int, include_seen: bool) -> Split:
    lines = ratings._get_lines().records
    is_hidden = mask_last_keys(lines, require_times(ratings, "last"), count, ratings.has_ratings)
    is_hidden &= is_test_user[lines.users]
    if not is_hidden.any():
        problem = f"this split hides nothing: no test user has a rating that is earlier than their last {count:,}"
        raise InputError(problem, parameter="last")
    result = _split_lines(ratings, ~is_hidden, is_hidden, include_seen)
    result._is_time_cut = False
    result._describe(f"last {count} of each user")
    return result


def _select_lines(ratings: Ratings, is_selected: BoolArray) -> Ratings:
    """Return the ratings that these lines merge to, on the scale of them all."""
    lines = ratings._get_lines()
    subset = ratings._with_lines(lines._replace(records=lines.records.take(is_selected)))
    if len(subset) == 0:
        raise InputError("one part of this split has only returns", parameter="at")
    subset._inherit_scale(ratings)
    return subset


def _split_lines(ratings: Ratings, is_visible: BoolArray, is_hidden: BoolArray, include_seen: bool) -> Split:
    train = _select_lines(ratings, is_visible)
    test = _select_lines(ratings, is_hidden)
    if include_seen:
        return Split(train, test, include_seen)
    is_new = find_entries(train, *match_entries(train, test)) < 0
    if not is_new.any():
        raise InputError("every hidden rating repeats a visible one", hint="Pass `include_seen=True` to test on those")
    return Split(train, test if is_new.all() else test._select(is_new))
