//! Fitting recommenders and querying them.

pub mod co_raters;
pub mod history;
pub mod model;
pub mod raps;
pub mod slope_one;
pub mod weighted_raps;
