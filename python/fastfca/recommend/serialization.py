"""A model in a saved file: its ratings, on which it is fitted again when it is loaded, or else its weights."""

from typing import Any, NamedTuple

import numpy as np

from ..archive import Archive
from ..data.ratings import Ratings
from ..data.serialization import pack_ratings, unpack_ratings
from ..ingest.deduplication import DUPLICATE_POLICIES
from ..validation import validate_choice, validate_interval
from .input_columns import InputColumns
from .like_statistics import ARRAY_PREFIX, LikeStatistics
from .model_state import ModelState, ServingData
from .training_data import MergedStatistics

# Sums and differences of counts below this cannot overflow int64.
_RATING_COUNT_LIMIT = 2**62
_WEIGHT_TYPES = (np.int16, np.int32, np.int64, np.uint64, np.float32, np.float64)


class SavedModel(NamedTuple):
    params: dict[str, Any]
    training_input: Ratings | MergedStatistics
    input_columns: InputColumns | None
    serving_data: ServingData | None


def pack_model(class_name: str, state: ModelState) -> Archive:
    archive = Archive({"kind": "model", "model": class_name, "params": state.params})
    if state.input_columns is not None:
        archive.header["columns"] = state.input_columns.to_json()
    statistics = state.item_statistics
    if not isinstance(statistics, MergedStatistics):
        pack_ratings(archive, state.training_data.ratings)
        return archive
    archive.header |= {
        "scale": statistics.scale,
        "declared": statistics.is_scale_declared,
        "has_ratings": state.has_ratings,
        "duplicates": state.duplicates,
    }
    archive.put_ids("items", statistics.items)
    archive.put(counts=statistics.rating_counts, **statistics.arrays)
    assert state.serving_data is not None
    state.serving_data.like_statistics.pack(archive)
    return archive


def unpack_model(archive: Archive) -> SavedModel:
    # JSON turns an interval into a list.
    json_params = archive.get_value("params", dict)
    params = {name: tuple(value) if isinstance(value, list) else value for name, value in json_params.items()}
    input_columns = InputColumns.from_json(archive.header["columns"]) if "columns" in archive.header else None
    if "counts" not in archive.arrays:
        return SavedModel(params, unpack_ratings(archive), input_columns, None)
    statistics = _unpack_statistics(archive)
    return SavedModel(params, statistics, input_columns, _unpack_serving_data(archive, statistics))


def _unpack_serving_data(archive: Archive, statistics: MergedStatistics) -> ServingData:
    if "has_ratings" not in archive.header:
        # Format version 1 has only the number of each item's ratings. Every purchase has the rating 1.
        return ServingData(statistics.scale != (1, 1), "last", LikeStatistics.from_items(statistics.rating_counts))
    return ServingData(
        has_ratings=archive.get_value("has_ratings", bool),
        duplicates=validate_choice("duplicates", archive.header["duplicates"], DUPLICATE_POLICIES),
        like_statistics=LikeStatistics.unpack(archive, len(statistics.items)),
    )


def _unpack_statistics(archive: Archive) -> MergedStatistics:
    """The kernels check that the model's arrays are consistent."""
    items = archive.get_ids("items")
    array_names = [
        name for name in archive.arrays if name not in ("items", "counts") and not name.startswith(ARRAY_PREFIX)
    ]
    return MergedStatistics(
        items=items,
        rating_counts=archive.get_array("counts", np.int64, length=len(items), upper_bound=_RATING_COUNT_LIMIT),
        scale=validate_interval("scale", archive.header["scale"]),
        is_scale_declared=archive.get_value("declared", bool),
        arrays={name: archive.get_array(name, *_WEIGHT_TYPES) for name in array_names},
    )
