"""What a model without users has in place of its ratings."""

from dataclasses import replace

import numpy as np

from ..backend.csr_ops import build_csr
from ..csr import Csr, expand_row_indices
from .estimator import Estimator
from .fitting import fit_state
from .inference import rank_similar_items
from .item_filter import NO_FILTER
from .like_statistics import LikeStatistics, PairCounter, count_stored_neighbors
from .model_state import ModelState, ServingData
from .query_builder import build_similarity_query
from .training_data import MergedStatistics


def drop_users(model: Estimator, state: ModelState) -> ModelState:
    """Return the state with what a fit on Spark would have in place of the ratings. It is only for saving."""
    if state.training_data.recent is not None:
        # An update in place leaves the items out of order.
        sorted_state = fit_state(type(model), state.training_data.ratings, state.params)
        state = replace(sorted_state, input_columns=state.input_columns)
    data = state.training_data
    arrays = model._export_statistics(state)
    statistics = MergedStatistics(data.items, data.rating_counts, data.scale, data.is_scale_declared, arrays)
    like_statistics = compute_like_statistics(model, state, state.count_co_raters)
    serving_data = ServingData(state.has_ratings, state.duplicates, like_statistics)
    return replace(state, item_statistics=statistics, serving_data=serving_data)


def compute_like_statistics(model: Estimator, state: ModelState, count_pairs: PairCounter) -> LikeStatistics:
    """Count the users of each item and its most similar items, which are the pairs that reasons cite."""
    item_count = len(state.item_statistics.items)
    item_indices = np.arange(item_count, dtype=np.int32)
    neighbor_count = count_stored_neighbors(item_count)
    if neighbor_count == item_count:
        pairs = Csr(item_count * np.arange(item_count + 1), np.tile(item_indices, item_count), item_count)
    else:
        query = build_similarity_query(state, item_count, neighbor_count, NO_FILTER)
        ranked = rank_similar_items(model, state, item_indices, query)
        pairs = build_csr(expand_row_indices(ranked.indptr), ranked.items, (item_count, item_count))
    return LikeStatistics.compute(pairs, count_pairs)
