//! Finding a concept's lower neighbours from its projection.
//!
//! Each maximal column is the extent of a neighbour, whose intent adds the attributes of all the columns equal to it.

use super::projected_context::ProjectedContext;
use super::state::{CoverSearch, MaximalColumn, Scratch};
use crate::collections::bitset;
use crate::error::Result;

impl CoverSearch<'_> {
    /// Appends the intent hashes of the lower neighbours of `concept` to `scratch.neighbour_hashes`.
    #[inline(always)]
    pub(super) fn find_lower_neighbours(&self, concept: usize, scratch: &mut Scratch) -> Result<()> {
        let intent = self.intents.row(concept);
        let extent = match scratch.mask_context.find_extent(intent) {
            Some(extent) => extent,
            None => {
                self.push_projection(concept, scratch)?;
                let projection = &scratch.projections[scratch.depth - 1];
                if projection.is_sparse || self.counts[concept] > self.max_mask_objects {
                    return self.find_neighbours_in_projection(scratch);
                }
                scratch.mask_context.fill(intent, projection);
                u32::MAX
            }
        };
        let intent_hash = self.hash_index.hashes[concept];
        scratch.mask_context.find_neighbours(extent, intent_hash, self.min_count, &mut scratch.neighbour_hashes);
        Ok(())
    }

    /// As [`Self::find_lower_neighbours`], for the concept at the top of `scratch.projections`.
    #[inline(always)]
    fn find_neighbours_in_projection(&self, scratch: &mut Scratch) -> Result<()> {
        scratch.maximal_columns.clear();
        if scratch.projections[scratch.depth - 1].is_sparse {
            self.find_maximal_from_rows(scratch)?;
        } else {
            self.find_maximal_from_tidsets(scratch)?;
        }
        scratch.neighbour_hashes.extend(scratch.maximal_columns.iter().map(|maximal| maximal.intent_hash));
        Ok(())
    }

    /// Fills `scratch.maximal_columns` for a sparse projection.
    ///
    /// A column is maximal if every column that contains all its objects has the same count.
    fn find_maximal_from_rows(&self, scratch: &mut Scratch) -> Result<()> {
        let Scratch { projections, depth, projector, projected_rows, maximal_columns, .. } = scratch;
        let ProjectedContext { concept, counts, codes, .. } = &projections[*depth - 1];
        let column_count = counts.len();
        let tidsets = projected_rows.view(column_count).transpose()?;
        // By column, whether it or an equal column has been tested.
        let mut is_tested = vec![false; column_count];
        for (column, &count) in counts.iter().enumerate() {
            if is_tested[column] {
                continue;
            }
            self.job.check_cancelled()?;
            projector.count(self.job.simd_level, projected_rows, tidsets.row(column), column_count, count)?;
            let iter_supersets = || projector.iter_frequent().map(|(superset, _)| superset);
            for superset in iter_supersets() {
                is_tested[superset] |= counts[superset] == count;
            }
            if iter_supersets().all(|superset| counts[superset] == count) {
                let added_codes = iter_supersets().map(|superset| codes[superset]);
                let intent_hash = added_codes.fold(self.hash_index.hashes[*concept], u64::wrapping_add);
                maximal_columns.push(MaximalColumn { column, intent_hash });
            }
        }
        Ok(())
    }

    /// Fills `scratch.maximal_columns` for a dense projection.
    ///
    /// In order of descending count, a column is maximal unless it is a subset of an earlier maximal column.
    #[inline(always)]
    fn find_maximal_from_tidsets(&self, scratch: &mut Scratch) -> Result<()> {
        let Scratch { projections, depth, column_sort_keys, maximal_columns, .. } = scratch;
        let ProjectedContext { concept, counts, codes, tidsets, .. } = &projections[*depth - 1];
        column_sort_keys.clear();
        // The complement of the count is in the high half of a key, and the column in the low half.
        column_sort_keys.extend(counts.iter().zip(0..).map(|(&count, column)| u64::from(!count) << 32 | column));
        column_sort_keys.sort_unstable();
        for &key in column_sort_keys.iter() {
            self.job.check_cancelled()?;
            let column = key as u32 as usize;
            let code = codes[column];
            let tidset = tidsets.tidset(column);
            let is_superset = |other_column: usize| {
                // A tidset of one word needs no loop.
                if let [word] = tidset {
                    word & !tidsets.words[other_column] == 0
                } else {
                    bitset::is_subset(tidset, tidsets.tidset(other_column))
                }
            };
            match maximal_columns.iter_mut().find(|maximal| is_superset(maximal.column)) {
                Some(superset) if counts[superset.column] == counts[column] => {
                    superset.intent_hash = superset.intent_hash.wrapping_add(code);
                }
                Some(_) => {}
                None => {
                    let intent_hash = self.hash_index.hashes[*concept].wrapping_add(code);
                    maximal_columns.push(MaximalColumn { column, intent_hash });
                }
            }
        }
        Ok(())
    }
}
