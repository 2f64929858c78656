"""The counts of users that a model without users keeps, for its fallback, its similar items and its explanations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..archive import Archive
from ..array_types import MAX_INDEX, Array, Int32Array, Int64Array
from ..backend.array_ops import encode_pairs, find_sorted
from ..csr import Csr, expand_row_indices
from ..kernel_types import CoRaterCounts
from .defaults import DEFAULT_MIN_SUPPORT

#: Counts the users of the pairs of two aligned arrays of items.
type PairCounter = Callable[[Int32Array, Int32Array], CoRaterCounts]

#: The names of this class's arrays in a saved file begin with this.
ARRAY_PREFIX = "likes_"
_COUNT_TYPES = (np.uint8, np.uint16, np.uint32)
# So many pairs add about 5 MB to a file. Each item keeps enough pairs for a page of similar items in any case.
_MAX_PAIR_COUNT = 1 << 19
_MIN_NEIGHBOR_COUNT = 20


def count_stored_neighbors(item_count: int) -> int:
    """Return for how many other items each item has counts."""
    return min(max(_MAX_PAIR_COUNT // item_count, _MIN_NEIGHBOR_COUNT), item_count)


@dataclass(frozen=True)
class LikeStatistics:
    #: For each item, the users who liked it.
    like_counts: Array
    #: The pairs of items that have counts.
    pairs: Csr
    #: Aligned with the entries of `pairs`. Below `DEFAULT_MIN_SUPPORT` likers, the co-likers are stored as 0.
    pair_counts: CoRaterCounts

    @classmethod
    def compute(cls, pairs: Csr, count_pairs: PairCounter) -> LikeStatistics:
        items = np.arange(pairs.column_count, dtype=np.int32)
        like_counts = count_pairs(items, items).liker_counts
        counts = count_pairs(expand_row_indices(pairs.indptr), pairs.indices)
        # What a few users thought of an item could be traced to them.
        counts.co_liker_counts[counts.liker_counts < DEFAULT_MIN_SUPPORT] = 0
        is_stored = counts.co_rater_counts > 0
        stored_counts = CoRaterCounts._make(array[is_stored] for array in counts)
        return cls(like_counts, pairs.filter_entries(is_stored), stored_counts)

    @classmethod
    def from_items(cls, like_counts: Array) -> LikeStatistics:
        """Return statistics without any pair."""
        item_count = len(like_counts)
        no_counts = np.zeros(0, np.int32)
        pairs = Csr(np.zeros(item_count + 1, np.int64), no_counts, item_count)
        return cls(like_counts, pairs, CoRaterCounts(no_counts, no_counts, no_counts))

    @cached_property
    def _pair_keys(self) -> Int64Array:
        return encode_pairs(expand_row_indices(self.pairs.indptr), self.pairs.indices, self.pairs.column_count)

    def look_up(self, items: Int32Array, other_items: Int32Array) -> CoRaterCounts:
        """Return the counts of these pairs, or 0 for a pair that is not stored."""
        positions = find_sorted(self._pair_keys, encode_pairs(items, other_items, self.pairs.column_count))
        is_stored = positions >= 0
        counts = CoRaterCounts._make(np.zeros(len(items), np.int32) for _ in CoRaterCounts._fields)
        for array, stored_array in zip(counts, self.pair_counts, strict=True):
            array[is_stored] = stored_array[positions[is_stored]]
        return counts

    def pack(self, archive: Archive) -> None:
        archive.put_csr(f"{ARRAY_PREFIX}pairs", self.pairs)
        for name, counts in {"like_counts": self.like_counts, **self.pair_counts._asdict()}.items():
            archive.arrays[ARRAY_PREFIX + name] = counts.astype(np.min_scalar_type(counts.max(initial=0)))

    @classmethod
    def unpack(cls, archive: Archive, item_count: int) -> LikeStatistics:
        def get_counts(name: str, length: int) -> Array:
            return archive.get_array(ARRAY_PREFIX + name, *_COUNT_TYPES, length=length, upper_bound=MAX_INDEX)

        pairs = archive.get_csr(f"{ARRAY_PREFIX}pairs", item_count, item_count)
        pair_counts = CoRaterCounts._make(get_counts(name, len(pairs.indices)) for name in CoRaterCounts._fields)
        return cls(get_counts("like_counts", item_count), pairs, pair_counts)
