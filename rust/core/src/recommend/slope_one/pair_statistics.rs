//! The sums of rating differences that a model without users has in place of its ratings.

use super::difference_row::DifferenceRow;
use crate::error::{Result, ensure_length, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use bytemuck::Pod;

/// Each pair of items has a sum and a count for each polarity.
pub(super) const VALUES_PER_CELL: usize = 2;
/// A mean difference cannot exceed the width of the scale. The extra thousandth allows for rounding error.
const MAX_DEVIATION_WIDTHS: f64 = 1.001;
/// A task's cells are still in the cache when they are copied, after their validation.
const CELLS_PER_TASK: usize = 1 << 15;

/// A source of rows of differences, whatever the numeric type of its cells.
pub(super) trait PairStatistics: Send + Sync {
    /// Overwrites `row` with the differences between `item` and all other items.
    fn fill_row(&self, polarity: usize, item: usize, row: &mut DifferenceRow);
}

/// A packed lower triangle: for each item j, each i < j and each polarity, `[Σ(r(j) - r(i)), co-rater count]`.
pub(super) struct PackedTriangle<T> {
    cells: Vec<[T; VALUES_PER_CELL]>,
    item_count: usize,
    polarity_count: usize,
}

impl<T: Pod + Into<f64> + Send + Sync> PackedTriangle<T> {
    /// Copies `values`. Fails if their length is wrong, or if no ratings on a scale of `scale_width` can give them.
    pub fn new(job: &Job, values: &[T], item_count: usize, polarity_count: usize, scale_width: f64) -> Result<Self> {
        let pair_count = item_count.saturating_mul(item_count.saturating_sub(1)) / 2;
        ensure_length("statistics", values.len(), pair_count.saturating_mul(VALUES_PER_CELL * polarity_count))?;
        job.reserve(size_of_val(values))?;
        let (source_cells, _) = values.as_chunks::<VALUES_PER_CELL>();
        let mut cells = memory::zeros(source_cells.len())?;
        let tasks = source_cells.chunks(CELLS_PER_TASK).zip(cells.chunks_mut(CELLS_PER_TASK));
        job.map(tasks, source_cells.len(), |(source_cells, cells)| {
            vectorized!(job.simd_level, validate_cells(source_cells, MAX_DEVIATION_WIDTHS * scale_width))?;
            cells.copy_from_slice(source_cells);
            Ok(())
        })?;
        Ok(PackedTriangle { cells, item_count, polarity_count })
    }

    /// Returns `[sum, count]` for the items `j` > `i`.
    #[inline(always)]
    fn get_cell(&self, j: usize, i: usize, polarity: usize) -> [f64; VALUES_PER_CELL] {
        let pair_index = j * (j - 1) / 2 + i;
        self.cells[pair_index * self.polarity_count + polarity].map(Into::into)
    }
}

impl<T: Pod + Into<f64> + Send + Sync> PairStatistics for PackedTriangle<T> {
    fn fill_row(&self, polarity: usize, item: usize, row: &mut DifferenceRow) {
        row.clear();
        for earlier_item in 0..item {
            let [sum, count] = self.get_cell(item, earlier_item, polarity);
            row.add(earlier_item, sum, count as u32);
        }
        for later_item in item + 1..self.item_count {
            let [sum, count] = self.get_cell(later_item, item, polarity);
            row.add(later_item, -sum, count as u32);
        }
    }
}

#[inline(always)]
fn validate_cells<T: Copy + Into<f64>>(cells: &[[T; VALUES_PER_CELL]], max_deviation: f64) -> Result<()> {
    // `&` does not short-circuit, and the first loop has no early exit, so that it vectorizes.
    let is_count_valid = |count: f64| (0.0 <= count) & (count <= f64::from(i32::MAX));
    let is_sum_valid = |sum: f64, count: f64| sum.abs() <= max_deviation * count.floor();
    let mut are_all_valid = true;
    for &[sum, count] in cells {
        are_all_valid &= is_count_valid(count.into()) & is_sum_valid(sum.into(), count.into());
    }
    if are_all_valid {
        return Ok(());
    }
    for cell in cells {
        let [sum, count] = cell.map(Into::into);
        ensure_value(is_count_valid(count), "a count in statistics", count, "from 0 to 2,147,483,647")?;
        let requirement = "within ± its count times the width of scale";
        ensure_value(is_sum_valid(sum, count), "a sum in statistics", sum, requirement)?;
    }
    Ok(())
}
