"""Subgroup discovery on interval patterns."""

from fractions import Fraction
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import fastfca as ff
from fastfca.fca import subgroups
from tests.examples import list_cpu_configs

SALES = pl.DataFrame(
    {
        "name": ["a", "b", "c", "d", "e"],
        "size": [1, 3, 3, 4, 8],
        "colour": ["red", "red", "blue", "red", "red"],
    }
)
IS_SOLD = [False, True, False, True, False]


@st.composite
def labelled_tables(draw):
    """Draw two numeric columns, a categorical one and a target."""
    row_count = draw(st.integers(2, 9))

    def draw_column(values):
        return draw(st.lists(st.sampled_from(values), min_size=row_count, max_size=row_count))

    columns = {"p": draw_column([None, -1, 0, 2.5, 3]), "q": draw_column([0, 1, 2]), "r": draw_column(["u", "v", None])}
    target = draw_column([False, True])
    assume(len(set(target)) == 2)
    return columns, target


def list_conditions(name, values):
    """Return None, and each (name, low, high) whose ends occur. A category is both ends."""
    distinct_values = sorted(set(values) - {None})
    intervals = combinations_with_replacement(distinct_values, 2)
    return [None, *((name, low, high) for low, high in intervals if name != "r" or low == high)]


def find_rows(columns, pattern):
    rows = set(range(len(columns["p"])))
    for name, low, high in pattern:
        rows = {row for row in rows if columns[name][row] is not None and low <= columns[name][row] <= high}
    return rows


def compute_wracc(rows, target):
    return Fraction(sum(target[row] for row in rows) * len(target) - len(rows) * sum(target), len(target) ** 2)


def list_patterns(columns, max_attributes):
    combinations = product(*(list_conditions(name, values) for name, values in columns.items()))
    patterns = [tuple(filter(None, combination)) for combination in combinations]
    return [pattern for pattern in patterns if len(pattern) <= (max_attributes or len(columns))]


def find_subgroups_by_brute_force(columns, target, max_attributes, max_overlap):
    """Return (pattern, rows) for each subgroup, best first."""
    rows_by_pattern = {pattern: find_rows(columns, pattern) for pattern in list_patterns(columns, max_attributes)}
    qualities = {pattern: compute_wracc(rows, target) for pattern, rows in rows_by_pattern.items()}
    selected = []
    for pattern in sorted(qualities, key=lambda pattern: (-qualities[pattern], len(pattern), pattern)):
        rows = rows_by_pattern[pattern]
        if qualities[pattern] <= 0:
            break
        is_closed = all(
            {low, high} <= {columns[name][row] for row in rows if target[row]} for name, low, high in pattern
        )
        shorter_patterns = (pattern[:index] + pattern[index + 1 :] for index in range(len(pattern)))
        needs_all = all(qualities[shorter] < qualities[pattern] for shorter in shorter_patterns)
        is_new = all(rows != other and len(rows & other) / len(rows | other) <= max_overlap for _, other in selected)
        if is_closed and needs_all and is_new:
            selected.append((pattern, rows))
    return selected


def to_tuples(pattern):
    return tuple((name, value or low, value or high) for name, low, high, value in map(dict.values, pattern))


@given(
    case=labelled_tables(),
    top=st.sampled_from([1, 3, 50]),
    max_attributes=st.sampled_from([None, 1, 2]),
    max_overlap=st.sampled_from([0, 0.5, 1]),
)
def test_subgroups_match_brute_force(backend, case, top, max_attributes, max_overlap):
    columns, target = case
    expected = []
    for pattern, rows in find_subgroups_by_brute_force(columns, target, max_attributes, max_overlap)[:top]:
        positive_count = sum(target[row] for row in rows)
        expected.append(
            (pattern, len(rows), positive_count, positive_count / len(rows), float(compute_wracc(rows, target)))
        )
    patterns = ff.IntervalPatterns(columns)
    result = patterns.find_subgroups(target, top, max_attributes, max_overlap=max_overlap)
    assert [(to_tuples(pattern), *measures) for pattern, *measures in result.rows()] == expected
    assert [len(patterns.extent(pattern)) for pattern in result["pattern"]] == result["count"].to_list()
    # The restriction to closed patterns loses no optimum.
    qualities = [
        compute_wracc(find_rows(columns, pattern), target) for pattern in list_patterns(columns, max_attributes)
    ]
    assert (result["wracc"].max() or 0) == float(max(qualities))


def generate_table(row_count, column_count, value_count):
    """Return random integers, and a noisy target that depends on the first two columns."""
    random = np.random.default_rng(0)
    table = random.integers(value_count, size=(row_count, column_count))
    return table, table[:, 0] + table[:, 1] + random.integers(value_count, size=row_count) > 1.6 * value_count


def test_every_cpu_config_matches_the_reference():
    table, target = generate_table(1500, 4, 5)
    patterns = ff.IntervalPatterns(table)
    with ff.config(backend="python"):
        expected = patterns.find_subgroups(target)
    assert len(expected) == 10
    for cpu_config in list_cpu_configs():
        with ff.config(**cpu_config):
            assert patterns.find_subgroups(target).equals(expected)


def test_search_over_the_work_limit_returns_shorter_patterns_with_a_note(monkeypatch):
    table, target = generate_table(300, 6, 8)
    patterns = ff.IntervalPatterns(table)
    monkeypatch.setattr(subgroups, "_WORK_LIMIT", 2_000_000)
    with pytest.warns(ff.Note, match="best patterns of up to 2 attributes"):
        result = patterns.find_subgroups(target)
    assert result.equals(patterns.find_subgroups(target, max_attributes=2))


@pytest.mark.parametrize(
    ("column", "target"),
    [
        (None, np.array(IS_SOLD)),
        (None, pd.Series(IS_SOLD).astype(int)),
        (None, ["no", "yes", "no", "yes", "no"]),
        (None, {"b", "d"}),
        (IS_SOLD, "sold"),
        (IS_SOLD, "sold=true"),
        ([0, 1, 0, 1, 0], "sold=1"),
        ([0, 7, 1, 9, 2], "sold=[5, 10]"),
        ([None, "X", None, "X", None], "sold"),
        (["no", "Yes", "no", "Yes", "no"], "sold"),
        (["late", "web", "late", "web", "lost"], "sold=web"),
        (["late", "web", "late", "shop", "lost"], {"sold": ["web", "shop"]}),
        ([0, 7, 1, 9, 2], {"sold": (5, 10)}),
    ],
)
def test_each_form_of_target_gives_the_same_subgroups(column, target):
    table = SALES if column is None else SALES.with_columns(pl.Series("sold", column))
    result = ff.IntervalPatterns(table).find_subgroups(target)
    assert to_tuples(result["pattern"][0]) == (("size", 3, 4), ("colour", "red", "red"))
    assert result.equals(ff.IntervalPatterns(SALES).find_subgroups(IS_SOLD))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("weight", "The columns are 'size', 'colour'"),
        ("colour", "must be yes or no, but colour has 'blue', 'red'"),
        ("size=large", "needs a number or"),
        ([None] * 5, "no value for any object"),
        ("colour=green", "Its values are 'blue', 'red'"),
        (pl.col("size") > 3, "must be a column, column=value, or a flag"),
        ([True, False], "each of the 5 objects"),
        (["a", "z"], "unknown object 'z'"),
        (["a", "a", "b", "b", "c"], "repeats 'a'"),
        ([True] * 5, "the same for all 5 objects"),
    ],
)
def test_invalid_target_is_rejected(target, message):
    with pytest.raises(ff.InputError, match=message):
        ff.IntervalPatterns(SALES).find_subgroups(target)


def test_objects_without_a_target_are_dropped_with_a_note():
    with pytest.warns(ff.Note, match="dropped 1 object without a value"):
        result = ff.IntervalPatterns(SALES).find_subgroups([False, True, None, True, False])
    assert result.equals(ff.IntervalPatterns(SALES.filter(colour="red")).find_subgroups(["b", "d"]))


MANY_VALUES = ff.IntervalPatterns({"size": range(160), "sold": [25 <= size < 77 for size in range(160)]})


def test_column_with_very_many_values_is_binned_with_a_note():
    with pytest.warns(ff.Note, match="into 16 quantiles: 'size'"):
        assert to_tuples(MANY_VALUES.find_subgroups("sold")["pattern"][0]) == (("size", 20, 79),)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("bins", "expected"), [(False, (25, 76)), (8, (20, 79)), ([24.5, 70], (25, 69)), ({"size": 4}, (0, 79))]
)
def test_given_bins_set_the_ends_of_intervals(bins, expected):
    assert to_tuples(MANY_VALUES.find_subgroups("sold", bins=bins)["pattern"][0]) == (("size", *expected),)
