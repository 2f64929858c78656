//! The limits and tolerances that the searches share.

use crate::error::{InvalidInput, Result};

/// Utilities that differ by at most this fraction are equal. It is far above the error of summing in another order.
pub(crate) const RELATIVE_TOLERANCE: f64 = 1e-9;
/// Keeps the shift in the cost estimate in range. Any cost this large already selects the thread pool.
pub(crate) const MAX_COST_EXPONENT: usize = 32;

/// A deeper search could overflow the stack of a pool thread.
const MAX_DEPTH: usize = 5000;

/// Fails if a depth-first search has reached [`MAX_DEPTH`].
#[inline(always)]
pub(crate) fn ensure_depth(depth: usize) -> Result<()> {
    if depth < MAX_DEPTH { Ok(()) } else { Err(InvalidInput::SearchTooDeep { max_depth: MAX_DEPTH }.into()) }
}
