//! The baskets that contain one prefix, and upper bounds on the utility of its extensions.

use super::threshold::DynamicThreshold;
use crate::collections::sort;
use crate::error::Result;
use crate::runtime::memory;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// One or more merged baskets that contain the prefix and the same other items.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The range of the row in the projection's entries.
    pub start: u32,
    pub end: u32,
    pub basket_count: u32,
    /// The utility of the prefix in these baskets.
    pub prefix_utility: i64,
}

impl Row {
    pub fn entry_range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The statistics of the prefix extended by one item.
#[derive(Clone, Copy, Default)]
pub(super) struct ItemUtilityBounds {
    pub utility: i64,
    /// An upper bound for the itemsets that add this item and any of the earlier columns.
    pub subtree_utility: i64,
    /// An upper bound for all extensions of the prefix that contain this item.
    pub local_utility: i64,
    /// The numbers of baskets and of merged rows that contain the item.
    pub count: u32,
    row_count: u32,
}

/// The projected database of a prefix. Its items are renumbered from 0, as *columns*.
#[derive(Default)]
pub(super) struct Projection {
    /// The item of each column.
    pub items: Vec<u32>,
    pub rows: Vec<Row>,
    /// The entries of the rows. Columns ascend within a row.
    pub entry_columns: Vec<u32>,
    pub entry_values: Vec<i64>,
    /// By column.
    pub bounds: Vec<ItemUtilityBounds>,
    /// The (row index, entry index) pairs of each column, in CSR layout.
    occurrence_indptr: Vec<u32>,
    occurrences: Vec<(u32, u32)>,
    /// The columns to branch on, in search order.
    pub candidates: Vec<usize>,
}

impl Projection {
    /// Replaces the entry buffers with ones of length `capacity`. Merged rows leave most of their pages untouched.
    pub fn allocate_entries(&mut self, capacity: usize) -> Result<()> {
        self.entry_columns = memory::allocate_lazy_zeros(capacity)?;
        self.entry_values = memory::allocate_lazy_zeros(capacity)?;
        Ok(())
    }

    /// Computes `bounds` for extensions of the prefix by at most `remaining_length` items, which must be positive.
    pub fn compute_bounds(&mut self, remaining_length: usize) {
        self.bounds.clear();
        self.bounds.resize(self.items.len(), ItemUtilityBounds::default());
        let mut top_values = BinaryHeap::new();
        for row in &self.rows {
            let columns = &self.entry_columns[row.entry_range()];
            let values = &self.entry_values[row.entry_range()];
            // The highest utility that the prefix can reach in this row with the entries read so far.
            let mut running_bound = row.prefix_utility;
            let mut add_entry = |column: u32, value: i64, running_bound: i64, local_utility: i64| {
                let bounds = &mut self.bounds[column as usize];
                bounds.utility += row.prefix_utility + value;
                bounds.subtree_utility += (running_bound + value).max(0);
                bounds.local_utility += local_utility;
                bounds.count += row.basket_count;
                bounds.row_count += 1;
            };
            if columns.len() <= remaining_length {
                let positive_sum: i64 = values.iter().map(|&value| value.max(0)).sum();
                let local_utility = (running_bound + positive_sum).max(0);
                for (&column, &value) in columns.iter().zip(values) {
                    add_entry(column, value, running_bound, local_utility);
                    running_bound += value.max(0);
                }
                continue;
            }

            // An item can be combined with at most `remaining_length - 1` others, so only the highest values count.
            top_values.clear();
            top_values.extend(std::iter::repeat_n(Reverse(0), remaining_length - 1));
            let mut max_excluded_value = 0;
            for (&column, &value) in columns.iter().zip(values) {
                add_entry(column, value, running_bound, 0);
                let mut excluded_value = value;
                if let Some(mut lowest) = top_values.peek_mut()
                    && let Reverse(lowest_value) = *lowest
                    && lowest_value < value
                {
                    *lowest = Reverse(value);
                    excluded_value = lowest_value;
                }
                running_bound += value - excluded_value;
                max_excluded_value = max_excluded_value.max(excluded_value);
            }
            // An item among the top values is already in the bound, and leaves a slot for the best excluded one.
            for (&column, &value) in columns.iter().zip(values) {
                self.bounds[column as usize].local_utility += (running_bound + value.min(max_excluded_value)).max(0);
            }
        }
    }

    /// Renumbers the columns by a stable sort on a key of their bounds, and recomputes the bounds.
    pub fn sort_columns_by_key<K: Ord>(
        &mut self,
        get_key: impl Fn(&ItemUtilityBounds) -> K,
        remaining_length: usize,
    ) -> Result<()> {
        let mut old_columns: Vec<u32> = (0..self.items.len() as u32).collect();
        old_columns.sort_by_key(|&column| get_key(&self.bounds[column as usize]));
        self.items = old_columns.iter().map(|&column| self.items[column as usize]).collect();
        let new_columns = sort::invert_permutation(&old_columns)?;
        let entry_count = self.rows.last().map_or(0, |row| row.end as usize);
        for column in &mut self.entry_columns[..entry_count] {
            *column = new_columns[*column as usize];
        }
        self.sort_rows();
        self.compute_bounds(remaining_length);
        Ok(())
    }

    /// Sorts the entries of each row by column.
    pub fn sort_rows(&mut self) {
        // A key holds a column and its position in the row. Integers sort faster than pairs.
        let mut keys = Vec::new();
        let mut old_values = Vec::new();
        for row in &self.rows {
            let columns = &mut self.entry_columns[row.entry_range()];
            let values = &mut self.entry_values[row.entry_range()];
            keys.clear();
            keys.extend(columns.iter().zip(0u64..).map(|(&column, position)| u64::from(column) << 32 | position));
            keys.sort_unstable();
            old_values.clear();
            old_values.extend_from_slice(values);
            for ((column, value), &key) in columns.iter_mut().zip(values).zip(&keys) {
                *column = (key >> 32) as u32;
                *value = old_values[key as u32 as usize];
            }
        }
    }

    /// Sets `candidates` to the columns from `first_column` on whose subtrees may reach the threshold.
    ///
    /// In a top-k search they descend by utility, so that the threshold rises early.
    pub fn select_candidates(&mut self, first_column: usize, threshold: &DynamicThreshold) {
        let min_utility = threshold.min_utility();
        let columns = first_column..self.bounds.len();
        self.candidates.clear();
        self.candidates.extend(columns.filter(|&column| self.bounds[column].subtree_utility >= min_utility));
        if threshold.top.is_some() {
            self.candidates.sort_by_key(|&column| {
                let bounds = &self.bounds[column];
                Reverse((bounds.utility, bounds.subtree_utility))
            });
        }
    }

    /// Groups the entries by column, with a counting sort. The bounds must be up to date.
    pub fn index_occurrences(&mut self) -> Result<()> {
        // Element `column + 1` begins as the column's start, serves as its write cursor, and so finishes as its end.
        memory::reset_to_zeros(&mut self.occurrence_indptr, self.bounds.len() + 1)?;
        let mut occurrence_count = 0;
        for (cursor, bounds) in self.occurrence_indptr[1..].iter_mut().zip(&self.bounds) {
            *cursor = occurrence_count;
            occurrence_count += bounds.row_count;
        }
        memory::reset_to_zeros(&mut self.occurrences, occurrence_count as usize)?;
        for (row, row_index) in self.rows.iter().zip(0..) {
            for entry_index in row.start..row.end {
                let column = self.entry_columns[entry_index as usize] as usize;
                let cursor = &mut self.occurrence_indptr[column + 1];
                self.occurrences[*cursor as usize] = (row_index, entry_index);
                *cursor += 1;
            }
        }
        Ok(())
    }

    /// Yields the rows that contain `column`, with that column moved into the prefix and without the later ones.
    ///
    /// [`Self::index_occurrences`] must have been called.
    #[inline(always)]
    pub fn iter_conditional_rows(&self, column: usize) -> impl ExactSizeIterator<Item = Row> {
        let range = self.occurrence_indptr[column] as usize..self.occurrence_indptr[column + 1] as usize;
        self.occurrences[range].iter().map(|&(row_index, entry_index)| {
            let row = self.rows[row_index as usize];
            let prefix_utility = row.prefix_utility + self.entry_values[entry_index as usize];
            Row { end: entry_index, prefix_utility, ..row }
        })
    }
}
