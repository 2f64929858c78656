//! Selecting values and rows by index.

use crate::collections::csr::{CsrBuf, ensure_valid_indptr, split_row_chunks};
use crate::error::{Result, ensure_indices};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use bytemuck::Pod;

/// The scheduling costs of a random read, and of locating a row.
const GATHER_COST: usize = 2;
const ROW_COST: usize = 8;

/// Returns `values[indices]`.
pub fn gather<T: Pod + Send + Sync>(job: &Job, values: &[T], indices: &[u32]) -> Result<Vec<T>> {
    let mut output = memory::zeros(indices.len())?;
    let chunk_size = job.chunk_size(indices.len());
    let tasks = output.chunks_mut(chunk_size).zip(indices.chunks(chunk_size));
    job.map(tasks, GATHER_COST * indices.len(), |(output, indices)| {
        vectorized!(job.simd_level, copy_values(values, indices, output))
    })?;
    Ok(output)
}

#[inline(always)]
fn copy_values<T: Pod>(values: &[T], indices: &[u32], output: &mut [T]) -> Result<()> {
    ensure_indices("indices", indices, values.len())?;
    let Some(last_index) = values.len().checked_sub(1) else {
        return Ok(());
    };
    // `min` replaces the bounds check, whose branch would prevent unrolling.
    for (slot, &index) in output.iter_mut().zip(indices) {
        *slot = values[last_index.min(index as usize)];
    }
    Ok(())
}

/// Returns the rows `row_indices`, in that order. The entries of `indices` may be arbitrary labels.
pub fn take_rows(job: &Job, indptr: &[i64], indices: &[u32], row_indices: &[u32]) -> Result<CsrBuf> {
    ensure_valid_indptr(indptr, indices)?;
    vectorized!(job.simd_level, ensure_indices("row_indices", row_indices, indptr.len() - 1))?;
    let row_count = row_indices.len();
    let mut output_indptr = memory::zeros(row_count + 1)?;
    let mut entry_count = 0;
    for (row_end, &row_index) in output_indptr[1..].iter_mut().zip(row_indices) {
        entry_count += indptr[row_index as usize + 1] - indptr[row_index as usize];
        *row_end = entry_count;
    }

    let entry_count = entry_count as usize;
    job.reserve(size_of::<u32>() * entry_count)?;
    let mut output_indices = memory::zeros(entry_count)?;
    let chunk_size = job.chunk_size(row_count);
    let tasks = row_indices.chunks(chunk_size).zip(split_row_chunks(&mut output_indices, &output_indptr, chunk_size));
    job.map(tasks, ROW_COST * row_count + entry_count, |(row_indices, output)| {
        // A block of at least twice the mean length holds most rows.
        let mean_row_length = output.len() / row_indices.len();
        vectorized!(job.simd_level, {
            match mean_row_length {
                0..2 => copy_rows::<4>(indptr, indices, row_indices, output),
                2..5 => copy_rows::<8>(indptr, indices, row_indices, output),
                _ => copy_rows::<16>(indptr, indices, row_indices, output),
            }
        });
        Ok(())
    })?;
    Ok(CsrBuf { indptr: output_indptr, indices: output_indices })
}

/// A copy of fixed size needs no `memcpy` call, and the next row overwrites the excess.
#[inline(always)]
fn copy_rows<const BLOCK_SIZE: usize>(indptr: &[i64], indices: &[u32], row_indices: &[u32], mut output: &mut [u32]) {
    for &row_index in row_indices {
        let range = indptr[row_index as usize] as usize..indptr[row_index as usize + 1] as usize;
        let length = range.len();
        match (output.first_chunk_mut::<BLOCK_SIZE>(), indices[range.start..].first_chunk::<BLOCK_SIZE>()) {
            (Some(output_block), Some(block)) if length <= BLOCK_SIZE => *output_block = *block,
            _ => output[..length].copy_from_slice(&indices[range]),
        }
        output = &mut output[length..];
    }
}
