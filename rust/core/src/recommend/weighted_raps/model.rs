//! Ranking, scoring and explaining with weighted RAPS.

use super::accumulator::Accumulator;
use super::rerank::{Request, try_score_requests};
use super::votes::Votes;
use crate::collections::csr::CsrView;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::{Result, ensure_length};
use crate::recommend::explain::{Contribution, ExplainQuery, explain_pairs};
use crate::recommend::query::Query;
use crate::recommend::recommender::Recommender;
use crate::recommend::score_pairs::score_pairs_by_user;
use crate::recommend::top_k::{BlockSchedule, RankedLists, rank_in_blocks};
use crate::recommend::types::{Interval, Pairs, RatingChanges};
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;

/// The estimated steps for the votes of one rated item.
const ROW_COST: usize = 256;
/// The estimated steps to consider one scored candidate for a list.
const CANDIDATE_COST: usize = 16;
/// For up to this many items, a binary search in each row is faster than summing the rows.
const MAX_SEARCHED_ITEMS: usize = 4;
/// An index and a value.
const PROFILE_ENTRY_BYTES: usize = 12;

/// A fitted weighted RAPS model. See [`fit_weighted_raps`].
pub struct WeightedRaps {
    ratings: SparseMatrix,
    /// By user, the packed inputs of each rating.
    inputs: Vec<SparseVector>,
    votes: Votes,
}

/// Returns the model that scores with `votes`.
///
/// `rows` and `values` are the ratings (users × items). `inputs` is aligned with them, and each holds two `f32`: the
/// long-term and the short-term input. Fails if the lengths of the arrays do not match.
pub fn fit_weighted_raps(
    job: &Job,
    rows: CsrView,
    values: &[f64],
    inputs: &[f64],
    votes: Votes,
) -> Result<WeightedRaps> {
    ensure_length("repeat_weights", votes.item_count(), rows.column_count())?;
    job.reserve(PROFILE_ENTRY_BYTES * inputs.len())?;
    Ok(WeightedRaps {
        ratings: SparseMatrix::new(job, rows, values)?,
        inputs: SparseVector::from_csr_rows(rows, inputs)?,
        votes,
    })
}

/// Ranks each profile's `candidates` by their `scores`, which are aligned with the indices of `candidates`.
fn rank_candidates(
    job: &Job,
    profiles: &[&SparseVector],
    query: &Query,
    candidates: CsrView,
    scores: &[f32],
) -> Result<RankedLists> {
    let schedule = BlockSchedule { block_size: job.chunk_size(profiles.len()), cost: CANDIDATE_COST * scores.len() };
    let make_scratch = || Ok(());
    rank_in_blocks(job, profiles, query, schedule, make_scratch, |(), block, top_ks| {
        for (profile, top_k) in block.iter().zip(top_ks) {
            let range = candidates.row_range(top_k.profile_index);
            for (&item, &score) in candidates.indices()[range.clone()].iter().zip(&scores[range]) {
                let item = item as usize;
                let is_ranked = score > 0.0
                    && top_k.exceeds_cutoff(item, score.into())
                    && top_k.is_eligible(query, item)
                    && (query.include_seen || profile.get(item).is_none());
                if is_ranked {
                    top_k.insert(item, score.into())?;
                }
            }
        }
        Ok(())
    })
}

impl Recommender for WeightedRaps {
    fn ratings(&self) -> &SparseMatrix {
        &self.ratings
    }

    fn profiles(&self) -> &[SparseVector] {
        &self.inputs
    }

    fn votes(&self) -> Option<&Votes> {
        Some(&self.votes)
    }

    fn recommend(&self, job: &Job, profiles: &[&SparseVector], query: &Query) -> Result<RankedLists> {
        let item_count = self.votes.item_count();
        query.validate(profiles, item_count)?;
        if let Some(candidates) = query.candidates {
            let requests: Vec<_> =
                profiles.iter().zip(candidates.rows()).map(|(&profile, items)| Request { profile, items }).collect();
            if let Some(scores) = try_score_requests(job, &self.votes, &requests)? {
                return rank_candidates(job, profiles, query, candidates, &scores);
            }
        }
        let cost = profiles.iter().map(|profile| ROW_COST * (profile.len() + 1)).sum();
        let schedule = BlockSchedule { block_size: job.chunk_size(profiles.len()), cost };
        let make_scratch = || Accumulator::new(item_count);
        rank_in_blocks(job, profiles, query, schedule, make_scratch, |scores, block, top_ks| {
            for (profile, top_k) in block.iter().zip(top_ks) {
                vectorized!(job.simd_level, self.votes.rank_items(job, profile, query, scores, top_k))?;
            }
            Ok(())
        })
    }

    /// Returns the sum of each pair's votes, of any sign, whether or not the user has rated the item.
    fn compute_scores(&self, job: &Job, pairs: Pairs, _: Option<Interval>) -> Result<Vec<f64>> {
        let item_count = self.votes.item_count();
        pairs.validate(self.inputs.len(), item_count)?;
        job.reserve(size_of::<Request>() * pairs.iter_runs().count())?;
        let requests: Vec<_> =
            pairs.iter_runs().map(|(user, items)| Request { profile: &self.inputs[user], items }).collect();
        if let Some(scores) = try_score_requests(job, &self.votes, &requests)? {
            return Ok(scores.into_iter().map(f64::from).collect());
        }
        let make_scratch = || Accumulator::new(item_count);
        score_pairs_by_user(job, pairs, ROW_COST * pairs.len(), make_scratch, |sums, user, items, scores| {
            let profile = &self.inputs[user];
            let scored_items = scores.iter_mut().zip(items);
            if items.len() <= MAX_SEARCHED_ITEMS {
                scored_items
                    .for_each(|(score, &item)| *score = self.votes.compute_score(profile, item as usize).into());
            } else {
                self.votes.add_scores(job, profile, sums)?;
                scored_items.for_each(|(score, &item)| *score = sums.get(item as usize).into());
                sums.clear();
            }
            Ok(())
        })
    }

    fn explain(&self, job: &Job, query: &ExplainQuery) -> Result<Vec<Vec<Contribution>>> {
        let make_scratch = || Ok(());
        explain_pairs(job, &self.ratings, &self.inputs, query, make_scratch, |(), co_raters, profile, item| {
            let terms = self.votes.iter_terms(profile, item);
            Ok(terms.map(|(rated_item, term)| co_raters.describe_term(rated_item, 0, term, |_, _, _| true)).collect())
        })
    }

    /// Every weight depends on every rating.
    fn update(&mut self, _: &Job, _: &RatingChanges) -> Result<bool> {
        Ok(false)
    }
}
