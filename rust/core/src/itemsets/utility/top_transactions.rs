//! The transactions of highest utility.
//!
//! If baskets are long, the best itemsets and most of the search lie within a few of these. A top-k search mines a
//! *sample* of the very highest for an initial threshold, and uses all of them for dominance pruning.

use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::Result;
use crate::runtime::memory;
use std::cmp::Reverse;

/// A set of top transactions, with one bit for each.
pub(super) type TransactionMask = u128;

const MAX_TRANSACTION_COUNT: usize = TransactionMask::BITS as usize;
/// The sample has the first of these sizes that is below the number of baskets, or is empty. Mining a sample takes a
/// smaller sample in turn. A larger one gives a tighter threshold, and takes longer to mine.
const SAMPLE_SIZES: [usize; 2] = [8, 2];

/// The fields are in ranking order, so that the basket of highest utility compares lowest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedBasket {
    /// The sum of the basket's positive values.
    utility: Reverse<i64>,
    basket_index: usize,
}

/// Up to [`MAX_TRANSACTION_COUNT`] baskets with the highest sums of positive values.
pub(super) struct TopTransactions<'a> {
    /// All baskets, and their values.
    pub baskets: CsrView<'a>,
    pub values: &'a [i64],
    /// By descending utility. A basket's position here is its bit in a [`TransactionMask`].
    ranking: Vec<RankedBasket>,
    /// By item, the top transactions that contain it.
    pub tidsets: Vec<TransactionMask>,
    /// For each item that has a positive value in any top transaction, those in which it does.
    positive_tidsets: Vec<TransactionMask>,
}

impl<'a> TopTransactions<'a> {
    /// Selects the top transactions. `values` is aligned with the indices of `baskets`.
    pub fn new(baskets: CsrView<'a>, values: &'a [i64]) -> Result<Self> {
        let mut ranking = memory::with_capacity(baskets.row_count())?;
        ranking.extend((0..baskets.row_count()).map(|basket_index| {
            let utility = values[baskets.row_range(basket_index)].iter().map(|&value| value.max(0)).sum();
            RankedBasket { utility: Reverse(utility), basket_index }
        }));
        if ranking.len() > MAX_TRANSACTION_COUNT {
            ranking.select_nth_unstable(MAX_TRANSACTION_COUNT);
            ranking.truncate(MAX_TRANSACTION_COUNT);
        }
        ranking.sort_unstable();

        let mut tidsets: Vec<TransactionMask> = memory::zeros(baskets.column_count())?;
        let mut positive_tidsets: Vec<TransactionMask> = memory::zeros(baskets.column_count())?;
        for (bit, &RankedBasket { basket_index, .. }) in ranking.iter().enumerate() {
            for (&item, &value) in baskets.row(basket_index).iter().zip(&values[baskets.row_range(basket_index)]) {
                tidsets[item as usize] |= 1 << bit;
                if value > 0 {
                    positive_tidsets[item as usize] |= 1 << bit;
                }
            }
        }
        positive_tidsets.retain(|&tidset| tidset != 0);
        Ok(TopTransactions { baskets, values, ranking, tidsets, positive_tidsets })
    }

    fn get_sample(&self) -> &[RankedBasket] {
        let sample_size = SAMPLE_SIZES.into_iter().find(|&size| size < self.ranking.len()).unwrap_or(0);
        &self.ranking[..sample_size]
    }

    /// Returns the sum of the positive values in the sample.
    pub fn sum_sample_utility(&self) -> i64 {
        self.get_sample().iter().map(|&RankedBasket { utility: Reverse(utility), .. }| utility).sum()
    }

    /// Returns the baskets of the sample, and their values.
    pub fn copy_sample(&self) -> Result<(CsrBuf, Vec<i64>)> {
        let mut baskets = CsrBuf::default();
        let mut values = Vec::new();
        for &RankedBasket { basket_index, .. } in self.get_sample() {
            baskets.push(self.baskets.row(basket_index))?;
            values.extend_from_slice(&self.values[self.baskets.row_range(basket_index)]);
        }
        Ok((baskets, values))
    }

    /// Returns a lower bound on the number of items outside `excluded_items` that are positive in all `transactions`.
    pub fn count_positive_items(
        &self,
        transactions: TransactionMask,
        excluded_items: impl Iterator<Item = u32>,
    ) -> usize {
        let is_superset = |tidset: TransactionMask| tidset & transactions == transactions;
        let positive_count = self.positive_tidsets.iter().filter(|&&tidset| is_superset(tidset)).count();
        let excluded_count = excluded_items.filter(|&item| is_superset(self.tidsets[item as usize])).count();
        positive_count.saturating_sub(excluded_count)
    }
}
