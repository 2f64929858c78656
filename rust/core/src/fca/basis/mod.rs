//! The Duquenne-Guigues basis of a context.
//!
//! `search` visits the intents and pseudo-intents. It gets their extents from `child_extents` and their closures from
//! `context`. It records implications in the trees of `implication_tree`, under which `closed_set` closes the later
//! sets. `forest` shares the trees between threads, and `output` sorts the result.

mod attribute_stack;
mod child_extents;
mod closed_set;
mod compute;
mod context;
mod forest;
mod implication_tree;
mod output;
mod search;

pub use compute::compute_canonical_basis;
pub use output::ImplicationBasis;
