//! The errors of the kernels, which never panic on invalid input.

use std::collections::TryReserveError;

/// The details of invalid input are boxed, so that hot loops return a `Result<()>` in registers.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the job was cancelled")]
    Cancelled,
    #[error("the job needs more memory than is available")]
    OutOfMemory,
    #[error(transparent)]
    InvalidInput(Box<InvalidInput>),
}

/// In each variant, `name` is the parameter or field at fault.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum InvalidInput {
    #[error("{name} has the index {index}, which is out of range for length {length}")]
    IndexOutOfRange { name: &'static str, index: u32, length: usize },
    #[error("{name} has length {actual}, not {expected}")]
    LengthMismatch { name: &'static str, actual: usize, expected: usize },
    #[error("{name} is {value}, but must be {requirement}")]
    InvalidValue { name: &'static str, value: f64, requirement: &'static str },
    /// For a property of a whole array, which no single value violates.
    #[error("{name} must be {requirement}")]
    InvalidStructure { name: &'static str, requirement: &'static str },
    #[error("the search is nested more than {max_depth} items deep; set a maximum length")]
    SearchTooDeep { max_depth: usize },
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<InvalidInput> for Error {
    #[cold]
    #[inline(never)]
    fn from(details: InvalidInput) -> Self {
        Error::InvalidInput(Box::new(details))
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Error::OutOfMemory
    }
}

/// Fails unless the array `name` has the expected length.
#[inline(always)]
pub(crate) fn ensure_length(name: &'static str, actual: usize, expected: usize) -> Result<()> {
    if actual == expected { Ok(()) } else { Err(InvalidInput::LengthMismatch { name, actual, expected }.into()) }
}

/// Fails unless each of `indices` is below `length`.
#[inline(always)]
pub fn ensure_indices(name: &'static str, indices: &[u32], length: usize) -> Result<()> {
    // A maximum vectorizes, which a search for the first invalid index would not.
    let mut max_index = 0;
    for &index in indices {
        max_index = index.max(max_index);
    }
    if indices.is_empty() || (max_index as usize) < length {
        return Ok(());
    }
    Err(InvalidInput::IndexOutOfRange { name, index: max_index, length }.into())
}

/// Fails unless `is_valid`. The `requirement` completes "must be".
#[inline(always)]
pub(crate) fn ensure_value(is_valid: bool, name: &'static str, value: f64, requirement: &'static str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(InvalidInput::InvalidValue { name, value, requirement }.into()) }
}

/// Fails unless `is_valid`. The `requirement` completes "must be".
#[inline(always)]
pub(crate) fn ensure_structure(is_valid: bool, name: &'static str, requirement: &'static str) -> Result<()> {
    if is_valid { Ok(()) } else { Err(InvalidInput::InvalidStructure { name, requirement }.into()) }
}

/// Fails unless `count` elements can be indexed by Python's `int32`.
#[inline(always)]
pub(crate) fn ensure_indexable(name: &'static str, count: usize) -> Result<()> {
    ensure_value(count <= i32::MAX as usize, name, count as f64, "at most 2,147,483,647")
}
