"""Workbooks of rules and itemsets are readable by people, and still by programs."""

import json
import zipfile
from xml.etree import ElementTree

import polars as pl
import pytest

import fastfca as ff
from fastfca.output.descriptions import describe_column
from fastfca.output.list_text import flatten_to_json
from fastfca.rules.measures import ALL_MEASURES

LABELS = {"A1": "=nut, salted", "B2": 'tea "gold"', "C3": "<b>jam</b>"}
BASKETS = [["A1", "B2", "C3"], ["A1", "B2", "C3"], ["A1", "B2"], ["C3"]]
LINES = [(index, item, LABELS[item], 2.5) for index, basket in enumerate(BASKETS) for item in basket]
INVOICES = pl.DataFrame(LINES, ["invoice", "item", "name", "price"], orient="row")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.xlsx"


@pytest.fixture(scope="module")
def rules():
    return ff.association_rules(INVOICES, min_count=1)


def read_xml(path, member):
    with zipfile.ZipFile(path) as archive:
        return ElementTree.fromstring(archive.read(f"xl/{member}.xml"))


def read_glossary(path):
    cells = pl.read_excel(path, sheet_name="Columns", has_header=False).to_series().to_list()
    return dict(zip(cells[::2], cells[1::2], strict=True))


def read_number_formats(path):
    """Return the format code of each cell of the first data row that has a custom one, by header."""
    styles = read_xml(path, "styles")
    codes = {element.get("numFmtId"): element.get("formatCode") for element in styles.findall(".//{*}numFmt")}
    style_codes = [codes.get(style.get("numFmtId")) for style in styles.find("{*}cellXfs")]
    cells = read_xml(path, "worksheets/sheet1").findall(".//{*}row")[1]
    headers = pl.read_excel(path).columns
    return {header: style_codes[int(cell.get("s", 0))] for header, cell in zip(headers, cells, strict=True)}


def test_rules_start_with_joined_labels(rules, path):
    ff.export(rules, path)
    sheet = pl.read_excel(path, sheet_name="Rules")
    assert sheet.columns[:3] == ["if", "then", "count"]
    assert sheet["if"].to_list() == [" + ".join(labels) for labels in rules.frame["antecedent_label"]]
    assert '=nut, salted + tea "gold"' in sheet["then"]
    assert read_xml(path, "worksheets/sheet1").find(".//{*}f") is None


def test_every_column_of_the_table_is_read_back(rules, path):
    ff.export(rules, path)
    sheet = pl.read_excel(path)
    for column in rules.frame:
        cells = sheet[column.name].to_list()
        if column.dtype.is_nested():
            assert list(map(json.loads, cells)) == column.to_list()
        else:
            assert cells == pytest.approx(column.to_list(), rel=1e-15)


def test_header_is_frozen_and_only_repeated_lists_are_hidden(rules, path):
    ff.export(rules, path)
    sheet = read_xml(path, "worksheets/sheet1")
    assert sheet.find(".//{*}pane").get("ySplit") == "1"
    headers = pl.read_excel(path).columns
    hidden_headers = []
    for columns in sheet.findall(".//{*}col[@hidden]"):
        hidden_headers += headers[int(columns.get("min")) - 1 : int(columns.get("max"))]
    assert hidden_headers == ["antecedent_label", "consequent_label"]


@pytest.mark.parametrize("max_cells_in_memory", [0, 100], ids=["streamed", "in memory"])
def test_number_formats_show_small_values(path, monkeypatch, max_cells_in_memory):
    monkeypatch.setattr("fastfca.output.xlsx._MAX_CELLS_IN_MEMORY", max_cells_in_memory)
    measures = {"support": [0.00003], "confidence": [0.5], "leverage": [0.002], "cosine": [1e-9]}
    ff.export(pl.DataFrame({"antecedent": [[1]], "consequent": [[2]], **measures}), path)
    formats = read_number_formats(path)
    assert [formats[name] for name in measures] == ["0.0000%", "0.0%", "#,##0.0000", "0.0E+00"]


def test_glossary_explains_every_column(rules, path):
    ff.export(rules.frame.with_columns(consequent_margin=0.5), path)
    glossary = read_glossary(path)
    assert list(glossary) == pl.read_excel(path).columns
    assert glossary["consequent_margin"] == "The mean of “margin” over the “then” items."


def test_every_measure_has_a_description():
    assert [name for name in ALL_MEASURES if describe_column(name) is None] == []


def test_itemsets_have_their_own_meaning_of_utility(path):
    ff.export(ff.high_utility_itemsets(INVOICES, top=1), path)
    assert pl.read_excel(path, sheet_name="Itemsets").columns[:3] == ["itemset", "utility", "count"]
    assert read_glossary(path)["utility"].startswith("The total value")


def test_evaluated_rules_start_with_names_and_their_group(rules, path):
    ff.export(rules.evaluate({"May": ff.Baskets(BASKETS), "June": ff.Baskets(BASKETS[2:])}), path)
    headers = pl.read_excel(path).columns
    assert headers[:3] == ["if", "then", "group"]
    assert list(read_glossary(path)) == headers


def test_integer_ids_are_joined(path):
    ff.export(ff.frequent_itemsets([[1, 20]], min_count=1), path)
    assert sorted(pl.read_excel(path)["itemset"]) == ["1", "1 + 20", "20"]


def test_empty_rules_have_a_header(rules, path):
    ff.export(rules.frame.clear(), path)
    assert pl.read_excel(path, raise_if_empty=False, drop_empty_cols=False).columns[:2] == ["if", "then"]


def test_glossary_does_not_make_the_sheet_ambiguous(path):
    itemsets = ff.frequent_itemsets(BASKETS, min_count=1)
    ff.export(itemsets, path)
    assert len(ff.read_baskets(path, layout="table")) == itemsets.height


def test_table_of_baskets_keeps_its_columns(path):
    ff.export(pl.DataFrame({"basket": [7], "items": [["tea", "jam"]]}), path)
    sheets = pl.read_excel(path, sheet_id=0)
    assert [sheet.rows() for sheet in sheets.values()] == [[(7, '["tea","jam"]')]]


@pytest.mark.parametrize(
    "rows",
    [
        [["a"], [], ['"', "\\", "é\x1b"], []],
        [[]],
        [["a", None], None],
        [[1], [], [2, 3]],
        [[{"name": "a", "low": 1.5}, {"name": None, "low": 1.5}], [], [{"name": "a", "low": None}]],
    ],
    ids=["escapes", "empty list", "nulls", "integers", "records"],
)
def test_lists_survive_as_json(rows):
    column = pl.concat([pl.Series(rows), pl.Series(rows)])[1:]
    assert [cell and json.loads(cell) for cell in flatten_to_json(column)] == column.to_list()
