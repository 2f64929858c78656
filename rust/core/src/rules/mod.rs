//! Association rules: generating them from itemsets, pruning them, and applying them to baskets.

mod constraints;
mod generate;
mod index;
mod recommend;
mod redundancy;
mod scored_rules;
mod significance;
mod split;
mod trie;

pub use constraints::RuleConstraints;
pub use generate::{RuleArrays, generate_rules};
pub use index::RuleIndex;
pub use recommend::RuleRecommendations;
pub use redundancy::find_redundant_rules;
pub use scored_rules::ScoredRules;
pub use significance::compute_proportion_bounds;
