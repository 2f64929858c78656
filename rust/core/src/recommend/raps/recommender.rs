//! Ranking, scoring and explaining with RAPS.

use super::bit_sliced_counter::{BATCH_SIZE, BitSlicedCounter};
use super::held_out::HeldOutCounter;
use super::model::{BitsetPair, Raps};
use super::update::apply_changes;
use crate::collections::bitset;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::recommend::explain::{CoRaters, Contribution, ExplainQuery, explain_pairs};
use crate::recommend::query::Query;
use crate::recommend::recommender::Recommender;
use crate::recommend::score_pairs::score_pairs_by_user;
use crate::recommend::top_k::{BlockSchedule, RankedLists, TopK, merge_rated_items, rank_in_blocks};
use crate::recommend::types::{Interval, Pairs, RatingChanges};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// The estimated cost of selecting one profile's list, in merges of a bitset.
const MERGES_PER_SELECTION: usize = 16;
/// The estimated cost of scoring one pair, in merges of a bitset.
const MERGES_PER_PAIR: usize = 8;

/// One thread's buffers for counting votes.
struct VoteScratch {
    counter: BitSlicedCounter,
    /// The rows of the current batch that the table does not store.
    computed_rows: [BitsetPair; BATCH_SIZE],
    /// Pads the last batch.
    empty_row: Vec<u64>,
    liked_items: Vec<usize>,
}

impl VoteScratch {
    fn new(word_count: usize) -> Result<Self> {
        Ok(VoteScratch {
            counter: BitSlicedCounter::new(word_count)?,
            computed_rows: Default::default(),
            empty_row: memory::zeros(word_count)?,
            liked_items: Vec::new(),
        })
    }
}

impl Raps {
    /// Sets `scratch.counter` to the number of votes for each item, from the items that `profile` likes.
    #[inline(always)]
    fn count_votes(&self, profile: &SparseVector, scratch: &mut VoteScratch) {
        let VoteScratch { counter, computed_rows, empty_row, liked_items } = scratch;
        liked_items.clear();
        liked_items.extend(self.iter_liked(profile));
        counter.reset(liked_items.len());
        for batch in liked_items.chunks(BATCH_SIZE) {
            let mut rows = [&empty_row[..]; BATCH_SIZE];
            for ((&item, row), computed_row) in batch.iter().zip(&mut rows).zip(computed_rows.iter_mut()) {
                *row = if let Some(stored_row) = &self.vote_table[item] {
                    stored_row
                } else {
                    computed_row.resize(2 * self.word_count, 0);
                    self.compute_row(item, computed_row);
                    computed_row
                };
            }
            counter.add_rows(rows);
        }
    }

    /// Merges into the `unrated` lists the rated items that each profile's other items vote for.
    fn add_rated_items(
        &self,
        job: &Job,
        profiles: &[&SparseVector],
        query: &Query,
        unrated: RankedLists,
    ) -> Result<RankedLists> {
        let known_users = query.users.unwrap_or_default().iter().zip(profiles);
        let rated_pairs =
            known_users.flat_map(|(&user, profile)| profile.iter().map(move |(item, _)| (user as usize, item)));
        let held_out_counter = HeldOutCounter::new(job, self, rated_pairs)?;
        let make_scratch = || Ok([VoteScratch::new(self.word_count)?, VoteScratch::new(self.word_count)?]);
        merge_rated_items(job, profiles, query, unrated, make_scratch, |scratches, profile, user, top_k| {
            let [profile_scratch, item_scratch] = scratches;
            vectorized!(job.simd_level, self.count_votes(profile, profile_scratch));
            for (item, rating) in profile.iter() {
                job.check_cancelled()?;
                if !top_k.is_eligible(query, item) {
                    continue;
                }
                let table_count = profile_scratch.counter.get_count(item);
                let vote_count = if let Some(user) = user {
                    held_out_counter.count_votes(job, user, item, rating, table_count)
                } else {
                    // A new user's rating is not in the table, so only the item's vote for itself is removed.
                    self.count_votes(&SparseVector { indices: vec![item as u32], values: vec![rating] }, item_scratch);
                    table_count - item_scratch.counter.get_count(item)
                };
                if vote_count > 0 {
                    top_k.insert(item, vote_count.into())?;
                }
            }
            Ok(())
        })
    }

    /// Lists the votes for `item` from the items that `profile` likes.
    ///
    /// It follows the definition, so that it excludes the target user and also holds for rated items. Only a model
    /// without users reads the table.
    fn list_votes(&self, co_raters: &mut CoRaters, profile: &SparseVector, item: usize) -> Vec<Contribution> {
        let is_liker = |_, _, rating| self.like.contains(rating);
        let mut votes = Vec::new();
        for liked_item in self.iter_liked(profile).filter(|&liked_item| liked_item != item) {
            let term = co_raters.describe_term(liked_item, 0, 1.0, is_liker);
            let has_vote = match &self.vote_table[liked_item] {
                Some(row) if self.ratings.rows.is_empty() => bitset::contains(row, item),
                _ => self.like.contains(term.low_rating) && self.like.contains(term.high_rating),
            };
            if has_vote {
                votes.push(term);
            }
        }
        votes
    }
}

/// Returns [`Query::is_allowed`] as a bitset.
fn build_allowed_mask(query: &Query, word_count: usize) -> Vec<u64> {
    let Some(is_allowed) = query.is_allowed else { return vec![u64::MAX; word_count] };
    let mut allowed_mask = vec![0; word_count];
    for (item, &is_item_allowed) in is_allowed.iter().enumerate() {
        bitset::assign(&mut allowed_mask, item, is_item_allowed);
    }
    allowed_mask
}

/// Overwrites `eligible_mask` with the unrated items that `profile` may get.
fn fill_eligible_mask(
    eligible_mask: &mut [u64],
    allowed_mask: &[u64],
    profile: &SparseVector,
    query: &Query,
    top_k: &TopK,
) {
    if let Some(candidates) = top_k.candidates {
        eligible_mask.fill(0);
        for &item in candidates {
            let is_item_allowed = query.is_allowed.is_none_or(|is_allowed| is_allowed[item as usize]);
            bitset::assign(eligible_mask, item as usize, is_item_allowed);
        }
    } else {
        eligible_mask.copy_from_slice(allowed_mask);
    }
    for &excluded_item in top_k.exclusions {
        bitset::assign(eligible_mask, excluded_item as usize, false);
    }
    for &rated_item in &profile.indices {
        bitset::assign(eligible_mask, rated_item as usize, false);
    }
}

impl Recommender for Raps {
    fn ratings(&self) -> &SparseMatrix {
        &self.ratings
    }

    fn recommend(&self, job: &Job, profiles: &[&SparseVector], query: &Query) -> Result<RankedLists> {
        query.validate(profiles, self.item_count())?;
        let allowed_mask = build_allowed_mask(query, self.word_count);
        let merge_count = profiles.iter().map(|profile| profile.len() + MERGES_PER_SELECTION).sum();
        let schedule =
            BlockSchedule { block_size: job.chunk_size(profiles.len()), cost: self.estimate_merge_cost(merge_count) };
        let make_scratch = || Ok((VoteScratch::new(self.word_count)?, allowed_mask.clone()));
        let unrated =
            rank_in_blocks(job, profiles, query, schedule, make_scratch, |(scratch, eligible_mask), block, top_ks| {
                for (profile, top_k) in block.iter().zip(top_ks) {
                    job.check_cancelled()?;
                    fill_eligible_mask(eligible_mask, &allowed_mask, profile, query, top_k);
                    vectorized!(job.simd_level, {
                        self.count_votes(profile, scratch);
                        scratch.counter.select_top_k(eligible_mask, top_k)
                    })?;
                }
                Ok(())
            })?;
        if query.include_seen { self.add_rated_items(job, profiles, query, unrated) } else { Ok(unrated) }
    }

    /// Is fastest if each user's pairs are adjacent.
    fn compute_scores(&self, job: &Job, pairs: Pairs, _score_range: Option<Interval>) -> Result<Vec<f64>> {
        pairs.validate(self.ratings.rows.len(), self.item_count())?;
        let cost = self.estimate_merge_cost(MERGES_PER_PAIR * pairs.len());
        let rated_pairs = pairs.iter().filter(|&(user, item)| self.ratings.rows[user].get(item).is_some());
        let held_out_counter = HeldOutCounter::new(job, self, rated_pairs)?;
        let make_scratch = || VoteScratch::new(self.word_count);
        score_pairs_by_user(job, pairs, cost, make_scratch, |scratch, user, items, scores| {
            let profile = &self.ratings.rows[user];
            vectorized!(job.simd_level, self.count_votes(profile, scratch));
            for (score, &item) in scores.iter_mut().zip(items) {
                job.check_cancelled()?;
                let mut vote_count = scratch.counter.get_count(item as usize);
                if let Some(rating) = profile.get(item as usize) {
                    vote_count = held_out_counter.count_votes(job, user, item as usize, rating, vote_count);
                }
                *score = f64::from(vote_count);
            }
            Ok(())
        })
    }

    fn explain(&self, job: &Job, query: &ExplainQuery) -> Result<Vec<Vec<Contribution>>> {
        let make_scratch = || Ok(());
        explain_pairs(job, &self.ratings, self.profiles(), query, make_scratch, |(), co_raters, profile, item| {
            Ok(self.list_votes(co_raters, profile, item))
        })
    }

    fn update(&mut self, _job: &Job, changes: &RatingChanges) -> Result<bool> {
        apply_changes(self, changes)
    }
}
