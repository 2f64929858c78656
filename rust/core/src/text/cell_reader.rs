//! The syntax of delimited text: separators, line ends, padding and quotes.

use super::decimal::{CellFlags, REPEAT_BYTE, TEXT_FLAG, WORD_BYTES, parse_decimal};
use crate::error::{Result, ensure_value};

/// Where quotes are further apart than this, parsing the rows that have them is cheap.
const QUOTE_LOOKAHEAD_BYTES: usize = 1 << 10;

/// The bytes between two cells. A single space stands for any run of spaces.
#[derive(Clone, Copy)]
pub(super) struct Separator<'a> {
    pub first_byte: u8,
    pub other_bytes: &'a [u8],
    pub is_space: bool,
}

impl<'a> Separator<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        ensure_value(!bytes.is_empty(), "len(separator)", 0.0, "at least 1")?;
        for &byte in bytes {
            let is_reserved = matches!(byte, b'-' | b'.' | b'0'..=b'9' | b'"' | b'\r' | b'\n');
            let requirement = "other than a digit, '-', '.', a double quote or a line end";
            ensure_value(!is_reserved, "a byte of separator", byte.into(), requirement)?;
        }
        Ok(Separator { first_byte: bytes[0], other_bytes: &bytes[1..], is_space: bytes == b" " })
    }

    /// Equals `text.strip_prefix(separator)`, whose call to `memcmp` would cost more than parsing the cell.
    #[inline(always)]
    fn strip_from(self, text: &[u8]) -> Option<&[u8]> {
        let mut text = strip_byte(text, self.first_byte)?;
        for &byte in self.other_bytes {
            text = strip_byte(text, byte)?;
        }
        Some(text)
    }
}

/// A cell without its leading spaces and its enclosing quotes.
pub(super) struct Cell<'a> {
    /// The text from the start of the cell to the end of the chunk.
    pub text: &'a [u8],
    pub length: usize,
    /// Whether the cell is quoted, and has a doubled quote or a carriage return.
    pub has_escapes: bool,
    pub is_row_end: bool,
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub fn content(&self) -> &'a [u8] {
        &self.text[..self.length]
    }
}

pub(super) struct NumericCell {
    pub value: f64,
    pub flags: CellFlags,
    pub is_row_end: bool,
}

/// A cursor over complete rows. A method returns `None`, and does not advance, at a cell whose quotes are invalid.
pub(super) struct CellReader<'a> {
    /// The unread text.
    pub remainder: &'a [u8],
    separator: Separator<'a>,
}

impl<'a> CellReader<'a> {
    pub fn new(text: &'a [u8], separator: Separator<'a>) -> Self {
        CellReader { remainder: text, separator }
    }

    /// Moves to the first cell of the next row, and returns whether there is one.
    #[inline(always)]
    pub fn start_row(&mut self) -> bool {
        let has_row = !self.remainder.is_empty();
        if self.separator.is_space {
            self.remainder = skip_spaces(self.remainder);
        }
        has_row
    }

    /// Moves past the next row. A cell with invalid quotes is skipped as if it had none.
    pub fn skip_row(&mut self) {
        self.start_row();
        while !self.read_cell().unwrap_or_else(|| self.read_unquoted_cell(self.remainder)).is_row_end {}
    }

    /// Returns false only if no quoted cell can span the cursor, because the next quote could not close it.
    pub fn may_be_inside_quotes(mut self) -> bool {
        let lookahead = &self.remainder[..self.remainder.len().min(QUOTE_LOOKAHEAD_BYTES)];
        find_closing_quote(lookahead).is_none() || self.read_quoted_cell(self.remainder).is_some()
    }

    #[inline(always)]
    pub fn read_cell(&mut self) -> Option<Cell<'a>> {
        let text = self.skip_padding(self.remainder);
        if let [b'"', quoted_text @ ..] = text {
            return self.read_quoted_cell(quoted_text).or_else(|| self.read_title(text));
        }
        Some(self.read_unquoted_cell(text))
    }

    /// Reads a cell as a number. If it is neither a number nor empty, its flags are [`TEXT_FLAG`].
    #[inline(always)]
    pub fn read_number(&mut self) -> Option<NumericCell> {
        if let Some(number) = parse_decimal(self.remainder)
            && let Some(is_row_end) = self.end_cell(number.remainder)
        {
            return Some(NumericCell { value: number.value, flags: number.flags, is_row_end });
        }
        // Passing the fields by value lets the caller's loop keep them in registers.
        let (cell, remainder) = read_padded_number(self.remainder, self.separator)?;
        self.remainder = remainder;
        Some(cell)
    }

    #[inline(always)]
    fn read_unquoted_cell(&mut self, text: &'a [u8]) -> Cell<'a> {
        let mut length = 0;
        loop {
            length += find_any(&text[length..], [self.separator.first_byte, b'\n', b'\r']);
            if let Some(is_row_end) = self.end_cell(&text[length..]) {
                return Cell { text, length, has_escapes: false, is_row_end };
            }
            // Only the first byte of a longer separator matched.
            length += 1;
        }
    }

    /// `text` follows the opening quote.
    #[inline(always)]
    fn read_quoted_cell(&mut self, text: &'a [u8]) -> Option<Cell<'a>> {
        let (length, has_escapes) = find_closing_quote(text)?;
        let is_row_end = self.end_cell(self.skip_padding(&text[length + 1..]))?;
        Some(Cell { text, length, has_escapes, is_row_end })
    }

    /// Reads a cell that only begins with a quoted phrase, such as the title `"Crocodile" Dundee`, with its quotes.
    #[inline(always)]
    fn read_title(&mut self, text: &'a [u8]) -> Option<Cell<'a>> {
        let mut lookahead = CellReader::new(text, self.separator);
        let cell = lookahead.read_unquoted_cell(text);
        let phrase_length = memchr::memchr(b'"', &cell.content()[1..])?;
        let next_byte = *skip_spaces(&cell.content()[phrase_length + 2..]).first()?;
        if phrase_length == 0 || matches!(next_byte, b'"' | b'\t') {
            return None;
        }
        self.remainder = lookahead.remainder;
        Some(cell)
    }

    /// Moves past the separator or line end at the start of `text`, if any, and returns whether it ends the row.
    #[inline(always)]
    fn end_cell(&mut self, text: &'a [u8]) -> Option<bool> {
        let Some(mut next_cell) = self.separator.strip_from(text) else {
            self.remainder = strip_line_end(text)?;
            return Some(true);
        };
        // One comparison rules out a further space and a line end.
        if self.separator.is_space && next_cell.first().is_none_or(|&byte| byte <= b' ') {
            next_cell = skip_spaces(next_cell);
            if let Some(next_row) = strip_line_end(next_cell) {
                self.remainder = next_row;
                return Some(true);
            }
        }
        self.remainder = next_cell;
        Some(false)
    }

    /// Skips the spaces that do not begin a separator.
    #[inline(always)]
    fn skip_padding(&self, mut text: &'a [u8]) -> &'a [u8] {
        while let [b' ', remainder @ ..] = text
            && self.separator.strip_from(text).is_none()
        {
            text = remainder;
        }
        text
    }
}

/// Returns the index of the first quote that is not doubled, and whether a quote or a carriage return precedes it.
#[inline(always)]
fn find_closing_quote(text: &[u8]) -> Option<(usize, bool)> {
    let mut index = 0;
    let mut has_escapes = false;
    loop {
        index += find_any(&text[index..], *b"\"\r");
        index += match text[index..] {
            [] => return None,
            [b'"', b'"', ..] => 2,
            [b'"', ..] => return Some((index, has_escapes)),
            _ => 1,
        };
        has_escapes = true;
    }
}

/// Returns the index of the first of `targets` in `text`, or its length. A call to `memchr` costs more than most cells.
#[inline(always)]
fn find_any<const COUNT: usize>(text: &[u8], targets: [u8; COUNT]) -> usize {
    let mut index = 0;
    while let Some(block) = text[index..].first_chunk::<WORD_BYTES>() {
        let word = u64::from_le_bytes(*block);
        let mut match_bits = 0;
        for target in targets {
            // The subtraction sets the high bit of the first zero byte, and of no byte before it.
            let difference = word ^ (REPEAT_BYTE * u64::from(target));
            match_bits |= difference.wrapping_sub(REPEAT_BYTE) & !difference;
        }
        match_bits &= REPEAT_BYTE * 0x80;
        if match_bits != 0 {
            return index + match_bits.trailing_zeros() as usize / 8;
        }
        index += WORD_BYTES;
    }
    index + text[index..].iter().take_while(|byte| !targets.contains(byte)).count()
}

/// Reads a cell that may have quotes and spaces around a number. Returns it, and the text after it.
#[cold]
#[inline(never)]
fn read_padded_number<'a>(text: &'a [u8], separator: Separator<'a>) -> Option<(NumericCell, &'a [u8])> {
    let mut reader = CellReader::new(text, separator);
    let cell = reader.read_cell()?;
    let (value, flags) = match parse_decimal(skip_spaces(cell.content())) {
        Some(number) if skip_spaces(number.remainder).is_empty() => (number.value, number.flags),
        _ => (f64::NAN, TEXT_FLAG),
    };
    Some((NumericCell { value, flags, is_row_end: cell.is_row_end }, reader.remainder))
}

/// Returns the text after a leading line end. The end of the text counts as one.
#[inline(always)]
pub(super) fn strip_line_end(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\n', next_line @ ..] | [b'\r', b'\n', next_line @ ..] | [b'\r', next_line @ ..] | next_line @ [] => {
            Some(next_line)
        }
        _ => None,
    }
}

#[inline(always)]
fn strip_byte(text: &[u8], expected_byte: u8) -> Option<&[u8]> {
    let (&byte, remainder) = text.split_first()?;
    (byte == expected_byte).then_some(remainder)
}

#[inline(always)]
fn skip_spaces(mut text: &[u8]) -> &[u8] {
    while let [b' ', remainder @ ..] = text {
        text = remainder;
    }
    text
}
