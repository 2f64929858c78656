//! Every strategy against brute force.

use super::mine::mine_with_tuning;
use super::tuning::Tuning;
use crate::collections::csr::CsrBuf;
use crate::runtime::job::Job;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Enough for a basket that enables dominance pruning, and few enough to enumerate every subset.
const ITEM_COUNT: u32 = 13;
const TUNINGS: [Tuning; 4] = [
    Tuning::DEFAULT,
    Tuning { sparse_columns_per_entry: 0, ..Tuning::DEFAULT },
    Tuning { min_staged_basket_count: 0, stage_ends: &[1, 2, 5, 10], min_stage_passes: 0.0, ..Tuning::DEFAULT },
    Tuning { sparse_columns_per_entry: 0, min_staged_basket_count: 0, stage_ends: &[4, 9], min_stage_passes: 0.0 },
];

/// The value of each item.
type Basket = BTreeMap<u32, i64>;
/// The utility, count, length and items, so that the best itemset compares lowest.
type RankedItemset = (Reverse<i64>, Reverse<u32>, usize, Vec<u32>);

fn mine_by_brute_force(baskets: &[Basket], min_utility: i64, max_length: usize) -> Vec<RankedItemset> {
    let basket_masks: Vec<u32> = baskets.iter().map(|basket| basket.keys().map(|item| 1 << item).sum()).collect();
    let mut itemsets = Vec::new();
    for mask in 1..1u32 << ITEM_COUNT {
        let items = (0..ITEM_COUNT).filter(|item| mask >> item & 1 == 1);
        let mut utility = 0;
        let mut count = 0;
        for (basket, _) in baskets.iter().zip(&basket_masks).filter(|&(_, basket_mask)| basket_mask & mask == mask) {
            utility += items.clone().map(|item| basket[&item]).sum::<i64>();
            count += 1;
        }
        let length = mask.count_ones() as usize;
        if utility >= min_utility && length <= max_length {
            itemsets.push((Reverse(utility), Reverse(count), length, items.collect()));
        }
    }
    itemsets
}

fn select_best(mut itemsets: Vec<RankedItemset>, top: Option<usize>) -> Vec<RankedItemset> {
    itemsets.sort_unstable();
    itemsets.truncate(top.unwrap_or(usize::MAX));
    itemsets
}

fn generate_baskets() -> impl Strategy<Value = Vec<Basket>> {
    let max_lengths = select(vec![3, 7, ITEM_COUNT as usize]);
    let value_ranges = select(vec![1..2i64, 0..3, -4..20]);
    (max_lengths, value_ranges)
        .prop_flat_map(|(max_length, value_range)| vec(btree_map(0..ITEM_COUNT, value_range, 0..=max_length), 0..14))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]
    #[test]
    fn every_tuning_matches_brute_force(
        baskets in generate_baskets(),
        min_utility in select(vec![1i64, 8, 60]),
        top in select(vec![None, Some(1usize), Some(5), Some(200)]),
        max_length in select(vec![1, 3, ITEM_COUNT as usize, usize::MAX]),
    ) {
        let expected = select_best(mine_by_brute_force(&baskets, min_utility, max_length), top);
        let rows = CsrBuf::from_rows(baskets.iter().map(|basket| Vec::from_iter(basket.keys().copied()))).unwrap();
        let rows = rows.validate(ITEM_COUNT as usize).unwrap();
        let values: Vec<i64> = baskets.iter().flat_map(|basket| basket.values().copied()).collect();
        for tuning in &TUNINGS {
            let mined = mine_with_tuning(&Job::default(), tuning, rows, &values, min_utility, top, max_length).unwrap();
            let rank_itemset = |(index, &utility): (usize, &i64)| {
                let items = mined.itemsets.itemsets.row(index);
                (Reverse(utility), Reverse(mined.itemsets.counts[index]), items.len(), items.to_vec())
            };
            let actual = select_best(mined.utilities.iter().enumerate().map(rank_itemset).collect(), top);
            prop_assert_eq!(&actual, &expected);
        }
    }
}
