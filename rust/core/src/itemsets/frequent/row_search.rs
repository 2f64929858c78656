//! The search of sparse nodes, whose baskets are rows of items (LCM, Uno et al. 2004).
//!
//! A search starts here unless its root is dense. A subtree moves to `bitmap_search` once that is estimated to be cheaper.

use super::bitmap_search::ANY_WORD_COUNT;
use super::config::ItemsetKind;
use super::intersections::{RowIntersections, is_row_enumeration_cheaper};
use super::node::Node;
use super::root::RootBaskets;
use super::search::Search;
use super::visitor::Visitor;
use crate::collections::bitset;
use crate::collections::csr::CsrBuf;
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;
use crate::runtime::simd::vectorized;

// The empirical cost model that chooses between rows and bitmaps, in steps of one bitmap word.
/// By row, a pair of items costs several steps in each row that contains it.
const ROW_PAIR_COST: usize = 8;
/// The fixed cost of searching a node by row.
const ROW_NODE_COST: usize = 512;
/// By bitmap, a pair of items costs one step for each word, and this overhead.
const BITMAP_PAIR_OVERHEAD: usize = 2;

/// A shorter row contains no pair of items, so a projection drops it.
const MIN_PROJECTED_ROW_LENGTH: usize = 2;
/// A sparse row seldom has all of the first columns up to this one, so the search for such rows would be in vain.
const COMPLETE_ROW_COLUMN_LIMIT: usize = 16;
/// The closure precheck runs only on longer rows, where counting all items is expensive by comparison.
const PRECHECK_ROW_LENGTH_THRESHOLD: usize = 256;
/// The number of items that the precheck tests. More would prune more branches, and slow down the others.
const PRECHECK_ITEM_COUNT: usize = 16;

impl Search<'_> {
    /// Reports to `visitor` the itemsets whose highest rank is `root_rank`.
    ///
    /// Fails if the job is cancelled, memory runs out, the search is too deep or the visitor fails.
    pub fn search_root<V: Visitor>(&mut self, root_rank: u32, visitor: &mut V) -> Result<()> {
        let column = root_rank as usize;
        match &self.root.baskets {
            RootBaskets::Rows(TransactionDatabase { transactions, tidsets, .. }) => self.search_child_by_rows(
                transactions,
                None,
                column,
                tidsets.row(column),
                self.root.counts[column],
                visitor,
            ),
            RootBaskets::Bitmaps(shared_node) => {
                let mut node = self.dense_root.take().unwrap_or_else(|| shared_node.clone());
                vectorized!(
                    self.job.simd_level,
                    self.search_columns::<V, ANY_WORD_COUNT>(&mut node, column..column + 1, visitor)
                )?;
                self.dense_root = Some(node);
                Ok(())
            }
        }
    }

    /// Searches the child for one `column` of a node that is stored as `transactions`.
    ///
    /// `ranks` maps columns to ranks, or is `None` if they are equal. `tidset` lists the rows that contain the column.
    /// It may be shorter than the column's `count`, since projections drop rows of one item.
    fn search_child_by_rows<V: Visitor>(
        &mut self,
        transactions: &CsrBuf,
        ranks: Option<&[u32]>,
        column: usize,
        tidset: &[u32],
        count: u32,
        visitor: &mut V,
    ) -> Result<()> {
        let get_rank = |column: usize| ranks.map_or(column as u32, |ranks| ranks[column]);
        let min_count = self.min_count(visitor);
        let needs_closure = self.config.kind != ItemsetKind::All;
        if count < min_count || (needs_closure && fails_closure_precheck(transactions, tidset, column as u32, count)) {
            return Ok(());
        }
        let Some(mut node) = self.begin_node(get_rank(column), visitor)? else { return Ok(()) };
        let inherited_count = self.path.perfect_ranks.len();
        // Later columns cannot extend the child, and are counted only to test its closure.
        let column_count = ranks.map_or(self.config.item_order.len(), <[u32]>::len);
        let column_end = match self.config.kind {
            ItemsetKind::All => column,
            ItemsetKind::Closed => find_closure_end(transactions, tidset, column).unwrap_or(column_count),
            ItemsetKind::Maximal => column_count,
        };
        let mut is_canonical = true;
        if needs_closure || self.path.branch_ranks.len() < self.config.max_length {
            self.projector.count(self.job.simd_level, transactions, tidset, column_end, min_count)?;
            for (other_column, joint_count) in self.projector.iter_frequent() {
                if other_column == column {
                    continue;
                }
                let other_rank = get_rank(other_column);
                if joint_count < count || self.is_limited(other_rank) {
                    node.push_column(other_column, other_rank, joint_count);
                    // The comparison is added rather than branched on, since this runs for every item of every node.
                    node.candidate_count += usize::from(other_column < column);
                } else if other_column < column {
                    self.path.perfect_ranks.push(other_rank);
                } else {
                    is_canonical = false;
                }
            }
        }
        if is_canonical {
            self.visit_node(&mut node, inherited_count, count, visitor, |search, node, visitor| {
                let column_end = node.parent_columns.last().map_or(0, |&column| column as usize + 1);
                search.projector.truncate_rows(search.job.simd_level, transactions, column_end);
                search.projector.project(&node.parent_columns, MIN_PROJECTED_ROW_LENGTH, &mut node.transactions)?;
                search.search_projected_node(node, count, visitor)
            })?;
        }
        self.end_node(node, inherited_count);
        Ok(())
    }

    /// Searches the children of a node whose `transactions` are filled, by the method with the lowest estimated cost.
    fn search_projected_node<V: Visitor>(&mut self, node: &mut Node, count: u32, visitor: &mut V) -> Result<()> {
        let column_count = node.ranks.len();
        let transactions = node.transactions.view(column_count);
        let word_count = bitset::word_count(transactions.row_count());
        let row_cost = ROW_PAIR_COST * transactions.estimate_pair_cost() + ROW_NODE_COST;
        let bitmap_cost = column_count * column_count * (word_count + BITMAP_PAIR_OVERHEAD);
        if self.config.kind == ItemsetKind::Maximal {
            let level_cost = row_cost.min(bitmap_cost);
            let max_depth = node.candidate_count.min(self.config.max_length - self.path.len());
            if is_row_enumeration_cheaper(transactions, self.min_count(visitor), level_cost, max_depth) {
                node.tidsets.fill_from(transactions)?;
                return self.search_by_row_enumeration(node, visitor);
            }
        }
        if bitmap_cost <= row_cost {
            node.tidsets.fill_from(transactions)?;
            return self.search_by_bitmaps(node, count, visitor);
        }
        let tidsets = transactions.transpose()?;
        for column in 0..node.candidate_count {
            let tidset = tidsets.row(column);
            let count = node.counts[column];
            self.search_child_by_rows(&node.transactions, Some(&node.ranks), column, tidset, count, visitor)?;
        }
        Ok(())
    }

    /// Reports the maximal itemsets below a node whose `transactions` and `tidsets` are both filled.
    fn search_by_row_enumeration<V: Visitor>(&mut self, node: &Node, visitor: &mut V) -> Result<()> {
        vectorized!(self.job.simd_level, {
            if self.try_lookahead(node, visitor)? {
                return Ok(());
            }
            let remaining_length = self.config.max_length - self.path.len();
            let intersections = RowIntersections::find(self.job, node, self.min_count(visitor), remaining_length)?;
            for (columns, count) in intersections.iter_in_search_order()? {
                let added_ranks = columns.iter().map(|&column| node.ranks[column as usize]);
                self.report_maximal(added_ranks, count, visitor)?;
            }
            Ok(())
        })
    }
}

/// Returns a column from which on none is in the closure of any itemset in the branch of `column`.
///
/// A *complete row*, which has every column up to `column`, is in the tidset of each of those itemsets. Without one, the
/// result is `None`.
fn find_closure_end(transactions: &CsrBuf, tidset: &[u32], column: usize) -> Option<usize> {
    if column >= COMPLETE_ROW_COLUMN_LIMIT {
        return None;
    }
    let rows = tidset.iter().map(|&row_index| transactions.row(row_index as usize));
    let mut complete_rows = rows.filter(|row| row.get(column) == Some(&(column as u32)));
    let mut shared_columns = complete_rows.next()?[column..].to_vec();
    while shared_columns.len() > 1
        && let Some(row) = complete_rows.next()
    {
        shared_columns.retain(|shared_column| row.binary_search(shared_column).is_ok());
    }
    shared_columns.last().map(|&last_column| last_column as usize + 1)
}

/// Returns whether one of the next few columns after `column` in a long row occurs in all of the column's baskets.
///
/// The branch is then not canonical. Finding that by counting all items, for each item of the row, would take time
/// quadratic in the row's length.
fn fails_closure_precheck(transactions: &CsrBuf, tidset: &[u32], column: u32, count: u32) -> bool {
    let Some((&first_row_index, other_row_indices)) = tidset.split_first() else { return false };
    let first_row = transactions.row(first_row_index as usize);
    if first_row.len() <= PRECHECK_ROW_LENGTH_THRESHOLD || tidset.len() != count as usize {
        return false;
    }
    let is_in_other_rows = |later_column: &u32| {
        let mut other_rows = other_row_indices.iter().map(|&row_index| transactions.row(row_index as usize));
        other_rows.all(|row| row.binary_search(later_column).is_ok())
    };
    let later_columns = &first_row[first_row.partition_point(|&other_column| other_column <= column)..];
    later_columns.iter().take(PRECHECK_ITEM_COUNT).any(is_in_other_rows)
}
