"""The sparse rating matrix and the other types that the recommenders have in common."""

from typing import NamedTuple

#: The values of one row or column of a sparse matrix, by index. A missing value has no key.
SparseVector = dict[int, float]


class Term(NamedTuple):
    """The part of a score that is due to one item that the target user rated."""

    rated_item: int
    contribution: float
    #: The other users whose ratings produce the term.
    supporters: list[int]
    #: Their number, in a model that has it but not the users themselves.
    stored_support: int = 0


class RatingMatrix:
    """The many-valued context (U, M, R, I) of Ignatov & Kornilov (2015), indexed by user and by item."""

    def __init__(self, by_user: list[SparseVector], item_count: int) -> None:
        self.by_user = by_user
        self.by_item = transpose_matrix(by_user, item_count)

    def find_co_raters(self, item: int, other_item: int, excluded_user: int | None = None) -> list[int]:
        """Return the users who rated both items, ascending."""
        co_raters = self.by_item[item].keys() & self.by_item[other_item].keys()
        return sorted(co_raters - {excluded_user})


def transpose_matrix(rows: list[SparseVector], column_count: int) -> list[SparseVector]:
    """Return the columns of a sparse matrix."""
    columns: list[SparseVector] = [{} for _ in range(column_count)]
    for row_index, row in enumerate(rows):
        for column_index, value in row.items():
            columns[column_index][row_index] = value
    return columns
