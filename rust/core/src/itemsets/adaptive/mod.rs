//! The itemsets of the adaptive rule model (Hikmawati, Maulidevi & Surendro 2022).
//!
//! The utility U(X) of an itemset is its support times the mean utility of its items. X is in the result if U reaches
//! the threshold for X and for all its subsets. The lowest of these values, the *minimum subset utility*, never rises
//! as X grows, so a limit on the number of itemsets makes this a top-k search.

mod count_source;
mod level;
mod mine;
mod search;
mod threshold;
mod types;

pub use mine::{mine_adaptive_from_counts, mine_adaptive_itemsets};
pub use types::{AdaptiveConfig, AdaptiveItemsets};
