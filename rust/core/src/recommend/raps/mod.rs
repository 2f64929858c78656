//! RAPS (Ignatov & Kornilov 2015).
//!
//! The *likers* of item i are the users whose rating of i is in the `like` interval. Item i *votes* for item j if some
//! liker of i rated j, and none *vetoes* j by a rating outside the interval. An item's score is the number of votes
//! from the items that the target user likes. For items that the target has not rated, the votes do not depend on the
//! target, so they form one item × item table of bits.

mod bit_sliced_counter;
mod fit;
mod held_out;
mod model;
mod recommender;
mod statistics;
mod update;

pub use fit::fit_raps;
pub use model::Raps;
pub use statistics::{compute_raps_statistics, restore_raps};
