//! Formal concept analysis and pattern structures.

mod basis;
mod covers;
mod generators;
mod intervals;
mod stability;
mod subgroups;
#[cfg(test)]
mod test_contexts;
mod transitive_reduction;

pub use basis::{ImplicationBasis, compute_canonical_basis};
pub use covers::compute_lower_covers;
pub use generators::{Generators, compute_proper_conclusions, find_generators};
pub use intervals::{IntervalDescription, IntervalTable};
pub use stability::compute_stability;
pub use subgroups::{BinnedTable, SubgroupConfig, Subgroups, find_subgroups};
pub use transitive_reduction::compute_transitive_reduction;
