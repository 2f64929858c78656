//! All, closed and maximal frequent itemsets.
//!
//! Each item has a rank, and an itemset is found under its highest rank, the *root rank*. Results are in
//! colexicographic order of ranks: every itemset of the first k ranks precedes any that contains the next rank.
//!
//! One depth-first search (`search`) stores the baskets of a node as rows (`row_search`), as bitmaps (`bitmap_search`)
//! or as weighted masks (`mask_search`, `maximal_search`). It reports its nodes to a visitor: `tree` for all itemsets,
//! `collector` for closed and maximal ones, and `min_count_search` and `size_estimate` to only count them. For a wide
//! table, `transposed_search` runs it over the baskets instead of the items.

mod batches;
mod binomial;
mod bitmap_search;
mod collector;
mod column_mask;
mod config;
mod intersections;
mod mask_search;
mod maximal_search;
mod min_count_search;
mod mine;
mod node;
mod output;
mod root;
mod row_search;
mod search;
mod size_estimate;
mod strategy;
#[cfg(test)]
mod tests;
mod transposed_search;
mod tree;
mod tree_expansion;
mod unique_transactions;
mod visitor;
mod weighted_rows;

pub use config::{ItemsetKind, SearchConfig};
pub use min_count_search::find_min_count;
pub use mine::mine_frequent_itemsets;
