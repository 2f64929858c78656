//! Parsing one decimal number.

/// How a cell differs from a canonical integer. The flags of a column are the union of those of its cells.
pub(super) type CellFlags = u8;
pub(super) const NO_FLAGS: CellFlags = 0;
/// The cell is empty.
pub(super) const NULL_FLAG: CellFlags = 1;
/// The cell is a number, but not an integer in canonical form: `1.0`, `007` or `-0`.
const NON_CANONICAL_FLAG: CellFlags = 2;
/// The cell is not a number.
pub(super) const TEXT_FLAG: CellFlags = 4;

/// Any integer of this many digits is exact in an `f64`.
const MAX_EXACT_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MAX_EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
/// The number of bytes that are parsed at once, as one `u64`.
pub(super) const WORD_BYTES: usize = 8;
/// Multiplying a byte by this repeats it in every byte of a word.
pub(super) const REPEAT_BYTE: u64 = 0x0101_0101_0101_0101;

/// A cell at the start of some text.
pub(super) struct ParsedCell<'a> {
    pub value: f64,
    pub flags: CellFlags,
    /// The text after the cell.
    pub remainder: &'a [u8],
}

/// Parses the prefix of `text` that matches `-?\d+(\.\d+)?`. If there is none, the cell is empty and its value is NaN.
///
/// Returns `None` if the integer part has more than [`MAX_EXACT_DIGITS`] digits, or no digit follows the point.
#[inline(always)]
pub(super) fn parse_decimal(text: &[u8]) -> Option<ParsedCell<'_>> {
    // Most cells are a short natural number. Without the sign, the address of the next cell is known sooner.
    if let Some(&bytes @ [b'1'..=b'9', ..]) = text.first_chunk::<WORD_BYTES>()
        && let (integer, digit_count @ ..WORD_BYTES) = parse_word_digits(u64::from_le_bytes(bytes))
        && text[digit_count] != b'.'
    {
        return Some(ParsedCell { value: convert_to_float(integer), flags: NO_FLAGS, remainder: &text[digit_count..] });
    }
    let is_negative = text.first() == Some(&b'-');
    let sign = if is_negative { -1.0 } else { 1.0 };
    // The sign is skipped without a branch.
    let unsigned_text = &text[usize::from(is_negative)..];
    let (integer, integer_digits) = accumulate_digits(unsigned_text, 0);
    if integer_digits == 0 || integer_digits > MAX_EXACT_DIGITS {
        let null_cell = ParsedCell { value: f64::NAN, flags: NULL_FLAG, remainder: text };
        return (integer_digits == 0).then_some(null_cell);
    }

    let remainder = &unsigned_text[integer_digits..];
    let [b'.', fraction_text @ ..] = remainder else {
        let is_canonical = unsigned_text[0] != b'0' || (integer_digits == 1 && !is_negative);
        let flags = if is_canonical { NO_FLAGS } else { NON_CANONICAL_FLAG };
        return Some(ParsedCell { value: sign * convert_to_float(integer), flags, remainder });
    };

    let (significand, fraction_digits) = accumulate_digits(fraction_text, integer);
    if fraction_digits == 0 {
        return None;
    }
    let magnitude = if integer_digits + fraction_digits <= MAX_EXACT_DIGITS {
        // Both operands are exact, so their quotient is correctly rounded.
        convert_to_float(significand) / POWERS_OF_TEN[fraction_digits]
    } else {
        let literal = str::from_utf8(&unsigned_text[..integer_digits + 1 + fraction_digits]).ok()?;
        literal.parse().ok()?
    };
    Some(ParsedCell {
        value: sign * magnitude,
        flags: NON_CANONICAL_FLAG,
        remainder: &fraction_text[fraction_digits..],
    })
}

/// Converts an integer below 2⁶³. On x86-64, a signed conversion is one instruction and an unsigned one several.
#[inline(always)]
fn convert_to_float(integer: u64) -> f64 {
    integer as i64 as f64
}

/// Appends the leading digits of `text` to `number`, wrapping on overflow. Returns the result and the digit count.
#[inline(always)]
fn accumulate_digits(text: &[u8], mut number: u64) -> (u64, usize) {
    let mut digit_count = 0;
    if let Some(&bytes) = text.first_chunk::<WORD_BYTES>() {
        let word_value;
        (word_value, digit_count) = parse_word_digits(u64::from_le_bytes(bytes));
        number = number.wrapping_mul(POWERS_OF_TEN[digit_count] as u64).wrapping_add(word_value);
        if digit_count < WORD_BYTES {
            return (number, digit_count);
        }
    }
    while let Some(byte) = text.get(digit_count) {
        let digit = byte.wrapping_sub(b'0');
        if digit >= 10 {
            break;
        }
        number = number.wrapping_mul(10).wrapping_add(digit.into());
        digit_count += 1;
    }
    (number, digit_count)
}

/// Returns the value and the count of the leading digits in eight bytes, without a branch (Lemire 2021).
#[inline(always)]
fn parse_word_digits(word: u64) -> (u64, usize) {
    let byte_values = word ^ (REPEAT_BYTE * u64::from(b'0'));
    // The addition sets the high bit of a byte of 10 or more, unless it was set already.
    let non_digit_bits = (byte_values.wrapping_add(REPEAT_BYTE * (0x80 - 10)) | byte_values) & (REPEAT_BYTE * 0x80);
    let digit_count = non_digit_bits.trailing_zeros() as usize / 8;
    // The shift discards the bytes after the digits, and pads with leading zeros.
    let digits = byte_values.unbounded_shl(u64::BITS - 8 * digit_count as u32);
    // Each multiplication merges adjacent groups of digits.
    let groups_of_two = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00FF_00FF_00FF_00FF;
    let groups_of_four = (groups_of_two.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_FFFF_0000_FFFF;
    let value = groups_of_four.wrapping_mul(1 + (10_000 << 32)) >> 32;
    (value, digit_count)
}
