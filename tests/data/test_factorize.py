"""The kernels that encode integers, string columns and lists of items as codes."""

from itertools import chain

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastfca as ff
from fastfca.backend.array_ops import factorize
from fastfca.backend.dispatch import kernels
from fastfca.tables.factorize import factorize_column

pytestmark = pytest.mark.usefixtures("backend")

# Enough values for the kernel to use several threads.
LARGE_VALUES = np.random.default_rng(0).integers(0, 700, 140_000, np.int32)


@given(st.lists(st.integers(-5, 5) | st.integers(-(2**63), 2**63 - 1)))
def test_integer_codes_match_numpy(integers):
    values = np.array(integers, np.int64)
    np.testing.assert_equal(factorize(values), np.unique(values, return_inverse=True))


@pytest.mark.parametrize("thread_count", [1, 3], ids="threads={}".format)
@pytest.mark.parametrize(
    "values", [LARGE_VALUES - 300, LARGE_VALUES.astype(np.int64) << 40], ids=["dense int32", "sparse int64"]
)
def test_integer_codes_match_numpy_for_large_input(values, thread_count):
    with ff.config(threads=thread_count):
        np.testing.assert_equal(factorize(values), np.unique(values, return_inverse=True))


COLUMN_STORAGES = {
    "chunked": lambda column: column[1:],
    "contiguous": lambda column: column.rechunk()[1:],
    "categorical": lambda column: column[1:].cast(pl.Categorical),
}


@pytest.mark.parametrize("slice_column", COLUMN_STORAGES.values(), ids=COLUMN_STORAGES)
@pytest.mark.parametrize("repeat_count", [0, 1, 6000], ids=["empty", "short", "long"])
def test_string_column_is_factorized_in_order_of_appearance(repeat_count, slice_column):
    # An Arrow string view stores up to twelve bytes inline.
    cells = ["b", None, "", "twelve bytes", "b", "thirteen bytes", "thirteen bytez", "é" * 9] * repeat_count
    cells += ["z"] * repeat_count
    chunks = [pl.Series(["sliced off", *cells[:3]]), pl.Series(cells[3:], dtype=pl.String)]
    column = slice_column(pl.concat(chunks, rechunk=False))
    with ff.config(threads=3):
        strings, codes = factorize_column(column)
    assert strings == [cell for cell in dict.fromkeys(cells) if cell is not None]
    # The code of a null is -1.
    values = [*strings, None]
    assert [values[code] for code in codes] == cells


def test_string_masked_as_null_gets_no_code():
    column = pl.Series(["a", "a long hidden text", "b"]).scatter(1, None)
    np.testing.assert_equal(factorize_column(column), (["a", "b"], [0, -1, 1]))


def copy_item(item):
    """Return an equal object, which is a new one unless CPython interns the value."""
    if isinstance(item, int):
        return int(str(item))
    return "".join(item)


def test_equal_items_get_one_code_regardless_of_object_identity():
    rows = [[index % 900 + 300, f"x{index % 7}", index % 3] for index in range(5000)]
    tuple_rows = [tuple(row) for row in rows]
    generator_rows = [(copy_item(item) for item in row) for row in rows]
    items, indptr, codes, is_all_strings = kernels.factorize_lists([*rows, *tuple_rows, *generator_rows])
    assert indptr.tolist() == list(range(0, 45_001, 3))
    assert len(items) == 910
    assert not is_all_strings
    assert [items[code] for code in codes] == list(chain.from_iterable(rows * 3))


string_items = st.text("aé\0", max_size=3) | st.text("ab", min_size=4, max_size=18)


@given(st.lists(st.lists(string_items, max_size=5), max_size=5))
def test_items_are_sorted_if_all_are_strings(rows):
    cells = list(chain.from_iterable(rows))
    copied_rows = [[cell.encode().decode()] for cell in cells]
    items, _, codes, is_all_strings = kernels.factorize_lists([*rows, *copied_rows])
    assert is_all_strings
    assert items == sorted(set(cells))
    assert [items[code] for code in codes] == cells * 2


def test_strings_that_differ_at_any_one_index_are_distinct_items():
    strings = []
    for padding_length in range(20):
        padding = "a" * padding_length
        for index in range(padding_length + 1):
            strings.extend(padding[:index] + character + padding[index:] for character in "ab\0")
    items, *_ = kernels.factorize_lists([strings])
    assert items == sorted(set(strings))


@pytest.mark.parametrize(
    "other_item",
    [np.str_("b"), np.str_("c"), "\ud800", 7, None],
    ids=["repeated numpy string", "new numpy string", "lone surrogate", "integer", "None"],
)
def test_string_has_one_code_before_and_after_an_item_of_another_type(other_item):
    row = ["b", "a", other_item, "a", "c", "b"]
    items, _, codes, is_all_strings = kernels.factorize_lists([row])
    assert not is_all_strings
    assert items == list(dict.fromkeys(row))
    assert [items[code] for code in codes] == row
