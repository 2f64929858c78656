//! The counts and tidsets of itemsets that the caller supplies.

use crate::collections::bitset;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::{Result, ensure_length, ensure_value};
use crate::itemsets::database::TransactionDatabase;
use crate::itemsets::tidsets::ConditionalTidsets;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use rustc_hash::FxHashSet;

/// The working memory that is charged for each input itemset, and for each of its items.
const INPUT_ITEMSET_BYTES: usize = 64;
const INPUT_ITEM_BYTES: usize = 8;
/// The memory that is charged for each returned tidset, and for each of its baskets.
const TIDSET_BYTES: usize = 64;
const TIDSET_ENTRY_BYTES: usize = 24;
/// The scheduling costs for each item of a basket and for each item of an itemset.
const BASKET_ENTRY_COST: usize = 16;
const ITEMSET_ENTRY_COST: usize = 64;

/// Returns the number of baskets that contain each itemset.
///
/// # Errors
///
/// Fails if `itemsets` and `baskets` differ in their column counts, memory runs out, or the job is cancelled.
pub fn count_itemsets(job: &Job, baskets: CsrView, itemsets: CsrView) -> Result<Vec<u32>> {
    map_tidsets(
        job,
        baskets,
        itemsets,
        #[inline(always)]
        |basket_indices, mask| Ok(count_selected(basket_indices, mask)),
    )
}

/// Returns the baskets that contain each itemset, ascending.
///
/// # Errors
///
/// As for [`count_itemsets`].
pub fn compute_tidsets(job: &Job, baskets: CsrView, itemsets: CsrView) -> Result<CsrBuf> {
    let tidsets = map_tidsets(job, baskets, itemsets, |basket_indices, mask| {
        job.reserve(TIDSET_BYTES + TIDSET_ENTRY_BYTES * count_selected(basket_indices, mask) as usize)?;
        Ok(match mask {
            Some(mask) => bitset::iter_ones(mask).map(|position| basket_indices[position]).collect(),
            None => basket_indices.to_vec(),
        })
    })?;
    CsrBuf::from_rows(tidsets)
}

/// Returns the distinct, non-empty sets that remain of the itemsets without their required items.
///
/// A search for itemsets that contain a required item skips these sets, but a rule may have one as a side.
///
/// # Errors
///
/// Fails if `is_required` does not have one entry for each column of `itemsets`, or memory runs out.
pub fn find_missing_subsets(itemsets: CsrView, is_required: &[bool]) -> Result<CsrBuf> {
    ensure_length("is_required", is_required.len(), itemsets.column_count())?;
    let mut seen_subsets = FxHashSet::default();
    let mut subsets = CsrBuf::default();
    for items in itemsets.rows() {
        let subset: Vec<u32> = items.iter().copied().filter(|&item| !is_required[item as usize]).collect();
        if !subset.is_empty() && !seen_subsets.contains(&subset) {
            subsets.push(&subset)?;
            seen_subsets.try_reserve(1)?;
            seen_subsets.insert(subset);
        }
    }
    Ok(subsets)
}

/// Counts the `basket_indices` that `mask` selects. `None` selects all of them.
#[inline(always)]
fn count_selected(basket_indices: &[u32], mask: Option<&[u64]>) -> u32 {
    match mask {
        Some(mask) => bitset::count_ones(mask),
        None => basket_indices.len() as u32,
    }
}

/// Returns `convert_tidset(basket_indices, mask)` for each itemset.
///
/// The bits of `mask` select those of `basket_indices` that contain the itemset. It is `None` if all of them do.
/// Itemsets are grouped by their rarest item, the root rank, so that a group's bitmaps span only that item's baskets.
fn map_tidsets<R: Send + Default>(
    job: &Job,
    baskets: CsrView,
    itemsets: CsrView,
    convert_tidset: impl Fn(&[u32], Option<&[u64]>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let has_same_items = itemsets.column_count() == baskets.column_count();
    ensure_value(has_same_items, "itemsets.column_count", itemsets.column_count() as f64, "baskets.column_count")?;
    job.reserve(INPUT_ITEMSET_BYTES * itemsets.row_count() + INPUT_ITEM_BYTES * itemsets.indices().len())?;
    let item_counts = itemsets.count_column_entries()?;
    let (database, item_ranks) = TransactionDatabase::from_used_items(job, baskets, |item| item_counts[item] > 0)?;

    // By root rank, the indices of its itemsets; and for each itemset, its other ranks.
    let mut groups = vec![Vec::new(); database.items.len()];
    let mut other_ranks = CsrBuf::default();
    let mut results: Vec<R> = std::iter::repeat_with(R::default).take(itemsets.row_count()).collect();
    let mut ranks = Vec::new();
    for (itemset_index, items) in itemsets.rows().enumerate() {
        ranks.clear();
        ranks.extend(items.iter().map(|&item| item_ranks[item as usize]));
        if let Some(root_position) = (0..ranks.len()).max_by_key(|&position| ranks[position]) {
            let root_rank = ranks.swap_remove(root_position);
            groups[root_rank as usize].push(itemset_index);
        } else {
            // Every basket contains the empty itemset.
            let all_baskets: Vec<u32> = (0..baskets.row_count() as u32).collect();
            results[itemset_index] = convert_tidset(&all_baskets, None)?;
        }
        other_ranks.push(&ranks)?;
    }

    let cost = BASKET_ENTRY_COST * baskets.indices().len() + ITEMSET_ENTRY_COST * itemsets.indices().len();
    let make_scratch = || Ok(ConditionalTidsets::default());
    let group_results =
        job.map_with(groups.iter().enumerate(), cost, make_scratch, |tidsets, (root_rank, group)| {
            if group.iter().any(|&itemset_index| !other_ranks.row(itemset_index).is_empty()) {
                let group_ranks = group.iter().flat_map(|&itemset_index| other_ranks.row(itemset_index));
                tidsets.fill(&database, root_rank as u32, group_ranks)?;
            }
            let basket_indices = database.tidsets.row(root_rank);
            let mut mask = Vec::new();
            let convert_itemset = |&itemset_index: &usize| {
                job.check_cancelled()?;
                if other_ranks.row(itemset_index).is_empty() {
                    return convert_tidset(basket_indices, None);
                }
                vectorized!(job.simd_level, {
                    tidsets.intersect(other_ranks.row(itemset_index), &mut mask);
                    convert_tidset(basket_indices, Some(&mask))
                })
            };
            group.iter().map(convert_itemset).collect::<Result<Vec<R>>>()
        })?;

    for (&itemset_index, result) in groups.iter().flatten().zip(group_results.into_iter().flatten()) {
        results[itemset_index] = result;
    }
    Ok(results)
}
