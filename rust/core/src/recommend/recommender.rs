//! The interface of a fitted model.

use super::explain::{Contribution, ExplainQuery};
use super::query::Query;
use super::top_k::RankedLists;
use super::types::{Interval, Pairs, RatingChanges};
use super::weighted_raps::Votes;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::runtime::job::Job;

/// A fitted recommender.
///
/// A method that takes a job fails if an index is out of range, if the lengths of its arrays do not match, or if the
/// job is cancelled or exceeds its memory budget.
pub trait Recommender: Send + Sync {
    /// Returns the training ratings, as users × items.
    fn ratings(&self) -> &SparseMatrix;

    /// Returns, for each user, the input values from which the model computes that user's scores.
    fn profiles(&self) -> &[SparseVector] {
        &self.ratings().rows
    }

    /// Returns the learnt weights, if the model has any.
    fn votes(&self) -> Option<&Votes> {
        None
    }

    /// Ranks the best items for each profile: unrated ones, unless [`Query::include_seen`].
    fn recommend(&self, job: &Job, profiles: &[&SparseVector], query: &Query) -> Result<RankedLists>;

    /// Returns the sum of each pair's terms. A predicted rating is NaN if it has none, or is outside `score_range`.
    fn compute_scores(&self, job: &Job, pairs: Pairs, score_range: Option<Interval>) -> Result<Vec<f64>>;

    /// Returns the terms that add up to each pair's score.
    fn explain(&self, job: &Job, query: &ExplainQuery) -> Result<Vec<Vec<Contribution>>>;

    /// Applies the changes in place. If they need a new fit, changes nothing and returns `false`.
    fn update(&mut self, job: &Job, changes: &RatingChanges) -> Result<bool>;
}
