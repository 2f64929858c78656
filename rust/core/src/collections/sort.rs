//! Sorting that uses the job's threads and can be cancelled.

use crate::collections::csr::CsrView;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// A shorter slice is sorted sooner than it is partitioned between threads.
const MIN_PARTITION_LENGTH: usize = 1 << 11;
/// Sorting a slice cannot be cancelled, so a longer one is always partitioned.
const MAX_PARTITION_LENGTH: usize = 1 << 21;
/// The scheduling costs for each element.
const PARTITION_COST: usize = 8;
const SORT_COST: usize = 32;
const PACK_KEY_COST: usize = 16;
const BREAK_TIE_COST: usize = 64;

pub(crate) fn sort<T: Ord + Send>(job: &Job, values: &mut [T]) -> Result<()> {
    sort_each(job, vec![values])
}

/// Sorts each slice. A long one is first partitioned at medians, until there is work for every thread.
pub(crate) fn sort_each<T: Ord + Send>(job: &Job, mut slices: Vec<&mut [T]>) -> Result<()> {
    let total_length: usize = slices.iter().map(|slice| slice.len()).sum();
    let max_length = total_length.div_ceil(job.thread_count()).clamp(MIN_PARTITION_LENGTH, MAX_PARTITION_LENGTH);
    loop {
        let long_slices: Vec<_> = slices.extract_if(.., |slice| slice.len() > max_length).collect();
        if long_slices.is_empty() {
            break;
        }
        let halves = job.map(long_slices.into_iter(), PARTITION_COST * total_length, |slice| {
            let middle = slice.len() / 2;
            slice.select_nth_unstable(middle);
            let (lower_half, upper_half) = slice.split_at_mut(middle);
            Ok([lower_half, upper_half])
        })?;
        slices.extend(halves.into_iter().flatten());
    }
    slices.sort_unstable_by_key(|slice| std::cmp::Reverse(slice.len()));
    job.map(slices.into_iter(), SORT_COST * total_length, |slice| {
        slice.sort_unstable();
        Ok(())
    })?;
    Ok(())
}

/// Packs as many entries of a row as fit above its index in a `u64`, so that rows sort as integers.
struct RowKeyPacker<'a> {
    csr: CsrView<'a>,
    entry_bits: u32,
    index_bits: u32,
    entries_per_key: usize,
}

impl<'a> RowKeyPacker<'a> {
    fn new(csr: CsrView<'a>) -> Self {
        let count_bits = |value_count: usize| value_count.next_power_of_two().ilog2().max(1);
        // An entry is stored as its column plus 1, so that the padding of a shorter row sorts first.
        let entry_bits = count_bits(csr.column_count() + 1);
        let index_bits = count_bits(csr.row_count());
        let entries_per_key = ((u64::BITS - index_bits) / entry_bits) as usize;
        RowKeyPacker { csr, entry_bits, index_bits, entries_per_key }
    }

    fn unpack_row_index(&self, key: u64) -> usize {
        (key & ((1 << self.index_bits) - 1)) as usize
    }

    /// Returns the key of the row's entries from position `depth`.
    #[inline(always)]
    fn pack_key(&self, row_index: usize, depth: usize) -> u64 {
        let remaining_entries = self.csr.row(row_index).get(depth..).unwrap_or_default();
        let entry_count = remaining_entries.len().min(self.entries_per_key);
        let mut prefix = 0u64;
        for &column in &remaining_entries[..entry_count] {
            prefix = (prefix << self.entry_bits) | u64::from(column + 1);
        }
        let padding_bits = self.entry_bits * (self.entries_per_key - entry_count) as u32;
        prefix.unbounded_shl(self.index_bits + padding_bits) | row_index as u64
    }

    /// Yields the runs of sorted keys that have equal entries, and whose rows have at least `depth` entries.
    fn find_ties<'k>(&self, keys: &'k mut [u64], depth: usize) -> impl Iterator<Item = &'k mut [u64]> {
        let runs = keys.chunk_by_mut(|left, right| (left ^ right) >> self.index_bits == 0);
        runs.filter(move |run| run.len() > 1 && self.csr.row(self.unpack_row_index(run[0])).len() >= depth)
    }

    /// Sorts runs that tie on their first key, by the following entries of their rows.
    fn break_ties(&self, job: &Job, runs: &mut [&mut [u64]]) -> Result<()> {
        let mut stack: Vec<_> = runs.iter_mut().map(|run| (&mut **run, self.entries_per_key)).collect();
        while let Some((run, depth)) = stack.pop() {
            job.check_cancelled()?;
            for key in run.iter_mut() {
                *key = self.pack_key(self.unpack_row_index(*key), depth);
            }
            run.sort_unstable();
            let next_depth = depth + self.entries_per_key;
            stack.extend(self.find_ties(run, next_depth).map(|run| (run, next_depth)));
        }
        Ok(())
    }
}

/// Returns the row indices in lexicographic order of the rows.
pub fn argsort_rows(job: &Job, csr: CsrView) -> Result<Vec<u32>> {
    let packer = RowKeyPacker::new(csr);
    let chunk_size = job.chunk_size(csr.row_count());
    let mut keys: Vec<u64> = memory::zeros(csr.row_count())?;
    job.map(keys.chunks_mut(chunk_size).enumerate(), PACK_KEY_COST * csr.row_count(), |(chunk_index, keys)| {
        for (key, row_index) in keys.iter_mut().zip(chunk_index * chunk_size..) {
            *key = packer.pack_key(row_index, 0);
        }
        Ok(())
    })?;
    sort(job, &mut keys)?;

    let mut runs: Vec<_> = packer.find_ties(&mut keys, packer.entries_per_key).collect();
    let tied_count: usize = runs.iter().map(|run| run.len()).sum();
    let runs_per_task = job.chunk_size(runs.len());
    job.map(runs.chunks_mut(runs_per_task), BREAK_TIE_COST * tied_count, |runs| packer.break_ties(job, runs))?;
    Ok(keys.into_iter().map(|key| packer.unpack_row_index(key) as u32).collect())
}

pub(crate) fn invert_permutation(permutation: &[u32]) -> Result<Vec<u32>> {
    let mut inverse = memory::zeros(permutation.len())?;
    for (&index, position) in permutation.iter().zip(0..) {
        inverse[index as usize] = position;
    }
    Ok(inverse)
}

/// Returns the position that a stable sort gives each of the first `length` keys.
///
/// It counts the predecessors of each key, which has no branch to mispredict.
#[inline(always)]
pub(crate) fn rank_small_array<T: Ord + Copy, const N: usize>(keys: &[T; N], length: usize) -> [u32; N] {
    let mut ranks = [0u32; N];
    for (&key, position) in keys[..length].iter().zip(0u32..) {
        for lane in 0..N {
            let is_predecessor = (key < keys[lane]) | ((key == keys[lane]) & (position < lane as u32));
            ranks[lane] = ranks[lane].wrapping_add(is_predecessor.into());
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collections::csr::CsrBuf;
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn long_input_is_sorted_across_partitions() {
        let mut values: Vec<u32> = (0..100_000u32).map(|index| index.wrapping_mul(2_654_435_761) % 5000).collect();
        let mut expected = values.clone();
        expected.sort_unstable();
        sort(&Job::default(), &mut values).unwrap();
        assert_eq!(values, expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]
        #[test]
        fn argsort_rows_is_lexicographic(sets in vec(btree_set(0..9u32, 0..9), 0..40), column_count in 9..1usize << 30) {
            let mut rows: Vec<Vec<u32>> = sets.into_iter().map(Vec::from_iter).collect();
            let csr = CsrBuf::from_rows(&rows).unwrap();
            let order = argsort_rows(&Job::default(), csr.validate(column_count).unwrap()).unwrap();
            rows.sort();
            prop_assert_eq!(order.iter().map(|&row_index| csr.row(row_index as usize)).collect::<Vec<_>>(), rows);
        }
    }
}
