"""`Recommender`: the public methods that every model has."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, Self, overload

import numpy as np
import polars as pl

from ..archive import CRC32, Archive, restore_pickled, save_archive, serialize_archive
from ..array_types import Float64Array
from ..data.ratings import Ratings, RatingsLike
from ..errors import InputError
from ..ids.vocabulary import is_one_id
from ..input_types import Id, OneOrManyIds, StrPath
from ..messages import emit_warning, format_count, format_values
from ..pickling import make_released_pickle_error
from ..validation import validate_choice, validate_integer
from .defaults import DEFAULT_MIN_SUPPORT
from .estimator import Estimator
from .fitting import fit_state, validate_and_fit
from .history import HistoryLike, parse_history
from .id_lookup import UnknownPolicy, look_up_ids, pair_users_with_items, select_distinct, validate_unknown_policy
from .inference import (
    build_list_columns,
    build_profiles,
    get_supports,
    list_terms,
    list_visitor_terms,
    rank_similar_items,
)
from .input_columns import InputColumns
from .item_filter import ItemSelection, parse_item_filter
from .model_state import ModelState
from .popularity import fill_with_popular, needs_filling
from .query_builder import build_query, build_similarity_query, select_users
from .result_frames import build_count_column, build_explanation_columns, build_frame, build_ranking_columns
from .serialization import pack_model, unpack_model
from .state_holder import StateHolder
from .updates import can_update_in_place, read_additions, remove_ids
from .without_users import drop_users

type Fallback = Literal["popular"] | None

_FALLBACKS = (None, "popular")


class Recommender(Estimator):
    """A model whose score for an item is a sum over the items that the user has rated."""

    def __init__(self) -> None:
        self._holder = StateHolder()
        self._validate_params()

    def _get_state(self) -> ModelState:
        state = self._holder.state
        if state is None:
            raise InputError(f"this {type(self).__name__} is not fitted yet", hint="Call fit(ratings) first")
        return state

    # Fitting

    def fit(self, ratings: RatingsLike) -> Self:
        """Learn from ratings, replacing any earlier fit.

        Args:
            ratings: `Ratings`, or anything that its constructor takes.

        Returns:
            The model itself.

        Raises:
            InputError: The ratings cannot be read, or do not suit the model or its `like`.
            LimitError: The fit would exceed the memory budget.
        """
        ratings = Ratings._coerce(ratings)
        state = validate_and_fit(type(self), ratings, self.get_params(), InputColumns.from_ratings(ratings))
        self._holder.set_state(state)
        return self

    def partial_fit(self, ratings: RatingsLike) -> Self:
        """Add new users, items and ratings, or change ratings. The result is that of `fit` on old and new together.

        Other threads get answers from the old model until the new one is complete.

        Args:
            ratings: `Ratings`, or anything that its constructor takes. A table with the columns that `fit` was given
                is read with the same options.

        Returns:
            The model itself.

        Raises:
            InputError: The new data differs from the old in its scale, its id types, or in having ratings.
        """
        if self._holder.state is None:
            return self.fit(ratings)
        with self._holder.lock.writer_lock:
            state = self._get_state()
            training_data = state.training_data
            additions = read_additions(state, ratings)
            if additions is None:
                return self
            extension = training_data.extend(additions)
            is_updated = can_update_in_place(extension) and self._holder.try_update_in_place(extension)
            if not is_updated:
                self._refit(extension.training_data.ratings)
        return self

    def remove_users(self, ids: OneOrManyIds, unknown: UnknownPolicy = "error") -> Self:
        """Forget these users. The result is that of `fit` without their ratings; see also `partial_fit`.

        Args:
            ids: One id or many.
            unknown: "ignore" skips unknown ids, with a note.

        Returns:
            The model itself.

        Raises:
            UnknownIdError: An id is not in the ratings.
            InputError: No rating would remain, or the model holds no users.
        """
        return self._remove_ids("user", ids, unknown)

    def remove_items(self, ids: OneOrManyIds, unknown: UnknownPolicy = "error") -> Self:
        """As `remove_users`, for items. To keep learning from an item but never recommend it, use `exclude`."""
        return self._remove_ids("item", ids, unknown)

    @property
    def ratings(self) -> Ratings:
        """All ratings that the model has learnt from. A model without users raises `InputError`."""
        return self._get_state().training_data.ratings

    def _remove_ids(self, kind: Literal["user", "item"], ids: OneOrManyIds, unknown: UnknownPolicy) -> Self:
        validate_unknown_policy(unknown)
        with self._holder.lock.writer_lock:
            remaining = remove_ids(self.ratings, kind, ids, unknown)
            if remaining is not None:
                self._refit(remaining)
        return self

    def _refit(self, ratings: Ratings) -> None:
        """Fit with the settings of the current state, and replace it. The caller holds the writer lock."""
        state = self._get_state()
        self._holder.swap_state(validate_and_fit(type(self), ratings, state.params, state.input_columns))

    # Recommending

    def recommend(
        self,
        users: OneOrManyIds | None = None,
        n: int | None = 10,
        exclude: ItemSelection | None = None,
        candidates: ItemSelection | None = None,
        fallback: Fallback = None,
        include_seen: bool = False,
        unknown: UnknownPolicy = "error",
    ) -> pl.DataFrame:
        """Return each user's best unrated items.

        Args:
            users: One id, many, or None for everyone.
            n: The maximum number of items for each user; None for all that the method recommends.
            exclude: Items never to recommend: for everyone, or for each user as {user: items} or a frame of user and
                item.
            candidates: The only items to choose from, in the same forms. A user who is not listed has none.
            fallback: "popular" fills short lists with the most liked items, also for unknown users. Their score is
                null and the column `fallback` marks them. Otherwise a warning (`Note`) names users who get nothing.
            include_seen: Also rank the items that the user has rated or bought, as for repeat purchases.
            unknown: "ignore" skips unknown users and items, with a note.

        Returns:
            The columns user, item, score and rank, by user and then by rank.

        Raises:
            UnknownIdError: A user or an excluded item is not in the ratings.
            InputError: The model is not fitted, or an argument is invalid.

        Example:
            >>> import fastfca as ff
            >>> ratings = {"u1": {"a": 5, "b": 5, "c": 1}, "u2": {"a": 5}}
            >>> ff.RAPS().fit(ratings).recommend("u2").rows()
            [('u2', 'b', 1.0, 1)]
        """
        validate_choice("fallback", fallback, _FALLBACKS)
        validate_unknown_policy(unknown)
        with self._holder.lock:
            state = self._get_state()
            training_data = state.training_data
            item_filter = parse_item_filter(training_data.items, exclude, candidates, unknown)
            selection = select_users(training_data.users, users, item_filter, unknown, serves_unknown=bool(fallback))
            query = build_query(state, selection, n, item_filter, include_seen)
            rank = state.rank_any_users if fallback else state.rank
            ranked = rank(selection.indices, query)
            if fallback and needs_filling(ranked, state, query):
                ranked = fill_with_popular(ranked, state, training_data.get_rated_items(selection.indices), query)
            list_lengths = ranked.list_lengths
            user_column = selection.vocabulary.to_series("user", selection.positions.repeat(list_lengths))
            lists = build_frame([user_column, *build_list_columns(self, state, ranked, bool(fallback))])
        if not fallback and np.count_nonzero(list_lengths) < len(list_lengths):
            empty_users = selection.ids.values[list_lengths == 0].tolist()
            _warn_empty_lists(f"{format_count(len(empty_users), 'user')} ({format_values(empty_users)})")
        return lists

    def recommend_for(
        self,
        history: HistoryLike,
        n: int | None = 10,
        exclude: OneOrManyIds | None = None,
        candidates: OneOrManyIds | None = None,
        fallback: Fallback = None,
        include_seen: bool = False,
        unknown: UnknownPolicy = "error",
    ) -> pl.DataFrame:
        """Return the best items for a visitor: the list that a known user with this history gets.

        Args:
            history: The items that the visitor liked or bought; {item: rating}, or {item: count} for a model of
                purchases; or a frame of item and any of rating, count and timestamp, under those names or those of the
                table that the model was fitted on.
            n, exclude, candidates, fallback, include_seen, unknown: As in `recommend`.

        Returns:
            The columns item, score and rank.

        Raises:
            UnknownIdError: An item is not in the model's ratings.
            InputError: A rating is far outside the scale, or an argument is invalid.
        """
        validate_choice("fallback", fallback, _FALLBACKS)
        validate_unknown_policy(unknown)
        with self._holder.lock:
            state = self._get_state()
            histories = parse_history(state, history, unknown)
            item_filter = parse_item_filter(state.item_statistics.items, exclude, candidates, unknown)
            query = build_query(state, None, n, item_filter, include_seen)
            ranked = state.rank(build_profiles(self, state, histories), query)
            if fallback and needs_filling(ranked, state, query):
                ranked = fill_with_popular(ranked, state, histories.ratings.structure, query)
            lists = build_frame(build_list_columns(self, state, ranked, bool(fallback)))
        if not fallback and len(ranked.items) == 0:
            _warn_empty_lists("this history")
        return lists

    # A `str` is one id, although it is also an iterable of strings.
    @overload
    def score_pairs(self, users: Id, items: Id, unknown: UnknownPolicy = "error") -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score_pairs(
        self, users: Iterable[Id], items: OneOrManyIds, unknown: UnknownPolicy = "error"
    ) -> Float64Array: ...
    @overload
    def score_pairs(self, users: Id, items: Iterable[Id], unknown: UnknownPolicy = "error") -> Float64Array: ...
    def score_pairs(
        self, users: OneOrManyIds, items: OneOrManyIds, unknown: UnknownPolicy = "error"
    ) -> float | Float64Array:
        """Return the score of every pair, of any sign, whether the user has rated the item or not.

        Args:
            users, items: One id each; or many, which pair up in order or with one id of the other kind.
            unknown: "ignore" gives NaN to a pair with an unknown id, with a note.

        Returns:
            A float for one pair, or an array for many. Without any evidence a score is 0, and a predicted rating NaN.

        Raises:
            UnknownIdError: A user or an item is not in the ratings.

        Example:
            >>> import fastfca as ff
            >>> ratings = {"u1": {"a": 5, "b": 5, "c": 1}, "u2": {"a": 5}}
            >>> ff.RAPS().fit(ratings).score_pairs("u2", ["b", "c"]).tolist()
            [1.0, 0.0]
        """
        validate_unknown_policy(unknown)
        with self._holder.lock:
            state = self._get_state()
            data = state.training_data
            user_indices, item_indices = pair_users_with_items(data.users, data.items, users, items, unknown)
            is_known = (user_indices >= 0) & (item_indices >= 0)
            scores = np.full(len(is_known), np.nan)
            known_scores = state.compute_scores(user_indices[is_known], item_indices[is_known])
            scores[is_known] = self._postprocess_scores(state, known_scores)
        return float(scores[0]) if is_one_id(users) and is_one_id(items) else scores

    def find_similar_items(
        self,
        items: OneOrManyIds | None = None,
        n: int | None = 10,
        exclude: OneOrManyIds | None = None,
        candidates: OneOrManyIds | None = None,
        unknown: UnknownPolicy = "error",
    ) -> pl.DataFrame:
        """Return "customers also bought": for each item, the list of a visitor who likes only that item.

        Args:
            items: One id, many, or None for the whole catalogue.
            n, exclude, candidates, unknown: As in `recommend`.

        Returns:
            The columns item, similar, score, rank and support (the users who rated both; for RAPS, who liked both).

        Raises:
            UnknownIdError: An item is not in the ratings.

        Example:
            >>> import fastfca as ff
            >>> ratings = {"u1": {"a": 5, "b": 5, "c": 1}, "u2": {"a": 5}}
            >>> ff.RAPS().fit(ratings).find_similar_items("a").rows()
            [('a', 'b', 1.0, 1, 1)]
        """
        validate_unknown_policy(unknown)
        with self._holder.lock:
            state = self._get_state()
            known_items = state.item_statistics.items
            item_indices = select_distinct(known_items, items, "item", unknown)
            item_filter = parse_item_filter(known_items, exclude, candidates, unknown)
            query = build_similarity_query(state, len(item_indices), n, item_filter)
            ranked = rank_similar_items(self, state, item_indices, query)
            source_items = item_indices.repeat(ranked.list_lengths)
            supports = get_supports(self, state.count_co_raters(source_items, ranked.items))
            scores = self._postprocess_scores(state, ranked.scores)
            columns = build_ranking_columns(known_items, ranked, scores, has_fallback=False, item_column="similar")
            support_column = build_count_column("support", supports, is_null=supports == 0)
            return pl.DataFrame([known_items.to_series("item", source_items), *columns, support_column])

    # Explaining

    def explain(self, user: OneOrManyIds, item: OneOrManyIds, min_support: int = DEFAULT_MIN_SUPPORT) -> pl.DataFrame:
        """Return why an item has its score: a row for each of the user's ratings that contributes, the largest first.

        Args:
            user, item: One id each; or many, which pair up in order or with one id of the other kind.
            min_support: Figures on fewer other users are null, since they would reveal single ratings.

        Returns:
            The columns because (the rated item), rating, contribution, support (the other users behind it), low and
            high (their ratings of the item), like_share and liker_count (the fraction of those who liked `because`
            that liked the item, and their number), and kind ("like", "rating", "purchase" or "repeat"). The
            contributions add up to the score. For many pairs, the table begins with the columns user and item.

        Raises:
            UnknownIdError: A user or an item is not in the ratings.

        Example:
            >>> import fastfca as ff
            >>> ratings = {"u1": {"a": 5, "b": 5, "c": 1}, "u2": {"a": 5}}
            >>> ff.RAPS().fit(ratings).explain("u2", "b").select("because", "contribution", "support").rows()
            [('a', 1.0, 1)]
        """
        min_support = validate_integer("min_support", min_support)
        with self._holder.lock:
            state = self._get_state()
            data = state.training_data
            user_indices, item_indices = pair_users_with_items(data.users, data.items, user, item)
            terms = list_terms(self, state, user_indices, item_indices)
            columns = build_explanation_columns(state, terms, item_indices, min_support, is_known_user=True)
            if is_one_id(user) and is_one_id(item):
                return pl.DataFrame(columns)
            user_column = data.users.to_series("user", user_indices[terms.pair_indices])
            return pl.DataFrame([user_column, data.items.to_series("item", item_indices[terms.pair_indices]), *columns])

    def explain_for(
        self,
        history: HistoryLike,
        item: OneOrManyIds,
        min_support: int = DEFAULT_MIN_SUPPORT,
        unknown: UnknownPolicy = "error",
    ) -> pl.DataFrame:
        """As `explain`, for the visitor of `recommend_for`. For many items, the table begins with the column item.

        Args:
            history, unknown: As in `recommend_for`.
            item: One id or many.
            min_support: As in `explain`.

        Raises:
            UnknownIdError: An item is not in the model's ratings.
        """
        min_support = validate_integer("min_support", min_support)
        validate_unknown_policy(unknown)
        with self._holder.lock:
            state = self._get_state()
            known_items = state.item_statistics.items
            histories = parse_history(state, history, unknown)
            item_indices = look_up_ids(known_items, item, "item", unknown)
            item_indices = item_indices[item_indices >= 0]
            terms = list_visitor_terms(self, state, histories, item_indices)
            columns = build_explanation_columns(state, terms, item_indices, min_support, is_known_user=False)
            if is_one_id(item):
                return pl.DataFrame(columns)
            return pl.DataFrame([known_items.to_series("item", item_indices[terms.pair_indices]), *columns])

    # Saving

    def save(self, path: StrPath, users: bool = True) -> None:
        """Write the model to one file, for `fastfca.load`.

        Args:
            path: The file.
            users: By default the file holds the ratings, so protect it as you do them. With False it holds only
                weights, counts and item ids. Such a model loads without a fit, and serves `recommend_for`,
                `explain_for` and `find_similar_items`.

        Raises:
            InputError: The model is not fitted, or `path` cannot be written.
            LimitError: With `users=False`, the item × item table would exceed the memory budget.
        """
        validate_choice("users", users, (True, False))
        archive = self._to_archive(users)
        if not archive.is_private:
            # Such a model loads without a fit, so the checksum is much of that time.
            archive.checksum = CRC32
        save_archive(archive, path)

    def _to_archive(self, users: bool = True) -> Archive:
        # A user's subclass is saved under the name of the public model that it extends.
        public_class = next(base for base in type(self).__mro__ if base.__module__ == "fastfca")
        with self._holder.lock:
            state = self._get_state()
            if state.has_users and not users:
                state = drop_users(self, state)
        return pack_model(public_class.__name__, state)

    @classmethod
    def _from_archive(cls, archive: Archive) -> Self:
        saved = unpack_model(archive)
        model = cls(**saved.params)
        state = fit_state(cls, saved.training_input, saved.params)
        model._holder.set_state(replace(state, input_columns=saved.input_columns, serving_data=saved.serving_data))
        return model

    def __getstate__(self) -> dict[str, Any]:
        content = None if self._holder.state is None else serialize_archive(self._to_archive())
        # The archive has the parameters of the last fit, which `set_params` may have changed since.
        return {"params": self.get_params(), "archive": content}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "archive" not in state:
            raise make_released_pickle_error()
        type(self).__init__(self, **state["params"])
        if state["archive"] is not None:
            self._holder = restore_pickled(state["archive"], self._from_archive)._holder


def _warn_empty_lists(subject: str) -> None:
    hint = 'Pass `fallback="popular"` for the most liked items, marked as such'
    emit_warning(f"no recommendations for {subject}: nothing liked, or no evidence for any unrated item. {hint}")
