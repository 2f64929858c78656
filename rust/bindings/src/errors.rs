//! Converting the core's errors to the exceptions of `fastfca.errors`.

use fastfca_core::error::Error;
use pyo3::PyErr;

pyo3::import_exception!(fastfca.errors, InputError);
pyo3::import_exception!(fastfca.errors, MemoryBudgetError);

/// Returns the Python exception for an error of the core.
pub fn to_python_error(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        // `start_job` replaces this subclass of `LimitError` with an error that has a hint.
        Error::OutOfMemory => MemoryBudgetError::new_err(message),
        Error::Cancelled | Error::InvalidInput(_) => InputError::new_err(message),
    }
}

/// Returns the `InputError` for a string argument that is not one of its choices.
pub fn make_choice_error(name: &str, value: &str, choices: &str) -> PyErr {
    InputError::new_err(format!("{name} is {value:?}, but must be {choices}"))
}
