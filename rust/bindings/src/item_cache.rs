//! The lookup structures with which `factorize_lists` avoids Python's dictionary.

use std::hash::{Hash, Hasher};

/// The code of a key that is not cached. It is negative, unlike the code of any item.
pub const CACHE_MISS: i32 = -1;

/// The range of a cache's entry count. More entries collide less, but take longer to allocate and fit the CPU's caches
/// less well. Both are powers of two.
const MIN_ENTRY_COUNT: usize = 1 << 8;
const MAX_ENTRY_COUNT: usize = 1 << 15;

#[derive(Clone, Copy, Default)]
struct CacheEntry {
    /// 0 in an empty entry.
    key: usize,
    code: i32,
}

/// A cache of item codes, in which the low bits of a key select its only possible entry. Keys must not be 0.
pub struct DirectMappedCache {
    /// The length is a power of two.
    entries: Vec<CacheEntry>,
}

impl DirectMappedCache {
    /// Creates a cache whose size suits an input of `row_count` rows.
    pub fn new(row_count: usize) -> Self {
        let entry_count = row_count.next_power_of_two().clamp(MIN_ENTRY_COUNT, MAX_ENTRY_COUNT);
        DirectMappedCache { entries: vec![CacheEntry::default(); entry_count] }
    }

    /// Stores a code, and evicts the key that shares its entry.
    #[inline]
    pub fn insert(&mut self, key: usize, code: i32) {
        let index_mask = self.entries.len() - 1;
        self.entries[key & index_mask] = CacheEntry { key, code };
    }

    /// Returns the code of a key, or [`CACHE_MISS`].
    #[inline]
    pub fn get(&self, key: usize) -> i32 {
        self.make_getter()(key)
    }

    /// Returns [`Self::get`] as a closure whose state a loop can keep in registers.
    #[inline]
    pub fn make_getter(&self) -> impl Fn(usize) -> i32 + Copy {
        let entries = self.entries.as_slice();
        let index_mask = entries.len() - 1;
        move |key| {
            let entry = &entries[key & index_mask];
            if entry.key == key { entry.code } else { CACHE_MISS }
        }
    }
}

/// A string of up to 16 bytes, as its length and two words that together contain every byte.
#[derive(PartialEq, Eq)]
pub struct InlineStringKey {
    length: usize,
    prefix: u64,
    suffix: u64,
}

impl InlineStringKey {
    /// Returns `None` for more than 16 bytes.
    #[inline]
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let length = bytes.len();
        match length {
            0..4 => {
                let prefix = bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
                Some(InlineStringKey { length, prefix, suffix: 0 })
            }
            // Four overlapping reads cover all these lengths, since a branch on the length is often mispredicted.
            4..=16 => {
                let stride = length / 8 * 4;
                let last_offset = length - 4;
                let prefix = read_u32_pair(bytes, 0, stride);
                let suffix = read_u32_pair(bytes, last_offset, last_offset - stride);
                Some(InlineStringKey { length, prefix, suffix })
            }
            _ => None,
        }
    }
}

/// Reads four bytes at each of two offsets into one word.
#[inline]
fn read_u32_pair(bytes: &[u8], high_offset: usize, low_offset: usize) -> u64 {
    let read_u32 = |offset: usize| bytes[offset..].first_chunk().map_or(0, |&chunk| u32::from_le_bytes(chunk));
    u64::from(read_u32(high_offset)) << 32 | u64::from(read_u32(low_offset))
}

/// Mixed into the words before they are multiplied, so that a word of 0 does not make the product 0.
const PREFIX_SEED: u64 = 0x9e37_79b9_7f4a_7c15;
const SUFFIX_SEED: u64 = 0xc2b2_ae3d_27d4_eb4f;

impl Hash for InlineStringKey {
    /// Folds a 128-bit product, so that every byte affects the low bits, which select the bucket.
    fn hash<H: Hasher>(&self, state: &mut H) {
        let product = u128::from(self.prefix ^ PREFIX_SEED) * u128::from(self.suffix ^ SUFFIX_SEED);
        let low_half = product as u64;
        let high_half = (product >> 64) as u64;
        state.write_u64(low_half ^ high_half);
    }
}
