"""The HTML report, in headless Chromium."""

import csv
import os
import random
import shutil

import polars as pl
import pytest

import fastfca as ff
from fastfca.escaping import escape_formula
from fastfca.rules.report import page_data
from fastfca.rules.rule_table import RuleTable
from tests.examples import SAMPLES, generate_baskets

CHROMIUM_FLAGS = [
    "--headless=new",
    "--no-sandbox",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--window-size=1200,900",
]
READ_COLUMN_SCRIPT = """
const columnIndex = document.getElementById(`heading-${arguments[0]}`).cellIndex;
return [...document.querySelectorAll('#rows tr')].map(row => row.cells[columnIndex].textContent);
"""
COUNT_PAINTED_PIXELS_SCRIPT = """
const canvas = document.getElementById('plot');
const image = canvas.getContext('2d').getImageData(80, 0, canvas.width - 100, canvas.height - 50);
const isAlphaChannel = index => index % 4 == 3;
return image.data.filter((value, index) => isAlphaChannel(index) && value > 0).length;
"""
# Returns the offset of the first orange pixel from the center of the canvas.
LOCATE_HIGHLIGHT_SCRIPT = """
const canvas = document.getElementById('plot');
canvas.scrollIntoView();
const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
const isOrange = index => data[index] == 0xdd && data[index + 1] == 0x6b && data[index + 2] == 0x20;
const pixelIndex = data.findIndex((_, index) => index % 4 == 0 && isOrange(index)) / 4;
return [pixelIndex % canvas.width - canvas.width / 2, Math.floor(pixelIndex / canvas.width) - canvas.height / 2];
"""
DOWNLOAD_TIMEOUT_SECONDS = 10
PAGE_SIZE = 50


@pytest.fixture(scope="module")
def browser():
    from selenium import webdriver

    driver_path = shutil.which("chromedriver")
    if driver_path is None:
        if os.environ.get("CI"):
            pytest.fail("chromedriver is not installed")
        pytest.skip("chromedriver is not installed")
    options = webdriver.ChromeOptions()
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as chrome:
        yield chrome


@pytest.fixture
def open_report(browser, tmp_path):
    """A function that loads the report of some rules. The browser's console must stay empty."""

    def open_page(rules, **options):
        path = tmp_path / "report.html"
        rules.to_html(path, **options)
        browser.get(path.as_uri())
        return browser

    yield open_page
    assert browser.get_log("browser") == []


@pytest.fixture(scope="module")
def invoice_rules():
    return ff.association_rules(ff.read_baskets(SAMPLES / "invoices.csv"), min_count=5)


@pytest.fixture(scope="module")
def table_rules():
    generator = random.Random(0)
    rows = []
    for _ in range(600):
        plan = generator.choice(["free", "basic", "premium"])
        region = generator.choice(["north", "south", "east", "west"])
        device = generator.choice(["phone", "laptop"])
        churn_probability = 0.1 + 0.5 * (plan == "free") + 0.3 * (device == "phone")
        status = "left" if generator.random() < churn_probability else "stayed"
        rows.append((plan, region, device, status))
    frame = pl.DataFrame(rows, ["plan", "region", "device", "status"], orient="row")
    return ff.association_rules(ff.Baskets(frame, layout="table"), min_count=5, consequent=["status=left"])


@pytest.fixture
def download_csv(browser, tmp_path):
    """A function that clicks the download button, and returns the rows of the file as dicts."""
    from selenium.webdriver.support.wait import WebDriverWait

    def download_rows():
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
        browser.find_element("id", "download").click()
        path = tmp_path / "rules.csv"
        wait = WebDriverWait(browser, DOWNLOAD_TIMEOUT_SECONDS, poll_frequency=0.05)
        # Chromium creates an empty file first, and then renames the complete download over it.
        wait.until(lambda _: path.exists() and path.stat().st_size > 0)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return download_rows


def read_column(page, key):
    return page.execute_script(READ_COLUMN_SCRIPT, key)


def read_text(page, element_id):
    return page.find_element("id", element_id).text


def read_rules(page):
    return list(zip(read_column(page, "antecedent"), read_column(page, "consequent"), strict=True))


def format_rules(frame):
    """Return the sides of each rule as the report displays them."""
    suffix = "_label" if "antecedent_label" in frame.columns else ""
    sides = frame.select(f"antecedent{suffix}", f"consequent{suffix}").rows()
    return [(" + ".join(antecedent), " + ".join(consequent)) for antecedent, consequent in sides]


def hide_item(page, name):
    page.find_element("css selector", f'[aria-label="Hide the rules with {name}"]').click()


def exclude_item(rules, item):
    has_item = pl.col("antecedent").list.contains(item) | pl.col("consequent").list.contains(item)
    return rules.filter(~has_item)


def test_report_opens_with_the_top_rules(open_report, invoice_rules):
    page = open_report(invoice_rules)
    top_rules = invoice_rules.top(20).frame
    assert read_rules(page) == format_rules(top_rules)
    assert len(page.find_elements("css selector", "#network circle")) == len(top_rules)


def test_search_matches_every_word_in_any_case(open_report, invoice_rules):
    label_rows = invoice_rules.frame.select("antecedent_label", "consequent_label").rows()
    match_count = sum({"honey", "lemons"} <= {*antecedent, *consequent} for antecedent, consequent in label_rows)
    assert match_count > 0
    page = open_report(invoice_rules)
    page.find_element("id", "search").send_keys("HONEY lemons")
    assert len(read_column(page, "rank")) == match_count


def test_count_header_sorts_search_results_in_descending_order(open_report, invoice_rules):
    page = open_report(invoice_rules)
    page.find_element("id", "search").send_keys("HONEY lemons")
    page.find_element("id", "sort-count").click()
    counts = [int(cell) for cell in read_column(page, "count")]
    assert len(set(counts)) > 1
    assert counts == sorted(counts, reverse=True)


def test_large_report_paginates_the_table_and_plots_on_a_canvas(open_report):
    rules = ff.association_rules(generate_baskets(0, 5000, 60, 12), min_count=8)
    assert len(rules) > 50_000
    page = open_report(rules)
    page.find_element("id", "all").click()
    page.find_element("id", "next").click()
    assert page.find_element("id", "status").text == f"51–100 of {len(rules):,}"
    assert len(page.find_elements("css selector", "*")) < 1500
    assert page.execute_script(COUNT_PAINTED_PIXELS_SCRIPT) > 10_000


def test_markup_in_item_names_and_title_is_escaped(open_report):
    names = [
        "</script><script>document.title='hit'</script>",
        "<img src=x onerror=\"document.title='hit'\">",
        "__DATA__ <!--",
    ]
    page = open_report(ff.association_rules([names], min_count=1, max_length=2), title="<b>Shop</b>")
    page.find_element("id", "all").click()
    assert set(read_column(page, "antecedent")) == set(names)
    assert page.title == "<b>Shop</b>"
    assert page.find_elements("css selector", "img, b") == []


def test_empty_report_shows_a_status_message(open_report):
    page = open_report(ff.association_rules([[1], [2]]))
    assert page.find_element("id", "status").text == "No rules"
    assert not page.find_element("id", "download").is_enabled()
    assert not page.find_element("id", "significance").is_displayed()


def test_summary_counts_the_significant_rules(open_report, invoice_rules):
    significant_count = (invoice_rules.frame["lift_low"] > 1).sum()
    assert 1 < significant_count < len(invoice_rules)
    page = open_report(invoice_rules)
    assert f"{significant_count:,} of {len(invoice_rules):,} rules are significant" in read_text(page, "significance")


def test_summary_states_that_no_rule_of_random_baskets_is_significant(open_report):
    generator = random.Random(0)
    baskets = [generator.sample(range(30), 4) for _ in range(300)]
    page = open_report(ff.association_rules(baskets, min_count=2))
    assert read_text(page, "significance").startswith("No rule is significant.")
    assert "not significant" in read_text(page, "example")
    assert set(read_column(page, "significant")) == {"no"}
    assert not page.find_element("id", "significant-only").is_enabled()


def test_summary_states_that_all_rules_are_significant(open_report, invoice_rules):
    rules = invoice_rules.filter(significant=True)
    assert read_text(open_report(rules), "significance").startswith(f"All {len(rules):,} rules are significant")


def test_unknown_significance_is_not_reported_as_insignificant(open_report, invoice_rules, monkeypatch):
    monkeypatch.setattr(RuleTable, "significant_count", None)
    page = open_report(invoice_rules.rank("lift"))
    assert read_text(page, "significance").startswith("Significance is unknown")
    assert "significant" not in read_text(page, "example")
    assert page.find_elements("css selector", "#heading-significant, #heading-lift_low") == []


def test_each_rule_is_marked_with_its_significance(open_report, invoice_rules):
    rules = invoice_rules.rank("lift")
    expected = ["yes" if value > 1 else "no" for value in rules.frame["lift_low"].head(PAGE_SIZE)]
    assert set(expected) == {"yes", "no"}
    page = open_report(rules)
    page.find_element("id", "all").click()
    assert read_column(page, "significant") == expected


def test_significance_filter_applies_to_the_top_rules_and_to_all_rules(open_report, invoice_rules):
    rules = invoice_rules.rank("lift")
    significant_rules = rules.filter(significant=True)
    page = open_report(rules)
    page.find_element("id", "significant-only").click()
    assert read_rules(page) == format_rules(significant_rules.top(20).frame)
    page.find_element("id", "all").click()
    assert read_rules(page) == format_rules(significant_rules.frame.head(PAGE_SIZE))


def test_summary_shows_the_threshold_and_the_dropped_lines(open_report):
    lines = [(invoice, item, 1) for invoice in range(8) for item in ("tea", "jam")]
    returns = [(8, "tea", -1), (9, "jam", -1)]
    invoices = pl.DataFrame(lines + returns, ["invoice", "item", "quantity"], orient="row")
    page = open_report(ff.association_rules(invoices, min_count=2))
    assert read_text(page, "threshold") == "Threshold: a rule occurs in at least 2 baskets (25%)."
    assert read_text(page, "dropped") == "Dropped from the data: 2 lines with a quantity of 0 or less (returns)."


def test_summary_shows_the_threshold_of_adaptive_rules(open_report):
    rules = ff.adaptive_rules([[1, 2, 5], [1, 3, 4], [2, 3], [1, 4]], utility={1: 2, 2: 3, 3: 5, 4: 5, 5: 1})
    page = open_report(rules)
    assert read_text(page, "threshold").startswith("Threshold: support × mean utility of at least 0.41")
    assert not page.find_element("id", "dropped").is_displayed()


def test_truncated_report_counts_the_omitted_rules(open_report, invoice_rules, monkeypatch):
    monkeypatch.setattr(page_data, "MAX_RULES", 3)
    with pytest.warns(ff.Note, match="the report holds the best"):
        page = open_report(invoice_rules)
    significant_count = len(invoice_rules.filter(significant=True))
    assert "This page holds the best" in read_text(page, "summary")
    assert read_text(page, "significance").startswith(f"{significant_count:,} of {len(invoice_rules):,} rules")
    assert read_rules(page) == format_rules(invoice_rules.top(20).frame)


def test_hiding_an_item_selects_the_top_rules_without_it(open_report, invoice_rules):
    best_rule = invoice_rules.frame.row(0, named=True)
    remaining_rules = exclude_item(invoice_rules, best_rule["consequent"][0])
    page = open_report(invoice_rules)
    hide_item(page, best_rule["consequent_label"][0])
    assert read_rules(page) == format_rules(remaining_rules.top(20).frame)
    page.find_element("id", "all").click()
    assert read_text(page, "status") == f"1–{PAGE_SIZE} of {len(remaining_rules):,}"


@pytest.mark.parametrize("item", ["plan=free", "device=phone"])
def test_hiding_an_item_selects_the_top_rules_for_a_fixed_consequent(open_report, table_rules, item):
    page = open_report(table_rules)
    hide_item(page, item)
    expected = format_rules(exclude_item(table_rules, item).top(20).frame)
    assert len(expected) > 1
    assert read_rules(page) == expected


def test_hidden_items_are_restored_singly_or_all_at_once(open_report, table_rules):
    page = open_report(table_rules)
    initial_rules = read_rules(page)
    hide_item(page, "plan=free")
    rules_without_first_item = read_rules(page)
    assert rules_without_first_item != initial_rules
    hide_item(page, "status=left")
    assert read_text(page, "status") == "No rules match"

    page.switch_to.active_element.click()
    assert read_rules(page) == rules_without_first_item
    page.find_element("id", "restore-all").click()
    assert read_rules(page) == initial_rules
    assert not page.find_element("id", "hidden-panel").is_displayed()


def test_download_contains_all_pages_with_unformatted_values(open_report, download_csv, invoice_rules):
    frame = invoice_rules.frame
    assert len(frame) > PAGE_SIZE
    open_report(invoice_rules).find_element("id", "all").click()
    rows = download_csv()
    assert [(row["antecedent"], row["consequent"]) for row in rows] == format_rules(frame)
    assert [row["consequent_id"].split(" + ") for row in rows] == frame["consequent"].to_list()
    assert [row["significant"] == "true" for row in rows] == (frame["lift_low"] > 1).to_list()
    for name in ("count", "confidence", "lift", "lift_low", "gain"):
        assert [float(row[name]) for row in rows] == pytest.approx(frame[name].to_list(), rel=1e-5)


def test_download_follows_the_filters_and_the_sort_order(open_report, download_csv, table_rules):
    page = open_report(table_rules)
    hide_item(page, "device=phone")
    page.find_element("id", "search").send_keys("free")
    page.find_element("id", "sort-count").click()
    rows = download_csv()
    assert 1 < len(rows) < len(table_rules)
    assert [(row["antecedent"], row["consequent"]) for row in rows] == read_rules(page)
    assert "antecedent_id" not in rows[0]


def test_download_escapes_formulas_as_export_does(open_report, download_csv):
    names = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "'=1", "\uff1d1", "-5", 'nut, "salted"', "thé", "a=b"]
    page = open_report(ff.association_rules([names], min_count=1, max_length=2))
    page.find_element("id", "all").click()
    rows = download_csv()
    expected = set(map(escape_formula, names))
    assert "'=1+1" in expected
    assert {row["antecedent"] for row in rows} == expected
    assert {row["consequent"] for row in rows} == expected


def test_infinite_and_undefined_measures(open_report, download_csv):
    rules = ff.association_rules([["tea", "jam"], ["tea"]], min_count=1).rank("conviction").with_measures("certainty")
    page = open_report(rules)
    page.find_element("id", "all").click()
    assert read_column(page, "conviction") == ["∞", "1"]
    assert read_column(page, "certainty") == ["", "0"]
    assert [(row["conviction"], row["certainty"]) for row in download_csv()] == [("inf", ""), ("1", "0")]


def test_shop_report_describes_gain_as_money_over_the_period(open_report, invoice_rules):
    page = open_report(invoice_rules)
    assert page.title == "What sells together"
    assert read_text(page, "sort-antecedent") == "Customers who buy"
    assert "Over the period of the data, the sales beyond chance are worth" in read_text(page, "example")
    assert "currency of the prices" in read_text(page, "glossary")


def test_table_report_uses_no_shop_terms(open_report, table_rules):
    page = open_report(table_rules.with_measures("odds_ratio", "p_value"))
    assert page.title == "Which values occur together"
    assert read_text(page, "sort-antecedent") == "Rows with"
    assert page.find_element("id", "search").get_attribute("placeholder") == "Search for values"
    text = page.find_element("tag name", "body").text.lower()
    assert [term for term in ("basket", "product", "customer", "buy", "sale") if term in text] == []


def test_ranking_expression_is_shown_as_a_score(open_report, invoice_rules):
    page = open_report(invoice_rules.rank(-pl.col("count")))
    assert "ranked by a custom score" in read_text(page, "summary")
    assert read_column(page, "expression") == [f"-{count}" for count in read_column(page, "count")]


def test_item_values_are_shown_as_columns(open_report):
    stock = pl.DataFrame({"item": ["tea", "jam"], "stock": [30, 7]})
    rules = ff.association_rules([["tea", "jam"]], min_count=1).with_item_values(stock).rank("consequent_stock")
    page = open_report(rules)
    page.find_element("id", "all").click()
    assert read_column(page, "antecedent_stock") == ["7", "30"]
    assert read_column(page, "consequent_stock") == ["30", "7"]


def test_clicking_an_item_in_the_network_searches_for_it(open_report):
    page = open_report(ff.association_rules([["tea", "jam"], ["ham", "egg"]], min_count=1))
    labels = page.find_elements("css selector", "#network .item")
    next(label for label in labels if label.text == "ham").click()
    assert page.find_element("id", "search").get_attribute("value") == "ham"
    assert set(read_rules(page)) == {("ham", "egg"), ("egg", "ham")}


def test_hovering_over_a_point_describes_its_rule(open_report):
    from selenium.webdriver import ActionChains

    page = open_report(ff.association_rules([["tea", "jam"], ["tea"]], min_count=1, consequent=["jam"]))
    canvas = page.find_element("id", "plot")
    x_offset, y_offset = page.execute_script(LOCATE_HIGHLIGHT_SCRIPT)
    ActionChains(page, duration=0).move_to_element_with_offset(canvas, x_offset, y_offset).perform()
    assert read_text(page, "hovered-rule").startswith("Of the baskets with tea, 50% also contain jam")
