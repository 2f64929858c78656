//! The votes for an item that the user has rated. That rating is held out, so the vote table alone cannot give them.
//!
//! An item's *voter masks* are the items that vote for it once one rater is removed: first for a rater who likes it,
//! and then for one who does not. The user is one of its supporters or vetoers for every item that the user likes, so
//! the masks are the same for all raters.

use super::model::{BitsetPair, PAIR_WORD_BYTES, Raps};
use crate::collections::bitset;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// The estimated steps to find out whether one item votes: a few binary searches.
const VOTER_SEARCH_COST: usize = 64;
/// Besides those of the raters, an item's voter masks take this many merges of a bitset.
const FIXED_MERGE_COUNT: usize = 8;
/// The masks that one call stores. The most used items come first, so more would save little.
const MAX_STORED_BYTES: usize = 64 << 20;

/// Counts held-out votes for the pairs of one call.
pub(super) struct HeldOutCounter<'a> {
    model: &'a Raps,
    /// By item, for the items that enough of the pairs have.
    stored_masks: FxHashMap<usize, BitsetPair>,
}

impl<'a> HeldOutCounter<'a> {
    /// `rated_pairs` yields the `(user, item)` that will be counted.
    pub fn new(job: &Job, model: &'a Raps, rated_pairs: impl Iterator<Item = (usize, usize)>) -> Result<Self> {
        let mut unshared_costs: FxHashMap<usize, usize> = FxHashMap::default();
        for (user, item) in rated_pairs {
            let pair_cost = model.estimate_search_cost(user).min(model.estimate_mask_cost(item));
            *unshared_costs.entry(item).or_default() += pair_cost;
        }
        let mut items: Vec<usize> = unshared_costs.keys().copied().collect();
        items.retain(|&item| unshared_costs[&item] > model.estimate_mask_cost(item));
        items.sort_unstable_by_key(|item| Reverse(unshared_costs[item]));
        let mask_bytes = PAIR_WORD_BYTES * model.word_count;
        // The other half of the budget is for the result.
        items.truncate(MAX_STORED_BYTES.min(job.remaining_bytes() / 2) / mask_bytes);
        job.reserve(mask_bytes * items.len())?;

        let cost = items.iter().map(|&item| model.estimate_mask_cost(item)).sum();
        let masks_by_item = job.map(items.into_iter(), cost, |item| {
            Ok((item, vectorized!(job.simd_level, model.compute_voter_masks(item))))
        })?;
        Ok(HeldOutCounter { model, stored_masks: masks_by_item.into_iter().collect() })
    }

    /// Returns the number of votes for an `item` that `user` has given this `rating`, as if that did not exist.
    ///
    /// `table_count` is the number by the vote table, which includes the rating.
    pub fn count_votes(&self, job: &Job, user: usize, item: usize, rating: f64, table_count: u32) -> u32 {
        let model = self.model;
        let is_liked = model.like.contains(rating);
        if let Some(masks) = self.stored_masks.get(&item) {
            vectorized!(job.simd_level, model.count_votes_by_masks(user, masks, is_liked))
        } else if model.estimate_mask_cost(item) < model.estimate_search_cost(user) {
            vectorized!(job.simd_level, model.count_votes_by_masks(user, &model.compute_voter_masks(item), is_liked))
        } else {
            model.count_votes_by_search(user, item, is_liked, table_count)
        }
    }
}

/// For each item, whether at least one of some users likes it, and whether at least two do.
struct LikeCounter {
    at_least_one: Vec<u64>,
    at_least_two: Vec<u64>,
}

impl LikeCounter {
    fn new(word_count: usize) -> Self {
        LikeCounter { at_least_one: vec![0; word_count], at_least_two: vec![0; word_count] }
    }

    #[inline(always)]
    fn add_user(&mut self, model: &Raps, user: usize) {
        if let Some(user_bitsets) = &model.user_bitsets[user] {
            for ((one, two), liked) in self.at_least_one.iter_mut().zip(&mut self.at_least_two).zip(user_bitsets) {
                *two |= *one & liked;
                *one |= liked;
            }
            return;
        }
        for item in model.iter_liked(&model.ratings.rows[user]) {
            let was_liked = bitset::contains(&self.at_least_one, item);
            bitset::assign(&mut self.at_least_two, item, was_liked);
            bitset::insert(&mut self.at_least_one, item);
        }
    }
}

impl Raps {
    fn estimate_mask_cost(&self, item: usize) -> usize {
        self.estimate_merge_cost(self.ratings.columns[item].len() + FIXED_MERGE_COUNT)
    }

    fn estimate_search_cost(&self, user: usize) -> usize {
        VOTER_SEARCH_COST * self.ratings.rows[user].len()
    }

    #[inline(always)]
    fn compute_voter_masks(&self, item: usize) -> BitsetPair {
        let mut supporters = LikeCounter::new(self.word_count);
        let mut vetoers = LikeCounter::new(self.word_count);
        for (rater, rating) in self.ratings.columns[item].iter() {
            let counter = if self.like.contains(rating) { &mut supporters } else { &mut vetoers };
            counter.add_user(self, rater);
        }
        let mut masks = [supporters.at_least_two, supporters.at_least_one].concat();
        let (liker_mask, vetoer_mask) = masks.split_at_mut(self.word_count);
        bitset::combine(liker_mask, &vetoers.at_least_one, |vote, veto| vote & !veto);
        bitset::combine(vetoer_mask, &vetoers.at_least_two, |vote, veto| vote & !veto);
        bitset::assign(liker_mask, item, false);
        masks
    }

    /// Counts the items that `user` likes among the voters in `masks`.
    #[inline(always)]
    fn count_votes_by_masks(&self, user: usize, masks: &[u64], is_liked: bool) -> u32 {
        let (liker_mask, vetoer_mask) = masks.split_at(self.word_count);
        let voters = if is_liked { liker_mask } else { vetoer_mask };
        if let Some(user_bitsets) = &self.user_bitsets[user] {
            return bitset::intersection_count(voters, &user_bitsets[..self.word_count]);
        }
        self.iter_liked(&self.ratings.rows[user]).filter(|&item| bitset::contains(voters, item)).count() as u32
    }

    /// Tests each item that `user` likes, and stops at its first supporter or veto. This suits a popular `item`.
    fn count_votes_by_search(&self, user: usize, item: usize, is_liked: bool, table_count: u32) -> u32 {
        let profile = &self.ratings.rows[user];
        let voters = self.iter_liked(profile).filter(|&liked_item| liked_item != item);
        if is_liked {
            // The table also has the item's vote for itself, and the votes that only this user supports.
            let unsupported = voters.filter(|&voter| self.iter_co_ratings(voter, item, user).next().is_none());
            return table_count.saturating_sub(1 + unsupported.count() as u32);
        }
        let has_vote = |&voter: &usize| {
            let mut co_ratings = self.iter_co_ratings(voter, item, user).peekable();
            co_ratings.peek().is_some() && co_ratings.all(|rating| self.like.contains(rating))
        };
        voters.filter(has_vote).count() as u32
    }

    /// Yields the ratings of `item` by the users, other than `excluded_user`, who liked `voter`.
    fn iter_co_ratings(&self, voter: usize, item: usize, excluded_user: usize) -> impl Iterator<Item = f64> {
        let voter_column = &self.ratings.columns[voter];
        let item_column = &self.ratings.columns[item];
        let shorter_column = if voter_column.len() < item_column.len() { voter_column } else { item_column };
        let users = shorter_column.iter().map(|(user, _)| user).filter(move |&user| user != excluded_user);
        let likers = users.filter(|&user| voter_column.get(user).is_some_and(|rating| self.like.contains(rating)));
        likers.filter_map(|user| item_column.get(user))
    }
}
