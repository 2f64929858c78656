//! The entry points of a fitted Slope One model.

use super::model::SlopeOne;
use super::predict::RowCache;
use super::rank_on_demand::rank_on_demand;
use super::rank_stored::rank_stored;
use super::update::apply_changes;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::recommend::explain::{Contribution, ExplainQuery, explain_pairs};
use crate::recommend::query::Query;
use crate::recommend::recommender::Recommender;
use crate::recommend::top_k::{RankedLists, merge_rated_items};
use crate::recommend::types::{Interval, Pairs, RatingChanges};
use crate::runtime::job::Job;

impl Recommender for SlopeOne {
    fn ratings(&self) -> &SparseMatrix {
        &self.ratings
    }

    /// Also fails if a rating in `profiles` is outside the scale by more than twice its width.
    fn recommend(&self, job: &Job, profiles: &[&SparseVector], query: &Query) -> Result<RankedLists> {
        query.validate(profiles, self.item_count())?;
        for profile in profiles {
            for &rating in &profile.values {
                self.fixed_point.ensure_rankable(rating)?;
            }
        }
        let rank_unrated = if self.has_tables() { rank_stored } else { rank_on_demand };
        let unrated = rank_unrated(job, self, profiles, query)?;
        if !query.include_seen {
            return Ok(unrated);
        }
        let unclipped_range = self.resolve_score_range(query.score_range);
        let make_cache = || Ok(RowCache::EMPTY);
        merge_rated_items(job, profiles, query, unrated, make_cache, |cache, profile, user, top_k| {
            for (item, _) in profile.iter() {
                job.check_cancelled()?;
                if top_k.is_eligible(query, item) {
                    let prediction = self.predict_rated_item(cache, profile, item, user.is_some())?;
                    if unclipped_range.contains(prediction) {
                        top_k.insert(item, prediction)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Returns unclipped predictions. A pair that has a rating is predicted as if it had none.
    fn compute_scores(&self, job: &Job, pairs: Pairs, score_range: Option<Interval>) -> Result<Vec<f64>> {
        self.predict_pairs(job, pairs, self.resolve_score_range(score_range))
    }

    fn explain(&self, job: &Job, query: &ExplainQuery) -> Result<Vec<Vec<Contribution>>> {
        let make_cache = || Ok(RowCache::EMPTY);
        explain_pairs(job, &self.ratings, self.profiles(), query, make_cache, |cache, co_raters, profile, item| {
            self.list_terms(cache, co_raters, profile, item)
        })
    }

    fn update(&mut self, _job: &Job, changes: &RatingChanges) -> Result<bool> {
        apply_changes(self, changes)
    }
}
