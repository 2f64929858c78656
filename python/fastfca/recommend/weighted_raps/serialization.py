"""The votes and the settings as the arrays of a model without users. Their keys are part of the saved format."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...array_types import MAX_INDEX, Array
from ...backend.dispatch import kernels
from ...csr import Csr
from ...kernel_types import Job, Pruning, RegressionProblem, Votes, WeightMatrix
from .layers import build_empty_layer, relabel_items, scale_columns
from .settings import Settings

_LAYER_KINDS = ("long_term", "short_term")
#: Stands for a `half_life` of None.
_NO_HALF_LIFE = 0.0


def pack_votes(votes: Votes, settings: Settings) -> dict[str, Array]:
    numeric_settings = settings._replace(half_life=settings.half_life or _NO_HALF_LIFE)
    arrays: dict[str, Array] = {
        "settings": np.array(numeric_settings, np.float64),
        "repeat_weights": votes.repeat_weights,
    }
    for kind in _LAYER_KINDS:
        for index, (rows, values) in enumerate(getattr(votes, kind)):
            prefix = f"{kind}_{index}"
            arrays |= {f"{prefix}_indptr": rows.indptr, f"{prefix}_indices": rows.indices, f"{prefix}_values": values}
    return arrays


def unpack_votes(
    job: Job, arrays: Mapping[str, Array], item_count: int, params: Mapping[str, Any]
) -> tuple[Votes, Settings]:
    """The kernels check that the arrays are consistent."""
    if "gram" in arrays:
        return _solve_version_1(job, arrays, item_count), Settings(params["half_life"], 0.0, 0.0, 0.0, 0.0)
    votes = Votes([], [], arrays["repeat_weights"])
    for kind in _LAYER_KINDS:
        layers = getattr(votes, kind)
        while f"{kind}_{len(layers)}_values" in arrays:
            prefix = f"{kind}_{len(layers)}"
            rows = Csr(arrays[f"{prefix}_indptr"], arrays[f"{prefix}_indices"], item_count)
            layers.append(WeightMatrix(rows, arrays[f"{prefix}_values"]))
    settings = Settings._make(arrays["settings"].tolist())
    return votes, settings._replace(half_life=settings.half_life or None)


def _solve_version_1(job: Job, arrays: Mapping[str, Array], item_count: int) -> Votes:
    """Format version 1 has the regression problem of the head, and finished weights for all other pairs."""
    tail_rows = Csr(arrays["tail_offsets"], arrays["tail"], item_count)
    layers = [WeightMatrix(tail_rows, arrays["weights"].astype(np.float32))]
    head_items = arrays["head"]
    head_size = len(head_items)
    if head_size:
        if head_items.min() < 0 or head_items.max() >= item_count or len(np.unique(head_items)) < head_size:
            raise ValueError("a head item is out of range or repeated")
        if not len(arrays["ridge"]) == len(arrays["worth"]) == head_size:
            raise ValueError("ridge or worth has the wrong length")
        gram = arrays["gram"].reshape(head_size, head_size)
        diagonal = (gram.diagonal() + arrays["ridge"]).astype(np.float32)
        problem = RegressionProblem(head_size, gram.astype(np.float32).ravel(), diagonal, build_empty_layer(head_size))
        no_pruning = Pruning(np.full(head_size, MAX_INDEX, np.int32), np.ones(head_size, np.float32))
        head_layer = kernels.solve_regression(job, problem, no_pruning)
        scale_columns(head_layer, arrays["worth"])
        layers.append(relabel_items(head_layer, head_items, item_count))
    return Votes(long_term=layers, short_term=[], repeat_weights=np.zeros(item_count, np.float32))
