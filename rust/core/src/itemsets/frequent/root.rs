//! The baskets of the empty itemset, from which every branch of a search starts.

use super::config::{ItemsetKind, SearchConfig};
use super::intersections::MAX_COMBINATION_SIZE;
use super::node::Node;
use super::strategy::Thresholds;
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::itemsets::tidsets::TidsetMatrix;
use crate::runtime::job::Job;
use crate::runtime::memory;

pub(super) enum RootBaskets {
    Rows(TransactionDatabase),
    /// A node with a column for each rank, and its `tidsets` filled.
    Bitmaps(Box<Node>),
}

/// What all tasks of a search share.
pub(super) struct Root {
    pub baskets: RootBaskets,
    /// The number of baskets that contain each rank.
    pub counts: Vec<u32>,
    pub thresholds: Thresholds,
}

impl Root {
    /// Stores the baskets in the form that their density calls for.
    pub fn build(job: &Job, baskets: RankedBaskets, config: &SearchConfig, thresholds: Thresholds) -> Result<Self> {
        let counts = memory::copy_to_vec(&baskets.counts)?;
        let is_dense = baskets.entry_count > 0
            && baskets.basket_count * counts.len()
                <= thresholds.max_root_bits_per_entry.saturating_mul(baskets.entry_count);
        // The closed itemsets of count 1, and the maximal ones of a few baskets, are found from the rows.
        let needs_rows = match config.kind {
            ItemsetKind::All => false,
            ItemsetKind::Closed => config.min_count == 1,
            ItemsetKind::Maximal => {
                config.min_count as usize <= MAX_COMBINATION_SIZE || baskets.basket_count < counts.len()
            }
        };
        let baskets = if is_dense && !needs_rows {
            let mut node = Node::default();
            for (rank, &count) in counts.iter().enumerate() {
                node.push_column(rank, rank as u32, count);
            }
            node.candidate_count = counts.len();
            node.covered_by = memory::zeros(counts.len())?;
            node.tidsets = TidsetMatrix::from_ranked_baskets(job, &baskets)?;
            RootBaskets::Bitmaps(Box::new(node))
        } else {
            RootBaskets::Rows(TransactionDatabase::from_ranked_baskets(job, &baskets)?)
        };
        Ok(Root { baskets, counts, thresholds })
    }
}
