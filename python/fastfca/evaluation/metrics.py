"""The evaluation metrics, for each test user and averaged."""

from typing import NamedTuple

import numpy as np

from ..array_types import Array, BoolArray, Float64Array
from ..backend.array_ops import encode_pairs, find_sorted
from ..csr import compute_row_positions, expand_row_indices
from ..data.relevance import mask_in_interval
from ..kernel_types import RankedLists
from ..validation import Interval
from .splits import Split

#: Values by metric name. A metric that is undefined is absent.
Metrics = dict[str, float]


class ListEntries(NamedTuple):
    """The lists of the test users, as parallel arrays."""

    #: Indices into the test set's users.
    users: Array
    #: The rank, from 0.
    positions: Array
    #: The item's index in the training set and in the test set, or -1.
    train_items: Array
    test_items: Array


class UserMetrics(NamedTuple):
    """The ranking metrics of each test user, under their column names. They are 0 where nothing is relevant."""

    precision_at_n: Float64Array
    recall_at_n: Float64Array
    ndcg_at_n: Float64Array


class GroundTruth:
    """The hidden ratings, and which of them are relevant.

    Args:
        split: The training and test sets.
        like: The ratings that are relevant.
        list_length: The length of every list, or None for as many items as each user has hidden.
    """

    def __init__(self, split: Split, like: Interval, list_length: int | None) -> None:
        self.split = split
        self.like = like
        test_rows = split.test._rows
        self._user_count = test_rows.row_count
        # These three are aligned with the hidden ratings.
        self._users = expand_row_indices(test_rows.indptr)
        self._is_relevant = mask_in_interval(split.test._values, like)
        self._is_known = (split._user_indices >= 0) & (split._item_indices >= 0)
        #: The hidden pairs whose user and item are both in the training set, in its indices.
        self.known_users = split._user_indices[self._is_known]
        self.known_items = split._item_indices[self._is_known]
        #: For each test user: the index in the training set or -1, and the length of the list.
        self.train_user_indices = split._user_indices[test_rows.indptr[:-1]]
        self.list_lengths = test_rows.row_lengths if list_length is None else np.full(self._user_count, list_length)
        self._relevant_counts = self._count_by_user(self._is_relevant)
        #: The test users in the averages. Under a cut in time, those without a history are reported apart.
        self.is_included: BoolArray = (self.train_user_indices >= 0) | (not split._is_time_cut)
        #: A user with nothing relevant has no right answer, and so no ranking metrics.
        self.is_judged: BoolArray = self.is_included & (self._relevant_counts > 0)
        self.is_new_user: BoolArray = ~self.is_included & (self._relevant_counts > 0)
        self._test_item_indices = split.test._items.match(split.train._items)
        relevant_keys = encode_pairs(self._users, test_rows.indices, test_rows.column_count)
        self._relevant_keys = relevant_keys[self._is_relevant]

    def expand_known_mask(self, known_mask: BoolArray) -> BoolArray:
        """Turn a mask of the known pairs into one of all hidden ratings."""
        mask: BoolArray = self._is_known.copy()
        mask[self._is_known] = known_mask
        return mask

    def convert_lists(self, test_users: Array, ranked: RankedLists) -> ListEntries:
        """Convert lists of the training set's items, one for each of `test_users`."""
        users = test_users[expand_row_indices(ranked.indptr)]
        positions = compute_row_positions(ranked.indptr)
        return ListEntries(users, positions, ranked.items, self._test_item_indices[ranked.items])

    def compute_paper_metrics(self, is_retrieved: BoolArray) -> Metrics:
        """Return the RAPS paper's precision and recall, on hidden items only. `is_retrieved` is aligned with those."""
        if not self.is_judged.any():
            return {}
        retrieved_counts = self._count_by_user(is_retrieved)
        hit_counts = self._count_by_user(is_retrieved & self._is_relevant)
        precisions = hit_counts / np.maximum(retrieved_counts, 1)
        recalls = hit_counts / np.maximum(self._relevant_counts, 1)
        user_metrics = {
            "precision_type1": precisions,
            "precision_type2": np.where(retrieved_counts > 0, precisions, 1),
            "recall": np.where(self._relevant_counts > 0, recalls, 1),
        }
        return {name: values[self.is_included].mean() for name, values in user_metrics.items()}

    def compute_user_metrics(self, lists: ListEntries) -> UserMetrics:
        keys = encode_pairs(lists.users, lists.test_items, self.split.test.n_items)
        is_hit = (lists.test_items >= 0) & (find_sorted(self._relevant_keys, keys) >= 0)
        hit_users = lists.users[is_hit]
        gains = np.bincount(hit_users, _compute_discounts(lists.positions[is_hit]), self._user_count)
        return self._normalize_hits(np.bincount(hit_users, minlength=self._user_count), gains)

    def compute_coverage(self, lists: ListEntries) -> float:
        """Return the fraction of the training set's items that are in the list of an included user."""
        items = lists.train_items[self.is_included[lists.users] & (lists.train_items >= 0)]
        return int(np.count_nonzero(np.bincount(items))) / self.split.train.n_items

    def compute_chance_metrics(self) -> UserMetrics:
        """Return the expected ranking metrics of a list of all eligible items in random order."""
        train = self.split.train
        has_history = self.train_user_indices >= 0
        eligible_counts = np.where(has_history | self.is_new_user, train.n_items, 0)
        if not self.split.include_seen:
            eligible_counts -= np.where(has_history, train._rows.row_lengths[self.train_user_indices], 0)
        reachable_counts = self._count_by_user(self._is_relevant & (self.split._item_indices >= 0))
        hit_rates = reachable_counts / np.maximum(eligible_counts, 1)
        list_lengths = np.minimum(self.list_lengths, eligible_counts)
        return self._normalize_hits(hit_rates * list_lengths, hit_rates * _compute_ideal_gains(list_lengths))

    def average_user_metrics(self, user_metrics: UserMetrics) -> Metrics:
        if not self.is_judged.any():
            return {}
        return {name: values[self.is_judged].mean() for name, values in user_metrics._asdict().items()}

    def compute_new_user_metrics(self, user_metrics: UserMetrics) -> Metrics:
        if not self.is_new_user.any():
            return {}
        return {"new_user_ndcg": user_metrics.ndcg_at_n[self.is_new_user].mean()}

    def compute_prediction_errors(self, predictions: Float64Array) -> Metrics:
        """Return the errors of predictions for the known pairs, ignoring NaN."""
        errors = (predictions - self.split.test._values[self._is_known])[~np.isnan(predictions)]
        if len(errors) == 0:
            return {}
        return {"mae": np.abs(errors).mean(), "rmse": np.sqrt((errors**2).mean())}

    def _count_by_user(self, mask: BoolArray) -> Array:
        return np.bincount(self._users[mask], minlength=self._user_count)

    def _normalize_hits(self, hit_counts: Array, gains: Array) -> UserMetrics:
        relevant_counts = np.maximum(self._relevant_counts, 1)
        ideal_gains = _compute_ideal_gains(np.minimum(relevant_counts, self.list_lengths))
        return UserMetrics(hit_counts / self.list_lengths, hit_counts / relevant_counts, gains / ideal_gains)


def _compute_discounts(positions: Array) -> Float64Array:
    discounts: Float64Array = 1 / np.log2(positions + 2)
    return discounts


def _compute_ideal_gains(hit_counts: Array) -> Float64Array:
    """Return the discounted cumulative gain of lists that begin with this many hits."""
    discounts = _compute_discounts(np.arange(hit_counts.max()))
    gains: Float64Array = np.concatenate([[0], np.cumsum(discounts)])[hit_counts]
    return gains
