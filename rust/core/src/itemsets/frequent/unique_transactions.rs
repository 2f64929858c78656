//! The closed itemsets of count 1. These are the *unique transactions*: those that no other transaction contains.
//!
//! They are found apart from the search, which would otherwise carry every item of every basket through all its nodes.

use crate::collections::bitset;
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;
use crate::itemsets::tidsets::ConditionalTidsets;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// The scheduling cost for each entry of the database.
const ENTRY_COST: usize = 16;

/// Returns, for each batch of root ranks, its unique transactions of at most `max_length` items, in search order.
pub(super) fn find_unique_transactions<'a>(
    job: &Job,
    database: &'a TransactionDatabase,
    batches: &[&[u32]],
    max_length: usize,
) -> Result<Vec<Vec<&'a [u32]>>> {
    let cost = ENTRY_COST * database.transactions.indices.len();
    let make_scratch = || Ok(Scratch::default());
    job.map_with(batches.iter(), cost, make_scratch, |scratch, &root_ranks| {
        let mut unique_transactions = Vec::new();
        for &root_rank in root_ranks {
            job.check_cancelled()?;
            append_unique_transactions(job, database, root_rank, max_length, scratch, &mut unique_transactions)?;
        }
        Ok(unique_transactions)
    })
}

#[derive(Default)]
struct Scratch {
    conditional_tidsets: ConditionalTidsets,
    tidset: Vec<u64>,
}

/// Appends the unique transactions whose highest rank is `root_rank` to `output`, in colexicographic order.
fn append_unique_transactions<'a>(
    job: &Job,
    database: &'a TransactionDatabase,
    root_rank: u32,
    max_length: usize,
    scratch: &mut Scratch,
    output: &mut Vec<&'a [u32]>,
) -> Result<()> {
    let Scratch { conditional_tidsets, tidset } = scratch;
    let root_tidset = database.tidsets.row(root_rank as usize);
    let rows = root_tidset.iter().map(|&basket| database.transactions.row(basket as usize));
    let max_row_length = rows.clone().map(<[u32]>::len).max().unwrap_or(0);

    let mut candidates: Vec<&[u32]> = memory::with_capacity(root_tidset.len())?;
    candidates.extend(rows.filter(|row| row.last() == Some(&root_rank) && row.len() <= max_length));
    candidates.sort_unstable_by(|left, right| left.iter().rev().cmp(right.iter().rev()));
    let equal_groups = candidates.chunk_by(|left, right| left == right);
    let unrepeated_rows = equal_groups.filter(|group| group.len() == 1).map(|group| group[0]);

    // Only a longer row can contain an unrepeated one, so rows of equal length, as in a table of attribute values,
    // need no tidsets.
    let mut shorter_rows = unrepeated_rows.clone().filter(|row| row.len() < max_row_length).peekable();
    if shorter_rows.peek().is_some() {
        conditional_tidsets.fill(database, root_rank, shorter_rows.flat_map(|row| &row[..row.len() - 1]))?;
    }

    output.try_reserve(candidates.len())?;
    for row in unrepeated_rows {
        job.check_cancelled()?;
        if row.len() == max_row_length {
            output.push(row);
        } else if row.len() > 1 {
            conditional_tidsets.intersect(&row[..row.len() - 1], tidset);
            let has_superset = bitset::iter_ones(tidset).nth(1).is_some();
            if !has_superset {
                output.push(row);
            }
        }
    }
    Ok(())
}

/// A queue of unique transactions, to be merged in order with the itemsets that the search finds.
pub(super) struct PendingTransactions<'a> {
    transactions: &'a [&'a [u32]],
    /// The ranks of the first transaction if `is_bitset_filled`, otherwise all zero.
    first_bitset: Vec<u64>,
    is_bitset_filled: bool,
}

impl<'a> PendingTransactions<'a> {
    /// Wraps `transactions`, which must be in colexicographic order.
    pub fn new(transactions: &'a [&'a [u32]]) -> Self {
        PendingTransactions { transactions, first_bitset: Vec::new(), is_bitset_filled: false }
    }

    /// Removes and returns the first transaction.
    pub fn pop_first(&mut self) -> Option<&'a [u32]> {
        let first = *self.transactions.split_off_first()?;
        if self.is_bitset_filled {
            self.is_bitset_filled = false;
            for &rank in first {
                self.first_bitset[rank as usize / 64] = 0;
            }
        }
        Some(first)
    }

    /// Returns whether the first transaction precedes an itemset, given as unsorted `ranks` and their maximum.
    #[inline(always)]
    pub fn is_first_before(&mut self, root_rank: u32, ranks: impl Iterator<Item = u32> + Clone) -> bool {
        let Some(&first @ &[.., first_root_rank]) = self.transactions.first() else { return false };
        if first_root_rank != root_rank {
            return first_root_rank < root_rank;
        }
        if !self.is_bitset_filled {
            self.is_bitset_filled = true;
            self.first_bitset.resize(bitset::word_count(first_root_rank as usize + 1), 0);
            for &rank in first {
                bitset::insert(&mut self.first_bitset, rank as usize);
            }
        }
        // The transaction is first if it lacks a rank of the itemset, and they agree above the highest such rank.
        let suffix_start = ranks.clone().fold(0, |suffix_start, rank| {
            let is_missing = !bitset::contains(&self.first_bitset, rank as usize);
            // The multiplication avoids an unpredictable branch.
            suffix_start.max((rank + 1) * u32::from(is_missing))
        });
        if suffix_start == 0 {
            return false;
        }
        let itemset_suffix_length = ranks.filter(|&rank| rank >= suffix_start).count();
        let first_suffix_length = first.len() - first.partition_point(|&rank| rank < suffix_start);
        itemset_suffix_length == first_suffix_length
    }
}
