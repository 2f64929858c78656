//! Parsing delimited text, including its numbers.
//!
//! The text is split into chunks of complete rows. A first pass bounds the number of cells in each chunk, so that in
//! the second each task parses its chunk directly into its part of the columns. The bounds are exact for most text.

use super::cell_reader::Separator;
use super::chunk_parser::{ChunkResult, ChunkSize, parse_ragged_rows, parse_table};
use super::column::{CellType, ColumnPart, ParsedColumn, PartContent, build_numeric_column, build_string_column};
use super::rows::split_into_chunks;
use crate::collections::csr::{compute_prefix_sums, split_at_ends};
use crate::error::{Result, ensure_indexable, ensure_structure};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::runtime::simd::vectorized;

/// The minimum size of a chunk. It trades the overhead of each task against load balance.
const MIN_CHUNK_BYTES: usize = 1 << 17;
/// A chunk has a part of each column, so a wide table needs larger chunks to amortize those.
const MIN_CHUNK_BYTES_PER_COLUMN: usize = 256;
/// The matches in a block of this many bytes can be counted in a `u8`, which is the narrowest vector lane.
const COUNT_BLOCK_BYTES: usize = 128;

/// The bytes charged for a number: its slot, and the caller's copy as a nullable integer.
const NUMBER_BYTES: usize = 16;
/// The bytes charged for a string, besides its text: its offset, and the caller's Arrow view of it.
const STRING_BYTES: usize = 24;
/// The text of a string is held by its chunk, and then by its column.
const STRING_COPY_COUNT: usize = 2;

/// Counting is vectorized, so this many bytes have a scheduling cost of 1.
const COUNTED_BYTES_PER_COST: usize = 4;
/// The scheduling cost of parsing one byte.
const PARSE_BYTE_COST: usize = 2;
/// The scheduling cost of converting one cell to the type of its column.
const CONVERT_CELL_COST: usize = 4;

/// The result of [`parse_delimited`].
#[derive(Debug, Default, PartialEq)]
pub struct ParsedText {
    /// The number of cells in each row if `is_ragged`; otherwise empty.
    pub row_lengths: Vec<u32>,
    /// The columns that are not skipped.
    pub columns: Vec<ParsedColumn>,
    /// The offset of the first row with invalid quotes or too many cells. The other fields are then empty.
    pub invalid_row_offset: Option<usize>,
}

/// Splits rows into columns.
///
/// A row ends at LF, CRLF or CR, and has at least one cell. Spaces before a cell are skipped. A cell may be enclosed in
/// double quotes, inside which a quote is doubled; a quote elsewhere in a cell is text. A number matches
/// `-?\d+(\.\d+)?`, with at most 15 digits before the point.
///
/// A short row is padded with empty cells, and the cells beyond `column_types` must be blank. But if `is_ragged`, rows
/// may have any length, and all cells form one column.
///
/// # Errors
///
/// Fails if `separator` is empty or has a quote, a line end or a character of a number; or if `is_ragged` and
/// `column_types` is not one column to read.
///
/// ```
/// use fastfca_core::runtime::job::Job;
/// use fastfca_core::text::{CellType, ParsedColumn, parse_delimited};
///
/// let column_types = [CellType::String, CellType::Skipped, CellType::Number];
/// let parsed = parse_delimited(&Job::default(), b"\"a,b\",x,2.5\r\nc,y,4\n", b",", &column_types, false)?;
/// assert_eq!(parsed.columns[0], ParsedColumn::Strings { offsets: vec![0, 3, 4], bytes: b"a,bc".into() });
/// assert_eq!(parsed.columns[1], ParsedColumn::Floats { values: vec![2.5, 4.0], has_canonical_integers: false });
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn parse_delimited(
    job: &Job,
    text: &[u8],
    separator: &[u8],
    column_types: &[CellType],
    is_ragged: bool,
) -> Result<ParsedText> {
    let separator = Separator::new(separator)?;
    let is_one_column = matches!(column_types, [CellType::Number | CellType::String]);
    ensure_structure(is_one_column || !is_ragged, "column_types", "one column to read if is_ragged")?;
    let output_types: Vec<CellType> =
        column_types.iter().copied().filter(|&column_type| column_type != CellType::Skipped).collect();

    let min_chunk_bytes = MIN_CHUNK_BYTES.max(MIN_CHUNK_BYTES_PER_COLUMN * output_types.len());
    let chunks = split_into_chunks(job, text, separator, min_chunk_bytes)?;
    let max_sizes = job.map(chunks.iter(), text.len() / COUNTED_BYTES_PER_COST, |chunk| {
        Ok(vectorized!(job.simd_level, compute_max_size(chunk, separator, is_ragged)))
    })?;
    let row_ends = compute_prefix_sums(max_sizes.iter().map(|size| size.row_count));
    let value_ends = compute_prefix_sums(max_sizes.iter().map(|size| size.value_count));
    let max_value_count = value_ends.last().copied().unwrap_or(0);
    let max_length_count = if is_ragged { row_ends.last().copied().unwrap_or(0) } else { 0 };
    ensure_indexable("the length of a column", max_value_count)?;

    job.reserve(size_of::<u32>() * max_length_count)?;
    reserve_columns(job, &output_types, max_value_count, text.len())?;
    let mut row_lengths = memory::zeros(max_length_count)?;
    // The additional slot is for the last offset of a string column.
    let mut columns: Vec<Vec<i64>> =
        output_types.iter().map(|_| memory::zeros(max_value_count + 1)).collect::<Result<_>>()?;

    let mut parts_by_chunk = split_columns(&mut columns, &output_types, &value_ends);
    // An empty `row_lengths` yields an empty slice for each chunk.
    let lengths_by_chunk = split_at_ends(&mut row_lengths, row_ends.iter().copied());
    let tasks = chunks.iter().zip(lengths_by_chunk).zip(&mut parts_by_chunk);
    let chunk_results = job.map(tasks, PARSE_BYTE_COST * text.len(), |((chunk, chunk_lengths), parts)| {
        if is_ragged {
            parse_ragged_rows(chunk, separator, chunk_lengths, &mut parts[0])
        } else {
            parse_table(chunk, separator, column_types, parts)
        }
    })?;

    let mut sizes = Vec::new();
    let chunk_ends = compute_prefix_sums(chunks.iter().map(|chunk| chunk.len()));
    for (chunk_result, chunk_end) in chunk_results.into_iter().zip(chunk_ends) {
        match chunk_result {
            ChunkResult::Parsed(size) => sizes.push(size),
            ChunkResult::InvalidRow { remaining_bytes } => {
                return Ok(ParsedText { invalid_row_offset: Some(chunk_end - remaining_bytes), ..Default::default() });
            }
        }
    }

    let contents_by_column = group_contents(parts_by_chunk, output_types.len());
    let cost = CONVERT_CELL_COST * max_value_count * output_types.len();
    let tasks = columns.into_iter().zip(contents_by_column).zip(output_types);
    let columns = job.map(tasks, cost, |((mut slots, contents), column_type)| {
        remove_unused(&mut slots, &value_ends, sizes.iter().map(|size| size.value_count));
        if column_type == CellType::String {
            return build_string_column(slots, contents);
        }
        Ok(build_numeric_column(slots, &contents))
    })?;
    if is_ragged {
        remove_unused(&mut row_lengths, &row_ends, sizes.iter().map(|size| size.row_count));
    }
    Ok(ParsedText { row_lengths, columns, invalid_row_offset: None })
}

/// Charges columns of `value_count` values, whose strings have at most `text_bytes` in all.
fn reserve_columns(job: &Job, column_types: &[CellType], value_count: usize, text_bytes: usize) -> Result<()> {
    for &column_type in column_types {
        let value_bytes = if column_type == CellType::String { STRING_BYTES } else { NUMBER_BYTES };
        job.reserve(value_bytes * value_count)?;
    }
    if column_types.contains(&CellType::String) {
        job.reserve(STRING_COPY_COUNT * text_bytes)?;
    }
    Ok(())
}

/// Returns upper bounds from the line ends and separators in a non-empty chunk, including those inside quotes.
#[inline(always)]
fn compute_max_size(chunk: &[u8], separator: Separator, is_ragged: bool) -> ChunkSize {
    let row_count =
        1 + count_pairs(chunk, |byte, next_byte| (byte == b'\n') | ((byte == b'\r') & (next_byte != b'\n')));
    if !is_ragged {
        return ChunkSize { row_count, value_count: row_count };
    }
    let separator_count = if separator.is_space {
        count_pairs(chunk, |byte, next_byte| {
            (byte == b' ') & (next_byte != b' ') & (next_byte != b'\n') & (next_byte != b'\r')
        })
    } else {
        let first_byte = separator.first_byte;
        let match_count =
            count_pairs(chunk, |byte, _| byte == first_byte) + usize::from(chunk.ends_with(&[first_byte]));
        // A separator such as `::` contains its first byte more than once.
        match_count / (1 + separator.other_bytes.iter().filter(|&&byte| byte == first_byte).count())
    };
    ChunkSize { row_count, value_count: row_count + separator_count }
}

/// Counts the pairs of adjacent bytes that match. `is_match` must not branch, so that the loop vectorizes.
#[inline(always)]
fn count_pairs(text: &[u8], is_match: impl Fn(u8, u8) -> bool) -> usize {
    let mut total_count = 0;
    for (block, next_block) in text.chunks(COUNT_BLOCK_BYTES).zip(text[1..].chunks(COUNT_BLOCK_BYTES)) {
        let mut block_count = 0u8;
        for (&byte, &next_byte) in block.iter().zip(next_block) {
            block_count = block_count.wrapping_add(is_match(byte, next_byte).into());
        }
        total_count += usize::from(block_count);
    }
    total_count
}

/// Splits every column at `ends`, and returns each chunk's parts of all the columns.
fn split_columns<'a>(
    columns: &'a mut [Vec<i64>],
    column_types: &[CellType],
    ends: &[usize],
) -> Vec<Vec<ColumnPart<'a>>> {
    let mut parts_by_chunk: Vec<Vec<ColumnPart>> = ends.iter().map(|_| Vec::new()).collect();
    for (column, &column_type) in columns.iter_mut().zip(column_types) {
        for (parts, slots) in parts_by_chunk.iter_mut().zip(split_at_ends(column, ends.iter().copied())) {
            parts.push(ColumnPart::new(column_type, slots));
        }
    }
    parts_by_chunk
}

/// Returns each column's contents from all the chunks.
fn group_contents(parts_by_chunk: Vec<Vec<ColumnPart>>, column_count: usize) -> Vec<Vec<PartContent>> {
    let mut contents_by_column: Vec<Vec<PartContent>> = (0..column_count).map(|_| Vec::new()).collect();
    for parts in parts_by_chunk {
        for (contents, part) in contents_by_column.iter_mut().zip(parts) {
            contents.push(part.content);
        }
    }
    contents_by_column
}

/// `values` is split at `ends`. Keeps only the first `used_counts` values of those parts.
fn remove_unused<T: Copy>(values: &mut Vec<T>, ends: &[usize], used_counts: impl Iterator<Item = usize>) {
    let mut start = 0;
    let mut length = 0;
    for (&end, used_count) in ends.iter().zip(used_counts) {
        if start != length {
            values.copy_within(start..start + used_count, length);
        }
        length += used_count;
        start = end;
    }
    values.truncate(length);
}
