"""RAPS, the recommender algorithm based on pattern structures.

Ignatov & Kornilov (2015), "RAPS: A Recommender Algorithm Based on Pattern Structures", steps 1 to 5 of RAPS.

The inputs (step 1) are the ratings, the target user's `profile`, and `like`, the paper's [left_border, right_border].
"""

from collections import Counter
from collections.abc import Callable, Iterator

from ...validation import Interval
from .interval_patterns import describe_objects
from .ratings import RatingMatrix, SparseVector, Term


def select_liked(ratings: SparseVector, like: Interval) -> list[int]:
    """Return the indices of the ratings inside `like`: items for a user's ratings, users for an item's."""
    left_border, right_border = like
    return [index for index, rating in ratings.items() if left_border <= rating <= right_border]


def compute_votes(ratings: RatingMatrix, item: int, like: Interval, excluded_user: int | None = None) -> list[int]:
    """Return the items that get a vote from a target user's liked `item`."""
    # Step 3: A, the users who liked the item.
    likers = select_liked(ratings.by_item[item], like)
    # Step 4: d = A□. An item that none of them rated has no interval, and so gets no vote.
    description = describe_objects(ratings.by_user[user] for user in likers if user != excluded_user)
    # The condition of step 5: [a, b] ⊆ [left_border, right_border].
    left_border, right_border = like
    return [j for j, (low, high, _) in description.items() if left_border <= low and high <= right_border]


def score_items(profile: SparseVector, like: Interval, get_votes: Callable[[int], list[int]]) -> dict[int, float]:
    """Return R(j) for each unrated item j that has a vote. `get_votes` returns an item's `compute_votes`."""
    # Step 2: M_t, the items that the target user liked.
    liked_items = select_liked(profile, like)
    # Step 5: count the votes.
    vote_counts: Counter[int] = Counter()
    for item in liked_items:
        vote_counts.update(get_votes(item))
    return {j: vote_count for j, vote_count in vote_counts.items() if j not in profile}


def iter_terms(
    ratings: RatingMatrix, profile: SparseVector, item: int, like: Interval, user: int | None
) -> Iterator[Term]:
    """Yield the votes for `item` from the other liked items of `profile`, from all ratings but those of `user`."""
    for liked_item in select_liked(profile, like):
        likers = set(select_liked(ratings.by_item[liked_item], like))
        co_raters = ratings.find_co_raters(liked_item, item, excluded_user=user)
        supporters = [co_rater for co_rater in co_raters if co_rater in likers]
        # The description of the likers on this one item, and the condition of step 5.
        supporter_ratings = {supporter: ratings.by_item[item][supporter] for supporter in supporters}
        if liked_item != item and supporters and select_liked(supporter_ratings, like) == supporters:
            yield Term(liked_item, 1.0, supporters)
