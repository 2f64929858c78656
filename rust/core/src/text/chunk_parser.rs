//! Parsing one chunk of rows into its part of each column.

use super::cell_reader::{CellReader, Separator};
use super::column::{CellType, ColumnPart};
use crate::error::Result;

pub(super) enum ChunkResult {
    Parsed(ChunkSize),
    /// `remaining_bytes` is the length of the chunk from the start of the invalid row on.
    InvalidRow {
        remaining_bytes: usize,
    },
}

/// A number of rows, and of values in each column.
#[derive(Clone, Copy)]
pub(super) struct ChunkSize {
    pub row_count: usize,
    pub value_count: usize,
}

/// Parses rows with a cell for each of `column_types`. There is one of `parts` for each column that is not skipped.
#[inline(never)]
pub(super) fn parse_table(
    chunk: &[u8],
    separator: Separator,
    column_types: &[CellType],
    parts: &mut [ColumnPart],
) -> Result<ChunkResult> {
    let mut reader = CellReader::new(chunk, separator);
    let mut row_count = 0;
    loop {
        let invalid_row = ChunkResult::InvalidRow { remaining_bytes: reader.remainder.len() };
        if !reader.start_row() {
            return Ok(ChunkResult::Parsed(ChunkSize { row_count, value_count: row_count }));
        }
        let mut unfilled_parts = parts.iter_mut();
        let mut is_row_end = Some(false);
        for &column_type in column_types {
            let part = if column_type == CellType::Skipped { None } else { unfilled_parts.next() };
            is_row_end = match part {
                Some(part) => part.read_value(&mut reader, row_count)?,
                None => reader.read_cell().map(|cell| cell.is_row_end),
            };
            if is_row_end != Some(false) {
                break;
            }
        }
        if !is_row_end.is_some_and(|is_row_end| is_row_end || skip_blank_cells(&mut reader)) {
            return Ok(invalid_row);
        }
        for part in unfilled_parts {
            part.write_null(row_count);
        }
        row_count += 1;
    }
}

/// Parses rows of any length into one column, and writes the number of cells in each to `row_lengths`.
#[inline(never)]
pub(super) fn parse_ragged_rows(
    chunk: &[u8],
    separator: Separator,
    row_lengths: &mut [u32],
    part: &mut ColumnPart,
) -> Result<ChunkResult> {
    let mut reader = CellReader::new(chunk, separator);
    let mut row_count = 0;
    let mut value_count = 0;
    loop {
        let invalid_row = ChunkResult::InvalidRow { remaining_bytes: reader.remainder.len() };
        if !reader.start_row() {
            return Ok(ChunkResult::Parsed(ChunkSize { row_count, value_count }));
        }
        let row_start = value_count;
        loop {
            let Some(is_row_end) = part.read_value(&mut reader, value_count)? else {
                return Ok(invalid_row);
            };
            value_count += 1;
            if is_row_end {
                break;
            }
        }
        row_lengths[row_count] = (value_count - row_start) as u32;
        row_count += 1;
    }
}

/// Moves to the end of the row, and returns whether all cells up to there are whitespace.
#[inline(always)]
fn skip_blank_cells(reader: &mut CellReader) -> bool {
    while let Some(cell) = reader.read_cell()
        && str::from_utf8(cell.content()).is_ok_and(|content| content.trim().is_empty())
    {
        if cell.is_row_end {
            return true;
        }
    }
    false
}
