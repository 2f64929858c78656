"""The roles of the columns of a long table, which has a line for each rating or for each item of a basket."""

import re
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np

from ...errors import InputError, Suggestion
from ...ids.id_column import IdColumn
from ...messages import format_count
from ...tables.column_roles import LABEL, ColumnRole
from .columns import Columns, ColumnSample
from .sample import Sample

_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*")
# With fewer blank ids, they are more likely missing than merged.
_MIN_MERGED_FRACTION = 0.25
# Where ids are only missing, at least this fraction of the others equal the one above.
_MIN_REPEATED_FRACTION = 0.1


class RoleAssignment(dict[str, Columns]):
    """The columns of each role that is decided. It begins with those of the options, which are final."""

    def __init__(self, sample: Sample, roles: Sequence[ColumnRole]) -> None:
        self._sample = sample
        for role in roles:
            if getattr(sample.options, role.option) is not None:
                self[role.option] = sample.select_columns(role.option)
        # An item's id may also be its label.
        columns = list(chain(*{**self, LABEL.option: sample.select_columns("ignore_columns")}.values()))
        if len(set(columns)) < len(columns):
            problem = f"{max(columns, key=columns.count).title} is named for two purposes"
            raise InputError(problem, location=sample.source_name)

    def list_unassigned(self) -> Columns:
        return self._sample.data_columns.without(chain(*self.values()))

    def assign(self, role: ColumnRole, candidates: Columns) -> None:
        """Give a role that is undecided its one candidate, or no column."""
        if role.option in self:
            return
        if len(candidates) > 1:
            problem = f"{candidates.join_titles()} could each be the {role.option}"
            # `read_with_suggestions` discards False for a role that is required.
            values = (*map(self._sample.get_selector, candidates), False)
            suggestions = [Suggestion(**{role.option: value}) for value in values]
            raise InputError(problem, location=self._sample.source_name, parameter=role.option, suggestions=suggestions)
        self[role.option] = candidates

    def assign_by_name(self, *roles: ColumnRole) -> None:
        for role in roles:
            self.assign(role, self.list_unassigned().best_named_as(role))

    def assign_by_position(self, *roles: ColumnRole) -> None:
        for role in roles:
            self.assign(role, self.list_unassigned().head())


def may_hold_ids(column: ColumnSample) -> bool:
    """Whether the values are codes, names or integers."""
    is_filled = 2 * len(column.values) > len(column.cells)
    is_binary = column.is_flags() and len(column.values) > len(column.kinds) > 1
    return is_filled and not is_binary and not column.is_dates() and not any(map(_FRACTION.fullmatch, column.kinds))


def make_missing_role_error(sample: Sample, option: str, suggestions: Sequence[Suggestion]) -> InputError:
    hint = f"{sample.describe_columns()}. Name one with `{option}=`"
    if len(sample.columns) == 1 and sample.from_text:
        hint += "; if its cells are not split, set `separator=`"
    problem = f"{sample.source_name} has no {option} column"
    return InputError(problem, parameter=option, hint=hint, suggestions=suggestions)


def infer_merged(sample: Sample, group_column: ColumnSample, item_column: ColumnSample, kind: str) -> bool | None:
    """Whether a blank id means the one above, as with merged cells, where each id is written only once."""
    if sample.options.merged is not None or not sample.from_text:
        return sample.options.merged
    cells = list(compress(group_column.cells, item_column.cells))
    blank_count = cells.count("")
    if blank_count < max(2, _MIN_MERGED_FRACTION * len(cells)):
        return False
    # Unsorted ids may repeat only beyond the sample.
    ids = IdColumn(sample.read_column(group_column), from_text=True)
    is_unique = ids.has_unique_ids()
    if is_unique or ids.count_consecutive_repeats() >= _MIN_REPEATED_FRACTION * np.count_nonzero(~ids.is_missing):
        return is_unique
    raise InputError(
        f"{blank_count:,} of the first {format_count(len(cells), 'line')} name no {kind}",
        location=sample.locate(int(ids.mask_blank().argmax())),
        parameter="merged",
        suggestions=[
            Suggestion("if each belongs to the one above", merged=True),
            Suggestion("to drop them", merged=False),
        ],
    )
