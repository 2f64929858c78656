//! The vote table in parts that merge, for a fit across machines.
//!
//! A row of the statistics is a [`BitsetPair`](super::model::BitsetPair) without the model's capacity for new items.

use super::fit::fit_raps;
use super::model::{PAIR_WORD_BYTES, Raps, WORD_BITS, apply_vetoes};
use crate::collections::bitset;
use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::{Result, ensure_length};
use crate::recommend::item_table::ensure_item_range;
use crate::recommend::types::Interval;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// Returns, for each item in `item_range`, its votes and then its vetoes as bitsets.
///
/// The statistics of disjoint sets of users merge by bitwise OR. Fails if `item_range` extends beyond the last item.
pub fn compute_raps_statistics(
    job: &Job,
    ratings: SparseMatrix,
    like: Interval,
    item_range: Range<usize>,
) -> Result<Vec<u64>> {
    let word_count = bitset::word_count(ratings.columns.len());
    let model = fit_raps(job, ratings, like, 0)?;
    ensure_item_range(&item_range, model.item_count())?;
    job.reserve(PAIR_WORD_BYTES * word_count * item_range.len())?;
    let mut statistics = memory::zeros(2 * word_count * item_range.len())?;

    let tasks = statistics.chunks_mut(2 * word_count.max(1)).zip(item_range);
    let cost = model.estimate_merge_cost(model.ratings.entry_count);
    let make_padded_row = || memory::zeros(2 * model.word_count);
    job.map_with(tasks, cost, make_padded_row, |padded_row, (row, item)| {
        vectorized!(job.simd_level, model.compute_row(item, padded_row));
        for (words, padded_words) in row.chunks_mut(word_count).zip(padded_row.chunks(model.word_count)) {
            words.copy_from_slice(&padded_words[..word_count]);
        }
        Ok(())
    })?;
    Ok(statistics)
}

/// Builds a model without users from the merged [`compute_raps_statistics`] of all items.
///
/// Fails if the length of `statistics` does not match `item_count`.
pub fn restore_raps(job: &Job, item_count: usize, like: Interval, statistics: &[u64]) -> Result<Raps> {
    let word_count = bitset::word_count(item_count);
    let row_length = 2 * word_count;
    ensure_length("statistics", statistics.len(), item_count.saturating_mul(row_length))?;
    let mut model = fit_raps(job, SparseMatrix::without_rows(item_count), like, 0)?;
    job.reserve(PAIR_WORD_BYTES * model.word_count * item_count)?;

    let restore_row = |item: usize, padded_row: &mut [u64]| {
        let row = &statistics[row_length * item..][..row_length];
        for (padded_words, words) in padded_row.chunks_mut(model.word_count).zip(row.chunks(word_count)) {
            padded_words[..word_count].copy_from_slice(words);
        }
        // The input is not trusted to be zero beyond the last item, and a vote there would be out of range.
        for padding_bit in item_count..WORD_BITS * word_count {
            bitset::assign(padded_row, padding_bit, false);
        }
        // One set of users may veto an item for which another voted.
        apply_vetoes(padded_row);
    };
    model.vote_table = model.build_bitset_pairs(job, item_count, |_| true, restore_row)?;
    Ok(model)
}
