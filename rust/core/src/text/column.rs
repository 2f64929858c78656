//! Collecting parsed cells in typed columns.
//!
//! While the text is parsed, every cell has one `i64` slot: the bits of a float, or the length of a string.

use super::cell_reader::{Cell, CellReader};
use super::decimal::{CellFlags, NO_FLAGS, NULL_FLAG, TEXT_FLAG};
use crate::error::{Error, InvalidInput, Result};
use crate::runtime::memory;
use bytemuck::allocation::cast_vec;

/// Strings up to this length are copied as one block, which is two baseline vector registers.
const COPY_BLOCK_BYTES: usize = 32;

/// How to read a column. The discriminants are the values of Python's `CellType`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellType {
    Skipped = 0,
    Number = 1,
    String = 2,
}

impl TryFrom<u8> for CellType {
    type Error = Error;

    fn try_from(code: u8) -> Result<Self> {
        let column_type = [Self::Skipped, Self::Number, Self::String].get(usize::from(code)).copied();
        let requirement = "0, 1 or 2";
        column_type
            .ok_or_else(|| InvalidInput::InvalidValue { name: "a column type", value: code.into(), requirement }.into())
    }
}

/// One column of delimited text.
#[derive(Debug, PartialEq)]
pub enum ParsedColumn {
    /// Every cell is an integer in canonical form, unlike `1.0` and `007`.
    Integers(Vec<i64>),
    Floats {
        /// NaN for an empty cell.
        values: Vec<f64>,
        /// Whether every cell is empty or an integer in canonical form.
        has_canonical_integers: bool,
    },
    /// In the layout of Arrow's large string array.
    Strings { offsets: Vec<i64>, bytes: Vec<u8> },
    /// The column was to be read as numbers, but has other text.
    NotNumeric,
}

/// What one chunk adds to a column, besides its slots.
#[derive(Default)]
pub(super) struct PartContent {
    /// The union of the flags of the numbers.
    flags: CellFlags,
    /// The concatenated strings.
    bytes: Vec<u8>,
}

/// The part of a column that one chunk fills.
pub(super) struct ColumnPart<'a> {
    is_string: bool,
    slots: &'a mut [i64],
    pub content: PartContent,
}

impl<'a> ColumnPart<'a> {
    pub fn new(column_type: CellType, slots: &'a mut [i64]) -> Self {
        ColumnPart { is_string: column_type == CellType::String, slots, content: PartContent::default() }
    }

    /// Reads the next cell into the slot `index`. Returns whether it ends its row, or `None` if its quotes are invalid.
    #[inline(always)]
    pub fn read_value(&mut self, reader: &mut CellReader, index: usize) -> Result<Option<bool>> {
        if self.is_string {
            let Some(cell) = reader.read_cell() else { return Ok(None) };
            self.slots[index] = append_string(&mut self.content.bytes, &cell)? as i64;
            return Ok(Some(cell.is_row_end));
        }
        let Some(cell) = reader.read_number() else { return Ok(None) };
        self.slots[index] = cell.value.to_bits() as i64;
        self.content.flags |= cell.flags;
        Ok(Some(cell.is_row_end))
    }

    pub fn write_null(&mut self, index: usize) {
        self.slots[index] = if self.is_string { 0 } else { f64::NAN.to_bits() as i64 };
        self.content.flags |= NULL_FLAG;
    }
}

/// Appends the text of `cell` to `bytes`, and returns its length.
#[inline(always)]
fn append_string(bytes: &mut Vec<u8>, cell: &Cell) -> Result<usize> {
    let start = bytes.len();
    let max_length = cell.length.max(COPY_BLOCK_BYTES);
    if bytes.capacity() - start < max_length {
        bytes.try_reserve(max_length)?;
    }
    match cell.text.first_chunk::<COPY_BLOCK_BYTES>() {
        _ if cell.has_escapes => append_quoted_content(bytes, cell.content()),
        // A copy of fixed size needs no call to `memcpy`.
        Some(block) if cell.length <= COPY_BLOCK_BYTES => {
            bytes.extend_from_slice(block);
            bytes.truncate(start + cell.length);
        }
        _ => bytes.extend_from_slice(cell.content()),
    }
    Ok(bytes.len() - start)
}

/// Appends `content` with one quote for each pair of quotes, and a line feed for each line end.
fn append_quoted_content(bytes: &mut Vec<u8>, mut content: &[u8]) {
    while let Some(index) = memchr::memchr2(b'"', b'\r', content) {
        let (byte, source_length) = match content[index..] {
            [b'"', ..] => (b'"', 2),
            [b'\r', b'\n', ..] => (b'\n', 2),
            _ => (b'\n', 1),
        };
        bytes.extend_from_slice(&content[..index]);
        bytes.push(byte);
        content = &content[index + source_length..];
    }
    bytes.extend_from_slice(content);
}

/// Returns a column of integers if the flags of `contents` allow it, and otherwise one of floats.
pub(super) fn build_numeric_column(mut slots: Vec<i64>, contents: &[PartContent]) -> ParsedColumn {
    let flags = contents.iter().fold(NO_FLAGS, |flags, content| flags | content.flags);
    if flags & TEXT_FLAG != 0 {
        return ParsedColumn::NotNumeric;
    }
    if flags != NO_FLAGS {
        return ParsedColumn::Floats { values: cast_vec(slots), has_canonical_integers: flags == NULL_FLAG };
    }
    for slot in &mut slots {
        *slot = convert_to_integer(f64::from_bits(*slot as u64));
    }
    ParsedColumn::Integers(slots)
}

/// Equals `value as i64` for an integer of magnitude below 2⁵¹, but vectorizes.
#[inline(always)]
fn convert_to_integer(value: f64) -> i64 {
    // The sum is in 2⁵²..2⁵³, where adjacent floats differ by 1, so its low bits hold the integer.
    const BIAS: f64 = (3u64 << 51) as f64;
    (value + BIAS).to_bits() as i64 - BIAS.to_bits() as i64
}

/// Turns the lengths in `slots` into offsets. `slots` must have the capacity for one more.
pub(super) fn build_string_column(mut slots: Vec<i64>, contents: Vec<PartContent>) -> Result<ParsedColumn> {
    let mut byte_count = 0;
    for slot in &mut slots {
        let length = *slot;
        *slot = byte_count;
        byte_count += length;
    }
    slots.push(byte_count);
    let mut bytes = memory::with_capacity(byte_count as usize)?;
    memory::prefer_huge_pages(bytes.spare_capacity_mut());
    for content in contents {
        bytes.extend_from_slice(&content.bytes);
    }
    Ok(ParsedColumn::Strings { offsets: slots, bytes })
}
