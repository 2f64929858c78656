//! Dictionary-encoding an Arrow string view array.

use crate::error::{InvalidInput, Result, ensure_indexable, ensure_length, ensure_value};
use crate::runtime::job::Job;
use crate::runtime::memory;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// The code of a null. As an `int32`, it is -1.
pub const NULL_CODE: u32 = u32::MAX;

/// Each chunk has its own dictionary, which one thread must merge, so a short array is a single chunk.
const MIN_CHUNK_SIZE: usize = 1 << 14;
/// Cancellation and progress are checked between chunks, so their size is limited.
const MAX_CHUNK_SIZE: usize = 1 << 21;
/// The scheduling cost of hashing and looking up one string.
const ENCODE_STRING_COST: usize = 16;
/// The bytes charged for an entry of a dictionary. A hash table that is growing holds both of its allocations.
const ENTRY_BYTES: usize = 80;
/// The bytes charged for a distinct string of the result, besides its text: a slice, and a Python `str` in a list.
const UNIQUE_BYTES: usize = 80;

/// One string in Arrow's view layout, as four 32-bit fields. The first is the length. A string of up to
/// [`MAX_INLINE_LENGTH`] bytes fills the other three, and a longer one is stored in a data buffer.
type StringView = [u8; 16];
const MAX_INLINE_LENGTH: usize = 12;
const INLINE_OFFSET: usize = 4;
const LENGTH_FIELD: usize = 0;
const BUFFER_INDEX_FIELD: usize = 2;
const BUFFER_OFFSET_FIELD: usize = 3;

/// The result of [`factorize_strings`].
#[derive(Debug, PartialEq, Eq)]
pub struct StringFactorization<'a> {
    /// The distinct strings, in order of appearance.
    pub uniques: Vec<&'a [u8]>,
    /// Each row's index into `uniques`, or [`NULL_CODE`].
    pub codes: Vec<u32>,
}

/// Dictionary-encodes an Arrow string view array, given as the bytes of its views and of its data buffers.
///
/// # Errors
///
/// Fails unless `is_valid` has one flag for each view, and each valid view lies within `buffers`.
///
/// ```
/// use fastfca_core::runtime::job::Job;
/// use fastfca_core::text::{NULL_CODE, factorize_strings};
///
/// let views = [*b"\x02\0\0\0ab\0\0\0\0\0\0\0\0\0\0"; 3].concat();
/// let factorization = factorize_strings(&Job::default(), &views, &[], &[true, false, true])?;
/// assert_eq!(factorization.uniques, [b"ab"]);
/// assert_eq!(factorization.codes, [0, NULL_CODE, 0]);
/// # Ok::<(), fastfca_core::error::Error>(())
/// ```
pub fn factorize_strings<'a>(
    job: &Job,
    views: &'a [u8],
    buffers: &[&'a [u8]],
    is_valid: &[bool],
) -> Result<StringFactorization<'a>> {
    let (views, _): (&[StringView], _) = views.as_chunks();
    ensure_length("is_valid", is_valid.len(), views.len())?;
    ensure_indexable("len(views)", views.len())?;

    let chunk_size = views.len().div_ceil(job.thread_count()).clamp(MIN_CHUNK_SIZE, MAX_CHUNK_SIZE);
    job.reserve(size_of::<u32>() * views.len())?;
    let mut codes: Vec<u32> = memory::zeros(views.len())?;
    let input_chunks = views.chunks(chunk_size).zip(is_valid.chunks(chunk_size));
    let tasks = codes.chunks_mut(chunk_size).zip(input_chunks);
    let chunk_dictionaries = job.map(tasks, ENCODE_STRING_COST * views.len(), |(codes, (views, is_valid))| {
        let mut dictionary = Dictionary::default();
        for ((code, view), &is_valid) in codes.iter_mut().zip(views).zip(is_valid) {
            *code = if is_valid { dictionary.encode_view(job, view, buffers)? } else { NULL_CODE };
        }
        Ok(dictionary)
    })?;

    // The others are merged into the first dictionary, so the codes of the first chunk are final.
    let mut chunk_dictionaries = chunk_dictionaries.into_iter();
    let mut dictionary = chunk_dictionaries.next().unwrap_or_default();
    let mut code_maps = Vec::new();
    for chunk_dictionary in chunk_dictionaries {
        job.check_cancelled()?;
        code_maps.push(dictionary.merge(job, chunk_dictionary, buffers)?);
    }
    job.map(codes.chunks_mut(chunk_size).skip(1).zip(code_maps), views.len(), |(codes, code_map)| {
        for code in codes {
            // Only `NULL_CODE` is out of range.
            *code = code_map.get(*code as usize).copied().unwrap_or(NULL_CODE);
        }
        Ok(())
    })?;

    let text_bytes: usize = dictionary.unique_views.iter().map(|view| read_field(view, LENGTH_FIELD)).sum();
    job.reserve(UNIQUE_BYTES * dictionary.unique_views.len() + text_bytes)?;
    let uniques = dictionary.unique_views.into_iter().map(|view| get_string(view, buffers)).collect::<Result<_>>()?;
    Ok(StringFactorization { uniques, codes })
}

/// Assigns codes to strings in order of appearance.
#[derive(Default)]
struct Dictionary<'a> {
    /// An inline string's key is its view. As a `u128`, some of its bytes would hardly affect the hash.
    inline_codes: FxHashMap<StringView, u32>,
    buffered_codes: FxHashMap<&'a [u8], u32>,
    /// By code.
    unique_views: Vec<&'a StringView>,
}

impl<'a> Dictionary<'a> {
    #[inline]
    fn encode_view(&mut self, job: &Job, view: &'a StringView, buffers: &[&'a [u8]]) -> Result<u32> {
        if read_field(view, LENGTH_FIELD) <= MAX_INLINE_LENGTH {
            get_or_insert_code(job, &mut self.inline_codes, *view, view, &mut self.unique_views)
        } else {
            get_or_insert_code(job, &mut self.buffered_codes, get_string(view, buffers)?, view, &mut self.unique_views)
        }
    }

    /// Adds the strings of `other`, and returns a map from its codes to those of `self`.
    fn merge(&mut self, job: &Job, other: Dictionary<'a>, buffers: &[&'a [u8]]) -> Result<Vec<u32>> {
        other.unique_views.into_iter().map(|view| self.encode_view(job, view, buffers)).collect()
    }
}

/// Returns the code of `key`. A new key gets the next code, and its `view` is appended to `unique_views`.
#[inline]
fn get_or_insert_code<'a, K: Hash + Eq>(
    job: &Job,
    codes: &mut FxHashMap<K, u32>,
    key: K,
    view: &'a StringView,
    unique_views: &mut Vec<&'a StringView>,
) -> Result<u32> {
    if let Some(&code) = codes.get(&key) {
        return Ok(code);
    }
    job.reserve(ENTRY_BYTES)?;
    codes.try_reserve(1)?;
    unique_views.try_reserve(1)?;
    let code = unique_views.len() as u32;
    codes.insert(key, code);
    unique_views.push(view);
    Ok(code)
}

#[inline]
fn read_field(view: &StringView, field_index: usize) -> usize {
    let (fields, _) = view.as_chunks();
    u32::from_le_bytes(fields[field_index]) as usize
}

#[inline]
fn get_string<'a>(view: &'a StringView, buffers: &[&'a [u8]]) -> Result<&'a [u8]> {
    let length = read_field(view, LENGTH_FIELD);
    if length <= MAX_INLINE_LENGTH {
        return Ok(&view[INLINE_OFFSET..][..length]);
    }
    let buffer_index = read_field(view, BUFFER_INDEX_FIELD);
    let Some(buffer) = buffers.get(buffer_index) else {
        let index = buffer_index as u32;
        return Err(InvalidInput::IndexOutOfRange { name: "views", index, length: buffers.len() }.into());
    };
    let start = read_field(view, BUFFER_OFFSET_FIELD);
    let end = start.saturating_add(length);
    ensure_value(end <= buffer.len(), "an end offset in views", end as f64, "at most the length of its buffer")?;
    Ok(&buffer[start..end])
}
