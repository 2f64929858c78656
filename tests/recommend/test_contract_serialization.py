"""Copying, pickling and saving, for every recommender."""

import copy
import pickle

import pytest

import fastfca as ff
from tests.recommend.assertions import assert_models_equal


def copy_by_pickling(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("copy_model", [copy.deepcopy, copy_by_pickling], ids=["deepcopy", "pickle"])
def test_copy_is_unaffected_by_updates_to_the_original(fitted_model, copy_model):
    fitted_model.partial_fit([(50, 1, 5)])
    expected = fitted_model.recommend()
    model_copy = copy_model(fitted_model)
    fitted_model.partial_fit([(3, 29, 5), (4, 28, 5)])
    assert model_copy.recommend().equals(expected)


@pytest.mark.parametrize("has_string_ids", [False, True], ids=["integer ids", "string ids and timestamps"])
def test_loaded_model_equals_the_original_before_and_after_an_update(model, rows, has_string_ids, tmp_path):
    if has_string_ids:
        rows = [(f"ü{user}", f"a,\n{item}", rating / 3, user * item % 7) for user, item, rating in rows]
    model.fit(ff.Ratings(rows[:300] + rows[:9], duplicates="mean"))
    model.partial_fit(rows[300:320])
    model.save(tmp_path / "model")

    loaded = ff.load(tmp_path / "model")
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    assert_models_equal(loaded, model)

    new_rating = rows[-1][2]
    changed_rows = [(user, item, new_rating, *timestamp) for user, item, _, *timestamp in rows[:5]]
    new_rows = changed_rows + rows[320:]
    assert_models_equal(loaded.partial_fit(new_rows), model.partial_fit(new_rows))
