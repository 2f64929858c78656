//! Restricting the context to a concept's extent.
//!
//! Intents arrive in the order of a depth-first search, so a projection can usually be derived from that of an
//! ancestor, which is much smaller than the context.

use super::projected_context::ProjectedContext;
use super::state::{CoverSearch, Scratch};
use crate::collections::bitset;
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;

// The costs are estimates, relative to an operation on one word of a tidset.
/// The cost of reading one entry of a row of the database.
const ROW_ENTRY_COST: usize = 8;
/// The overhead of a row, as a number of entries.
const ROW_OVERHEAD_ENTRIES: usize = 2;
/// The cost of counting one pair of attributes in a sparse projection, and the fixed cost of such a projection.
const SPARSE_PAIR_COST: usize = 32;
const SPARSE_FIXED_COST: usize = 4096;

/// Merging takes a pass over all the columns, so it is skipped for up to this many columns of one object.
const MAX_UNMERGED_SINGLETONS: usize = 8;

impl CoverSearch<'_> {
    /// Pops `scratch.projections` down to the nearest ancestor of `concept`, and pushes the projection of `concept`.
    #[inline(always)]
    pub(super) fn push_projection(&self, concept: usize, scratch: &mut Scratch) -> Result<()> {
        let intent = self.intents.row(concept);
        for &attribute in intent {
            scratch.is_in_intent[attribute as usize] = true;
        }
        self.pop_to_ancestor(concept, scratch);
        if scratch.projections.len() == scratch.depth {
            scratch.projections.push(ProjectedContext::default());
        }
        let mut projection = std::mem::take(&mut scratch.projections[scratch.depth]);
        projection.reset(concept);
        scratch.source_columns.clear();

        let candidate_objects = self.find_candidate_objects(intent);
        let mean_row_length = self.database.transactions.indices.len() / self.all_objects.len().max(1);
        let database_cost = ROW_ENTRY_COST * candidate_objects.len() * (ROW_OVERHEAD_ENTRIES + mean_row_length);
        match scratch.projections[..scratch.depth].last() {
            Some(ancestor) if !ancestor.is_sparse && ancestor.tidsets.words.len() <= database_cost => {
                self.project_from_ancestor(&mut projection, scratch)?
            }
            _ => self.project_from_database(&mut projection, candidate_objects, scratch)?,
        }
        if !projection.is_sparse && projection.count_singleton_columns() > MAX_UNMERGED_SINGLETONS {
            projection.merge_singleton_columns(&mut scratch.index_buffer)?;
        }

        for &attribute in intent {
            scratch.is_in_intent[attribute as usize] = false;
        }
        scratch.projections[scratch.depth] = projection;
        scratch.depth += 1;
        Ok(())
    }

    /// Pops projections until the stack is empty, or the intent at its top is a proper subset of that of `concept`.
    #[inline(always)]
    fn pop_to_ancestor(&self, concept: usize, scratch: &mut Scratch) {
        let is_in_intent = |&attribute: &u32| scratch.is_in_intent[attribute as usize];
        let is_ancestor = |projection: &ProjectedContext| {
            projection.concept != concept && self.intents.row(projection.concept).iter().all(is_in_intent)
        };
        let ancestor_index = scratch.projections[..scratch.depth].iter().rposition(is_ancestor);
        scratch.depth = ancestor_index.map_or(0, |index| index + 1);
    }

    /// Returns a superset of the extent of `intent`: the objects of its rarest attribute.
    #[inline(always)]
    fn find_candidate_objects(&self, intent: &[u32]) -> &[u32] {
        let rarest_rank = intent.iter().map(|&attribute| self.attribute_ranks[attribute as usize]).max();
        match rarest_rank {
            Some(rank) => self.database.tidsets.row(rank as usize),
            None => &self.all_objects,
        }
    }

    /// Fills `projection` from the tidsets of the projection at the top of the stack.
    #[inline(always)]
    fn project_from_ancestor(&self, projection: &mut ProjectedContext, scratch: &mut Scratch) -> Result<()> {
        let Scratch { projections, depth, is_in_intent, extent, source_columns, index_buffer, .. } = scratch;
        let ancestor = &projections[*depth - 1];
        extent.clear();
        extent.resize(ancestor.tidsets.word_count, u64::MAX);
        for (column, &attribute) in ancestor.attributes.iter().enumerate() {
            if is_in_intent[attribute as usize] {
                bitset::combine(extent, ancestor.tidsets.tidset(column), |left, right| left & right);
            }
        }
        for (column, &attribute) in ancestor.attributes.iter().enumerate() {
            // An extent of one word skips the setup of the vector loop.
            let count = if let [word] = extent[..] {
                (word & ancestor.tidsets.words[column]).count_ones()
            } else {
                bitset::intersection_count(extent, ancestor.tidsets.tidset(column))
            };
            if count >= self.min_count && !is_in_intent[attribute as usize] {
                source_columns.push(column as u32);
                projection.push_column(attribute, count, ancestor.codes[column]);
            }
        }
        projection.tidsets.restrict(&ancestor.tidsets, extent, source_columns, index_buffer)
    }

    /// Fills `projection` and `scratch.projected_rows` from the rows of those `candidate_objects` that have the intent.
    fn project_from_database(
        &self,
        projection: &mut ProjectedContext,
        candidate_objects: &[u32],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Scratch { projector, projected_rows, is_in_intent, source_columns, index_buffer: objects, .. } = scratch;
        let TransactionDatabase { items: attributes_by_rank, transactions: rank_rows, .. } = &self.database;
        let intent_length = self.intents.row(projection.concept).len();
        let is_rank_in_intent = |rank: usize| is_in_intent[attributes_by_rank[rank] as usize];
        let has_intent = |&object: &u32| {
            let ranks = rank_rows.row(object as usize);
            ranks.iter().filter(|&&rank| is_rank_in_intent(rank as usize)).count() == intent_length
        };
        objects.clear();
        objects.extend(candidate_objects.iter().copied().filter(has_intent));

        projector.count(self.job.simd_level, rank_rows, objects, attributes_by_rank.len(), self.min_count)?;
        for (rank, count) in projector.iter_frequent().filter(|&(rank, _)| !is_rank_in_intent(rank)) {
            let attribute = attributes_by_rank[rank];
            source_columns.push(rank as u32);
            projection.push_column(attribute, count, self.hash_index.item_codes[attribute as usize]);
        }
        let min_row_length = 1;
        projector.project(source_columns, min_row_length, projected_rows)?;

        // By column, each attribute may be tested against every other; by row, only against those that it occurs with.
        let column_count = source_columns.len();
        let word_count = bitset::word_count(objects.len());
        let dense_cost = column_count.pow(2).saturating_mul(word_count);
        let sparse_cost = SPARSE_PAIR_COST * projected_rows.view(0).estimate_pair_cost() + SPARSE_FIXED_COST;
        projection.is_sparse = dense_cost > sparse_cost;
        if projection.is_sparse {
            return Ok(());
        }
        let tidset_bytes = size_of::<u64>() * column_count * word_count;
        self.job.check_available(self.job.thread_count() * tidset_bytes)?;
        projection.tidsets.fill_from(projected_rows.view(column_count))
    }
}
