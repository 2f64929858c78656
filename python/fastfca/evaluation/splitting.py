"""`split`: selecting the method of a split from its arguments."""

from collections.abc import Iterable
from typing import get_args

from ..data.clock import TimeLike
from ..data.ratings import Ratings, RatingsLike
from ..input_types import Id
from ..validation import reject_options, validate_choice, validate_integer
from .line_splits import resolve_cut_time, split_at_time, split_last_lines
from .pair_splits import mask_fraction, split_entries
from .split_options import (
    SplitCriterion,
    create_generator,
    mask_test_users,
    validate_hidden,
)
from .splits import Split
from .user_order import mask_last_keys


def split(
    ratings: RatingsLike,
    test_users: float | Iterable[Id] = 1.0,
    hidden: float | None = None,
    by: SplitCriterion | None = None,
    seed: int = 0,
    *,
    at: TimeLike | None = None,
    until: TimeLike | None = None,
    last: int | None = None,
    include_seen: bool = False,
) -> Split:
    """Hide the ratings after one cut in time, or some of each test user's ratings.

    Only a cut in time keeps a model from learning what other users did later. The other splits leave at least one
    rating of each user visible.

    Args:
        ratings: `Ratings`, or anything that its constructor takes.
        test_users: A fraction of the users, drawn at random, or their ids.
        hidden: The fraction to hide, by default 0.2. Of a user's n ratings, ⌊(1 − hidden) n⌋ stay visible.
        by: "time" hides each user's latest (ties go by item id), "random" any, and "items" one random set of items
            for all test users. "cut" hides the latest of all ratings, as `at` does. None is "time" where there are
            times, else "random".
        seed: The same seed gives the same split.
        at: Cut at this time: a datetime (UTC unless it has a zone), a date, or a number on the scale of the times.
        until: With a cut, ignore the ratings from this time on.
        last: Hide each user's last so many ratings, and any others with the same time. With `by="random"`, any so
            many. A user who would have none left is not tested.
        include_seen: With a cut or `last`, keep repeat purchases in the test set, and let lists hold such items.

    Returns:
        The visible and the hidden ratings.

    Raises:
        InputError: Nothing would be hidden or left visible, or the split needs times that the ratings lack.
        UnknownIdError: A test user is not in the ratings.

    Example:
        >>> import fastfca as ff
        >>> ff.split([("u", item, 5) for item in range(10)], hidden=0.3)
        <Split: 7 ratings to fit on, 3 hidden from 1 users (random 30% of each user)>
    """
    ratings = Ratings._coerce(ratings)
    validate_choice("by", by, (None, *get_args(SplitCriterion)))
    validate_choice("include_seen", include_seen, (False, True))
    random = create_generator(seed)
    is_time_cut = at is not None or by == "cut"
    splits_lines = is_time_cut or (last is not None and by != "random")
    is_test_user = mask_test_users(ratings._get_lines().users if splits_lines else ratings._users, test_users, random)
    if is_time_cut:
        reject_options("a cut in time", last=last, by=None if by in ("time", "cut") else by)
        return split_at_time(ratings, is_test_user, resolve_cut_time(ratings, at, hidden), until, include_seen)

    reject_options("a split without a cut in time", until=until)
    if last is not None:
        reject_options("a split with `last=`", hidden=hidden, by="items" if by == "items" else None)
        last = validate_integer("last", last)
        if splits_lines:
            return split_last_lines(ratings, is_test_user, last, include_seen)

    reject_options("a split that hides whole pairs of user and item", include_seen=include_seen or None)
    if last is None:
        is_hidden, description = mask_fraction(ratings, validate_hidden(hidden), by, random)
    else:
        is_hidden = mask_last_keys(ratings._get_entries(), random.permutation(len(ratings)), last, ratings.has_ratings)
        description = f"random {last} of each user"
    return split_entries(ratings, is_hidden & is_test_user.repeat(ratings._rows.row_lengths), description)
