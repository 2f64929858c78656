"""Files that version 0.1.0 saved open with their contents intact."""

import pytest

import fastfca as ff
from tests.released.expectations import EXPECTED_CONTENTS, FIXTURE_DIRECTORY, assert_expected_contents


@pytest.mark.parametrize("name", EXPECTED_CONTENTS)
def test_released_file_loads_with_expected_contents(name):
    assert_expected_contents(ff.load(FIXTURE_DIRECTORY / name), name)


def test_every_released_file_has_expected_contents():
    names = {path.name.removesuffix(".pickle") for path in FIXTURE_DIRECTORY.iterdir()}
    assert names == {*EXPECTED_CONTENTS, "expected.json"}
