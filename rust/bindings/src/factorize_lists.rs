//! Dictionary-encoding a Python list of collections. In Python, this takes longer than mining the result.

use crate::conversion::{OutputArray, named_tuple_output};
use crate::errors::to_python_error;
use crate::item_cache::{CACHE_MISS, DirectMappedCache, InlineStringKey};
use fastfca_core::runtime::simd::prefetch;
use pyo3::exceptions::PyTypeError;
use pyo3::ffi::PyObject;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};
use rustc_hash::FxHashMap;

/// The rows between two checks for signals. It trades the cost of the checks against the delay of Ctrl-C.
const SIGNAL_CHECK_INTERVAL: usize = 4096;
/// The items of up to this many rows are probably in the CPU's caches already, so they are not prefetched.
const MAX_CACHED_ROW_COUNT: usize = 1000;
/// How many rows ahead a row object is prefetched.
const ROW_PREFETCH_DISTANCE: usize = 8;
/// How many rows ahead the items of a row are prefetched. This reads the row object, so it is the shorter distance.
const ITEM_PREFETCH_DISTANCE: usize = 2;
/// Two cache lines, which hold the header and the characters of a short string.
const ITEM_PREFETCH_BYTES: usize = 128;
/// Python objects are at least this many bytes apart, so the lower bits of an address do not distinguish them.
const OBJECT_ALIGNMENT: usize = 16;

named_tuple_output! {
    ListFactorizationOutput => kernel_types.ListFactorization {
        uniques: Py<PyList>,
        indptr: OutputArray<i64>,
        codes: OutputArray<i32>,
        is_sorted_strings: bool,
    }
}

/// Dictionary-encodes the items of collections. A row that is a string, or no collection, raises `TypeError`.
#[pyfunction]
pub fn factorize_lists(rows: Bound<PyList>) -> PyResult<ListFactorizationOutput> {
    let py = rows.py();
    let mut encoder = ItemEncoder::new(py, rows.len());
    let mut indptr = vec![0];
    let mut retained_lists = Vec::new();
    let mut had_cache_miss = false;
    for (row_index, row) in rows.iter().enumerate() {
        if row_index % SIGNAL_CHECK_INTERVAL == 0 {
            py.check_signals()?;
        }
        // An item's object is read only after a miss in the address cache.
        let should_prefetch_items = had_cache_miss && rows.len() > MAX_CACHED_ROW_COUNT;
        prefetch_later_rows(&rows, row_index, should_prefetch_items)?;
        let items = match row.cast_into_exact::<PyList>() {
            Ok(list) => list,
            Err(cast_error) => convert_to_list(cast_error.into_inner(), row_index, &mut retained_lists)?,
        };
        had_cache_miss = encoder.encode_row(&items, had_cache_miss)?;
        indptr.push(encoder.codes.len() as i64);
    }
    let is_sorted_strings = encoder.has_only_strings();
    if is_sorted_strings {
        encoder.sort_strings();
    }
    Ok(ListFactorizationOutput {
        uniques: PyList::new(py, encoder.uniques)?.unbind(),
        indptr: indptr.into(),
        codes: encoder.codes.into(),
        is_sorted_strings,
    })
}

/// Copies a collection to a list.
///
/// A collection other than a built-in one may create its items during iteration. Its list is added to `retained_lists`,
/// so that no other object can take the address of one of those items.
fn convert_to_list<'py>(
    row: Bound<'py, PyAny>,
    row_index: usize,
    retained_lists: &mut Vec<Bound<'py, PyList>>,
) -> PyResult<Bound<'py, PyList>> {
    if row.is_instance_of::<PyString>() || row.is_instance_of::<PyBytes>() {
        return Err(PyTypeError::new_err(format!("rows[{row_index}] is a string, not a collection of items")));
    }
    let owns_items = row.is_exact_instance_of::<PyTuple>()
        || row.is_exact_instance_of::<PyFrozenSet>()
        || row.is_exact_instance_of::<PySet>();
    let list_type = row.py().get_type::<PyList>();
    let list = list_type.call1((row,))?.cast_into::<PyList>()?;
    if !owns_items {
        retained_lists.push(list.clone());
    }
    Ok(list)
}

/// Starts loading later rows while the current one is encoded, because Python's objects are scattered in memory.
fn prefetch_later_rows(rows: &Bound<PyList>, row_index: usize, should_prefetch_items: bool) -> PyResult<()> {
    if row_index + ROW_PREFETCH_DISTANCE >= rows.len() {
        return Ok(());
    }
    prefetch(get_item_pointer(rows, row_index + ROW_PREFETCH_DISTANCE));
    if !should_prefetch_items {
        return Ok(());
    }
    let later_row = rows.get_item(row_index + ITEM_PREFETCH_DISTANCE)?;
    if let Ok(items) = later_row.cast_exact::<PyList>() {
        for item_index in 0..items.len() {
            prefetch(get_item_pointer(items, item_index).cast::<[u8; ITEM_PREFETCH_BYTES]>());
        }
    }
    Ok(())
}

/// Returns the address of a list's item, without the calls that take and release a reference.
#[inline]
#[allow(unsafe_code)]
fn get_item_pointer(list: &Bound<PyList>, index: usize) -> *mut PyObject {
    // SAFETY: `list` is a live list and the GIL is held. Python checks the index; the result is not dereferenced.
    unsafe { pyo3::ffi::PyList_GetItem(list.as_ptr(), index as isize) }
}

/// Returns the cache key of an object's address, which is never 0.
fn make_address_key(object: *mut PyObject) -> usize {
    object.addr() / OBJECT_ALIGNMENT + 1
}

/// Returns the contents of a `str`, or `None` for any other type, subclasses included, and for invalid Unicode.
fn extract_exact_string<'a>(item: &'a Bound<PyAny>) -> Option<&'a str> {
    let string = item.cast_exact::<PyString>().ok()?;
    string.to_str().ok()
}

/// Returns the value of an `int` that fits in a `u32`, or `None` for any other value or type, subclasses included.
#[inline]
fn extract_exact_u32(item: &Bound<PyAny>) -> Option<u32> {
    let integer = item.cast_exact::<PyInt>().ok()?;
    integer.extract().ok()
}

/// Gives each distinct item a code, in order of appearance. Items are equal if they are equal as keys of a `dict`.
struct ItemEncoder<'py> {
    /// The item of each code.
    uniques: Vec<Bound<'py, PyAny>>,
    /// The codes of all the rows so far.
    codes: Vec<i32>,
    /// Decides which items are equal, from the first item that is not a `str`. Until then it is empty.
    codes_by_item: Bound<'py, PyDict>,
    /// The rows keep every item alive, so an address identifies one object throughout the call.
    address_cache: DirectMappedCache,
    integer_cache: DirectMappedCache,
    /// A string from a file is a new object on every line. These maps find it faster than `codes_by_item` does.
    codes_by_short_string: FxHashMap<InlineStringKey, i32>,
    codes_by_long_string: FxHashMap<Box<str>, i32>,
}

impl<'py> ItemEncoder<'py> {
    fn new(py: Python<'py>, row_count: usize) -> Self {
        ItemEncoder {
            uniques: Vec::new(),
            codes: Vec::new(),
            codes_by_item: PyDict::new(py),
            address_cache: DirectMappedCache::new(row_count),
            integer_cache: DirectMappedCache::new(row_count),
            codes_by_short_string: FxHashMap::default(),
            codes_by_long_string: FxHashMap::default(),
        }
    }

    fn has_only_strings(&self) -> bool {
        self.codes_by_item.is_empty()
    }

    /// Appends the codes of a row, and returns whether any item missed the address cache.
    ///
    /// `expects_cache_miss` skips the fast path, which any miss would waste.
    fn encode_row(&mut self, items: &Bound<'py, PyList>, expects_cache_miss: bool) -> PyResult<bool> {
        let item_count = items.len();
        self.codes.try_reserve(item_count).map_err(to_python_error)?;
        if !expects_cache_miss && self.try_encode_by_address(items, item_count) {
            return Ok(false);
        }
        let mut had_cache_miss = false;
        for item_index in 0..item_count {
            let item = items.get_item(item_index)?;
            let mut code = self.address_cache.get(make_address_key(item.as_ptr()));
            if code == CACHE_MISS {
                code = self.encode_by_value(&item)?;
                had_cache_miss = true;
            }
            self.codes.push(code);
        }
        Ok(had_cache_miss)
    }

    /// Appends the codes of a row if the address cache has them all, and returns whether it did.
    #[inline]
    fn try_encode_by_address(&mut self, items: &Bound<'py, PyList>, item_count: usize) -> bool {
        let row_start = self.codes.len();
        // This loop has no other calls, so its state stays in registers.
        let get_cached_code = self.address_cache.make_getter();
        self.codes.extend((0..item_count).map(|item_index| {
            let address_key = make_address_key(get_item_pointer(items, item_index));
            get_cached_code(address_key)
        }));
        // Only `CACHE_MISS` is negative, so a bitwise OR detects it without a branch for each item.
        let combined_bits = self.codes[row_start..].iter().fold(0, |bits, code| bits | code);
        let has_cache_miss = combined_bits < 0;
        if has_cache_miss {
            self.codes.truncate(row_start);
        }
        !has_cache_miss
    }

    /// Returns the code of an item. Unless the integer cache had the code, the item's address is cached too.
    #[inline]
    fn encode_by_value(&mut self, item: &Bound<'py, PyAny>) -> PyResult<i32> {
        let code;
        if let Some(string) = extract_exact_string(item) {
            code = self.encode_string(item, string)?;
        } else if let Some(value) = extract_exact_u32(item) {
            // A cache key must not be 0.
            let integer_key = value as usize + 1;
            let cached_code = self.integer_cache.get(integer_key);
            if cached_code != CACHE_MISS {
                return Ok(cached_code);
            }
            code = self.encode_by_dictionary(item)?;
            self.integer_cache.insert(integer_key, code);
        } else {
            code = self.encode_by_dictionary(item)?;
        }
        self.address_cache.insert(make_address_key(item.as_ptr()), code);
        Ok(code)
    }

    #[inline]
    fn encode_string(&mut self, item: &Bound<'py, PyAny>, string: &str) -> PyResult<i32> {
        let inline_key = InlineStringKey::new(string.as_bytes());
        let existing_code = match &inline_key {
            Some(key) => self.codes_by_short_string.get(key),
            None => self.codes_by_long_string.get(string),
        };
        if let Some(&code) = existing_code {
            return Ok(code);
        }
        let code = if self.has_only_strings() { self.add_unique(item)? } else { self.encode_by_dictionary(item)? };
        match inline_key {
            Some(key) => self.codes_by_short_string.insert(key, code),
            None => self.codes_by_long_string.insert(string.into(), code),
        };
        Ok(code)
    }

    fn encode_by_dictionary(&mut self, item: &Bound<'py, PyAny>) -> PyResult<i32> {
        if self.has_only_strings() {
            // The item may equal an earlier string, as an instance of a subclass of `str` can.
            for (code, string) in self.uniques.iter().enumerate() {
                self.codes_by_item.set_item(string, code)?;
            }
        }
        if let Some(code) = self.codes_by_item.get_item(item)? {
            return code.extract();
        }
        let code = self.add_unique(item)?;
        self.codes_by_item.set_item(item, code)?;
        Ok(code)
    }

    /// Records an item that has not occurred before, and returns its code.
    fn add_unique(&mut self, item: &Bound<'py, PyAny>) -> PyResult<i32> {
        let code = i32::try_from(self.uniques.len())?;
        self.uniques.try_reserve(1).map_err(to_python_error)?;
        self.uniques.push(item.clone());
        Ok(code)
    }

    /// Sorts `uniques`, which must all be strings, and renumbers `codes` to match.
    fn sort_strings(&mut self) {
        let mut strings_with_codes: Vec<_> = self.uniques.iter().map(extract_exact_string).zip(0..).collect();
        strings_with_codes.sort_unstable();
        let mut new_codes = vec![0; self.uniques.len()];
        let mut sorted_uniques = Vec::with_capacity(self.uniques.len());
        for ((_, old_code), new_code) in strings_with_codes.into_iter().zip(0..) {
            new_codes[old_code] = new_code;
            sorted_uniques.push(self.uniques[old_code].clone());
        }
        for code in &mut self.codes {
            *code = new_codes[*code as usize];
        }
        self.uniques = sorted_uniques;
    }
}
