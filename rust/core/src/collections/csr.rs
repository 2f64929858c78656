//! The structure of a compressed sparse row (CSR) matrix, without values. The layout is also Arrow's large list.

use crate::error::{InvalidInput, Result, ensure_indexable, ensure_indices, ensure_structure};
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::ops::Range;

/// The cost of visiting an entry, in units of the cost of counting one pair.
const ENTRY_COST_IN_PAIRS: usize = 4;

/// A borrowed CSR structure whose rows are strictly ascending and below `column_count`.
#[derive(Clone, Copy)]
pub struct CsrView<'a> {
    indptr: &'a [i64],
    indices: &'a [u32],
    column_count: usize,
}

impl<'a> CsrView<'a> {
    /// # Errors
    ///
    /// Fails unless `indptr` spans `indices`, and each row is strictly ascending and below `column_count`.
    pub fn try_new(indptr: &'a [i64], indices: &'a [u32], column_count: usize) -> Result<Self> {
        ensure_valid_indptr(indptr, indices)?;
        ensure_indexable("the length of indptr", indptr.len())?;
        ensure_indexable("column_count", column_count)?;
        ensure_indices("indices", indices, column_count)?;
        ensure_structure(has_ascending_rows(indptr, indices), "indices", "strictly ascending within each row")?;
        Ok(CsrView { indptr, indices, column_count })
    }

    pub fn row_count(&self) -> usize {
        self.indptr.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.row_count() == 0
    }

    pub fn column_count(&self) -> usize {
        self.column_count
    }

    pub(crate) fn indices(&self) -> &'a [u32] {
        self.indices
    }

    #[inline(always)]
    pub(crate) fn row_range(&self, row_index: usize) -> Range<usize> {
        self.indptr[row_index] as usize..self.indptr[row_index + 1] as usize
    }

    #[inline(always)]
    pub fn row(&self, row_index: usize) -> &'a [u32] {
        &self.indices[self.row_range(row_index)]
    }

    pub fn rows(self) -> impl ExactSizeIterator<Item = &'a [u32]> + Clone {
        (0..self.row_count()).map(move |row_index| self.row(row_index))
    }

    /// Estimates the cost of counting every pair of entries within each row.
    #[inline(always)]
    pub(crate) fn estimate_pair_cost(&self) -> usize {
        self.rows().map(|row| row.len() * (row.len() + ENTRY_COST_IN_PAIRS)).sum()
    }

    pub(crate) fn count_column_entries(&self) -> Result<Vec<u32>> {
        count_occurrences(self.indices, self.column_count)
    }

    pub(crate) fn transpose(&self) -> Result<CsrBuf> {
        let columns: Vec<u32> = (0..self.column_count as u32).collect();
        self.transpose_columns(&columns)
    }

    /// Returns the row indices of each of `columns`, which must be distinct.
    pub(crate) fn transpose_columns(&self, columns: &[u32]) -> Result<CsrBuf> {
        let column_lengths = self.count_column_entries()?;
        let mut indptr = memory::with_capacity(columns.len() + 1)?;
        indptr.push(0);
        let mut entry_count = 0;
        for &column in columns {
            entry_count += column_lengths[column as usize] as usize;
            indptr.push(entry_count as i64);
        }

        // The cursors of all other columns stay on one spare slot, which saves a branch for each entry.
        let mut cursors = vec![entry_count; self.column_count];
        for (&column, &start) in columns.iter().zip(&indptr) {
            cursors[column as usize] = start as usize;
        }
        let mut indices = memory::zeros(entry_count + 1)?;
        for (row, row_index) in self.rows().zip(0..) {
            for &column in row {
                let cursor = &mut cursors[column as usize];
                indices[*cursor] = row_index;
                *cursor += usize::from(*cursor < entry_count);
            }
        }
        indices.truncate(entry_count);
        Ok(CsrBuf { indptr, indices })
    }
}

/// Counting all descents vectorizes, which a loop over rows would not. Only the start of a row may be a descent.
fn has_ascending_rows(indptr: &[i64], indices: &[u32]) -> bool {
    let is_descent = |position: usize| indices[position - 1] >= indices[position];
    let mut descent_count = 0u32;
    for position in 1..indices.len() {
        descent_count = descent_count.wrapping_add(u32::from(is_descent(position)));
    }
    let mut row_start_descent_count = 0u32;
    for &[start, end] in indptr.array_windows() {
        if 0 < start && start < end && is_descent(start as usize) {
            row_start_descent_count += 1;
        }
    }
    descent_count == row_start_descent_count
}

/// Returns how often each index below `index_count` occurs.
///
/// # Errors
///
/// Fails if an index is out of range.
pub fn count_occurrences(indices: &[u32], index_count: usize) -> Result<Vec<u32>> {
    let mut counts: Vec<u32> = memory::zeros(index_count)?;
    for &index in indices {
        let Some(count) = counts.get_mut(index as usize) else {
            return Err(InvalidInput::IndexOutOfRange { name: "indices", index, length: index_count }.into());
        };
        *count += 1;
    }
    Ok(counts)
}

pub(crate) fn ensure_valid_indptr(indptr: &[i64], indices: &[u32]) -> Result<()> {
    let spans_indices = indptr.first() == Some(&0) && indptr.last() == Some(&(indices.len() as i64));
    ensure_structure(spans_indices && indptr.is_sorted(), "indptr", "ascending from 0 to the length of indices")
}

/// Returns the inclusive prefix sums of `lengths`.
pub(crate) fn compute_prefix_sums(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut sum = 0;
    let accumulate = |length| {
        sum += length;
        sum
    };
    lengths.map(accumulate).collect()
}

/// Splits `values` at the ascending positions `ends`, so that threads can fill the parts.
pub(crate) fn split_at_ends<T>(mut values: &mut [T], ends: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    let mut start = 0;
    let split_off_part = |end| {
        let length = end - start;
        start = end;
        values.split_off_mut(..length).unwrap_or_default()
    };
    ends.map(split_off_part).collect()
}

/// Splits `entries`, whose rows `indptr` delimits, into parts of `chunk_size` rows.
pub(crate) fn split_row_chunks<'a, T>(entries: &'a mut [T], indptr: &[i64], chunk_size: usize) -> Vec<&'a mut [T]> {
    let chunk_ends = indptr[1..].chunks(chunk_size).map(|row_ends| row_ends[row_ends.len() - 1] as usize);
    split_at_ends(entries, chunk_ends)
}

/// An owned CSR structure.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CsrBuf {
    pub indptr: Vec<i64>,
    pub indices: Vec<u32>,
}

impl Default for CsrBuf {
    fn default() -> Self {
        CsrBuf { indptr: vec![0], indices: Vec::new() }
    }
}

impl CsrBuf {
    pub fn from_rows<R: AsRef<[u32]>>(rows: impl IntoIterator<Item = R>) -> Result<Self> {
        let mut csr = Self::default();
        for row in rows {
            csr.push(row.as_ref())?;
        }
        Ok(csr)
    }

    /// Stacks the rows of `parts`, such as the results of a job's tasks. Each part is freed once it is copied.
    pub(crate) fn concatenate(job: &Job, parts: Vec<CsrBuf>) -> Result<Self> {
        let row_ends = compute_prefix_sums(parts.iter().map(|part| part.indptr.len() - 1));
        let entry_ends = compute_prefix_sums(parts.iter().map(|part| part.indices.len()));
        let row_count = row_ends.last().copied().unwrap_or(0);
        let entry_count = entry_ends.last().copied().unwrap_or(0);
        let mut indptr = memory::zeros(row_count + 1)?;
        let mut indices = memory::zeros(entry_count)?;

        let indptr_parts = split_at_ends(&mut indptr[1..], row_ends.into_iter());
        let index_parts = split_at_ends(&mut indices, entry_ends.iter().copied());
        let destinations = indptr_parts.into_iter().zip(index_parts);
        let sources = parts.into_iter().zip(entry_ends);
        job.map(destinations.zip(sources), entry_count, |((indptr, indices), (part, entry_end))| {
            let entry_start = (entry_end - indices.len()) as i64;
            for (row_end, part_row_end) in indptr.iter_mut().zip(&part.indptr[1..]) {
                *row_end = entry_start + part_row_end;
            }
            indices.copy_from_slice(&part.indices);
            Ok(())
        })?;
        Ok(CsrBuf { indptr, indices })
    }

    pub(crate) fn push(&mut self, row: &[u32]) -> Result<()> {
        self.indices.try_reserve(row.len())?;
        self.indptr.try_reserve(1)?;
        self.indices.extend_from_slice(row);
        self.indptr.push(self.indices.len() as i64);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn row(&self, row_index: usize) -> &[u32] {
        &self.indices[self.indptr[row_index] as usize..self.indptr[row_index + 1] as usize]
    }

    /// Borrows the structure without validation, for rows that a kernel built itself.
    pub(crate) fn view(&self, column_count: usize) -> CsrView<'_> {
        CsrView { indptr: &self.indptr, indices: &self.indices, column_count }
    }

    /// Borrows the structure, and fails as [`CsrView::try_new`] does.
    pub fn validate(&self, column_count: usize) -> Result<CsrView<'_>> {
        CsrView::try_new(&self.indptr, &self.indices, column_count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descent_at_row_start_is_accepted() {
        assert!(CsrView::try_new(&[0, 2, 2, 3], &[1, 2, 0], 3).is_ok());
    }

    #[test]
    fn malformed_structure_is_rejected() {
        for (indptr, indices) in [
            (&[][..], &[][..]),
            (&[1, 1], &[0]),
            (&[0, 2], &[0]),
            (&[0, 2, 1, 2], &[0, 1]),
            (&[0, 1], &[3]),
            (&[0, 2], &[1, 1]),
            (&[0, 1, 1, 3], &[0, 2, 1]),
        ] {
            assert!(CsrView::try_new(indptr, indices, 3).is_err(), "{indptr:?} {indices:?}");
        }
    }
}
