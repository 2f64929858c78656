//! The itemsets of one level of the level-wise search.

use crate::error::Result;

/// A view of one itemset of a [`Level`].
#[derive(Clone, Copy)]
pub(super) struct LevelItemset<'a> {
    /// Descending, so that the rarest item is first.
    pub ranks: &'a [u32],
    pub count: u32,
    pub min_subset_utility: f64,
}

/// Itemsets of one length, in lexicographic order of their descending ranks.
#[derive(Default)]
pub(super) struct Level {
    /// The ranks of all itemsets, concatenated.
    ranks: Vec<u32>,
    counts: Vec<u32>,
    pub min_subset_utilities: Vec<f64>,
}

impl Level {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Appends the itemset whose ranks are `prefix` followed by `suffix`.
    pub fn push(&mut self, prefix: &[u32], suffix: &[u32], count: u32, min_subset_utility: f64) -> Result<()> {
        self.ranks.try_reserve(prefix.len() + suffix.len())?;
        self.counts.try_reserve(1)?;
        self.min_subset_utilities.try_reserve(1)?;
        self.ranks.extend(prefix.iter().chain(suffix));
        self.counts.push(count);
        self.min_subset_utilities.push(min_subset_utility);
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = LevelItemset<'_>> + Clone {
        // An empty level has no itemset length, but `chunks` needs a positive one.
        let itemset_length = self.ranks.len().checked_div(self.counts.len()).unwrap_or(1);
        let fields = self.ranks.chunks(itemset_length).zip(&self.counts).zip(&self.min_subset_utilities);
        fields.map(|((ranks, &count), &min_subset_utility)| LevelItemset { ranks, count, min_subset_utility })
    }
}
