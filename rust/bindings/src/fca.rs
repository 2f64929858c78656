//! The kernels of formal concept analysis.

use crate::conversion::{
    CsrInput, CsrOutput, IndexArray, InputArray, OutputArray, SparseMatrixInput, named_tuple_output,
};
use crate::itemsets::CountedItemsetsInput;
use crate::job::JobInput;
use fastfca_core::fca;
use pyo3::prelude::*;

named_tuple_output! {
    IntervalDescriptionOutput => kernel_types.IntervalDescription {
        attributes: OutputArray<i32>,
        lows: OutputArray<f64>,
        highs: OutputArray<f64>,
        counts: OutputArray<i64>,
    }
}

/// The derivation operators of an interval pattern structure on a matrix of objects × attributes.
#[pyclass(frozen, module = "fastfca._core")]
pub struct IntervalTable {
    table: fca::IntervalTable,
}

#[pymethods]
impl IntervalTable {
    #[new]
    fn new(py: Python, job: JobInput, matrix: SparseMatrixInput) -> PyResult<Self> {
        let (structure, values) = matrix.try_view()?;
        let table = job.run(py, |job| fca::IntervalTable::new(job, structure, values))?;
        Ok(IntervalTable { table })
    }

    /// Returns the common description of the objects, which may repeat.
    fn describe(&self, py: Python, job: JobInput, objects: IndexArray) -> PyResult<IntervalDescriptionOutput> {
        let objects = objects.as_slice()?;
        let description = job.run(py, |job| self.table.describe(job, objects))?;
        Ok(IntervalDescriptionOutput {
            attributes: description.attributes.into(),
            lows: description.lows.into(),
            highs: description.highs.into(),
            counts: description.counts.into(),
        })
    }

    /// Returns the objects that have a value inside the interval of each of the attributes.
    fn compute_extent(
        &self,
        py: Python,
        job: JobInput,
        attributes: IndexArray,
        lows: InputArray<f64>,
        highs: InputArray<f64>,
    ) -> PyResult<OutputArray<i32>> {
        let attributes = attributes.as_slice()?;
        let lows = lows.as_slice()?;
        let highs = highs.as_slice()?;
        let objects = job.run(py, |_| self.table.compute_extent(attributes, lows, highs))?;
        Ok(objects.into())
    }
}

/// Returns each concept's lower neighbours. `intents` must be all those with at least `min_count` objects.
#[pyfunction]
pub fn compute_lower_covers(
    py: Python,
    job: JobInput,
    context: CsrInput,
    intents: CountedItemsetsInput,
    min_count: u32,
) -> PyResult<CsrOutput> {
    let context = context.try_view()?;
    let (intents, counts) = intents.try_view()?;
    let covers = job.run(py, |job| fca::compute_lower_covers(job, context, intents, counts, min_count))?;
    Ok(CsrOutput::new(covers, intents.row_count()))
}

named_tuple_output! {
    ImplicationBasisOutput => kernel_types.ImplicationBasis {
        premises: CsrOutput,
        conclusions: CsrOutput,
        counts: OutputArray<i32>,
    }
}

/// Returns the implications of the Duquenne-Guigues basis whose premises have at least `min_count` objects.
#[pyfunction]
pub fn compute_canonical_basis(
    py: Python,
    job: JobInput,
    context: CsrInput,
    min_count: usize,
) -> PyResult<ImplicationBasisOutput> {
    let context = context.try_view()?;
    let basis = job.run(py, |job| fca::compute_canonical_basis(job, context, min_count))?;
    Ok(ImplicationBasisOutput {
        premises: CsrOutput::new(basis.premises, context.column_count()),
        conclusions: CsrOutput::new(basis.conclusions, context.column_count()),
        counts: basis.counts.into(),
    })
}

/// Returns the elements directly below each element of a partial order.
#[pyfunction]
pub fn compute_transitive_reduction(py: Python, job: JobInput, order: CsrInput) -> PyResult<CsrOutput> {
    let order = order.try_view()?;
    let covers = job.run(py, |job| fca::compute_transitive_reduction(job, order))?;
    Ok(CsrOutput::new(covers, order.row_count()))
}

/// Returns the stability of the concept of each intent.
#[pyfunction]
pub fn compute_stability(
    py: Python,
    job: JobInput,
    context: CsrInput,
    intents: CsrInput,
) -> PyResult<OutputArray<f64>> {
    let context = context.try_view()?;
    let intents = intents.try_view()?;
    Ok(job.run(py, |job| fca::compute_stability(job, context, intents))?.into())
}

named_tuple_output! {
    GeneratorsOutput => kernel_types.Generators {
        concepts: OutputArray<i32>,
        attributes: CsrOutput,
    }
}

/// Returns the minimal generators of each concept.
#[pyfunction]
pub fn find_generators(
    py: Python,
    job: JobInput,
    intents: CsrInput,
    upper_covers: CsrInput,
) -> PyResult<GeneratorsOutput> {
    let intents = intents.try_view()?;
    let upper_covers = upper_covers.try_view()?;
    let generators = job.run(py, |job| fca::find_generators(job, intents, upper_covers))?;
    Ok(GeneratorsOutput {
        concepts: generators.concepts.into(),
        attributes: CsrOutput::new(generators.attributes, intents.column_count()),
    })
}

/// `kernel_types.Generators`.
#[derive(FromPyObject)]
pub struct GeneratorsInput<'py> {
    concepts: IndexArray<'py>,
    attributes: CsrInput<'py>,
}

/// Returns what each generator implies beyond its proper subsets.
#[pyfunction]
pub fn compute_proper_conclusions(
    py: Python,
    job: JobInput,
    intents: CsrInput,
    generators: GeneratorsInput,
) -> PyResult<CsrOutput> {
    let intents = intents.try_view()?;
    let concepts = generators.concepts.as_slice()?;
    let attributes = generators.attributes.try_view()?;
    let conclusions = job.run(py, |job| fca::compute_proper_conclusions(job, intents, concepts, attributes))?;
    Ok(CsrOutput::new(conclusions, intents.column_count()))
}
