//! Dot products whose additions are in the same order with every instruction set.

use super::matrix::WeightRow;

/// The independent sums of a dense dot product, enough to hide the latency of vector additions.
const DENSE_LANES: usize = 32;
/// The same for a sparse one, whose loads are scalar.
const SPARSE_LANES: usize = 4;

#[inline(always)]
pub(super) fn compute_dot_product(left: &[f32], right: &[f32]) -> f32 {
    let (left_chunks, left_rest) = left.as_chunks::<DENSE_LANES>();
    let (right_chunks, right_rest) = right.as_chunks::<DENSE_LANES>();
    let mut sums = [0.0; DENSE_LANES];
    for (left_chunk, right_chunk) in left_chunks.iter().zip(right_chunks) {
        for lane in 0..DENSE_LANES {
            sums[lane] += left_chunk[lane] * right_chunk[lane];
        }
    }
    finish_dot_product(sums, left_rest, right_rest)
}

/// Adds the last, partial chunk to the lanes, and then sums those pairwise.
///
/// If this is inlined, the compiler keeps each lane in a scalar throughout the caller's loop.
#[inline(never)]
fn finish_dot_product(mut sums: [f32; DENSE_LANES], left_rest: &[f32], right_rest: &[f32]) -> f32 {
    for ((sum, left), right) in sums.iter_mut().zip(left_rest).zip(right_rest) {
        *sum += left * right;
    }
    let mut width = DENSE_LANES;
    while width > 1 {
        width /= 2;
        for lane in 0..width {
            sums[lane] += sums[lane + width];
        }
    }
    sums[0]
}

#[inline(always)]
pub(super) fn compute_sparse_dot_product(dense: &[f32], sparse: WeightRow) -> f32 {
    let (index_chunks, last_indices) = sparse.indices.as_chunks::<SPARSE_LANES>();
    let (value_chunks, last_values) = sparse.values.as_chunks::<SPARSE_LANES>();
    let mut sums = [0.0; SPARSE_LANES];
    for (indices, values) in index_chunks.iter().zip(value_chunks) {
        for lane in 0..SPARSE_LANES {
            sums[lane] += dense[indices[lane] as usize] * values[lane];
        }
    }
    for (&index, value) in last_indices.iter().zip(last_values) {
        sums[0] += dense[index as usize] * value;
    }
    sums.iter().sum()
}
