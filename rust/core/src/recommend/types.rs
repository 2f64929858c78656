//! The inputs that all recommenders share.

use crate::collections::sparse_matrix::SparseVector;
use crate::error::{Result, ensure_indices, ensure_length};

/// A closed interval of ratings.
#[derive(Debug, Clone, Copy)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    #[inline(always)]
    pub(crate) fn contains(self, value: f64) -> bool {
        // `&` does not short-circuit, so a loop over ratings has no branch and vectorizes.
        (self.low <= value) & (value <= self.high)
    }
}

/// (user, item) pairs, as parallel arrays.
#[derive(Clone, Copy)]
pub struct Pairs<'a> {
    pub users: &'a [u32],
    pub items: &'a [u32],
}

impl<'a> Pairs<'a> {
    /// Fails unless both arrays have the same length and every index is in range.
    pub(super) fn validate(&self, user_count: usize, item_count: usize) -> Result<()> {
        ensure_length("items", self.items.len(), self.users.len())?;
        ensure_indices("users", self.users, user_count)?;
        ensure_indices("items", self.items, item_count)
    }

    pub(super) fn len(&self) -> usize {
        self.users.len()
    }

    /// Yields `(user, items)` for each run of one user's pairs.
    pub(super) fn iter_runs(self) -> impl Iterator<Item = (usize, &'a [u32])> {
        let mut remaining_items = self.items;
        self.users.chunk_by(|a, b| a == b).map(move |run| {
            let (items, later_items) = remaining_items.split_at(run.len());
            remaining_items = later_items;
            (run[0] as usize, items)
        })
    }

    /// Yields `(user, item)`.
    pub(super) fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        self.users.iter().zip(self.items).map(|(&user, &item)| (user as usize, item as usize))
    }
}

/// Fails unless every item of every profile is below `item_count`.
pub(super) fn ensure_profile_items<'a>(
    profiles: impl IntoIterator<Item = &'a SparseVector>,
    item_count: usize,
) -> Result<()> {
    // The indices are ascending, so only the last needs a check.
    let mut last_items = profiles.into_iter().filter_map(|profile| profile.indices.last());
    last_items.try_for_each(|&item| ensure_indices("profiles", &[item], item_count))
}

/// New or changed ratings as parallel arrays, and the shape of the matrix that includes them.
pub struct RatingChanges<'a> {
    pub users: &'a [u32],
    pub items: &'a [u32],
    pub values: &'a [f64],
    pub user_count: usize,
    pub item_count: usize,
}

impl RatingChanges<'_> {
    fn pairs(&self) -> Pairs<'_> {
        Pairs { users: self.users, items: self.items }
    }

    /// Fails unless all arrays have the same length and every index is within the shape.
    pub(super) fn validate(&self) -> Result<()> {
        ensure_length("values", self.values.len(), self.users.len())?;
        self.pairs().validate(self.user_count, self.item_count)
    }

    /// Yields `(user, item, rating)`.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.pairs().iter().zip(self.values).map(|((user, item), &rating)| (user, item, rating))
    }
}
