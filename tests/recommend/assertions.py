import pytest
from polars.testing import assert_frame_equal


def assert_models_equal(actual, expected):
    """Assert that two fitted models have the same ratings, scale and recommendations."""
    assert_frame_equal(actual.ratings.frame, expected.ratings.frame)
    assert actual.ratings.scale == pytest.approx(expected.ratings.scale)
    assert_frame_equal(actual.recommend(n=None), expected.recommend(n=None))
