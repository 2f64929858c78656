//! Incremental updates of the vote table.

use super::model::{Raps, apply_vetoes};
use crate::collections::bitset;
use crate::error::Result;
use crate::recommend::types::RatingChanges;

/// Applies `changes` in place. If their items exceed the capacity of the bitsets, changes nothing and returns `false`.
pub(super) fn apply_changes(model: &mut Raps, changes: &RatingChanges) -> Result<bool> {
    changes.validate()?;
    let item_capacity = model.item_capacity();
    if changes.item_count > item_capacity {
        return Ok(false);
    }
    model.ratings.grow(changes.user_count, changes.item_count);
    model.user_bitsets.resize(model.ratings.rows.len(), None);
    model.vote_table.resize(model.ratings.columns.len(), None);
    for (user, item, rating) in changes.iter() {
        let is_liked = model.like.contains(rating);
        if let Some(user_bitsets) = &mut model.user_bitsets[user] {
            bitset::assign(user_bitsets, item, is_liked);
            bitset::assign(user_bitsets, item_capacity + item, !is_liked);
        }
        match model.ratings.set(user, item, Some(rating)) {
            None => apply_new_rating(model, user, item, is_liked),
            Some(old_rating) if model.like.contains(old_rating) != is_liked => recompute_votes(model, user, item),
            Some(_) => {}
        }
    }
    Ok(true)
}

/// Updates the table for the first rating of `item` by `user`. That cannot retract a veto, so nothing is recomputed.
fn apply_new_rating(model: &mut Raps, user: usize, item: usize, is_liked: bool) {
    let veto_bit = model.item_capacity() + item;
    for liked_item in model.iter_liked(&model.ratings.rows[user]) {
        if let Some(row) = &mut model.vote_table[liked_item] {
            let is_vetoed = !is_liked || bitset::contains(row, veto_bit);
            bitset::assign(row, veto_bit, is_vetoed);
            bitset::assign(row, item, !is_vetoed);
        }
    }
    if is_liked && let Some(mut row) = model.vote_table[item].take() {
        model.merge_user_ratings(user, &mut row);
        apply_vetoes(&mut row);
        model.vote_table[item] = Some(row);
    }
}

/// Recomputes the row and the column of `item`, after its rating by `user` entered or left the `like` interval.
///
/// Such a change may retract votes and vetoes, which the bits alone cannot tell.
fn recompute_votes(model: &mut Raps, user: usize, item: usize) {
    // The merged ratings of the raters of `item`, indexed by whether they like it, which avoids a branch.
    let mut merged_ratings = [vec![0; 2 * model.word_count], vec![0; 2 * model.word_count]];
    for (rater, rating) in model.ratings.columns[item].iter() {
        let is_liker = model.like.contains(rating);
        model.merge_user_ratings(rater, &mut merged_ratings[usize::from(is_liker)]);
    }
    let [non_liker_bitsets, mut liker_bitsets] = merged_ratings;

    let veto_bit = model.item_capacity() + item;
    for liked_item in model.iter_liked(&model.ratings.rows[user]) {
        if let Some(row) = &mut model.vote_table[liked_item] {
            let is_vetoed = bitset::contains(&non_liker_bitsets, liked_item);
            let has_common_liker = bitset::contains(&liker_bitsets, liked_item);
            bitset::assign(row, veto_bit, is_vetoed);
            bitset::assign(row, item, has_common_liker && !is_vetoed);
        }
    }
    if let Some(row) = &mut model.vote_table[item] {
        apply_vetoes(&mut liker_bitsets);
        *row = liker_bitsets;
    }
}
