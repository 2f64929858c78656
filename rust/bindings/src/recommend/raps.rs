//! Fitting RAPS, from ratings or from merged statistics.

use super::model::Model;
use crate::conversion::{InputArray, IntervalInput, OutputArray, SparseMatrixInput};
use crate::job::JobInput;
use fastfca_core::collections::sparse_matrix::SparseMatrix;
use fastfca_core::recommend;
use pyo3::prelude::*;

/// Fits RAPS. The costliest rows of the vote table are stored, up to `max_table_bytes`.
#[pyfunction]
pub fn fit_raps(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    like: IntervalInput,
    max_table_bytes: usize,
) -> PyResult<Model> {
    let (structure, values) = ratings.try_view()?;
    let recommender = job.run(py, |job| {
        let ratings = SparseMatrix::new(job, structure, values)?;
        recommend::fit_raps(job, ratings, like.into(), max_table_bytes)
    })?;
    Ok(Model::new(recommender))
}

/// Returns, for each item in the half-open range, its votes and then its vetoes as bitsets.
#[pyfunction]
pub fn compute_raps_statistics(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    like: IntervalInput,
    item_range: (usize, usize),
) -> PyResult<OutputArray<u64>> {
    let (structure, values) = ratings.try_view()?;
    let (start_item, end_item) = item_range;
    let statistics = job.run(py, |job| {
        let ratings = SparseMatrix::new(job, structure, values)?;
        recommend::compute_raps_statistics(job, ratings, like.into(), start_item..end_item)
    })?;
    Ok(statistics.into())
}

/// Builds a RAPS model without users from the statistics of all items.
#[pyfunction]
pub fn restore_raps(
    py: Python,
    job: JobInput,
    item_count: usize,
    like: IntervalInput,
    statistics: InputArray<u64>,
) -> PyResult<Model> {
    let statistics = statistics.as_slice()?;
    let recommender = job.run(py, |job| recommend::restore_raps(job, item_count, like.into(), statistics))?;
    Ok(Model::new(recommender))
}
