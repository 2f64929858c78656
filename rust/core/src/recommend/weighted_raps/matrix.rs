//! Sparse matrices of `f32` weights.

use crate::collections::csr::{CsrBuf, CsrView, count_occurrences};
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::prefetch;

/// A column index and a weight.
pub(super) const ENTRY_BYTES: usize = 8;

/// The ascending column indices of one row, and their weights.
#[derive(Clone, Copy)]
pub(super) struct WeightRow<'a> {
    pub indices: &'a [u32],
    pub values: &'a [f32],
}

impl WeightRow<'_> {
    /// Starts loading the row into the cache.
    #[inline(always)]
    pub fn prefetch(self) {
        const ENTRIES_PER_CACHE_LINE: usize = 16;
        for position in (0..self.indices.len()).step_by(ENTRIES_PER_CACHE_LINE) {
            prefetch(self.indices.as_ptr().wrapping_add(position));
            prefetch(self.values.as_ptr().wrapping_add(position));
        }
    }

    /// Yields `(column, weight)`.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> {
        self.indices.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }

    /// Returns the weight in `column`, or 0.
    pub fn get(self, column: usize) -> f32 {
        self.indices.binary_search(&(column as u32)).map_or(0.0, |position| self.values[position])
    }
}

/// A borrowed matrix.
#[derive(Clone, Copy)]
pub struct WeightMatrixView<'a> {
    pub(super) structure: CsrView<'a>,
    pub(super) values: &'a [f32],
}

impl<'a> WeightMatrixView<'a> {
    /// Fails unless `values` is aligned with the indices of `structure`.
    pub fn try_new(structure: CsrView<'a>, values: &'a [f32]) -> Result<Self> {
        ensure_length("values", values.len(), structure.indices().len())?;
        Ok(WeightMatrixView { structure, values })
    }

    pub(super) fn ensure_shape(self, name: &'static str, row_count: usize, column_count: usize) -> Result<()> {
        ensure_length(name, self.structure.row_count(), row_count)?;
        ensure_length(name, self.structure.column_count(), column_count)
    }

    #[inline(always)]
    pub(super) fn row(self, row_index: usize) -> WeightRow<'a> {
        WeightRow { indices: self.structure.row(row_index), values: &self.values[self.structure.row_range(row_index)] }
    }

    /// Returns a copy, which is charged to the job's budget.
    pub(super) fn try_to_owned(self, job: &Job) -> Result<WeightMatrix> {
        job.reserve(ENTRY_BYTES * self.values.len())?;
        Ok(WeightMatrix {
            structure: CsrBuf::from_rows(self.structure.rows())?,
            values: memory::copy_to_vec(self.values)?,
        })
    }
}

/// An owned matrix.
#[derive(Clone)]
pub struct WeightMatrix {
    pub structure: CsrBuf,
    /// Aligned with the indices of `structure`.
    pub values: Vec<f32>,
}

impl WeightMatrix {
    /// Returns a matrix without rows, with capacity for `entry_count` entries.
    pub(super) fn with_capacity(entry_count: usize) -> Result<Self> {
        let structure = CsrBuf { indptr: vec![0], indices: memory::with_capacity(entry_count)? };
        Ok(WeightMatrix { structure, values: memory::with_capacity(entry_count)? })
    }

    pub fn row_count(&self) -> usize {
        self.structure.indptr.len() - 1
    }

    #[inline(always)]
    pub(super) fn row(&self, row_index: usize) -> WeightRow<'_> {
        let range = self.structure.indptr[row_index] as usize..self.structure.indptr[row_index + 1] as usize;
        WeightRow { indices: &self.structure.indices[range.clone()], values: &self.values[range] }
    }

    /// Appends a row of `(column, weight)`.
    pub(super) fn push_row(&mut self, entries: &[(u32, f32)]) -> Result<()> {
        self.structure.indices.try_reserve(entries.len())?;
        self.values.try_reserve(entries.len())?;
        self.structure.indices.extend(entries.iter().map(|entry| entry.0));
        self.values.extend(entries.iter().map(|entry| entry.1));
        self.structure.indptr.push(self.values.len() as i64);
        Ok(())
    }

    /// Returns the rows of all `parts`, in order.
    pub(super) fn concatenate(parts: Vec<WeightMatrix>) -> Result<Self> {
        let mut matrix = Self::with_capacity(parts.iter().map(|part| part.values.len()).sum())?;
        for part in parts {
            let offset = matrix.values.len() as i64;
            matrix.structure.indptr.extend(part.structure.indptr[1..].iter().map(|end| offset + end));
            matrix.structure.indices.extend(part.structure.indices);
            matrix.values.extend(part.values);
        }
        Ok(matrix)
    }
}

/// The entries of a matrix by column.
pub(super) struct ColumnIndex {
    starts: Vec<usize>,
    /// `[row, position among the entries of the matrix]`.
    entries: Vec<[u32; 2]>,
}

impl ColumnIndex {
    pub fn new(job: &Job, structure: CsrView) -> Result<Self> {
        job.reserve(ENTRY_BYTES * (structure.indices().len() + 2 * structure.column_count()))?;
        let mut starts = memory::with_capacity(structure.column_count() + 1)?;
        starts.push(0);
        let column_lengths = count_occurrences(structure.indices(), structure.column_count())?;
        for (column, count) in column_lengths.into_iter().enumerate() {
            starts.push(starts[column] + count as usize);
        }
        let mut next_slots = memory::copy_to_vec(&starts)?;
        let mut entries = memory::zeros(structure.indices().len())?;
        for row_index in 0..structure.row_count() {
            for (&column, position) in structure.row(row_index).iter().zip(structure.row_range(row_index)) {
                let slot = &mut next_slots[column as usize];
                entries[*slot] = [row_index as u32, position as u32];
                *slot += 1;
            }
        }
        Ok(ColumnIndex { starts, entries })
    }

    /// Yields `(row, position)` for the entries of `column`, by ascending row.
    #[inline(always)]
    pub fn iter_column(&self, column: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let entries = &self.entries[self.starts[column]..self.starts[column + 1]];
        entries.iter().map(|&[row_index, position]| (row_index as usize, position as usize))
    }
}
