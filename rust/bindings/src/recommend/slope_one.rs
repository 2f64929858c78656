//! Fitting Slope One, from ratings or from merged statistics.

use super::model::Model;
use crate::conversion::{InputArray, IntervalInput, OutputArray, SparseMatrixInput};
use crate::errors::make_choice_error;
use crate::job::JobInput;
use bytemuck::Pod;
use fastfca_core::collections::sparse_matrix::SparseMatrix;
use fastfca_core::recommend::{self, Interval, SlopeOneScheme};
use pyo3::prelude::*;

fn parse_scheme(name: &str) -> PyResult<SlopeOneScheme> {
    match name {
        "basic" => Ok(SlopeOneScheme::Basic),
        "weighted" => Ok(SlopeOneScheme::Weighted),
        "bipolar" => Ok(SlopeOneScheme::Bipolar),
        _ => Err(make_choice_error("scheme", name, "basic, weighted or bipolar")),
    }
}

/// Fits Slope One. The item × item table is stored if it fits in `max_table_bytes`, otherwise computed on demand.
#[pyfunction]
pub fn fit_slope_one(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    scheme: &str,
    scale: IntervalInput,
    max_table_bytes: usize,
) -> PyResult<Model> {
    let scheme = parse_scheme(scheme)?;
    let (structure, values) = ratings.try_view()?;
    let recommender = job.run(py, |job| {
        let ratings = SparseMatrix::new(job, structure, values)?;
        recommend::fit_slope_one(job, ratings, scheme, scale.into(), max_table_bytes)
    })?;
    Ok(Model::new(recommender))
}

/// Returns, for each item j in the half-open range, each i < j and each polarity: Σ(r(j) − r(i)) and the count.
#[pyfunction]
pub fn compute_slope_one_statistics(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    scheme: &str,
    scale: IntervalInput,
    item_range: (usize, usize),
) -> PyResult<OutputArray<f64>> {
    let scheme = parse_scheme(scheme)?;
    let (structure, values) = ratings.try_view()?;
    let (start_item, end_item) = item_range;
    let statistics = job.run(py, |job| {
        let ratings = SparseMatrix::new(job, structure, values)?;
        recommend::compute_slope_one_statistics(job, ratings, scheme, scale.into(), start_item..end_item)
    })?;
    Ok(statistics.into())
}

/// Builds a Slope One model without users from the statistics of all items.
#[pyfunction]
pub fn restore_slope_one(
    py: Python,
    job: JobInput,
    item_count: usize,
    scheme: &str,
    scale: IntervalInput,
    statistics: StatisticsInput,
) -> PyResult<Model> {
    let scheme = parse_scheme(scheme)?;
    let scale = scale.into();
    match statistics {
        StatisticsInput::Int16(values) => restore_from_values(py, job, item_count, scheme, scale, values.as_slice()?),
        StatisticsInput::Float32(values) => restore_from_values(py, job, item_count, scheme, scale, values.as_slice()?),
        StatisticsInput::Float64(values) => restore_from_values(py, job, item_count, scheme, scale, values.as_slice()?),
    }
}

fn restore_from_values<T: Pod + Into<f64> + Send + Sync>(
    py: Python,
    job: JobInput,
    item_count: usize,
    scheme: SlopeOneScheme,
    scale: Interval,
    statistics: &[T],
) -> PyResult<Model> {
    let recommender = job.run(py, |job| recommend::restore_slope_one(job, item_count, scheme, scale, statistics))?;
    Ok(Model::new(recommender))
}

/// The statistics in any of the types that a saved file may have.
#[derive(FromPyObject)]
pub enum StatisticsInput<'py> {
    Int16(InputArray<'py, i16>),
    Float32(InputArray<'py, f32>),
    Float64(InputArray<'py, f64>),
}
