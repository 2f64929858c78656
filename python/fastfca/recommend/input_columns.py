"""The columns of the table that a model was fitted on, so that later tables of that form need no inference."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from ..array_types import Int32Array
from ..data.ratings import PartialRatingsReader, RatingLines, Ratings
from ..ids.id_column import IdColumn
from ..ids.vocabulary import Vocabulary, encode_ids, to_id_list
from ..ingest.options import ReadOptions, to_list
from ..ingest.ratings import LINE_ROLES
from ..tables.column_roles import COUNT, RATING
from ..tables.frames import MemoryTable, build_table
from ..tables.series import to_series
from ..validation import validate_choice


@dataclass(frozen=True)
class InputColumns:
    """Every field is a JSON value."""

    #: The name of each column, or None for each if the table had no header.
    names: list[str | None]
    #: The position of each column that was read, by role.
    positions: dict[str, int]
    #: The reading options that are not about columns.
    dayfirst: bool | None
    missing: list[Any]
    exclude: list[Any]

    @classmethod
    def from_ratings(cls, ratings: Ratings) -> InputColumns | None:
        """Return None unless the ratings were read from a line for each."""
        schema = ratings.schema
        if schema is None or schema.layout != "long":
            return None
        settings = schema._settings
        columns = list(enumerate(schema.columns))
        return cls(
            names=[None if column.name is None else str(column.name) for _, column in columns],
            positions={column.role: position for position, column in columns if column.role in LINE_ROLES},
            dayfirst=ratings._is_day_first,
            missing=[str(value) for value in to_list(settings.missing)],
            exclude=[] if settings.exclude is None else [str(item) for item in to_id_list(settings.exclude)],
        )

    @classmethod
    def from_json(cls, fields: Any) -> InputColumns:
        """Raise `ValueError` or `TypeError` if the fields are invalid."""
        columns = cls(**fields)
        strings = [*columns.missing, *columns.exclude, *(name for name in columns.names if name is not None)]
        positions = dict(columns.positions)
        has_valid_roles = {"user", "item"} <= positions.keys() <= set(LINE_ROLES)
        has_valid_positions = all(
            type(value) is int and 0 <= value < len(columns.names) for value in positions.values()
        )
        if not (has_valid_roles and has_valid_positions and all(isinstance(text, str) for text in strings)):
            raise ValueError("the input columns are invalid")
        dayfirst = validate_choice("dayfirst", columns.dayfirst, (None, True, False))
        return cls(list(columns.names), positions, dayfirst, list(columns.missing), list(columns.exclude))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def excluded_items(self) -> Vocabulary:
        return encode_ids(IdColumn(to_series(self.exclude)))[0]

    def match_roles(self, table: MemoryTable, optional_roles: tuple[str, ...]) -> dict[str, int] | None:
        """Return the position of each role in `table`, or None if another column may have a role."""
        if table.names is None:
            return self.positions if self.names == [None] * table.column_count else None
        names = list(map(str, table.names))
        name_by_role = {role: self.names[position] for role, position in self.positions.items()}
        positions = {role: names.index(name) for role, name in name_by_role.items() if name in names}
        missing_roles = name_by_role.keys() - positions.keys()
        # A filtered pandas frame has an unnamed index.
        new_names = set(names) - {"", *self.names}
        if not missing_roles <= set(optional_roles) or (missing_roles and new_names):
            return None
        if not new_names:
            return positions
        has_new_role = any(role.find_best_names(new_names) for role in (RATING, COUNT) if role.option not in positions)
        return None if has_new_role else positions


def read_lines(
    table: MemoryTable, positions: dict[str, int], columns: InputColumns | None, **options: Any
) -> Ratings | None:
    """Read the columns at `positions`, by role, or return None if every line has an excluded item.

    Without a column of users, all lines are those of one.
    """
    series_by_role = dict(zip(positions, table.read_columns(list(positions.values())), strict=True))
    series_by_role.setdefault("user", to_series(np.zeros(len(series_by_role["item"]), np.int64)))
    selectors: dict[str, Any] = {"rating": False, "timestamp": False} | {role: role for role in series_by_role}
    options |= selectors | {"layout": "long", "merged": False, "missing": ()}
    if columns is not None:
        options |= {"dayfirst": columns.dayfirst, "missing": columns.missing}
    named_table = build_table(list(series_by_role.values()), list(series_by_role), table.name)
    ratings = PartialRatingsReader(named_table).read(ReadOptions(**options))
    if columns is None or not columns.exclude:
        return ratings
    return drop_lines(ratings, "item", ratings._get_lines().items.match(columns.excluded_items))


def drop_lines(ratings: Ratings, kind: Literal["user", "item"], indices: Int32Array) -> Ratings | None:
    """Return the ratings without the lines of these users or items, or None if none remains. An index may be -1."""
    users, items, records = ratings._get_lines()
    is_dropped = np.zeros(len(users if kind == "user" else items), bool)
    is_dropped[indices[indices >= 0]] = True
    is_remaining = ~is_dropped[records.users if kind == "user" else records.items]
    if not is_remaining.any():
        return None
    return ratings._with_lines(RatingLines(users, items, records.take(is_remaining)))
