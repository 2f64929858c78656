"""The interface of `fastfca._core`, implemented on `fastfca.reference.algorithms`. `_core.pyi` documents each name.

These adapters convert between arrays and Python values, report progress, and enforce the memory budget.
"""

from .adaptive import mine_adaptive_from_counts, mine_adaptive_itemsets
from .array_ops import (
    argsort_rows,
    compute_group_medians,
    coo_to_csr,
    count_occurrences,
    factorize_integers,
    factorize_lists,
    gather,
    subtract_rows,
    take_rows,
)
from .fca import (
    IntervalTable,
    compute_canonical_basis,
    compute_lower_covers,
    compute_proper_conclusions,
    compute_stability,
    compute_transitive_reduction,
    find_generators,
)
from .history import encode_history
from .itemsets import (
    compute_tidsets,
    count_itemsets,
    find_min_count,
    find_missing_subsets,
    mine_frequent_itemsets,
    mine_high_utility_itemsets,
)
from .model import count_co_raters
from .raps import compute_raps_statistics, fit_raps, restore_raps
from .rules import RuleIndex, compute_proportion_bounds, find_redundant_rules, generate_rules
from .runtime import get_memory_model
from .slope_one import compute_slope_one_statistics, fit_slope_one, restore_slope_one
from .subgroups import find_subgroups
from .text import factorize_strings, find_row_starts, parse_delimited
from .weighted_raps import (
    compute_gram,
    fit_weighted_raps,
    multiply_top_k,
    score_candidates,
    solve_regression,
    sum_transitions,
)

__all__ = [
    "IntervalTable",
    "RuleIndex",
    "argsort_rows",
    "compute_canonical_basis",
    "compute_gram",
    "compute_group_medians",
    "compute_lower_covers",
    "compute_proper_conclusions",
    "compute_proportion_bounds",
    "compute_raps_statistics",
    "compute_slope_one_statistics",
    "compute_stability",
    "compute_tidsets",
    "compute_transitive_reduction",
    "coo_to_csr",
    "count_co_raters",
    "count_itemsets",
    "count_occurrences",
    "encode_history",
    "factorize_integers",
    "factorize_lists",
    "factorize_strings",
    "find_generators",
    "find_min_count",
    "find_missing_subsets",
    "find_redundant_rules",
    "find_row_starts",
    "find_subgroups",
    "fit_raps",
    "fit_slope_one",
    "fit_weighted_raps",
    "gather",
    "generate_rules",
    "get_memory_model",
    "mine_adaptive_from_counts",
    "mine_adaptive_itemsets",
    "mine_frequent_itemsets",
    "mine_high_utility_itemsets",
    "multiply_top_k",
    "parse_delimited",
    "restore_raps",
    "restore_slope_one",
    "score_candidates",
    "solve_regression",
    "subtract_rows",
    "sum_transitions",
    "take_rows",
]
