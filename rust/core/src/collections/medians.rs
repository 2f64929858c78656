//! The median of each group of values.

use crate::collections::csr::{compute_prefix_sums, count_occurrences};
use crate::error::{Result, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Each thread's part of the input has a cursor for each group, which is negligible at this many values for each.
const MIN_PART_ENTRIES_PER_GROUP: usize = 4;
/// The scheduling costs of grouping the values and of selecting among them, for each one.
const GROUP_COST: usize = 4;
const SELECT_COST: usize = 8;

/// Returns the median of each group's values that are not NaN, or NaN for a group without any.
///
/// ```
/// use fastfca_core::collections::medians::compute_group_medians;
///
/// let medians = compute_group_medians(&Default::default(), &[0, 1, 0, 1], &[1.0, f64::NAN, 2.0, 7.0], 2)?;
/// assert_eq!(medians, [1.5, 7.0]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
///
/// # Errors
///
/// Fails unless both arrays have the same length, and each group index is below `group_count`.
pub fn compute_group_medians(job: &Job, group_indices: &[u32], values: &[f64], group_count: usize) -> Result<Vec<f64>> {
    ensure_length("values", values.len(), group_indices.len())?;
    ensure_indices("group_indices", group_indices, group_count)?;
    let part_size = values.len().div_ceil(job.thread_count()).max(MIN_PART_ENTRIES_PER_GROUP * group_count).max(1);
    let inputs = group_indices.chunks(part_size).zip(values.chunks(part_size));
    let parts = job.map(inputs, GROUP_COST * values.len(), |(group_indices, values)| {
        GroupedValues::new(group_indices, values, group_count)
    })?;

    let mut medians = memory::zeros(group_count)?;
    let chunk_size = job.chunk_size(group_count);
    let tasks = medians.chunks_mut(chunk_size).zip((0..group_count).step_by(chunk_size));
    let make_scratch = || Ok(Vec::new());
    job.map_with(tasks, SELECT_COST * values.len(), make_scratch, |group_values, (medians, first_group)| {
        for (median, group_index) in medians.iter_mut().zip(first_group..) {
            group_values.clear();
            for part in &parts {
                let part_values = part.group(group_index);
                group_values.try_reserve(part_values.len())?;
                group_values.extend(part_values.iter().filter(|value| !value.is_nan()));
            }
            *median = select_median(group_values);
        }
        Ok(())
    })?;
    Ok(medians)
}

/// Values in the order of their groups, after a counting sort.
struct GroupedValues {
    values: Vec<f64>,
    group_starts: Vec<usize>,
}

impl GroupedValues {
    fn new(group_indices: &[u32], values: &[f64], group_count: usize) -> Result<Self> {
        // Each cursor moves from the end of its group to the start. The additional group stays at the end of all.
        let group_sizes = count_occurrences(group_indices, group_count + 1)?;
        let mut cursors = compute_prefix_sums(group_sizes.iter().map(|&size| size as usize));
        let mut grouped_values = memory::zeros(values.len())?;
        for (&group_index, &value) in group_indices.iter().zip(values) {
            let cursor = &mut cursors[group_index as usize];
            *cursor -= 1;
            grouped_values[*cursor] = value;
        }
        Ok(GroupedValues { values: grouped_values, group_starts: cursors })
    }

    fn group(&self, group_index: usize) -> &[f64] {
        &self.values[self.group_starts[group_index]..self.group_starts[group_index + 1]]
    }
}

fn select_median(values: &mut [f64]) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let is_odd = values.len() % 2 == 1;
    let (lower_values, &mut upper_median, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if is_odd {
        return upper_median;
    }
    let lower_median = lower_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    lower_median.midpoint(upper_median)
}
