//! Allocations that grow with the input. They fail with an error where `Vec` would abort the process.

use crate::error::{Error, Result};
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

const CACHE_LINE_WORDS: usize = 8;

/// Allocates zeros whose pages are mapped only when they are first written.
pub(crate) fn allocate_lazy_zeros<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| Error::OutOfMemory)
}

/// Allocates zeros that the caller will overwrite in full.
pub(crate) fn zeros<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    let mut values = allocate_lazy_zeros(length)?;
    prefer_huge_pages(&mut values);
    Ok(values)
}

pub(crate) fn with_capacity<T>(length: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(length)?;
    Ok(values)
}

pub(crate) fn copy_to_vec<T: Copy>(values: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(values.len())?;
    copy.extend_from_slice(values);
    Ok(copy)
}

/// Replaces the contents of a reused buffer with `length` zeros.
#[inline(always)]
pub(crate) fn reset_to_zeros<T: Zeroable + Clone>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    buffer.clear();
    buffer.try_reserve(length)?;
    buffer.resize(length, T::zeroed());
    Ok(())
}

/// Makes `buffer` at least `length` long. A buffer that grows is reset to zeros.
#[inline(always)]
pub(crate) fn grow_scratch<T: Zeroable>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    if buffer.len() < length {
        reallocate_zeros(buffer, length + length / 4)?;
    }
    Ok(())
}

#[cold]
fn reallocate_zeros<T: Zeroable>(buffer: &mut Vec<T>, length: usize) -> Result<()> {
    // Freeing it first lets the allocator reuse its pages.
    *buffer = Vec::new();
    *buffer = allocate_lazy_zeros(length)?;
    Ok(())
}

/// A zeroed buffer that starts on a cache line, so that no vector load spans two lines.
#[derive(Default)]
pub(crate) struct CacheAligned<T> {
    words: Vec<u64>,
    aligned_range: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> CacheAligned<T> {
    /// `allocate` is [`zeros`] or [`allocate_lazy_zeros`].
    pub fn new(length: usize, allocate: fn(usize) -> Result<Vec<u64>>) -> Result<Self> {
        const { assert!(size_of::<T>().is_multiple_of(size_of::<u64>())) };
        let word_count = length.checked_mul(size_of::<T>() / size_of::<u64>()).ok_or(Error::OutOfMemory)?;
        let words = allocate(word_count.saturating_add(CACHE_LINE_WORDS - 1))?;
        let word_address = words.as_ptr().addr() / size_of::<u64>();
        let start = word_address.next_multiple_of(CACHE_LINE_WORDS) - word_address;
        Ok(CacheAligned { words, aligned_range: start..start + word_count, element: PhantomData })
    }
}

impl<T: Pod> Deref for CacheAligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.words[self.aligned_range.clone()])
    }
}

impl<T: Pod> DerefMut for CacheAligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.words[self.aligned_range.clone()])
    }
}

/// Faulting a large result in 4 kB pages can take longer than computing it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(crate) fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let offset = start.align_offset(HUGE_PAGE_BYTES);
    let length = size_of_val(memory).saturating_sub(offset) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if length > 0 {
        // SAFETY: the range lies inside `memory`, and this advice never changes what the pages hold.
        unsafe { libc::madvise(start.add(offset).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn prefer_huge_pages<T>(_: &mut [T]) {}
