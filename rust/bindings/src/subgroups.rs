//! The kernel of subgroup discovery.

use crate::conversion::{CsrInput, CsrOutput, IndexArray, InputArray, OutputArray, named_tuple_output};
use crate::job::JobInput;
use fastfca_core::fca;
use pyo3::prelude::*;

/// `kernel_types.BinnedTable`.
#[derive(FromPyObject)]
pub struct BinnedTableInput<'py> {
    columns: CsrInput<'py>,
    bins: IndexArray<'py>,
    attribute_starts: IndexArray<'py>,
    is_ordered: InputArray<'py, bool>,
    is_positive: InputArray<'py, bool>,
}

/// `kernel_types.SubgroupConfig`.
#[derive(FromPyObject)]
pub struct SubgroupConfigInput {
    top: usize,
    max_attributes: usize,
    max_overlap: f64,
    work_limit: Option<usize>,
}

named_tuple_output! {
    SubgroupsOutput => kernel_types.Subgroups {
        low_bins: CsrOutput,
        high_bins: CsrOutput,
        counts: OutputArray<i32>,
        positive_counts: OutputArray<i32>,
        max_attributes: usize,
    }
}

/// Returns the best patterns by weighted relative accuracy, without near copies.
#[pyfunction]
pub fn find_subgroups(
    py: Python,
    job: JobInput,
    table: BinnedTableInput,
    config: SubgroupConfigInput,
) -> PyResult<SubgroupsOutput> {
    let table = fca::BinnedTable {
        columns: table.columns.try_view()?,
        bins: table.bins.as_slice()?,
        attribute_starts: table.attribute_starts.as_slice()?,
        is_ordered: table.is_ordered.as_slice()?,
        is_positive: table.is_positive.as_slice()?,
    };
    let config = fca::SubgroupConfig {
        top: config.top,
        max_attributes: config.max_attributes,
        max_overlap: config.max_overlap,
        work_limit: config.work_limit,
    };
    let subgroups = job.run(py, |job| fca::find_subgroups(job, table, config))?;
    let bin_count = table.attribute_starts.last().map_or(0, |&end| end as usize);
    Ok(SubgroupsOutput {
        low_bins: CsrOutput::new(subgroups.low_bins, bin_count),
        high_bins: CsrOutput::new(subgroups.high_bins, bin_count),
        counts: subgroups.counts.into(),
        positive_counts: subgroups.positive_counts.into(),
        max_attributes: subgroups.max_attributes,
    })
}
