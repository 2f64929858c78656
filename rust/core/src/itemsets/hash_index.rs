//! A hash index of itemsets that never compares their items.

use crate::collections::csr::CsrView;
use crate::error::{InvalidInput, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, CacheAligned};
use crate::runtime::simd::prefetch;

/// The odd integer nearest to 2⁶⁴ divided by the golden ratio. Multiplying by it spreads a key into the high bits.
pub(crate) const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Four hashes and four entries fill one cache line.
const BUCKET_SLOTS: usize = 4;
/// Five buckets for eight itemsets give a load factor of 0.4, at which few buckets overflow.
const BUCKETS_PER_EIGHT_ITEMSETS: usize = 5;
/// A 64-bit collision is so rare that one under each of 2² seeds means a duplicate itemset.
const SEED_BITS: u32 = 2;
/// How many insertions ahead a bucket is prefetched.
const PREFETCH_DISTANCE: usize = 16;
/// The scheduling cost of hashing an item.
const HASH_ITEM_COST: usize = 2;

/// `[hashes, entries]`. An entry is an itemset's id above its count, or 0 in a free slot.
type Bucket = [[u64; BUCKET_SLOTS]; 2];

/// An itemset's hash is the sum of its items' random codes, so removing an item is one subtraction.
///
/// Lookups are exact, because no two indexed itemsets share a hash and callers look up only indexed itemsets.
pub(crate) struct ItemsetHashIndex {
    pub item_codes: Vec<u64>,
    /// The hash of each indexed itemset.
    pub hashes: Vec<u64>,
    /// A full bucket overflows into the next.
    buckets: CacheAligned<Bucket>,
}

impl ItemsetHashIndex {
    /// Maps each itemset to its id and its count, which must be above 0.
    pub fn new(job: &Job, itemsets: CsrView, counts: &[u32], ids: &[u32]) -> Result<Self> {
        let chunk_size = job.chunk_size(counts.len());
        let cost = HASH_ITEM_COST * itemsets.indices().len();
        let bucket_count = counts.len() * BUCKETS_PER_EIGHT_ITEMSETS / 8 + 1;
        for seed in 0..1 << SEED_BITS {
            let items = 0..itemsets.column_count() as u64;
            let item_codes: Vec<u64> = items.map(|item| mix_bits((item << SEED_BITS) | seed)).collect();
            let mut hashes = memory::zeros(counts.len())?;
            job.map(hashes.chunks_mut(chunk_size).enumerate(), cost, |(chunk_index, hashes)| {
                for (hash, row_index) in hashes.iter_mut().zip(chunk_index * chunk_size..) {
                    *hash = sum_codes(&item_codes, itemsets.row(row_index));
                }
                Ok(())
            })?;
            let mut buckets = CacheAligned::new(bucket_count, memory::zeros)?;
            let entries = ids.iter().zip(counts).map(|(&id, &count)| (u64::from(id) << 32) | u64::from(count));
            if try_insert_all(&mut buckets, &hashes, entries) {
                return Ok(ItemsetHashIndex { item_codes, hashes, buckets });
            }
        }
        Err(InvalidInput::InvalidStructure { name: "itemsets", requirement: "distinct" }.into())
    }

    #[inline(always)]
    pub fn compute_hash<'a>(&self, items: impl IntoIterator<Item = &'a u32>) -> u64 {
        sum_codes(&self.item_codes, items)
    }

    #[inline(always)]
    pub fn reader(&self) -> HashIndexReader<'_> {
        HashIndexReader { buckets: &self.buckets }
    }
}

/// A plain slice of the buckets, which a hot loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct HashIndexReader<'a> {
    buckets: &'a [Bucket],
}

impl HashIndexReader<'_> {
    #[inline(always)]
    pub fn prefetch(self, hash: u64) {
        prefetch(&self.buckets[get_bucket_index(self.buckets, hash)]);
    }

    /// Returns the id and the count of the itemset with this hash.
    #[inline(always)]
    pub fn get(self, hash: u64) -> Result<(u32, u32)> {
        let mut bucket_index = get_bucket_index(self.buckets, hash);
        loop {
            let bucket = &self.buckets[bucket_index];
            let entry = find_entry(bucket, hash);
            if entry != 0 {
                return Ok(((entry >> 32) as u32, entry as u32));
            }
            if !is_full(bucket) {
                let requirement = "complete: an itemset that is needed is missing";
                return Err(InvalidInput::InvalidStructure { name: "itemsets", requirement }.into());
            }
            bucket_index = (bucket_index + 1) % self.buckets.len();
        }
    }
}

#[inline(always)]
fn sum_codes<'a>(item_codes: &[u64], items: impl IntoIterator<Item = &'a u32>) -> u64 {
    items.into_iter().fold(0, |sum, &item| sum.wrapping_add(item_codes[item as usize]))
}

/// Scales the high half of `hash` to the number of buckets, which avoids a division.
#[inline(always)]
fn get_bucket_index(buckets: &[Bucket], hash: u64) -> usize {
    (((hash >> 32) * buckets.len() as u64) >> 32) as usize
}

#[inline(always)]
fn is_full([_, entries]: &Bucket) -> bool {
    entries[BUCKET_SLOTS - 1] != 0
}

/// Returns the entry for `hash`, or 0. It compares all slots without a branch.
#[inline(always)]
fn find_entry([hashes, entries]: &Bucket, hash: u64) -> u64 {
    let mut entry = 0;
    for slot in 0..BUCKET_SLOTS {
        let match_mask = u64::from(hashes[slot] == hash).wrapping_neg();
        entry |= entries[slot] & match_mask;
    }
    entry
}

/// Returns false if two hashes are equal.
fn try_insert_all(buckets: &mut [Bucket], hashes: &[u64], entries: impl Iterator<Item = u64>) -> bool {
    for (position, (&hash, entry)) in hashes.iter().zip(entries).enumerate() {
        if let Some(&later_hash) = hashes.get(position + PREFETCH_DISTANCE) {
            HashIndexReader { buckets }.prefetch(later_hash);
        }
        let mut bucket_index = get_bucket_index(buckets, hash);
        while is_full(&buckets[bucket_index]) && find_entry(&buckets[bucket_index], hash) == 0 {
            bucket_index = (bucket_index + 1) % buckets.len();
        }
        if find_entry(&buckets[bucket_index], hash) != 0 {
            return false;
        }
        let [bucket_hashes, bucket_entries] = &mut buckets[bucket_index];
        let free_slot: usize = bucket_entries.iter().map(|&entry| usize::from(entry != 0)).sum();
        bucket_hashes[free_slot] = hash;
        bucket_entries[free_slot] = entry;
    }
    true
}

/// The finalizer of SplitMix64.
pub(crate) fn mix_bits(value: u64) -> u64 {
    let value = value.wrapping_add(HASH_MULTIPLIER);
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}
