//! Recommenders whose score is a sum of item-to-item terms.
//!
//! Each model has a `fit_*` function and implements [`Recommender`]. The models share the top-k selection, the
//! explanation of scores and the scheduling of both.

mod co_raters;
mod explain;
mod item_table;
mod query;
mod raps;
mod recommender;
mod score_pairs;
mod slope_one;
mod term_statistics;
mod top_k;
mod types;
mod weighted_raps;

pub use co_raters::{CoRaterCounts, count_co_raters};
pub use explain::{Contribution, ExplainQuery};
pub use query::Query;
pub use raps::{Raps, compute_raps_statistics, fit_raps, restore_raps};
pub use recommender::Recommender;
pub use slope_one::{
    SlopeOne, SlopeOneScheme, compute_deviation, compute_slope_one_statistics, fit_slope_one, restore_slope_one,
};
pub use top_k::RankedLists;
pub use types::{Interval, Pairs, RatingChanges};
pub use weighted_raps::{
    CandidateScores, Pruning, RegressionProblem, TransitionWindow, Votes, WeightMatrix, WeightMatrixView, WeightedRaps,
    compute_gram, fit_weighted_raps, multiply_top_k, score_candidates, solve_regression, sum_transitions,
};
