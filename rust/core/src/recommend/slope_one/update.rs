//! Incremental updates of the ratings and the deviation tables.

use super::model::SlopeOne;
use crate::error::Result;
use crate::recommend::types::RatingChanges;

/// Applies `changes` in place. If the tables cannot represent them exactly, changes nothing and returns `false`.
pub(super) fn apply_changes(model: &mut SlopeOne, changes: &RatingChanges) -> Result<bool> {
    changes.validate()?;
    // A table stores rounded means. The sums can be recovered from those only if all ratings are on coarse steps.
    let is_exact = model.fixed_point.can_recover_sums(changes.user_count)
        && changes.values.iter().all(|&rating| model.fixed_point.is_on_step(rating));
    if model.tables.iter().any(|table| !is_exact || changes.item_count > table.capacity) {
        return Ok(false);
    }

    // A new item's slot equals its index.
    let new_items = model.item_count() as u32..changes.item_count as u32;
    model.item_order.extend(new_items.clone());
    model.item_slots.extend(new_items);
    for ratings in &mut model.bipolar_ratings {
        ratings.grow(changes.user_count, changes.item_count);
    }
    model.ratings.grow(changes.user_count, changes.item_count);

    for (user, item, rating) in changes.iter() {
        if model.bipolar_ratings.is_empty() {
            set_rating(model, 0, user, item, Some(rating));
        } else {
            model.ratings.set(user, item, Some(rating));
            reassign_polarities(model, user);
        }
    }
    Ok(true)
}

/// Sets or removes one rating of one polarity, and updates the table of that polarity.
fn set_rating(model: &mut SlopeOne, polarity: usize, user: usize, item: usize, new_rating: Option<f64>) {
    let ratings = model.bipolar_ratings.get_mut(polarity).unwrap_or(&mut model.ratings);
    let old_rating = ratings.set(user, item, new_rating);
    let Some(table) = model.tables.get_mut(polarity) else { return };

    let count_change = match (old_rating, new_rating) {
        (None, Some(_)) => 1,
        (Some(_), None) => -1,
        _ => 0,
    };
    let quantize = |rating: f64| i64::from(model.fixed_point.quantize_rating(rating));
    let level_change = new_rating.map_or(0, quantize) - old_rating.map_or(0, quantize);
    let slot = model.item_slots[item] as usize;
    for (other_item, other_rating) in ratings.rows[user].iter().filter(|&(other_item, _)| other_item != item) {
        let sum_change = level_change - count_change * quantize(other_rating);
        let other_slot = model.item_slots[other_item] as usize;
        table.add_differences(slot, other_slot, sum_change, count_change, &model.fixed_point);
    }
}

/// Updates both polarities after a rating of `user` changed. That moves the user's mean, so other ratings may cross it.
fn reassign_polarities(model: &mut SlopeOne, user: usize) {
    for polarity in 0..model.bipolar_ratings.len() {
        let old_profile = model.bipolar_ratings[polarity].rows[user].clone();
        let new_profile = model.filter_by_polarity(&model.ratings.rows[user], polarity);
        for (item, _) in old_profile.iter() {
            if new_profile.get(item).is_none() {
                set_rating(model, polarity, user, item, None);
            }
        }
        for (item, rating) in new_profile.iter() {
            if old_profile.get(item) != Some(rating) {
                set_rating(model, polarity, user, item, Some(rating));
            }
        }
    }
}
