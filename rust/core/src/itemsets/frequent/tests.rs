//! Every strategy of the search against brute force, with its thresholds forced.

use super::config::{ItemsetKind, SearchConfig};
use super::min_count_search::find_min_count_with_thresholds;
use super::mine::mine_with_thresholds;
use super::strategy::Thresholds;
use super::transposed_search::should_transpose;
use crate::collections::csr::CsrBuf;
use crate::error::Error;
use crate::itemsets::hash_index::mix_bits;
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::runtime::job::Job;
use crate::runtime::simd::SimdLevel;
use std::collections::BTreeSet;

const CASE_COUNT: u64 = 150;
const KINDS: [ItemsetKind; 3] = [ItemsetKind::All, ItemsetKind::Closed, ItemsetKind::Maximal];

/// An itemset as descending ranks, so that it sorts colexicographically, with its count.
type CountedRanks = (Vec<u32>, u32);

fn list_strategies() -> [(&'static str, Thresholds); 8] {
    let no_masks = Thresholds {
        max_root_bits_per_entry: 0,
        max_small_count: 0,
        min_mergeable_words: usize::MAX,
        min_transposed_aspect_ratio: usize::MAX,
        ..Thresholds::default()
    };
    let merged_masks = Thresholds {
        min_mergeable_words: 0,
        min_mergeable_depth: 0,
        min_merge_ratio: 0.0,
        conversion_cost: 0.0,
        min_rows_per_key_column: 0,
        ..no_masks
    };
    let small_masks =
        Thresholds { max_small_count: 20, min_small_candidates: 0, min_itemsets_per_candidate: 0.0, ..no_masks };
    [
        ("default", Thresholds::default()),
        ("rows and bitmaps", no_masks),
        ("bitmap root", Thresholds { max_root_bits_per_entry: usize::MAX, ..no_masks }),
        ("masks in small nodes", small_masks),
        ("merged masks", merged_masks),
        ("unmerged masks", Thresholds { min_rows_per_key_column: 1 << 20, ..merged_masks }),
        ("masks below a bitmap root", Thresholds { max_root_bits_per_entry: usize::MAX, ..merged_masks }),
        ("transposed", Thresholds { min_transposed_aspect_ratio: 0, infrequent_tidset_cost: 0.0, ..merged_masks }),
    ]
}

struct Random(u64);

impl Random {
    fn sample_below(&mut self, end: usize) -> usize {
        self.0 = mix_bits(self.0);
        (self.0 % end as u64) as usize
    }
}

/// A search in which each item is its own rank.
struct Case {
    baskets: Vec<Vec<u32>>,
    ranks: Vec<u32>,
    root_ranks: Vec<u32>,
    kind: ItemsetKind,
    min_count: u32,
    max_length: usize,
    is_limited: Vec<bool>,
}

impl Case {
    /// Returns random baskets, in which each item has a probability of `percentage`, and a search without limits.
    fn generate(random: &mut Random, kind: ItemsetKind, shape: (usize, usize), percentage: usize) -> Self {
        let (basket_count, item_count) = shape;
        let ranks: Vec<u32> = (0..item_count as u32).collect();
        let make_basket = |_| ranks.iter().copied().filter(|_| random.sample_below(100) < percentage).collect();
        Case {
            baskets: (0..basket_count).map(make_basket).collect(),
            root_ranks: ranks.clone(),
            ranks,
            kind,
            min_count: 1,
            max_length: item_count,
            is_limited: vec![false; item_count],
        }
    }

    /// Returns a case of at most 9 items, which may have any of the limits of a search.
    fn generate_narrow(seed: u64, kind: ItemsetKind) -> Self {
        let random = &mut Random(seed);
        let max_basket_count = [8, 40, 300][random.sample_below(3)];
        let shape = (1 + random.sample_below(max_basket_count), 1 + random.sample_below(9));
        let percentage = 15 + random.sample_below(85);
        let mut case = Case::generate(random, kind, shape, percentage);
        let max_min_count = [2, shape.0.div_ceil(3)][random.sample_below(2)];
        case.min_count += random.sample_below(max_min_count) as u32;
        if random.sample_below(3) == 0 {
            case.max_length = 1 + random.sample_below(5);
        }
        if random.sample_below(4) == 0 {
            case.root_ranks.retain(|_| random.sample_below(2) == 0);
        }
        if kind == ItemsetKind::All && random.sample_below(3) == 0 {
            case.is_limited.fill_with(|| random.sample_below(3) == 0);
        }
        case
    }

    fn build_config(&self) -> SearchConfig<'_> {
        SearchConfig {
            item_order: &self.ranks,
            root_ranks: &self.root_ranks,
            kind: self.kind,
            min_count: self.min_count,
            max_length: self.max_length,
            is_limited: &self.is_limited,
            max_limited_items: 1,
        }
    }

    fn count_baskets(&self, itemset: &[u32]) -> u32 {
        self.baskets.iter().filter(|basket| itemset.iter().all(|item| basket.binary_search(item).is_ok())).count()
            as u32
    }

    /// Tests every subset of the items, or for closed and maximal itemsets every intersection of baskets.
    fn mine_by_brute_force(&self) -> Vec<CountedRanks> {
        let mut itemsets = BTreeSet::from([self.ranks.iter().rev().copied().collect::<Vec<_>>()]);
        let mut add_filtered_itemsets = |predicate: &dyn Fn(&u32) -> bool| {
            let subsets: Vec<_> =
                itemsets.iter().map(|itemset| itemset.iter().copied().filter(predicate).collect()).collect();
            itemsets.extend(subsets);
        };
        if self.kind == ItemsetKind::All {
            self.ranks.iter().for_each(|rank| add_filtered_itemsets(&|item| item != rank));
        } else {
            self.baskets.iter().for_each(|basket| add_filtered_itemsets(&|item| basket.binary_search(item).is_ok()));
        }
        let counted_itemsets = itemsets.into_iter().map(|itemset| (itemset.clone(), self.count_baskets(&itemset)));
        let frequent: Vec<_> = counted_itemsets.filter(|&(_, count)| count >= self.min_count).collect();
        let is_reported = |(itemset, _): &&CountedRanks| {
            let is_superset = |(other, _): &CountedRanks| {
                other.len() > itemset.len() && itemset.iter().all(|item| other.contains(item))
            };
            itemset.first().is_some_and(|root_rank| self.root_ranks.contains(root_rank))
                && itemset.len() <= self.max_length
                && itemset.iter().filter(|&&rank| self.is_limited[rank as usize]).count() <= 1
                && !(self.kind == ItemsetKind::Maximal && frequent.iter().any(is_superset))
        };
        frequent.iter().filter(is_reported).cloned().collect()
    }

    fn mine(&self, job: &Job, thresholds: Thresholds) -> Result<Vec<CountedRanks>, Error> {
        let baskets = CsrBuf::from_rows(&self.baskets)?;
        // Negated, so that ascending ids are descending ranks.
        let output_ids: Vec<i32> = self.ranks.iter().map(|&rank| -(rank as i32)).collect();
        let mined = mine_with_thresholds(
            job,
            baskets.validate(self.ranks.len())?,
            &self.build_config(),
            &output_ids,
            thresholds,
        )?;
        let itemsets = mined.itemsets.view(0).rows().map(|row| row.iter().map(|id| id.wrapping_neg()).collect());
        Ok(itemsets.zip(mined.counts.iter().copied()).collect())
    }

    fn assert_every_strategy_gives(&self, expected: &[CountedRanks], seed: u64) {
        for (level_name, level) in SimdLevel::iter_available() {
            let job = Job::new(1 + seed as usize % 3, level, usize::MAX, &|_| true);
            for (strategy, thresholds) in list_strategies() {
                let actual = self.mine(&job, thresholds).unwrap();
                assert_eq!(actual, expected, "{strategy}, {:?}, {level_name}, seed {seed}", self.kind);
            }
        }
    }
}

#[test]
fn narrow_tables_match_brute_force() {
    for kind in KINDS {
        for seed in 0..CASE_COUNT {
            let case = Case::generate_narrow(seed, kind);
            case.assert_every_strategy_gives(&case.mine_by_brute_force(), seed);
        }
    }
}

#[test]
fn wide_tables_match_brute_force_at_every_mask_width() {
    for kind in [ItemsetKind::Closed, ItemsetKind::Maximal] {
        for (item_count, seed) in [64, 65, 128, 129, 256, 300].into_iter().zip(0..) {
            let random = &mut Random(seed);
            let mut case = Case::generate(random, kind, (6, item_count), 75);
            // Repeated baskets give rows to merge, and counts too high for an enumeration of rows.
            case.baskets = case.baskets.iter().cycle().take(6 * 12).cloned().collect();
            for min_count in [1, 2, 24] {
                case.min_count = min_count;
                case.assert_every_strategy_gives(&case.mine_by_brute_force(), seed);
            }
        }
    }
}

#[test]
fn all_itemsets_on_wide_masks_match_those_on_bitmaps() {
    for (item_count, seed) in [70, 150].into_iter().zip(0..) {
        let mut case = Case::generate(&mut Random(seed), ItemsetKind::All, (100, item_count), 35);
        case.min_count = 11;
        let expected = case.mine(&Job::default(), list_strategies()[1].1).unwrap();
        assert!(expected.iter().all(|(itemset, count)| case.count_baskets(itemset) == *count));
        case.assert_every_strategy_gives(&expected, seed);
    }
}

#[test]
fn min_count_matches_brute_force() {
    const MAX_ITEMSET_COUNT: usize = 12;
    for kind in [ItemsetKind::All, ItemsetKind::Closed] {
        for seed in 0..CASE_COUNT {
            let mut case = Case::generate_narrow(seed, kind);
            case.is_limited.fill(false);
            let mut counts: Vec<u32> = case.mine_by_brute_force().into_iter().map(|(_, count)| count).collect();
            counts.sort_unstable();
            let expected = counts.iter().rev().nth(MAX_ITEMSET_COUNT).map_or(case.min_count, |count| count + 1);
            let baskets = CsrBuf::from_rows(&case.baskets).unwrap();
            let baskets = baskets.validate(case.ranks.len()).unwrap();
            let config = case.build_config();
            for (strategy, thresholds) in list_strategies() {
                let actual = find_min_count_with_thresholds(
                    &Job::default(),
                    baskets,
                    &config,
                    &[1.0],
                    MAX_ITEMSET_COUNT as f64,
                    thresholds,
                );
                assert_eq!(actual, Ok(expected), "{strategy}, {kind:?}, seed {seed}");
            }
        }
    }
}

#[test]
fn wide_table_is_transposed_only_at_low_min_count() {
    let mut case = Case::generate(&mut Random(0), ItemsetKind::Closed, (30, 600), 30);
    let job = Job::default();
    let baskets = CsrBuf::from_rows(&case.baskets).unwrap();
    let ranks = case.ranks.clone();
    let baskets = RankedBaskets::new(&job, baskets.validate(ranks.len()).unwrap(), &ranks).unwrap();
    for (min_count, expected) in [(1, true), (3, true), (10, false)] {
        case.min_count = min_count;
        assert_eq!(should_transpose(&job, &baskets, &case.build_config(), &Thresholds::default()), expected);
    }
}

#[test]
fn every_strategy_fails_if_the_result_exceeds_the_budget() {
    for kind in KINDS {
        let mut case = Case::generate(&mut Random(0), kind, (60, 30), 60);
        case.min_count = if kind == ItemsetKind::Closed { 1 } else { 6 };
        for (strategy, thresholds) in list_strategies() {
            let job = Job::new(2, SimdLevel::detect_best(), 100_000, &|_| true);
            assert_eq!(case.mine(&job, thresholds), Err(Error::OutOfMemory), "{strategy}, {kind:?}");
        }
    }
}
