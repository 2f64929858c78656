//! The kernels that mine and count itemsets.

use crate::conversion::{CsrInput, CsrOutput, IndexArray, InputArray, OutputArray, named_tuple_output};
use crate::errors::make_choice_error;
use crate::job::JobInput;
use fastfca_core::collections::csr::CsrView;
use fastfca_core::itemsets::adaptive::{self, AdaptiveConfig};
use fastfca_core::itemsets::counted::CountedItemsets;
use fastfca_core::itemsets::frequent::{self, ItemsetKind, SearchConfig};
use fastfca_core::itemsets::{support, utility};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

/// `kernel_types.CountedItemsets`.
#[derive(FromPyObject)]
pub struct CountedItemsetsInput<'py> {
    itemsets: CsrInput<'py>,
    counts: IndexArray<'py>,
}

impl CountedItemsetsInput<'_> {
    /// Borrows the itemsets, validated as in [`CsrInput::try_view`], and their counts.
    pub fn try_view(&self) -> PyResult<(CsrView<'_>, &[u32])> {
        Ok((self.itemsets.try_view()?, self.counts.as_slice()?))
    }
}

named_tuple_output! {
    CountedItemsetsOutput => kernel_types.CountedItemsets {
        itemsets: CsrOutput,
        counts: OutputArray<i32>,
    }
}

/// `kernel_types.SearchConfig`.
#[derive(FromPyObject)]
pub struct SearchConfigInput<'py> {
    item_order: IndexArray<'py>,
    root_ranks: IndexArray<'py>,
    kind: PyBackedStr,
    min_count: u32,
    max_length: usize,
    is_limited: InputArray<'py, bool>,
    max_limited_items: usize,
}

impl SearchConfigInput<'_> {
    fn try_view(&self) -> PyResult<SearchConfig<'_>> {
        Ok(SearchConfig {
            item_order: self.item_order.as_slice()?,
            root_ranks: self.root_ranks.as_slice()?,
            kind: parse_kind(&self.kind)?,
            min_count: self.min_count,
            max_length: self.max_length,
            is_limited: self.is_limited.as_slice()?,
            max_limited_items: self.max_limited_items,
        })
    }
}

fn parse_kind(name: &str) -> PyResult<ItemsetKind> {
    match name {
        "all" => Ok(ItemsetKind::All),
        "closed" => Ok(ItemsetKind::Closed),
        "maximal" => Ok(ItemsetKind::Maximal),
        _ => Err(make_choice_error("kind", name, "all, closed or maximal")),
    }
}

/// Returns the itemsets in colexicographic order of their ranks. Each holds `output_ids[rank]`, ascending.
#[pyfunction]
pub fn mine_frequent_itemsets(
    py: Python,
    job: JobInput,
    baskets: CsrInput,
    config: SearchConfigInput,
    output_ids: InputArray<i32>,
) -> PyResult<CountedItemsetsOutput> {
    let item_count = baskets.column_count;
    let baskets = baskets.try_view()?;
    let config = config.try_view()?;
    let output_ids = output_ids.as_slice()?;
    let result = job.run(py, |job| frequent::mine_frequent_itemsets(job, baskets, &config, output_ids))?;
    Ok(CountedItemsetsOutput { itemsets: CsrOutput::new(result.itemsets, item_count), counts: result.counts.into() })
}

/// Returns the lowest count, from `config.min_count` up, at which the itemsets weigh at most `max_weight`.
#[pyfunction]
pub fn find_min_count(
    py: Python,
    job: JobInput,
    baskets: CsrInput,
    config: SearchConfigInput,
    weights_by_length: InputArray<f64>,
    max_weight: f64,
) -> PyResult<u32> {
    let baskets = baskets.try_view()?;
    let config = config.try_view()?;
    let weights_by_length = weights_by_length.as_slice()?;
    job.run(py, |job| frequent::find_min_count(job, baskets, &config, weights_by_length, max_weight))
}

/// Returns the number of baskets that contain each itemset.
#[pyfunction]
pub fn count_itemsets(py: Python, job: JobInput, baskets: CsrInput, itemsets: CsrInput) -> PyResult<OutputArray<i32>> {
    let baskets = baskets.try_view()?;
    let itemsets = itemsets.try_view()?;
    let counts = job.run(py, |job| support::count_itemsets(job, baskets, itemsets))?;
    Ok(counts.into())
}

/// Returns the baskets that contain each itemset.
#[pyfunction]
pub fn compute_tidsets(py: Python, job: JobInput, baskets: CsrInput, itemsets: CsrInput) -> PyResult<CsrOutput> {
    let baskets = baskets.try_view()?;
    let itemsets = itemsets.try_view()?;
    let tidsets = job.run(py, |job| support::compute_tidsets(job, baskets, itemsets))?;
    Ok(CsrOutput::new(tidsets, baskets.row_count()))
}

/// Returns the distinct, non-empty sets that remain of the itemsets without their required items.
#[pyfunction]
pub fn find_missing_subsets(
    py: Python,
    job: JobInput,
    itemsets: CsrInput,
    is_required: InputArray<bool>,
) -> PyResult<CsrOutput> {
    let item_count = itemsets.column_count;
    let itemsets = itemsets.try_view()?;
    let is_required = is_required.as_slice()?;
    let subsets = job.run(py, |_| support::find_missing_subsets(itemsets, is_required))?;
    Ok(CsrOutput::new(subsets, item_count))
}

named_tuple_output! {
    UtilityItemsetsOutput => kernel_types.UtilityItemsets {
        itemsets: CsrOutput,
        counts: OutputArray<i32>,
        utilities: OutputArray<i64>,
    }
}

/// Returns the itemsets whose values add up to at least `min_utility`, in no particular order.
#[pyfunction]
pub fn mine_high_utility_itemsets(
    py: Python,
    job: JobInput,
    baskets: CsrInput,
    values: InputArray<i64>,
    min_utility: i64,
    top: Option<usize>,
    max_length: usize,
) -> PyResult<UtilityItemsetsOutput> {
    let item_count = baskets.column_count;
    let baskets = baskets.try_view()?;
    let values = values.as_slice()?;
    let result =
        job.run(py, |job| utility::mine_high_utility_itemsets(job, baskets, values, min_utility, top, max_length))?;
    Ok(UtilityItemsetsOutput {
        itemsets: CsrOutput::new(result.itemsets.itemsets, item_count),
        counts: result.itemsets.counts.into(),
        utilities: result.utilities.into(),
    })
}

/// `kernel_types.AdaptiveConfig`.
#[derive(FromPyObject)]
pub struct AdaptiveConfigInput<'py> {
    item_utilities: InputArray<'py, f64>,
    threshold: f64,
    max_itemsets: Option<usize>,
}

impl AdaptiveConfigInput<'_> {
    fn try_view(&self) -> PyResult<AdaptiveConfig<'_>> {
        Ok(AdaptiveConfig {
            item_utilities: self.item_utilities.as_slice()?,
            threshold: self.threshold,
            max_itemsets: self.max_itemsets,
        })
    }
}

named_tuple_output! {
    AdaptiveItemsetsOutput => kernel_types.AdaptiveItemsets {
        itemsets: CsrOutput,
        counts: OutputArray<i32>,
        raised_threshold: Option<f64>,
    }
}

impl AdaptiveItemsetsOutput {
    fn new(counted: CountedItemsets, raised_threshold: Option<f64>, item_count: usize) -> Self {
        AdaptiveItemsetsOutput {
            itemsets: CsrOutput::new(counted.itemsets, item_count),
            counts: counted.counts.into(),
            raised_threshold,
        }
    }
}

/// Returns the itemsets whose utility, and that of all their subsets, reaches the threshold.
#[pyfunction]
pub fn mine_adaptive_itemsets(
    py: Python,
    job: JobInput,
    baskets: CsrInput,
    config: AdaptiveConfigInput,
) -> PyResult<AdaptiveItemsetsOutput> {
    let item_count = baskets.column_count;
    let baskets = baskets.try_view()?;
    let config = config.try_view()?;
    let result = job.run(py, |job| adaptive::mine_adaptive_itemsets(job, baskets, &config))?;
    Ok(AdaptiveItemsetsOutput::new(result.itemsets, result.raised_threshold, item_count))
}

named_tuple_output! {
    AdaptiveStepOutput => kernel_types.AdaptiveStep {
        result: AdaptiveItemsetsOutput,
        cutoff: f64,
        uncounted_itemsets: CsrOutput,
    }
}

/// Returns the adaptive itemsets that follow from the known counts, and the candidates that still need a count.
#[pyfunction]
pub fn mine_adaptive_from_counts(
    py: Python,
    job: JobInput,
    counted: CountedItemsetsInput,
    basket_count: usize,
    config: AdaptiveConfigInput,
    cutoff: f64,
) -> PyResult<AdaptiveStepOutput> {
    let item_count = counted.itemsets.column_count;
    let (itemsets, counts) = counted.try_view()?;
    let config = config.try_view()?;
    let step =
        job.run(py, |job| adaptive::mine_adaptive_from_counts(job, itemsets, counts, basket_count, &config, cutoff))?;
    Ok(AdaptiveStepOutput {
        result: AdaptiveItemsetsOutput::new(step.itemsets, step.raised_threshold, item_count),
        cutoff: step.cutoff,
        uncounted_itemsets: CsrOutput::new(step.uncounted_itemsets, item_count),
    })
}
