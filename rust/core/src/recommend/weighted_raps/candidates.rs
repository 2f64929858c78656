//! The scores from which the settings are chosen: those of each kind of vote, for the plausible items of some users.

use super::matrix::WeightMatrixView;
use super::sort_key::SortKey;
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The number of alternative input weights. They fill one vector register, so they cost no more than one does.
const VARIANT_COUNT: usize = 4;
/// The estimated steps for the votes of one rated item.
const ROW_COST: usize = 256;

type Variants = [f32; VARIANT_COUNT];

/// The result of [`score_candidates`].
pub struct CandidateScores {
    /// Users × candidates, flattened, best first. A short row is padded with -1.
    pub items: Vec<i32>,
    /// Users × candidates × layers × variants, flattened.
    pub scores: Vec<f32>,
}

/// Selects each user's best unrated items, and returns their scores under each layer and variant of the input.
///
/// Each layer is an item × item matrix and, for each entry of `histories`, 4 variants of its input weight. An item's
/// priority is its column weight times the sum over the layers of its first variant's score, as a fraction of that
/// layer's highest. Ties go to the lower item. Fails if the shapes of the arguments do not match.
pub fn score_candidates(
    job: &Job,
    histories: CsrView,
    layers: &[(WeightMatrixView, &[f32])],
    column_weights: &[f32],
    candidate_count: usize,
) -> Result<CandidateScores> {
    let item_count = histories.column_count();
    ensure_length("column_weights", column_weights.len(), item_count)?;
    for (weights, inputs) in layers {
        weights.ensure_shape("an axis of a layer", item_count, item_count)?;
        ensure_length("inputs", inputs.len(), VARIANT_COUNT * histories.indices().len())?;
    }
    let slot_count = histories.row_count().saturating_mul(candidate_count);
    let scores_per_slot = VARIANT_COUNT * layers.len();
    job.reserve(slot_count.saturating_mul(size_of::<f32>() * (scores_per_slot + 1)))?;
    job.check_available(job.thread_count() * size_of::<f32>() * scores_per_slot * item_count)?;
    let mut items = memory::zeros(slot_count)?;
    items.fill(-1);
    let mut scores: Vec<f32> = memory::zeros(slot_count * scores_per_slot)?;
    let score_rows = scores.chunks_mut((candidate_count * scores_per_slot).max(1));
    let tasks = items.chunks_mut(candidate_count.max(1)).zip(score_rows).enumerate();
    let make_scratch = || LayerSums::new(item_count, layers.len());
    let cost = ROW_COST * histories.indices().len();
    job.map_with(tasks, cost, make_scratch, |sums, (user, (user_items, user_scores))| {
        sums.add_history(job, histories, user, layers)?;
        let slots = user_items.iter_mut().zip(user_scores.chunks_mut(scores_per_slot));
        for ((item_slot, score_slot), item) in slots.zip(sums.select_items(column_weights, candidate_count)) {
            *item_slot = item as i32;
            score_slot.copy_from_slice(sums.get_scores(item).as_flattened());
        }
        sums.clear();
        Ok(())
    })?;
    Ok(CandidateScores { items, scores })
}

/// One user's scores.
struct LayerSums {
    layer_count: usize,
    /// Items × layers.
    sums: Vec<Variants>,
    /// By item.
    is_touched: Vec<bool>,
    /// The items with a vote. The last element is scratch, so that appending needs no branch.
    touched_items: Vec<u32>,
    touched_count: usize,
}

impl LayerSums {
    fn new(item_count: usize, layer_count: usize) -> Result<Self> {
        Ok(LayerSums {
            layer_count,
            sums: memory::allocate_lazy_zeros(item_count * layer_count)?,
            is_touched: memory::allocate_lazy_zeros(item_count)?,
            touched_items: memory::allocate_lazy_zeros(item_count + 1)?,
            touched_count: 0,
        })
    }

    fn get_scores(&self, item: usize) -> &[Variants] {
        &self.sums[item * self.layer_count..][..self.layer_count]
    }

    fn add_history(
        &mut self,
        job: &Job,
        histories: CsrView,
        user: usize,
        layers: &[(WeightMatrixView, &[f32])],
    ) -> Result<()> {
        let LayerSums { layer_count, sums, is_touched, touched_items, touched_count } = self;
        // These are local copies, so that they stay in registers.
        let layer_count = *layer_count;
        let mut count = 0;
        for (layer_index, (weights, inputs)) in layers.iter().enumerate() {
            let inputs = &inputs.as_chunks::<VARIANT_COUNT>().0[histories.row_range(user)];
            for (&rated_item, &input) in histories.row(user).iter().zip(inputs) {
                job.check_cancelled()?;
                for (item, weight) in weights.row(rated_item as usize).iter() {
                    let item_sums = &mut sums[item * layer_count + layer_index];
                    *item_sums = std::array::from_fn(|variant| item_sums[variant] + weight * input[variant]);
                    // A branch-free append: the item is always written, and the count grows only if the item is new.
                    touched_items[count] = item as u32;
                    count += usize::from(!is_touched[item]);
                    is_touched[item] = true;
                }
            }
        }
        *touched_count = count;
        for &rated_item in histories.row(user) {
            sums[rated_item as usize * layer_count..][..layer_count].fill([0.0; VARIANT_COUNT]);
        }
        Ok(())
    }

    /// Returns the `limit` items of highest positive priority, best first.
    fn select_items(&self, column_weights: &[f32], limit: usize) -> Vec<usize> {
        let touched_items = &self.touched_items[..self.touched_count];
        let mut max_scores = vec![f32::MIN_POSITIVE; self.layer_count];
        for &item in touched_items {
            for (max_score, scores) in max_scores.iter_mut().zip(self.get_scores(item as usize)) {
                *max_score = max_score.max(scores[0]);
            }
        }
        let mut keys = Vec::with_capacity(touched_items.len());
        for &item in touched_items {
            let mut priority = 0.0;
            for (scores, max_score) in self.get_scores(item as usize).iter().zip(&max_scores) {
                priority += scores[0] / max_score;
            }
            priority *= column_weights[item as usize];
            if priority > 0.0 {
                keys.push(SortKey::new(priority, item));
            }
        }
        if keys.len() > limit {
            keys.select_nth_unstable(limit);
            keys.truncate(limit);
        }
        keys.sort_unstable();
        keys.into_iter().map(|key| key.column() as usize).collect()
    }

    fn clear(&mut self) {
        for &item in &self.touched_items[..self.touched_count] {
            self.is_touched[item as usize] = false;
            self.sums[item as usize * self.layer_count..][..self.layer_count].fill([0.0; VARIANT_COUNT]);
        }
    }
}
