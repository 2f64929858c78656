//! The state of a RAPS model, and the computation of one row of its vote table.

use crate::collections::bitset;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::recommend::types::Interval;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The bits in one word of a bitset.
pub(super) const WORD_BITS: usize = u64::BITS as usize;
/// The bytes of a [`BitsetPair`] for each word of one of its bitsets.
pub(super) const PAIR_WORD_BYTES: usize = 2 * size_of::<u64>();
/// The estimated steps for each rating when bitsets are built.
const BUILD_COST_PER_RATING: usize = 8;
/// The cost of a bitset varies with the popularity of its item, so small tasks balance the threads better.
const MAX_BITSETS_PER_TASK: usize = 256;
/// The estimated number of words that vector instructions merge in one step.
const WORDS_PER_STEP: usize = 2;

/// Two bitsets of items, concatenated.
///
/// For a user: the items rated inside, then outside the `like` interval. For an item: its votes, then its vetoes.
pub(super) type BitsetPair = Vec<u64>;

/// A fitted RAPS model. See [`fit_raps`](crate::recommend::fit_raps).
pub struct Raps {
    pub(super) ratings: SparseMatrix,
    pub(super) like: Interval,
    /// The words in each bitset of items, including the capacity for new items.
    pub(super) word_count: usize,
    /// By user. Stored only for users with so many ratings that merging bitsets is faster than iterating over them.
    pub(super) user_bitsets: Vec<Option<BitsetPair>>,
    /// By item. The costliest rows are stored, up to `max_table_bytes`, and the others are computed on demand.
    pub(super) vote_table: Vec<Option<BitsetPair>>,
}

impl Raps {
    pub(super) fn item_count(&self) -> usize {
        self.vote_table.len()
    }

    /// Returns the bits in each bitset of items, which is also the offset of the second bitset in a [`BitsetPair`].
    #[inline(always)]
    pub(super) fn item_capacity(&self) -> usize {
        WORD_BITS * self.word_count
    }

    /// Returns the estimated steps to merge `bitset_count` bitsets of items.
    pub(super) fn estimate_merge_cost(&self, bitset_count: usize) -> usize {
        bitset_count * self.word_count / WORDS_PER_STEP
    }

    /// Returns `length` slots. Where `is_stored(index)`, a slot has a zeroed pair on which `fill(index, pair)` has run.
    pub(super) fn build_bitset_pairs(
        &self,
        job: &Job,
        length: usize,
        is_stored: impl Fn(usize) -> bool + Sync,
        fill: impl Fn(usize, &mut [u64]) + Sync,
    ) -> Result<Vec<Option<BitsetPair>>> {
        let mut slots = vec![None; length];
        let chunk_size = job.chunk_size(length).min(MAX_BITSETS_PER_TASK);
        let cost = BUILD_COST_PER_RATING * self.ratings.entry_count;
        job.map(slots.chunks_mut(chunk_size).enumerate(), cost, |(chunk_index, chunk)| {
            for (slot, index) in chunk.iter_mut().zip(chunk_index * chunk_size..) {
                if is_stored(index) {
                    job.check_cancelled()?;
                    let bitset_pair = slot.insert(memory::zeros(2 * self.word_count)?);
                    fill(index, bitset_pair);
                }
            }
            Ok(())
        })?;
        Ok(slots)
    }

    /// Adds the items that `user` likes to the first bitset of `bitset_pair`, and the other rated items to the second.
    #[inline(always)]
    pub(super) fn merge_user_ratings(&self, user: usize, bitset_pair: &mut [u64]) {
        if let Some(Some(user_bitsets)) = self.user_bitsets.get(user) {
            bitset::combine(bitset_pair, user_bitsets, |word, user_word| word | user_word);
            return;
        }
        for (item, rating) in self.ratings.rows[user].iter() {
            // A multiplication, because a branch on whether a rating is liked would be mispredicted.
            let offset = usize::from(!self.like.contains(rating)) * self.item_capacity();
            bitset::insert(bitset_pair, item + offset);
        }
    }

    /// Yields the indices of the liked `ratings`: the items of a user's row, or the users of an item's column.
    #[inline(always)]
    pub(super) fn iter_liked<'a>(&self, ratings: &'a SparseVector) -> impl Iterator<Item = usize> + use<'a> {
        let like = self.like;
        let chunks = ratings.indices.chunks(WORD_BITS).zip(ratings.values.chunks(WORD_BITS));
        chunks.flat_map(move |(indices, values)| {
            // A mask of 64 ratings at a time, because a branch on each would be mispredicted.
            let liked_mask = values.iter().rev().fold(0, |mask, &rating| mask << 1 | u64::from(like.contains(rating)));
            bitset::iter_word_ones(liked_mask).map(|bit| indices[bit] as usize)
        })
    }

    /// Overwrites `row` with the votes and vetoes of `item`.
    #[inline(always)]
    pub(super) fn compute_row(&self, item: usize, row: &mut [u64]) {
        row.fill(0);
        for liker in self.iter_liked(&self.ratings.columns[item]) {
            self.merge_user_ratings(liker, row);
        }
        apply_vetoes(row);
    }
}

/// Clears each vote in the first half of `row` that has a veto in the second half.
#[inline(always)]
pub(super) fn apply_vetoes(row: &mut [u64]) {
    let (votes, vetoes) = row.split_at_mut(row.len() / 2);
    bitset::combine(votes, vetoes, |vote, veto| vote & !veto);
}
