//! Running a kernel without the GIL, while Python still handles signals and receives progress.

use crate::conversion::named_tuple_output;
use crate::errors::{make_choice_error, to_python_error};
use fastfca_core::error::Error;
use fastfca_core::itemsets::memory_model::{
    DATABASE_ENTRY_BYTES, ITEMSET_BYTES, ITEMSET_INDEX_BYTES, ITEMSET_ITEM_BYTES, RULE_BYTES,
};
use fastfca_core::runtime::job::Job;
use fastfca_core::runtime::simd::SimdLevel;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use std::sync::OnceLock;

/// `kernel_types.Job`.
#[derive(FromPyObject)]
pub struct JobInput {
    thread_count: usize,
    simd_level: Option<PyBackedStr>,
    memory_budget: usize,
    progress_callback: Option<Py<PyAny>>,
}

impl JobInput {
    /// Runs `kernel` without the GIL.
    ///
    /// An exception from a signal handler or from the progress callback cancels the kernel, and is raised in place of
    /// its result.
    pub fn run<R: Send>(&self, py: Python, kernel: impl FnOnce(&Job) -> Result<R, Error> + Send) -> PyResult<R> {
        let simd_level = self.resolve_simd_level()?;
        let callback_error = OnceLock::new();
        let should_continue = |progress| match Python::try_attach(|py| self.report_progress(py, progress)) {
            Some(Ok(())) => true,
            Some(Err(error)) => {
                callback_error.get_or_init(|| error);
                false
            }
            // The interpreter is shutting down, so nothing will receive the result.
            None => false,
        };
        let result = py.detach(|| {
            let job = Job::new(self.thread_count, simd_level, self.memory_budget, &should_continue);
            kernel(&job)
        });
        match callback_error.into_inner() {
            Some(error) => Err(error),
            None => result.map_err(to_python_error),
        }
    }

    fn resolve_simd_level(&self) -> PyResult<SimdLevel> {
        let Some(requested_name) = self.simd_level.as_deref() else {
            return Ok(SimdLevel::detect_best());
        };
        for (name, level) in SimdLevel::iter_available() {
            if name == requested_name {
                return Ok(level);
            }
        }
        Err(make_choice_error("simd_level", requested_name, "an instruction set that this processor has"))
    }

    /// Runs pending signal handlers, and then the progress callback.
    fn report_progress(&self, py: Python, progress: f64) -> PyResult<()> {
        py.check_signals()?;
        if let Some(callback) = &self.progress_callback {
            callback.call1(py, (progress,))?;
        }
        Ok(())
    }
}

/// Returns the instruction sets of this processor, slowest first.
#[pyfunction]
pub fn list_simd_levels() -> Vec<&'static str> {
    SimdLevel::iter_available().map(|(name, _)| name).collect()
}

named_tuple_output! {
    MemoryModelOutput => kernel_types.MemoryModel {
        database_entry_bytes: usize,
        itemset_bytes: usize,
        itemset_item_bytes: usize,
        itemset_index_bytes: usize,
        rule_bytes: usize,
    }
}

/// Returns the sizes that the mining kernels charge to a job.
#[pyfunction]
pub fn get_memory_model() -> MemoryModelOutput {
    MemoryModelOutput {
        database_entry_bytes: DATABASE_ENTRY_BYTES,
        itemset_bytes: ITEMSET_BYTES,
        itemset_item_bytes: ITEMSET_ITEM_BYTES,
        itemset_index_bytes: ITEMSET_INDEX_BYTES,
        rule_bytes: RULE_BYTES,
    }
}
