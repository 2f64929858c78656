//! The weight of item i for item j: i's coefficient in the ridge regression of j on i and the other head items.
//!
//! The *head* is the first items, and the others are the *tail*. With all items in the head, this is EASE (Steck 2019).
//! Let G be the Gram matrix, P the inverse of its ridged head block, B(i) = P G(head, i) the regression of a tail item
//! on the head, and S(i, j) = G(i, j) − B(i) · G(head, j) the residual covariance, with the ridge on its diagonal:
//!
//! | i    | j    | Weight                                  |
//! |------|------|-----------------------------------------|
//! | head | head | −P(i, j) / P(j, j)                      |
//! | head | tail | B(j)(i)                                 |
//! | tail | head | B(i)(j) / (S(i, i) P(j, j) + B(i)(j)²)  |
//! | tail | tail | S(i, j) / S(i, i)                       |

use super::dot_product::compute_dot_product;
use super::inverse::invert_matrix;
use super::matrix::{WeightMatrix, WeightMatrixView};
use super::pruning::{Pruning, RowSelector};
use super::tail_rows::TailRows;
use crate::error::{Result, ensure_length, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::simd::{prefetch, vectorized};

/// The rows of a task. A column of B is read for all of them at once, from one cache line.
const BAND_SIZE: usize = 16;
/// The estimated steps to select among the weights, for each entry of the Gram matrix.
const SELECTION_COST: usize = 8;
/// The rows of the Gram matrix and of B are loaded this many columns of the result ahead.
const PREFETCH_DISTANCE: usize = 8;

/// The parts of the Gram matrix that the regression needs.
pub struct RegressionProblem<'a> {
    pub head_size: usize,
    /// The result of [`compute_gram`](super::products::compute_gram).
    pub gram: &'a [f32],
    /// For each item, G(i, i) plus its ridge.
    pub diagonal: &'a [f32],
    /// G(i, j) for the pairs of tail items that are to get a weight.
    pub tail_products: WeightMatrixView<'a>,
}

/// Returns the pruned weights. A pair for which G is 0 has none, so every vote has supporters.
///
/// Fails if the shapes of the arguments do not match.
pub fn solve_regression(job: &Job, problem: &RegressionProblem, pruning: Pruning) -> Result<WeightMatrix> {
    let item_count = problem.diagonal.len();
    let head_size = problem.head_size;
    ensure_value(
        (1..=item_count).contains(&head_size),
        "head_size",
        head_size as f64,
        "from 1 to the number of items",
    )?;
    ensure_length("gram", problem.gram.len(), item_count * head_size)?;
    problem.tail_products.ensure_shape("an axis of tail_products", item_count, item_count)?;
    pruning.validate(item_count)?;
    job.reserve(size_of::<f32>() * (item_count + head_size) * head_size)?;
    let solution = Solution::new(job, problem)?;

    let make_scratch = || Ok([(); BAND_SIZE].map(|()| RowSelector::new(pruning)));
    let head_bands = (0..head_size).step_by(BAND_SIZE).map(|start| start..head_size.min(start + BAND_SIZE));
    let tail_bands = (head_size..item_count).step_by(BAND_SIZE).map(|start| start..item_count.min(start + BAND_SIZE));
    let bands: Vec<_> = head_bands.chain(tail_bands).collect();
    let cost = SELECTION_COST * problem.gram.len();
    let parts = job.map_with(bands.into_iter(), cost, make_scratch, |selectors, band| {
        job.check_cancelled()?;
        let mut rows = Vec::new();
        for (selector, item) in selectors.iter_mut().zip(band.clone()) {
            if selector.start_row(item) {
                rows.push((item, selector));
            }
        }
        if band.start < head_size {
            solution.insert_head_rows(&mut rows);
        } else {
            for (item, selector) in rows {
                vectorized!(job.simd_level, solution.insert_tail_row(item, selector));
            }
        }
        let mut part = WeightMatrix::with_capacity(0)?;
        for selector in &mut selectors[..band.len()] {
            selector.finish_row(job, &mut part)?;
        }
        Ok(part)
    })?;
    WeightMatrix::concatenate(parts)
}

struct Solution<'a> {
    problem: &'a RegressionProblem<'a>,
    /// P, flattened.
    inverse: Vec<f32>,
    inverse_diagonal: Vec<f32>,
    tail_rows: TailRows<'a>,
}

impl<'a> Solution<'a> {
    fn new(job: &Job, problem: &'a RegressionProblem<'a>) -> Result<Self> {
        let size = problem.head_size;
        let get_entry = |i: usize, j: usize| if i == j { problem.diagonal[i] } else { problem.gram[i * size + j] };
        let inverse = invert_matrix(job, size, get_entry)?;
        let inverse_diagonal = inverse.iter().step_by(size + 1).copied().collect();
        let tail_rows = TailRows::new(job, problem.gram, &inverse, size)?;
        Ok(Solution { problem, inverse, inverse_diagonal, tail_rows })
    }

    /// Inserts the weights of some adjacent head items, column by column.
    fn insert_head_rows(&self, rows: &mut [(usize, &mut RowSelector)]) {
        let size = self.problem.head_size;
        for j in 0..size {
            let factor = -1.0 / self.inverse_diagonal[j];
            for (i, selector) in rows.iter_mut() {
                if self.problem.gram[j.max(*i) * size + j.min(*i)] > 0.0 {
                    selector.insert(j, factor * self.inverse[j * size + *i]);
                }
            }
        }
        let Some(&(first_item, _)) = rows.first() else { return };
        let item_count = self.problem.diagonal.len();
        for j in size..item_count {
            // Each row is read at one position only, which the processor does not anticipate.
            let later_item = (j + PREFETCH_DISTANCE).min(item_count - 1);
            prefetch(&self.tail_rows.get_gram_row(later_item)[first_item]);
            prefetch(&self.tail_rows.get_coefficients(later_item)[first_item]);
            let gram_row = self.tail_rows.get_gram_row(j);
            let coefficients = self.tail_rows.get_coefficients(j);
            for (i, selector) in rows.iter_mut() {
                if gram_row[*i] > 0.0 {
                    selector.insert(j, coefficients[*i]);
                }
            }
        }
    }

    #[inline(always)]
    fn insert_tail_row(&self, i: usize, selector: &mut RowSelector) {
        let gram_row = self.tail_rows.get_gram_row(i);
        let coefficients = self.tail_rows.get_coefficients(i);
        let variance = self.problem.diagonal[i] - compute_dot_product(coefficients, gram_row);
        let size = self.problem.head_size;
        let products = self.problem.tail_products.row(i);
        // The rows are far apart in memory, so their loads must overlap.
        for (j, _) in products.iter().filter(|&(j, _)| j >= size) {
            self.tail_rows.prefetch_gram_row(j);
        }
        for (j, product) in products.iter().filter(|&(j, _)| j >= size) {
            selector.insert(j, (product - self.tail_rows.multiply_gram_row(coefficients, j)) / variance);
        }
        for (j, (&coefficient, &product)) in coefficients.iter().zip(gram_row).enumerate() {
            if product > 0.0 {
                selector.insert(j, coefficient / (variance * self.inverse_diagonal[j] + coefficient * coefficient));
            }
        }
    }
}
