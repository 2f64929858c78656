//! The search for maximal itemsets on weighted column masks, which checks them against those already found (FPmax*,
//! Grahne & Zhu 2003).
//!
//! The check covers only the subtree of one entry node, so no thread or shard needs the results of another. The later
//! columns of that node, the *outer columns*, are counted instead, for as long as they are frequent.

use super::column_mask::ColumnMask;
use super::node::Node;
use super::search::Search;
use super::strategy::MIN_MERGE_INTERVAL;
use super::visitor::Visitor;
use super::weighted_rows::WeightedRows;
use crate::error::Result;
use crate::runtime::simd::vectorized;

/// The itemsets that no candidate of the entry node extends.
struct FoundItemsets<const W: usize> {
    /// Each with its count, or with `None` if an outer column extends it.
    itemsets: Vec<(ColumnMask<W>, Option<u32>)>,
    /// A stack with one run for each node on the current path: the found itemsets that contain the node's itemset.
    supersets: Vec<ColumnMask<W>>,
    /// A stack with one run for each node on the current path: its candidates as `(count, column)`, ascending.
    branch_order: Vec<(u32, u32)>,
}

impl<const W: usize> FoundItemsets<W> {
    /// Returns whether `columns` is a subset of an itemset in the run of `supersets` from `run_start`.
    #[inline(always)]
    fn has_superset(&self, run_start: usize, columns: ColumnMask<W>) -> bool {
        // The latest itemsets are the most similar.
        self.supersets[run_start..].iter().rev().any(|&superset| columns.is_subset(superset))
    }

    /// Starts a new run with the itemsets that have `column` in the run from `run_start`.
    #[inline(always)]
    fn push_run(&mut self, run_start: usize, column: usize) -> Result<()> {
        let run_end = self.supersets.len();
        self.supersets.try_reserve(run_end - run_start)?;
        self.supersets.extend_from_within(run_start..);
        let run = &mut self.supersets[run_end..];
        let mut length = 0;
        for index in 0..run.len() {
            let superset = run[index];
            run[length] = superset;
            length += usize::from(ColumnMask::single(column).is_subset(superset));
        }
        self.supersets.truncate(run_end + length);
        Ok(())
    }

    /// Removes the run from `run_start`, and adds the itemsets from `first_new_index` to the run before it.
    #[inline(always)]
    fn pop_run(&mut self, run_start: usize, first_new_index: usize) -> Result<()> {
        self.supersets.truncate(run_start);
        self.supersets.try_reserve(self.itemsets.len() - first_new_index)?;
        self.supersets.extend(self.itemsets[first_new_index..].iter().map(|&(columns, _)| columns));
        Ok(())
    }
}

/// The columns of a node.
#[derive(Clone, Copy)]
struct NodeColumns<const W: usize> {
    /// Those that all of its baskets have.
    closure: ColumnMask<W>,
    candidates: ColumnMask<W>,
    frequent_outer: ColumnMask<W>,
}

impl Search<'_> {
    /// Reports the maximal itemsets below a node whose `rows` are filled. None of them may exceed `max_length`.
    pub fn search_maximal_by_masks<V: Visitor, const W: usize>(
        &mut self,
        node: &mut Node,
        visitor: &mut V,
    ) -> Result<()> {
        let candidates = ColumnMask::<W>::below(node.candidate_count);
        let frequent_outer = ColumnMask::below(node.ranks.len()) & !candidates;
        let columns = NodeColumns { closure: ColumnMask::EMPTY, candidates, frequent_outer };
        let mut found = FoundItemsets { itemsets: Vec::new(), supersets: Vec::new(), branch_order: Vec::new() };
        self.find_maximal_itemsets(&mut node.rows, &node.counts, columns, 0, &mut found)?;

        found.itemsets.retain(|(_, count)| count.is_some());
        found.itemsets.sort_unstable_by(|(left, _), (right, _)| left.0.iter().rev().cmp(right.0.iter().rev()));
        for (columns, count) in found.itemsets {
            self.report_maximal(columns.iter().map(|column| node.ranks[column]), count.unwrap_or(0), visitor)?;
        }
        Ok(())
    }

    /// Adds the itemsets below a node to `found`, in which the node's run of supersets begins at `run_start`.
    ///
    /// It branches on the rarest candidate first, which keeps the subtrees small, so the itemsets are in no order.
    fn find_maximal_itemsets<const W: usize>(
        &mut self,
        rows: &mut WeightedRows,
        counts: &[u32],
        columns: NodeColumns<W>,
        run_start: usize,
        found: &mut FoundItemsets<W>,
    ) -> Result<()> {
        vectorized!(self.job.simd_level, {
            let NodeColumns { closure, mut candidates, frequent_outer } = columns;
            let order_start = found.branch_order.len();
            found.branch_order.extend(candidates.iter().map(|column| (counts[column], column as u32)));
            found.branch_order[order_start..].sort_unstable();
            let mut child = self.take_node();
            for (branch_index, position) in (order_start..found.branch_order.len()).enumerate() {
                self.job.check_cancelled()?;
                if branch_index > 0 && found.has_superset(run_start, candidates) {
                    break;
                }
                if branch_index % MIN_MERGE_INTERVAL == 0 && candidates.len() > MIN_MERGE_INTERVAL {
                    self.merge_rows(rows, candidates | frequent_outer)?;
                }
                let column = found.branch_order[position].1 as usize;
                let (count, child_closure) = child.rows.select_from::<W>(rows, column)?;
                // An earlier branch, or an outer column, extends every itemset of a child whose baskets all have it.
                let is_covered = !child_closure.is_subset(closure | candidates);
                candidates = candidates & !ColumnMask::single(column);
                if is_covered {
                    continue;
                }
                let extensions = (candidates | frequent_outer) & !child_closure;
                let frequent = child.rows.count_columns(extensions, self.config.min_count, &mut child.counts);
                let child_columns = NodeColumns {
                    closure: child_closure,
                    candidates: frequent & candidates,
                    frequent_outer: frequent & frequent_outer,
                };
                if found.has_superset(run_start, child_closure | child_columns.candidates) {
                    continue;
                }
                let child_run_start = found.supersets.len();
                let first_new_index = found.itemsets.len();
                if child_columns.candidates.is_empty() {
                    self.job.check_available(2 * size_of_val(&found.itemsets[..]))?;
                    found.itemsets.try_reserve(1)?;
                    found.itemsets.push((child_closure, frequent.is_empty().then_some(count)));
                } else {
                    found.push_run(run_start, column)?;
                    self.find_maximal_itemsets(&mut child.rows, &child.counts, child_columns, child_run_start, found)?;
                }
                found.pop_run(child_run_start, first_new_index)?;
            }
            self.recycle_node(child);
            found.branch_order.truncate(order_start);
            Ok(())
        })
    }
}
