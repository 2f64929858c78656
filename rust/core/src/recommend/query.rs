//! The parameters of a request for recommendations.

use super::types::{Interval, ensure_profile_items};
use crate::collections::csr::CsrView;
use crate::collections::sparse_matrix::SparseVector;
use crate::error::{Result, ensure_length};

/// What to recommend to a batch of profiles. A profile is one user's rated items and their values.
#[derive(Default)]
pub struct Query<'a> {
    /// The maximum number of items for each profile.
    pub limits: &'a [u32],
    /// Each item's rank among equal scores, lowest first.
    pub tie_ranks: &'a [u32],
    /// By item, whether any profile may get it. `None` allows all items.
    pub is_allowed: Option<&'a [bool]>,
    /// Slope One's filter: an item is returned only if its clipped prediction is in this interval.
    pub score_range: Option<Interval>,
    /// For bi-polar Slope One: the rating that separates the polarities, in place of each profile's mean.
    pub neutral_rating: Option<f64>,
    /// For each profile, the only items to choose from.
    pub candidates: Option<CsrView<'a>>,
    /// For each profile, the items to omit in addition to those that it has rated.
    pub exclusions: Option<CsrView<'a>>,
    /// Whether the items that a profile has rated are ranked too.
    pub include_seen: bool,
    /// The index of each profile's user, if they are training users.
    pub users: Option<&'a [u32]>,
}

impl Query<'_> {
    /// Fails unless every array matches the number of `profiles` and `item_count`, and every rated item is in range.
    pub(super) fn validate(&self, profiles: &[&SparseVector], item_count: usize) -> Result<()> {
        ensure_length("limits", self.limits.len(), profiles.len())?;
        ensure_length("tie_ranks", self.tie_ranks.len(), item_count)?;
        if let Some(users) = self.users {
            ensure_length("users", users.len(), profiles.len())?;
        }
        if let Some(is_allowed) = self.is_allowed {
            ensure_length("is_allowed", is_allowed.len(), item_count)?;
        }
        if let Some(candidates) = self.candidates {
            ensure_length("the row axis of candidates", candidates.row_count(), profiles.len())?;
            ensure_length("the column axis of candidates", candidates.column_count(), item_count)?;
        }
        if let Some(exclusions) = self.exclusions {
            ensure_length("the row axis of exclusions", exclusions.row_count(), profiles.len())?;
            ensure_length("the column axis of exclusions", exclusions.column_count(), item_count)?;
        }
        ensure_profile_items(profiles.iter().copied(), item_count)
    }
}
