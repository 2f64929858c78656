//! The state of a Slope One model.
//!
//! A *polarity* is a subset of the ratings that has deviations of its own. The bi-polar scheme has two: 0 for the
//! ratings above their user's mean, and 1 for those below it. In the other schemes, polarity 0 has all ratings.

use super::difference_row::DifferenceRow;
use super::fixed_point::FixedPointScale;
use super::pair_statistics::PairStatistics;
use super::table::DeviationTable;
use super::tile::{DEVIATION_OFFSET, RatedItem};
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::recommend::types::Interval;

/// Differences below this fraction of the scale's width are treated as rounding error.
pub(super) const RELATIVE_TOLERANCE: f64 = 1e-9;

/// How the terms of a prediction are selected and weighted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlopeOneScheme {
    /// All terms have equal weight.
    Basic,
    /// A term's weight is its number of co-raters.
    Weighted,
    /// As `Weighted`, with separate deviations for the ratings above and below their user's mean.
    Bipolar,
}

impl SlopeOneScheme {
    pub(super) fn is_weighted(self) -> bool {
        self != SlopeOneScheme::Basic
    }

    pub(super) fn polarity_count(self) -> usize {
        if self == SlopeOneScheme::Bipolar { 2 } else { 1 }
    }
}

/// A profile's rated items in fixed point, by polarity.
pub(super) type EncodedProfile = [Vec<RatedItem>; 2];

/// A fitted Slope One model. See [`fit_slope_one`](crate::recommend::fit_slope_one).
pub struct SlopeOne {
    pub(super) ratings: SparseMatrix,
    pub(super) scheme: SlopeOneScheme,
    pub(super) scale: Interval,
    pub(super) fixed_point: FixedPointScale,
    /// The ratings of each polarity in the bi-polar scheme. Empty in the other schemes.
    pub(super) bipolar_ratings: Vec<SparseMatrix>,
    /// The item in each slot. A slot is a row or column index of the tables.
    pub(super) item_order: Vec<u32>,
    /// The slot of each item: the inverse of `item_order`.
    pub(super) item_slots: Vec<u32>,
    /// One for each polarity, or none if they would exceed `max_table_bytes`.
    pub(super) tables: Vec<DeviationTable>,
    /// By item, the estimated steps to compute its row on demand. Empty if the tables are stored.
    pub(super) row_costs: Vec<usize>,
    /// Only in a model that was restored without users.
    pub(super) pair_statistics: Option<Box<dyn PairStatistics>>,
}

impl SlopeOne {
    #[inline(always)]
    pub(super) fn item_count(&self) -> usize {
        self.item_order.len()
    }

    pub(super) fn has_tables(&self) -> bool {
        !self.tables.is_empty()
    }

    /// Returns the ratings of each polarity.
    pub(super) fn ratings_by_polarity(&self) -> &[SparseMatrix] {
        if self.bipolar_ratings.is_empty() { std::slice::from_ref(&self.ratings) } else { &self.bipolar_ratings }
    }

    /// Returns the weight of a term whose deviation has `co_rater_count` co-raters.
    #[inline(always)]
    pub(super) fn get_term_weight(&self, co_rater_count: u32) -> f64 {
        if self.scheme.is_weighted() { f64::from(co_rater_count) } else { 1.0 }
    }

    /// Returns a function from a rating of `profile` to its polarity. In the bi-polar scheme, the mean rating has none.
    pub(super) fn make_polarity_classifier(&self, profile: &SparseVector) -> impl Fn(f64) -> Option<usize> + use<> {
        self.make_threshold_classifier(self.compute_neutral_rating(profile))
    }

    /// Returns the mean of `profile`, if the scheme uses it.
    fn compute_neutral_rating(&self, profile: &SparseVector) -> f64 {
        if self.scheme == SlopeOneScheme::Bipolar { compute_mean(profile) } else { 0.0 }
    }

    /// As [`Self::make_polarity_classifier`], for a profile with this `mean`.
    fn make_threshold_classifier(&self, mean: f64) -> impl Fn(f64) -> Option<usize> + use<> {
        let is_bipolar = self.scheme == SlopeOneScheme::Bipolar;
        let tolerance = RELATIVE_TOLERANCE * self.fixed_point.width;
        move |rating| {
            if !is_bipolar {
                return Some(0);
            }
            let differs_from_mean = (rating - mean).abs() > tolerance;
            differs_from_mean.then_some(usize::from(rating < mean))
        }
    }

    /// Returns the ratings of `profile` that have this `polarity`.
    pub(super) fn filter_by_polarity(&self, profile: &SparseVector, polarity: usize) -> SparseVector {
        let get_polarity = self.make_polarity_classifier(profile);
        profile.filter(|_, rating| get_polarity(rating) == Some(polarity))
    }

    /// Converts `profile` for ranking. Its rows are slots if the tables are stored, and otherwise items.
    pub(super) fn encode_profile(&self, profile: &SparseVector, neutral_rating: Option<f64>) -> EncodedProfile {
        let mut encoded_profile = [Vec::with_capacity(profile.len()), Vec::new()];
        let get_polarity =
            self.make_threshold_classifier(neutral_rating.unwrap_or_else(|| self.compute_neutral_rating(profile)));
        for (item, rating) in profile.iter() {
            if let Some(polarity) = get_polarity(rating) {
                let row = if self.has_tables() { self.item_slots[item] } else { item as u32 };
                let offset_level = self.fixed_point.quantize_rating(rating) - DEVIATION_OFFSET;
                encoded_profile[polarity].push(RatedItem { row, offset_level });
            }
        }
        encoded_profile
    }

    /// Overwrites `row` with the differences between `item` and all other items, without fixed-point rounding.
    pub(super) fn compute_row(&self, polarity: usize, item: usize, row: &mut DifferenceRow) {
        match &self.pair_statistics {
            Some(statistics) => statistics.fill_row(polarity, item, row),
            None => row.fill_from_ratings(&self.ratings_by_polarity()[polarity], item),
        }
    }
}

/// Returns the mean of the stored values, or 0 if there are none.
pub(super) fn compute_mean(ratings: &SparseVector) -> f64 {
    ratings.values.iter().sum::<f64>() / ratings.len().max(1) as f64
}
