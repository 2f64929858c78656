//! Parsing and encoding text for the readers.

mod cell_reader;
mod chunk_parser;
mod column;
mod decimal;
mod delimited;
mod dictionary;
mod rows;

pub use column::{CellType, ParsedColumn};
pub use delimited::{ParsedText, parse_delimited};
pub use dictionary::{NULL_CODE, StringFactorization, factorize_strings};
pub use rows::find_row_starts;
