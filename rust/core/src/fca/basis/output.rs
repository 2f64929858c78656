//! Sorting the implications, and converting their conclusions from ranks to attributes.

use super::implication_tree::ImplicationTree;
use crate::collections::csr::{CsrBuf, split_row_chunks};
use crate::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use std::cmp::Reverse;

/// The bytes charged for each implication and for each attribute of its closure, here and in the table built from it.
const IMPLICATION_BYTES: usize = 128;
const IMPLICATION_ATTRIBUTE_BYTES: usize = 12;

/// Implications, as parallel rows. They are sorted by descending count, then by premise length, then by premise.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ImplicationBasis {
    /// The pseudo-intents.
    pub premises: CsrBuf,
    /// The attributes that each premise's closure adds.
    pub conclusions: CsrBuf,
    /// The number of objects that have each premise.
    pub counts: Vec<u32>,
}

/// One implication of an [`ImplicationTree`].
struct Implication<'a> {
    count: u32,
    premise: &'a [u32],
    conclusion_ranks: &'a [u32],
}

/// Charges an implication whose premise and conclusion have `closure_length` attributes together.
pub(super) fn reserve_implication(job: &Job, closure_length: usize) -> Result<()> {
    job.reserve(IMPLICATION_BYTES + IMPLICATION_ATTRIBUTE_BYTES * closure_length)
}

/// Merges the implications of `trees`. `attributes_by_rank` has all attributes of the context if a count is 0.
pub(super) fn build_basis(
    job: &Job,
    trees: &[ImplicationTree],
    attributes_by_rank: &[u32],
) -> Result<ImplicationBasis> {
    let mut implications = memory::with_capacity(trees.iter().map(|tree| tree.counts.len()).sum())?;
    for tree in trees {
        implications.extend(tree.counts.iter().enumerate().map(|(index, &count)| Implication {
            count,
            premise: tree.premises.row(index),
            conclusion_ranks: tree.conclusions.row(index),
        }));
    }
    implications.sort_unstable_by_key(|&Implication { count, premise, .. }| (Reverse(count), premise.len(), premise));
    job.check_cancelled()?;
    Ok(ImplicationBasis {
        premises: CsrBuf::from_rows(implications.iter().map(|implication| implication.premise))?,
        conclusions: build_conclusions(job, &implications, attributes_by_rank)?,
        counts: implications.iter().map(|implication| implication.count).collect(),
    })
}

fn build_conclusions(job: &Job, implications: &[Implication], attributes_by_rank: &[u32]) -> Result<CsrBuf> {
    let get_length = |implication: &Implication| match implication.count {
        0 => attributes_by_rank.len() - implication.premise.len(),
        _ => implication.conclusion_ranks.len(),
    };
    let mut indptr = memory::with_capacity(implications.len() + 1)?;
    let mut entry_count = 0;
    indptr.push(0);
    for implication in implications {
        entry_count += get_length(implication);
        indptr.push(entry_count as i64);
    }
    let mut indices = memory::zeros(entry_count)?;
    let chunk_size = job.chunk_size(implications.len());
    let tasks = implications.chunks(chunk_size).zip(split_row_chunks(&mut indices, &indptr, chunk_size));
    job.map(tasks, entry_count, |(implications, mut output)| {
        for implication in implications {
            let row = output.split_off_mut(..get_length(implication)).unwrap_or_default();
            if implication.count == 0 {
                write_complement(implication.premise, row);
            } else {
                for (attribute, &rank) in row.iter_mut().zip(implication.conclusion_ranks) {
                    *attribute = attributes_by_rank[rank as usize];
                }
                row.sort_unstable();
            }
        }
        Ok(())
    })?;
    Ok(CsrBuf { indptr, indices })
}

/// Fills `output` with the lowest attributes that are not in the ascending `premise`.
fn write_complement(premise: &[u32], output: &mut [u32]) {
    let mut start = 0;
    // The run of attributes before premise[i] is shifted by the i that were skipped.
    for skipped_count in 0..=premise.len() {
        let end = premise.get(skipped_count).map_or(output.len(), |&attribute| attribute as usize - skipped_count);
        for (slot, attribute) in output[start..end].iter_mut().zip((start + skipped_count) as u32..) {
            *slot = attribute;
        }
        start = end;
    }
}
