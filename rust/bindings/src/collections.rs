//! The kernels on flat arrays and CSR structures.

use crate::conversion::{CsrInput, CsrOutput, IndexArray, InputArray, IntegerArray, OutputArray, named_tuple_output};
use crate::job::JobInput;
use bytemuck::Pod;
use fastfca_core::collections;
use fastfca_core::collections::factorize::Factorization;
use numpy::Element;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

/// Returns the row indices in lexicographic order of the rows.
#[pyfunction]
pub fn argsort_rows(py: Python, job: JobInput, csr: CsrInput) -> PyResult<OutputArray<i32>> {
    let csr = csr.try_view()?;
    let row_order = job.run(py, |job| collections::sort::argsort_rows(job, csr))?;
    Ok(row_order.into())
}

/// Returns the median of each group's values that are not NaN, or NaN for a group without any.
#[pyfunction]
pub fn compute_group_medians(
    py: Python,
    job: JobInput,
    group_indices: IndexArray,
    values: InputArray<f64>,
    group_count: usize,
) -> PyResult<OutputArray<f64>> {
    let group_indices = group_indices.as_slice()?;
    let values = values.as_slice()?;
    let medians =
        job.run(py, |job| collections::medians::compute_group_medians(job, group_indices, values, group_count))?;
    Ok(medians.into())
}

named_tuple_output! {
    CooGroupingOutput => kernel_types.CooGrouping {
        indptr: OutputArray<i64>,
        indices: Option<OutputArray<i32>>,
        permutation: Option<OutputArray<i32>>,
        duplicate_positions: Option<OutputArray<i32>>,
    }
}

/// Sorts pairs by row and then by column, stably.
#[pyfunction]
pub fn coo_to_csr(
    py: Python,
    job: JobInput,
    row_indices: IndexArray,
    column_indices: IndexArray,
    row_count: usize,
) -> PyResult<CooGroupingOutput> {
    let row_indices = row_indices.as_slice()?;
    let column_indices = column_indices.as_slice()?;
    let grouping =
        job.run(py, |job| collections::coo_to_csr::coo_to_csr(job, row_indices, column_indices, row_count))?;
    let indptr = grouping.indptr.into();
    let Some(entries) = grouping.reordered else {
        return Ok(CooGroupingOutput { indptr, indices: None, permutation: None, duplicate_positions: None });
    };
    Ok(CooGroupingOutput {
        indptr,
        indices: Some(entries.indices.into()),
        permutation: Some(entries.permutation.into()),
        duplicate_positions: Some(entries.duplicate_positions.into()),
    })
}

/// Returns how often each index below `index_count` occurs.
#[pyfunction]
pub fn count_occurrences(
    py: Python,
    job: JobInput,
    indices: IndexArray,
    index_count: usize,
) -> PyResult<OutputArray<i32>> {
    let indices = indices.as_slice()?;
    let counts = job.run(py, |_| collections::csr::count_occurrences(indices, index_count))?;
    Ok(counts.into())
}

named_tuple_output! {
    IntegerFactorizationOutput => kernel_types.IntegerFactorization {
        uniques: OutputArray<i64>,
        codes: OutputArray<i32>,
    }
}

/// Dictionary-encodes an array of `int32` or `int64`.
#[pyfunction]
pub fn factorize_integers(job: JobInput, values: IntegerArray) -> PyResult<IntegerFactorizationOutput> {
    let factorization = match values {
        IntegerArray::Int32(values) => factorize_typed_array(&job, values)?,
        IntegerArray::Int64(values) => factorize_typed_array(&job, values)?,
    };
    Ok(IntegerFactorizationOutput { uniques: factorization.uniques.into(), codes: factorization.codes.into() })
}

fn factorize_typed_array<T>(job: &JobInput, values: InputArray<T>) -> PyResult<Factorization>
where
    T: Element + Copy + Into<i64>,
{
    let py = values.py();
    let values = values.as_slice()?;
    job.run(py, |job| collections::factorize::factorize_integers(job, values))
}

/// Returns `values[indices]`, for an array of `int32` or `int64`.
#[pyfunction]
pub fn gather(job: JobInput, values: IntegerArray, indices: IndexArray) -> PyResult<Py<PyAny>> {
    let indices = indices.as_slice()?;
    match values {
        IntegerArray::Int32(values) => gather_typed_array(&job, values, indices),
        IntegerArray::Int64(values) => gather_typed_array(&job, values, indices),
    }
}

fn gather_typed_array<T: Element + Pod>(job: &JobInput, values: InputArray<T>, indices: &[u32]) -> PyResult<Py<PyAny>> {
    let py = values.py();
    let values = values.as_slice()?;
    let gathered_values = job.run(py, |job| collections::gather::gather(job, values, indices))?;
    OutputArray::<T>::from(gathered_values).into_py_any(py)
}

/// Returns each row of `minuend` without the entries of the same row of `subtrahend`.
#[pyfunction]
pub fn subtract_rows(py: Python, job: JobInput, minuend: CsrInput, subtrahend: CsrInput) -> PyResult<CsrOutput> {
    let minuend = minuend.try_view()?;
    let subtrahend = subtrahend.try_view()?;
    let difference = job.run(py, |job| collections::difference::subtract_rows(job, minuend, subtrahend))?;
    Ok(CsrOutput::new(difference, minuend.column_count()))
}

/// Returns the rows `row_indices`, in that order.
#[pyfunction]
pub fn take_rows(py: Python, job: JobInput, csr: CsrInput, row_indices: IndexArray) -> PyResult<CsrOutput> {
    // The indices may be arbitrary labels, so `try_view` would reject them.
    let indptr = csr.indptr.as_slice()?;
    let indices = csr.indices.as_slice()?;
    let row_indices = row_indices.as_slice()?;
    let rows = job.run(py, |job| collections::gather::take_rows(job, indptr, indices, row_indices))?;
    Ok(CsrOutput::new(rows, csr.column_count))
}
