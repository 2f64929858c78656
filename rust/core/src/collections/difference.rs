//! The set difference of corresponding rows.

use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{Result, ensure_length};
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost of each entry of either input.
const ENTRY_COST: usize = 2;

/// Returns each row of `minuend` without the entries of the same row of `subtrahend`.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::collections::difference::subtract_rows;
///
/// let minuend = CsrBuf::from_rows([vec![0, 2], vec![1]])?;
/// let subtrahend = CsrBuf::from_rows([vec![1, 2], vec![]])?;
/// let difference = subtract_rows(&Default::default(), minuend.validate(3)?, subtrahend.validate(3)?)?;
/// assert_eq!(difference, CsrBuf::from_rows([[0], [1]])?);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the structures differ in shape, or memory runs out.
pub fn subtract_rows(job: &Job, minuend: CsrView, subtrahend: CsrView) -> Result<CsrBuf> {
    let row_count = minuend.row_count();
    ensure_length("subtrahend", subtrahend.row_count(), row_count)?;
    ensure_length("a row of subtrahend", subtrahend.column_count(), minuend.column_count())?;
    // The tasks' parts and the result exist at the same time.
    job.reserve(2 * size_of_val(minuend.indices()))?;
    let chunk_size = job.chunk_size(row_count);
    let tasks = (0..row_count).step_by(chunk_size);
    let cost = ENTRY_COST * (minuend.indices().len() + subtrahend.indices().len());
    // For each column, 1 + the last row of `subtrahend` that has it.
    let create_stamps = || memory::zeros::<usize>(minuend.column_count());
    let parts = job.map_with(tasks, cost, create_stamps, |stamps, start| {
        let mut part = CsrBuf::default();
        let mut difference = Vec::new();
        for row_index in start..row_count.min(start + chunk_size) {
            for &column in subtrahend.row(row_index) {
                stamps[column as usize] = row_index + 1;
            }
            difference.clear();
            difference
                .extend(minuend.row(row_index).iter().filter(|&&column| stamps[column as usize] != row_index + 1));
            part.push(&difference)?;
        }
        Ok(part)
    })?;
    CsrBuf::concatenate(job, parts)
}
