"""`ReadOptions`: every keyword with which a user describes an input. None means that it is inferred."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

from ..errors import ArgumentError
from ..input_types import OneOrManyIds
from ..messages import format_value
from ..validation import Interval, reject_options, validate_choice, validate_integer

#: A column's name or its position from 0; None to find it by its usual names; False for "there is none".
type ColumnSelector = str | int | Literal[False] | None
#: One column or several, by name or position.
type ColumnSelectors = ColumnSelector | Sequence[str | int]
#: The text between the items in one cell; None to infer it; False for "a cell is one item".
type ItemSeparator = str | Literal[False] | None
type DecimalSeparator = Literal[".", ","]
type MissingValues = float | str | Sequence[float | str] | None
#: A number of quantiles, ascending edges, or False for an item for each value.
type ColumnBins = int | Sequence[float] | Literal[False]
type Bins = ColumnBins | Mapping[Any, ColumnBins] | None

COLUMN_OPTIONS = ("user", "item", "rating", "timestamp", "count", "basket", "quantity", "price", "total", "label")
# The options that only some layouts have.
_LAYOUT_OPTIONS = (*COLUMN_OPTIONS, "object_column", "bins", "joined", "merged")


@dataclass(frozen=True)
class ReadOptions:
    """The readers' docstrings describe each field."""

    layout: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    skip_footer: int | None = None
    user: ColumnSelector = None
    basket: ColumnSelectors = None
    object_column: ColumnSelector = None
    item: ColumnSelector = None
    rating: ColumnSelector = None
    timestamp: ColumnSelector = None
    count: ColumnSelector = None
    quantity: ColumnSelector = None
    price: ColumnSelector = None
    total: ColumnSelector = None
    label: ColumnSelector = None
    ignore_columns: ColumnSelectors = None
    merged: bool | None = None
    joined: ItemSeparator = None
    decimal: DecimalSeparator | None = None
    dayfirst: bool | None = None
    missing: MissingValues = None
    exclude: OneOrManyIds | None = None
    duplicates: str | None = None
    bins: Bins = None
    #: An interval for ratings, and a scaling for a context.
    scale: Any = None
    like: Interval | None = None

    def __post_init__(self) -> None:
        validate_choice("decimal", self.decimal, (None, ".", ","))
        for name in ("header", "merged", "dayfirst"):
            validate_choice(name, getattr(self, name), (None, True, False))
        for name in ("skip_rows", "skip_footer"):
            if getattr(self, name) is not None:
                validate_integer(name, getattr(self, name), minimum=0)
        is_separator = isinstance(self.joined, str) and self.joined != ""
        if not is_separator and is_given(self.joined):
            requirement = f"must be the text between two items, or False, not {format_value(self.joined)}"
            raise ArgumentError("joined", requirement)
        if is_given(self.price) and is_given(self.total):
            raise ArgumentError("total", "replaces `price=`", hint="Pass only one of them")
        # An iterator would be exhausted by the first of several attempts to read.
        for name in ("basket", "ignore_columns", "missing", "exclude"):
            if hasattr(getattr(self, name), "__next__"):
                object.__setattr__(self, name, list(getattr(self, name)))

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Return the options among the arguments of a public function, as `locals()` has them."""
        options = {field.name: arguments.get(field.name) for field in fields(cls)}
        # The default policy is no decision, so that suggestions and schemas do not list it.
        if isinstance(options["duplicates"], str) and options["duplicates"] == "last":
            del options["duplicates"]
        return cls(**options)

    def to_keywords(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def has_any(self, *names: str) -> bool:
        return any(is_given(getattr(self, name)) for name in names)

    def reject(self, subject: str, *names: str) -> None:
        """Raise `ArgumentError` if one of these options is given, since it would have no effect on `subject`."""
        reject_options(subject, **{name: True for name in names if self.has_any(name)})

    def reject_other_layouts(self, subject: str, *applicable_names: str) -> None:
        """As `reject`, for the options that depend on the layout and are not listed."""
        self.reject(subject, *(name for name in _LAYOUT_OPTIONS if name not in applicable_names))

    @property
    def missing_values(self) -> frozenset[str | float]:
        """Each value of `missing` as text and, where it is a number, as a float too."""
        values: set[str | float] = set()
        for value in to_list(self.missing):
            values.add(str(value).strip())
            with suppress(ValueError, TypeError, OverflowError):
                values.add(float(value))
        return frozenset(values)


def is_given(value: object) -> bool:
    """Whether an option names something. The position 0 does, and False does not."""
    return value is not None and value is not False


def to_list(values: Any) -> list[Any]:
    """Return the values of an option that takes one or several."""
    if not is_given(values):
        return []
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [values]
