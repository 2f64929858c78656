//! The search of nodes with few columns, whose baskets are weighted column masks (LCM ver. 3, Uno et al. 2005).
//!
//! A subtree comes here from `bitmap_search`, and keeps the columns of the node at which it did, the *entry node*.
//! A step costs as much as a node has distinct rows, and tests the closure on all columns at once (In-Close4,
//! Andrews 2017).

use super::column_mask::ColumnMask;
use super::config::ItemsetKind;
use super::node::Node;
use super::search::Search;
use super::strategy::MIN_MERGE_INTERVAL;
use super::visitor::Visitor;
use super::weighted_rows::WeightedRows;
use crate::error::Result;
use crate::runtime::simd::vectorized;

/// A node's rows are merged again after each such fraction of its candidates, since a merge costs a pass over them.
const MERGE_INTERVAL_DIVISOR: usize = 4;

/// What the nodes below an entry node share.
struct EntryColumns<'a, const W: usize> {
    ranks: &'a [u32],
    limited_columns: ColumnMask<W>,
}

impl Search<'_> {
    /// Searches the children of a node whose `tidsets` are filled, and that has at most `64 * W` columns.
    #[inline(never)]
    pub fn search_by_masks<V: Visitor, const W: usize>(&mut self, node: &mut Node, visitor: &mut V) -> Result<()> {
        let Node { ranks, counts, candidate_count, tidsets, rows, .. } = node;
        rows.fill_from::<W>(self.job.simd_level, tidsets, ranks.len(), &counts[..*candidate_count])?;
        if self.config.kind == ItemsetKind::Maximal {
            return self.search_maximal_by_masks::<V, W>(node, visitor);
        }
        let mut limited_columns = ColumnMask::<W>::EMPTY;
        for (column, &rank) in ranks[..*candidate_count].iter().enumerate() {
            if self.is_limited(rank) {
                limited_columns = limited_columns | ColumnMask::single(column);
            }
        }
        let candidates = ColumnMask::below(*candidate_count);
        self.merge_rows(rows, candidates)?;
        let entry = EntryColumns { ranks, limited_columns };
        self.search_mask_columns(&entry, rows, counts, candidates, ColumnMask::EMPTY, visitor)
    }

    /// Merges `rows` on `key_columns`, if there are enough of them for that to pay.
    #[inline(always)]
    pub fn merge_rows<const W: usize>(&mut self, rows: &mut WeightedRows, key_columns: ColumnMask<W>) -> Result<()> {
        if self.thresholds.should_merge(rows.len(), key_columns.len()) {
            // Swapping the buffers would in time grow those of every node to the size of the largest.
            self.unmerged_rows.copy_from::<W>(rows)?;
            rows.merge_from(&self.unmerged_rows, key_columns, &mut self.merge_slots)?;
        }
        Ok(())
    }

    /// Searches the child for each of `candidates`, of a node whose `rows` all have the columns `closure`.
    ///
    /// `counts` is indexed by column, and read only in a search for all itemsets.
    fn search_mask_columns<V: Visitor, const W: usize>(
        &mut self,
        entry: &EntryColumns<W>,
        rows: &WeightedRows,
        counts: &[u32],
        candidates: ColumnMask<W>,
        closure: ColumnMask<W>,
        visitor: &mut V,
    ) -> Result<()> {
        vectorized!(self.job.simd_level, {
            let needs_closure = self.config.kind != ItemsetKind::All;
            let is_last_level = self.path.branch_ranks.len() + 1 == self.config.max_length;

            // A child needs only the candidates before its own, so the first children can share fewer rows.
            let mut first_candidates = ColumnMask::EMPTY;
            let merge_interval = (candidates.len() / MERGE_INTERVAL_DIVISOR).max(MIN_MERGE_INTERVAL);
            let first_count = candidates.len().saturating_sub(merge_interval);
            if first_count > MIN_MERGE_INTERVAL && self.thresholds.should_merge(rows.len(), first_count) {
                first_candidates = candidates & ColumnMask::below(candidates.iter().nth(first_count).unwrap_or(0));
                let mut merged = self.take_node();
                merged.rows.merge_from(rows, first_candidates, &mut self.merge_slots)?;
                self.search_mask_columns(entry, &merged.rows, counts, first_candidates, closure, visitor)?;
                self.recycle_node(merged);
            }

            let mut child = self.take_node();
            let mut earlier_candidates = first_candidates;
            for column in (candidates & !first_candidates).iter() {
                let rank = entry.ranks[column];
                let extensions = earlier_candidates;
                earlier_candidates = earlier_candidates | ColumnMask::single(column);
                if !needs_closure && (extensions.is_empty() || is_last_level) {
                    self.visit_leaf(rank, counts[column], visitor)?;
                    continue;
                }
                let (count, child_closure) = child.rows.select_from::<W>(rows, column)?;
                let covering_columns = child_closure & !closure & !ColumnMask::below(column + 1);
                if needs_closure && !covering_columns.is_empty() {
                    // The column is in no closed itemset of a child before the one that covers it.
                    if !covering_columns.is_subset(candidates) {
                        earlier_candidates = extensions;
                    }
                    continue;
                }
                let min_count = self.min_count(visitor);
                if count < min_count || !self.begin_branch(rank, visitor)? {
                    continue;
                }
                let inherited_count = self.path.perfect_ranks.len();
                let perfect_columns = child_closure & extensions & !entry.limited_columns;
                for perfect_column in perfect_columns.iter() {
                    self.path.perfect_ranks.push(entry.ranks[perfect_column]);
                }
                let length = self.get_min_length();
                if length <= self.config.max_length {
                    visitor.enter(&self.path, inherited_count, count)?;
                }
                let extensions = extensions & !perfect_columns;
                // An extension of a closed itemset has a lower count.
                if length < self.config.max_length && count >= min_count + u32::from(needs_closure) {
                    let child_candidates = if needs_closure && min_count == 2 {
                        child.rows.find_repeated_columns() & extensions
                    } else {
                        child.rows.count_columns(extensions, min_count, &mut child.counts)
                    };
                    if !child_candidates.is_empty() {
                        if child_candidates.len() > MIN_MERGE_INTERVAL {
                            self.merge_rows(&mut child.rows, child_candidates)?;
                        }
                        let Node { rows, counts, .. } = &*child;
                        self.search_mask_columns(entry, rows, counts, child_candidates, child_closure, visitor)?;
                    }
                }
                visitor.leave();
                self.end_branch(inherited_count);
            }
            self.recycle_node(child);
            Ok(())
        })
    }
}
