//! How often, and how soon, users went from one item to another.

use super::accumulator::round_term;
use super::matrix::{ColumnIndex, WeightMatrix, WeightMatrixView};
use super::pruning::{Pruning, build_pruned_matrix};
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The estimated steps for each rating: a term for each neighbour in a typical window.
const RATING_COST: usize = 128;

/// Which pairs of one user's ratings count as a transition.
#[derive(Clone, Copy)]
pub struct TransitionWindow {
    /// The maximum difference between their ages.
    pub max_gap: f32,
    /// The weight of a transition to an earlier rating, where one to a later rating has 1.
    pub backward_weight: f32,
}

/// A rating in its user's timeline.
#[derive(Clone, Copy)]
struct Event {
    item: u32,
    value: f32,
    age: f32,
    /// The number of the user's ratings with this age, before this one in the timeline and in all.
    tie_offset: u32,
    tie_count: u32,
}

/// Returns, pruned, the sum over users of x(i) × x(j) × direction weight / gap.
///
/// `ages` is aligned with the entries of `matrix`, whose values must be positive. The gap is the difference of two
/// ages. Among n ratings of equal age it is (n + 1) / 3, their mean distance in a random order, with the mean of both
/// direction weights. `sum_bounds` is by row, for [`round_term`]. Fails if the shapes of the arguments do not match.
pub fn sum_transitions(
    job: &Job,
    matrix: WeightMatrixView,
    ages: &[f32],
    window: TransitionWindow,
    sum_bounds: &[f32],
    pruning: Pruning,
) -> Result<WeightMatrix> {
    ensure_length("ages", ages.len(), matrix.values.len())?;
    ensure_length("sum_bounds", sum_bounds.len(), matrix.structure.column_count())?;
    pruning.validate(matrix.structure.column_count())?;
    let (events, event_indices) = build_timelines(job, matrix, ages)?;
    let columns = ColumnIndex::new(job, matrix.structure)?;
    build_pruned_matrix(job, pruning, RATING_COST * events.len(), |item, accumulator| {
        for (user, position) in columns.iter_column(item) {
            job.check_cancelled()?;
            let index = event_indices[position] as usize;
            let event = events[index];
            let timeline = matrix.structure.row_range(user);
            let tie_start = index - event.tie_offset as usize;
            let tie_end = tie_start + event.tie_count as usize;
            let get_gap = |other: &Event| (other.age - event.age).abs();
            let is_near = |other: &&Event| get_gap(other) <= window.max_gap;
            let mut add = |other: &Event, weight: f32| {
                accumulator.add(other.item as usize, round_term(event.value * other.value * weight, sum_bounds[item]))
            };
            for later in events[timeline.start..tie_start].iter().rev().take_while(is_near) {
                add(later, 1.0 / get_gap(later));
            }
            for earlier in events[tie_end..timeline.end].iter().take_while(is_near) {
                add(earlier, window.backward_weight / get_gap(earlier));
            }
            let tie_gap = (event.tie_count as f32 + 1.0) / 3.0;
            if tie_gap <= window.max_gap {
                for tied in &events[tie_start..tie_end] {
                    add(tied, (1.0 + window.backward_weight) / 2.0 / tie_gap);
                }
            }
        }
        Ok(())
    })
}

/// Returns each user's ratings by ascending age, and for each entry of `matrix` the index of its event.
fn build_timelines(job: &Job, matrix: WeightMatrixView, ages: &[f32]) -> Result<(Vec<Event>, Vec<u32>)> {
    job.reserve((size_of::<Event>() + size_of::<u32>()) * ages.len())?;
    let mut events = memory::with_capacity(ages.len())?;
    let mut event_indices = memory::zeros(ages.len())?;
    let mut positions = Vec::new();
    for user in 0..matrix.structure.row_count() {
        job.check_cancelled()?;
        positions.clear();
        positions.extend(matrix.structure.row_range(user));
        positions.sort_unstable_by(|&a, &b| ages[a].total_cmp(&ages[b]));
        for tie in positions.chunk_by(|&a, &b| ages[a] == ages[b]) {
            for (&position, tie_offset) in tie.iter().zip(0..) {
                event_indices[position] = events.len() as u32;
                let item = matrix.structure.indices()[position];
                let tie_count = tie.len() as u32;
                events.push(Event { item, value: matrix.values[position], age: ages[position], tie_offset, tie_count });
            }
        }
    }
    Ok((events, event_indices))
}
