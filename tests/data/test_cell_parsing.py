"""Prices, timestamps, ids and labels are parsed from the text of a cell."""

import pytest

import fastfca as ff
from tests.data.file_variants import encode_csv

LOCALIZED_PRICES = {
    "dollar prefix": ("$1,250.50", "$3", ","),
    "euro suffix": ("1.250,50 €", "3,00 €", ";"),
    "space between thousands": ("1 250,5", "3", "\t"),
    "apostrophe between thousands": ("CHF 1'250.50", "CHF 3", ","),
    "exponent and sign": ("1.2505e3", "+3.", ","),
    "full-width digit": ("£1250.5", "\uff13", "|"),
}


@pytest.mark.parametrize(("first_price", "second_price", "delimiter"), LOCALIZED_PRICES.values(), ids=LOCALIZED_PRICES)
def test_localized_prices_are_parsed(write_file, first_price, second_price, delimiter):
    rows = [["invoice", "item", "price"], [1, "p", f'"{first_price}"'], [1, "q", f'"{second_price}"']]
    baskets = ff.read_baskets(write_file(encode_csv(rows, delimiter)))
    assert baskets.utility == {"p": 1250.5, "q": 3}


@pytest.mark.parametrize(
    "price",
    ["-2.5", "−2.5", "(2.50)", "2.5-", "-$2.50"],
    ids=["hyphen", "minus sign", "parentheses", "trailing sign", "sign before currency"],
)
def test_negative_price_is_parsed(write_file, price):
    baskets = ff.read_baskets(write_file(f"invoice,item,price\n1,p,{price}\n"))
    assert baskets.utility == {"p": -2.5}


def test_dash_in_accounting_format_is_zero(write_file):
    baskets = ff.read_baskets(write_file("order,item,price\n1,p, $2.50 \n1,q, $-   \n"))
    assert baskets.utility == {"p": 2.5, "q": 0}


TIMESTAMPS = {
    "epoch seconds": ("1706745600", "1708000200"),
    "formatted epoch seconds": ('"1,706,745,600"', "1708000200.0"),
    "ISO": ("2024-02-01 00:00:00", "2024-02-15 12:30:00"),
    "ISO with an offset": ("2024-02-01", "2024-02-15T14:30:00+02:00"),
    "day first": ("01/02/2024", "15/02/2024 12:30"),
    "month first": ("2/1/24", "2/15/24 12:30 PM"),
    "dotted": ("1.2.2024 00:00", "15.2.2024 12:30:00"),
    "month names": ("1 Feb 2024", '"Thursday, February 15, 2024 12:30"'),
}


@pytest.mark.parametrize("cells", TIMESTAMPS.values(), ids=TIMESTAMPS)
def test_timestamps_are_parsed_to_epoch_seconds(write_file, cells):
    ratings = ff.read_ratings(write_file("user,item,rating,date\nu,p,1,{}\nu,q,2,{}\n".format(*cells)))
    assert ratings.frame["timestamp"].to_list() == [1706745600, 1708000200]


VERBATIM_IDS = {
    "leading and trailing zeros": ("007,1.10,1\n7,1.1,2\n", [("007", "1.10", 1), ("7", "1.1", 2)]),
    "negative zero and long integer": (f"-0,{2**60 + 1},1\n0,-3,2\n", [("-0", 2**60 + 1, 1), ("0", -3, 2)]),
    "null tokens": ("NA,null,1\n", [("NA", "null", 1)]),
}


@pytest.mark.parametrize(("content", "expected"), VERBATIM_IDS.values(), ids=VERBATIM_IDS)
def test_ids_are_read_verbatim(write_file, content, expected):
    assert ff.read_ratings(write_file(content)).frame.rows() == expected


def test_ids_that_differ_in_case_stay_distinct_with_a_warning(write_file):
    with pytest.warns(ff.Note, match="kept apart 1 item differing from another only in case"):
        baskets = ff.read_baskets(write_file("Tea,jam\ntea\n"))
    assert baskets.n_items == 3


@pytest.mark.parametrize(
    "users",
    [("1", "NA", "2"), ("1.0", "", "2.0"), ("1", "\\N", "2"), ("1.0", "nan", "2")],
    ids=["NA", "empty", "backslash N", "nan"],
)
def test_null_token_among_numeric_ids_drops_the_row(write_file, users):
    with pytest.warns(ff.Note, match="1 line without a user"):
        ratings = ff.read_ratings(write_file("user,item,rating\n{},p,3\n{},p,2\n{},q,1\n".format(*users)))
    assert ratings.frame.rows() == [(1, "p", 3), (2, "q", 1)]


def test_numeric_values_of_a_nominal_scale_are_read_verbatim(write_file):
    context = ff.read_context(write_file("name,version\na,3.1\nb,3.10\nc,3.9\n"), scale="nominal")
    assert context.extent("version=3.10") == ["b"]


def test_numeric_labels_are_read_verbatim(write_file):
    baskets = ff.read_baskets(write_file("order,item,label\n1,p,1.10\n1,q,2\n"))
    assert baskets.labels == {"p": "1.10", "q": "2"}
