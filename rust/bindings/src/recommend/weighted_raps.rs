//! Building weighted RAPS, and the item × item matrices that its votes are made from.

use super::model::Model;
use crate::conversion::{
    CsrInput, CsrOutput, IndexArray, InputArray, OutputArray, SparseMatrixInput, named_tuple_output,
};
use crate::errors::to_python_error;
use crate::job::JobInput;
use fastfca_core::recommend::{
    self, Pruning, RegressionProblem, TransitionWindow, Votes, WeightMatrix, WeightMatrixView,
};
use pyo3::prelude::*;

/// Returns the first `head_size` columns of XᵀX, flattened by row, with 0 above the diagonal.
#[pyfunction]
pub fn compute_gram(
    py: Python,
    job: JobInput,
    matrix: WeightMatrixInput,
    head_size: usize,
    sum_bounds: InputArray<f32>,
) -> PyResult<OutputArray<f32>> {
    let sum_bounds = sum_bounds.as_slice()?;
    let matrix = matrix.try_view()?;
    Ok(job.run(py, |job| recommend::compute_gram(job, matrix, head_size, sum_bounds))?.into())
}

/// Returns LᵀR, pruned.
#[pyfunction]
pub fn multiply_top_k(
    py: Python,
    job: JobInput,
    left: WeightMatrixInput,
    right: WeightMatrixInput,
    sum_bounds: InputArray<f32>,
    pruning: PruningInput,
) -> PyResult<WeightMatrixOutput> {
    let left = left.try_view()?;
    let right = right.try_view()?;
    let sum_bounds = sum_bounds.as_slice()?;
    let pruning = pruning.try_view()?;
    Ok(job.run(py, |job| recommend::multiply_top_k(job, left, right, sum_bounds, pruning))?.into())
}

/// Returns, pruned, the sum over users of x(i) × x(j) × direction weight / gap.
#[pyfunction]
pub fn sum_transitions(
    py: Python,
    job: JobInput,
    matrix: WeightMatrixInput,
    ages: InputArray<f32>,
    window: TransitionWindowInput,
    sum_bounds: InputArray<f32>,
    pruning: PruningInput,
) -> PyResult<WeightMatrixOutput> {
    let matrix = matrix.try_view()?;
    let ages = ages.as_slice()?;
    let sum_bounds = sum_bounds.as_slice()?;
    let window = TransitionWindow { max_gap: window.max_gap, backward_weight: window.backward_weight };
    let pruning = pruning.try_view()?;
    Ok(job.run(py, |job| recommend::sum_transitions(job, matrix, ages, window, sum_bounds, pruning))?.into())
}

/// Returns, pruned, each item's coefficient in the ridge regression of each other item on it and the head.
#[pyfunction]
pub fn solve_regression(
    py: Python,
    job: JobInput,
    problem: RegressionProblemInput,
    pruning: PruningInput,
) -> PyResult<WeightMatrixOutput> {
    let problem = RegressionProblem {
        head_size: problem.head_size,
        gram: problem.gram.as_slice()?,
        diagonal: problem.diagonal.as_slice()?,
        tail_products: problem.tail_products.try_view()?,
    };
    let pruning = pruning.try_view()?;
    Ok(job.run(py, |job| recommend::solve_regression(job, &problem, pruning))?.into())
}

/// Selects each user's best unrated items, and returns their scores under each layer and variant of the input.
#[pyfunction]
pub fn score_candidates(
    py: Python,
    job: JobInput,
    histories: CsrInput,
    layers: Vec<(WeightMatrixInput, InputArray<f32>)>,
    column_weights: InputArray<f32>,
    candidate_count: usize,
) -> PyResult<CandidateScoresOutput> {
    let histories = histories.try_view()?;
    let mut layer_views = Vec::new();
    for (weights, inputs) in &layers {
        layer_views.push((weights.try_view()?, inputs.as_slice()?));
    }
    let column_weights = column_weights.as_slice()?;
    let candidates =
        job.run(py, |job| recommend::score_candidates(job, histories, &layer_views, column_weights, candidate_count))?;
    Ok(CandidateScoresOutput { items: candidates.items.into(), scores: candidates.scores.into() })
}

/// Returns the model that scores with `votes`. `inputs` is aligned with the ratings.
#[pyfunction]
pub fn fit_weighted_raps(
    py: Python,
    job: JobInput,
    ratings: SparseMatrixInput,
    inputs: InputArray<f64>,
    votes: VotesInput,
) -> PyResult<Model> {
    let (structure, values) = ratings.try_view()?;
    let inputs = inputs.as_slice()?;
    let long_term = votes.long_term.iter().map(WeightMatrixInput::try_view).collect::<PyResult<Vec<_>>>()?;
    let short_term = votes.short_term.iter().map(WeightMatrixInput::try_view).collect::<PyResult<Vec<_>>>()?;
    let repeat_weights = votes.repeat_weights.as_slice()?;
    let recommender = job.run(py, |job| {
        let votes = Votes::from_views(job, &long_term, &short_term, repeat_weights)?;
        recommend::fit_weighted_raps(job, structure, values, inputs, votes)
    })?;
    Ok(Model::new(recommender))
}

/// `kernel_types.WeightMatrix`.
#[derive(FromPyObject)]
pub struct WeightMatrixInput<'py> {
    structure: CsrInput<'py>,
    values: InputArray<'py, f32>,
}

impl WeightMatrixInput<'_> {
    fn try_view(&self) -> PyResult<WeightMatrixView<'_>> {
        WeightMatrixView::try_new(self.structure.try_view()?, self.values.as_slice()?).map_err(to_python_error)
    }
}

/// `kernel_types.Pruning`.
#[derive(FromPyObject)]
pub struct PruningInput<'py> {
    row_limits: IndexArray<'py>,
    column_weights: InputArray<'py, f32>,
}

impl PruningInput<'_> {
    fn try_view(&self) -> PyResult<Pruning<'_>> {
        Ok(Pruning { row_limits: self.row_limits.as_slice()?, column_weights: self.column_weights.as_slice()? })
    }
}

/// `kernel_types.TransitionWindow`.
#[derive(FromPyObject)]
pub struct TransitionWindowInput {
    max_gap: f32,
    backward_weight: f32,
}

/// `kernel_types.RegressionProblem`.
#[derive(FromPyObject)]
pub struct RegressionProblemInput<'py> {
    head_size: usize,
    gram: InputArray<'py, f32>,
    diagonal: InputArray<'py, f32>,
    tail_products: WeightMatrixInput<'py>,
}

/// `kernel_types.Votes`.
#[derive(FromPyObject)]
pub struct VotesInput<'py> {
    long_term: Vec<WeightMatrixInput<'py>>,
    short_term: Vec<WeightMatrixInput<'py>>,
    repeat_weights: InputArray<'py, f32>,
}

named_tuple_output! {
    WeightMatrixOutput => kernel_types.WeightMatrix {
        structure: CsrOutput,
        values: OutputArray<f32>,
    }
}

impl From<WeightMatrix> for WeightMatrixOutput {
    /// Every matrix that a kernel returns is square.
    fn from(matrix: WeightMatrix) -> Self {
        let item_count = matrix.row_count();
        WeightMatrixOutput { structure: CsrOutput::new(matrix.structure, item_count), values: matrix.values.into() }
    }
}

named_tuple_output! {
    VotesOutput => kernel_types.Votes {
        long_term: Vec<WeightMatrixOutput>,
        short_term: Vec<WeightMatrixOutput>,
        repeat_weights: OutputArray<f32>,
    }
}

impl From<Votes> for VotesOutput {
    fn from(votes: Votes) -> Self {
        VotesOutput {
            long_term: votes.long_term.into_iter().map(Into::into).collect(),
            short_term: votes.short_term.into_iter().map(Into::into).collect(),
            repeat_weights: votes.repeat_weights.into(),
        }
    }
}

named_tuple_output! {
    CandidateScoresOutput => kernel_types.CandidateScores {
        items: OutputArray<i32>,
        scores: OutputArray<f32>,
    }
}
