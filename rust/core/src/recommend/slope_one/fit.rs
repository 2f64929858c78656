//! Fitting Slope One: ordering the items, splitting the ratings by polarity and deciding whether to store the tables.

use super::build_table::build_table;
use super::fixed_point::FixedPointScale;
use super::model::{SlopeOne, SlopeOneScheme, compute_mean};
use super::table::DeviationTable;
use crate::collections::sparse_matrix::{SparseMatrix, SparseVector};
use crate::error::Result;
use crate::recommend::item_table::{compute_item_capacity, estimate_row_costs};
use crate::recommend::types::Interval;
use crate::runtime::job::Job;

/// The bytes of a rating in the matrix of its polarity: an index and a value, both by row and by column.
const BIPOLAR_RATING_BYTES: usize = 24;
/// The estimated steps for each rating to select those of one polarity.
const FILTER_COST_PER_RATING: usize = 8;

/// Fits Slope One to `ratings` (users × items).
///
/// The item × item tables are stored if they fit in `max_table_bytes`, and otherwise computed on demand. Fails if a
/// rating is outside `scale`, if fixed point cannot represent `scale`, or if the job is cancelled or exceeds its memory
/// budget.
///
/// ```
/// use fastfca_core::collections::{csr::CsrBuf, sparse_matrix::SparseMatrix};
/// use fastfca_core::recommend::{Interval, Pairs, Recommender, SlopeOneScheme, fit_slope_one};
/// use fastfca_core::runtime::job::Job;
///
/// let job = Job::default();
/// let rated_items = CsrBuf::from_rows([vec![0, 1, 2], vec![0, 1], vec![1, 2]])?;
/// let ratings = SparseMatrix::new(&job, rated_items.validate(3)?, &[5.0, 3.0, 2.0, 3.0, 4.0, 2.0, 5.0])?;
/// let model = fit_slope_one(&job, ratings, SlopeOneScheme::Basic, Interval { low: 1.0, high: 5.0 }, 1 << 20)?;
/// assert_eq!(model.compute_scores(&job, Pairs { users: &[2], items: &[0] }, None)?, [5.25]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn fit_slope_one(
    job: &Job,
    ratings: SparseMatrix,
    scheme: SlopeOneScheme,
    scale: Interval,
    max_table_bytes: usize,
) -> Result<SlopeOne> {
    let fixed_point = FixedPointScale::new(job, scale, &ratings)?;
    let item_count = ratings.columns.len();
    let bytes_per_table = DeviationTable::estimate_bytes(compute_item_capacity(item_count), scheme.is_weighted());
    let table_bytes = bytes_per_table * scheme.polarity_count();
    let stores_tables = table_bytes <= max_table_bytes;

    let item_order = order_items(&ratings, stores_tables);
    let mut item_slots = vec![0; item_count];
    for (slot, &item) in item_order.iter().enumerate() {
        item_slots[item as usize] = slot as u32;
    }
    let row_costs = if stores_tables { Vec::new() } else { estimate_row_costs(&ratings) };
    let mut model = SlopeOne {
        ratings,
        scheme,
        scale,
        fixed_point,
        bipolar_ratings: Vec::new(),
        item_order,
        item_slots,
        tables: Vec::new(),
        row_costs,
        pair_statistics: None,
    };

    if scheme == SlopeOneScheme::Bipolar {
        job.reserve(BIPOLAR_RATING_BYTES * model.ratings.entry_count)?;
        model.bipolar_ratings = vec![extract_polarity(job, &model, 0)?, extract_polarity(job, &model, 1)?];
    }
    if stores_tables {
        job.reserve(table_bytes)?;
        let build = |ratings| build_table(job, ratings, &model.item_order, &model.fixed_point, scheme.is_weighted());
        model.tables = model.ratings_by_polarity().iter().map(build).collect::<Result<_>>()?;
    }
    Ok(model)
}

fn extract_polarity(job: &Job, model: &SlopeOne, polarity: usize) -> Result<SparseMatrix> {
    let cost = FILTER_COST_PER_RATING * model.ratings.entry_count;
    let rows = job.map(model.ratings.rows.iter(), cost, |profile| Ok(model.filter_by_polarity(profile, polarity)))?;
    SparseMatrix::from_rows(job, rows, model.item_count())
}

/// Returns the item of each slot.
///
/// Popular items come first, so that one triangle of a table is cheap to compute; the other is its mirror image.
///
/// Items whose rating counts have the same bit width are ordered for the way in which tiles are used. In a stored
/// table, adjacent items with similar means tighten the bounds of a tile. In a tile that is computed on demand,
/// adjacent items with the same raters leave fewer non-empty rows.
fn order_items(ratings: &SparseMatrix, stores_tables: bool) -> Vec<u32> {
    #[derive(Clone, Copy)]
    struct SortKey {
        rarity: u32,
        tie_breaker: f64,
    }

    let compute_key = |raters: &SparseVector| {
        let tie_breaker = if stores_tables {
            -compute_mean(raters)
        } else {
            raters.indices.first().map_or(0.0, |&first_rater| f64::from(first_rater))
        };
        SortKey { rarity: raters.len().leading_zeros(), tie_breaker }
    };
    let keys: Vec<SortKey> = ratings.columns.iter().map(compute_key).collect();
    let mut item_order: Vec<u32> = (0..keys.len() as u32).collect();
    item_order.sort_by(|&item_a, &item_b| {
        let a = keys[item_a as usize];
        let b = keys[item_b as usize];
        a.rarity.cmp(&b.rarity).then(a.tie_breaker.total_cmp(&b.tie_breaker))
    });
    item_order
}
