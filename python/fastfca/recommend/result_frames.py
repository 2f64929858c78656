"""From the kernels' flat arrays to tables in the caller's ids."""

from itertools import pairwise

import numpy as np
import polars as pl

from ..array_types import Array, BoolArray, Float64Array, Int32Array, Int64Array
from ..backend.progress import track_progress
from ..csr import compute_row_positions
from ..data.relevance import mask_in_interval
from ..ids.vocabulary import Vocabulary
from ..kernel_types import Contributions, RankedLists
from ..tables.fast_series import build_float64_series, build_int64_series
from .defaults import DEFAULT_MIN_SUPPORT
from .model_state import ModelState

# The item of a term was rated outside `like`, was rated inside it, was bought, or is the scored item itself.
_TERM_KINDS = Vocabulary(np.array(["rating", "like", "purchase", "repeat"], object))
_RATING, _LIKE, _PURCHASE, _REPEAT = range(len(_TERM_KINDS))
# Terms are sorted in blocks of whole pairs, of about this length, which fit in the processor's cache.
_SORT_BLOCK_LENGTH = 512


def build_ranking_columns(
    items: Vocabulary, ranked: RankedLists, scores: Float64Array, has_fallback: bool, item_column: str = "item"
) -> list[pl.Series]:
    """Return the columns item, score and rank; with `has_fallback`, also one that marks the NaN scores."""
    is_single_list = len(ranked.indptr) == 2
    ranks = np.arange(1, len(scores) + 1) if is_single_list else compute_row_positions(ranked.indptr) + 1
    score_column = (
        pl.Series("score", scores, nan_to_null=True) if has_fallback else build_float64_series("score", scores)
    )
    columns = [items.to_series(item_column, ranked.items), score_column, build_int64_series("rank", ranks)]
    if has_fallback:
        columns.append(pl.Series("fallback", np.isnan(ranked.scores)))
    return columns


def build_frame(columns: list[pl.Series]) -> pl.DataFrame:
    """As `pl.DataFrame`, in a third of the time, which counts in a request for one list."""
    return columns[0].to_frame().hstack(columns[1:], in_place=True)


def build_count_column(name: str, counts: Array, is_null: BoolArray) -> pl.Series:
    if not is_null.any():
        return pl.Series(name, counts.astype(np.int64))
    return pl.Series(name, np.where(is_null, np.nan, counts), nan_to_null=True).cast(pl.Int64)


def _argsort_terms(terms: Contributions, item_ranks: Array) -> Int64Array:
    """Return the order by pair, descending contribution, descending support and id. The pairs are already in order."""
    term_count = len(terms.pair_indices)
    block_starts = terms.pair_indices.searchsorted(terms.pair_indices[::_SORT_BLOCK_LENGTH])
    order = np.empty(term_count, np.int64)
    block_ranges = pairwise([*block_starts.tolist(), term_count])
    for start, end in track_progress(block_ranges, "Sorting terms", len(block_starts)):
        block = slice(start, end)
        ranks = item_ranks[terms.rated_items[block]]
        # `lexsort` takes its primary key last.
        keys = (ranks, -terms.supports[block], -terms.contributions[block], terms.pair_indices[block])
        order[block] = start + np.lexsort(keys)
    return order


def build_explanation_columns(
    state: ModelState, terms: Contributions, scored_items: Int32Array, min_support: int, is_known_user: bool
) -> list[pl.Series]:
    """Return the columns of `explain` from `because` on. `scored_items` has the item of each pair."""
    items = state.item_statistics.items
    order = _argsort_terms(terms, items.ranks)
    is_repeat = terms.rated_items == scored_items[terms.pair_indices]
    liked_kind = _LIKE if state.has_ratings else _PURCHASE
    kinds = np.where(mask_in_interval(terms.ratings, state.like), liked_kind, _RATING)
    kinds[is_repeat & (kinds != _RATING)] = _REPEAT

    _, liker_counts, co_liker_counts = terms.like_counts
    # A model without users has no ranges, and no counts of likes among few users.
    has_range = (terms.supports >= min_support) & state.has_users
    min_liker_count = min_support if state.has_users else max(min_support, DEFAULT_MIN_SUPPORT)
    has_share = (terms.supports >= min_support) & (liker_counts >= min_liker_count) & ~is_repeat
    if not state.has_ratings:
        # Nobody rates a purchase, so those who did not make it are the ones who did not like the item.
        liker_counts = state.like_counts[terms.rated_items]
        if is_known_user:
            # The user is one of those buyers.
            liker_counts -= 1
    like_shares = np.where(has_share, co_liker_counts / np.maximum(liker_counts, 1), np.nan)

    def build_float_column(name: str, values: Array) -> pl.Series:
        return pl.Series(name, values[order], nan_to_null=True)

    return [
        items.to_series("because", terms.rated_items[order]),
        build_float_column("rating", terms.ratings),
        build_float_column("contribution", terms.contributions),
        build_count_column("support", terms.supports[order], (terms.supports[order] == 0) & (not state.has_users)),
        build_float_column("low", np.where(has_range, terms.low_ratings, np.nan)),
        build_float_column("high", np.where(has_range, terms.high_ratings, np.nan)),
        build_float_column("like_share", like_shares),
        build_count_column("liker_count", liker_counts[order], ~has_share[order]),
        _TERM_KINDS.to_series("kind", kinds[order]),
    ]
