"""The ways in which one table can be saved. Each variant takes the rows, header first, and returns bytes."""

import gzip
import io
import re
from functools import partial

import polars as pl
import xlsxwriter

_HEADER_ALIASES = {
    "user": "Customer ID",
    "item": "product_id",
    "rating": "Stars (1-5)",
    "invoice": "Order No.",
    "quantity": "Qty",
    "price": "Unit Price [EUR]",
}


def encode_csv(rows, delimiter=",", line_ending="\n", format_cell=str):
    """Join the cells without quoting or escaping them."""
    lines = []
    for row in rows:
        cells = [format_cell(str(value)) for value in row]
        lines.append(delimiter.join(cells) + line_ending)
    return "".join(lines).encode()


def encode_gzip(rows):
    return gzip.compress(encode_csv(rows))


def encode_xlsx(rows, has_cover_sheet=False):
    """Write a workbook. With `has_cover_sheet`, the table is on the second sheet and starts at cell B3."""
    content = io.BytesIO()
    first_row = 0
    first_column = 0
    with xlsxwriter.Workbook(content) as workbook:
        if has_cover_sheet:
            workbook.add_worksheet("About").write(0, 0, "Exported for the March meeting")
            first_row = 2
            first_column = 1
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate(rows, first_row):
            sheet.write_row(row_index, first_column, [None if value == "" else value for value in row])
    return content.getvalue()


def encode_parquet(rows):
    content = io.BytesIO()
    pl.read_csv(encode_csv(rows)).write_parquet(content)
    return content.getvalue()


def _quote_cell(cell):
    return f'"{cell}"'


def _use_decimal_comma(cell):
    if re.fullmatch(r"-?\d+\.\d+", cell):
        return cell.replace(".", ",")
    return cell


def _join_cells(rows, delimiter):
    return [[delimiter.join(map(str, row))] for row in rows]


def _prepend_row_numbers(rows, start):
    return [[row_number, *row] for row_number, row in enumerate(rows, start)]


def _append_comment_to_one_row(rows):
    padded_rows = [[*row, ""] for row in rows]
    padded_rows[2][-1] = "check this"
    return padded_rows


def _append_totals_row(rows):
    padding = [""] * (len(rows[0]) - 2)
    return [*rows, ["Total", *padding, 99]]


def _rename_columns(rows, rename):
    header = [rename(name) for name in rows[0]]
    return [header, *rows[1:]]


#: Variants of any table, with or without a header.
SYNTAX_VARIANTS = {
    "default": encode_csv,
    "semicolons": partial(encode_csv, delimiter=";"),
    "tabs": partial(encode_csv, delimiter="\t"),
    "pipes": partial(encode_csv, delimiter="|"),
    "double colons": partial(encode_csv, delimiter="::"),
    "padded commas": partial(encode_csv, delimiter=", "),
    "padded semicolons": partial(encode_csv, delimiter=" ; "),
    "quoted": partial(encode_csv, format_cell=_quote_cell),
    "quoted with padded commas": partial(encode_csv, delimiter=" , ", format_cell=_quote_cell),
    "padded cells": partial(encode_csv, format_cell=" {}\xa0".format),
    "crlf": partial(encode_csv, line_ending="\r\n"),
    "cr": partial(encode_csv, line_ending="\r"),
    "no final newline": lambda rows: encode_csv(rows).rstrip(),
    "trailing delimiters": partial(encode_csv, line_ending=",,\n"),
    "byte-order mark": lambda rows: b"\xef\xbb\xbf" + encode_csv(rows),
    "gzip": encode_gzip,
    "sep line": lambda rows: b"sep=;\r\n" + encode_csv(rows, ";"),
    "empty rows": lambda rows: b"\n" + encode_csv(rows[:3]) + b"\n,,\n" + encode_csv(rows[3:]) + b"\n\n",
    "title": lambda rows: b"Sales and ratings in March\n\n" + encode_csv(rows),
    "decimal commas": partial(encode_csv, delimiter=";", format_cell=_use_decimal_comma),
    "quoted decimal commas": partial(encode_csv, format_cell=lambda cell: _quote_cell(_use_decimal_comma(cell))),
    "one NFD id": lambda rows: encode_csv(rows).replace("\u00e9".encode(), "e\u0301".encode(), 1),
    "xlsx": encode_xlsx,
    "each line in one cell": lambda rows: encode_csv(_join_cells(rows, ","), format_cell=_quote_cell),
    "each line in column A": lambda rows: encode_xlsx(_join_cells(rows, ";")),
}
#: Variants of a table that has a header.
STRUCTURE_VARIANTS = {
    "spaces": partial(encode_csv, delimiter=" "),
    "aligned": partial(encode_csv, delimiter=" ", format_cell="{:>12}".format),
    "parquet": encode_parquet,
    "xlsx with a cover sheet": partial(encode_xlsx, has_cover_sheet=True),
    "title with metadata": lambda rows: b"Report, March\nExported:,2024-03-31\n" + encode_csv(rows),
    "columns reversed": lambda rows: encode_csv([row[::-1] for row in rows]),
    "extra column": lambda rows: encode_csv([[*rows[0], "Remarks"], *([*row, "checked"] for row in rows[1:])]),
    "comment on one row": lambda rows: encode_csv(_append_comment_to_one_row(rows)),
    "empty columns": lambda rows: encode_csv([["", row[0], "", *row[1:]] for row in rows]),
    "row numbers": lambda rows: encode_csv([["", *rows[0]], *_prepend_row_numbers(rows[1:], start=0)]),
    "row numbers from R": lambda rows: encode_csv([rows[0], *_prepend_row_numbers(rows[1:], start=1)]),
    "separator line": lambda rows: encode_csv([rows[0], ["-----"] * len(rows[0]), *rows[1:]]),
    "pivot table caption": lambda rows: b"Sum of Qty,Column Labels\n" + encode_csv(rows),
    "totals row": lambda rows: encode_csv(_append_totals_row(rows)),
}
#: Variants of a table whose header names column roles, not items.
HEADER_VARIANTS = {
    "upper case": lambda rows: encode_csv(_rename_columns(rows, str.upper)),
    "aliases": lambda rows: encode_csv(_rename_columns(rows, lambda name: _HEADER_ALIASES.get(name, name))),
}
