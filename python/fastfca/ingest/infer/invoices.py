"""The layout with a line for each item of a basket, such as invoice lines."""

from itertools import groupby

import numpy as np

from ...errors import InputError, Suggestion
from ...tables.column_roles import BASKET, BASKET_ROLES, ITEM, LABEL, LINE_TOTAL, PRICE, QUANTITY, USER
from ...tables.number_parsing import parse_number
from ..options import ItemSeparator
from ..schema import Schema
from . import lines, roles
from .columns import Columns, ColumnSample
from .rows import compute_width, has_id_shape
from .sample import MAX_RECORD_WIDTH, Assignment, Sample
from .value_checks import reject_line_totals


def fits_invoice_lines(sample: Sample) -> bool:
    """Whether options or the header name an item and a basket; or ids, words and amounts stand in that order."""
    options = sample.options
    if options.has_any("item", "quantity", "price", "total", "label"):
        return True
    if not sample.has_names:
        return options.has_any("basket") or (options.basket is None and _are_unnamed_invoice_lines(sample))
    has_roles = sample.has_roles(ITEM) and (options.has_any("basket") or sample.has_roles(BASKET))
    return has_roles and not _is_item_column_a_flag(sample) and not _has_overflowing_items(sample)


def _is_item_column_a_flag(sample: Sample) -> bool:
    """A one-hot sheet may sell something called Product, but then it has other items, no amounts and unique baskets."""
    columns = sample.active_columns
    other_columns = columns.where_not(lambda column: any(role.matches(column.name) for role in BASKET_ROLES))
    has_other_items = any(column.is_flags() or column.is_numeric() for column in other_columns)
    has_amounts = sample.has_roles(QUANTITY) or sample.has_roles(PRICE)
    is_unique = all(map(ColumnSample.is_unique, columns.named_as(BASKET)))
    return is_unique and columns.named_as(ITEM).are_flags() and has_other_items and not has_amounts


def _has_overflowing_items(sample: Sample) -> bool:
    """Under a header such as "TID,Items", each line may hold a whole basket without quotes."""
    return sample.width == 2 and 2 * sum(len(row) > 2 for row in sample.rows) > len(sample.rows)


def _are_unnamed_invoice_lines(sample: Sample) -> bool:
    columns = sample.data_columns
    if not 2 <= len(columns) <= MAX_RECORD_WIDTH or compute_width(sample.rows) > len(sample.columns):
        return False
    ids, items, *amounts = columns
    has_ids = has_id_shape(ids.values, items.values) and not ids.is_dates()
    has_items = len(items.values) == len(items.cells) > 1 and set(items.kinds.values()) <= {"text", "flag"}
    return has_ids and has_items and Columns(amounts).are_numeric()


def infer_invoice_schema(sample: Sample) -> Schema:
    options = sample.options
    options.reject_other_layouts(
        "invoice lines", "basket", "item", "quantity", "price", "total", "label", "joined", "merged"
    )
    assignment = roles.RoleAssignment(sample, BASKET_ROLES)
    if options.has_any("total"):
        assignment[PRICE.option] = Columns()
    if not sample.has_names:
        assignment.assign_by_position(BASKET, ITEM)
        if assignment.list_unassigned().head(2).are_numeric():
            assignment.assign_by_position(QUANTITY, PRICE, LABEL)
    elif sample.columns.names[2:] in (["0"], [0]):
        # pandas gives the name 0 to the values of a stacked table.
        assignment.assign(QUANTITY, sample.active_columns.without(sample.columns[:2]))
    assignment.assign_by_name(BASKET, ITEM, QUANTITY, PRICE, LABEL)
    if assignment[PRICE.option]:
        assignment.assign(LINE_TOTAL, Columns())
    assignment.assign_by_name(LINE_TOTAL)
    for option in ("basket", "item"):
        if not assignment[option]:
            raise roles.make_missing_role_error(sample, option, suggest_invoice_columns(sample))
    if options.price is None and assignment["price"] and assignment["quantity"]:
        _check_prices(sample, assignment)
    merged = roles.infer_merged(sample, assignment["basket"][0], assignment["item"][0], "basket")
    return sample.build_schema("long", assignment, merged=merged, joined=_infer_joined(sample, assignment))


def _check_prices(sample: Sample, assignment: Assignment) -> None:
    (price_column,) = assignment["price"]
    reject_line_totals(
        np.unique(assignment["item"][0].cells, return_inverse=True)[1],
        np.array(list(map(parse_number, assignment["quantity"][0].cells))),
        np.array(list(map(parse_number, price_column.cells))),
        sample.get_selector(price_column),
        sample.source_name,
    )


def _infer_joined(sample: Sample, assignment: Assignment) -> ItemSeparator:
    """If each basket has one line and no amounts, its item cell may hold several items."""
    has_amounts = any(map(assignment.get, ("quantity", "price", "total")))
    if sample.options.joined and has_amounts:
        raise InputError(
            "items in one cell cannot share a quantity or a price",
            location=sample.source_name,
            parameter="quantity",
            suggestions=[Suggestion("to ignore them", quantity=False, price=False, total=False)],
        )
    keys = list(zip(*(column.cells for column in assignment["basket"]), strict=True))
    if has_amounts or len(set(keys)) < len(keys):
        return lines.infer_joined(sample, [])
    return lines.infer_joined(sample, [[cell] for cell in assignment["item"][0].values])


def suggest_invoice_columns(sample: Sample) -> list[Suggestion]:
    """Return each plausible key of a basket, with the named item column or else each of the next two."""
    columns = sample.data_columns
    named_items = sample.select_columns("item") or columns.best_named_as(ITEM).head()
    suggestions = []
    for key in _list_keys(sample, columns.without(named_items)):
        later_columns = columns.without(sample.columns[: key[0].position] + key)
        for item in named_items or later_columns.head(2 if sample.has_header else 1).where(roles.may_hold_ids):
            options = {"basket": sample.get_option_value(key), "item": sample.get_selector(item)}
            suggestions.append(Suggestion("for invoice lines", layout="long", **options))
    return suggestions


def _list_keys(sample: Sample, columns: Columns) -> list[Columns]:
    """Return a column named as baskets are, and a customer with and without a date; or else the first ids."""
    if sample.options.has_any("basket"):
        return [sample.select_columns("basket")]
    customers = columns.named_as(USER).head()
    dates = columns.where(ColumnSample.is_dates).head()
    keys = [columns.named_as(BASKET).head(), customers]
    if customers and dates:
        keys.insert(1, Columns(customers + dates))
    if not any(keys):
        keys = [columns.where(roles.may_hold_ids).head().where(lambda column: _may_be_key(sample, column))]
    return [key for key in keys if key]


def _may_be_key(sample: Sample, column: ColumnSample) -> bool:
    """In a wide table with a header, the lines of each id must be consecutive."""
    is_wide = sample.has_header and len(sample.columns) > MAX_RECORD_WIDTH
    return not is_wide or len(list(groupby(column.values))) == len(column.kinds)
