//! Bitsets as slices of 64-bit words.

#[inline(always)]
pub(crate) fn word_count(bit_count: usize) -> usize {
    bit_count.div_ceil(64)
}

#[inline(always)]
pub(crate) fn contains(set: &[u64], index: usize) -> bool {
    (set[index / 64] >> (index % 64)) & 1 == 1
}

#[inline(always)]
pub(crate) fn insert(set: &mut [u64], index: usize) {
    set[index / 64] |= 1 << (index % 64);
}

/// Sets or clears a bit, without a branch.
#[inline(always)]
pub(crate) fn assign(set: &mut [u64], index: usize, value: bool) {
    let word = &mut set[index / 64];
    let bit = index % 64;
    *word = (*word & !(1 << bit)) | (u64::from(value) << bit);
}

/// Replaces each word of `target` with `operation(target_word, source_word)`.
#[inline(always)]
pub(crate) fn combine(target: &mut [u64], source: &[u64], operation: impl Fn(u64, u64) -> u64) {
    for (target_word, &source_word) in target.iter_mut().zip(source) {
        *target_word = operation(*target_word, source_word);
    }
}

/// Makes `set`, which has [`word_count`] words for `bit_count`, the set of all indices below `bit_count`.
#[inline(always)]
pub(crate) fn fill_ones(set: &mut [u64], bit_count: usize) {
    set.fill(u64::MAX);
    let padding_bits = 64 * set.len() - bit_count;
    if let Some(last_word) = set.last_mut() {
        *last_word >>= padding_bits;
    }
}

#[inline(always)]
pub(crate) fn count_ones(set: &[u64]) -> u32 {
    intersection_count(set, set)
}

#[inline(always)]
pub(crate) fn intersection_count(left: &[u64], right: &[u64]) -> u32 {
    // A 64-bit sum matches the lanes of the vector population count.
    let mut count = 0;
    for (left_word, right_word) in left.iter().zip(right) {
        count += u64::from((left_word & right_word).count_ones());
    }
    count as u32
}

#[inline(always)]
pub(crate) fn is_subset(subset: &[u64], superset: &[u64]) -> bool {
    subset.iter().zip(superset).all(|(subset_word, superset_word)| subset_word & !superset_word == 0)
}

#[inline(always)]
pub(crate) fn is_disjoint(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).all(|(left_word, right_word)| left_word & right_word == 0)
}

/// Transposes a square of 64 by 64 bits, by swapping ever smaller blocks.
#[inline(always)]
pub(crate) fn transpose_block(words: &mut [u64; 64]) {
    swap_off_diagonal_blocks::<32>(words);
    swap_off_diagonal_blocks::<16>(words);
    swap_off_diagonal_blocks::<8>(words);
    swap_off_diagonal_blocks::<4>(words);
    swap_off_diagonal_blocks::<2>(words);
    swap_off_diagonal_blocks::<1>(words);
}

/// In each square of `2 * SIZE` bits, swaps the two squares of `SIZE` bits that are off its diagonal.
#[inline(always)]
fn swap_off_diagonal_blocks<const SIZE: usize>(words: &mut [u64; 64]) {
    // Alternating runs of `SIZE` ones and `SIZE` zeros.
    let low_bits = u64::MAX / ((1 << SIZE) + 1);
    for block in 0..32 / SIZE {
        for offset in 0..SIZE {
            let index = 2 * SIZE * block + offset;
            let difference = ((words[index] >> SIZE) ^ words[index + SIZE]) & low_bits;
            words[index] ^= difference << SIZE;
            words[index + SIZE] ^= difference;
        }
    }
}

/// Yields the indices of the set bits of `word`, ascending.
#[inline(always)]
pub(crate) fn iter_word_ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest_bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest_bit
    })
}

/// Yields the indices of the set bits, ascending.
#[inline(always)]
pub(crate) fn iter_ones(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(word_index, &word)| iter_word_ones(word).map(move |bit| word_index * 64 + bit))
}
