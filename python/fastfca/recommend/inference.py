"""The steps of a request that need both a model's hooks and its fitted state."""

import numpy as np
import polars as pl

from ..array_types import Int32Array
from ..backend.job import start_job
from ..kernel_types import Contributions, CoRaterCounts, Query, RankedLists, SparseMatrix
from .estimator import Estimator
from .history import Histories, build_single_item_histories
from .model_state import ModelState
from .result_frames import build_ranking_columns


def build_profiles(model: Estimator, state: ModelState, histories: Histories) -> SparseMatrix:
    """Return the kernel's input values for visitors."""
    return SparseMatrix(histories.ratings.structure, model._transform_ratings(state, *histories))


def rank_similar_items(model: Estimator, state: ModelState, item_indices: Int32Array, query: Query) -> RankedLists:
    return state.rank(build_profiles(model, state, build_single_item_histories(state, item_indices)), query)


def build_list_columns(model: Estimator, state: ModelState, ranked: RankedLists, has_fallback: bool) -> list[pl.Series]:
    scores = model._postprocess_scores(state, ranked.scores)
    return build_ranking_columns(state.item_statistics.items, ranked, scores, has_fallback)


def get_supports(model: Estimator, counts: CoRaterCounts) -> Int32Array:
    """Return the number of users behind each pair of items."""
    return counts.liker_counts if model._counts_only_likers else counts.co_rater_counts


def list_terms(
    model: Estimator, state: ModelState, users: Int32Array, items: Int32Array, new_profiles: SparseMatrix | None = None
) -> Contributions:
    """Return the terms of each pair's score. With `new_profiles`, `users` are its rows."""
    with start_job("Explaining", "Explain fewer pairs at a time") as job:
        terms = state.backend_model.explain(job, users, items, state.like, new_profiles)
    terms = terms._replace(contributions=model._postprocess_contributions(state, terms))
    if state.has_users:
        return terms
    counts = state.count_co_raters(terms.rated_items, items[terms.pair_indices])
    supports = np.where(terms.supports > 0, terms.supports, get_supports(model, counts))
    return terms._replace(supports=supports, like_counts=counts)


def list_visitor_terms(model: Estimator, state: ModelState, history: Histories, items: Int32Array) -> Contributions:
    """As `list_terms`, for one visitor, whose ratings the kernel does not have."""
    terms = list_terms(model, state, np.zeros(len(items), np.int32), items, build_profiles(model, state, history))
    rated_items, ratings = history.ratings
    return terms._replace(ratings=ratings[rated_items.indices.searchsorted(terms.rated_items)])
