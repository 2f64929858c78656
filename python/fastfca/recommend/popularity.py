"""Ranking items by their number of likes: the fallback of `recommend`, and the baselines of `evaluate`."""

import numpy as np

from ..array_types import Array, Int32Array, Int64Array
from ..backend.array_ops import argsort_stable, encode_pairs, find_sorted
from ..backend.csr_ops import build_csr
from ..backend.job import check_memory
from ..csr import Csr, build_indptr, compute_row_positions, expand_row_indices
from ..kernel_types import Query, RankedLists
from .model_state import RANKING_MEMORY_HINT, ModelState

# The peak for each item of a list: while the blocked items are removed, and while the result table is built.
_FILTERED_ITEM_BYTES = 48
_RESULT_ITEM_BYTES = 72


def rank_by_popularity(
    ranking: Int32Array, rated_items: Csr, query: Query, listed_items: Csr | None = None
) -> RankedLists:
    """Return, for each row of `rated_items`, the first items of `ranking` that the query allows, scored NaN.

    `listed_items` has further items to omit for each row.
    """
    if query.is_allowed is not None:
        ranking = ranking[query.is_allowed[ranking]]
    optional_sets = (None if query.include_seen else rated_items, query.exclusions, listed_items)
    blocked_sets = [blocked for blocked in optional_sets if blocked is not None]
    if query.candidates is None:
        # A prefix of the ranking that is long enough even if every blocked item is in it.
        blocked_counts = sum(blocked.row_lengths for blocked in blocked_sets)
        indptr = build_indptr(np.minimum(blocked_counts + query.limits, len(ranking)))
        check_memory(_FILTERED_ITEM_BYTES * int(indptr[-1]), "Recommending", RANKING_MEMORY_HINT)
        prefixes = ranking[compute_row_positions(indptr)].astype(np.int32)
        item_lists = Csr(indptr, prefixes, rated_items.column_count)
    else:
        item_lists = _sort_rows_by_ranking(query.candidates, ranking)

    for blocked in blocked_sets:
        is_blocked = find_sorted(_encode_entries(blocked), _encode_entries(item_lists)) >= 0
        item_lists = item_lists.filter_entries(~is_blocked)
    entry_limits = query.limits[expand_row_indices(item_lists.indptr)]
    item_lists = item_lists.filter_entries(compute_row_positions(item_lists.indptr) < entry_limits)
    return RankedLists(item_lists.indptr, item_lists.indices, np.full(len(item_lists.indices), np.nan))


def needs_filling(ranked: RankedLists, state: ModelState, query: Query) -> bool:
    """Whether any list is short. An implausible `like` raises in any case, so that not only some requests fail."""
    _ = state.validated_like
    return bool((ranked.list_lengths < query.limits).any())


def fill_with_popular(ranked: RankedLists, state: ModelState, rated_items: Csr, query: Query) -> RankedLists:
    """Append the most liked items to each list that is under its limit. `rated_items` has a row for every list."""
    list_lengths = ranked.list_lengths
    list_indices = expand_row_indices(ranked.indptr)
    short_lists = np.flatnonzero(list_lengths < query.limits)
    shape = len(list_lengths), rated_items.column_count
    listed_items = build_csr(list_indices, ranked.items, shape).take_rows(short_lists)
    short_query = query._replace(limits=(query.limits - list_lengths).astype(np.int32)).select(short_lists)
    popular = rank_by_popularity(state.popular_items, rated_items.take_rows(short_lists), short_query, listed_items)
    list_lengths[short_lists] += popular.list_lengths
    check_memory(_RESULT_ITEM_BYTES * int(list_lengths.sum()), "Recommending", RANKING_MEMORY_HINT)

    order = argsort_stable(np.concatenate([list_indices, short_lists[expand_row_indices(popular.indptr)]]))
    items = np.concatenate([ranked.items, popular.items])
    scores = np.concatenate([ranked.scores, popular.scores])
    return RankedLists(build_indptr(list_lengths), items[order], scores[order])


def _encode_entries(csr: Csr) -> Int64Array:
    return encode_pairs(expand_row_indices(csr.indptr), csr.indices, csr.column_count)


def _sort_rows_by_ranking(item_sets: Csr, ranking: Array) -> Csr:
    """Return each row in the order of `ranking`, without the items that are not in it."""
    ranks = np.full(item_sets.column_count, -1, np.int32)
    ranks[ranking] = np.arange(len(ranking))
    ranked_sets = item_sets.filter_entries(ranks[item_sets.indices] >= 0)
    shape = item_sets.row_count, len(ranking)
    rank_rows = build_csr(expand_row_indices(ranked_sets.indptr), ranks[ranked_sets.indices], shape)
    return Csr(rank_rows.indptr, ranking[rank_rows.indices].astype(np.int32), item_sets.column_count)
