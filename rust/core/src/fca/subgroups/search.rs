//! One pass: a depth-first search for the patterns whose quality reaches a threshold.
//!
//! A node adds one condition on a later attribute. Its optimistic bound is the quality that it would have without any
//! negative object (Grosskreutz, Rüping & Wrobel 2008). Only patterns that are closed on the positives are visited:
//! both ends of each interval must hold a positive object of the extent (Guyet, Quiniou & Masson 2017).

use super::budget::{BITMAP_OVERHEAD, INTERVAL_COST, WorkBudget};
use super::children::{BinCounts, Child, ChildFilter, ChildLister};
use super::selection::{Pattern, PatternPool, Selection};
use super::table::{BitmapTable, Condition, Counts};
use crate::error::{InvalidInput, Result};
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use crate::runtime::sync::lock;
use std::sync::Mutex;

/// A thread adds its work to the shared total in steps of this size.
const WORK_FLUSH_INTERVAL: usize = 1 << 20;
/// Keeps the recursion within a thread's stack.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub job: &'a Job<'a>,
    pub table: &'a BitmapTable,
    /// Near copies of these patterns are not collected.
    pub selection: &'a Selection,
    pub budget: &'a WorkBudget,
    pub max_depth: usize,
    /// At least 1.
    pub threshold: i64,
    pub pool_capacity: usize,
}

impl Pass<'_> {
    /// Returns the best patterns that reach the threshold. They are incomplete if the budget is exhausted.
    pub fn run(self) -> Result<PatternPool> {
        let mut root = Search::new(self)?;
        vectorized!(self.job.simd_level, root.list_children(0, self.table.totals))?;
        root.flush_work();
        let node_cost = self.table.bin_positive_counts.len() * (self.table.word_count + BITMAP_OVERHEAD);
        let node_count = root.children.len().saturating_pow(self.max_depth.min(3) as u32 - 1);
        let pool = Mutex::new(PatternPool::new(self.pool_capacity, self.threshold));
        let run_task = |search: &mut Search, &child: &Child| {
            search.pool.threshold = self.threshold;
            vectorized!(self.job.simd_level, search.visit(child, self.table.totals))?;
            search.flush_work();
            lock(&pool).append(&mut search.pool);
            Ok(())
        };
        self.job.map_with(
            root.children.iter(),
            node_cost.saturating_mul(node_count),
            || Search::new(self),
            run_task,
        )?;
        Ok(pool.into_inner().unwrap_or_else(|error| error.into_inner()))
    }
}

struct Search<'a> {
    pass: Pass<'a>,
    conditions: Vec<Condition>,
    /// The extent of each prefix of `conditions`, from the empty one on.
    extents: Vec<u64>,
    /// The children of each node on the path.
    children: Vec<Child>,
    bin_counts: BinCounts,
    scratch_extent: Vec<u64>,
    pool: PatternPool,
    pending_work: usize,
}

impl<'a> Search<'a> {
    fn new(pass: Pass<'a>) -> Result<Self> {
        let extents = pass.table.build_full_extent()?;
        Ok(Search {
            pass,
            conditions: Vec::new(),
            scratch_extent: extents.clone(),
            extents,
            children: Vec::new(),
            bin_counts: BinCounts::default(),
            pool: PatternPool::new(pass.pool_capacity, pass.threshold),
            pending_work: 0,
        })
    }

    fn flush_work(&mut self) {
        self.pass.budget.spend(self.pass.job, std::mem::take(&mut self.pending_work));
    }

    #[inline(always)]
    fn add_bitmap_work(&mut self, operation_count: usize) {
        self.pending_work += operation_count * (self.pass.table.word_count + BITMAP_OVERHEAD);
    }

    /// Visits the children of the current node, whose attributes start at `first_attribute`.
    fn expand(&mut self, first_attribute: usize, counts: Counts) -> Result<()> {
        self.pass.job.check_cancelled()?;
        if self.pending_work > WORK_FLUSH_INTERVAL {
            self.flush_work();
        }
        if self.pass.budget.is_exhausted() {
            return Ok(());
        }
        if self.conditions.len() == MAX_DEPTH {
            return Err(InvalidInput::SearchTooDeep { max_depth: MAX_DEPTH }.into());
        }
        let start = self.children.len();
        vectorized!(self.pass.job.simd_level, {
            self.list_children(first_attribute, counts)?;
            for index in start..self.children.len() {
                self.visit(self.children[index], counts)?;
            }
            Result::Ok(())
        })?;
        self.children.truncate(start);
        Ok(())
    }

    #[inline(always)]
    fn visit(&mut self, child: Child, parent_counts: Counts) -> Result<()> {
        let table = self.pass.table;
        let parent_end = self.extents.len();
        self.extents.try_reserve(table.word_count)?;
        self.extents.extend_from_within(parent_end - table.word_count..);
        let extent = &mut self.extents[parent_end..];
        table.restrict(extent, child.condition);
        // An interval that is too wide for its positive objects remains so in every descendant.
        let is_closed = self.conditions.iter().all(|&condition| table.is_tight(extent, condition));
        self.add_bitmap_work(2);
        if is_closed {
            self.conditions.push(child.condition);
            let quality = table.compute_quality(child.counts);
            if quality >= self.get_min_quality(parent_counts) {
                self.collect_pattern(child.counts, quality);
            }
            if self.can_expand(self.conditions.len(), child.attribute_index) && child.counts.negative > 0 {
                self.expand(child.attribute_index + 1, child.counts)?;
            }
            self.conditions.pop();
        }
        self.extents.truncate(parent_end);
        Ok(())
    }

    /// A pattern must reach the threshold, and be better than its parent.
    #[inline(always)]
    fn get_min_quality(&self, parent_counts: Counts) -> i64 {
        self.pool.threshold.max(self.pass.table.compute_quality(parent_counts) + 1)
    }

    #[inline(always)]
    fn can_expand(&self, depth: usize, attribute_index: usize) -> bool {
        depth < self.pass.max_depth && attribute_index + 1 < self.pass.table.attributes.len()
    }

    /// Adds the current pattern to the pool, unless it is a near copy or is as good without one of its conditions.
    #[inline(always)]
    fn collect_pattern(&mut self, counts: Counts, quality: i64) {
        let table = self.pass.table;
        let depth = self.conditions.len();
        self.add_bitmap_work(self.pass.selection.patterns.len());
        if self.pass.selection.has_near_copy(&self.extents[depth * table.word_count..], counts.total()) {
            return;
        }
        for omitted in (0..depth - 1).rev() {
            self.add_bitmap_work(depth - omitted + 1);
            self.scratch_extent.copy_from_slice(&self.extents[omitted * table.word_count..][..table.word_count]);
            for &condition in &self.conditions[omitted + 1..] {
                table.restrict(&mut self.scratch_extent, condition);
            }
            if table.compute_quality(table.count_objects(&self.scratch_extent)) >= quality {
                return;
            }
        }
        let mut conditions = self.conditions.clone();
        conditions.sort_unstable();
        self.pool.push(Pattern { conditions, counts, quality });
    }

    /// Appends the children of the current node that reach the threshold, or whose descendants may.
    #[inline(always)]
    fn list_children(&mut self, first_attribute: usize, counts: Counts) -> Result<()> {
        let table = self.pass.table;
        let min_positive_count = (self.pool.threshold as u64).div_ceil(table.totals.negative.into()) as u32;
        for attribute_index in first_attribute..table.attributes.len() {
            self.pending_work += INTERVAL_COST;
            if table.attributes[attribute_index].positive_count < min_positive_count {
                continue;
            }
            let can_expand = self.can_expand(self.conditions.len() + 1, attribute_index);
            let filter = ChildFilter {
                attribute_index,
                min_positive_count,
                parent_negative_count: counts.negative,
                min_quality: if can_expand { i64::MIN } else { self.get_min_quality(counts) },
            };
            let extent = &self.extents[self.extents.len() - table.word_count..];
            let lister = ChildLister { job: self.pass.job, table, extent, filter, work: 0 };
            self.pending_work += lister.append_children(&mut self.children, &mut self.bin_counts)?;
        }
        Ok(())
    }
}
