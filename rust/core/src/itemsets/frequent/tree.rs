//! The visitor that records all frequent itemsets as a compact tree.
//!
//! The tree does not expand perfect extensions into their subsets. It gives the exact size of the result before any
//! memory is allocated for it, so that `tree_expansion` can write each itemset directly to its final position.

use super::binomial::count_subsets_by_size;
use super::visitor::{Path, Visitor};
use crate::error::Result;
use crate::itemsets::memory_model::MemoryTracker;
use crate::runtime::job::Job;

/// The token that ends a node. It is greater than every rank.
pub(super) const END_TOKEN: u32 = u32::MAX;
/// A node's header is its rank, its count and the number of its new perfect extensions.
pub(super) const HEADER_LENGTH: usize = 3;
/// Keeps the shift that counts subsets in range. Any count this large exceeds the memory budget.
const MAX_SUBSET_EXPONENT: usize = 62;

/// The search tree of one batch of root ranks, serialized in preorder.
pub(super) struct ItemsetTree<'a> {
    /// For each node: its header, its new perfect extensions, its children and [`END_TOKEN`].
    pub tokens: Vec<u32>,
    pub max_length: usize,
    /// The number of itemsets that the tree stands for, and the sum of their lengths.
    pub itemset_count: f64,
    pub entry_count: f64,
    memory_tracker: MemoryTracker<'a>,
}

impl<'a> ItemsetTree<'a> {
    pub fn new(job: &'a Job<'a>, max_length: usize) -> Self {
        let memory_tracker = MemoryTracker::new(job);
        ItemsetTree { tokens: Vec::new(), max_length, itemset_count: 0.0, entry_count: 0.0, memory_tracker }
    }

    /// Charges the remaining itemsets to the job, and fails if they exceed its memory budget.
    pub fn finish(mut self) -> Result<Self> {
        self.memory_tracker.flush()?;
        Ok(self)
    }

    /// Returns the number of itemsets that one node stands for, and the sum of their lengths.
    #[inline(always)]
    fn compute_node_size(&self, branch_length: usize, perfect_count: usize) -> (f64, f64) {
        if branch_length + perfect_count <= self.max_length {
            let itemset_count = (1u64 << perfect_count.min(MAX_SUBSET_EXPONENT)) as f64;
            let mean_length = branch_length as f64 + perfect_count as f64 / 2.0;
            return (itemset_count, itemset_count * mean_length);
        }
        let mut itemset_count = 0.0;
        let mut entry_count = 0.0;
        for (size, subset_count) in count_subsets_by_size(perfect_count, self.max_length - branch_length) {
            itemset_count += subset_count;
            entry_count += subset_count * (branch_length + size) as f64;
        }
        (itemset_count, entry_count)
    }
}

impl Visitor for ItemsetTree<'_> {
    #[inline(always)]
    fn enter(&mut self, path: &Path, inherited_count: usize, count: u32) -> Result<()> {
        let branch_length = path.branch_ranks.len();
        // An itemset of `max_length` items takes no perfect extension.
        let is_extensible = branch_length < self.max_length;
        let perfect_count = if is_extensible { path.perfect_ranks.len() } else { 0 };
        let inherited_count = if is_extensible { inherited_count } else { 0 };

        let (itemset_count, entry_count) = self.compute_node_size(branch_length, perfect_count);
        self.memory_tracker.add(itemset_count, entry_count)?;
        self.itemset_count += itemset_count;
        self.entry_count += entry_count;

        // This includes the end token of every node on the path, since `leave` cannot return an error.
        self.tokens.try_reserve(HEADER_LENGTH + perfect_count + branch_length)?;
        let rank = path.branch_ranks[branch_length - 1];
        self.tokens.extend([rank, count, (perfect_count - inherited_count) as u32]);
        for &perfect_rank in &path.perfect_ranks[inherited_count..perfect_count] {
            self.tokens.push(perfect_rank);
        }
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self) {
        self.tokens.push(END_TOKEN);
    }
}
