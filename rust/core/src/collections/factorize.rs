//! Dictionary-encoding integers.

use crate::collections::sort;
use crate::error::{Result, ensure_indexable};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use rustc_hash::FxHashMap;

/// A lookup table is faster than hashing while its size is proportional to the input, or fits in the L1 cache.
const MAX_TABLE_SLOTS_PER_VALUE: u64 = 4;
const SMALL_TABLE_SLOTS: u64 = 1024;
/// Bounds the time between cancellation checks while hashing.
const MAX_HASH_CHUNK_SIZE: usize = 1 << 20;
/// The scheduling costs for each value.
const LOOKUP_COST: usize = 2;
const HASH_COST: usize = 8;
const RECODE_COST: usize = 4;

#[derive(Debug, PartialEq, Eq)]
pub struct Factorization {
    /// The distinct values, ascending.
    pub uniques: Vec<i64>,
    /// The index of each value in `uniques`.
    pub codes: Vec<u32>,
}

/// Returns the distinct values, and the index of each value among them.
///
/// ```
/// use fastfca_core::collections::factorize::factorize_integers;
///
/// let factorization = factorize_integers(&Default::default(), &[70, -5, 70])?;
/// assert_eq!(factorization.uniques, [-5, 70]);
/// assert_eq!(factorization.codes, [1, 0, 1]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn factorize_integers<T: Copy + Into<i64> + Sync>(job: &Job, values: &[T]) -> Result<Factorization> {
    ensure_indexable("the number of values", values.len())?;
    let chunks = values.chunks(job.chunk_size(values.len()));
    let chunk_bounds = job.map(chunks, values.len(), |chunk| Ok(vectorized!(job.simd_level, find_min_max(chunk))))?;
    let [minimum, maximum] = find_min_max(chunk_bounds.as_flattened());
    let max_offset = maximum.abs_diff(minimum);
    if max_offset <= MAX_TABLE_SLOTS_PER_VALUE * values.len() as u64 + SMALL_TABLE_SLOTS {
        factorize_with_table(job, values, minimum, max_offset as usize)
    } else {
        factorize_with_hash_map(job, values)
    }
}

#[inline(always)]
fn find_min_max<T: Copy + Into<i64>>(values: &[T]) -> [i64; 2] {
    let mut minimum = i64::MAX;
    let mut maximum = i64::MIN;
    for &value in values {
        minimum = minimum.min(value.into());
        maximum = maximum.max(value.into());
    }
    [minimum, maximum]
}

fn factorize_with_table<T: Copy + Into<i64> + Sync>(
    job: &Job,
    values: &[T],
    minimum: i64,
    max_offset: usize,
) -> Result<Factorization> {
    let get_offset = move |value: T| (value.into() - minimum) as usize;
    // A slot is first 1 if its value occurs, and then that value's code.
    let mut table = memory::zeros::<u32>(max_offset + 1)?;
    for &value in values {
        table[get_offset(value)] = 1;
    }
    let mut uniques = memory::with_capacity(table.iter().sum::<u32>() as usize)?;
    for (offset, slot) in table.iter_mut().enumerate() {
        if *slot == 1 {
            *slot = uniques.len() as u32;
            uniques.push(minimum + offset as i64);
        }
    }

    let mut codes = memory::zeros(values.len())?;
    let chunk_size = job.chunk_size(values.len());
    let tasks = codes.chunks_mut(chunk_size).zip(values.chunks(chunk_size));
    job.map(tasks, LOOKUP_COST * values.len(), |(codes, values)| {
        // The slice and `min` remove the bounds check.
        let table = &table[..=max_offset];
        for (code, &value) in codes.iter_mut().zip(values) {
            *code = table[max_offset.min(get_offset(value))];
        }
        Ok(())
    })?;
    Ok(Factorization { uniques, codes })
}

/// Each thread encodes its chunk in order of first occurrence, so that only the distinct values are sorted.
fn factorize_with_hash_map<T: Copy + Into<i64> + Sync>(job: &Job, values: &[T]) -> Result<Factorization> {
    let chunk_size = values.len().div_ceil(job.thread_count()).clamp(1, MAX_HASH_CHUNK_SIZE);
    let mut codes: Vec<u32> = memory::zeros(values.len())?;
    let tasks = codes.chunks_mut(chunk_size).zip(values.chunks(chunk_size));
    let dictionaries = job.map(tasks, HASH_COST * values.len(), |(codes, values)| encode_chunk(values, codes))?;

    let mut uniques: Vec<i64> = memory::with_capacity(dictionaries.iter().map(Vec::len).sum())?;
    uniques.extend(dictionaries.iter().flatten().map(|&(value, _)| value));
    sort::sort(job, &mut uniques)?;
    uniques.dedup();

    let tasks = codes.chunks_mut(chunk_size).zip(dictionaries);
    job.map(tasks, RECODE_COST * values.len(), |(codes, dictionary)| {
        let mut global_codes: Vec<u32> = memory::zeros(dictionary.len())?;
        for (value, local_code) in dictionary {
            global_codes[local_code as usize] = uniques.partition_point(|&other| other < value) as u32;
        }
        for code in codes {
            *code = global_codes[*code as usize];
        }
        Ok(())
    })?;
    Ok(Factorization { uniques, codes })
}

/// Fills `codes`, and returns the chunk's (value, code) pairs by ascending value.
fn encode_chunk<T: Copy + Into<i64>>(values: &[T], codes: &mut [u32]) -> Result<Vec<(i64, u32)>> {
    let mut codes_by_value = FxHashMap::default();
    for (code, &value) in codes.iter_mut().zip(values) {
        codes_by_value.try_reserve(1)?;
        let next_code = codes_by_value.len() as u32;
        *code = *codes_by_value.entry(value.into()).or_insert(next_code);
    }
    let mut dictionary = memory::with_capacity(codes_by_value.len())?;
    dictionary.extend(codes_by_value);
    dictionary.sort_unstable();
    Ok(dictionary)
}
