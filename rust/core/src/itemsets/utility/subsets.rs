//! Enumerating, best first, the itemsets that differ only in perfect extensions.
//!
//! Each such item adds a fixed value, so this is the problem of the k largest subset sums. With the items ranked by
//! value, every subset has one parent that is no worse, and a heap needs only the children of those already taken.

use crate::collections::bitset;
use crate::error::Result;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A subset has at most this many children: the first rule of [`enumerate_best_first`] with the second, or with the
/// last two.
const MAX_CHILD_COUNT: usize = 3;

/// An item that occurs in all baskets of a prefix, with the `value` that it adds to the utility.
#[derive(Clone, Copy)]
pub(super) struct OptionalItem {
    pub value: i64,
    pub item: i32,
}

/// The position of a subset in the enumeration tree, in ranks of the optional items.
///
/// The subset contains all ranks below `leading_count`, then `moving_rank`, and otherwise only ranks from `rank_limit`
/// on. Its descendants may increase `moving_rank` up to, but excluding, `rank_limit`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    leading_count: usize,
    moving_rank: usize,
    rank_limit: usize,
}

impl Cursor {
    /// Returns the cursor of the subset of the first `size` ranks, which is the best subset of that size.
    #[inline(always)]
    fn from_size(size: usize, rank_count: usize) -> Self {
        Cursor { leading_count: size - 1, moving_rank: size - 1, rank_limit: rank_count }
    }
}

/// The prefix with some optional items. The fields are in ranking order, so that the best subset compares highest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subset {
    utility: i64,
    /// The number of optional items.
    size: Reverse<usize>,
    /// A bit for each item in ascending order, from the most significant bit on, so that lower items win ties.
    item_bits: Vec<u64>,
    cursor: Cursor,
}

impl Subset {
    /// Adds the item if it is absent, and removes it otherwise. `sorted_items` gives the item of each bit.
    #[inline(always)]
    fn toggle_item(&mut self, sorted_items: &[i32], OptionalItem { value, item }: OptionalItem) {
        let position = sorted_items.partition_point(|&other_item| other_item < item);
        let word = &mut self.item_bits[position / 64];
        let bit = 1 << (63 - position % 64);
        self.utility += if *word & bit == 0 { value } else { -value };
        *word ^= bit;
    }

    /// Replaces the contents of `output` with the subset's items, ascending.
    #[inline(always)]
    fn copy_items(&self, sorted_items: &[i32], output: &mut Vec<i32>) {
        output.clear();
        for (word_items, word) in sorted_items.chunks(64).zip(&self.item_bits) {
            output.extend(bitset::iter_word_ones(word.reverse_bits()).map(|position| word_items[position]));
        }
    }
}

/// Calls `accept_itemset` on `prefix` with each subset of 1 to `max_size` optional items, until it returns false.
///
/// It receives the ascending items and their utility, best first. `optional_items` must not be empty.
pub(super) fn enumerate_best_first(
    prefix: &[i32],
    prefix_utility: i64,
    mut optional_items: Vec<OptionalItem>,
    max_size: usize,
    mut accept_itemset: impl FnMut(&[i32], i64) -> Result<bool>,
) -> Result<()> {
    optional_items.sort_unstable_by_key(|optional| (Reverse(optional.value), optional.item));
    let mut sorted_items: Vec<i32> =
        optional_items.iter().map(|optional| optional.item).chain(prefix.iter().copied()).collect();
    sorted_items.sort_unstable();

    let rank_count = optional_items.len();
    let max_size = max_size.min(rank_count);
    let best_size = optional_items.partition_point(|optional| optional.value > 0).clamp(1, max_size);
    let mut best_subset = Subset {
        utility: prefix_utility,
        size: Reverse(best_size),
        item_bits: vec![0; bitset::word_count(sorted_items.len())],
        cursor: Cursor::from_size(best_size, rank_count),
    };
    for &item in prefix {
        best_subset.toggle_item(&sorted_items, OptionalItem { value: 0, item });
    }
    for &optional in &optional_items[..best_size] {
        best_subset.toggle_item(&sorted_items, optional);
    }

    let mut heap = BinaryHeap::from([best_subset]);
    let mut items = Vec::new();
    while let Some(subset) = heap.pop() {
        subset.copy_items(&sorted_items, &mut items);
        if !accept_itemset(&items, subset.utility)? {
            break;
        }
        heap.try_reserve(MAX_CHILD_COUNT)?;
        let mut push_child = |toggled_ranks: &[usize], size: usize, cursor: Cursor| {
            let mut child = Subset { size: Reverse(size), cursor, ..subset.clone() };
            for &rank in toggled_ranks {
                child.toggle_item(&sorted_items, optional_items[rank]);
            }
            heap.push(child);
        };
        let Reverse(size) = subset.size;
        let Cursor { leading_count, moving_rank, rank_limit } = subset.cursor;
        // Advance the moving rank.
        if moving_rank + 1 < rank_limit {
            push_child(&[moving_rank, moving_rank + 1], size, Cursor { moving_rank: moving_rank + 1, ..subset.cursor });
        }
        // Fix the moving rank, and advance the last leading rank instead.
        if moving_rank > leading_count && leading_count > 0 {
            let cursor =
                Cursor { leading_count: leading_count - 1, moving_rank: leading_count, rank_limit: moving_rank };
            push_child(&[leading_count - 1, leading_count], size, cursor);
        }
        // The best subset of a size is the parent of the best of the next size away from `best_size`.
        let is_best_of_size = moving_rank == leading_count;
        if is_best_of_size && (best_size..max_size).contains(&size) {
            push_child(&[size], size + 1, Cursor::from_size(size + 1, rank_limit));
        }
        if is_best_of_size && (2..=best_size).contains(&size) {
            push_child(&[size - 1], size - 1, Cursor::from_size(size - 1, rank_limit));
        }
    }
    Ok(())
}
