//! Weighted RAPS: a sum of item-to-item votes whose weights are learnt. docs/methods.md defines them.
//!
//! Python weights the ratings and chooses the settings. These kernels compute the sparse item × item matrices
//! ([`multiply_top_k`], [`sum_transitions`], [`solve_regression`]), and score profiles with them.

mod accumulator;
mod candidates;
mod dot_product;
mod inverse;
mod matrix;
mod model;
mod products;
mod pruning;
mod regression;
mod rerank;
mod sort_key;
mod tail_rows;
mod transitions;
mod votes;

pub use candidates::{CandidateScores, score_candidates};
pub use matrix::{WeightMatrix, WeightMatrixView};
pub use model::{WeightedRaps, fit_weighted_raps};
pub use products::{compute_gram, multiply_top_k};
pub use pruning::Pruning;
pub use regression::{RegressionProblem, solve_regression};
pub use transitions::{TransitionWindow, sum_transitions};
pub use votes::Votes;
