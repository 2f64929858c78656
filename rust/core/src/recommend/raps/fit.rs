//! Fitting RAPS: choosing which bitsets to store, and computing them.

use super::model::{PAIR_WORD_BYTES, Raps};
use crate::collections::bitset;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::recommend::item_table::{compute_item_capacity, estimate_row_costs};
use crate::recommend::types::Interval;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use std::cmp::Reverse;

/// The words in a 256-bit vector. Bitsets are padded to a multiple of this.
const VECTOR_WORDS: usize = 4;
/// A user's bitsets are stored if there is a rating for every this many words. It trades memory for faster merging.
const MAX_WORDS_PER_RATING: usize = 4;

/// Fits RAPS to `ratings` (users × items), in which a rating inside `like` counts as liked.
///
/// The costliest rows of the vote table are stored, up to `max_table_bytes`, and the others are computed on demand.
/// Fails if the job is cancelled or exceeds its memory budget.
///
/// ```
/// use fastfca_core::collections::{csr::CsrBuf, sparse_matrix::SparseMatrix};
/// use fastfca_core::recommend::{Interval, Query, Recommender, fit_raps};
/// use fastfca_core::runtime::job::Job;
///
/// let job = Job::default();
/// let rated_items = CsrBuf::from_rows([vec![0, 1, 2], vec![0]])?;
/// let ratings = SparseMatrix::new(&job, rated_items.validate(3)?, &[5.0, 4.0, 2.0, 5.0])?;
/// let model = fit_raps(&job, ratings, Interval { low: 4.0, high: 5.0 }, 1 << 20)?;
/// let query = Query { limits: &[10], tie_ranks: &[0, 1, 2], ..Query::default() };
/// assert_eq!(model.recommend(&job, &[&model.profiles()[1]], &query)?.items, [1]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn fit_raps(job: &Job, ratings: SparseMatrix, like: Interval, max_table_bytes: usize) -> Result<Raps> {
    let user_count = ratings.rows.len();
    let item_count = ratings.columns.len();
    let word_count = bitset::word_count(compute_item_capacity(item_count)).next_multiple_of(VECTOR_WORDS);
    let pair_bytes = PAIR_WORD_BYTES * word_count;

    let is_dense = |profile: &SparseVector| MAX_WORDS_PER_RATING * profile.len() >= word_count;
    let dense_user_count = ratings.rows.iter().filter(|profile| is_dense(profile)).count();
    // Storing a row saves little if computing it takes fewer steps than reading its words.
    let min_row_cost = word_count;
    let is_row_stored = select_costliest(&estimate_row_costs(&ratings), min_row_cost, max_table_bytes / pair_bytes);
    let stored_row_count = is_row_stored.iter().filter(|&&is_stored| is_stored).count();
    job.reserve(pair_bytes * (dense_user_count + stored_row_count))?;

    let mut model = Raps { ratings, like, word_count, user_bitsets: Vec::new(), vote_table: Vec::new() };
    model.user_bitsets = model.build_bitset_pairs(
        job,
        user_count,
        |user| is_dense(&model.ratings.rows[user]),
        |user, bitset_pair| model.merge_user_ratings(user, bitset_pair),
    )?;
    model.vote_table = model.build_bitset_pairs(
        job,
        item_count,
        |item| is_row_stored[item],
        |item, row| vectorized!(job.simd_level, model.compute_row(item, row)),
    )?;
    Ok(model)
}

/// Flags the `limit` items with the highest `costs`, among those that cost at least `min_cost`.
fn select_costliest(costs: &[usize], min_cost: usize, limit: usize) -> Vec<bool> {
    let mut items: Vec<usize> = (0..costs.len()).filter(|&item| costs[item] >= min_cost).collect();
    if items.len() > limit {
        items.select_nth_unstable_by_key(limit, |&item| Reverse(costs[item]));
        items.truncate(limit);
    }
    let mut is_selected = vec![false; costs.len()];
    for item in items {
        is_selected[item] = true;
    }
    is_selected
}
