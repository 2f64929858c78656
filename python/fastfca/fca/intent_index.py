"""Finding a concept by its intent."""

import numpy as np

from ..array_types import Array
from ..csr import Csr


class IntentIndex:
    """Hashes an intent as the wrapping sum of a random code for each of its attributes."""

    def __init__(self, intents: Csr) -> None:
        self._intents = intents
        self._attribute_codes = np.random.default_rng(0).integers(0, 2**64, intents.column_count, np.uint64)
        entry_codes = self._attribute_codes[intents.indices]
        prefix_sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(entry_codes)])
        hashes = np.diff(prefix_sums[intents.indptr])
        self._hash_order = np.argsort(hashes)
        self._sorted_hashes = hashes[self._hash_order]

    def find(self, intent: Array) -> int | None:
        """Return the concept with exactly these ascending attribute indices, if there is one."""
        intent_hash = self._attribute_codes[intent].sum()
        start = self._sorted_hashes.searchsorted(intent_hash)
        end = self._sorted_hashes.searchsorted(intent_hash, "right")
        for concept in self._hash_order[start:end].tolist():
            if np.array_equal(self._intents.get_row(concept), intent):
                return int(concept)
        return None
