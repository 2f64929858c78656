//! Random contexts for property tests, with derivation operators by brute force. A set of attributes is a bit mask.

use crate::collections::csr::CsrBuf;
use proptest::collection::vec;
use proptest::prelude::*;

pub(super) const ATTRIBUTE_COUNT: usize = 8;
const ALL_ATTRIBUTES: u32 = (1 << ATTRIBUTE_COUNT) - 1;

#[derive(Debug)]
pub(super) struct TestContext {
    objects: Vec<u32>,
}

/// Generates contexts whose extents span up to three words, and whose attributes range from absent to universal.
pub(super) fn generate_contexts() -> impl Strategy<Value = TestContext> {
    let percentages = vec(prop::sample::select(&[0u32, 1, 10, 30, 50, 70, 90, 100][..]), ATTRIBUTE_COUNT);
    let random_row = || vec(0..100u32, ATTRIBUTE_COUNT);
    let random_rows = prop_oneof![vec(random_row(), 0..12), vec(random_row(), 12..190)];
    (percentages, random_rows).prop_map(|(percentages, random_rows)| {
        let to_set = |row: &Vec<u32>| {
            row.iter().zip(&percentages).fold(0, |set, (value, percentage)| set << 1 | u32::from(value < percentage))
        };
        TestContext { objects: random_rows.iter().map(to_set).collect() }
    })
}

impl TestContext {
    pub fn to_row(set: u32) -> Vec<u32> {
        (0..ATTRIBUTE_COUNT as u32).filter(|attribute| set >> attribute & 1 == 1).collect()
    }

    pub fn to_csr(sets: impl Iterator<Item = u32>) -> CsrBuf {
        CsrBuf::from_rows(sets.map(Self::to_row)).unwrap()
    }

    pub fn build_rows(&self) -> CsrBuf {
        Self::to_csr(self.objects.iter().copied())
    }

    pub fn count_objects(&self, set: u32) -> u32 {
        self.iter_extent(set).count() as u32
    }

    pub fn compute_closure(&self, set: u32) -> u32 {
        self.iter_extent(set).fold(ALL_ATTRIBUTES, |closure, object| closure & object)
    }

    fn iter_extent(&self, set: u32) -> impl Iterator<Item = u32> {
        self.objects.iter().copied().filter(move |object| set & !object == 0)
    }
}
