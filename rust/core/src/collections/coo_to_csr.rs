//! Converting (row, column) pairs to CSR: a counting sort by row, and then a sort within each row.

use crate::collections::csr::{compute_prefix_sums, split_row_chunks};
use crate::collections::{bitset, sort};
use crate::error::{Result, ensure_indexable, ensure_indices, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// The indices that are compared at once: one 512-bit vector.
const LANES: usize = 16;
/// The scheduling cost of gathering and sorting one pair.
const SORT_PAIR_COST: usize = 16;

#[derive(Debug, PartialEq, Eq)]
pub struct CooGrouping {
    pub indptr: Vec<i64>,
    /// `None` if the pairs were already sorted and distinct.
    pub reordered: Option<ReorderedEntries>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ReorderedEntries {
    /// The column indices of each row, ascending and distinct.
    pub indices: Vec<u32>,
    /// The input position of each pair in sorted order, including duplicates.
    pub permutation: Vec<u32>,
    /// The positions in sorted order whose pair equals the previous one.
    pub duplicate_positions: Vec<u32>,
}

enum PairOrder {
    Unsorted,
    SortedByRow,
    StrictlyAscending,
}

/// Sorts pairs by row and then by column, stably.
///
/// ```
/// use fastfca_core::collections::coo_to_csr::coo_to_csr;
///
/// let grouping = coo_to_csr(&Default::default(), &[1, 0, 1, 1], &[9, 5, 7, 7], 3)?;
/// assert_eq!(grouping.indptr, [0, 1, 3, 3]);
/// let entries = grouping.reordered.unwrap();
/// assert_eq!(entries.indices, [5, 7, 9]);
/// assert_eq!(entries.permutation, [1, 2, 3, 0]);
/// assert_eq!(entries.duplicate_positions, [2]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
///
/// # Errors
///
/// Fails unless both arrays have the same length, and each row index is below `row_count`.
pub fn coo_to_csr(job: &Job, row_indices: &[u32], column_indices: &[u32], row_count: usize) -> Result<CooGrouping> {
    let pair_count = row_indices.len();
    ensure_length("column_indices", column_indices.len(), pair_count)?;
    ensure_indexable("the number of pairs", pair_count)?;
    vectorized!(job.simd_level, ensure_indices("row_indices", row_indices, row_count))?;

    let order = vectorized!(job.simd_level, detect_order(row_indices, column_indices));
    let is_sorted_by_row = !matches!(order, PairOrder::Unsorted);
    let mut indptr = if is_sorted_by_row {
        vectorized!(job.simd_level, build_indptr_from_sorted(row_indices, row_count))?
    } else {
        build_indptr_by_counting(row_indices, row_count)?
    };
    if matches!(order, PairOrder::StrictlyAscending) {
        return Ok(CooGrouping { indptr, reordered: None });
    }

    let mut permutation =
        if is_sorted_by_row { memory::zeros(pair_count)? } else { argsort_by_row(row_indices, &indptr)? };
    let mut indices = memory::zeros(pair_count)?;
    let chunk_size = job.chunk_size(row_count);
    let index_chunks = split_row_chunks(&mut indices, &indptr, chunk_size);
    let permutation_chunks = split_row_chunks(&mut permutation, &indptr, chunk_size);
    let tasks = index_chunks.into_iter().zip(permutation_chunks).enumerate();
    let make_keys = || Ok(Vec::new());
    job.map_with(tasks, SORT_PAIR_COST * pair_count, make_keys, |keys, (chunk_index, (indices, permutation))| {
        let first_row = chunk_index * chunk_size;
        let chunk_indptr = &indptr[first_row..=row_count.min(first_row + chunk_size)];
        if is_sorted_by_row {
            for (slot, position) in permutation.iter_mut().zip(chunk_indptr[0] as u32..) {
                *slot = position;
            }
        }
        for (column, &position) in indices.iter_mut().zip(&*permutation) {
            *column = column_indices[position as usize];
        }
        vectorized!(job.simd_level, sort_rows(chunk_indptr, indices, permutation, keys))
    })?;
    let duplicate_positions = vectorized!(job.simd_level, remove_duplicates(&mut indptr, &mut indices))?;
    Ok(CooGrouping { indptr, reordered: Some(ReorderedEntries { indices, permutation, duplicate_positions }) })
}

#[inline(always)]
fn detect_order(row_indices: &[u32], column_indices: &[u32]) -> PairOrder {
    // The loop has no branch, so that it vectorizes.
    let mut has_row_descent = false;
    let mut has_column_descent = false;
    for position in 1..row_indices.len().min(column_indices.len()) {
        let is_same_row = row_indices[position] == row_indices[position - 1];
        has_row_descent |= row_indices[position] < row_indices[position - 1];
        has_column_descent |= is_same_row & (column_indices[position] <= column_indices[position - 1]);
    }
    if has_row_descent {
        PairOrder::Unsorted
    } else if has_column_descent {
        PairOrder::SortedByRow
    } else {
        PairOrder::StrictlyAscending
    }
}

/// Finds the end of each row a vector at a time, which avoids a branch for each pair.
#[inline(always)]
fn build_indptr_from_sorted(row_indices: &[u32], row_count: usize) -> Result<Vec<i64>> {
    let mut indptr = memory::zeros::<i64>(row_count + 1)?;
    let mut position = 0;
    for (row_end, row_index) in indptr[1..].iter_mut().zip(0..) {
        while row_indices.get(position + LANES - 1) == Some(&row_index) {
            position += LANES;
        }
        position += match row_indices[position..].first_chunk::<LANES>() {
            Some(block) => block.iter().map(|&other| u32::from(other == row_index)).sum::<u32>() as usize,
            None => row_indices[position..].partition_point(|&other| other == row_index),
        };
        *row_end = position as i64;
    }
    Ok(indptr)
}

fn build_indptr_by_counting(row_indices: &[u32], row_count: usize) -> Result<Vec<i64>> {
    let mut indptr: Vec<i64> = memory::zeros(row_count + 1)?;
    for &row_index in row_indices {
        indptr[row_index as usize + 1] += 1;
    }
    for row_index in 0..row_count {
        indptr[row_index + 1] += indptr[row_index];
    }
    Ok(indptr)
}

fn argsort_by_row(row_indices: &[u32], indptr: &[i64]) -> Result<Vec<u32>> {
    let mut permutation = memory::zeros(row_indices.len())?;
    let mut cursors = memory::copy_to_vec(indptr)?;
    for (&row_index, position) in row_indices.iter().zip(0..) {
        let cursor = &mut cursors[row_index as usize];
        permutation[*cursor as usize] = position;
        *cursor += 1;
    }
    Ok(permutation)
}

/// Sorts each row of a chunk, whose arrays start at the entry `indptr[0]`.
#[inline(always)]
fn sort_rows(indptr: &[i64], indices: &mut [u32], permutation: &mut [u32], keys: &mut Vec<u64>) -> Result<()> {
    for &[row_start, row_end] in indptr.array_windows() {
        let start = (row_start - indptr[0]) as usize;
        let length = (row_end - row_start) as usize;
        match (indices[start..].first_chunk_mut(), permutation[start..].first_chunk_mut()) {
            (Some(indices), Some(permutation)) if (2..=LANES).contains(&length) => {
                sort_short_row(indices, permutation, length);
            }
            _ => sort_row(&mut indices[start..][..length], &mut permutation[start..][..length], keys)?,
        }
    }
    Ok(())
}

/// Sorts the first `length` entries.
#[inline(always)]
fn sort_short_row(indices: &mut [u32; LANES], permutation: &mut [u32; LANES], length: usize) {
    let unsorted_indices = *indices;
    let unsorted_permutation = *permutation;
    let ranks = sort::rank_small_array(indices, length);
    for lane in 0..length {
        // The remainder removes the bounds checks.
        let rank = ranks[lane] as usize % LANES;
        indices[rank] = unsorted_indices[lane];
        permutation[rank] = unsorted_permutation[lane];
    }
}

#[inline(always)]
fn sort_row(indices: &mut [u32], permutation: &mut [u32], keys: &mut Vec<u64>) -> Result<()> {
    if indices.is_sorted() {
        return Ok(());
    }
    let pack_key = |(&column, &position): (&u32, &u32)| (u64::from(column) << 32) | u64::from(position);
    keys.clear();
    keys.try_reserve(indices.len())?;
    keys.extend(indices.iter().zip(&*permutation).map(pack_key));
    keys.sort_unstable();
    for ((column, position), &key) in indices.iter_mut().zip(permutation).zip(&*keys) {
        *column = (key >> 32) as u32;
        *position = key as u32;
    }
    Ok(())
}

/// Removes each entry that equals the previous one in its row, and returns their former positions.
#[inline(always)]
fn remove_duplicates(indptr: &mut [i64], indices: &mut Vec<u32>) -> Result<Vec<u32>> {
    let mut duplicate_mask = mask_equal_neighbours(indices)?;
    for &row_start in &*indptr {
        bitset::assign(&mut duplicate_mask, row_start as usize, false);
    }
    let duplicates_through_word = compute_prefix_sums(duplicate_mask.iter().map(|word| word.count_ones() as usize));
    let mut positions = memory::with_capacity(duplicates_through_word[duplicate_mask.len() - 1])?;
    positions.extend(bitset::iter_ones(&duplicate_mask).map(|position| position as u32));
    let Some(&first_position) = positions.first() else {
        return Ok(positions);
    };

    for row_start in indptr {
        let word_index = *row_start as usize / 64;
        let later_in_word = (duplicate_mask[word_index] >> (*row_start % 64)).count_ones();
        *row_start -= duplicates_through_word[word_index] as i64 - i64::from(later_in_word);
    }
    let mut length = first_position as usize;
    for position in first_position as usize..indices.len() {
        indices[length] = indices[position];
        length += usize::from(!bitset::contains(&duplicate_mask, position));
    }
    indices.truncate(length);
    Ok(positions)
}

/// Returns the bitset of positions whose value equals the previous one. It has a bit for `values.len()` too.
#[inline(always)]
fn mask_equal_neighbours(values: &[u32]) -> Result<Vec<u64>> {
    let mut mask: Vec<u64> = memory::zeros(values.len() / 64 + 1)?;
    for (word, word_start) in mask.iter_mut().zip((0..values.len()).step_by(64)) {
        let start = word_start.max(1);
        let end = values.len().min(word_start + 64);
        let mut bits = 0;
        for (lane, (value, previous)) in values[start..end].iter().zip(&values[start - 1..]).enumerate() {
            bits |= u64::from(value == previous) << lane;
        }
        *word = bits << (start - word_start);
    }
    Ok(mask)
}
