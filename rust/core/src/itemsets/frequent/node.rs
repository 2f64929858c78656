//! The conditional database of one node of the search.

use super::weighted_rows::WeightedRows;
use crate::collections::csr::CsrBuf;
use crate::itemsets::tidsets::TidsetMatrix;

/// The items that are frequent in the baskets of a node, by ascending rank. An item's index here is its *column*.
#[derive(Default, Clone)]
pub(super) struct Node {
    pub ranks: Vec<u32>,
    pub counts: Vec<u32>,
    /// The number of leading columns that may extend the node's itemset. The others rank above its last branch rank,
    /// and serve only to test whether an itemset is closed or maximal.
    pub candidate_count: usize,
    /// The baskets as lists of columns, filled while the node is sparse.
    pub transactions: CsrBuf,
    /// The baskets as one bitmap for each column, filled once the node is dense.
    pub tidsets: TidsetMatrix,
    /// The baskets as weighted column masks, filled once the node has few columns.
    pub rows: WeightedRows,
    /// For each candidate column, a later column whose tidset is a superset of its tidset, or 0.
    pub covered_by: Vec<u32>,
    /// For each column, the column of the same item in the parent node.
    pub parent_columns: Vec<u32>,
}

impl Node {
    /// Removes all columns, and keeps the allocations.
    #[inline(always)]
    pub fn clear_columns(&mut self) {
        self.ranks.clear();
        self.counts.clear();
        self.parent_columns.clear();
        self.candidate_count = 0;
    }

    #[inline(always)]
    pub fn push_column(&mut self, parent_column: usize, rank: u32, count: u32) {
        self.parent_columns.push(parent_column as u32);
        self.ranks.push(rank);
        self.counts.push(count);
    }
}
