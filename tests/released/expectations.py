"""The contents of the files that version 0.1.0 saved. Never regenerate those files."""

import json
from pathlib import Path

import pytest

FIXTURE_DIRECTORY = Path(__file__).parent / "format-1"
EXPECTED_CONTENTS = json.loads((FIXTURE_DIRECTORY / "expected.json").read_text())


def normalize_value(value):
    """Convert tuples to lists, as JSON does."""
    return json.loads(json.dumps(value))


def approximate_floats(expected):
    if isinstance(expected, list):
        return [approximate_floats(value) for value in expected]
    if isinstance(expected, float):
        return pytest.approx(expected, rel=1e-4, abs=0)
    return expected


def get_content(loaded, key, expected):
    match key:
        case "params":
            return {name: loaded.get_params()[name] for name in expected["params"]}
        case "ratings":
            column_count = len(expected["ratings"][0])
            return [row[:column_count] for row in loaded.ratings.frame.rows()]
        case "scale":
            return loaded.ratings.scale
        case "top_3":
            return loaded.recommend(n=3).rows()
        case "top_5_for_profile":
            return loaded.recommend_for(dict(expected["profile"]), n=5).rows()
        case "rows":
            return loaded.frame.select(expected["columns"]).rows()
        case "concepts":
            return loaded.concepts.select("intent", "count").rows()
        case "edges":
            return loaded.edges.rows()
    raise KeyError(key)


def assert_expected_contents(loaded, name):
    expected = EXPECTED_CONTENTS[name]
    # These two keys are arguments for other keys, not contents.
    for key in expected.keys() - {"profile", "columns"}:
        assert normalize_value(get_content(loaded, key, expected)) == approximate_floats(expected[key]), key
