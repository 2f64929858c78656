//! A sparse matrix that is stored both by row and by column, with cheap updates of single entries.

use crate::collections::csr::CsrView;
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// An index and a value, by row and by column.
const ENTRY_BYTES: usize = 24;
/// The two `Vec`s of a row or column, with the allocator's overhead.
const VECTOR_BYTES: usize = 128;
/// Each task of a transposition searches every row for its band of columns, so it needs this many entries of a row.
const MIN_ROW_ENTRIES_PER_BAND: usize = 16;
const MAX_BANDS_PER_THREAD: usize = 2;
/// The scheduling cost of transposing an entry.
const TRANSPOSE_COST: usize = 4;

/// One row or column: ascending indices and their values.
#[derive(Debug, Clone, Default)]
pub struct SparseVector {
    pub(crate) indices: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl SparseVector {
    /// Returns a vector for each row of `structure`. `values` is aligned with its indices.
    pub fn from_csr_rows(structure: CsrView, values: &[f64]) -> Result<Vec<Self>> {
        ensure_length("values", values.len(), structure.indices().len())?;
        (0..structure.row_count()).map(|row_index| Self::from_csr_row(structure, values, row_index)).collect()
    }

    fn from_csr_row(structure: CsrView, values: &[f64], row_index: usize) -> Result<Self> {
        Ok(SparseVector {
            indices: memory::copy_to_vec(structure.row(row_index))?,
            values: memory::copy_to_vec(&values[structure.row_range(row_index)])?,
        })
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.indices.len()
    }

    /// Yields `(index, value)`.
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.indices.iter().zip(&self.values).map(|(&index, &value)| (index as usize, value))
    }

    pub(crate) fn get(&self, index: usize) -> Option<f64> {
        let position = self.indices.binary_search(&(index as u32)).ok()?;
        Some(self.values[position])
    }

    pub(crate) fn filter(&self, predicate: impl Fn(usize, f64) -> bool) -> SparseVector {
        let entries = self.iter().filter(|&(index, value)| predicate(index, value));
        let (indices, values) = entries.map(|(index, value)| (index as u32, value)).unzip();
        SparseVector { indices, values }
    }

    /// Writes or removes one entry, and returns its previous value.
    fn set(&mut self, index: usize, value: Option<f64>) -> Option<f64> {
        match (self.indices.binary_search(&(index as u32)), value) {
            (Ok(position), Some(value)) => Some(std::mem::replace(&mut self.values[position], value)),
            (Ok(position), None) => {
                self.indices.remove(position);
                Some(self.values.remove(position))
            }
            (Err(position), Some(value)) => {
                self.indices.insert(position, index as u32);
                self.values.insert(position, value);
                None
            }
            (Err(_), None) => None,
        }
    }
}

/// Rows are users or objects; columns are items or attributes.
#[derive(Debug, Clone)]
pub struct SparseMatrix {
    pub(crate) rows: Vec<SparseVector>,
    pub(crate) columns: Vec<SparseVector>,
    pub(crate) entry_count: usize,
}

impl SparseMatrix {
    /// Copies a CSR matrix. `values` is aligned with the indices of `structure`.
    pub fn new(job: &Job, structure: CsrView, values: &[f64]) -> Result<Self> {
        ensure_length("values", values.len(), structure.indices().len())?;
        let vector_count = structure.row_count() + structure.column_count();
        job.reserve(ENTRY_BYTES * values.len() + VECTOR_BYTES * vector_count)?;
        let mut rows = vec![SparseVector::default(); structure.row_count()];
        let chunk_size = job.chunk_size(structure.row_count());
        job.map(rows.chunks_mut(chunk_size).enumerate(), values.len(), |(chunk_index, rows)| {
            for (row, row_index) in rows.iter_mut().zip(chunk_index * chunk_size..) {
                *row = SparseVector::from_csr_row(structure, values, row_index)?;
            }
            Ok(())
        })?;
        Self::from_rows(job, rows, structure.column_count())
    }

    pub(crate) fn from_rows(job: &Job, rows: Vec<SparseVector>, column_count: usize) -> Result<Self> {
        let entry_count: usize = rows.iter().map(SparseVector::len).sum();
        let mean_row_length = entry_count / rows.len().max(1);
        let max_band_count = MAX_BANDS_PER_THREAD * job.thread_count();
        let band_count = (mean_row_length / MIN_ROW_ENTRIES_PER_BAND).clamp(1, max_band_count);
        let band_width = column_count.div_ceil(band_count).max(1);
        let mut columns = vec![SparseVector::default(); column_count];
        job.map(columns.chunks_mut(band_width).enumerate(), TRANSPOSE_COST * entry_count, |(band_index, band)| {
            fill_columns(&rows, band_index * band_width, band)
        })?;
        Ok(SparseMatrix { rows, columns, entry_count })
    }

    pub(crate) fn without_rows(column_count: usize) -> Self {
        SparseMatrix { rows: Vec::new(), columns: vec![SparseVector::default(); column_count], entry_count: 0 }
    }

    /// Appends empty rows and columns until the matrix has at least this shape.
    pub(crate) fn grow(&mut self, row_count: usize, column_count: usize) {
        self.rows.resize(row_count.max(self.rows.len()), SparseVector::default());
        self.columns.resize(column_count.max(self.columns.len()), SparseVector::default());
    }

    /// Writes or removes one entry, and returns its previous value.
    pub(crate) fn set(&mut self, row_index: usize, column_index: usize, value: Option<f64>) -> Option<f64> {
        self.columns[column_index].set(row_index, value);
        let previous_value = self.rows[row_index].set(column_index, value);
        if value.is_some() {
            self.entry_count += 1;
        }
        if previous_value.is_some() {
            self.entry_count -= 1;
        }
        previous_value
    }
}

/// Fills `columns` with the band of the matrix that starts at `first_column`.
fn fill_columns(rows: &[SparseVector], first_column: usize, columns: &mut [SparseVector]) -> Result<()> {
    let end_column = first_column + columns.len();
    let find_position =
        |row: &SparseVector, column: usize| row.indices.partition_point(|&index| (index as usize) < column);
    let ranges: Vec<_> =
        rows.iter().map(|row| find_position(row, first_column)..find_position(row, end_column)).collect();

    let mut column_lengths: Vec<usize> = memory::zeros(columns.len())?;
    for (row, range) in rows.iter().zip(&ranges) {
        for &column_index in &row.indices[range.clone()] {
            column_lengths[column_index as usize - first_column] += 1;
        }
    }
    for (column, length) in columns.iter_mut().zip(column_lengths) {
        *column = SparseVector { indices: memory::with_capacity(length)?, values: memory::with_capacity(length)? };
    }
    for (row_index, (row, range)) in rows.iter().zip(ranges).enumerate() {
        for (&column_index, &value) in row.indices[range.clone()].iter().zip(&row.values[range]) {
            let column = &mut columns[column_index as usize - first_column];
            column.indices.push(row_index as u32);
            column.values.push(value);
        }
    }
    Ok(())
}
