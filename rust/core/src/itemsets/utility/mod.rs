//! High-utility itemsets, after EFIM (Zida et al. 2015): projection, merging of equal rows, and two upper bounds.
//!
//! Each item of a basket has an integer *value*, so sums are exact. The *utility* of an itemset is the sum of its
//! values in the baskets that contain it. The bounds add only positive values, so negative ones hide no itemset.

mod mine;
mod projection;
mod projector;
mod result_sink;
mod root;
mod search;
mod subsets;
#[cfg(test)]
mod tests;
mod threshold;
mod top_transactions;
mod tuning;
mod types;

pub use mine::mine_high_utility_itemsets;
pub use types::UtilityItemsets;
