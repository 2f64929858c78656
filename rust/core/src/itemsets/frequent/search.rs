//! The state of the depth-first search, and the steps that do not depend on how a node stores its baskets.
//!
//! Each node keeps only the baskets that contain its itemset and the items that are still frequent in them: as rows
//! while they are sparse (`row_search`), as bitmaps once they are dense (`bitmap_search`), and as weighted masks where
//! many are equal or few remain (`mask_search`).
//!
//! An item in all of a node's baskets is a *perfect extension* and needs no branch. If it ranks above the node's last
//! branch rank, the closure is found in another branch, and a search for closed or maximal itemsets backtracks.

use super::config::{ItemsetKind, SearchConfig};
use super::node::Node;
use super::root::Root;
use super::strategy::Thresholds;
use super::visitor::{Path, Visitor};
use super::weighted_rows::WeightedRows;
use crate::error::Result;
use crate::itemsets::limits::ensure_depth;
use crate::itemsets::projector::Projector;
use crate::runtime::job::Job;

/// One thread's search. Its entry point is [`Self::search_root`], in `row_search`.
pub(super) struct Search<'a> {
    pub job: &'a Job<'a>,
    pub config: &'a SearchConfig<'a>,
    pub root: &'a Root,
    pub thresholds: Thresholds,
    pub path: Path,
    pub projector: Projector,
    /// This thread's copy of the root, if that is stored as bitmaps. It is made on first use.
    pub dense_root: Option<Box<Node>>,
    /// Nodes are reused, so that a search seldom allocates, and boxed, so that they are not copied.
    #[allow(clippy::vec_box)]
    node_pool: Vec<Box<Node>>,
    /// Scratch space for restricting a parent's bitmaps to the baskets of a child.
    pub restriction_scratch: Vec<u32>,
    /// Scratch space for the tidset of all candidates of a node together.
    pub lookahead_tidset: Vec<u64>,
    /// Scratch space for merging weighted rows.
    pub unmerged_rows: WeightedRows,
    pub merge_slots: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(job: &'a Job<'a>, config: &'a SearchConfig<'a>, root: &'a Root) -> Self {
        Search {
            job,
            config,
            root,
            thresholds: root.thresholds,
            path: Path::default(),
            projector: Projector::default(),
            dense_root: None,
            node_pool: Vec::new(),
            restriction_scratch: Vec::new(),
            lookahead_tidset: Vec::new(),
            unmerged_rows: WeightedRows::default(),
            merge_slots: Vec::new(),
        }
    }

    /// Returns the minimum count that is currently in effect.
    #[inline(always)]
    pub fn min_count<V: Visitor>(&self, visitor: &V) -> u32 {
        self.config.min_count.max(visitor.min_count())
    }

    #[inline(always)]
    pub fn is_limited(&self, rank: u32) -> bool {
        self.config.is_limited[rank as usize]
    }

    /// Adds a branch rank to the path and returns true, unless that exceeds a limit or the visitor prunes the branch.
    #[inline(always)]
    fn try_push_branch<V: Visitor>(&mut self, rank: u32, visitor: &mut V) -> bool {
        // This runs for every node, so the flag is added rather than branched on.
        let limited_count = self.path.limited_count + usize::from(self.is_limited(rank));
        let depth = self.path.branch_ranks.len();
        let is_allowed = limited_count <= self.config.max_limited_items
            && depth < self.config.max_length
            && visitor.should_descend(depth);
        if is_allowed {
            self.path.limited_count = limited_count;
            self.path.branch_ranks.push(rank);
        }
        is_allowed
    }

    #[inline(always)]
    fn pop_branch(&mut self) {
        if let Some(rank) = self.path.branch_ranks.pop() {
            self.path.limited_count -= usize::from(self.is_limited(rank));
        }
    }

    /// Branches on `rank` and returns true, unless the branch is pruned.
    ///
    /// Fails if the job is cancelled or the search is too deep.
    #[inline(always)]
    pub fn begin_branch<V: Visitor>(&mut self, rank: u32, visitor: &mut V) -> Result<bool> {
        self.job.check_cancelled()?;
        if !self.try_push_branch(rank, visitor) {
            return Ok(false);
        }
        ensure_depth(self.path.branch_ranks.len() - 1)?;
        Ok(true)
    }

    /// Undoes [`Self::begin_branch`], and keeps only the first `inherited_count` perfect ranks.
    #[inline(always)]
    pub fn end_branch(&mut self, inherited_count: usize) {
        self.path.perfect_ranks.truncate(inherited_count);
        self.pop_branch();
    }

    /// Returns a node from the pool, with the contents of its last use.
    #[inline(always)]
    pub fn take_node(&mut self) -> Box<Node> {
        self.node_pool.pop().unwrap_or_default()
    }

    #[inline(always)]
    pub fn recycle_node(&mut self, node: Box<Node>) {
        self.node_pool.push(node);
    }

    /// As [`Self::begin_branch`], but returns an empty node for the branch, or `None` if it is pruned.
    #[inline(always)]
    pub fn begin_node<V: Visitor>(&mut self, rank: u32, visitor: &mut V) -> Result<Option<Box<Node>>> {
        if !self.begin_branch(rank, visitor)? {
            return Ok(None);
        }
        let mut node = self.take_node();
        node.clear_columns();
        Ok(Some(node))
    }

    /// Undoes [`Self::begin_node`].
    #[inline(always)]
    pub fn end_node(&mut self, node: Box<Node>, inherited_count: usize) {
        self.recycle_node(node);
        self.end_branch(inherited_count);
    }

    /// Returns the length of the shortest itemset that the current node stands for.
    #[inline(always)]
    pub fn get_min_length(&self) -> usize {
        if self.config.kind == ItemsetKind::All { self.path.branch_ranks.len() } else { self.path.len() }
    }

    /// Reports a node to the visitor and searches its subtree.
    ///
    /// `search_children` must fill in the node's baskets. It is called only if the children need them.
    #[inline(always)]
    pub fn visit_node<V: Visitor>(
        &mut self,
        node: &mut Node,
        inherited_count: usize,
        count: u32,
        visitor: &mut V,
        search_children: impl FnOnce(&mut Self, &mut Node, &mut V) -> Result<()>,
    ) -> Result<()> {
        let kind = self.config.kind;
        let length = self.get_min_length();
        if length <= self.config.max_length && (kind != ItemsetKind::Maximal || node.ranks.is_empty()) {
            visitor.enter(&self.path, inherited_count, count)?;
        }
        if node.candidate_count > 0 && length < self.config.max_length {
            // If no two candidates can be combined, their counts suffice and the baskets are not needed.
            if kind == ItemsetKind::All && (node.candidate_count == 1 || length + 1 == self.config.max_length) {
                for column in 0..node.candidate_count {
                    self.visit_leaf(node.ranks[column], node.counts[column], visitor)?;
                }
            } else {
                search_children(self, node, visitor)?;
            }
        }
        visitor.leave();
        Ok(())
    }

    /// Reports the path extended by `rank` as a node without children, if `count` is frequent.
    #[inline(always)]
    pub fn visit_leaf<V: Visitor>(&mut self, rank: u32, count: u32, visitor: &mut V) -> Result<()> {
        if count >= self.min_count(visitor) && self.try_push_branch(rank, visitor) {
            visitor.enter(&self.path, self.path.perfect_ranks.len(), count)?;
            visitor.leave();
            self.pop_branch();
        }
        Ok(())
    }

    /// Reports the path extended by `added_ranks` as a maximal itemset, unless it is too long.
    #[inline(always)]
    pub fn report_maximal<V: Visitor>(
        &mut self,
        added_ranks: impl Iterator<Item = u32>,
        count: u32,
        visitor: &mut V,
    ) -> Result<()> {
        let inherited_count = self.path.perfect_ranks.len();
        self.path.perfect_ranks.extend(added_ranks);
        if self.path.len() <= self.config.max_length {
            visitor.enter(&self.path, inherited_count, count)?;
        }
        self.path.perfect_ranks.truncate(inherited_count);
        Ok(())
    }
}
