//! Expanding itemset trees into the rows of the result.
//!
//! Every itemset is an earlier row with one more id, so writing it is one sorted insertion.

use super::output::{OutputChunk, WrittenRow, write_itemsets};
use super::tree::{END_TOKEN, HEADER_LENGTH, ItemsetTree};
use crate::error::Result;
use crate::itemsets::counted::CountedItemsets;
use crate::runtime::job::Job;
use crate::runtime::simd::vectorized;
use std::ops::Range;

/// Returns the itemsets of all `trees` in order, each as the ascending `output_ids` of its ranks.
pub(super) fn expand_trees(job: &Job, trees: &[ItemsetTree], output_ids: &[i32]) -> Result<CountedItemsets> {
    let get_size = |tree: &ItemsetTree| (tree.itemset_count as usize, tree.entry_count as usize);
    write_itemsets(job, trees, get_size, |tree, output| {
        let mut expander = TreeExpander {
            job,
            tokens: &tree.tokens,
            output_ids,
            max_length: tree.max_length,
            perfect_ranks: Vec::new(),
            output,
        };
        while !expander.tokens.is_empty() {
            expander.expand_node(&WrittenRow::EMPTY, 0..0)?;
        }
        Ok(())
    })
}

struct TreeExpander<'a> {
    job: &'a Job<'a>,
    /// The tokens that are not yet read.
    tokens: &'a [u32],
    output_ids: &'a [i32],
    max_length: usize,
    /// A stack with one ascending run of perfect extensions for each node on the current path.
    perfect_ranks: Vec<u32>,
    output: OutputChunk<'a>,
}

impl TreeExpander<'_> {
    /// Reads the next node with its subtree, and writes their itemsets.
    ///
    /// `inherited_range` locates in `perfect_ranks` the perfect extensions of its ancestors that rank below the node.
    fn expand_node(&mut self, parent_row: &WrittenRow, inherited_range: Range<usize>) -> Result<()> {
        vectorized!(self.job.simd_level, {
            self.job.check_cancelled()?;
            let rank = self.tokens[0];
            let count = self.tokens[1];
            let new_perfect_count = self.tokens[2] as usize;
            let first_row = self.output.row_count;
            let first_entry = self.output.entry_count;
            let run_start = self.perfect_ranks.len();
            let row = self.output.push_child_row(parent_row, self.output_ids[rank as usize], count);

            for index in inherited_range {
                self.perfect_ranks.push(self.perfect_ranks[index]);
            }
            if new_perfect_count > 0 {
                self.perfect_ranks.extend(&self.tokens[HEADER_LENGTH..HEADER_LENGTH + new_perfect_count]);
                self.perfect_ranks[run_start..].sort_unstable();
            }
            self.tokens = &self.tokens[HEADER_LENGTH + new_perfect_count..];

            // Merge the perfect extensions with the children, by rank.
            let is_last_level = row.length + 1 == self.max_length;
            let mut next_perfect = run_start;
            loop {
                // In colexicographic order, a perfect extension repeats every row that this node has written so far.
                while next_perfect < self.perfect_ranks.len() && self.perfect_ranks[next_perfect] < self.tokens[0] {
                    let output_id = self.output_ids[self.perfect_ranks[next_perfect] as usize];
                    if is_last_level {
                        self.output.push_child_row(&row, output_id, count);
                    } else {
                        self.job.check_cancelled()?;
                        self.output.repeat_rows(first_row, first_entry, output_id, self.max_length);
                    }
                    next_perfect += 1;
                }
                if self.tokens[0] == END_TOKEN {
                    break;
                }
                // Most children are leaves without perfect extensions, and need no recursive call.
                if let [leaf_rank, leaf_count, 0, END_TOKEN, ref remaining_tokens @ ..] = *self.tokens
                    && (next_perfect == run_start || is_last_level)
                {
                    self.output.push_child_row(&row, self.output_ids[leaf_rank as usize], leaf_count);
                    self.tokens = remaining_tokens;
                } else {
                    self.expand_node(&row, run_start..next_perfect)?;
                }
            }
            self.tokens = &self.tokens[1..];
            self.perfect_ranks.truncate(run_start);
            Ok(())
        })
    }
}
