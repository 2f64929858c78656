//! The search of dense nodes, whose baskets are one bitmap for each item (Eclat, Zaki 2000).
//!
//! A subtree moves on to `mask_search` where `strategy` estimates that to be cheaper.

use super::config::ItemsetKind;
use super::node::Node;
use super::search::Search;
use super::strategy::{MAX_MASK_COLUMNS, Subtree};
use super::visitor::Visitor;
use crate::collections::bitset;
use crate::error::Result;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// The `WORD_COUNT` of [`Search::search_columns`] for bitmaps whose length is known only at run time.
pub(super) const ANY_WORD_COUNT: usize = 0;

impl Search<'_> {
    /// Searches the children of a node of `count` baskets, whose `tidsets` are filled.
    pub fn search_by_bitmaps<V: Visitor>(&mut self, node: &mut Node, count: u32, visitor: &mut V) -> Result<()> {
        vectorized!(self.job.simd_level, {
            let candidate_count = node.candidate_count;
            if self.config.kind == ItemsetKind::Maximal && candidate_count > 1 && self.try_lookahead(node, visitor)? {
                return Ok(());
            }
            if self.config.kind != ItemsetKind::All && self.path.len() + 1 == self.config.max_length {
                return self.search_last_level(node, visitor);
            }
            let max_depth = self.config.max_length - self.get_min_length();
            let subtree =
                Subtree { kind: self.config.kind, node, count, min_count: self.min_count(visitor), max_depth };
            if self.thresholds.should_use_masks(&subtree) {
                return match bitset::word_count(node.ranks.len()) {
                    1 => self.search_by_masks::<V, 1>(node, visitor),
                    2 => self.search_by_masks::<V, 2>(node, visitor),
                    _ => self.search_by_masks::<V, { MAX_MASK_COLUMNS / 64 }>(node, visitor),
                };
            }
            memory::reset_to_zeros(&mut node.covered_by, candidate_count)?;
            // A constant word count lets the compiler unroll the intersections.
            match node.tidsets.word_count {
                1 => self.search_columns::<V, 1>(node, 0..candidate_count, visitor),
                2 => self.search_columns::<V, 2>(node, 0..candidate_count, visitor),
                _ => self.search_columns::<V, ANY_WORD_COUNT>(node, 0..candidate_count, visitor),
            }
        })
    }

    /// Reports the closed or maximal children of a node that is one item short of `max_length`.
    ///
    /// They need no nodes of their own: the first item that extends a child disqualifies it.
    #[inline(always)]
    fn search_last_level<V: Visitor>(&mut self, node: &Node, visitor: &mut V) -> Result<()> {
        'candidates: for column in 0..node.candidate_count {
            self.job.check_cancelled()?;
            let count = node.counts[column];
            let tidset = node.tidsets.tidset(column);
            let is_maximal_search = self.config.kind == ItemsetKind::Maximal;
            let min_count = self.min_count(visitor);
            // If the tidset lacks a dropped row of one item, no other column occurs in all of its baskets.
            if is_maximal_search || bitset::count_ones(tidset) == count {
                for other_column in (0..node.ranks.len()).filter(|&other_column| other_column != column) {
                    let other_tidset = node.tidsets.tidset(other_column);
                    let is_extension = if is_maximal_search {
                        bitset::intersection_count(tidset, other_tidset) >= min_count
                    } else {
                        node.counts[other_column] >= count && bitset::is_subset(tidset, other_tidset)
                    };
                    if is_extension {
                        continue 'candidates;
                    }
                }
            }
            self.visit_leaf(node.ranks[column], count, visitor)?;
        }
        Ok(())
    }

    /// Returns whether all candidates of the node are frequent together, in which case its subtree is finished.
    ///
    /// Their union is then the only itemset below the node that can be maximal, and it is reported if it is.
    #[inline(always)]
    pub fn try_lookahead<V: Visitor>(&mut self, node: &Node, visitor: &mut V) -> Result<bool> {
        let min_count = self.min_count(visitor);
        let last_candidate = node.candidate_count - 1;
        node.tidsets.tidset(last_candidate).clone_into(&mut self.lookahead_tidset);
        let mut count = 0;
        for column in (0..last_candidate).rev() {
            count = bitset::intersection_count(&self.lookahead_tidset, node.tidsets.tidset(column));
            if count < min_count {
                return Ok(false);
            }
            bitset::combine(&mut self.lookahead_tidset, node.tidsets.tidset(column), |left, right| left & right);
        }
        for column in node.candidate_count..node.ranks.len() {
            if bitset::intersection_count(&self.lookahead_tidset, node.tidsets.tidset(column)) >= min_count {
                return Ok(true);
            }
        }
        self.report_maximal(node.ranks[..node.candidate_count].iter().copied(), count, visitor)?;
        Ok(true)
    }

    /// Searches the child of `parent` for each of its `columns`.
    ///
    /// `WORD_COUNT` is the length of the parent's bitmaps, or [`ANY_WORD_COUNT`].
    #[inline(always)]
    pub fn search_columns<V: Visitor, const WORD_COUNT: usize>(
        &mut self,
        parent: &mut Node,
        columns: Range<usize>,
        visitor: &mut V,
    ) -> Result<()> {
        let word_count = if WORD_COUNT == ANY_WORD_COUNT { parent.tidsets.word_count } else { WORD_COUNT };
        let needs_closure = self.config.kind != ItemsetKind::All;
        // Unlike `TidsetMatrix::tidset`, this gives the slices a constant length.
        let get_tidset = |column: usize| &parent.tidsets.words[column * word_count..][..word_count];
        'candidates: for column in columns {
            let count = parent.counts[column];
            let min_count = self.min_count(visitor);
            let tidset = get_tidset(column);

            // Skip a column that a later one covers. If its tidset lacks a dropped row of one item, none does.
            if needs_closure && bitset::count_ones(tidset) == count {
                for later_column in (column + 1..parent.ranks.len()).rev() {
                    if parent.counts[later_column] >= count && bitset::is_subset(tidset, get_tidset(later_column)) {
                        parent.covered_by[column] = later_column as u32;
                        continue 'candidates;
                    }
                }
            }
            if count < min_count {
                continue;
            }
            let Some(mut node) = self.begin_node(parent.ranks[column], visitor)? else { continue };
            let inherited_count = self.path.perfect_ranks.len();

            // Each earlier column becomes a perfect extension or a candidate of the child, or is dropped.
            for earlier_column in 0..column {
                // A column covered by one after `column` is in no closed itemset below (Outrata & Vychodil 2012).
                let joint_count = if parent.covered_by[earlier_column] as usize > column {
                    0
                } else {
                    bitset::intersection_count(tidset, get_tidset(earlier_column))
                };
                if joint_count == count && !self.is_limited(parent.ranks[earlier_column]) {
                    self.path.perfect_ranks.push(parent.ranks[earlier_column]);
                } else if joint_count >= min_count {
                    node.push_column(earlier_column, parent.ranks[earlier_column], joint_count);
                }
            }
            node.candidate_count = node.ranks.len();

            // The later columns that stay frequent serve the closure and maximality tests.
            if needs_closure && (node.candidate_count > 0 || self.config.kind == ItemsetKind::Maximal) {
                for (later_column, &rank) in parent.ranks.iter().enumerate().skip(column + 1) {
                    let joint_count = bitset::intersection_count(tidset, get_tidset(later_column));
                    if joint_count >= min_count {
                        node.push_column(later_column, rank, joint_count);
                        if node.candidate_count == 0 {
                            // One is enough to show that a leaf is not maximal.
                            break;
                        }
                    }
                }
            }

            self.visit_node(
                &mut node,
                inherited_count,
                count,
                visitor,
                #[inline(always)]
                |search, node, visitor| {
                    let scratch = &mut search.restriction_scratch;
                    node.tidsets.restrict(&parent.tidsets, tidset, &node.parent_columns, scratch)?;
                    search.search_by_bitmaps(node, count, visitor)
                },
            )?;
            self.end_node(node, inherited_count);
        }
        Ok(())
    }
}
