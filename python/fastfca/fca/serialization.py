"""A lattice or an exploration is saved as its context and a few numbers. The rest is computed again when it loads."""

from typing import NamedTuple

import numpy as np

from ..archive import Archive
from ..array_types import MAX_INDEX
from ..backend.csr_ops import build_csr
from ..csr import expand_row_indices
from .background import Implications
from .cross_table import Incidence


class ExplorationState(NamedTuple):
    """The fields of `Exploration`. The background has indices into the ascending attributes."""

    incidence: Incidence
    background: Implications | None
    accepted_count: int
    rejection_points: list[int]


def pack_lattice(incidence: Incidence, min_count: int) -> Archive:
    return _pack_context(Archive({"kind": "lattice", "min_count": min_count}), incidence)


def unpack_lattice(archive: Archive) -> tuple[Incidence, int]:
    """Return the arguments of `pack_lattice`."""
    return _unpack_context(archive), archive.get_value("min_count", int)


def pack_exploration(state: ExplorationState) -> Archive:
    archive = _pack_context(Archive({"kind": "exploration", "accepted_count": state.accepted_count}), state.incidence)
    archive.put(rejection_points=np.array(state.rejection_points, np.int32))
    if state.background is not None:
        archive.put_csr("premises", state.background.premises)
        archive.put_csr("conclusions", state.background.conclusions)
    return archive


def unpack_exploration(archive: Archive) -> ExplorationState:
    incidence = _unpack_context(archive)
    accepted_count = archive.get_value("accepted_count", int)
    rejection_points = archive.get_array("rejection_points", np.int32, upper_bound=accepted_count + 1).tolist()
    are_points_ascending = rejection_points == sorted(rejection_points)
    has_all_counterexamples = len(rejection_points) <= len(incidence.objects)
    if not (0 <= accepted_count <= MAX_INDEX and are_points_ascending and has_all_counterexamples):
        raise ValueError("the answers are impossible")
    background = None
    if "premises" in archive.arrays:
        premises = archive.get_csr("premises", len(incidence.attributes))
        background = Implications(premises, archive.get_csr("conclusions", premises.column_count, premises.row_count))
    return ExplorationState(incidence, background, accepted_count, rejection_points)


def _pack_context(archive: Archive, incidence: Incidence) -> Archive:
    archive.put_ids("objects", incidence.objects)
    archive.put_ids("attributes", incidence.attributes)
    shape = len(incidence.objects), len(incidence.attributes)
    archive.put_csr("rows", build_csr(incidence.object_indices, incidence.attribute_indices, shape))
    return archive


def _unpack_context(archive: Archive) -> Incidence:
    objects = archive.get_ids("objects", is_sorted=False)
    attributes = archive.get_ids("attributes", is_sorted=False)
    rows = archive.get_csr("rows", len(attributes), len(objects))
    return Incidence(objects, attributes, expand_row_indices(rows.indptr), rows.indices)
