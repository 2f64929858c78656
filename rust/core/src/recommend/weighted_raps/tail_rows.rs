//! Each tail item's row of the Gram matrix G, and its regression B on the head. `regression.rs` defines these.
//!
//! Rare items often have the same raters, and so the same row. Everything here is computed once for each distinct row.

use super::dot_product::{compute_dot_product, compute_sparse_dot_product};
use super::matrix::{ENTRY_BYTES, WeightMatrix};
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::prefetch;
use ndarray::linalg::general_mat_mul;
use ndarray::{ArrayView2, ArrayViewMut2};
use rustc_hash::FxHashMap;

/// The rows in one matrix product. Each product packs the inverse again, so fewer waste time.
const ROWS_PER_TASK: usize = 256;
/// The estimated number of multiplications in one step of a matrix product.
const PRODUCTS_PER_STEP: usize = 32;
/// A row of the Gram matrix with more than this many columns for each nonzero is read faster as a sparse one.
const MIN_COLUMNS_PER_NONZERO: usize = 4;
/// The bytes for each row while the distinct ones are found: its index, a slice, and an entry of a hash table.
const DEDUPLICATION_ROW_BYTES: usize = 64;

pub(super) struct TailRows<'a> {
    head_size: usize,
    /// For each tail item, an index into the next three fields.
    row_indices: Vec<u32>,
    gram_rows: Vec<&'a [f32]>,
    /// The nonzeros of each row of the Gram matrix; none if it has too many.
    sparse_gram: WeightMatrix,
    /// The rows of B, flattened.
    coefficients: Vec<f32>,
}

impl<'a> TailRows<'a> {
    /// `gram` has `head_size` columns and a row for every item. `inverse` is that of its head block, with the ridge.
    pub fn new(job: &Job, gram: &'a [f32], inverse: &[f32], head_size: usize) -> Result<Self> {
        let (gram_rows, row_indices) = factorize_rows(job, &gram[head_size * head_size..], head_size)?;
        let coefficients = multiply_rows(job, &gram_rows, inverse, head_size)?;
        let sparse_gram = compress_sparse_rows(job, &gram_rows, head_size)?;
        Ok(TailRows { head_size, row_indices, gram_rows, sparse_gram, coefficients })
    }

    #[inline(always)]
    fn get_row_index(&self, tail_item: usize) -> usize {
        self.row_indices[tail_item - self.head_size] as usize
    }

    /// Returns G(head, `tail_item`).
    #[inline(always)]
    pub fn get_gram_row(&self, tail_item: usize) -> &[f32] {
        self.gram_rows[self.get_row_index(tail_item)]
    }

    /// Returns B(`tail_item`).
    #[inline(always)]
    pub fn get_coefficients(&self, tail_item: usize) -> &[f32] {
        &self.coefficients[self.get_row_index(tail_item) * self.head_size..][..self.head_size]
    }

    /// Starts loading what [`Self::multiply_gram_row`] reads first.
    #[inline(always)]
    pub fn prefetch_gram_row(&self, tail_item: usize) {
        let sparse_row = self.sparse_gram.row(self.get_row_index(tail_item));
        prefetch(sparse_row.indices.as_ptr());
        prefetch(sparse_row.values.as_ptr());
    }

    /// Returns `coefficients` · G(head, `tail_item`).
    #[inline(always)]
    pub fn multiply_gram_row(&self, coefficients: &[f32], tail_item: usize) -> f32 {
        let sparse_row = self.sparse_gram.row(self.get_row_index(tail_item));
        if sparse_row.indices.is_empty() {
            compute_dot_product(coefficients, self.get_gram_row(tail_item))
        } else {
            compute_sparse_dot_product(coefficients, sparse_row)
        }
    }
}

/// Returns the distinct rows of a flattened matrix, and the index among them of each row.
fn factorize_rows<'a>(job: &Job, matrix: &'a [f32], row_length: usize) -> Result<(Vec<&'a [f32]>, Vec<u32>)> {
    let row_count = matrix.len() / row_length;
    job.reserve(DEDUPLICATION_ROW_BYTES * row_count)?;
    let mut distinct_rows = memory::with_capacity(row_count)?;
    let mut row_indices = memory::with_capacity(row_count)?;
    let mut index_by_bytes: FxHashMap<&[u8], u32> = FxHashMap::default();
    index_by_bytes.try_reserve(row_count)?;
    for row in matrix.chunks(row_length) {
        let row_index = index_by_bytes.entry(bytemuck::cast_slice(row)).or_insert_with(|| {
            distinct_rows.push(row);
            distinct_rows.len() as u32 - 1
        });
        row_indices.push(*row_index);
    }
    Ok((distinct_rows, row_indices))
}

/// Returns the flattened product of `rows` with the flattened `size` × `size` `matrix`.
fn multiply_rows(job: &Job, rows: &[&[f32]], matrix: &[f32], size: usize) -> Result<Vec<f32>> {
    const WHOLE_ROWS: &str = "every row has `size` columns";
    let right = ArrayView2::from_shape((size, size), matrix).expect(WHOLE_ROWS);
    let mut products = memory::zeros(rows.len() * size)?;
    let cost = products.len() * size / PRODUCTS_PER_STEP;
    let tasks = rows.chunks(ROWS_PER_TASK).zip(products.chunks_mut(ROWS_PER_TASK * size));
    let make_buffer = || memory::with_capacity(ROWS_PER_TASK.min(rows.len()) * size);
    job.map_with(tasks, cost, make_buffer, |buffer, (task_rows, task_products)| {
        buffer.clear();
        task_rows.iter().for_each(|row| buffer.extend_from_slice(row));
        let shape = (task_rows.len(), size);
        let left = ArrayView2::from_shape(shape, buffer).expect(WHOLE_ROWS);
        let mut product = ArrayViewMut2::from_shape(shape, task_products).expect(WHOLE_ROWS);
        general_mat_mul(1.0, &left, &right, 0.0, &mut product);
        Ok(())
    })?;
    Ok(products)
}

/// Returns the nonzeros of each of `rows`, or an empty row where they are many. A row of zeros keeps one.
fn compress_sparse_rows(job: &Job, rows: &[&[f32]], row_length: usize) -> Result<WeightMatrix> {
    let parts = job.map(rows.chunks(ROWS_PER_TASK), rows.len() * row_length, |task_rows| {
        let mut part = WeightMatrix::with_capacity(0)?;
        let mut entries = vec![(0, 0.0); row_length];
        for row in task_rows {
            let mut count = 0;
            for (&value, column) in row.iter().zip(0..) {
                // An entry is overwritten unless it is nonzero, which needs no branch.
                entries[count] = (column, value);
                count += usize::from(value != 0.0);
            }
            let is_sparse = count * MIN_COLUMNS_PER_NONZERO < row_length;
            let stored_count = if is_sparse { count.max(1) } else { 0 };
            part.push_row(&entries[..stored_count])?;
        }
        job.reserve(2 * ENTRY_BYTES * part.values.len())?;
        Ok(part)
    })?;
    WeightMatrix::concatenate(parts)
}
