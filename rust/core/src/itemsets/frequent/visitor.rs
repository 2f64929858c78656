//! The interface between the search and the consumers of its itemsets.

use crate::error::Result;

/// The ranks of the itemset at the current node of a search.
#[derive(Default)]
pub(super) struct Path {
    /// The ranks that the search branched on, descending from the root rank.
    pub branch_ranks: Vec<u32>,
    /// The perfect extensions: ranks that occur in every basket that contains `branch_ranks`.
    pub perfect_ranks: Vec<u32>,
    /// The number of limited items in `branch_ranks`. A limited item is never treated as a perfect extension.
    pub limited_count: usize,
}

impl Path {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.branch_ranks.len() + self.perfect_ranks.len()
    }
}

/// Receives the nodes of a search in depth-first order, and may prune it.
pub(super) trait Visitor {
    /// Returns a minimum count that applies in addition to the configured one. It may rise during the search.
    #[inline(always)]
    fn min_count(&self) -> u32 {
        0
    }

    /// Returns whether to search the next branch of a node that has `depth` branch ranks.
    #[inline(always)]
    fn should_descend(&mut self, _depth: usize) -> bool {
        true
    }

    /// Receives a node whose itemsets occur in `count` baskets.
    ///
    /// In a search for all itemsets, the node stands for the branch ranks with each subset of the perfect ranks;
    /// otherwise for the one itemset with all of them. The first `inherited_count` perfect ranks come from the node's
    /// ancestors. The others are new at this node, and ascend.
    fn enter(&mut self, path: &Path, inherited_count: usize, count: u32) -> Result<()>;

    /// Marks the end of a node's subtree. It pairs with [`Self::enter`] only in a search for all itemsets.
    #[inline(always)]
    fn leave(&mut self) {}
}
