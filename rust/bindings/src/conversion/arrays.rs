//! One-dimensional NumPy arrays as arguments and results, without copies.
//!
//! Indices and counts are `int32` in Python and `u32` in the core. A negative index therefore becomes a large one, and
//! fails the core's range checks.

use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::convert::Infallible;

/// An array argument. `as_slice` fails unless it is contiguous.
pub type InputArray<'py, T> = PyReadonlyArray1<'py, T>;

/// An `int32` argument that holds indices or counts.
pub struct IndexArray<'py> {
    array: InputArray<'py, i32>,
}

impl IndexArray<'_> {
    /// Returns the elements as `u32`, and fails unless the array is contiguous.
    pub fn as_slice(&self) -> PyResult<&[u32]> {
        Ok(bytemuck::cast_slice(self.array.as_slice()?))
    }
}

impl<'py> FromPyObject<'_, 'py> for IndexArray<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(IndexArray { array: object.extract()? })
    }
}

/// An argument that may be `int32` or `int64`.
pub enum IntegerArray<'py> {
    Int32(InputArray<'py, i32>),
    Int64(InputArray<'py, i64>),
}

// A derived implementation would format an error for each variant that it rejects, which takes longer than a short job.
impl<'py> FromPyObject<'_, 'py> for IntegerArray<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyArray1<i64>>() {
            Ok(IntegerArray::Int64(object.extract()?))
        } else {
            Ok(IntegerArray::Int32(object.extract()?))
        }
    }
}

/// A vector that reaches Python as a NumPy array, which takes over its allocation.
pub struct OutputArray<T> {
    values: Vec<T>,
}

impl<T> From<Vec<T>> for OutputArray<T> {
    fn from(values: Vec<T>) -> Self {
        OutputArray { values }
    }
}

impl From<Vec<u32>> for OutputArray<i32> {
    fn from(indices: Vec<u32>) -> Self {
        OutputArray { values: bytemuck::cast_vec(indices) }
    }
}

impl<'py, T: Element> IntoPyObject<'py> for OutputArray<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, PyArray1<T>>;
    type Error = Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Infallible> {
        Ok(PyArray1::from_vec(py, self.values))
    }
}
