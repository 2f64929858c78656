//! Counting with tidset bitmaps, for dense data.

use crate::collections::bitset;
use crate::collections::csr::CsrView;
use crate::error::Result;
use crate::itemsets::database::{TransactionDatabase, iter_ranks_below};
use crate::itemsets::ranked_baskets::RankedBaskets;
use crate::runtime::job::Job;
use crate::runtime::memory;

/// Packing costs a step for each bit, so it needs several columns to intersect and a large saving in words.
const MIN_PACKED_COLUMNS: usize = 4;
const MIN_PACKING_RATIO: usize = 6;
/// Dropping empty words replaces vector loads with indexed ones, so at most this fraction of words may remain.
const MAX_COMPACTED_FRACTION: f64 = 0.75;
/// The scheduling cost of setting the bit of an entry.
const FILL_ENTRY_COST: usize = 2;

/// A bitmap of rows for each column.
#[derive(Default, Clone)]
pub(crate) struct TidsetMatrix {
    /// The length of each bitmap.
    pub word_count: usize,
    pub words: Vec<u64>,
}

impl TidsetMatrix {
    #[inline(always)]
    fn fill<R: Iterator<Item = usize>>(
        &mut self,
        rows: impl ExactSizeIterator<Item = R>,
        column_count: usize,
    ) -> Result<()> {
        let word_count = bitset::word_count(rows.len()).max(1);
        memory::reset_to_zeros(&mut self.words, column_count * word_count)?;
        for (row_index, row) in rows.enumerate() {
            let word_index = row_index / 64;
            let bit = 1 << (row_index % 64);
            row.for_each(|column| self.words[column * word_count + word_index] |= bit);
        }
        self.word_count = word_count;
        Ok(())
    }

    pub fn fill_from(&mut self, csr: CsrView) -> Result<()> {
        let rows = csr.rows().map(|row| row.iter().map(|&column| column as usize));
        self.fill(rows, csr.column_count())
    }

    /// Returns the bitmap of each rank.
    pub fn from_ranked_baskets(job: &Job, baskets: &RankedBaskets) -> Result<Self> {
        let rank_count = baskets.counts.len();
        let chunk_matrices = job.map(baskets.chunks.iter(), FILL_ENTRY_COST * baskets.entry_count, |chunk| {
            let mut matrix = TidsetMatrix::default();
            matrix.fill(chunk.basket_indices.clone().map(|index| baskets.iter_ranks(index)), rank_count + 1)?;
            Ok(matrix)
        })?;
        let word_count = bitset::word_count(baskets.basket_count);
        let mut words = memory::with_capacity(rank_count * word_count)?;
        for rank in 0..rank_count {
            for matrix in &chunk_matrices {
                words.extend_from_slice(matrix.tidset(rank));
            }
        }
        Ok(TidsetMatrix { word_count, words })
    }

    /// Replaces this matrix with the `columns` of `parent` on the rows of `row_mask`. It may renumber the rows.
    #[inline(always)]
    pub fn restrict(
        &mut self,
        parent: &TidsetMatrix,
        row_mask: &[u64],
        columns: &[u32],
        scratch: &mut Vec<u32>,
    ) -> Result<()> {
        self.words.clear();
        self.words.try_reserve(columns.len() * row_mask.len())?;
        if let [mask_word] = row_mask {
            self.word_count = 1;
            self.words.extend(columns.iter().map(|&column| parent.words[column as usize] & mask_word));
            return Ok(());
        }
        let sources = columns.iter().map(|&column| parent.tidset(column as usize));
        let nonzero_word_count = row_mask.iter().filter(|&&word| word != 0).count();
        let packed_word_count = bitset::word_count(bitset::count_ones(row_mask) as usize);
        let is_sparse = nonzero_word_count > 1 && nonzero_word_count >= MIN_PACKING_RATIO * packed_word_count;
        let has_empty_words = nonzero_word_count as f64 <= MAX_COMPACTED_FRACTION * row_mask.len() as f64;
        scratch.clear();
        if is_sparse && columns.len() >= MIN_PACKED_COLUMNS {
            self.word_count = packed_word_count;
            scratch.extend(bitset::iter_ones(row_mask).map(|row| row as u32));
            for source in sources {
                for word_rows in scratch.chunks(64) {
                    let append_bit = |word, &row: &u32| (word << 1) | u64::from(bitset::contains(source, row as usize));
                    self.words.push(word_rows.iter().fold(0, append_bit));
                }
            }
        } else if has_empty_words && nonzero_word_count > 0 {
            self.word_count = nonzero_word_count;
            scratch.extend((0..row_mask.len() as u32).filter(|&word_index| row_mask[word_index as usize] != 0));
            for source in sources {
                self.words.extend(scratch.iter().map(|&index| source[index as usize] & row_mask[index as usize]));
            }
        } else {
            self.word_count = row_mask.len();
            self.words.resize(columns.len() * row_mask.len(), 0);
            for (tidset, source) in self.words.chunks_exact_mut(row_mask.len()).zip(sources) {
                for ((word, source_word), mask_word) in tidset.iter_mut().zip(source).zip(row_mask) {
                    *word = source_word & mask_word;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn tidset(&self, column: usize) -> &[u64] {
        &self.words[column * self.word_count..][..self.word_count]
    }
}

/// The tidsets of some ranks within the transactions of one higher rank, the root.
#[derive(Default)]
pub(crate) struct ConditionalTidsets {
    matrix: TidsetMatrix,
    /// Every rank that was not requested maps to column 0, which saves a branch.
    columns_by_rank: Vec<u32>,
    ranks: Vec<u32>,
}

impl ConditionalTidsets {
    /// Builds the tidsets of `ranks`, which may repeat.
    pub fn fill<'a>(
        &mut self,
        database: &TransactionDatabase,
        root_rank: u32,
        ranks: impl Iterator<Item = &'a u32>,
    ) -> Result<()> {
        self.columns_by_rank.resize(database.items.len(), 0);
        for rank in self.ranks.drain(..) {
            self.columns_by_rank[rank as usize] = 0;
        }
        for &rank in ranks {
            if self.columns_by_rank[rank as usize] == 0 {
                self.ranks.push(rank);
                self.columns_by_rank[rank as usize] = self.ranks.len() as u32;
            }
        }
        let columns_by_rank = &self.columns_by_rank;
        let iter_columns = |&transaction_index: &u32| {
            let transaction = database.transactions.row(transaction_index as usize);
            iter_ranks_below(transaction, root_rank as usize).map(|rank| columns_by_rank[rank] as usize)
        };
        let rows = database.tidsets.row(root_rank as usize).iter().map(iter_columns);
        self.matrix.fill(rows, self.ranks.len() + 1)
    }

    #[inline(always)]
    pub fn tidset(&self, rank: u32) -> &[u64] {
        self.matrix.tidset(self.columns_by_rank[rank as usize] as usize)
    }

    /// Writes the transactions that contain all `ranks` to `output`. There must be at least one rank.
    #[inline(always)]
    pub fn intersect(&self, ranks: &[u32], output: &mut Vec<u64>) {
        self.tidset(ranks[0]).clone_into(output);
        for &rank in &ranks[1..] {
            bitset::combine(output, self.tidset(rank), |left, right| left & right);
        }
    }
}
