//! Selection of the highest-scoring items of each profile.

use super::query::Query;
use crate::collections::sparse_matrix::SparseVector;
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::cmp::Ordering;

/// The bytes charged for each item of a list: its entries in a [`TopK`], and then its row in the result table.
const RANKED_ITEM_BYTES: usize = 72;
/// A [`TopK`] is truncated when it has this multiple of its limit, so that an insertion takes amortized constant time.
const BUFFER_FACTOR: usize = 2;
/// The buffer doubles from this capacity. Allocating the whole limit at once would waste memory when few items score.
const INITIAL_CAPACITY: usize = 32;
/// The estimated steps for the term of one rated item in the score of another.
const RATED_PAIR_COST: usize = 16;

/// The list of profile `k` is `items[indptr[k]..indptr[k + 1]]`, best first.
#[derive(Debug, PartialEq)]
pub struct RankedLists {
    pub indptr: Vec<i64>,
    pub items: Vec<u32>,
    /// Aligned with `items`.
    pub scores: Vec<f64>,
}

impl RankedLists {
    fn concatenate<'a>(lists: impl Iterator<Item = &'a Vec<ScoredItem>> + Clone) -> Result<Self> {
        let total_length = lists.clone().map(Vec::len).sum();
        let mut indptr = vec![0];
        let mut items = memory::with_capacity(total_length)?;
        let mut scores = memory::with_capacity(total_length)?;
        for list in lists {
            items.extend(list.iter().map(|entry| entry.item));
            scores.extend(list.iter().map(|entry| entry.score));
            indptr.push(items.len() as i64);
        }
        Ok(RankedLists { indptr, items, scores })
    }
}

/// How [`rank_in_blocks`] divides the profiles among threads.
pub(super) struct BlockSchedule {
    /// The number of profiles in a task.
    pub block_size: usize,
    /// The estimated steps of all tasks, as in [`Job::map_with`].
    pub cost: usize,
}

/// Calls `rank_block(scratch, profiles, top_ks)` on blocks of profiles, with an empty [`TopK`] for each profile, and
/// concatenates the resulting lists.
pub(super) fn rank_in_blocks<S>(
    job: &Job,
    profiles: &[&SparseVector],
    query: &Query,
    BlockSchedule { block_size, cost }: BlockSchedule,
    make_scratch: impl Fn() -> Result<S> + Sync,
    rank_block: impl Fn(&mut S, &[&SparseVector], &mut [TopK]) -> Result<()> + Sync,
) -> Result<RankedLists> {
    let blocks = profiles.chunks(block_size).enumerate();
    let lists_by_block = job.map_with(blocks, cost, make_scratch, |scratch, (block_index, block)| {
        let start = block_index * block_size;
        let profile_indices = start..start + block.len();
        let mut top_ks: Vec<TopK> = profile_indices.map(|index| TopK::new(job, query, index)).collect();
        rank_block(scratch, block, &mut top_ks)?;
        top_ks.into_iter().map(TopK::into_sorted_list).collect::<Result<Vec<_>>>()
    })?;
    RankedLists::concatenate(lists_by_block.iter().flatten())
}

/// For [`Query::include_seen`], merges each profile's rated items into its list of `unrated` ones.
///
/// `insert_rated(scratch, profile, user, top_k)` inserts the eligible ones. `user` is as in [`Query::users`].
pub(super) fn merge_rated_items<S>(
    job: &Job,
    profiles: &[&SparseVector],
    query: &Query,
    unrated: RankedLists,
    make_scratch: impl Fn() -> Result<S> + Sync,
    insert_rated: impl Fn(&mut S, &SparseVector, Option<usize>, &mut TopK) -> Result<()> + Sync,
) -> Result<RankedLists> {
    let cost = profiles.iter().map(|profile| RATED_PAIR_COST * profile.len() * profile.len()).sum();
    let schedule = BlockSchedule { block_size: job.chunk_size(profiles.len()), cost };
    rank_in_blocks(job, profiles, query, schedule, make_scratch, |scratch, block, top_ks| {
        for (profile, top_k) in block.iter().zip(top_ks) {
            let index = top_k.profile_index;
            for position in unrated.indptr[index] as usize..unrated.indptr[index + 1] as usize {
                top_k.insert(unrated.items[position] as usize, unrated.scores[position])?;
            }
            insert_rated(scratch, profile, query.users.map(|users| users[index] as usize), top_k)?;
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
struct ScoredItem {
    score: f64,
    tie_rank: u32,
    item: u32,
}

fn compare_best_first(a: &ScoredItem, b: &ScoredItem) -> Ordering {
    b.score.total_cmp(&a.score).then(a.tie_rank.cmp(&b.tie_rank))
}

/// The best items of one profile so far, in an unsorted buffer that is truncated by quickselect whenever it is full.
pub(super) struct TopK<'a> {
    job: &'a Job<'a>,
    tie_ranks: &'a [u32],
    pub profile_index: usize,
    pub limit: usize,
    /// This profile's row of [`Query::candidates`].
    pub candidates: Option<&'a [u32]>,
    /// This profile's row of [`Query::exclusions`].
    pub exclusions: &'a [u32],
    entries: Vec<ScoredItem>,
    /// The worst entry that survived the last truncation. Only a better one can enter the list.
    cutoff: ScoredItem,
}

impl<'a> TopK<'a> {
    fn new(job: &'a Job<'a>, query: &Query<'a>, profile_index: usize) -> Self {
        let limit = query.limits[profile_index] as usize;
        // No item exceeds the cutoff of an empty list.
        let (score, tie_rank) = if limit == 0 { (f64::INFINITY, 0) } else { (f64::NEG_INFINITY, u32::MAX) };
        TopK {
            job,
            tie_ranks: query.tie_ranks,
            profile_index,
            limit,
            candidates: query.candidates.map(|candidates| candidates.row(profile_index)),
            exclusions: query.exclusions.map_or(&[], |exclusions| exclusions.row(profile_index)),
            entries: Vec::new(),
            cutoff: ScoredItem { score, tie_rank, item: 0 },
        }
    }

    /// Returns the score below which no item can enter the list.
    #[inline(always)]
    pub fn min_score(&self) -> f64 {
        self.cutoff.score
    }

    /// Returns whether the item filters of `query` let this profile get `item`. Rated items are the caller's to omit.
    #[inline(always)]
    pub fn is_eligible(&self, query: &Query, item: usize) -> bool {
        let contains_item = |items: &[u32]| items.binary_search(&(item as u32)).is_ok();
        query.is_allowed.is_none_or(|is_allowed| is_allowed[item])
            && self.candidates.is_none_or(contains_item)
            && !contains_item(self.exclusions)
    }

    /// Returns whether `item` with this `score` could still enter the list.
    #[inline(always)]
    pub fn exceeds_cutoff(&self, item: usize, score: f64) -> bool {
        score > self.cutoff.score || (score == self.cutoff.score && self.tie_ranks[item] < self.cutoff.tie_rank)
    }

    /// Inserts `item` if it exceeds the cutoff. Fails if the buffer cannot grow within the memory budget.
    #[inline(always)]
    pub fn insert(&mut self, item: usize, score: f64) -> Result<()> {
        if self.exceeds_cutoff(item, score) { self.push(item, score) } else { Ok(()) }
    }

    fn push(&mut self, item: usize, score: f64) -> Result<()> {
        let length = self.entries.len();
        let max_length = BUFFER_FACTOR * self.limit;
        if length == self.entries.capacity() {
            let additional_capacity = length.max(INITIAL_CAPACITY).min(max_length - length);
            self.job.reserve(additional_capacity * RANKED_ITEM_BYTES / BUFFER_FACTOR)?;
            self.entries.try_reserve_exact(additional_capacity)?;
        }
        // Adding zero turns -0.0 into 0.0, which `total_cmp` would otherwise rank above it.
        self.entries.push(ScoredItem { score: score + 0.0, tie_rank: self.tie_ranks[item], item: item as u32 });
        if self.entries.len() == max_length {
            self.truncate_to_limit();
        }
        Ok(())
    }

    /// Drops all but the best `limit` entries, which raises the cutoff.
    pub fn truncate_to_limit(&mut self) {
        if self.entries.len() > self.limit {
            let (_, last_entry, _) = self.entries.select_nth_unstable_by(self.limit - 1, compare_best_first);
            self.cutoff = *last_entry;
            self.entries.truncate(self.limit);
        }
    }

    fn into_sorted_list(mut self) -> Result<Vec<ScoredItem>> {
        self.job.check_cancelled()?;
        self.truncate_to_limit();
        self.entries.sort_unstable_by(compare_best_first);
        Ok(self.entries)
    }
}
