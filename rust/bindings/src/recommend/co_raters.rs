//! Counting the users that pairs of items have in common.

use crate::conversion::{IndexArray, IntervalInput, OutputArray, SparseMatrixInput, named_tuple_output};
use crate::job::JobInput;
use fastfca_core::collections::sparse_matrix::SparseMatrix;
use fastfca_core::recommend::{self, CoRaterCounts};
use pyo3::prelude::*;

/// Counts, for each pair of `items` and `other_items`, the users who rated and who liked both.
#[pyfunction]
pub fn count_co_raters(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    like: IntervalInput,
    items: IndexArray,
    other_items: IndexArray,
) -> PyResult<CoRaterCountsOutput> {
    let (structure, values) = ratings.try_view()?;
    let items = items.as_slice()?;
    let other_items = other_items.as_slice()?;
    let counts = job.run(py, |job| {
        let ratings = SparseMatrix::new(job, structure, values)?;
        recommend::count_co_raters(job, &ratings, like.into(), items, other_items)
    })?;
    Ok(CoRaterCountsOutput::new(counts.iter()))
}

named_tuple_output! {
    CoRaterCountsOutput => kernel_types.CoRaterCounts {
        co_rater_counts: OutputArray<i32>,
        liker_counts: OutputArray<i32>,
        co_liker_counts: OutputArray<i32>,
    }
}

impl CoRaterCountsOutput {
    pub fn new<'a>(counts: impl Iterator<Item = &'a CoRaterCounts> + Clone) -> Self {
        let collect_field = |get_field: fn(&CoRaterCounts) -> u32| counts.clone().map(get_field).collect::<Vec<_>>();
        CoRaterCountsOutput {
            co_rater_counts: collect_field(|pair| pair.co_rater_count).into(),
            liker_counts: collect_field(|pair| pair.liker_count).into(),
            co_liker_counts: collect_field(|pair| pair.co_liker_count).into(),
        }
    }
}
