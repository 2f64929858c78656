//! The thresholds at which the search changes its strategy. They never change the result, and tests force them.

pub(super) struct Tuning {
    /// If a parent has this many earlier columns for each entry to copy, the child's columns are collected from those
    /// entries, so that its cost does not grow with the number of items.
    pub sparse_columns_per_entry: usize,
    /// With fewer baskets, the search has one stage.
    pub min_staged_basket_count: usize,
    /// The columns at which a stage may end, ascending.
    pub stage_ends: &'static [usize],
    /// A stage ends early only if projecting its columns without merging would cost this many passes over the baskets.
    pub min_stage_passes: f64,
}

impl Tuning {
    pub const DEFAULT: Tuning = Tuning {
        // Sorting an entry costs about as much as scanning this many columns.
        sparse_columns_per_entry: 4,
        // Fewer project quickly anyway, and stages would delay the long itemsets that raise a top-k threshold.
        min_staged_basket_count: 1024,
        // Doubling keeps the stages few. With more columns than the last, few rows are equal.
        stage_ends: &[16, 32, 64],
        // Another root costs one pass, so it adds at most half to that cost even if no rows merge.
        min_stage_passes: 2.0,
    };
}
