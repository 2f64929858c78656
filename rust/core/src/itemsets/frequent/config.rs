//! The parameters of a search for frequent itemsets.

use crate::error::{Result, ensure_indices, ensure_length, ensure_value};

/// Which of the frequent itemsets a search reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemsetKind {
    All,
    /// Those that have no superset with the same count.
    Closed,
    /// Those that have no frequent superset.
    Maximal,
}

/// What a search for frequent itemsets looks for.
pub struct SearchConfig<'a> {
    /// The item of each rank. Other items are ignored. The search is fastest with the most frequent item first.
    pub item_order: &'a [u32],
    /// The search finds the itemsets whose highest rank is one of these. They must ascend.
    pub root_ranks: &'a [u32],
    pub kind: ItemsetKind,
    pub min_count: u32,
    pub max_length: usize,
    /// By rank, the items of which an itemset may have at most `max_limited_items`. Only for [`ItemsetKind::All`].
    pub is_limited: &'a [bool],
    pub max_limited_items: usize,
}

impl SearchConfig<'_> {
    pub(super) fn validate(&self) -> Result<()> {
        ensure_indices("root_ranks", self.root_ranks, self.item_order.len())?;
        ensure_length("is_limited", self.is_limited.len(), self.item_order.len())?;
        ensure_value(self.min_count > 0, "min_count", f64::from(self.min_count), "at least 1")
    }
}
