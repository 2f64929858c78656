//! The minimal generators of concepts, and the proper premises among them.
//!
//! A subset of an intent generates it exactly if no upper neighbour's intent contains that subset (Pfaltz & Taylor
//! 2002). `transversals` finds the minimal such subsets of one concept, and `find` those of all. `proper_premises`
//! compares each generator's closure with those of its subsets.

mod find;
mod proper_premises;
mod transversals;

pub use find::find_generators;
pub use proper_premises::compute_proper_conclusions;
pub use transversals::Generators;
