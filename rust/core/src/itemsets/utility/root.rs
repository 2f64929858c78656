//! The projection of the empty prefix, which the search builds in one or more stages.
//!
//! Columns descend by local utility. A column is combined with all earlier ones, so those that have the most
//! combinations then have the least utility. The search of the first columns needs no later ones, and without those far
//! more rows of dense data are equal. A *stage* therefore searches a range of columns in a root that ends with them.

use super::projection::{Projection, Row};
use super::projector::Projector;
use super::tuning::Tuning;
use crate::collections::csr::CsrView;
use crate::error::Result;
use crate::runtime::memory;
use std::cmp::Reverse;
use std::ops::Range;

/// The statistics of one item in all baskets.
#[derive(Clone, Copy, Default)]
pub(super) struct ItemStatistics {
    pub item: u32,
    pub count: u32,
    pub utility: i64,
    /// The sum of the positive values in the item's baskets: an upper bound for the itemsets that contain it.
    local_utility: i64,
}

/// The baskets, and the order of their items.
pub(super) struct RootBuilder<'a> {
    baskets: CsrView<'a>,
    values: &'a [i64],
    /// By column.
    pub statistics: Vec<ItemStatistics>,
}

impl<'a> RootBuilder<'a> {
    /// `values` is aligned with the indices of `baskets`.
    pub fn new(baskets: CsrView<'a>, values: &'a [i64]) -> Result<Self> {
        let mut statistics = memory::with_capacity(baskets.column_count())?;
        statistics.extend((0..baskets.column_count() as u32).map(|item| ItemStatistics { item, ..Default::default() }));
        for (basket_index, items) in baskets.rows().enumerate() {
            let basket_values = &values[baskets.row_range(basket_index)];
            let positive_sum: i64 = basket_values.iter().map(|&value| value.max(0)).sum();
            for (&item, &value) in items.iter().zip(basket_values) {
                let item_statistics = &mut statistics[item as usize];
                item_statistics.count += 1;
                item_statistics.utility += value;
                item_statistics.local_utility += positive_sum;
            }
        }
        statistics.sort_unstable_by_key(|statistics| (Reverse(statistics.local_utility), statistics.item));
        Ok(RootBuilder { baskets, values, statistics })
    }

    /// Returns the columns of the stage that starts at `first_column`, or `None` if none of them reaches `min_utility`.
    pub fn select_stage(&self, first_column: usize, min_utility: i64, tuning: &Tuning) -> Option<Range<usize>> {
        let column_count = self.statistics.partition_point(|statistics| statistics.local_utility >= min_utility);
        if first_column >= column_count {
            return None;
        }
        if self.baskets.row_count() < tuning.min_staged_basket_count {
            return Some(first_column..column_count);
        }
        let min_cost = tuning.min_stage_passes * self.values.len() as f64;
        let is_worthwhile = |end: usize| self.estimate_cost(end) - self.estimate_cost(first_column) >= min_cost;
        let ends = tuning.stage_ends.iter().copied();
        let end = ends.filter(|&end| first_column < end && end < column_count).find(|&end| is_worthwhile(end));
        Some(first_column..end.unwrap_or(column_count))
    }

    /// Estimates the entries that projecting each of the first `column_count` columns would copy without merging.
    fn estimate_cost(&self, column_count: usize) -> f64 {
        let entry_count = self.count_entries(column_count) as f64;
        entry_count * entry_count / (2 * self.baskets.row_count()) as f64
    }

    fn count_entries(&self, column_count: usize) -> usize {
        self.statistics[..column_count].iter().map(|statistics| statistics.count as usize).sum()
    }

    /// Returns the root with the first `column_count` columns, with its bounds and occurrences.
    pub fn build_root(&self, column_count: usize, max_length: usize) -> Result<Projection> {
        let mut items = memory::with_capacity(column_count)?;
        items.extend(self.statistics[..column_count].iter().map(|statistics| statistics.item));
        let rows = (0..self.baskets.row_count()).map(|basket_index| {
            let Range { start, end } = self.baskets.row_range(basket_index);
            Row { start: start as u32, end: end as u32, basket_count: 1, prefix_utility: 0 }
        });

        let mut root = Projection::default();
        root.allocate_entries(self.count_entries(column_count) + 1)?;
        let mut projector = Projector::default();
        projector.select_items(&items, self.baskets.column_count(), &mut root)?;
        projector.copy_rows(rows, self.baskets.indices(), self.values, &mut root)?;
        root.sort_rows();
        root.compute_bounds(max_length);
        root.index_occurrences()?;
        Ok(root)
    }
}
