//! The kernels on strings and delimited text.

use crate::conversion::{InputArray, OutputArray, named_tuple_output};
use crate::job::JobInput;
use fastfca_core::text::{self, CellType, ParsedColumn};
use pyo3::prelude::*;
use pyo3::types::PyString;

named_tuple_output! {
    StringFactorizationOutput => kernel_types.StringFactorization {
        uniques: Vec<Py<PyString>>,
        codes: OutputArray<i32>,
    }
}

/// Dictionary-encodes an Arrow string view array, given as the bytes of its views and of its data buffers.
#[pyfunction]
pub fn factorize_strings(
    py: Python,
    job: JobInput,
    views: InputArray<u8>,
    buffers: Vec<InputArray<u8>>,
    is_valid: InputArray<bool>,
) -> PyResult<StringFactorizationOutput> {
    let views = views.as_slice()?;
    let buffers = buffers.iter().map(InputArray::as_slice).collect::<Result<Vec<_>, _>>()?;
    let is_valid = is_valid.as_slice()?;
    let factorization = job.run(py, |job| text::factorize_strings(job, views, &buffers, is_valid))?;
    let mut uniques = Vec::with_capacity(factorization.uniques.len());
    for bytes in factorization.uniques {
        uniques.push(PyString::from_bytes(py, bytes)?.unbind());
    }
    Ok(StringFactorizationOutput { uniques, codes: factorization.codes.into() })
}

/// An array whose dtype depends on the cells of its column.
#[derive(IntoPyObject)]
pub enum ColumnValues {
    Integers(OutputArray<i64>),
    Floats(OutputArray<f64>),
    StringBytes(OutputArray<u8>),
}

named_tuple_output! {
    ParsedColumnOutput => kernel_types.ParsedColumn {
        values: ColumnValues,
        has_canonical_integers: bool,
        string_offsets: Option<OutputArray<i64>>,
    }
}

fn convert_column(column: ParsedColumn) -> Option<ParsedColumnOutput> {
    let (values, has_canonical_integers, string_offsets) = match column {
        ParsedColumn::Integers(values) => (ColumnValues::Integers(values.into()), true, None),
        ParsedColumn::Floats { values, has_canonical_integers } => {
            (ColumnValues::Floats(values.into()), has_canonical_integers, None)
        }
        ParsedColumn::Strings { offsets, bytes } => {
            (ColumnValues::StringBytes(bytes.into()), false, Some(offsets.into()))
        }
        ParsedColumn::NotNumeric => return None,
    };
    Some(ParsedColumnOutput { values, has_canonical_integers, string_offsets })
}

named_tuple_output! {
    ParsedTextOutput => kernel_types.ParsedText {
        row_lengths: OutputArray<i32>,
        columns: Vec<Option<ParsedColumnOutput>>,
        invalid_row_offset: Option<usize>,
    }
}

/// Splits rows of delimited text into columns.
#[pyfunction]
pub fn parse_delimited(
    py: Python,
    job: JobInput,
    text: InputArray<u8>,
    separator: &[u8],
    column_types: Vec<u8>,
    is_ragged: bool,
) -> PyResult<ParsedTextOutput> {
    let bytes = text.as_slice()?;
    let parsed_text = job.run(py, |job| {
        let column_types = column_types.into_iter().map(CellType::try_from).collect::<Result<Vec<_>, _>>()?;
        text::parse_delimited(job, bytes, separator, &column_types, is_ragged)
    })?;
    Ok(ParsedTextOutput {
        row_lengths: parsed_text.row_lengths.into(),
        columns: parsed_text.columns.into_iter().map(convert_column).collect(),
        invalid_row_offset: parsed_text.invalid_row_offset,
    })
}

/// Returns the first `max_count` offsets from `min_offset` on at which a row starts or `text` ends.
#[pyfunction]
pub fn find_row_starts(
    py: Python,
    job: JobInput,
    text: InputArray<u8>,
    separator: &[u8],
    min_offset: usize,
    max_count: usize,
) -> PyResult<OutputArray<i64>> {
    let bytes = text.as_slice()?;
    let offsets = job.run(py, |job| text::find_row_starts(job, bytes, separator, min_offset, max_count))?;
    Ok(offsets.into())
}
