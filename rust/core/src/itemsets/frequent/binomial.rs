//! Counting the subsets of a node's perfect extensions.

/// Coefficients are clamped far above any memory budget, but low enough that their weighted sums stay finite.
const MAX_COEFFICIENT: f64 = 1e200;

/// Yields each size up to `max_size` with the number of subsets of that size of a set of `set_size` elements.
#[inline(always)]
pub(super) fn count_subsets_by_size(set_size: usize, max_size: usize) -> impl Iterator<Item = (usize, f64)> {
    (0..=set_size.min(max_size)).scan(1.0, move |coefficient: &mut f64, size| {
        let subset_count = *coefficient;
        *coefficient = (subset_count * (set_size - size) as f64 / (size + 1) as f64).min(MAX_COEFFICIENT);
        Some((size, subset_count))
    })
}
