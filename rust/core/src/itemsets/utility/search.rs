//! The depth-first search under one item.

use super::projection::{ItemUtilityBounds, Projection};
use super::projector::Projector;
use super::result_sink::ResultSink;
use super::subsets::{OptionalItem, enumerate_best_first};
use super::threshold::DynamicThreshold;
use super::top_transactions::{TopTransactions, TransactionMask};
use super::tuning::Tuning;
use super::types::UtilityItemsets;
use crate::error::Result;
use crate::itemsets::limits::ensure_depth;
use crate::runtime::job::Job;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The memory that a projection may need for each entry of its capacity, including its bounds and occurrences.
const ENTRY_BYTES: usize = 48;
/// With this many perfect extensions, enumerating their subsets best first replaces searching them. With fewer, the
/// subsets are too few to repay its setup.
const MIN_ENUMERATED_EXTENSIONS: usize = 8;

/// The state of one thread.
pub(super) struct Search<'a> {
    job: &'a Job<'a>,
    tuning: &'a Tuning,
    sink: ResultSink<'a>,
    max_length: usize,
    /// Enables dominance pruning. Only for a top-k search in which `max_length` excludes no itemset.
    top_transactions: Option<&'a TopTransactions<'a>>,
    /// The items of the current node.
    prefix: Vec<i32>,
    /// Projections are reused, so that a search seldom allocates.
    projection_pool: Vec<Projection>,
    /// The estimated bytes of the projections of all threads.
    total_projection_bytes: &'a AtomicUsize,
    projector: Projector,
}

impl<'a> Search<'a> {
    pub fn new(
        job: &'a Job<'a>,
        tuning: &'a Tuning,
        threshold: &'a DynamicThreshold,
        max_length: usize,
        top_transactions: Option<&'a TopTransactions<'a>>,
        total_projection_bytes: &'a AtomicUsize,
    ) -> Self {
        Search {
            job,
            tuning,
            sink: ResultSink::new(job, threshold),
            max_length,
            top_transactions,
            prefix: Vec::new(),
            projection_pool: Vec::new(),
            total_projection_bytes,
            projector: Projector::default(),
        }
    }

    /// Finds the itemsets that combine `column` of `root` with one or more earlier columns.
    ///
    /// In a top-k search they go to the threshold's buffer, and the result is empty.
    pub fn search_root(&mut self, root: &Projection, column: usize) -> Result<UtilityItemsets> {
        self.search_child(root, column)?;
        self.sink.take_itemsets()
    }

    /// Extends the prefix by `column` of its projection `parent`, and searches that subtree.
    fn search_child(&mut self, parent: &Projection, column: usize) -> Result<()> {
        let bounds = parent.bounds[column];
        let min_utility = self.sink.threshold.min_utility();
        let remaining_length = self.max_length - self.prefix.len() - 1;
        let is_leaf = column == 0 || remaining_length == 0;
        if bounds.subtree_utility < min_utility || (!is_leaf && self.is_dominated(parent, column)) {
            return Ok(());
        }
        self.job.check_cancelled()?;
        ensure_depth(self.prefix.len())?;
        self.prefix.push(parent.items[column] as i32);
        // Single items were offered before the search began.
        if self.prefix.len() > 1 {
            self.sink.offer_itemset(&self.prefix, bounds.count, bounds.utility)?;
        }
        if !is_leaf {
            let mut child = self.projection_pool.pop().unwrap_or_default();
            self.project_rows(parent, column, min_utility, &mut child)?;
            child.compute_bounds(remaining_length);
            let enumerated_count = self.enumerate_perfect_extensions(&mut child, bounds, remaining_length)?;
            child.select_candidates(enumerated_count, self.sink.threshold);
            // Occurrences are needed only if a candidate will be projected in turn.
            if remaining_length > 1 && child.candidates.iter().any(|&candidate| candidate > 0) {
                child.index_occurrences()?;
            }
            for &candidate in &child.candidates {
                self.search_child(&child, candidate)?;
            }
            self.projection_pool.push(child);
        }
        self.prefix.pop();
        Ok(())
    }

    /// Returns whether every itemset in the subtree of `column` has at least `top` better supersets.
    ///
    /// If d items outside the subtree are positive in all its baskets, each of its itemsets has 2^d - 1 better ones.
    /// The test applies only if all those baskets are top transactions.
    fn is_dominated(&self, parent: &Projection, column: usize) -> bool {
        let count = parent.bounds[column].count;
        let Some(top_transactions) = self.top_transactions else { return false };
        let Some(top) = self.sink.threshold.top else { return false };
        if count > TransactionMask::BITS {
            return false;
        }
        let items = self.prefix.iter().map(|&item| item as u32).chain([parent.items[column]]);
        let tidset = items.fold(TransactionMask::MAX, |tidset, item| tidset & top_transactions.tidsets[item as usize]);
        if tidset.count_ones() != count {
            return false;
        }
        // An item of the subtree that is in all its baskets is in the first of their rows.
        let Some(first_row) = parent.iter_conditional_rows(column).next() else { return false };
        let subtree_columns = &parent.entry_columns[first_row.start as usize..=first_row.end as usize];
        let subtree_items = subtree_columns.iter().map(|&column| parent.items[column as usize]);
        // The result may include the items of the prefix, which do not count towards d.
        let positive_item_count = top_transactions.count_positive_items(tidset, subtree_items);
        positive_item_count > self.prefix.len() + top.ilog2() as usize
    }

    /// Offers the prefix with each subset of its perfect extensions, the items in all its baskets, if there are many.
    ///
    /// Returns their number, or 0 if there are too few. They become the first columns of `child`, so that every other
    /// column is still combined with them.
    fn enumerate_perfect_extensions(
        &mut self,
        child: &mut Projection,
        prefix_bounds: ItemUtilityBounds,
        remaining_length: usize,
    ) -> Result<usize> {
        let is_perfect = |bounds: &ItemUtilityBounds| bounds.count == prefix_bounds.count;
        let perfect_count = child.bounds.iter().filter(|bounds| is_perfect(bounds)).count();
        if perfect_count < MIN_ENUMERATED_EXTENSIONS {
            return Ok(0);
        }
        if !child.bounds[..perfect_count].iter().all(is_perfect) {
            child.sort_columns_by_key(|bounds| !is_perfect(bounds), remaining_length)?;
        }
        let perfect_bounds = &child.bounds[..perfect_count];
        if perfect_bounds.iter().any(|bounds| bounds.subtree_utility >= self.sink.threshold.min_utility()) {
            let make_optional_item = |column: usize| OptionalItem {
                value: perfect_bounds[column].utility - prefix_bounds.utility,
                item: child.items[column] as i32,
            };
            let optional_items = (0..perfect_count).map(make_optional_item).collect();
            let offer_itemset = |items: &[i32], utility: i64| {
                self.job.check_cancelled()?;
                self.sink.offer_itemset(items, prefix_bounds.count, utility)
            };
            enumerate_best_first(&self.prefix, prefix_bounds.utility, optional_items, remaining_length, offer_itemset)?;
        }
        Ok(perfect_count)
    }

    /// Fills `child` with the rows of `parent` that contain `column`, and merges those that become equal.
    ///
    /// The child has the earlier columns whose local utility reaches `min_utility`.
    fn project_rows(
        &mut self,
        parent: &Projection,
        column: usize,
        min_utility: i64,
        child: &mut Projection,
    ) -> Result<()> {
        let max_entry_count: usize = parent.iter_conditional_rows(column).map(|row| row.entry_range().len()).sum();
        self.reserve_entries(child, max_entry_count + 1)?;
        let is_sparse = max_entry_count * self.tuning.sparse_columns_per_entry < column;
        self.projector.select_columns(parent, column, min_utility, is_sparse, child)?;
        let rows = parent.iter_conditional_rows(column);
        self.projector.copy_rows(rows, &parent.entry_columns, &parent.entry_values, child)
    }

    /// Makes the entry buffers of `child` at least `entry_count` long. Their contents may be lost.
    #[inline(always)]
    fn reserve_entries(&self, child: &mut Projection, entry_count: usize) -> Result<()> {
        if child.entry_columns.len() < entry_count {
            let capacity = 2 * entry_count;
            // The budget is checked because a long basket keeps a projection alive for each of its items.
            let added_bytes = ENTRY_BYTES * (capacity - child.entry_columns.len());
            let total_bytes = self.total_projection_bytes.fetch_add(added_bytes, Relaxed) + added_bytes;
            self.job.check_available(total_bytes)?;
            child.allocate_entries(capacity)?;
        }
        Ok(())
    }
}
