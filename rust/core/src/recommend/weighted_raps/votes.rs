//! The learnt weights, and the scores that they give one profile.

use super::accumulator::Accumulator;
use super::matrix::{WeightMatrix, WeightMatrixView};
use crate::collections::sparse_matrix::SparseVector;
use crate::error::Result;
use crate::recommend::query::Query;
use crate::recommend::top_k::TopK;
use crate::runtime::job::Job;

/// The finished weights. Row i of a matrix holds the votes of item i.
#[derive(Clone)]
pub struct Votes {
    /// Each is multiplied by a rating's long-term input.
    pub long_term: Vec<WeightMatrix>,
    /// Each is multiplied by a rating's short-term input.
    pub short_term: Vec<WeightMatrix>,
    /// Each item's vote for itself, which is multiplied by the cube of the long-term input.
    pub repeat_weights: Vec<f32>,
}

/// Returns the long-term and the short-term input, which a profile stores as the two halves of one value.
#[inline(always)]
pub(super) fn unpack_inputs(value: f64) -> [f32; 2] {
    bytemuck::cast(value)
}

impl Votes {
    /// Validates the shapes and copies the matrices.
    pub fn from_views(
        job: &Job,
        long_term: &[WeightMatrixView],
        short_term: &[WeightMatrixView],
        repeat_weights: &[f32],
    ) -> Result<Self> {
        let item_count = repeat_weights.len();
        let copy = |matrix: &WeightMatrixView| {
            matrix.ensure_shape("an axis of the votes", item_count, item_count)?;
            matrix.try_to_owned(job)
        };
        Ok(Votes {
            long_term: long_term.iter().map(copy).collect::<Result<_>>()?,
            short_term: short_term.iter().map(copy).collect::<Result<_>>()?,
            repeat_weights: repeat_weights.to_vec(),
        })
    }

    pub(super) fn item_count(&self) -> usize {
        self.repeat_weights.len()
    }

    /// Yields each matrix with the index of its input in the result of [`unpack_inputs`].
    #[inline(always)]
    pub(super) fn iter_matrices(&self) -> impl Iterator<Item = (&WeightMatrix, usize)> {
        let long_term = self.long_term.iter().map(|matrix| (matrix, 0));
        let short_term = self.short_term.iter().map(|matrix| (matrix, 1));
        long_term.chain(short_term)
    }

    /// Yields each matrix with the nonzero input that `value` has for it.
    #[inline(always)]
    fn iter_layers(&self, value: f64) -> impl Iterator<Item = (&WeightMatrix, f32)> {
        let [long_term_input, short_term_input] = unpack_inputs(value);
        let long_term = self.long_term.iter().map(move |matrix| (matrix, long_term_input));
        let short_term = self.short_term.iter().map(move |matrix| (matrix, short_term_input));
        long_term.chain(short_term).filter(|&(_, input)| input != 0.0)
    }

    #[inline(always)]
    pub(super) fn compute_repeat_vote(&self, item: usize, value: f64) -> f32 {
        let [input, _] = unpack_inputs(value);
        self.repeat_weights[item] * (input * input * input)
    }

    /// Adds the scores of all items to `scores`.
    #[inline(always)]
    pub(super) fn add_scores(&self, job: &Job, profile: &SparseVector, scores: &mut Accumulator) -> Result<()> {
        let mut next_entries = profile.iter().skip(1);
        for (rated_item, value) in profile.iter() {
            job.check_cancelled()?;
            // The rows are far apart, and between two requests they leave the cache.
            if let Some((next_item, next_value)) = next_entries.next() {
                self.iter_layers(next_value).for_each(|(matrix, _)| matrix.row(next_item).prefetch());
            }
            for (matrix, input) in self.iter_layers(value) {
                scores.add_row(matrix.row(rated_item), input);
            }
            scores.add(rated_item, self.compute_repeat_vote(rated_item, value));
        }
        Ok(())
    }

    /// Returns the score that [`Self::add_scores`] gives to `item`, with the additions in the same order.
    pub(super) fn compute_score(&self, profile: &SparseVector, item: usize) -> f32 {
        let mut score = 0.0;
        for (rated_item, value) in profile.iter() {
            self.for_each_vote(rated_item, value, item, |vote| score += vote);
        }
        score
    }

    #[inline(always)]
    fn for_each_vote(&self, rated_item: usize, value: f64, item: usize, mut visit: impl FnMut(f32)) {
        for (matrix, input) in self.iter_layers(value) {
            visit(input * matrix.row(rated_item).get(item));
        }
        if rated_item == item {
            visit(self.compute_repeat_vote(item, value));
        }
    }

    /// Yields `(rated item, contribution)` for the nonzero terms of the score of `item`.
    pub(super) fn iter_terms(&self, profile: &SparseVector, item: usize) -> impl Iterator<Item = (usize, f64)> {
        profile.iter().filter_map(move |(rated_item, value)| {
            let mut contribution = 0.0;
            self.for_each_vote(rated_item, value, item, |vote| contribution += f64::from(vote));
            (contribution != 0.0).then_some((rated_item, contribution))
        })
    }

    #[inline(always)]
    pub(super) fn rank_items(
        &self,
        job: &Job,
        profile: &SparseVector,
        query: &Query,
        scores: &mut Accumulator,
        top_k: &mut TopK,
    ) -> Result<()> {
        self.add_scores(job, profile, scores)?;
        if !query.include_seen {
            for &rated_item in &profile.indices {
                scores.remove(rated_item as usize);
            }
        }
        let candidates = top_k.candidates;
        let mut insert = |item: usize, score: f32| {
            if top_k.exceeds_cutoff(item, score.into()) && top_k.is_eligible(query, item) {
                top_k.insert(item, score.into())?;
            }
            Ok(top_k.min_score() as f32)
        };
        let Some(candidates) = candidates else { return scores.drain(insert) };
        for item in candidates.iter().map(|&item| item as usize).filter(|&item| scores.get(item) > 0.0) {
            insert(item, scores.get(item))?;
        }
        scores.clear();
        Ok(())
    }
}
