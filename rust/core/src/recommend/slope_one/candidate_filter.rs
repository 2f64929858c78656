//! The checks between a fixed-point prediction and a profile's list.

use super::model::{EncodedProfile, SlopeOne};
use super::predict::{FIXED_POINT_TOLERANCE, RowCache};
use super::tile::{LANES, TileSums};
use crate::collections::bitset;
use crate::collections::sparse_matrix::SparseVector;
use crate::error::Result;
use crate::recommend::query::Query;
use crate::recommend::top_k::TopK;
use crate::recommend::types::Interval;

/// Inserts into a list only the predictions that satisfy the query. Each thread has its own.
pub(super) struct CandidateFilter<'a> {
    model: &'a SlopeOne,
    query: &'a Query<'a>,
    /// [`Query::score_range`], as it applies to unclipped predictions.
    unclipped_range: Interval,
    /// For predictions near a bound of that range, which are recomputed exactly.
    row_cache: RowCache,
}

impl<'a> CandidateFilter<'a> {
    pub fn new(model: &'a SlopeOne, query: &'a Query<'a>) -> Self {
        let unclipped_range = model.resolve_score_range(query.score_range);
        CandidateFilter { model, query, unclipped_range, row_cache: RowCache::EMPTY }
    }

    /// Converts `profile` for ranking, with the polarities that the query asks for.
    pub fn encode_profile(&self, profile: &SparseVector) -> EncodedProfile {
        self.model.encode_profile(profile, self.query.neutral_rating)
    }

    /// Returns a level below every prediction that could still enter `top_k`.
    #[inline(always)]
    pub fn compute_min_level(&self, top_k: &TopK) -> f64 {
        let fixed_point = &self.model.fixed_point;
        let min_score_in_range = self.unclipped_range.low - FIXED_POINT_TOLERANCE * fixed_point.width;
        let min_score = top_k.min_score().max(min_score_in_range);
        // One level of margin covers the rounding of the conversion.
        fixed_point.rating_to_level(min_score) - 1.0
    }

    /// Inserts `item`, whose prediction is `level`, if `profile` has not rated it and it satisfies the query.
    #[inline(always)]
    pub fn insert_item(&mut self, profile: &SparseVector, item: usize, level: f64, top_k: &mut TopK) -> Result<()> {
        let score = self.model.fixed_point.level_to_rating(level);
        if !top_k.exceeds_cutoff(item, score) || !top_k.is_eligible(self.query, item) || profile.get(item).is_some() {
            return Ok(());
        }
        if self.model.is_prediction_in_range(self.unclipped_range, score, &mut self.row_cache, profile, item)? {
            top_k.insert(item, score)
        } else {
            Ok(())
        }
    }

    /// Calls [`Self::insert_item`] on each item of a tile whose prediction could still enter `top_k`.
    #[inline(always)]
    pub fn insert_tile(
        &mut self,
        profile: &SparseVector,
        tile_index: usize,
        sums: &TileSums,
        top_k: &mut TopK,
    ) -> Result<()> {
        let lane_mask = sums.mask_lanes_at_least(self.compute_min_level(top_k));
        for lane in bitset::iter_word_ones(lane_mask) {
            let item = self.model.item_order[tile_index * LANES + lane] as usize;
            let level = sums.terms[lane] / sums.weights[lane];
            self.insert_item(profile, item, level, top_k)?;
        }
        Ok(())
    }
}
