//! The edges of a concept lattice.
//!
//! The lower neighbours of a concept are the maximal intersections of its extent with the attributes outside its intent
//! (Lindig 2000). For each concept, `projection` restricts the context to its extent, and `neighbours` finds the
//! maximal columns of the result. `mask_context` replaces both steps below a concept with few objects.

mod compute;
mod mask_context;
mod neighbours;
mod projected_context;
mod projection;
mod state;

pub use compute::compute_lower_covers;
