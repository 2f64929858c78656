//! The terms of a score, each with statistics of the users who support it.
//!
//! To explain the score of a *scored item* for a *target user*, a model lists a term for each item that the target
//! rated. A term's *co-raters* are the other users who rated both that item and the scored item.

use super::co_raters::CoRaterCounts;
use super::term_statistics::{SupportPredicate, TermAccumulator};
use super::types::{Interval, Pairs, ensure_profile_items};
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::runtime::job::Job;

/// The bytes charged for each term: up to twice its size in a growing `Vec`, and once more in the result arrays.
const TERM_BYTES: usize = 3 * size_of::<Contribution>();
/// The estimated steps for each term, which scans the raters of one item.
const TERM_COST: usize = 256;

/// The scores to explain.
pub struct ExplainQuery<'a> {
    pub pairs: Pairs<'a>,
    /// The profiles of new users, to which the users of `pairs` then refer. `None` if they are the model's own users.
    pub new_profiles: Option<&'a [SparseVector]>,
    /// The ratings that count as liked in [`Contribution::like_counts`].
    pub like: Interval,
}

/// One rated item's term in a score.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Contribution {
    pub rated_item: u32,
    /// The target user's rating of `rated_item`, or NaN for a new user.
    pub rating: f64,
    /// What the term adds to the score.
    pub contribution: f64,
    /// The number of co-raters who support the term.
    pub support: u32,
    /// The minimum of their ratings of the scored item.
    pub low_rating: f64,
    /// The maximum of their ratings of the scored item.
    pub high_rating: f64,
    /// The counts of all co-raters, supporters or not. `rated_item` is the first item.
    pub like_counts: CoRaterCounts,
}

/// Describes the terms of one pair by their co-raters.
pub(super) struct CoRaters<'a> {
    ratings: &'a SparseMatrix,
    /// `None` for a new user.
    target_user: Option<usize>,
    accumulator: TermAccumulator<'a>,
}

impl<'a> CoRaters<'a> {
    fn new(ratings: &'a SparseMatrix, like: Interval) -> Result<Self> {
        Ok(CoRaters { ratings, target_user: None, accumulator: TermAccumulator::new(ratings, like)? })
    }

    /// Returns whether the target's ratings are among those that the model was fitted on.
    pub fn is_target_known(&self) -> bool {
        self.target_user.is_some()
    }

    /// Describes the term of `rated_item`, which is supported by the co-raters for whom `is_supporter` is true.
    ///
    /// For one scored item, `is_supporter` may differ between terms only if `polarity` does. `polarity` is 0 in every
    /// model but bi-polar Slope One.
    pub fn describe_term(
        &mut self,
        rated_item: usize,
        polarity: usize,
        contribution: f64,
        is_supporter: impl SupportPredicate,
    ) -> Contribution {
        let rating = self.target_user.and_then(|user| self.ratings.rows[user].get(rated_item));
        let excluded_rater = self.target_user.zip(rating);
        let statistics = self.accumulator.compute_statistics(rated_item, polarity, excluded_rater, &is_supporter);
        Contribution {
            rated_item: rated_item as u32,
            rating: rating.unwrap_or(f64::NAN),
            contribution,
            support: statistics.support,
            low_rating: statistics.low_rating(),
            high_rating: statistics.high_rating(),
            like_counts: statistics.like_counts,
        }
    }
}

/// Returns `list_terms(scratch, co_raters, profile, item)` for each pair, in the order of the query.
///
/// The pairs are processed by item, so that those with the same item share the cached statistics.
pub(super) fn explain_pairs<S>(
    job: &Job,
    ratings: &SparseMatrix,
    known_profiles: &[SparseVector],
    query: &ExplainQuery,
    make_scratch: impl Fn() -> Result<S> + Sync,
    list_terms: impl Fn(&mut S, &mut CoRaters, &SparseVector, usize) -> Result<Vec<Contribution>> + Sync,
) -> Result<Vec<Vec<Contribution>>> {
    let pairs = query.pairs;
    let profiles = query.new_profiles.unwrap_or(known_profiles);
    pairs.validate(profiles.len(), ratings.columns.len())?;
    ensure_profile_items(query.new_profiles.unwrap_or_default(), ratings.columns.len())?;
    let max_term_count: usize = pairs.iter().map(|(user, _)| profiles[user].len()).sum();
    job.reserve(TERM_BYTES * max_term_count)?;

    let mut pair_order: Vec<usize> = (0..pairs.len()).collect();
    pair_order.sort_by_key(|&pair_index| pairs.items[pair_index]);
    let tasks = pair_order.chunks(job.chunk_size(pairs.len()));
    let make_state = || Ok((make_scratch()?, CoRaters::new(ratings, query.like)?));
    let terms_by_task = job.map_with(tasks, TERM_COST * max_term_count, make_state, |(scratch, co_raters), task| {
        let mut task_terms = Vec::new();
        for &pair_index in task {
            job.check_cancelled()?;
            let user = pairs.users[pair_index] as usize;
            let item = pairs.items[pair_index] as usize;
            co_raters.target_user = query.new_profiles.is_none().then_some(user);
            co_raters.accumulator.set_scored_item(item);
            task_terms.push(list_terms(scratch, co_raters, &profiles[user], item)?);
        }
        Ok(task_terms)
    })?;

    let mut terms_by_pair = vec![Vec::new(); pairs.len()];
    for (&pair_index, terms) in pair_order.iter().zip(terms_by_task.into_iter().flatten()) {
        terms_by_pair[pair_index] = terms;
    }
    Ok(terms_by_pair)
}
