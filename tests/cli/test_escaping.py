"""Ids in the output are never interpreted as formulas, links, markup or terminal control sequences."""

import csv
import io
import zipfile

import polars as pl
import pytest

from tests.cli.runner import read_cli_error, read_cli_table, run_cli

FORMULA_IDS = ["=1+1", "+SUM(A1)", "@cmd", "-2+3"]
MARKUP_IDS = ["[bold]loud[/nothing]", ":smile:"]
ANSI_SEQUENCE_ID = "\x1b[31mred\x1b]0;title\x07"
UNSAFE_IDS = [*FORMULA_IDS, *MARKUP_IDS, ANSI_SEQUENCE_ID, "\u202eevil", "http://example.invalid"]
CONTROL_CHARACTERS = set("\x1b\x07\u202e")


@pytest.fixture
def ratings_path(write_file):
    """Ratings for which every unsafe id is recommended to the user "=v"."""
    content = io.StringIO()
    writer = csv.writer(content)
    writer.writerow(["user", "item", "rating"])
    for item in ["p", *UNSAFE_IDS]:
        writer.writerow(["u", item, 5])
    writer.writerow(["=v", "p", 5])
    return write_file(content.getvalue())


@pytest.mark.usefixtures("terminal")
def test_terminal_output_has_no_control_characters(ratings_path):
    result = run_cli("recommend", ratings_path, "--explain")
    assert CONTROL_CHARACTERS.isdisjoint(result.stdout)
    assert CONTROL_CHARACTERS.isdisjoint(result.stderr)


@pytest.mark.usefixtures("terminal")
def test_error_message_has_no_control_characters(ratings_path):
    assert CONTROL_CHARACTERS.isdisjoint(read_cli_error("recommend", ratings_path, "--user", ANSI_SEQUENCE_ID))


@pytest.mark.usefixtures("terminal")
def test_terminal_output_shows_markup_literally(ratings_path):
    output = run_cli("recommend", ratings_path, "--explain").stdout
    for item in MARKUP_IDS:
        assert item in output


def test_csv_output_escapes_formulas_and_control_characters(ratings_path):
    table = read_cli_table("recommend", ratings_path)
    assert set(table["item"]) >= {"'=1+1", "'+SUM(A1)", "'@cmd", "'-2+3", "\\u001b[31mred\\u001b]0;title\\u0007"}
    assert set(table["user"]) == {"'=v"}


def test_xlsx_output_stores_formulas_and_links_as_text(ratings_path, tmp_path):
    output_path = tmp_path / "out.xlsx"
    run_cli("recommend", ratings_path, "-o", output_path)
    with zipfile.ZipFile(output_path) as workbook:
        sheet_xml = workbook.read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet_xml
    assert b"hyperlink" not in sheet_xml
    assert set(pl.read_excel(output_path)["item"]) >= set(FORMULA_IDS)
