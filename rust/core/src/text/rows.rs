//! Finding the boundaries of rows, which differ from those of lines where a quoted cell has a line end.

use super::cell_reader::{CellReader, Separator, strip_line_end};
use crate::error::Result;
use crate::runtime::job::Job;
use memchr::{memchr, memchr2, memrchr2};

/// Returns the first `max_count` offsets from `min_offset` on at which a row starts or `text` ends.
///
/// # Errors
///
/// Fails if `separator` is invalid for [`parse_delimited`](super::parse_delimited).
///
/// ```
/// use fastfca_core::runtime::job::Job;
/// use fastfca_core::text::find_row_starts;
///
/// assert_eq!(find_row_starts(&Job::default(), b"a\n\"b\nc\"\nd", b",", 1, 9)?, [2, 8, 9]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn find_row_starts(
    job: &Job,
    text: &[u8],
    separator: &[u8],
    min_offset: usize,
    max_count: usize,
) -> Result<Vec<i64>> {
    let separator = Separator::new(separator)?;
    let mut offsets = Vec::new();
    let mut remainder = skip_rows(job, text, separator, min_offset)?;
    while offsets.len() < max_count {
        job.reserve(size_of::<i64>())?;
        offsets.try_reserve(1)?;
        offsets.push((text.len() - remainder.len()) as i64);
        if remainder.is_empty() {
            break;
        }
        remainder = skip_rows(job, remainder, separator, 1)?;
    }
    Ok(offsets)
}

/// Splits `text` into chunks of complete rows. All but the last have at least `min_bytes`, which must be positive.
pub(super) fn split_into_chunks<'a>(
    job: &Job,
    mut text: &'a [u8],
    separator: Separator<'a>,
    min_bytes: usize,
) -> Result<Vec<&'a [u8]>> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        let remainder = skip_rows(job, text, separator, min_bytes)?;
        chunks.push(&text[..text.len() - remainder.len()]);
        text = remainder;
    }
    Ok(chunks)
}

/// Returns `text` without the fewest leading rows that have `min_bytes`. It parses only the rows that have a quote.
fn skip_rows<'a>(job: &Job, text: &'a [u8], separator: Separator<'a>, min_bytes: usize) -> Result<&'a [u8]> {
    if min_bytes >= text.len() {
        return Ok(&[]);
    }
    if min_bytes == 0 {
        return Ok(text);
    }
    let last_byte_offset = min_bytes - 1;
    let line_end =
        memchr2(b'\n', b'\r', &text[last_byte_offset..]).map_or(text.len(), |index| last_byte_offset + index);
    let next_line = strip_line_end(&text[line_end..]).unwrap_or_default();
    if !CellReader::new(next_line, separator).may_be_inside_quotes() {
        return Ok(next_line);
    }
    let mut row_start = 0;
    while row_start < min_bytes {
        job.check_cancelled()?;
        let Some(quote_index) = memchr(b'"', &text[row_start..line_end]) else {
            return Ok(next_line);
        };
        row_start += memrchr2(b'\n', b'\r', &text[row_start..][..quote_index]).map_or(0, |index| index + 1);
        let mut reader = CellReader::new(&text[row_start..], separator);
        reader.skip_row();
        row_start = text.len() - reader.remainder.len();
    }
    Ok(&text[row_start..])
}
