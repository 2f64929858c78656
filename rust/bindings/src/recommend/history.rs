//! Converting a visitor's history from Python objects in one pass. In Python that takes a quarter of a request.

use crate::conversion::{CsrOutput, IntervalInput, OutputArray, named_tuple_output};
use fastfca_core::collections::csr::CsrBuf;
use fastfca_core::recommend::Interval;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString};

named_tuple_output! {
    EncodedHistoryOutput => kernel_types.EncodedHistory {
        structure: CsrOutput,
        values: OutputArray<f64>,
        positions: OutputArray<i64>,
    }
}

struct Entry {
    item: u32,
    value: f64,
    position: i64,
}

/// Returns the history as one sorted row, or `None` unless all items are plain, known and distinct, and all values are
/// plain numbers within `scale`.
#[pyfunction]
pub fn encode_history(
    items: &Bound<PyList>,
    values: &Bound<PyList>,
    index_by_id: &Bound<PyDict>,
    scale: IntervalInput,
) -> PyResult<Option<EncodedHistoryOutput>> {
    let Interval { low, high } = scale.into();
    let mut entries = Vec::with_capacity(items.len());
    for ((item, value), position) in items.iter().zip(values.iter()).zip(0..) {
        let is_plain_id = item.is_exact_instance_of::<PyInt>() || item.is_exact_instance_of::<PyString>();
        let is_plain_number = value.is_exact_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
        if !is_plain_id || !is_plain_number {
            return Ok(None);
        }
        // The conversion fails for an integer beyond the range of a float.
        let value = value.extract::<f64>().ok().filter(|value| (low..=high).contains(value));
        let (Some(index), Some(value)) = (index_by_id.get_item(item)?, value) else { return Ok(None) };
        entries.push(Entry { item: index.extract()?, value, position });
    }
    entries.sort_unstable_by_key(|entry| entry.item);
    if entries.windows(2).any(|pair| pair[0].item == pair[1].item) {
        return Ok(None);
    }
    let indices = entries.iter().map(|entry| entry.item).collect();
    Ok(Some(EncodedHistoryOutput {
        structure: CsrOutput::new(CsrBuf { indptr: vec![0, entries.len() as i64], indices }, index_by_id.len()),
        values: entries.iter().map(|entry| entry.value).collect::<Vec<_>>().into(),
        positions: entries.iter().map(|entry| entry.position).collect::<Vec<_>>().into(),
    }))
}
