"""From the arguments of a recommender's methods to the inputs of its kernel."""

import math
from typing import Any

import numpy as np

from ..errors import ArgumentError
from ..ids.vocabulary import Vocabulary
from ..kernel_types import Query
from ..validation import validate_choice, validate_integer
from .id_lookup import UnknownPolicy, UserSelection, find_ids, select_any_users, select_known_users
from .item_filter import ItemFilter
from .model_state import ModelState


def build_query(
    state: ModelState, users: UserSelection | None, n: int | None, item_filter: ItemFilter, include_seen: bool
) -> Query:
    """Return the query for these users, or with None for one new user."""
    validate_choice("include_seen", include_seen, (False, True))
    limits = np.array(_resolve_limit(state, n), np.int32).repeat(1 if users is None else len(users.indices))
    tie_ranks = state.item_statistics.tie_ranks
    query = Query(limits, tie_ranks, item_filter.is_allowed, state.score_range, include_seen=include_seen)
    if not item_filter.per_user_filters:
        return query
    if users is None:
        raise _make_filter_error(item_filter, "recommend_for")
    if item_filter.candidates is not None:
        query = query._replace(candidates=item_filter.candidates.align(users.ids))
    if item_filter.exclusions is not None:
        query = query._replace(exclusions=item_filter.exclusions.align(users.ids))
    return query


def build_similarity_query(state: ModelState, list_count: int, n: int | None, item_filter: ItemFilter) -> Query:
    """Return the query for profiles of one liked item. A single rating equals its mean, so that has no polarity."""
    if item_filter.per_user_filters:
        raise _make_filter_error(item_filter, "find_similar_items")
    limits = np.full(list_count, _resolve_limit(state, n), np.int32)
    tie_ranks = state.item_statistics.tie_ranks
    return Query(limits, tie_ranks, item_filter.is_allowed, score_range=None, neutral_rating=-math.inf)


def _resolve_limit(state: ModelState, n: int | None) -> int:
    item_count = len(state.item_statistics.items)
    return item_count if n is None else min(validate_integer("n", n), item_count)


def _make_filter_error(item_filter: ItemFilter, method_name: str) -> ArgumentError:
    parameter = "exclude" if item_filter.candidates is None else "candidates"
    return ArgumentError(parameter, f"must be a plain list of items, since {method_name} has no user id")


def select_users(
    known_users: Vocabulary, users: Any, item_filter: ItemFilter, unknown: UnknownPolicy, serves_unknown: bool
) -> UserSelection:
    """Return the distinct `users` in their order. For None, this is everyone who has candidates."""
    for user_items in item_filter.per_user_filters:
        # The first lookup raises only for a known id in the other type, and the second for any unknown one.
        if serves_unknown or unknown == "ignore":
            find_ids(known_users, user_items.given_ids, "user")
        else:
            known_users.get_indices(user_items.given_ids, "user")
    if users is None and item_filter.candidates is not None:
        users = item_filter.candidates.given_ids
    select = select_any_users if serves_unknown else select_known_users
    return select(known_users, users, unknown)
