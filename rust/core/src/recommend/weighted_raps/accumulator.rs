//! Summing sparse rows (Gustavson 1978).

use super::matrix::WeightRow;
use crate::error::Result;
use crate::runtime::memory;

/// With more than one term for this many columns, scanning all columns is faster than listing the touched ones.
const COLUMNS_PER_TERM: usize = 4;
/// The columns that a scan compares at once.
const SCAN_LANES: usize = 16;

/// A dense row of sums, which is cleared in time proportional to its terms.
pub(super) struct Accumulator {
    sums: Vec<f32>,
    /// The column of each term so far, until there are too many to list.
    touched_columns: Vec<u32>,
    term_count: usize,
}

impl Accumulator {
    pub fn new(column_count: usize) -> Result<Self> {
        Ok(Accumulator { sums: memory::allocate_lazy_zeros(column_count)?, touched_columns: Vec::new(), term_count: 0 })
    }

    #[inline(always)]
    fn is_sparse(&self) -> bool {
        self.term_count <= self.sums.len() / COLUMNS_PER_TERM
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: WeightRow, factor: f32) {
        self.add_terms(row, |value| factor * value);
    }

    /// Adds `compute_term(value)` for each entry of `row`.
    #[inline(always)]
    pub fn add_terms(&mut self, row: WeightRow, compute_term: impl Fn(f32) -> f32) {
        self.term_count += row.indices.len();
        if self.is_sparse() {
            self.touched_columns.extend_from_slice(row.indices);
        }
        add_to_dense_row(&mut self.sums, row, compute_term);
    }

    #[inline(always)]
    pub fn add(&mut self, column: usize, value: f32) {
        self.add_row(WeightRow { indices: &[column as u32], values: &[value] }, 1.0);
    }

    #[inline(always)]
    pub fn get(&self, column: usize) -> f32 {
        self.sums[column]
    }

    #[inline(always)]
    pub fn remove(&mut self, column: usize) {
        self.sums[column] = 0.0;
    }

    pub fn clear(&mut self) {
        if self.is_sparse() {
            for &column in &self.touched_columns {
                self.sums[column as usize] = 0.0;
            }
        } else {
            self.sums.fill(0.0);
        }
        self.touched_columns.clear();
        self.term_count = 0;
    }

    /// Clears the row, calling `visit(column, sum)` once for each positive sum, in no particular order.
    ///
    /// `visit` returns a minimum, and is not called for later sums below that.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(usize, f32) -> Result<f32>) -> Result<()> {
        let mut minimum = f32::MIN_POSITIVE;
        if self.is_sparse() {
            for column in self.touched_columns.drain(..) {
                let sum = std::mem::take(&mut self.sums[column as usize]);
                if sum >= minimum {
                    minimum = minimum.max(visit(column as usize, sum)?);
                }
            }
        } else {
            for (chunk_index, sums) in self.sums.chunks(SCAN_LANES).enumerate() {
                // `|` does not short-circuit, so the comparisons vectorize.
                if !sums.iter().fold(false, |is_reached, &sum| is_reached | (sum >= minimum)) {
                    continue;
                }
                for (&sum, column) in sums.iter().zip(chunk_index * SCAN_LANES..) {
                    if sum >= minimum {
                        minimum = minimum.max(visit(column, sum)?);
                    }
                }
            }
        }
        self.clear();
        Ok(())
    }
}

/// Rounds a `term` from 0 to `sum_bound`, which is a power of 2, to a multiple of that bound's precision.
///
/// Sums of such terms are exact up to twice the bound, so partitions of the users give the same sum in any order. A
/// bound of 0 leaves the term as it is.
#[inline(always)]
pub(super) fn round_term(term: f32, sum_bound: f32) -> f32 {
    (term + sum_bound) - sum_bound
}

/// Adds `compute_term(value)` to `sums` for each entry of `row`.
#[inline(always)]
pub(super) fn add_to_dense_row(sums: &mut [f32], row: WeightRow, compute_term: impl Fn(f32) -> f32) {
    // The compiler does not unroll a loop that has a bounds check, unless its length is fixed.
    const BATCH_SIZE: usize = 8;
    let (index_batches, last_indices) = row.indices.as_chunks::<BATCH_SIZE>();
    let (value_batches, last_values) = row.values.as_chunks::<BATCH_SIZE>();
    for (indices, values) in index_batches.iter().zip(value_batches) {
        // Computed before any store, so that they are one vector operation.
        let mut terms = *values;
        for term in &mut terms {
            *term = compute_term(*term);
        }
        for lane in 0..BATCH_SIZE {
            sums[indices[lane] as usize] += terms[lane];
        }
    }
    for (&column, &value) in last_indices.iter().zip(last_values) {
        sums[column as usize] += compute_term(value);
    }
}
