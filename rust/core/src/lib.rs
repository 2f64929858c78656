//! The kernels of fastfca. They take and return flat arrays of dense indices; ids, files and tables are Python's.
//!
//! A module imports only from lower layers:
//!
//! 0. `error`
//! 1. `runtime`
//! 2. `collections`
//! 3. `text`, `recommend`, `itemsets`
//! 4. `rules`, `fca`

pub mod collections;
pub mod error;
pub mod fca;
pub mod itemsets;
pub mod recommend;
pub mod rules;
pub mod runtime;
pub mod text;
