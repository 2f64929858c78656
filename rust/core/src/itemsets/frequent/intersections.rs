//! Maximal itemsets as intersections of rows, for a node with few long rows (after COBBLER, Pan et al. 2004).
//!
//! A maximal itemset is the intersection of any `min_count` of the rows that contain it. Enumerating the combinations
//! of that many rows can be much faster than a search by item, which passes through every closed itemset.

use super::node::Node;
use crate::collections::bitset;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::Result;
use crate::itemsets::tidsets::TidsetMatrix;
use crate::runtime::job::Job;
use crate::runtime::memory;

// The empirical cost model that chooses between enumerating rows and searching by item.
/// The binomial coefficient is computed for at most this many rows, since it is prohibitive by then.
pub(super) const MAX_COMBINATION_SIZE: usize = 16;
/// A combination of rows costs one step for each word of a row's bitmap, and this overhead.
const COMBINATION_OVERHEAD: usize = 2;
/// At this pair cost for each entry, a search by item is assumed to cost one level. Longer rows give it more.
const SINGLE_LEVEL_PAIR_COST: usize = 32;
const MAX_LEVEL_COUNT: f64 = 16.0;
/// Bounds the memory of the rows as bitmaps, relative to the entries of the rows as lists.
const MAX_WORDS_PER_ENTRY: usize = 4;

/// The memory for each stored itemset, with its entry in the sorted list, and for each of its items.
const STORED_ITEMSET_BYTES: usize = 48;
const STORED_ITEM_BYTES: usize = 8;

/// Returns whether enumerating combinations of `min_count` rows is estimated to cost less than a search by item.
///
/// That search takes `level_cost` steps to count all pairs of items once, and may go `max_depth` levels deep.
pub(super) fn is_row_enumeration_cheaper(rows: CsrView, min_count: u32, level_cost: usize, max_depth: usize) -> bool {
    let word_count = bitset::word_count(rows.column_count());
    let entry_count = rows.indices().len();
    let are_bitmaps_small = rows.row_count() * word_count <= MAX_WORDS_PER_ENTRY * entry_count;

    let combination_count = estimate_combination_count(rows.row_count() + 1, min_count as usize);
    let enumeration_cost = combination_count * (word_count + COMBINATION_OVERHEAD) as f64;

    let level_count = (rows.estimate_pair_cost() as f64 / (SINGLE_LEVEL_PAIR_COST * entry_count.max(1)) as f64).powi(2);
    let item_search_cost = level_count.min(MAX_LEVEL_COUNT) * level_cost as f64;

    max_depth > 1 && are_bitmaps_small && enumeration_cost <= item_search_cost
}

/// Returns the binomial coefficient, or a lower bound on it beyond [`MAX_COMBINATION_SIZE`].
fn estimate_combination_count(set_size: usize, subset_size: usize) -> f64 {
    let factor_count = subset_size.min(set_size.saturating_sub(subset_size)).min(MAX_COMBINATION_SIZE);
    (0..factor_count).map(|index| (set_size - index) as f64 / (index + 1) as f64).product()
}

/// The maximal itemsets among the candidates of a node, each as descending columns.
pub(super) struct RowIntersections<'a> {
    job: &'a Job<'a>,
    tidsets: &'a TidsetMatrix,
    column_count: usize,
    min_count: u32,
    itemsets: CsrBuf,
    counts: Vec<u32>,
}

impl<'a> RowIntersections<'a> {
    /// Finds the maximal itemsets of at most `max_length` items in a node with both `transactions` and `tidsets`.
    #[inline(always)]
    pub fn find(job: &'a Job<'a>, node: &'a Node, min_count: u32, max_length: usize) -> Result<Self> {
        let mut intersections = RowIntersections {
            job,
            tidsets: &node.tidsets,
            column_count: node.ranks.len(),
            min_count,
            itemsets: CsrBuf::default(),
            counts: Vec::new(),
        };
        // The projection dropped the rows of one item, so single items take their counts from the node.
        for (column, &count) in node.counts[..node.candidate_count].iter().enumerate() {
            job.check_cancelled()?;
            if !intersections.has_frequent_extension(&[column as u32], node.tidsets.tidset(column)) {
                intersections.push_itemset(&[column as u32], count)?;
            }
        }
        let rows = node.transactions.view(node.ranks.len());
        intersections.enumerate_row_combinations(rows, node.candidate_count, max_length)?;
        Ok(intersections)
    }

    /// Yields the itemsets with their counts, in the order in which a search by item would find them.
    pub fn iter_in_search_order(&self) -> Result<impl Iterator<Item = (&[u32], u32)>> {
        let mut counted_itemsets = memory::with_capacity(self.counts.len())?;
        counted_itemsets.extend(self.itemsets.view(self.column_count).rows().zip(self.counts.iter().copied()));
        counted_itemsets.sort_unstable();
        Ok(counted_itemsets.into_iter())
    }

    /// Stores the maximal itemsets of two or more items, by a depth-first enumeration of `min_count` rows.
    #[inline(always)]
    fn enumerate_row_combinations(&mut self, rows: CsrView, candidate_count: usize, max_length: usize) -> Result<()> {
        let combination_size = self.min_count as usize;
        // In a row's bitmap, the columns after the candidates begin at a word boundary.
        let candidate_words = bitset::word_count(candidate_count);
        let word_count = candidate_words + bitset::word_count(self.column_count - candidate_count);
        let mut row_bitmaps: Vec<u64> = memory::zeros(rows.row_count() * word_count)?;
        for (row, bitmap) in rows.rows().zip(row_bitmaps.chunks_exact_mut(word_count)) {
            for column in row.iter().map(|&column| column as usize) {
                let bit =
                    if column < candidate_count { column } else { column - candidate_count + 64 * candidate_words };
                bitset::insert(bitmap, bit);
            }
        }

        // Bitmap k is the intersection of the first k rows of `row_stack`.
        let mut prefix_bitmaps = vec![u64::MAX; combination_size * word_count];
        let mut row_stack = Vec::new();
        let mut next_row = 0;
        let mut columns = Vec::new();
        let mut tidset = Vec::new();
        loop {
            self.job.check_cancelled()?;
            let (prefix, longer_prefixes) = prefix_bitmaps[row_stack.len() * word_count..].split_at_mut(word_count);
            if row_stack.len() + 1 == combination_size {
                for (last_row, bitmap) in row_bitmaps.chunks_exact(word_count).enumerate().skip(next_row) {
                    // An intersection that contains a later column belongs to another branch.
                    if !bitset::is_disjoint(&prefix[candidate_words..], &bitmap[candidate_words..]) {
                        continue;
                    }
                    let length = bitset::intersection_count(&prefix[..candidate_words], bitmap) as usize;
                    if !(2..=max_length).contains(&length) {
                        continue;
                    }
                    columns.clear();
                    for word_index in 0..candidate_words {
                        let bits = bitset::iter_word_ones(prefix[word_index] & bitmap[word_index]);
                        columns.extend(bits.map(|bit| (64 * word_index + bit) as u32));
                    }
                    columns.reverse();
                    self.push_if_maximal(&columns, last_row, &mut tidset)?;
                }
            } else if next_row + combination_size <= rows.row_count() + row_stack.len() {
                // Enough rows remain to complete the combination.
                let next_prefix = &mut longer_prefixes[..word_count];
                next_prefix.copy_from_slice(prefix);
                bitset::combine(next_prefix, &row_bitmaps[next_row * word_count..], |left, right| left & right);
                let candidates = &next_prefix[..candidate_words];
                if bitset::count_ones(candidates) > 1 {
                    row_stack.push(next_row);
                }
                next_row += 1;
                continue;
            }
            let Some(finished_row) = row_stack.pop() else { return Ok(()) };
            next_row = finished_row + 1;
        }
    }

    /// Stores `columns`, the intersection of a combination that ends with `last_row`, if it is maximal.
    ///
    /// Of the combinations with the same intersection, only the first stores it. `tidset` is scratch space.
    #[inline(always)]
    fn push_if_maximal(&mut self, columns: &[u32], last_row: usize, tidset: &mut Vec<u64>) -> Result<()> {
        self.tidsets.tidset(columns[0] as usize).clone_into(tidset);
        for &column in &columns[1..] {
            bitset::combine(tidset, self.tidsets.tidset(column as usize), |left, right| left & right);
            if bitset::count_ones(tidset) == self.min_count {
                // Only this combination contains the itemset, so every further item would lose a row.
                return self.push_itemset(columns, self.min_count);
            }
        }
        let is_first_combination = bitset::iter_ones(tidset).nth(self.min_count as usize - 1) == Some(last_row);
        if is_first_combination && !self.has_frequent_extension(columns, tidset) {
            self.push_itemset(columns, bitset::count_ones(tidset))?;
        }
        Ok(())
    }

    /// Returns whether any column outside the descending `columns` is frequent within their `tidset`.
    #[inline(always)]
    fn has_frequent_extension(&self, columns: &[u32], tidset: &[u64]) -> bool {
        let mut ascending_columns = columns.iter().rev().peekable();
        for column in 0..self.column_count {
            let is_in_itemset = ascending_columns.next_if_eq(&&(column as u32)).is_some();
            if !is_in_itemset && bitset::intersection_count(tidset, self.tidsets.tidset(column)) >= self.min_count {
                return true;
            }
        }
        false
    }

    fn push_itemset(&mut self, columns: &[u32], count: u32) -> Result<()> {
        let stored_bytes = STORED_ITEMSET_BYTES * self.counts.len() + STORED_ITEM_BYTES * self.itemsets.indices.len();
        self.job.check_available(stored_bytes)?;
        self.counts.try_reserve(1)?;
        self.counts.push(count);
        self.itemsets.push(columns)
    }
}
