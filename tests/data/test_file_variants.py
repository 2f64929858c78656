"""Every variant of a file gives the same result as the default CSV, in the library and on the command line."""

import io

import pytest

import fastfca as ff
from tests.cli.runner import read_cli_output
from tests.data.file_variants import HEADER_VARIANTS, STRUCTURE_VARIANTS, SYNTAX_VARIANTS, encode_csv
from tests.data.sample_tables import (
    BASKET_ITEMS,
    CAFE,
    INVOICE_ROWS,
    ONE_HOT_ROWS,
    PRICES,
    RAGGED_ROWS,
    RATING_ROWS,
    RATINGS_HEADER,
    WIDE_RATING_ROWS,
)
from tests.examples import list_basket_items

HEADERLESS_VARIANTS = SYNTAX_VARIANTS | {"spaces": STRUCTURE_VARIANTS["spaces"]}
MATRIX_VARIANTS = SYNTAX_VARIANTS | STRUCTURE_VARIANTS
ALL_VARIANTS = MATRIX_VARIANTS | HEADER_VARIANTS
# Whitespace delimiters cannot represent an empty cell.
SPARSE_MATRIX_VARIANTS = {name: encode for name, encode in MATRIX_VARIANTS.items() if name not in ("spaces", "aligned")}

BASKET_ROWS = {"invoices": INVOICE_ROWS, "lines": RAGGED_ROWS, "one-hot": ONE_HOT_ROWS}


def build_cases(name, table, variants):
    return [pytest.param(table, encode, id=f"{name}, {variant_name}") for variant_name, encode in variants.items()]


RATING_CASES = [
    *build_cases("long", [RATINGS_HEADER, *RATING_ROWS], ALL_VARIANTS),
    *build_cases("no header", RATING_ROWS, HEADERLESS_VARIANTS),
    *build_cases("wide", WIDE_RATING_ROWS, SPARSE_MATRIX_VARIANTS),
]
BASKET_CASES = [
    *build_cases("invoices", "invoices", ALL_VARIANTS),
    *build_cases("lines", "lines", HEADERLESS_VARIANTS),
    *build_cases("one-hot", "one-hot", MATRIX_VARIANTS),
]


@pytest.fixture(scope="module")
def expected_recommend_output(tmp_path_factory):
    path = tmp_path_factory.mktemp("ratings") / "default.csv"
    path.write_bytes(encode_csv(RATING_ROWS))
    return read_cli_output("recommend", path)


@pytest.fixture(scope="module")
def expected_rules_outputs(tmp_path_factory):
    """The output of `fastfca rules` for the default CSV of each layout."""
    path = tmp_path_factory.mktemp("baskets") / "default.csv"
    outputs = {}
    for layout, rows in BASKET_ROWS.items():
        path.write_bytes(encode_csv(rows))
        outputs[layout] = read_cli_output("rules", path)
    return outputs


@pytest.mark.parametrize(("rows", "encode"), RATING_CASES)
def test_every_variant_gives_the_same_ratings(write_file, rows, encode):
    ratings = ff.read_ratings(write_file(encode(rows)))
    assert ratings.frame.equals(ff.Ratings(RATING_ROWS).frame)


@pytest.mark.parametrize(("rows", "encode"), RATING_CASES)
def test_every_variant_on_standard_input_gives_the_same_recommendations(expected_recommend_output, rows, encode):
    assert read_cli_output("recommend", "-", stdin=encode(rows)) == expected_recommend_output


@pytest.mark.parametrize(("layout", "encode"), BASKET_CASES)
def test_every_variant_gives_the_same_baskets(write_file, layout, encode):
    expected_utility = PRICES if layout == "invoices" else None
    baskets = ff.read_baskets(write_file(encode(BASKET_ROWS[layout])))
    assert list_basket_items(baskets) == BASKET_ITEMS
    assert baskets.utility == expected_utility


@pytest.mark.parametrize(("layout", "encode"), BASKET_CASES)
def test_every_variant_gives_the_same_rules_on_the_command_line(write_file, expected_rules_outputs, layout, encode):
    path = write_file(encode(BASKET_ROWS[layout]))
    assert read_cli_output("rules", path) == expected_rules_outputs[layout]


@pytest.mark.parametrize("encode", ALL_VARIANTS.values(), ids=ALL_VARIANTS)
def test_every_variant_gives_the_same_utilities(write_file, encode):
    path = write_file(encode([["item", "price"], *PRICES.items()]))
    expected = ff.association_rules(BASKET_ITEMS, utility=PRICES).frame
    assert ff.association_rules(BASKET_ITEMS, utility=path).frame.equals(expected)


@pytest.mark.parametrize("encode", ALL_VARIANTS.values(), ids=ALL_VARIANTS)
def test_every_variant_gives_the_same_titles(write_file, encode):
    ratings_path = write_file(encode_csv(RATING_ROWS), "ratings.csv")
    titles_path = write_file(encode([["item", "title"], [CAFE, "Coffee"], ["tea", "Assam"], ["jam", "Plum"]]))
    output = read_cli_output("recommend", ratings_path, "--user", 12, "--titles", titles_path)
    assert output.count("Plum") == 1


@pytest.mark.parametrize("encode", MATRIX_VARIANTS.values(), ids=MATRIX_VARIANTS)
def test_every_variant_gives_the_same_context(write_file, encode):
    cross_table = [["name", CAFE, "jam", "tea"], ["a", 1, 0, 1], ["b", 1, 1, 1], ["c", 0, 1, 0]]
    context = ff.read_context(write_file(encode(cross_table)))
    assert [context.intent(name) for name in "abc"] == BASKET_ITEMS


def test_text_stream_is_read():
    assert len(ff.read_ratings(io.StringIO("u,p,1"))) == 1


def test_binary_stream_is_read():
    assert len(ff.read_baskets(io.BytesIO(b"p,q"))) == 1
