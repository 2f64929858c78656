"""The positions of a diagram's concepts, as a table for the user and from one."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from ...csr import Csr, expand_row_indices
from ...errors import ArgumentError
from ...ingest.named_columns import read_named_columns
from ...input_types import StrPath, TableLike
from ...messages import emit_warning, format_count, format_values
from ...tables.frames import is_frame
from ...tables.number_parsing import parse_numbers
from .diagram import Positions

#: The columns concept, x and y, as a table or a file; or {concept: (x, y)}.
type PositionsLike = TableLike | StrPath | Mapping[int, tuple[float, float]]

_COLUMNS = ("concept", "x", "y")
_REQUIREMENT = "must be a table with the columns concept, x and y, or {concept: (x, y)}"


def build_position_frame(positions: Positions) -> pl.DataFrame:
    return pl.DataFrame({"concept": np.arange(len(positions.x), dtype=np.int32), "x": positions.x, "y": positions.y})


def parse_positions(data: Any, lower_covers: Csr) -> Positions:
    """Return the position of each concept. Rows of other numbers are ignored."""
    if isinstance(data, Mapping):
        data = _convert_mapping(data)
    elif not is_frame(data) and not isinstance(data, str | os.PathLike):
        raise ArgumentError("positions", _REQUIREMENT)
    table = read_named_columns(data, _COLUMNS, "positions")
    concept_numbers = parse_numbers(table, 0, "concept")
    coordinates = np.array([parse_numbers(table, index, "coordinate") for index in (1, 2)])
    is_concept = np.isin(concept_numbers, np.arange(lower_covers.row_count))
    concepts = concept_numbers[is_concept].astype(np.int64)
    repeated_concepts = np.flatnonzero(np.bincount(concepts) > 1)
    if len(repeated_concepts):
        raise ArgumentError("positions", f"has several rows for concept {format_values(repeated_concepts.tolist())}")
    points = np.full((2, lower_covers.row_count), np.nan)
    points[:, concepts] = coordinates[:, is_concept]
    positions = Positions(*points)
    missing_concepts = np.flatnonzero(np.isnan(positions.x + positions.y))
    if len(missing_concepts):
        raise ArgumentError("positions", f"has no x and y for concept {format_values(missing_concepts.tolist())}")
    _warn_inverted_edges(positions, lower_covers)
    return positions


def _warn_inverted_edges(positions: Positions, lower_covers: Csr) -> None:
    uppers = expand_row_indices(lower_covers.indptr)
    inverted_edges = np.flatnonzero(positions.y[uppers] <= positions.y[lower_covers.indices])
    if len(inverted_edges):
        edge = inverted_edges[0]
        emit_warning(
            f"`positions=` misrepresents the order on {format_count(len(inverted_edges), 'edge')}: "
            f"concept {uppers[edge]} should have a greater y than concept {lower_covers.indices[edge]}"
        )


def _convert_mapping(points: Mapping[Any, Any]) -> pl.DataFrame:
    try:
        rows = [(int(concept), float(x), float(y)) for concept, (x, y) in points.items()]
    except TypeError, ValueError:
        raise ArgumentError("positions", _REQUIREMENT) from None
    return pl.DataFrame(rows, _COLUMNS, orient="row")
