//! Sparse matrix products: how much each pair of items is rated together.
//!
//! `sum_bounds` has a bound for each row of a product, by which [`round_term`] rounds its terms.

use super::accumulator::{add_to_dense_row, round_term};
use super::matrix::{ColumnIndex, WeightMatrix, WeightMatrixView, WeightRow};
use super::pruning::{Pruning, build_pruned_matrix};
use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::prefetch;

/// Rows of the Gram matrix differ in cost by orders of magnitude, so a task has few.
const GRAM_ROWS_PER_TASK: usize = 16;

/// Returns LᵀR, pruned. Both factors have a column for each item, and positive values.
///
/// Fails if the shapes of the arguments do not match.
pub fn multiply_top_k(
    job: &Job,
    left: WeightMatrixView,
    right: WeightMatrixView,
    sum_bounds: &[f32],
    pruning: Pruning,
) -> Result<WeightMatrix> {
    let item_count = right.structure.column_count();
    left.ensure_shape("an axis of left", right.structure.row_count(), item_count)?;
    ensure_length("sum_bounds", sum_bounds.len(), item_count)?;
    pruning.validate(item_count)?;
    let left_columns = ColumnIndex::new(job, left.structure)?;
    build_pruned_matrix(job, pruning, count_products(left.structure, right.structure), |item, accumulator| {
        let sum_bound = sum_bounds[item];
        for_each_term(job, &left_columns, item, left, right, |row, factor| {
            accumulator.add_terms(row, |value| round_term(factor * value, sum_bound))
        })
    })
}

/// Returns the first `head_size` columns of XᵀX, flattened by row, with 0 above the diagonal.
///
/// Fails if `matrix` has fewer than `head_size` columns, or not one for each of `sum_bounds`.
pub fn compute_gram(job: &Job, matrix: WeightMatrixView, head_size: usize, sum_bounds: &[f32]) -> Result<Vec<f32>> {
    let item_count = matrix.structure.column_count();
    ensure_value(head_size <= item_count, "head_size", head_size as f64, "at most the number of items")?;
    ensure_length("sum_bounds", sum_bounds.len(), item_count)?;
    job.reserve(size_of::<f32>().saturating_mul(item_count * head_size))?;
    let columns = ColumnIndex::new(job, matrix.structure)?;
    let count_head_entries = |items: &[u32]| items.partition_point(|&item| (item as usize) < head_size);
    let head_lengths: Vec<usize> = matrix.structure.rows().map(count_head_entries).collect();
    let mut gram = memory::zeros(item_count * head_size)?;
    let tasks = gram.chunks_mut(GRAM_ROWS_PER_TASK * head_size.max(1)).enumerate();
    job.map(tasks, count_products(matrix.structure, matrix.structure), |(task_index, gram_rows)| {
        for (sums, item) in gram_rows.chunks_mut(head_size).zip(task_index * GRAM_ROWS_PER_TASK..) {
            let sum_bound = sum_bounds[item];
            for (user, position) in columns.iter_column(item) {
                job.check_cancelled()?;
                let start = matrix.structure.row_range(user).start;
                let range = start..(position + 1).min(start + head_lengths[user]);
                let row =
                    WeightRow { indices: &matrix.structure.indices()[range.clone()], values: &matrix.values[range] };
                let factor = matrix.values[position];
                add_to_dense_row(sums, row, |value| round_term(factor * value, sum_bound));
            }
        }
        Ok(())
    })?;
    Ok(gram)
}

/// Calls `add_row(row, factor)` on each term of row `item` of LᵀR.
#[inline(always)]
fn for_each_term(
    job: &Job,
    left_columns: &ColumnIndex,
    item: usize,
    left: WeightMatrixView,
    right: WeightMatrixView,
    mut add_row: impl FnMut(WeightRow, f32),
) -> Result<()> {
    let mut entries = left_columns.iter_column(item).peekable();
    while let Some((user, position)) = entries.next() {
        job.check_cancelled()?;
        // Consecutive users' rows are far apart in memory.
        if let Some(&(next_user, next_position)) = entries.peek() {
            let next_row = right.row(next_user);
            prefetch(&left.values[next_position]);
            if let (Some(index), Some(value)) = (next_row.indices.first(), next_row.values.first()) {
                prefetch(index);
                prefetch(value);
            }
        }
        add_row(right.row(user), left.values[position]);
    }
    Ok(())
}

fn count_products(left: CsrView, right: CsrView) -> usize {
    left.rows().zip(right.rows()).map(|(left_row, right_row)| left_row.len() * right_row.len()).sum()
}
