"""Reading a worksheet as a grid of text."""

import io

import pytest
import xlsxwriter

import fastfca as ff
from fastfca.parsers.excel import ExcelTable
from fastfca.parsers.raw_table import TAIL_ROW_COUNT, RowRange
from fastfca.tables.typed_table import SAMPLE_ROW_COUNT

ROWS = [["user", "item", "rating"], [1, " tea ", 4.5], [2, "jam", None], ["Total", None, 4.5]]


def encode_workbook(rows_by_title, hidden_title=None):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as workbook:
        for title, rows in rows_by_title.items():
            sheet = workbook.add_worksheet(title)
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 0, row)
            if title == hidden_title:
                sheet.hide()
    return stream.getvalue()


def make_table(rows):
    return ExcelTable("a.xlsx", encode_workbook({"Data": rows}), None)


def read_values(table, rows, width, indices):
    return [column.to_list() for column in table.read_columns(rows, width, indices)]


def test_head_has_stripped_rows_including_blank_ones():
    assert make_table([[], *ROWS[:3]]).head == [[], ["user", "item", "rating"], ["1", "tea", "4.5"], ["2", "jam"]]


def test_head_and_tail_are_the_first_and_last_rows():
    rows = [[str(index)] for index in range(SAMPLE_ROW_COUNT + 20)]
    table = make_table(rows)
    assert (table.head, table.tail) == (rows[:SAMPLE_ROW_COUNT], rows[-TAIL_ROW_COUNT:])


def test_blank_rows_at_the_end_are_not_rows():
    assert make_table([["a", "b"], [None, "c"], [" "], [None, " "]]).tail == [["a", "b"], ["", "c"]]


def test_columns_exclude_the_header_and_footer():
    assert read_values(make_table(ROWS), RowRange(1, 1), 3, [2, 0]) == [["4.5", None], ["1", "2"]]


def test_column_beyond_the_sheet_is_null():
    assert read_values(make_table(ROWS), RowRange(1, 1), 4, [3]) == [[None, None]]


def test_cell_beyond_the_width_is_rejected_with_its_row():
    with pytest.raises(ff.InputError, match=r"a\.xlsx, row 3: 4 cells, where the table has 2 columns"):
        make_table([["a", "b"], [1, 2, " "], [1, 2, None, "note"]]).read_columns(RowRange(1), 2, [0])


def test_cells_are_in_row_order():
    row_lengths, cells = make_table([["a", "b"], ["c"], ["d"]]).read_cells(RowRange(0, 1))
    assert (row_lengths.tolist(), cells.to_list()) == ([2, 2], ["a", "b", "c", None])


def test_number_keeps_all_its_decimals():
    assert make_table([[0.1234567890123]]).head == [["0.1234567890123"]]


@pytest.mark.parametrize(
    ("other_rows", "hidden_title"),
    [([], None), ([["Exported in March"]], None), (ROWS, "Other")],
    ids=["empty", "cover", "hidden"],
)
def test_only_visible_sheet_with_a_table_is_selected(other_rows, hidden_title):
    content = encode_workbook({"Data": ROWS, "Other": other_rows}, hidden_title)
    assert ExcelTable("a.xlsx", content, None).sheet == "Data"


def test_several_tables_are_rejected_with_a_suggestion_for_each():
    with pytest.raises(ff.InputError) as raised:
        ExcelTable("a.xlsx", encode_workbook({"May": ROWS, "June": ROWS}), None)
    assert raised.value.suggestions == [{"sheet": "May"}, {"sheet": "June"}]


def test_named_sheet_is_read():
    assert ExcelTable("a.xlsx", encode_workbook({"May": ROWS, "June": [["tea"]]}), "June").head == [["tea"]]


INVALID_WORKBOOKS = {
    "missing sheet": (encode_workbook({"May": ROWS}), "June", "no sheet 'June', only 'May'"),
    "empty": (encode_workbook({"May": []}), None, "is empty"),
    "truncated": (encode_workbook({"May": ROWS})[:-40], None, "not a workbook"),
}


@pytest.mark.parametrize(("content", "sheet", "message"), INVALID_WORKBOOKS.values(), ids=INVALID_WORKBOOKS)
def test_invalid_workbook_is_rejected_with_the_cause(content, sheet, message):
    with pytest.raises(ff.InputError, match=message):
        ExcelTable("a.xlsx", content, sheet)


def test_shared_string_is_charged_for_each_of_its_cells():
    rows = [[index, "x" * 32_000] for index in range(1000)]
    with ff.config(memory=20_000_000), pytest.raises(ff.LimitError, match="32 MB of text"):
        make_table(rows)


def test_long_string_in_one_cell_fits_the_budget():
    rows = [["x" * 32_000], *[["tea"]] * 1000]
    with ff.config(memory=20_000_000):
        assert make_table(rows).tail[-1] == ["tea"]
