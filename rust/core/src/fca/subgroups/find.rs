//! Iterative deepening. At each depth, passes with falling thresholds run until enough patterns are selected.

use super::budget::WorkBudget;
use super::search::Pass;
use super::selection::{Pattern, Selection};
use super::table::{BinnedTable, BitmapTable, Counts};
use crate::collections::csr::CsrBuf;
use crate::error::{Result, ensure_value};
use crate::runtime::job::Job;

/// Most good patterns are near copies, so a pass keeps this many more than are requested.
const SPARE_POOL_CAPACITY: usize = 1 << 14;
/// The bytes charged for each pattern of the result.
const PATTERN_BYTES: usize = 256;
/// A pass that yields too few patterns lowers the threshold by one part in this many. Larger steps search in vain.
const THRESHOLD_STEP_DIVISOR: i64 = 6;
/// Once a further attribute multiplies the work by less than this, the remaining depths are tried as one.
const MIN_WORK_GROWTH: usize = 4;
/// The factor by which the work grows from one depth to the next hardly ever falls by more than this.
const MAX_GROWTH_DECLINE: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct SubgroupConfig {
    /// The maximum number of patterns.
    pub top: usize,
    /// The maximum number of conditions of a pattern.
    pub max_attributes: usize,
    /// The highest Jaccard index between the extents of two patterns.
    pub max_overlap: f64,
    /// The bitmap words that the search may process for one number of conditions above 1, or `None` for no limit.
    pub work_limit: Option<usize>,
}

/// Patterns as parallel rows, best first.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Subgroups {
    /// The first and the last bin of each condition.
    pub low_bins: CsrBuf,
    pub high_bins: CsrBuf,
    pub counts: Vec<u32>,
    pub positive_counts: Vec<u32>,
    /// The number of conditions up to which the result is exact. Only `work_limit` makes it less than requested.
    pub max_attributes: usize,
}

/// Returns the best patterns by weighted relative accuracy.
///
/// A pattern is eligible if each of its intervals has a positive object of the extent at both ends, and omitting any
/// condition would lower its quality, which must be above 0. Each pattern of the result is the best eligible one that
/// is not a near copy of an earlier one.
///
/// # Errors
///
/// Fails if the arrays of `input` do not match, or memory runs out.
///
/// ```
/// use fastfca_core::collections::csr::CsrBuf;
/// use fastfca_core::fca::{BinnedTable, SubgroupConfig, find_subgroups};
/// use fastfca_core::runtime::job::Job;
///
/// let columns = CsrBuf::from_rows([[0, 1, 2, 3]])?;
/// let input = BinnedTable {
///     columns: columns.validate(4)?,
///     bins: &[0, 1, 2, 3],
///     attribute_starts: &[0, 4],
///     is_ordered: &[true],
///     is_positive: &[false, true, true, false],
/// };
/// let config = SubgroupConfig { top: 1, max_attributes: 1, max_overlap: 1.0, work_limit: None };
/// let subgroups = find_subgroups(&Job::default(), input, config)?;
/// assert_eq!((subgroups.low_bins.indices, subgroups.high_bins.indices), (vec![1], vec![2]));
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn find_subgroups(job: &Job, input: BinnedTable, config: SubgroupConfig) -> Result<Subgroups> {
    ensure_value(config.max_attributes > 0, "max_attributes", 0.0, "at least 1")?;
    let table = &BitmapTable::new(job, input)?;
    if table.totals.positive == 0 || table.totals.negative == 0 || config.top == 0 {
        return build_result(&[], config.max_attributes);
    }
    let pool_capacity = SPARE_POOL_CAPACITY + config.top.min(SPARE_POOL_CAPACITY);
    DeepeningSearch { job, table, config, pool_capacity }.run()
}

struct DeepeningSearch<'a> {
    job: &'a Job<'a>,
    table: &'a BitmapTable,
    config: SubgroupConfig,
    pool_capacity: usize,
}

/// The result for one depth, and the work that it took.
struct DepthResult {
    patterns: Vec<Pattern>,
    work: usize,
}

impl DeepeningSearch<'_> {
    fn run(&self) -> Result<Subgroups> {
        let final_depth = self.config.max_attributes.min(self.table.attributes.len());
        let mut result = DepthResult { patterns: Vec::new(), work: 0 };
        // The factor by which the last depth multiplied the work.
        let mut growth = None;
        let mut has_tried_final_depth = false;
        for depth in 1..=final_depth {
            self.job.set_stage(depth - 1, final_depth);
            if growth.is_some_and(|growth| growth < MIN_WORK_GROWTH) && depth < final_depth && !has_tried_final_depth {
                has_tried_final_depth = true;
                if let Some(final_result) = self.select_patterns(final_depth, &result.patterns)? {
                    return build_result(&final_result.patterns, self.config.max_attributes);
                }
            }
            let min_work = result.work.saturating_mul(growth.unwrap_or(0) / MAX_GROWTH_DECLINE);
            if self.config.work_limit.is_some_and(|limit| min_work > limit) {
                return build_result(&result.patterns, depth - 1);
            }
            let Some(deeper_result) = self.select_patterns(depth, &result.patterns)? else {
                return build_result(&result.patterns, depth - 1);
            };
            growth = deeper_result.work.checked_div(result.work);
            result = deeper_result;
        }
        build_result(&result.patterns, self.config.max_attributes)
    }

    /// Returns the result for `max_depth` conditions, or `None` if it exceeds the work limit.
    ///
    /// `previous_patterns` is the result for a lower depth. It only guides the thresholds.
    fn select_patterns(&self, max_depth: usize, previous_patterns: &[Pattern]) -> Result<Option<DepthResult>> {
        let &DeepeningSearch { job, table, config, pool_capacity } = self;
        let budget = &WorkBudget::new(config.work_limit.filter(|_| max_depth > 1));
        let highest_quality = table.compute_quality(Counts { negative: 0, ..table.totals });
        let mut threshold = previous_patterns.first().map_or(highest_quality, |pattern| pattern.quality);
        let previous_cutoff = previous_patterns.get(config.top - 1).map(|pattern| pattern.quality);
        let mut selection = Selection::new(config.max_overlap);
        while selection.patterns.len() < config.top {
            let pool = Pass { job, table, selection: &selection, budget, max_depth, threshold, pool_capacity }.run()?;
            if budget.is_exhausted() {
                return Ok(None);
            }
            let has_more_above_threshold = pool.is_full();
            selection.extend(job, table, pool.into_sorted(), config.top)?;
            job.check_available(PATTERN_BYTES * selection.patterns.len())?;
            if has_more_above_threshold {
                continue;
            }
            if threshold == 1 {
                break;
            }
            threshold = self.lower_threshold(threshold, previous_cutoff);
        }
        Ok(Some(DepthResult { patterns: selection.patterns, work: budget.get_spent() }))
    }

    /// Takes one step down, or goes to `previous_cutoff` if that is within two, since it usually yields enough patterns.
    fn lower_threshold(&self, threshold: i64, previous_cutoff: Option<i64>) -> i64 {
        let step = threshold / THRESHOLD_STEP_DIVISOR + 1;
        match previous_cutoff {
            Some(cutoff) if (threshold - 2 * step..threshold).contains(&cutoff) => cutoff,
            // From the quality of one positive object down, the optimistic bound prunes nothing.
            _ if threshold - step <= i64::from(self.table.totals.negative) => 1,
            _ => threshold - step,
        }
    }
}

fn build_result(patterns: &[Pattern], max_attributes: usize) -> Result<Subgroups> {
    let mut subgroups = Subgroups { max_attributes, ..Subgroups::default() };
    for pattern in patterns {
        let (lows, highs): (Vec<u32>, Vec<u32>) =
            pattern.conditions.iter().map(|condition| (condition.low, condition.high)).unzip();
        subgroups.low_bins.push(&lows)?;
        subgroups.high_bins.push(&highs)?;
        subgroups.counts.push(pattern.counts.total());
        subgroups.positive_counts.push(pattern.counts.positive);
    }
    Ok(subgroups)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const ATTRIBUTE_COUNT: usize = 3;
    const BIN_COUNT: u32 = 5;
    const CONFIG: SubgroupConfig =
        SubgroupConfig { top: 20, max_attributes: ATTRIBUTE_COUNT, max_overlap: 0.8, work_limit: None };

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), cases: 64, ..ProptestConfig::default() })]
        #[test]
        fn result_does_not_depend_on_the_pool_capacity(
            rows in vec((vec(0..BIN_COUNT, ATTRIBUTE_COUNT), any::<bool>()), 30..150),
            pool_capacity in 1..5usize,
        ) {
            let objects: Vec<u32> = (0..rows.len() as u32).collect();
            let columns = CsrBuf::from_rows([&objects; ATTRIBUTE_COUNT]).unwrap();
            let bins: Vec<u32> =
                (0..ATTRIBUTE_COUNT).flat_map(|attribute| rows.iter().map(move |(bins, _)| bins[attribute])).collect();
            let is_positive: Vec<bool> = rows.iter().map(|&(_, flag)| flag).collect();
            let input = BinnedTable {
                columns: columns.view(rows.len()),
                bins: &bins,
                attribute_starts: &[0, BIN_COUNT, 2 * BIN_COUNT, 3 * BIN_COUNT],
                is_ordered: &[true, false, true],
                is_positive: &is_positive,
            };
            let job = &Job::default();
            let table = &BitmapTable::new(job, input).unwrap();
            let result = DeepeningSearch { job, table, config: CONFIG, pool_capacity }.run();
            prop_assert_eq!(result, find_subgroups(job, input, CONFIG));
        }
    }

    #[test]
    fn bin_outside_its_attribute_is_rejected() {
        let columns = CsrBuf::from_rows([[0, 1]]).unwrap();
        let input = BinnedTable {
            columns: columns.view(2),
            bins: &[0, 2],
            attribute_starts: &[0, 2],
            is_ordered: &[true],
            is_positive: &[true, false],
        };
        assert!(matches!(find_subgroups(&Job::default(), input, CONFIG), Err(Error::InvalidInput(_))));
    }
}
