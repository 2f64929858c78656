"""`save(path, users=False)`, for every recommender."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fastfca as ff
from fastfca.archive import parse_archive, save_archive
from fastfca.recommend import like_statistics
from tests.recommend.purchase_lines import generate_purchase_lines

HISTORY = {0: 5, 1: 4, 2: 1, 9: 5, 12: 2}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "serving.model"


@pytest.fixture
def served_model(fitted_model, path):
    # The new item sorts before the others, and is added in place where the model can do that.
    fitted_model.partial_fit([(3, -1, 5), (4, -1, 4)]).save(path, users=False)
    return ff.load(path)


def test_lists_and_similar_items_equal_those_of_the_full_model(fitted_model, served_model):
    assert served_model.get_params() == fitted_model.get_params()
    for options in ({"n": None}, {"n": None, "fallback": "popular"}, {"include_seen": True}):
        assert_frame_equal(
            served_model.recommend_for(HISTORY, **options), fitted_model.recommend_for(HISTORY, **options)
        )
    assert_frame_equal(served_model.find_similar_items(), fitted_model.find_similar_items())


def test_explanation_equals_that_of_the_full_model_but_for_the_ranges(fitted_model, served_model):
    items = fitted_model.recommend_for(HISTORY, n=None)["item"]
    expected = fitted_model.explain_for(HISTORY, items).with_columns(pl.col("low", "high") * None)
    assert_frame_equal(served_model.explain_for(HISTORY, items), expected, check_row_order=False)


def test_share_among_few_users_is_not_stored(served_model):
    explanation = served_model.explain_for(HISTORY, range(30), min_support=1)
    assert explanation["support"].min() < 5
    assert (explanation["liker_count"].drop_nulls() >= 5).all()


def test_large_catalogue_keeps_the_counts_of_the_most_similar_items(rows, path, monkeypatch):
    monkeypatch.setattr(like_statistics, "_MAX_PAIR_COUNT", 0)
    monkeypatch.setattr(like_statistics, "_MIN_NEIGHBOR_COUNT", 3)
    model = ff.WeightedRAPS().fit(rows)
    model.save(path, users=False)
    expected = model.find_similar_items(n=5).with_columns(support=pl.when(pl.col("rank") <= 3).then("support"))
    assert_frame_equal(ff.load(path).find_similar_items(n=5), expected)


@pytest.mark.parametrize("model_class", [ff.WeightedRAPS, ff.RAPS])
def test_purchase_lines_get_the_list_and_reasons_of_the_full_model(model_class, path):
    lines = generate_purchase_lines()
    model = model_class().fit(ff.Ratings(lines, user="kunde", item="ware", count="menge", timestamp="tag"))
    model.save(path, users=False)
    history = lines.filter(kunde=1)
    expected = model.recommend_for(history, include_seen=True)
    assert_frame_equal(ff.load(path).recommend_for(history, include_seen=True), expected)
    actual_reasons = ff.format_reasons(ff.load(path).explain_for(history, expected["item"]))
    assert actual_reasons["reason"].str.contains("chose this too").any()


@pytest.mark.parametrize("make_id", ["customer-{}".format, lambda user: 0x5EC2E7_0000 + user], ids=["text", "integer"])
def test_file_holds_no_user_id_and_nothing_for_each_user(default_backend_model, rows, path, make_id):
    default_backend_model.fit([(make_id(user), item, rating) for user, item, rating in rows]).save(path, users=False)
    content = path.read_bytes()
    for user in map(make_id, range(40)):
        assert str(user).encode() not in content
        assert isinstance(user, str) or user.to_bytes(8, "little") not in content
    with np.load(path) as members:
        assert json.loads(members["fastfca"].tobytes())["version"] == 2
        assert not {len(members[name]) for name in members} & {40, 41, len(rows)}


@pytest.mark.parametrize(("step", "dtype"), [(1, np.int16), (0.5, np.float32), (0.1, np.float64)])
def test_slope_one_keeps_its_sums_in_the_narrowest_exact_type(backend, rows, path, step, dtype):
    model = ff.SlopeOne("weighted").fit([(user, item, step * rating) for user, item, rating in rows])
    model.save(path, users=False)
    with np.load(path) as members:
        assert members["sums"].dtype == dtype
    history = {item: step * rating for item, rating in HISTORY.items()}
    assert_frame_equal(ff.load(path).recommend_for(history), model.recommend_for(history))


@pytest.mark.parametrize(("cell", "message"), [((0, -1), "a count in"), ((9, 2), "a sum in")])
def test_impossible_slope_one_sums_are_rejected(rows, path, cell, message):
    ff.SlopeOne().fit(rows).save(path, users=False)
    archive = parse_archive(path.read_bytes(), "")
    archive.arrays["sums"] = np.concatenate([archive.arrays["sums"][:-2], np.array(cell, np.int16)])
    save_archive(archive, path)
    with pytest.raises(ff.InputError, match=f"damaged: {message}"):
        ff.load(path)


def test_arrays_are_read_without_a_copy(rows, path):
    ff.WeightedRAPS().fit(rows).save(path, users=False)
    content = path.read_bytes()
    for array in parse_archive(content, "").arrays.values():
        assert np.shares_memory(array, np.frombuffer(content, np.uint8))


def test_loading_does_not_fit(served_model, path, monkeypatch):
    for hook_name in ("_fit_backend_model", "_compute_statistics"):
        monkeypatch.setattr(type(served_model), hook_name, None)
    assert not ff.load(path).recommend_for(HISTORY).is_empty()


def test_model_without_users_can_be_saved_again_and_pickled(served_model, path):
    served_model.save(path)
    for copy in (ff.load(path), pickle.loads(pickle.dumps(served_model))):
        assert copy.find_similar_items().equals(served_model.find_similar_items())


def test_calls_that_need_users_are_rejected(served_model):
    for call in (
        served_model.recommend,
        lambda: served_model.partial_fit([(1, 1, 5)]),
        lambda: served_model.remove_items(1),
        lambda: served_model.score_pairs(1, 1),
    ):
        with pytest.raises(ff.InputError, match="saved without users"):
            call()


def test_table_beyond_the_memory_budget_raises_limit_error(path):
    items = np.arange(20_000)
    model = ff.RAPS().fit({"user": items // 2, "item": items})
    with ff.config(memory=50_000_000), pytest.raises(ff.LimitError, match="WeightedRAPS"):
        model.save(path, users=False)
