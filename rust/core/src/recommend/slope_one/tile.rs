//! The inner loop of ranking: one profile against a *tile*, which is 32 adjacent columns of deviations.

use std::array::from_fn;

/// The columns in a tile.
pub(super) const LANES: usize = 32;
/// Exceeds the magnitude of any deviation in levels, so that a cell with a deviation is positive.
pub(super) const DEVIATION_OFFSET: i32 = 1 << 23;
/// A term is within ±2²⁴ levels, so the sum of this many fits in an `i32`.
const MAX_TERMS_PER_I32: usize = 127;

/// One row of a tile. A cell is a deviation plus [`DEVIATION_OFFSET`], or 0 if its items have no co-rater.
pub(super) type CellRow = [i32; LANES];
/// The number of co-raters of each cell in a [`CellRow`].
pub(super) type CountRow = [u32; LANES];

/// An item of a profile.
#[derive(Clone, Copy, Default)]
pub(super) struct RatedItem {
    /// The item's row in a tile.
    pub row: u32,
    /// The rating's level minus [`DEVIATION_OFFSET`], so that adding a cell gives a term.
    pub offset_level: i32,
}

/// The numerators and denominators of a tile's predictions. Both are integers, which `f64` adds exactly.
pub(super) struct TileSums {
    /// Σ weight × term, in levels.
    pub terms: [f64; LANES],
    /// Σ weight.
    pub weights: [f64; LANES],
}

impl TileSums {
    pub const ZERO: TileSums = TileSums { terms: [0.0; LANES], weights: [0.0; LANES] };

    /// Adds the terms of `rated_items`. If `counts` is empty, as in the basic scheme, each has weight 1.
    #[inline(always)]
    pub fn add_terms(&mut self, cells: &[CellRow], counts: &[CountRow], rated_items: &[RatedItem]) {
        if counts.is_empty() {
            self.add_unweighted_terms(cells, rated_items);
        } else {
            self.add_weighted_terms(cells, counts, rated_items);
        }
    }

    #[inline(always)]
    fn add_unweighted_terms(&mut self, cells: &[CellRow], rated_items: &[RatedItem]) {
        for batch in rated_items.chunks(MAX_TERMS_PER_I32) {
            let mut terms = [0i32; LANES];
            let mut term_counts = [0i32; LANES];
            for rated_item in batch {
                let cell_row = &cells[rated_item.row as usize];
                for lane in 0..LANES {
                    // -1 (all bits) if the cell has a deviation, and otherwise 0. Masking keeps the loop branch-free.
                    let mask = -i32::from(cell_row[lane] > 0);
                    let term = cell_row[lane].wrapping_add(rated_item.offset_level);
                    terms[lane] = terms[lane].wrapping_add(term & mask);
                    term_counts[lane] = term_counts[lane].wrapping_sub(mask);
                }
            }
            self.terms = from_fn(|lane| self.terms[lane] + f64::from(terms[lane]));
            self.weights = from_fn(|lane| self.weights[lane] + f64::from(term_counts[lane]));
        }
    }

    #[inline(always)]
    fn add_weighted_terms(&mut self, cells: &[CellRow], counts: &[CountRow], rated_items: &[RatedItem]) {
        // Half the lanes at a time, so that the sums stay in registers.
        const HALF_LANES: usize = LANES / 2;
        for half in 0..2 {
            let mut terms = [0.0; HALF_LANES];
            let mut weights = [0.0; HALF_LANES];
            for rated_item in rated_items {
                let (cell_halves, _) = cells[rated_item.row as usize].as_chunks::<HALF_LANES>();
                let half_cells = cell_halves[half];
                let (count_halves, _) = counts[rated_item.row as usize].as_chunks::<HALF_LANES>();
                let half_counts = count_halves[half];
                for lane in 0..HALF_LANES {
                    // Before AVX-512, only signed integers have a vector conversion to `f64`.
                    let weight = f64::from(half_counts[lane] as i32);
                    let term = f64::from(half_cells[lane].wrapping_add(rated_item.offset_level));
                    terms[lane] += weight * term;
                    weights[lane] += weight;
                }
            }
            for lane in 0..HALF_LANES {
                self.terms[half * HALF_LANES + lane] += terms[lane];
                self.weights[half * HALF_LANES + lane] += weights[lane];
            }
        }
    }

    /// Returns a bit mask of the lanes that have a prediction of at least `min_level`.
    #[inline(always)]
    pub fn mask_lanes_at_least(&self, min_level: f64) -> u64 {
        let mut lane_mask = 0u32;
        for lane in 0..LANES {
            let has_prediction = self.weights[lane] > 0.0;
            let reaches_min_level = self.terms[lane] >= min_level * self.weights[lane];
            // `&` does not short-circuit, so the loop vectorizes.
            lane_mask |= u32::from(has_prediction & reaches_min_level) << lane;
        }
        lane_mask.into()
    }
}
