//! The size and cost of an item × item table.

use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::{Result, ensure_value};
use std::ops::Range;

/// A table reserves one row and column for this many items. Reserving more costs memory, but delays a new fit.
const ITEMS_PER_RESERVED_ROW: usize = 64;
/// The minimum number of reserved rows and columns, so that a small table can also grow.
const MIN_RESERVED_ROWS: usize = 128;

/// Returns the number of items to allocate a table for, so that new items seldom force a new fit.
pub(super) fn compute_item_capacity(item_count: usize) -> usize {
    let reserved_row_count = (item_count / ITEMS_PER_RESERVED_ROW).max(MIN_RESERVED_ROWS);
    item_count + reserved_row_count
}

/// Returns, for each item, the steps that it takes to compute its row of the table from the ratings.
pub(super) fn estimate_row_costs(ratings: &SparseMatrix) -> Vec<usize> {
    let profile_lengths: Vec<u32> = ratings.rows.iter().map(|profile| profile.len() as u32).collect();
    let estimate_cost =
        |raters: &SparseVector| raters.indices.iter().map(|&user| profile_lengths[user as usize] as usize).sum();
    ratings.columns.iter().map(estimate_cost).collect()
}

/// Fails if `item_range` extends beyond a table of `item_count` rows.
pub(super) fn ensure_item_range(item_range: &Range<usize>, item_count: usize) -> Result<()> {
    let end = item_range.end;
    ensure_value(end <= item_count, "the end of item_range", end as f64, "at most the number of items")
}
