//! Sparse matrices as arguments and results.

use super::arrays::{IndexArray, InputArray, OutputArray};
use super::named_tuple::named_tuple_output;
use crate::errors::to_python_error;
use fastfca_core::collections::csr::{CsrBuf, CsrView};
use pyo3::prelude::*;

/// `csr.Csr`.
#[derive(FromPyObject)]
pub struct CsrInput<'py> {
    pub indptr: InputArray<'py, i64>,
    pub indices: IndexArray<'py>,
    pub column_count: usize,
}

impl CsrInput<'_> {
    /// Borrows the arrays, and raises `InputError` unless each row is strictly ascending and below `column_count`.
    pub fn try_view(&self) -> PyResult<CsrView<'_>> {
        let indptr = self.indptr.as_slice()?;
        let indices = self.indices.as_slice()?;
        CsrView::try_new(indptr, indices, self.column_count).map_err(to_python_error)
    }
}

/// `kernel_types.SparseMatrix`.
#[derive(FromPyObject)]
pub struct SparseMatrixInput<'py> {
    structure: CsrInput<'py>,
    values: InputArray<'py, f64>,
}

impl SparseMatrixInput<'_> {
    /// Borrows the structure, validated as in [`CsrInput::try_view`], and the values.
    pub fn try_view(&self) -> PyResult<(CsrView<'_>, &[f64])> {
        Ok((self.structure.try_view()?, self.values.as_slice()?))
    }
}

named_tuple_output! {
    CsrOutput => csr.Csr {
        indptr: OutputArray<i64>,
        indices: OutputArray<i32>,
        column_count: usize,
    }
}

impl CsrOutput {
    pub fn new(csr: CsrBuf, column_count: usize) -> Self {
        CsrOutput { indptr: csr.indptr.into(), indices: csr.indices.into(), column_count }
    }
}
