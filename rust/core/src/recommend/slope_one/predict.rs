//! Predictions for single (user, item) pairs, and their terms, in `f64`.

use super::difference_row::DifferenceRow;
use super::model::{RELATIVE_TOLERANCE, SlopeOne};
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::{Result, ensure_indices};
use crate::recommend::explain::{CoRaters, Contribution};
use crate::recommend::types::{Interval, Pairs};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// A fixed-point prediction differs from the exact one by at most this fraction of the scale's width.
pub(super) const FIXED_POINT_TOLERANCE: f64 = 1e-5;
/// The estimated steps for each term of a prediction.
const TERM_COST: usize = 8;

/// The differences of the item that was predicted last.
pub(super) struct RowCache {
    /// By polarity.
    rows: Vec<DifferenceRow>,
    /// The item, and the source of its differences.
    key: Option<(usize, RowSource)>,
}

impl RowCache {
    pub const EMPTY: RowCache = RowCache { rows: Vec::new(), key: None };
}

#[derive(Clone, Copy, PartialEq)]
enum RowSource {
    /// The rows are computed by [`SlopeOne::compute_row`].
    Computed,
    /// The rows are copied from the tables.
    TableCopy,
    /// The rows are not filled, and each cell is read from the tables.
    Table,
}

#[derive(Clone, Copy, PartialEq)]
enum Precision {
    /// The deviations may have been rounded to fixed point.
    Approximate,
    Exact,
}

/// The term of one rated item i in the prediction for item j.
struct Term {
    rated_item: usize,
    polarity: usize,
    /// dev(j, i) + r(i).
    value: f64,
    weight: f64,
    co_rater_count: u32,
}

impl SlopeOne {
    /// Selects the tables, unless there are none or they cannot give this `precision`.
    fn select_row_source(&self, cache: &RowCache, item: usize, precision: Precision, term_count: usize) -> RowSource {
        let is_lossless = self.fixed_point.can_recover_sums(self.ratings.rows.len());
        let is_precise_enough = is_lossless || precision == Precision::Approximate;
        if !self.has_tables() || !is_precise_enough {
            return RowSource::Computed;
        }
        // Copying a row saves time only if more terms will be read from it than it has cells.
        if term_count > self.item_count() || cache.key == Some((item, RowSource::TableCopy)) {
            RowSource::TableCopy
        } else {
            RowSource::Table
        }
    }

    /// Prepares `cache` for predictions of `item`, which are expected to read `term_count` terms.
    fn load_rows(&self, cache: &mut RowCache, item: usize, precision: Precision, term_count: usize) -> Result<()> {
        let source = self.select_row_source(cache, item, precision, term_count);
        let previous_key = cache.key.replace((item, source));
        if previous_key == cache.key || source == RowSource::Table {
            return Ok(());
        }
        while cache.rows.len() < self.scheme.polarity_count() {
            cache.rows.push(DifferenceRow::new(self.item_count())?);
        }
        for (polarity, row) in cache.rows.iter_mut().enumerate() {
            if source == RowSource::TableCopy {
                row.clear();
                for &other_item in &self.item_order {
                    let (sum, count) = self.get_stored_differences(polarity, item, other_item as usize);
                    row.add(other_item as usize, sum, count);
                }
            } else {
                self.compute_row(polarity, item, row);
            }
        }
        Ok(())
    }

    /// Returns the sum of r(`item`) - r(`other_item`) and the number of co-raters, from the table of `polarity`.
    #[inline(always)]
    fn get_stored_differences(&self, polarity: usize, item: usize, other_item: usize) -> (f64, u32) {
        let table = &self.tables[polarity];
        let slot = self.item_slots[item] as usize;
        let other_slot = self.item_slots[other_item] as usize;
        let (sum, count) = table.get_differences(slot, other_slot, &self.fixed_point);
        (self.fixed_point.levels_to_difference(sum), count)
    }

    /// Calls `visit` on each term of the prediction of `item`, for which `cache` must be loaded.
    ///
    /// If `profile` contains `item`, it must be a training user's. That rating is then held out: it is removed from the
    /// deviations and from the user's mean.
    fn for_each_term(&self, cache: &RowCache, profile: &SparseVector, item: usize, mut visit: impl FnMut(Term)) {
        let held_out_rating = profile.get(item);
        let get_training_polarity = self.make_polarity_classifier(profile);
        let get_polarity = if held_out_rating.is_some() {
            self.make_polarity_classifier(&profile.filter(|rated_item, _| rated_item != item))
        } else {
            self.make_polarity_classifier(profile)
        };
        for (rated_item, rating) in profile.iter().filter(|&(rated_item, _)| rated_item != item) {
            let Some(polarity) = get_polarity(rating) else { continue };
            let (mut sum, mut count) = match cache.key {
                Some((_, RowSource::Table)) => self.get_stored_differences(polarity, item, rated_item),
                _ => cache.rows[polarity].get(rated_item),
            };
            // The user is among the co-raters only if both ratings had this polarity in training.
            if let Some(held_out_rating) = held_out_rating
                && [held_out_rating, rating].map(&get_training_polarity) == [Some(polarity); 2]
            {
                sum -= held_out_rating - rating;
                count = count.saturating_sub(1);
            }
            if count > 0 {
                let deviation = sum / f64::from(count);
                let weight = self.get_term_weight(count);
                visit(Term { rated_item, polarity, value: deviation + rating, weight, co_rater_count: count });
            }
        }
    }

    /// Returns the unclipped prediction, or NaN if it has no term.
    fn predict_rating(
        &self,
        cache: &mut RowCache,
        profile: &SparseVector,
        item: usize,
        precision: Precision,
    ) -> Result<f64> {
        self.load_rows(cache, item, precision, 0)?;
        let mut weighted_sum = 0.0;
        let mut total_weight = 0.0;
        self.for_each_term(cache, profile, item, |term| {
            weighted_sum += term.weight * term.value;
            total_weight += term.weight;
        });
        Ok(weighted_sum / total_weight)
    }

    /// Returns the unclipped prediction of an `item` in `profile` as if it were unrated, or NaN if it has no term.
    pub(super) fn predict_rated_item(
        &self,
        cache: &mut RowCache,
        profile: &SparseVector,
        item: usize,
        is_training_user: bool,
    ) -> Result<f64> {
        if is_training_user {
            return self.predict_rating(cache, profile, item, Precision::Exact);
        }
        self.predict_rating(cache, &profile.filter(|rated_item, _| rated_item != item), item, Precision::Exact)
    }

    /// Converts a range of clipped predictions to the equivalent range of unclipped ones, widened for rounding error.
    pub(super) fn resolve_score_range(&self, score_range: Option<Interval>) -> Interval {
        let score_range = score_range.unwrap_or(self.scale);
        let tolerance = RELATIVE_TOLERANCE * self.fixed_point.width;
        let low = score_range.low - tolerance;
        let high = score_range.high + tolerance;
        Interval {
            low: if low <= self.scale.low { f64::NEG_INFINITY } else { low },
            high: if high >= self.scale.high { f64::INFINITY } else { high },
        }
    }

    /// Returns whether the prediction of `item` for `profile` is in `unclipped_range`.
    ///
    /// If `approximate_score` is too near a bound of the range to decide, the prediction is recomputed exactly.
    #[inline(always)]
    pub(super) fn is_prediction_in_range(
        &self,
        unclipped_range: Interval,
        approximate_score: f64,
        cache: &mut RowCache,
        profile: &SparseVector,
        item: usize,
    ) -> Result<bool> {
        let tolerance = FIXED_POINT_TOLERANCE * self.fixed_point.width;
        let bounds = [unclipped_range.low, unclipped_range.high];
        let is_near_bound = bounds.iter().any(|bound| (approximate_score - bound).abs() <= tolerance);
        let score = if is_near_bound {
            self.predict_rating(cache, profile, item, Precision::Exact)?
        } else {
            approximate_score
        };
        Ok(unclipped_range.contains(score))
    }

    /// Returns each pair's unclipped prediction, or NaN if it has none or that is outside `unclipped_range`.
    pub(super) fn predict_pairs(&self, job: &Job, pairs: Pairs, unclipped_range: Interval) -> Result<Vec<f64>> {
        pairs.validate(self.ratings.rows.len(), self.item_count())?;
        // The pairs are processed by item, so that each item's rows are loaded once in a task.
        let mut pair_order: Vec<usize> = (0..pairs.len()).collect();
        pair_order.sort_unstable_by_key(|&pair_index| self.item_slots[pairs.items[pair_index] as usize]);
        let estimate_cost = |(user, item): (usize, usize)| {
            TERM_COST * self.ratings.rows[user].len() + self.row_costs.get(item).unwrap_or(&0)
        };
        let cost = pairs.iter().map(estimate_cost).sum();
        let get_profile = |&pair_index: &usize| &self.ratings.rows[pairs.users[pair_index] as usize];

        let tasks = pair_order.chunks(job.chunk_size(pairs.len()));
        let make_cache = || Ok(RowCache::EMPTY);
        let predictions_by_task = job.map_with(tasks, cost, make_cache, |cache, pair_indices| {
            let mut task_predictions = Vec::new();
            for run in pair_indices.chunk_by(|&a, &b| pairs.items[a] == pairs.items[b]) {
                let item = pairs.items[run[0]] as usize;
                let term_count = run.iter().map(get_profile).map(SparseVector::len).sum();
                self.load_rows(cache, item, Precision::Approximate, term_count)?;
                for profile in run.iter().map(get_profile) {
                    job.check_cancelled()?;
                    let prediction = self.predict_rating(cache, profile, item, Precision::Approximate)?;
                    let is_in_range = self.is_prediction_in_range(unclipped_range, prediction, cache, profile, item)?;
                    task_predictions.push(if is_in_range { prediction } else { f64::NAN });
                }
            }
            Ok(task_predictions)
        })?;

        let mut predictions = memory::zeros(pairs.len())?;
        for (&pair_index, &prediction) in pair_order.iter().zip(predictions_by_task.iter().flatten()) {
            predictions[pair_index] = prediction;
        }
        Ok(predictions)
    }

    /// Lists the terms of the exact prediction of `item` for `profile`, scaled so that they add up to it.
    pub(super) fn list_terms(
        &self,
        cache: &mut RowCache,
        co_raters: &mut CoRaters,
        profile: &SparseVector,
        item: usize,
    ) -> Result<Vec<Contribution>> {
        self.load_rows(cache, item, Precision::Exact, 0)?;
        let mut contributions = Vec::new();
        let mut total_weight = 0.0;
        // A new user's rating of `item` is in no deviation, so it must not be removed from those.
        let profile = if co_raters.is_target_known() { profile } else { &profile.filter(|other, _| other != item) };
        self.for_each_term(cache, profile, item, |Term { rated_item, polarity, value, weight, co_rater_count }| {
            let has_polarity = |co_rater: usize, item| {
                self.bipolar_ratings.get(polarity).is_none_or(|ratings| ratings.rows[co_rater].get(item).is_some())
            };
            let is_supporter =
                |co_rater, other_item, _| has_polarity(co_rater, other_item) && has_polarity(co_rater, item);
            let term = co_raters.describe_term(rated_item, polarity, weight * value, is_supporter);
            // A model without users has this count only in its statistics.
            contributions.push(Contribution { support: co_rater_count, ..term });
            total_weight += weight;
        });
        for term in &mut contributions {
            term.contribution /= total_weight;
        }
        Ok(contributions)
    }
}

/// Returns the mean of r(`item`) - r(`other_item`) over the users who rated both, or NaN if there are none.
///
/// Fails if either item is not a column of `ratings`.
pub fn compute_deviation(ratings: &SparseMatrix, item: u32, other_item: u32) -> Result<f64> {
    ensure_indices("item", &[item], ratings.columns.len())?;
    ensure_indices("other_item", &[other_item], ratings.columns.len())?;
    let column = &ratings.columns[item as usize];
    let other_column = &ratings.columns[other_item as usize];
    // Each rater of the rarer item is found among the other's by binary search.
    let (shorter_column, longer_column, sign) =
        if column.len() <= other_column.len() { (column, other_column, 1.0) } else { (other_column, column, -1.0) };
    let mut sum = 0.0;
    let mut count = 0.0;
    for (user, rating) in shorter_column.iter() {
        if let Some(other_rating) = longer_column.get(user) {
            sum += sign * (rating - other_rating);
            count += 1.0;
        }
    }
    Ok(sum / count)
}
