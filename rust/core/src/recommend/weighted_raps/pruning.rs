//! Building an item × item matrix of which each row keeps only its largest entries.

use super::accumulator::Accumulator;
use super::matrix::{ENTRY_BYTES, WeightMatrix};
use super::sort_key::SortKey;
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;

/// Rows differ in cost by orders of magnitude, so a task has few.
const MAX_ROWS_PER_TASK: usize = 64;
/// An entry is stored in its task's growing part, and then in the whole matrix.
const ENTRY_COPY_COUNT: usize = 3;
/// A row's buffer is truncated when it has this multiple of its limit.
const BUFFER_FACTOR: usize = 3;

/// Which entries a row keeps: those with the largest |value| × column weight, with ties to the lower column.
///
/// The diagonal and zeros are never kept.
#[derive(Clone, Copy)]
pub struct Pruning<'a> {
    /// The maximum number of entries in each row. A row whose limit is 0 is not computed.
    pub row_limits: &'a [u32],
    pub column_weights: &'a [f32],
}

impl Pruning<'_> {
    pub(super) fn validate(self, item_count: usize) -> Result<()> {
        ensure_length("row_limits", self.row_limits.len(), item_count)?;
        ensure_length("column_weights", self.column_weights.len(), item_count)
    }
}

/// The largest entries of one row so far.
pub(super) struct RowSelector<'a> {
    pruning: Pruning<'a>,
    row_index: usize,
    limit: usize,
    /// `(sort key, value)`. The lowest key is the best.
    buffer: Vec<(SortKey, f32)>,
    /// The priority of the worst entry that survived the last truncation.
    min_priority: f32,
    selected: Vec<(u32, f32)>,
}

impl<'a> RowSelector<'a> {
    pub fn new(pruning: Pruning<'a>) -> Self {
        RowSelector { pruning, row_index: 0, limit: 0, buffer: Vec::new(), min_priority: 0.0, selected: Vec::new() }
    }

    /// Returns false if the row is not to be computed.
    pub fn start_row(&mut self, row_index: usize) -> bool {
        self.row_index = row_index;
        self.limit = self.pruning.row_limits[row_index] as usize;
        self.min_priority = f32::MIN_POSITIVE;
        self.buffer.clear();
        self.limit > 0
    }

    #[inline(always)]
    pub fn insert(&mut self, column: usize, value: f32) {
        let priority = value.abs() * self.pruning.column_weights[column];
        if priority >= self.min_priority && column != self.row_index {
            self.buffer.push((SortKey::new(priority, column as u32), value));
            if self.buffer.len() == self.limit.saturating_mul(BUFFER_FACTOR) {
                self.truncate_to_limit();
            }
        }
    }

    fn truncate_to_limit(&mut self) {
        if self.buffer.len() > self.limit {
            let (_, &mut (last_key, _), _) = self.buffer.select_nth_unstable_by_key(self.limit - 1, |entry| entry.0);
            self.min_priority = last_key.priority();
            self.buffer.truncate(self.limit);
        }
    }

    /// Appends the row to `matrix`.
    pub fn finish_row(&mut self, job: &Job, matrix: &mut WeightMatrix) -> Result<()> {
        self.truncate_to_limit();
        self.selected.clear();
        self.selected.extend(self.buffer.iter().map(|&(key, value)| (key.column(), value)));
        self.selected.sort_unstable_by_key(|entry| entry.0);
        job.reserve(ENTRY_COPY_COUNT * ENTRY_BYTES * self.selected.len())?;
        matrix.push_row(&self.selected)
    }
}

/// Returns the pruned matrix of which `sum_row(row_index, accumulator)` computes a row. Its sums must be positive.
pub(super) fn build_pruned_matrix(
    job: &Job,
    pruning: Pruning,
    cost: usize,
    sum_row: impl Fn(usize, &mut Accumulator) -> Result<()> + Sync,
) -> Result<WeightMatrix> {
    let item_count = pruning.row_limits.len();
    let task_size = job.chunk_size(item_count).min(MAX_ROWS_PER_TASK);
    let make_scratch = || Ok((Accumulator::new(item_count)?, RowSelector::new(pruning)));
    let parts = job.map_with((0..item_count).step_by(task_size), cost, make_scratch, |scratch, first_row| {
        let (accumulator, selector) = scratch;
        let mut part = WeightMatrix::with_capacity(0)?;
        for row_index in first_row..item_count.min(first_row + task_size) {
            if selector.start_row(row_index) {
                sum_row(row_index, accumulator)?;
                accumulator.drain(|column, sum| {
                    selector.insert(column, sum);
                    Ok(0.0)
                })?;
            }
            selector.finish_row(job, &mut part)?;
        }
        Ok(part)
    })?;
    WeightMatrix::concatenate(parts)
}
