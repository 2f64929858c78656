//! Inverting a symmetric positive definite matrix with the block sweep operator (Goodnight 1979).
//!
//! Nearly all the work is in ndarray's matrix product. One tile is one task, so the job's own threads do it, it can be
//! cancelled, and the result does not depend on their number.

use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2};
use std::ops::Range;

/// The rows and columns of a tile. The three tiles of one product fit in a core's cache.
const TILE_SIZE: usize = 192;
/// The estimated number of multiplications in one step of a matrix product.
const PRODUCTS_PER_STEP: usize = 16;

/// Returns the inverse, flattened. `get_entry` is called only for row ≥ column.
pub(super) fn invert_matrix(
    job: &Job,
    size: usize,
    get_entry: impl Fn(usize, usize) -> f32 + Sync,
) -> Result<Vec<f32>> {
    let mut matrix = SymmetricMatrix::new(job, size, get_entry)?;
    // Sweeping every pivot leaves the negated inverse.
    for pivot in 0..matrix.tiles_per_side() {
        matrix.sweep_pivot(job, pivot)?;
    }
    let mut inverse = memory::zeros(size * size)?;
    job.map(inverse.chunks_mut(TILE_SIZE * size.max(1)).enumerate(), size * size, |(tile_row, rows)| {
        for tile_column in 0..matrix.tiles_per_side() {
            let tile = matrix.get_tile(tile_row, tile_column);
            for (row, tile_entries) in rows.chunks_mut(size).zip(tile.rows()) {
                for (entry, &swept_entry) in row[tile_column * TILE_SIZE..].iter_mut().zip(tile_entries) {
                    *entry = -swept_entry;
                }
            }
        }
        Ok(())
    })?;
    Ok(inverse)
}

/// A square block of a matrix. `row` and `column` count tiles.
struct Tile {
    row: usize,
    column: usize,
    entries: Array2<f32>,
}

/// One tile of the pivot's column.
struct Panel {
    /// The tile after the sweep.
    swept: Array2<f32>,
    /// The transpose of the tile before the sweep.
    transposed: Array2<f32>,
}

struct SymmetricMatrix {
    /// The tiles on and below the diagonal, row by row.
    tiles: Vec<Tile>,
    size: usize,
}

/// Returns the rows or columns of a matrix of `size` that the tile at `tile_index` covers.
fn get_tile_range(tile_index: usize, size: usize) -> Range<usize> {
    let start = tile_index * TILE_SIZE;
    start..size.min(start + TILE_SIZE)
}

impl SymmetricMatrix {
    fn new(job: &Job, size: usize, get_entry: impl Fn(usize, usize) -> f32 + Sync) -> Result<Self> {
        let tile_coordinates: Vec<_> =
            (0..size.div_ceil(TILE_SIZE)).flat_map(|row| (0..=row).map(move |column| (row, column))).collect();
        let tiles = job.map(tile_coordinates.into_iter(), size * size, |(row, column)| {
            let row_range = get_tile_range(row, size);
            let column_range = get_tile_range(column, size);
            let shape = (row_range.len(), column_range.len());
            let mut entries = memory::with_capacity(row_range.len() * column_range.len())?;
            for i in row_range {
                entries.extend(column_range.clone().map(|j| get_entry(i.max(j), i.min(j))));
            }
            let entries = Array2::from_shape_vec(shape, entries).expect("there is an entry for each row and column");
            Ok(Tile { row, column, entries })
        })?;
        Ok(SymmetricMatrix { tiles, size })
    }

    fn tiles_per_side(&self) -> usize {
        self.size.div_ceil(TILE_SIZE)
    }

    fn get_tile(&self, row: usize, column: usize) -> ArrayView2<'_, f32> {
        if row < column {
            return self.get_tile(column, row).reversed_axes();
        }
        self.tiles[row * (row + 1) / 2 + column].entries.view()
    }

    /// Sweeps all rows and columns of the diagonal tile at `pivot`.
    fn sweep_pivot(&mut self, job: &Job, pivot: usize) -> Result<()> {
        let mut pivot_tile = self.get_tile(pivot, pivot).to_owned();
        let pivot_size = pivot_tile.nrows();
        vectorized!(job.simd_level, sweep_tile(pivot_tile.as_slice_mut().unwrap_or_default(), pivot_size));

        let cost = self.size * self.size * TILE_SIZE / PRODUCTS_PER_STEP;
        let panels = job.map(0..self.tiles_per_side(), cost, |row| {
            let tile = self.get_tile(row, pivot).as_standard_layout().into_owned();
            Ok(Panel { swept: -tile.dot(&pivot_tile), transposed: tile.reversed_axes() })
        })?;
        job.map(self.tiles.iter_mut(), cost, |&mut Tile { row, column, ref mut entries }| {
            match (row == pivot, column == pivot) {
                (true, true) => entries.assign(&pivot_tile),
                (false, true) => entries.assign(&panels[row].swept),
                (true, false) => entries.assign(&panels[column].swept.t()),
                (false, false) => general_mat_mul(-1.0, &panels[row].swept, &panels[column].transposed, 1.0, entries),
            }
            Ok(())
        })?;
        Ok(())
    }
}

/// Replaces the flattened `size` × `size` matrix `entries` with its negated inverse.
#[inline(always)]
fn sweep_tile(entries: &mut [f32], size: usize) {
    for pivot in 0..size {
        let pivot_row = entries[pivot * size..][..size].to_vec();
        let reciprocal = 1.0 / pivot_row[pivot];
        for (row_index, row) in entries.chunks_exact_mut(size).enumerate() {
            let factor = row[pivot] * reciprocal;
            if row_index == pivot {
                row.iter_mut().for_each(|entry| *entry *= reciprocal);
                row[pivot] = -reciprocal;
            } else {
                row.iter_mut().zip(&pivot_row).for_each(|(entry, pivot_entry)| *entry -= factor * pivot_entry);
                row[pivot] = factor;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_is_correct_across_tiles() {
        let job = Job::default();
        let size = 2 * TILE_SIZE + 17;
        let get_entry = |i: usize, j: usize| 0.9f32.powi(i.abs_diff(j) as i32) + f32::from(i == j);
        let inverse = invert_matrix(&job, size, get_entry).unwrap();
        for (i, j) in (0..size).step_by(7).flat_map(|i| (0..size).step_by(7).map(move |j| (i, j))) {
            let product: f32 = (0..size).map(|k| get_entry(i, k) * inverse[k * size + j]).sum();
            assert!((product - f32::from(i == j)).abs() < 1e-5, "{i} {j}: {product}");
        }
    }
}
