//! Subgroup discovery: the interval patterns with the highest weighted relative accuracy for a binary target.
//!
//! `table` holds a bitmap for each bin. `search` collects the patterns above a threshold, among the conditions that
//! `children` lists, and `selection` takes those that are not near copies. `find` chooses the thresholds and the depth,
//! within the limit of `budget`.

mod budget;
mod children;
mod find;
mod search;
mod selection;
mod table;

pub use find::{SubgroupConfig, Subgroups, find_subgroups};
pub use table::BinnedTable;
