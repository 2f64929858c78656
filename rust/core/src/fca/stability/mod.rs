//! The stability of concepts (Kuznetsov 2007): the fraction of an extent's subsets that have the concept's intent.
//!
//! The *face* of an attribute outside the intent is the set of the extent's objects that lack it. A subset has the
//! intent exactly if it intersects every face. `faces` finds the faces, and `probability` counts those subsets. Neither
//! needs any other concept, so the lattice may be cut off at any count.

mod compute;
mod faces;
mod probability;

pub use compute::compute_stability;
