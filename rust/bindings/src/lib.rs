//! The extension module `fastfca._core`. Each function converts its arguments, releases the GIL and calls the core.
//!
//! `_core.pyi` documents the functions, and `kernel_types.py` the named tuples that they take and return. A struct
//! named `*Input` is extracted from one of those tuples, and a struct named `*Output` is converted to one.

mod collections;
mod conversion;
mod detached_drop;
mod errors;
mod factorize_lists;
mod fca;
mod item_cache;
mod itemsets;
mod job;
mod recommend;
mod rules;
mod subgroups;
mod text;

// `factorize_lists` reads items from Python lists without taking references, which is sound only under the GIL.
#[pyo3::pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use crate::collections::{
        argsort_rows, compute_group_medians, coo_to_csr, count_occurrences, factorize_integers, gather, subtract_rows,
        take_rows,
    };
    #[pymodule_export]
    use crate::factorize_lists::factorize_lists;
    #[pymodule_export]
    use crate::fca::{
        IntervalTable, compute_canonical_basis, compute_lower_covers, compute_proper_conclusions, compute_stability,
        compute_transitive_reduction, find_generators,
    };
    #[pymodule_export]
    use crate::itemsets::{
        compute_tidsets, count_itemsets, find_min_count, find_missing_subsets, mine_adaptive_from_counts,
        mine_adaptive_itemsets, mine_frequent_itemsets, mine_high_utility_itemsets,
    };
    #[pymodule_export]
    use crate::job::{get_memory_model, list_simd_levels};
    #[pymodule_export]
    use crate::recommend::co_raters::count_co_raters;
    #[pymodule_export]
    use crate::recommend::history::encode_history;
    #[pymodule_export]
    use crate::recommend::model::Model;
    #[pymodule_export]
    use crate::recommend::raps::{compute_raps_statistics, fit_raps, restore_raps};
    #[pymodule_export]
    use crate::recommend::slope_one::{compute_slope_one_statistics, fit_slope_one, restore_slope_one};
    #[pymodule_export]
    use crate::recommend::weighted_raps::{
        compute_gram, fit_weighted_raps, multiply_top_k, score_candidates, solve_regression, sum_transitions,
    };
    #[pymodule_export]
    use crate::rules::{RuleIndex, compute_proportion_bounds, find_redundant_rules, generate_rules};
    #[pymodule_export]
    use crate::subgroups::find_subgroups;
    #[pymodule_export]
    use crate::text::{factorize_strings, find_row_starts, parse_delimited};
}
