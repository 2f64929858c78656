"""Interval pattern structures."""

import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from tests import oracles
from tests.examples import list_cpu_configs

WEATHER_FORMS = {
    "polars": pl.DataFrame({"city": ["b", "a"], "sun": [3.0, None], "rain": [0, -2]}),
    "pandas": pd.DataFrame({"sun": [3.0, np.nan], "rain": [0, -2]}, index=["b", "a"]),
    "triples": [("b", "sun", 3), ("b", "rain", 0), ("a", "rain", -2)],
}


@st.composite
def numeric_tables(draw):
    column_count = draw(st.integers(1, 4))
    cells = st.sampled_from([None, -1.5, 0, 1, 2])
    rows = st.lists(cells, min_size=column_count, max_size=column_count)
    return draw(st.lists(rows, min_size=1, max_size=6))


def select_columns(table, objects):
    """Return the cells of `objects` in each column."""
    rows = [table[index] for index in objects]
    columns = []
    for column in range(len(table[0])):
        columns.append([row[column] for row in rows])
    return columns


def compute_extent(table, intervals):
    """Return the rows that have a value inside each (column, low, high) of `intervals`."""

    def is_inside(row):
        return all(row[column] is not None and low <= row[column] <= high for column, low, high in intervals)

    return [index for index, row in enumerate(table) if is_inside(row)]


def compute_intent(table, objects, max_width):
    """Return (column, low, high) for each column in which `objects` have no null and span at most `max_width`."""
    intervals = []
    for column, values in enumerate(select_columns(table, objects)):
        if None in values:
            continue
        width = max_width.get(column) if isinstance(max_width, dict) else max_width
        if width is None or max(values) - min(values) <= width:
            intervals.append((column, min(values), max(values)))
    return intervals


@given(table=numeric_tables(), data=st.data())
def test_derivation_operators_match_brute_force(backend, table, data):
    objects = data.draw(st.lists(st.sampled_from(range(len(table)))))
    expected_description = []
    for column, cells in enumerate(select_columns(table, set(objects))):
        values = [cell for cell in cells if cell is not None]
        if values:
            expected_description.append((column, min(values), max(values), len(values)))
    intervals = [(column, low, high) for column, low, high, _ in expected_description]

    patterns = ff.IntervalPatterns(table)
    description = patterns.describe(objects)
    assert description.rows() == expected_description
    assert patterns.extent(description) == compute_extent(table, intervals)


@pytest.mark.parametrize("null_fraction", [0, 0.5], ids=["no nulls", "half null"])
def test_description_matches_numpy_on_every_cpu_config(null_fraction):
    random = np.random.default_rng(0)
    shape = (9000, 70)
    is_null = random.random(shape) < null_fraction
    table = np.where(is_null, np.nan, random.normal(size=shape))
    patterns = ff.IntervalPatterns(table)
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            description = patterns.describe(range(len(table)))
        assert description["low"].to_list() == np.nanmin(table, axis=0).tolist()
        assert description["high"].to_list() == np.nanmax(table, axis=0).tolist()


@pytest.fixture(params=WEATHER_FORMS)
def unpickled_patterns(request, backend):
    patterns = ff.IntervalPatterns(WEATHER_FORMS[request.param])
    return pickle.loads(pickle.dumps(patterns))


def test_object_and_attribute_names_are_preserved(unpickled_patterns):
    assert sorted(unpickled_patterns.describe(["a", "b"]).rows()) == [("rain", -2, 0, 2), ("sun", 3, 3, 1)]
    assert unpickled_patterns.extent({"rain": (-2, -1)}) == ["a"]


def test_extent_rejects_an_unknown_attribute(unpickled_patterns):
    with pytest.raises(ff.UnknownIdError, match="unknown attribute 'snow'"):
        unpickled_patterns.extent({"snow": (0, 1)})


def test_extent_rejects_a_reversed_interval(unpickled_patterns):
    with pytest.raises(ff.InputError, match="lower bound"):
        unpickled_patterns.extent({"sun": (1, 0)})


@given(
    table=numeric_tables(), min_count=st.integers(1, 3), max_width=st.sampled_from([None, 0, 1, 2.5, {0: 0}, {0: 1}])
)
def test_pattern_concepts_match_brute_force(backend, table, min_count, max_width):
    expected = []
    for objects in oracles.list_subsets(range(len(table)), min_size=min_count):
        intent = compute_intent(table, objects, max_width)
        if compute_extent(table, intent) == list(objects):
            expected.append((list(objects), len(objects), intent))
    actual = []
    for extent, count, intervals in ff.IntervalPatterns(table).concepts(min_count, max_width).rows():
        actual.append((extent, count, [tuple(interval.values()) for interval in intervals]))
    assert sorted(actual) == sorted(expected)


def test_max_width_is_inclusive_despite_floating_point_error():
    patterns = ff.IntervalPatterns({"sun": [0.4, 0.1, 0.9]}, objects=["b", "a", "c"])
    assert patterns.concepts(2, max_width=0.3).rows() == [
        (["a", "b", "c"], 3, []),
        (["a", "b"], 2, [{"attribute": "sun", "low": 0.1, "high": 0.4}]),
    ]


def test_concepts_without_extents_keep_the_other_columns():
    patterns = ff.IntervalPatterns({"sun": [1, 2, 4], "rain": [3, 1, 2]})
    assert patterns.concepts(extents=False).equals(patterns.concepts().drop("extent"))


@pytest.mark.parametrize("extents", [True, False])
def test_limit_error_of_concepts_names_a_count_that_fits(extents):
    patterns = ff.IntervalPatterns(np.random.default_rng(0).integers(25, size=(100, 4)))
    with ff.config(memory=20_000_000):
        with pytest.raises(ff.LimitError) as error:
            patterns.concepts(extents=extents)
        min_count = int(re.search(r"min_count=(\d+)", error.value.hint)[1])
        assert len(patterns.concepts(min_count, extents=extents)) > 1000


def test_text_columns_are_categorical():
    table = pl.DataFrame({"sun": [1, 2, 3], "coast": ["yes", "no", "yes"], "soil": ["clay", "clay", None]})
    patterns = pickle.loads(pickle.dumps(ff.IntervalPatterns(table)))
    assert (patterns.attributes, patterns.categorical_attributes) == (["sun"], ["coast", "soil"])
    assert patterns.extent({"coast": "yes", "sun": (2, 9)}) == [2]
    assert patterns.extent({"coast": ["yes", "no"], "sun": 2}) == [1]
    with pytest.warns(ff.Note, match="omit the categorical columns 'coast', 'soil'"):
        assert patterns.concepts().equals(ff.IntervalPatterns(table.select("sun")).concepts())


def test_word_among_numbers_is_rejected():
    with pytest.raises(ff.InputError, match="'1O' is not a number"):
        ff.IntervalPatterns({"rain": [1, 2, 3], "sun": ["1", "2", "1O"]})


@pytest.mark.parametrize(("attributes", "category_name"), [(["soil", "sun"], "soil"), (["sun"], "0")])
def test_attributes_rename_all_columns_or_the_numeric_ones(attributes, category_name):
    patterns = ff.IntervalPatterns([["clay", 1], ["sand", 2], ["clay", 3]], attributes=attributes)
    assert (patterns.attributes, patterns.categorical_attributes) == (["sun"], [category_name])
