"""Tables of values as baskets: an item for each column and value."""

from datetime import timedelta

import pandas as pd
import polars as pl
import pytest

import fastfca as ff
from tests.cli.runner import read_cli_rows
from tests.examples import list_basket_items

AGES = pl.DataFrame({"age": range(10, 90, 5)})


def list_item_counts(baskets):
    itemsets = ff.frequent_itemsets(baskets, min_count=1, max_length=1)
    return {items[0]: count for items, count in itemsets.select("items", "count").rows()}


def test_each_value_is_an_item_and_a_missing_value_is_none(write_file):
    path = write_file("name,sex,legs\nAnn,female,2.0\nRex,,4\nTom,male,NA\n")
    baskets = ff.read_baskets(path, layout="table")
    assert list_basket_items(baskets) == [["legs=2", "sex=female"], ["legs=4"], ["sex=male"]]


@pytest.mark.parametrize(("missing", "item_count"), [(None, 3), ("?", 2)], ids=["default", "option"])
def test_question_mark_is_a_category_unless_it_is_named_as_missing(write_file, missing, item_count):
    assert ff.read_baskets(write_file("root\nb\n?\nc\nb\n"), layout="table", missing=missing).n_items == item_count


BINS = {
    "default": (None, {"age=(-inf, 30)": 4, "age=[30, 50)": 4, "age=[50, 70)": 4, "age=[70, inf)": 4}),
    "count": (2, {"age=(-inf, 50)": 8, "age=[50, inf)": 8}),
    "edges": ({"age": [18, 65]}, {"age=(-inf, 18)": 2, "age=[18, 65)": 9, "age=[65, inf)": 5}),
    "none": ({"age": False}, {f"age={age}": 1 for age in AGES["age"]}),
}


@pytest.mark.parametrize(("bins", "expected"), BINS.values(), ids=BINS)
def test_numbers_are_put_in_bins(bins, expected):
    assert list_item_counts(ff.Baskets(AGES, layout="table", bins=bins)) == expected


def test_bins_apply_on_the_command_line(write_file):
    rows = read_cli_rows("itemsets", write_file(AGES.write_csv()), "--layout", "table", "--bins", "age=18,65")
    assert (["age=[18, 65)"], 9) in [row[:2] for row in rows]


@pytest.mark.parametrize("sign", [1, -1], ids=["above", "below"])
def test_column_of_mostly_zeros_keeps_a_bin_for_the_others(sign):
    frame = pl.DataFrame({"gain": [0] * 100 + [sign * value for value in range(1, 13)]})
    assert sorted(list_item_counts(ff.Baskets(frame, layout="table")).values()) == [12, 100]


@pytest.mark.parametrize("bins", [1, 2.5, [3, 2], [], {"height": 2}, "many"], ids=repr)
def test_invalid_bins_are_rejected(bins):
    with pytest.raises(ff.InputError, match="bins="):
        ff.Baskets(AGES, layout="table", bins=bins)


def test_first_row_that_recurs_below_is_data(write_file):
    baskets = ff.read_baskets(write_file("p,x,s\ne,x,y\ne,b,s\n"), layout="table")
    assert list_basket_items(baskets)[0] == ["0=p", "1=x", "2=s"]


@pytest.mark.parametrize("row_count", [30, 300], ids=["in the sample", "beyond the sample"])
def test_word_in_a_numeric_column_is_suggested_as_missing(write_file, row_count):
    ages = "".join(f"{row % 25}\n" for row in range(row_count))
    with pytest.raises(ff.InputError, match=f"line {row_count + 2}") as raised:
        ff.read_baskets(write_file(f"age\n{ages}unknown\n"), layout="table")
    assert raised.value.suggestions == [{"layout": "table", "missing": ["unknown"]}]


def test_integer_columns_of_a_frame_are_ambiguous():
    frame = pd.DataFrame({"survived": [0, 1, 1, 0], "pclass": [3, 1, 3, 2], "sibsp": [1, 1, 0, 0]})
    with pytest.raises(ff.InputError) as raised:
        ff.Baskets(frame)
    assert ff.Baskets(frame, **raised.value.suggestions[0]).n_items == 7


@pytest.mark.parametrize("name", ["adult.csv.gz", "iris.csv", "titanic.csv"])
def test_public_table_has_an_item_for_each_cell(data_directory, name):
    path = data_directory / "tables" / name
    frame = pd.read_csv(path)
    assert list(map(len, list_basket_items(ff.read_baskets(path, layout="table")))) == frame.count(axis=1).tolist()


def test_durations_are_values_of_a_table():
    frame = pl.DataFrame({"size": [1, 1], "wait": [timedelta(days=1), timedelta(hours=2)]})
    items = ff.frequent_itemsets(ff.Baskets(frame, layout="table"), min_count=1, max_length=1)["items"].explode()
    assert set(items) == {"size=1", "wait=1d", "wait=2h"}
