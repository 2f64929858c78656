//! Counting the users who rated, and who liked, both items of a pair.

use super::types::Interval;
use crate::collections::bitset;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::{Result, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use rustc_hash::FxHashMap;

/// Smaller tasks balance the threads better, but split more items' pairs, which repeats the work for those items.
const MIN_PAIRS_PER_TASK: usize = 256;
/// An item's raters are stored as bitsets if it has a rating for every this many words. With fewer ratings, testing
/// each of them is faster than intersecting the bitsets.
const MAX_WORDS_PER_RATING: usize = 2;

/// The users that a pair of items has in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CoRaterCounts {
    /// The users who rated both items.
    pub co_rater_count: u32,
    /// Those of them who liked the first item.
    pub liker_count: u32,
    /// Those of them who liked both items.
    pub co_liker_count: u32,
}

impl CoRaterCounts {
    /// Counts one user who rated both items if `is_co_rater`. It has no branch, since each would be mispredicted.
    #[inline(always)]
    pub(super) fn add_user(&mut self, is_co_rater: bool, likes_first: bool, likes_second: bool) {
        self.co_rater_count += u32::from(is_co_rater);
        self.liker_count += u32::from(is_co_rater & likes_first);
        self.co_liker_count += u32::from(is_co_rater & likes_first & likes_second);
    }

    /// Reverses [`Self::add_user`].
    pub(super) fn remove_user(&mut self, is_co_rater: bool, likes_first: bool, likes_second: bool) {
        self.co_rater_count -= u32::from(is_co_rater);
        self.liker_count -= u32::from(is_co_rater & likes_first);
        self.co_liker_count -= u32::from(is_co_rater & likes_first & likes_second);
    }
}

/// Two bitsets of users: the raters of one item, and those of them who liked it.
struct RaterSets {
    raters: Vec<u64>,
    likers: Vec<u64>,
}

impl RaterSets {
    fn new(word_count: usize) -> Result<Self> {
        Ok(RaterSets { raters: memory::zeros(word_count)?, likers: memory::zeros(word_count)? })
    }

    /// Adds the raters of `column` to sets that have none of them.
    #[inline(always)]
    fn insert_column(&mut self, column: &SparseVector, like: Interval) {
        for (user, rating) in column.iter() {
            let word_index = user / u64::BITS as usize;
            let bit_index = user % u64::BITS as usize;
            self.raters[word_index] |= 1 << bit_index;
            self.likers[word_index] |= u64::from(like.contains(rating)) << bit_index;
        }
    }

    /// Empties sets that hold only the raters of `column`.
    #[inline(always)]
    fn clear_column(&mut self, column: &SparseVector) {
        if column.len() > self.raters.len() {
            self.raters.fill(0);
            self.likers.fill(0);
            return;
        }
        for (user, _) in column.iter() {
            self.raters[user / u64::BITS as usize] = 0;
            self.likers[user / u64::BITS as usize] = 0;
        }
    }

    #[inline(always)]
    fn count_with_sets(&self, other: &RaterSets) -> CoRaterCounts {
        CoRaterCounts {
            co_rater_count: bitset::intersection_count(&self.raters, &other.raters),
            liker_count: bitset::intersection_count(&self.likers, &other.raters),
            co_liker_count: bitset::intersection_count(&self.likers, &other.likers),
        }
    }

    #[inline(always)]
    fn count_with_column(&self, column: &SparseVector, like: Interval) -> CoRaterCounts {
        let mut counts = CoRaterCounts::default();
        for (user, rating) in column.iter() {
            let is_co_rater = bitset::contains(&self.raters, user);
            counts.add_user(is_co_rater, bitset::contains(&self.likers, user), like.contains(rating));
        }
        counts
    }
}

/// Returns the counts of each pair of `items` and `other_items`. It is fastest if equal `items` are adjacent.
///
/// Fails if the lengths differ, if an item is not a column of `ratings`, or if the job is cancelled or exceeds its
/// memory budget.
pub fn count_co_raters(
    job: &Job,
    ratings: &SparseMatrix,
    like: Interval,
    items: &[u32],
    other_items: &[u32],
) -> Result<Vec<CoRaterCounts>> {
    ensure_length("other_items", other_items.len(), items.len())?;
    ensure_indices("items", items, ratings.columns.len())?;
    ensure_indices("other_items", other_items, ratings.columns.len())?;
    let word_count = bitset::word_count(ratings.rows.len());
    let stored_sets = build_shared_sets(job, ratings, like, other_items)?;

    // The counts are held once more in the result arrays.
    job.reserve(2 * size_of::<CoRaterCounts>() * items.len())?;
    let mut counts = memory::with_capacity(items.len())?;
    counts.resize(items.len(), CoRaterCounts::default());
    let chunk_size = job.chunk_size(items.len()).max(MIN_PAIRS_PER_TASK);
    let tasks = items.chunks(chunk_size).zip(other_items.chunks(chunk_size)).zip(counts.chunks_mut(chunk_size));
    let cost = other_items.iter().map(|&item| ratings.columns[item as usize].len().min(word_count)).sum();
    let make_sets = || RaterSets::new(word_count);
    job.map_with(tasks, cost, make_sets, |sets, ((items, other_items), counts)| {
        let mut remaining_pairs = other_items.iter().zip(counts);
        for run in items.chunk_by(|a, b| a == b) {
            job.check_cancelled()?;
            let column = &ratings.columns[run[0] as usize];
            vectorized!(job.simd_level, {
                let own_sets = stored_sets.get(&run[0]);
                if own_sets.is_none() {
                    sets.insert_column(column, like);
                }
                let first_sets = own_sets.unwrap_or(sets);
                for (other_item, counts) in remaining_pairs.by_ref().take(run.len()) {
                    *counts = match stored_sets.get(other_item) {
                        Some(other_sets) => first_sets.count_with_sets(other_sets),
                        None => first_sets.count_with_column(&ratings.columns[*other_item as usize], like),
                    };
                }
                if own_sets.is_none() {
                    sets.clear_column(column);
                }
            });
        }
        Ok(())
    })?;
    Ok(counts)
}

/// Returns the sets of each item that has many raters and occurs in `items` more than once.
fn build_shared_sets(
    job: &Job,
    ratings: &SparseMatrix,
    like: Interval,
    items: &[u32],
) -> Result<FxHashMap<u32, RaterSets>> {
    let word_count = bitset::word_count(ratings.rows.len());
    let get_column = |item: u32| &ratings.columns[item as usize];
    let mut occurrence_counts: FxHashMap<u32, usize> = FxHashMap::default();
    for &item in items.iter().filter(|&&item| MAX_WORDS_PER_RATING * get_column(item).len() >= word_count) {
        *occurrence_counts.entry(item).or_default() += 1;
    }
    let shared_items: Vec<u32> =
        occurrence_counts.into_iter().filter(|&(_, count)| count > 1).map(|(item, _)| item).collect();
    job.reserve(2 * size_of::<u64>() * word_count * shared_items.len())?;
    let cost = shared_items.iter().map(|&item| get_column(item).len()).sum();
    let sets_by_item = job.map(shared_items.iter(), cost, |&item| {
        let mut sets = RaterSets::new(word_count)?;
        sets.insert_column(get_column(item), like);
        Ok((item, sets))
    })?;
    Ok(sets_by_item.into_iter().collect())
}
