//! Ratings in fixed point.
//!
//! A *level* is the fixed-point unit, and the low end of the rating scale is level 0. A *step* is the largest power of
//! two that divides the level of every training rating.

use crate::collections::sparse_matrix::SparseMatrix;
use crate::error::{Result, ensure_value};
use crate::recommend::types::Interval;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;

/// The scale spans at most 2²² levels, and at least half as many, so a level is under 5e-7 of its width.
const LEVEL_BITS: i32 = 22;
/// How far outside the scale a profile's rating may be, in widths of the scale. Its terms are then within ±2²⁴ levels.
const MAX_WIDTHS_OUTSIDE_SCALE: f64 = 2.0;
/// Adding this to an `f64` rounds away its fraction, and leaves its integer part in the low bits of the mantissa.
const ROUNDING_BIAS: f64 = 1.5 * (1u64 << 52) as f64;

/// Rounds to the nearest integer, with ties to even. Unlike a cast with `as`, this vectorizes.
#[inline(always)]
pub(super) fn round_to_i32(value: f64) -> i32 {
    (value + ROUNDING_BIAS).to_bits() as i32
}

/// The conversion between ratings and levels.
pub(super) struct FixedPointScale {
    /// The rating at level 0.
    low: f64,
    /// The width of the rating scale, or 1 if the scale is a single value.
    pub width: f64,
    /// The levels in one unit of rating. It is a power of two, so that integer and half-integer ratings are exact.
    levels_per_unit: f64,
    /// A step is `1 << step_shift` levels. Counted in steps, star ratings fit in a byte.
    pub step_shift: u32,
    /// Whether every training rating converts to a level without rounding.
    is_exact: bool,
}

impl FixedPointScale {
    /// Fails if fixed point cannot represent `scale`, or if one of `ratings` is outside it.
    pub fn new(job: &Job, scale: Interval, ratings: &SparseMatrix) -> Result<Self> {
        let width = if scale.high > scale.low { scale.high - scale.low } else { 1.0 };
        let levels_per_unit = (f64::from(LEVEL_BITS) - width.log2().ceil()).exp2();
        ensure_value(scale.low.is_finite(), "the low end of scale", scale.low, "finite")?;
        ensure_value(levels_per_unit.is_normal(), "the width of scale", width, "representable in fixed point")?;

        let mut fixed_point = FixedPointScale { low: scale.low, width, levels_per_unit, step_shift: 0, is_exact: true };
        // The initial bit limits the step if every level is 0.
        let mut level_bits = 1 << LEVEL_BITS;
        let mut is_within_scale = true;
        // The loop has no early exit, so that it vectorizes.
        vectorized!(job.simd_level, {
            for profile in &ratings.rows {
                for &rating in &profile.values {
                    let level = fixed_point.quantize_rating(rating);
                    level_bits |= level;
                    is_within_scale &= scale.contains(rating);
                    fixed_point.is_exact &= f64::from(level) == (rating - scale.low) * levels_per_unit;
                }
            }
        });
        if !is_within_scale {
            for &rating in ratings.rows.iter().flat_map(|profile| &profile.values) {
                ensure_value(scale.contains(rating), "a rating", rating, "within the scale")?;
            }
        }
        fixed_point.step_shift = level_bits.trailing_zeros();
        Ok(fixed_point)
    }

    /// Returns the level nearest to `rating`.
    #[inline(always)]
    pub fn quantize_rating(&self, rating: f64) -> i32 {
        round_to_i32(self.rating_to_level(rating))
    }

    /// Returns the mean of `count` differences of ratings whose sum is `sum`, rounded to levels.
    #[inline(always)]
    pub fn quantize_deviation(&self, sum: f64, count: u32) -> i32 {
        round_to_i32(sum * self.levels_per_unit / f64::from(count))
    }

    /// Converts without rounding.
    #[inline(always)]
    pub fn rating_to_level(&self, rating: f64) -> f64 {
        (rating - self.low) * self.levels_per_unit
    }

    /// Inverts [`Self::rating_to_level`].
    #[inline(always)]
    pub fn level_to_rating(&self, level: f64) -> f64 {
        self.low + level / self.levels_per_unit
    }

    /// Converts a difference of levels to a difference of ratings.
    pub fn levels_to_difference(&self, levels: i64) -> f64 {
        levels as f64 / self.levels_per_unit
    }

    /// Returns the sum of `count` differences from their rounded mean `deviation`, both in levels.
    #[inline(always)]
    pub fn recover_sum(&self, deviation: i32, count: u32) -> i64 {
        // The true sum is a multiple of the step, so this rounds to the nearest multiple.
        let approximate_sum = i64::from(deviation) * i64::from(count);
        let half_step = (1 << self.step_shift) >> 1;
        ((approximate_sum + half_step) >> self.step_shift) << self.step_shift
    }

    /// Returns whether [`Self::recover_sum`] is exact for every count up to `max_count`.
    pub fn can_recover_sums(&self, max_count: usize) -> bool {
        self.is_exact && max_count < (1 << self.step_shift)
    }

    /// Returns the number of steps from the low end of the scale to the high end, rounded up.
    pub fn step_count(&self) -> u32 {
        let max_level = round_to_i32(self.width * self.levels_per_unit) as u32;
        max_level.div_ceil(1 << self.step_shift)
    }

    /// Returns whether `rating` is within the scale, and exactly an integer number of steps from its low end.
    pub fn is_on_step(&self, rating: f64) -> bool {
        let level = self.rating_to_level(rating);
        let max_level = self.width * self.levels_per_unit;
        (0.0..=max_level).contains(&level) && level % f64::from(1 << self.step_shift) == 0.0
    }

    /// Fails if `rating` is so far outside the scale that a profile with it cannot be ranked.
    #[inline]
    pub fn ensure_rankable(&self, rating: f64) -> Result<()> {
        let min_offset = -MAX_WIDTHS_OUTSIDE_SCALE * self.width;
        let max_offset = (1.0 + MAX_WIDTHS_OUTSIDE_SCALE) * self.width;
        let is_rankable = (min_offset..=max_offset).contains(&(rating - self.low));
        ensure_value(is_rankable, "a rating in profiles", rating, "outside the scale by at most twice its width")
    }
}
