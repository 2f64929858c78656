//! The statistics of the co-raters behind each term of one scored item.
//!
//! They are accumulated over all raters of the scored item and cached, so that all pairs with that item share them.
//! The target user is subtracted afterwards.

use super::co_raters::CoRaterCounts;
use super::types::Interval;
use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::Result;
use crate::runtime::memory;
use std::hint::select_unpredictable;

/// Bi-polar Slope One has two polarities, and the other models one.
const MAX_POLARITY_COUNT: usize = 2;

/// Whether a co-rater supports a term, given that user, the term's rated item and that user's rating of it.
pub(super) trait SupportPredicate: Fn(usize, usize, f64) -> bool {}

impl<F: Fn(usize, usize, f64) -> bool> SupportPredicate for F {}

/// The minimum of a multiset, which stays known if one value is removed.
#[derive(Clone, Copy)]
struct RemovableMinimum {
    first: f64,
    second: f64,
}

impl RemovableMinimum {
    const EMPTY: Self = RemovableMinimum { first: f64::INFINITY, second: f64::INFINITY };

    /// NaN changes nothing. The comparisons compile to one instruction each, unlike `f64::min`.
    #[inline(always)]
    fn insert(&mut self, value: f64) {
        let larger = if value < self.first { self.first } else { value };
        self.second = if larger < self.second { larger } else { self.second };
        self.first = if value < self.first { value } else { self.first };
    }

    fn remove(&mut self, value: f64) {
        if value == self.first {
            self.first = self.second;
        }
    }
}

/// What one user adds to the statistics of a term.
struct Observation {
    is_co_rater: bool,
    is_supporter: bool,
    likes_rated_item: bool,
    likes_scored_item: bool,
    scored_item_rating: f64,
}

/// The number of co-raters who support a term, and the range of their ratings of the scored item.
#[derive(Clone, Copy)]
pub(super) struct TermStatistics {
    pub support: u32,
    pub like_counts: CoRaterCounts,
    ratings: RemovableMinimum,
    negated_ratings: RemovableMinimum,
}

impl TermStatistics {
    const EMPTY: Self = TermStatistics {
        support: 0,
        like_counts: CoRaterCounts { co_rater_count: 0, liker_count: 0, co_liker_count: 0 },
        ratings: RemovableMinimum::EMPTY,
        negated_ratings: RemovableMinimum::EMPTY,
    };

    pub fn low_rating(&self) -> f64 {
        self.ratings.first
    }

    pub fn high_rating(&self) -> f64 {
        -self.negated_ratings.first
    }

    #[inline(always)]
    fn add_user(&mut self, user: Observation) {
        self.support += u32::from(user.is_supporter);
        // Selecting between floats would compile to a branch, which is often mispredicted.
        let rating_bits =
            select_unpredictable(user.is_supporter, user.scored_item_rating.to_bits(), f64::NAN.to_bits());
        let counted_rating = f64::from_bits(rating_bits);
        self.ratings.insert(counted_rating);
        self.negated_ratings.insert(-counted_rating);
        self.like_counts.add_user(user.is_co_rater, user.likes_rated_item, user.likes_scored_item);
    }

    /// Reverses one call of `add_user`. The range is exact for only one removal.
    fn remove_user(&mut self, user: Observation) {
        if user.is_supporter {
            self.support -= 1;
            self.ratings.remove(user.scored_item_rating);
            self.negated_ratings.remove(-user.scored_item_rating);
        }
        self.like_counts.remove_user(user.is_co_rater, user.likes_rated_item, user.likes_scored_item);
    }
}

/// A sparse set of statistics by rated item, for one polarity. Clearing it takes constant time.
struct StatisticsCache {
    /// By item, its index in `entries`. An index is stale unless that entry has the item.
    entry_indices: Vec<u32>,
    entries: Vec<(usize, TermStatistics)>,
    /// The total length of the columns that were scanned to fill `entries`.
    scanned_length: usize,
    /// Whether every item with a co-rater has an entry.
    is_complete: bool,
}

impl StatisticsCache {
    fn new(item_count: usize) -> Result<Self> {
        let entry_indices = memory::allocate_lazy_zeros(item_count)?;
        Ok(StatisticsCache { entry_indices, entries: Vec::new(), scanned_length: 0, is_complete: false })
    }

    fn clear(&mut self) {
        self.entries.clear();
        self.scanned_length = 0;
        self.is_complete = false;
    }

    #[inline(always)]
    fn contains(&self, item: usize) -> bool {
        let entry = self.entries.get(self.entry_indices[item] as usize);
        entry.is_some_and(|&(entry_item, _)| entry_item == item)
    }

    #[inline(always)]
    fn get_or_insert_empty(&mut self, item: usize) -> &mut TermStatistics {
        if !self.contains(item) {
            self.entry_indices[item] = self.entries.len() as u32;
            self.entries.push((item, TermStatistics::EMPTY));
        }
        &mut self.entries[self.entry_indices[item] as usize].1
    }
}

/// Computes the statistics of the terms of one scored item at a time.
pub(super) struct TermAccumulator<'a> {
    ratings: &'a SparseMatrix,
    like: Interval,
    scored_item: Option<usize>,
    /// By user. NaN for users who have not rated the scored item.
    scored_item_ratings: Vec<f64>,
    /// The total length of the rows of the scored item's raters.
    total_row_length: usize,
    /// By polarity.
    caches: [StatisticsCache; MAX_POLARITY_COUNT],
}

impl<'a> TermAccumulator<'a> {
    pub fn new(ratings: &'a SparseMatrix, like: Interval) -> Result<Self> {
        let item_count = ratings.columns.len();
        Ok(TermAccumulator {
            ratings,
            like,
            scored_item: None,
            scored_item_ratings: vec![f64::NAN; ratings.rows.len()],
            total_row_length: 0,
            caches: [StatisticsCache::new(item_count)?, StatisticsCache::new(item_count)?],
        })
    }

    /// Keeps the cached statistics only if `item` is already the scored item.
    pub fn set_scored_item(&mut self, item: usize) {
        if self.scored_item == Some(item) {
            return;
        }
        for (user, _) in self.iter_raters() {
            self.scored_item_ratings[user] = f64::NAN;
        }
        self.scored_item = Some(item);
        self.total_row_length = 0;
        self.caches.iter_mut().for_each(StatisticsCache::clear);
        for (user, rating) in self.iter_raters() {
            self.scored_item_ratings[user] = rating;
            self.total_row_length += self.ratings.rows[user].len();
        }
    }

    /// Returns the statistics of the term of `rated_item`, without `excluded_rater`: a user and their rating of it.
    ///
    /// The results of `is_supporter` are cached, so it may differ between calls only if `polarity` does.
    pub fn compute_statistics(
        &mut self,
        rated_item: usize,
        polarity: usize,
        excluded_rater: Option<(usize, f64)>,
        is_supporter: &impl SupportPredicate,
    ) -> TermStatistics {
        let cache = &mut self.caches[polarity];
        if !cache.is_complete && !cache.contains(rated_item) {
            // A column gives one term, and the raters' rows give all terms. The number of terms to come is unknown, so
            // columns are scanned until they have cost as much as the rows would.
            cache.scanned_length += self.ratings.columns[rated_item].len();
            if cache.scanned_length <= self.total_row_length {
                self.scan_column(rated_item, polarity, is_supporter);
            } else {
                self.scan_rows(polarity, is_supporter);
            }
        }
        let mut statistics = *self.caches[polarity].get_or_insert_empty(rated_item);
        if let Some((user, rating)) = excluded_rater {
            statistics.remove_user(self.observe_user(user, rated_item, rating, is_supporter));
        }
        statistics
    }

    fn scan_column(&mut self, rated_item: usize, polarity: usize, is_supporter: &impl SupportPredicate) {
        let mut statistics = TermStatistics::EMPTY;
        for (user, rating) in self.ratings.columns[rated_item].iter() {
            statistics.add_user(self.observe_user(user, rated_item, rating, is_supporter));
        }
        *self.caches[polarity].get_or_insert_empty(rated_item) = statistics;
    }

    fn scan_rows(&mut self, polarity: usize, is_supporter: &impl SupportPredicate) {
        self.caches[polarity].clear();
        for (user, _) in self.iter_raters() {
            for (rated_item, rating) in self.ratings.rows[user].iter() {
                let observation = self.observe_user(user, rated_item, rating, is_supporter);
                self.caches[polarity].get_or_insert_empty(rated_item).add_user(observation);
            }
        }
        self.caches[polarity].is_complete = true;
    }

    /// Yields `(user, rating)` for the scored item.
    fn iter_raters(&self) -> impl Iterator<Item = (usize, f64)> + use<'a> {
        let ratings = self.ratings;
        self.scored_item.into_iter().flat_map(move |item| ratings.columns[item].iter())
    }

    /// `rating` is that of `user` for `rated_item`.
    #[inline(always)]
    fn observe_user(
        &self,
        user: usize,
        rated_item: usize,
        rating: f64,
        is_supporter: &impl SupportPredicate,
    ) -> Observation {
        let scored_item_rating = self.scored_item_ratings[user];
        let is_co_rater = !scored_item_rating.is_nan();
        Observation {
            is_co_rater,
            is_supporter: is_co_rater && is_supporter(user, rated_item, rating),
            likes_rated_item: self.like.contains(rating),
            likes_scored_item: self.like.contains(scored_item_rating),
            scored_item_rating,
        }
    }
}
