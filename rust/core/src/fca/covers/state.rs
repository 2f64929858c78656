//! The inputs that all threads share, and the scratch memory of each.

use super::mask_context::{MAX_MASK_OBJECTS, MaskContext};
use super::projected_context::ProjectedContext;
use crate::collections::csr::{CsrBuf, CsrView};
use crate::error::Result;
use crate::itemsets::database::TransactionDatabase;
use crate::itemsets::hash_index::ItemsetHashIndex;
use crate::itemsets::projector::Projector;
use crate::runtime::job::Job;

/// The bytes charged for each intent in the hash index.
const INDEXED_INTENT_BYTES: usize = 64;

/// The context and its intents, indexed for the search.
pub(super) struct CoverSearch<'a> {
    pub job: &'a Job<'a>,
    /// The context, with objects as transactions and attributes as items.
    pub database: TransactionDatabase,
    /// By attribute, its rank in `database`. The rarest has the highest rank.
    pub attribute_ranks: Vec<u32>,
    pub all_objects: Vec<u32>,
    pub intents: CsrView<'a>,
    pub counts: &'a [u32],
    /// Maps the hash of an intent to its row index in `intents`.
    pub hash_index: ItemsetHashIndex,
    pub min_count: u32,
    /// [`MAX_MASK_OBJECTS`], or less in tests.
    pub max_mask_objects: u32,
}

impl<'a> CoverSearch<'a> {
    pub fn new(
        job: &'a Job<'a>,
        context: CsrView,
        intents: CsrView<'a>,
        counts: &'a [u32],
        min_count: u32,
    ) -> Result<Self> {
        job.reserve(INDEXED_INTENT_BYTES * intents.row_count())?;
        let concepts: Vec<u32> = (0..intents.row_count() as u32).collect();
        let hash_index = ItemsetHashIndex::new(job, intents, counts, &concepts)?;
        let (database, attribute_ranks) = TransactionDatabase::from_used_items(job, context, |_| true)?;
        let all_objects = (0..context.row_count() as u32).collect();
        Ok(CoverSearch {
            job,
            database,
            attribute_ranks,
            all_objects,
            intents,
            counts,
            hash_index,
            min_count,
            max_mask_objects: MAX_MASK_OBJECTS,
        })
    }
}

/// A column of a projection whose objects are the extent of a lower neighbour.
pub(super) struct MaximalColumn {
    pub column: usize,
    /// The hash of the neighbour's intent.
    pub intent_hash: u64,
}

/// The buffers that one thread reuses from concept to concept.
#[derive(Default)]
pub(super) struct Scratch {
    /// A stack. The first `depth` entries are a descending chain of concepts, and the others are kept for their
    /// allocations.
    pub projections: Vec<ProjectedContext>,
    pub depth: usize,
    pub projector: Projector,
    /// The columns of each object, in the last projection that was built from the database.
    pub projected_rows: CsrBuf,
    /// By attribute, whether the concept that is being projected has it. Otherwise all false.
    pub is_in_intent: Vec<bool>,
    /// That concept's objects, as a bitset over the objects of its ancestor.
    pub extent: Vec<u64>,
    /// The ancestor's columns, or the database's ranks, that the new projection retains.
    pub source_columns: Vec<u32>,
    /// Temporary indices, which no step reads from an earlier one.
    pub index_buffer: Vec<u32>,
    pub column_sort_keys: Vec<u64>,
    pub maximal_columns: Vec<MaximalColumn>,
    pub mask_context: MaskContext,
    /// The intent hashes of the lower neighbours of the current task's concepts.
    pub neighbour_hashes: Vec<u64>,
}

impl Scratch {
    pub fn new(attribute_count: usize) -> Self {
        Scratch {
            is_in_intent: vec![false; attribute_count],
            mask_context: MaskContext::new(attribute_count),
            ..Scratch::default()
        }
    }
}
