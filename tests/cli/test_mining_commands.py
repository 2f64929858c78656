"""`fastfca rules` and `itemsets`."""

import json

import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_error, read_cli_rows, read_cli_table, run_cli
from tests.examples import SAMPLES

INVOICES = SAMPLES / "invoices.csv"


@pytest.fixture(scope="module")
def sample_baskets():
    return ff.read_baskets(INVOICES)


def mine_top_cosine_rules(baskets):
    rules = ff.association_rules(baskets, max_itemsets=90, max_consequent=1)
    return rules.with_measures("jaccard").rank("cosine").prune().top(5).frame


# A command line without its input file, and the equivalent library call.
EQUIVALENT_CALLS = {
    "default rules": ("rules", lambda baskets: ff.association_rules(baskets).frame),
    "rule thresholds": (
        "rules --min-support 0.03 --min-confidence 0.5 --min-lift 2 --max-length 3",
        lambda baskets: ff.association_rules(baskets, 0.03, None, 0.5, 2, max_length=3).frame,
    ),
    "item constraints": (
        "rules --consequent jam --antecedent G08 --antecedent butter --utility none",
        lambda baskets: (
            ff.association_rules(baskets, utility=False, antecedent=["bread", "butter"], consequent="G10").frame
        ),
    ),
    "ranking and pruning": (
        "rules --max-itemsets 90 --max-consequent 1 --rank cosine --measure jaccard --prune --top 5",
        mine_top_cosine_rules,
    ),
    "adaptive rules": (
        "rules --adaptive --min-utility-confidence 0.9 --exclude eggs",
        lambda baskets: ff.adaptive_rules(ff.Baskets(baskets, exclude="eggs"), None, 0.9).frame,
    ),
    "closed itemsets": (
        "itemsets --kind closed --min-count 9",
        lambda baskets: ff.frequent_itemsets(baskets, min_count=9, kind="closed"),
    ),
    "top utility": ("itemsets --top 7", lambda baskets: ff.high_utility_itemsets(baskets, top=7)),
    "minimum utility": (
        "itemsets --min-utility 500 --max-length 2",
        lambda baskets: ff.high_utility_itemsets(baskets, 500, max_length=2),
    ),
}


@pytest.mark.parametrize(("command_line", "mine"), EQUIVALENT_CALLS.values(), ids=EQUIVALENT_CALLS)
def test_piped_output_equals_the_library_result(sample_baskets, command_line, mine):
    command, *options = command_line.split()
    expected = mine(sample_baskets).rows()
    assert expected != []
    assert read_cli_rows(command, INVOICES, *options) == expected


@pytest.mark.usefixtures("terminal")
def test_terminal_shows_the_top_rules_by_label():
    output = run_cli("rules", INVOICES).stdout
    assert len(output.splitlines()) < 45
    assert "charcoal" in output
    assert "G01" not in output


@pytest.mark.usefixtures("terminal")
def test_terminal_shows_itemsets_without_item_ids():
    assert "G01" not in run_cli("itemsets", INVOICES).stdout


def test_utility_option_reads_prices_from_a_file(write_file):
    baskets_path = write_file("1,2\n1,2\n3\n")
    prices_path = write_file("1;0,5\n2;3\n3;1\n", "prices.csv")
    table = read_cli_table("rules", baskets_path, "--utility", prices_path)
    assert table["gain"].to_list() == pytest.approx([2, 1 / 3])


def test_saved_rules_give_the_same_table_as_the_command_that_saved_them(tmp_path):
    expected = read_cli_table("rules", INVOICES, "--save", tmp_path / "shop.rules")
    assert read_cli_table("rules", tmp_path / "shop.rules").equals(expected)


@pytest.fixture(scope="module")
def rules_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "shop.rules"
    read_cli_table("rules", INVOICES, "--save", path)
    return path


def test_saved_rules_recommend_items_for_new_baskets(rules_path, write_file):
    expected = ff.load(rules_path).recommend([["G01", "G02"]], 2).rows()
    assert read_cli_rows("rules", rules_path, "--recommend", write_file("G01,G02\n"), "-n", 2) == expected


def test_saved_rules_are_written_as_an_html_report(rules_path, tmp_path):
    run_cli("rules", rules_path, "-o", tmp_path / "report.html")
    assert "charcoal" in (tmp_path / "report.html").read_text()


def test_mining_option_is_rejected_for_saved_rules(rules_path):
    assert f"--min-count cannot change {rules_path}" in read_cli_error("rules", rules_path, "--min-count", 3)


def test_recommend_command_rejects_saved_rules(rules_path):
    assert "holds Rules" in read_cli_error("recommend", rules_path)


@pytest.fixture(scope="module")
def online_retail_result(data_directory):
    """The result of `rules --adaptive` on the Online Retail data set."""
    column_options = [
        *("--basket", "InvoiceNo"),
        *("--item", "StockCode"),
        *("--quantity", "Quantity"),
        *("--price", "UnitPrice"),
        *("--label", "Description"),
    ]
    return run_cli("rules", data_directory / "baskets/online_retail.csv.gz", "--adaptive", *column_options)


def test_adaptive_rules_report_dropped_returns(online_retail_result):
    assert "10,624 lines with a quantity of 0 or less (returns)" in online_retail_result.stderr


def test_adaptive_rules_report_the_raised_threshold(online_retail_result):
    assert "threshold 9.522e-07 to 0.019273" in online_retail_result.stderr


def test_adaptive_rules_are_written_with_labels(online_retail_result):
    table = pl.read_csv(online_retail_result.stdout.encode())
    assert len(table) == 57_924
    assert json.loads(table["consequent_label"][0]) == ["CHILDRENS CUTLERY POLKADOT BLUE"]
