"""The fields of errors, which handlers read in place of messages."""

import io
import pickle

import pytest

import fastfca as ff
from fastfca.errors import ArgumentError, MemoryBudgetError


def test_message_joins_location_problem_and_hint():
    error = ff.InputError("no rating", location="a.csv, line 3", hint="Add one")
    assert str(error) == "a.csv, line 3: no rating. Add one"


def test_invalid_argument_names_its_parameter():
    with pytest.raises(ff.InputError) as raised:
        ff.association_rules([["tea", "jam"]], min_confidence=2)
    assert raised.value.parameter == "min_confidence"


def test_invalid_cell_has_its_line_as_location():
    with pytest.raises(ff.InputError) as raised:
        ff.read_ratings(io.StringIO("user,item,rating\n1,1,5\n1,2,good\n2,1,4\n"))
    assert "line 3" in raised.value.location


@pytest.mark.parametrize(
    "error",
    [
        ff.InputError("no rating", location="line 3", parameter="rating", hint="Add one"),
        ff.UnknownIdError("no user 7"),
        ff.LimitError("too large", hint="Raise the count"),
        ArgumentError("n", "must be positive"),
        MemoryBudgetError("too large"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_pickled_error_keeps_its_type_message_and_fields(error):
    restored = pickle.loads(pickle.dumps(error))
    assert type(restored) is type(error)
    assert str(restored) == str(error)
    assert vars(restored) == vars(error)
