"""Conceptual scaling of many-valued tables."""

import pandas as pd
import polars as pl
import pytest

import fastfca as ff
from tests.fca.helpers import get_object_intents

CITIES = pl.DataFrame({"city": ["a", "b", "c"], "sun": [2.5, 10, None], "coast": ["yes", "no", "no"]})
PATIENTS = {"age": [30, 40, 40], "smoker": [True, False, None], "insured": ["no", "x", ""]}

parametrize_nominal_scale = pytest.mark.parametrize(
    "scale", ["nominal", {"age": "nominal"}], ids=["all columns", "mapping"]
)


def test_nominal_scale_has_an_attribute_for_each_value():
    context = ff.Context(CITIES, scale="nominal")
    expected = {"a": ["coast=yes", "sun=2.5"], "b": ["coast=no", "sun=10"], "c": ["coast=no"]}
    assert get_object_intents(context) == expected


def test_ordinal_scale_has_an_attribute_for_each_upper_bound():
    context = ff.Context(CITIES, scale={"sun": "ordinal"})
    assert get_object_intents(context) == {"a": ["coast", "sun<=10", "sun<=2.5"], "b": ["sun<=10"], "c": []}


def test_interordinal_scale_of_a_file_has_upper_and_lower_bounds(write_file):
    context = ff.read_context(write_file(CITIES.write_csv()), scale={"sun": "interordinal"})
    assert context.intent("b") == ["sun<=10", "sun>=10", "sun>=2.5"]


def test_ordinal_scale_follows_the_order_of_a_polars_enum():
    frame = pl.DataFrame({"size": pl.Series(["M", "S"], dtype=pl.Enum(["S", "M"]))})
    context = ff.Context(frame, scale="ordinal")
    assert get_object_intents(context) == {0: ["size<=M"], 1: ["size<=M", "size<=S"]}


def test_ordinal_scale_follows_the_order_of_pandas_bins():
    frame = pd.DataFrame({"age": pd.cut([1, 9], [0, 5, 10])})
    context = ff.Context(frame, scale="ordinal")
    assert get_object_intents(context) == {0: ["age<=(0, 5]", "age<=(5, 10]"], 1: ["age<=(5, 10]"]}


@pytest.mark.parametrize("dtype", [pl.String, pl.Date])
def test_ordinal_scale_follows_the_order_of_dates(dtype):
    days = pl.Series(["2024-10-01", "2024-09-30", None]).str.to_date().cast(dtype)
    context = ff.Context(pl.DataFrame({"name": ["a", "b", "c"], "day": days}), scale="ordinal")
    assert get_object_intents(context) == {
        "a": ["day<=2024-10-01"],
        "b": ["day<=2024-09-30", "day<=2024-10-01"],
        "c": [],
    }


def test_ordinal_scale_rejects_unordered_strings():
    with pytest.raises(ff.InputError, match="'yes' is not a number"):
        ff.Context(CITIES, scale="ordinal")


@pytest.mark.parametrize("frame_type", [dict, pl.DataFrame, pd.DataFrame], ids=["dict", "polars", "pandas"])
def test_scale_mapping_keeps_unlisted_flag_columns(frame_type):
    context = ff.Context(frame_type(PATIENTS), scale={"age": "ordinal"})
    assert get_object_intents(context) == {
        0: ["age<=30", "age<=40", "smoker"],
        1: ["age<=40", "insured"],
        2: ["age<=40"],
    }


def test_scale_mapping_rejects_unlisted_value_columns_by_name():
    frame = pl.DataFrame({"income": [900, 1200, 700], **PATIENTS, "city": ["Ash", "Elm", "Ash"]})
    with pytest.raises(ff.InputError, match="does not list 'income', 'city'"):
        ff.Context(frame, scale={"age": "ordinal"})


def test_scale_false_drops_a_column():
    frame = pl.DataFrame({**PATIENTS, "city": ["Ash", "Elm", "Ash"]})
    context = ff.Context(frame, scale={"age": "nominal", "city": False, "smoker": False})
    assert context.attributes == ["age=30", "age=40", "insured"]


def test_distinct_flags_in_the_first_column_are_not_object_names():
    context = ff.Context(pl.DataFrame({"smoker": ["yes", "no"], "age": [30, 40]}), scale={"age": "nominal"})
    assert get_object_intents(context) == {0: ["age=30", "smoker"], 1: ["age=40"]}


@parametrize_nominal_scale
def test_pandas_index_names_the_objects_of_a_scaled_context(scale):
    frame = pd.DataFrame({"age": [30, 40]}, index=pd.Index([507, 311], name="patient"))
    assert get_object_intents(ff.Context(frame, scale=scale)) == {507: ["age=30"], 311: ["age=40"]}


@parametrize_nominal_scale
@pytest.mark.parametrize("index", [[0, 0], [[7, 7], [0, 1]]], ids=["repeated", "two levels"])
def test_unnamed_index_that_cannot_name_objects_is_dropped(scale, index):
    frame = pd.DataFrame({"age": [30, 40]}, index=index)
    assert get_object_intents(ff.Context(frame, scale=scale)) == {0: ["age=30"], 1: ["age=40"]}


@pytest.mark.parametrize(
    ("first_scale", "expected"), [({}, [507, 311]), ({"patient_id": False}, [0, 1])], ids=["unlisted", "dropped"]
)
def test_first_column_of_ids_names_the_objects_unless_it_is_dropped(first_scale, expected):
    frame = pl.DataFrame({"patient_id": [507, 311], "age": [30, 40]})
    assert ff.Context(frame, scale={"age": "nominal"} | first_scale).objects == expected


def test_threshold_scale_has_an_attribute_for_each_threshold():
    table = pl.DataFrame({"name": ["kid", "adult", "senior", "unknown"], "age": [17.5, 18, 70, None]})
    context = ff.Context(table, scale={"age": [60, 18, 99.5]})
    assert context.attributes == ["age>=18", "age>=60", "age>=99.5"]
    assert [context.intent(name) for name in context.objects] == [[], ["age>=18"], ["age>=18", "age>=60"], []]


@pytest.mark.parametrize("thresholds", [3, [], ["old"], [float("nan")]])
def test_invalid_thresholds_are_rejected(thresholds):
    with pytest.raises(ff.InputError, match="scale"):
        ff.Context(pl.DataFrame({"age": [1, 2]}), scale={"age": thresholds})
