//! The sums of rating differences in parts that merge, for a fit across machines.

use super::fit::fit_slope_one;
use super::model::{SlopeOne, SlopeOneScheme};
use super::pair_statistics::{PackedTriangle, VALUES_PER_CELL};
use crate::collections::csr::{compute_prefix_sums, split_at_ends};
use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::Result;
use crate::recommend::item_table::ensure_item_range;
use crate::recommend::types::Interval;
use crate::runtime::job::Job;
use crate::runtime::memory;
use bytemuck::Pod;
use std::ops::Range;

/// The estimated steps for each rating, which is subtracted from its user's other ratings.
const COST_PER_RATING: usize = 64;

/// Returns, for each item j in `item_range`, each i < j and each polarity: Σ(r(j) - r(i)) and the number of co-raters.
///
/// The statistics of disjoint sets of users merge by addition. Fails as [`fit_slope_one`] does, or if `item_range`
/// extends beyond the last item.
pub fn compute_slope_one_statistics(
    job: &Job,
    ratings: SparseMatrix,
    scheme: SlopeOneScheme,
    scale: Interval,
    item_range: Range<usize>,
) -> Result<Vec<f64>> {
    let model = fit_slope_one(job, ratings, scheme, scale, 0)?;
    ensure_item_range(&item_range, model.item_count())?;
    let polarity_count = scheme.polarity_count();
    let row_ends = compute_prefix_sums(item_range.clone().map(|item| VALUES_PER_CELL * polarity_count * item));
    let value_count = row_ends.last().copied().unwrap_or(0);
    job.reserve(size_of::<f64>() * value_count)?;
    let mut statistics = memory::zeros(value_count)?;

    let tasks = split_at_ends(&mut statistics, row_ends.into_iter()).into_iter().zip(item_range);
    job.map(tasks, COST_PER_RATING * model.ratings.entry_count, |(row, item)| {
        let (cells, _) = row.as_chunks_mut::<VALUES_PER_CELL>();
        for (polarity, ratings) in model.ratings_by_polarity().iter().enumerate() {
            for (user, rating) in ratings.columns[item].iter() {
                let earlier_entries = ratings.rows[user].iter().take_while(|&(other_item, _)| other_item < item);
                for (other_item, other_rating) in earlier_entries {
                    let [sum, count] = &mut cells[other_item * polarity_count + polarity];
                    *sum += rating - other_rating;
                    *count += 1.0;
                }
            }
        }
        Ok(())
    })?;
    Ok(statistics)
}

/// Builds a model without users from the merged [`compute_slope_one_statistics`] of all items.
///
/// The model keeps the values in their type `T`, so a narrow one saves memory.
///
/// Fails if the length of `statistics` does not match `item_count`, or if ratings in `scale` cannot give its values.
pub fn restore_slope_one<T: Pod + Into<f64> + Send + Sync>(
    job: &Job,
    item_count: usize,
    scheme: SlopeOneScheme,
    scale: Interval,
    statistics: &[T],
) -> Result<SlopeOne> {
    let mut model = fit_slope_one(job, SparseMatrix::without_rows(item_count), scheme, scale, 0)?;
    let triangle = PackedTriangle::new(job, statistics, item_count, scheme.polarity_count(), model.fixed_point.width)?;
    model.pair_statistics = Some(Box::new(triangle));
    // Computing a row reads one cell for each item.
    model.row_costs = vec![item_count; item_count];
    Ok(model)
}
