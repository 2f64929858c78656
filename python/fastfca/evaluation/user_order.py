"""Ordering each user's ratings, by time or by a random key."""

import numpy as np

from ..array_types import Array, BoolArray
from ..backend.array_ops import argsort_stable, invert_permutation
from ..csr import build_indptr, compute_row_positions, expand_row_indices
from ..data.ratings import Ratings
from ..ingest.deduplication import RatingRecords


def rank_within_users(ratings: Ratings, sort_keys: Array) -> Array:
    """Return each rating's rank among its user's ratings, by `sort_keys` and then by item."""
    order = _argsort_by_user(expand_row_indices(ratings._rows.indptr), sort_keys)
    return compute_row_positions(ratings._rows.indptr)[invert_permutation(order)]


def _argsort_by_user(user_indices: Array, sort_keys: Array) -> Array:
    if sort_keys.dtype.kind == "i":
        key_order = argsort_stable(sort_keys - sort_keys.min())
    else:
        key_order = np.argsort(sort_keys, kind="stable")
    return key_order[argsort_stable(user_indices[key_order])]


def mask_last_keys(records: RatingRecords, sort_keys: Array, count: int, has_ratings: bool) -> BoolArray:
    """Flag each user's records from the `count`-th highest key of a sale on, unless no sale is before that."""
    sales = np.flatnonzero((records.get_counts() > 0) | has_ratings)
    sorted_keys = sort_keys[sales[_argsort_by_user(records.users[sales], sort_keys[sales])]]
    indptr = build_indptr(np.bincount(records.users[sales], minlength=int(records.users.max()) + 1))
    starts = indptr[:-1]
    # For a user without a sale, both are the same key of another user.
    thresholds = sorted_keys.take(np.maximum(indptr[1:] - min(count, len(sort_keys)), starts), mode="clip")
    has_visible_sale = sorted_keys.take(starts, mode="clip") < thresholds
    is_hidden: BoolArray = has_visible_sale[records.users] & (sort_keys >= thresholds[records.users])
    return is_hidden
