//! Slope One (Lemire & Maclachlan 2005): basic, weighted and bi-polar.
//!
//! The *deviation* dev(j, i) is the mean of r(j) - r(i) over the users who rated both items, their *co-raters*. A
//! user's prediction for item j is the mean of the *terms* dev(j, i) + r(i) over the items i that the user rated.
//!
//! Lists are ranked on fixed-point deviations, whose sums do not depend on their order. So a list is the same for one
//! user or a batch, for an updated table or a new one, and for any thread count and instruction set.

mod build_table;
mod candidate_filter;
mod difference_row;
mod fit;
mod fixed_point;
mod model;
mod pair_statistics;
mod predict;
mod rank_on_demand;
mod rank_stored;
mod recommender;
mod sparse_tile;
mod statistics;
mod table;
mod tile;
mod update;

pub use fit::fit_slope_one;
pub use model::{SlopeOne, SlopeOneScheme};
pub use predict::compute_deviation;
pub use statistics::{compute_slope_one_statistics, restore_slope_one};
