"""Finding which column of a visitor's history has which role."""

from functools import lru_cache

import polars as pl

from ..errors import InputError
from ..messages import format_values
from ..tables.column_roles import COUNT, ITEM, RATING, TIMESTAMP, USER
from ..tables.frames import MemoryTable
from .input_columns import InputColumns


def find_history_roles(input_columns: InputColumns | None, table: MemoryTable) -> dict[str, int]:
    """Return the position of each role: by the names of the fit, by usual names, or as item and rating."""
    if input_columns is not None:
        positions = input_columns.match_roles(table, optional_roles=("user", "rating", "timestamp", "count"))
        if positions is not None:
            return positions
    names = table.names or []
    positions = dict(_match_usual_names(tuple(map(str, names))))
    if "item" in positions and len(positions) == len(names):
        return positions
    if "timestamp" not in positions:
        columns = enumerate(table.columns)
        date_positions = [position for position, column in columns if column.dtype in (pl.Date, pl.Datetime)]
        if len(date_positions) == 1:
            positions["timestamp"] = date_positions[0]
    # The unnamed index of a pandas frame counts only where it must hold the items.
    usable_positions = [position for position, name in enumerate(names) if name != "" or "item" not in positions]
    unassigned_positions = [position for position in usable_positions if position not in positions.values()]
    if len(usable_positions) <= 2:
        roles = [role for role in ("item", "rating") if role not in positions]
        positions |= dict(zip(roles, unassigned_positions, strict=False))
    elif unassigned_positions and positions.keys() <= {"user", "item"}:
        # One of the other columns may hold the ratings.
        positions = {}
    if "item" not in positions:
        expected = "item[, rating][, count][, timestamp], or those of the fit"
        raise InputError(f"a history must have the columns {expected}, not {format_values(names)}")
    return positions


@lru_cache(maxsize=64)
def _match_usual_names(names: tuple[str, ...]) -> dict[str, int]:
    """A server passes the same names with every request."""
    matches = {role.option: role.find_best_names(names) for role in (USER, ITEM, RATING, TIMESTAMP, COUNT)}
    return {role: indices[0] for role, indices in matches.items() if len(indices) == 1}
