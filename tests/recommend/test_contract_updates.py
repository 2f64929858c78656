"""Removing users and items, updating from a raw table, and requests during an update, for every recommender."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import polars as pl
import pytest
from sklearn.base import clone

import fastfca as ff
from tests.recommend.assertions import assert_models_equal
from tests.recommend.purchase_lines import generate_purchase_lines

# Only a test that fails waits this long.
TIMEOUT_SECONDS = 60
PURCHASE_OPTIONS = {"user": "kunde", "item": "ware", "count": "menge", "timestamp": "tag", "exclude": ["w0"]}


@pytest.mark.parametrize(("method_name", "position"), [("remove_users", 0), ("remove_items", 1)])
def test_removal_equals_a_fit_without_them(model, rows, method_name, position):
    all_rows = [*rows, (3, 3, 6), (60, 60, 2), (61, 8, 5)]
    model.fit(all_rows[:-2]).partial_fit(all_rows[-2:])
    getattr(model, method_name)([3, 60])
    assert_models_equal(model, clone(model).fit([row for row in all_rows if row[position] not in (3, 60)]))
    assert model.ratings.scale == (1, 5)


def test_removed_user_is_not_in_the_saved_file(tmp_path):
    lines = [("ann", "tea", 1), ("bob", "tea", 2), ("bob", "jam", 1), ("returner", "tea", 1), ("returner", "tea", -1)]
    model = ff.WeightedRAPS().fit(ff.Ratings(lines, count=2))
    model.remove_users(["returner", "ann"]).save(tmp_path / "model")
    assert not any(user in (tmp_path / "model").read_bytes() for user in (b"returner", b'"ann"'))


def test_failed_removal_leaves_the_model_unchanged(fitted_model):
    expected = fitted_model.recommend()
    with pytest.raises(ff.UnknownIdError, match="unknown user 400"):
        fitted_model.remove_users([3, 400])
    with pytest.raises(ff.InputError, match="without ratings"):
        fitted_model.remove_items(range(30))
    with pytest.warns(ff.Note, match="skipped 1 unknown item"):
        fitted_model.remove_items(400, unknown="ignore")
    assert fitted_model.recommend().equals(expected)


@pytest.mark.parametrize("model_class", [ff.WeightedRAPS, ff.RAPS])
def test_partial_fit_reads_a_raw_frame_as_fit_did_also_after_loading(model_class, tmp_path):
    lines = generate_purchase_lines()
    model = model_class().fit(ff.Ratings(lines[:400], **PURCHASE_OPTIONS))
    model.partial_fit(lines[400:450]).save(tmp_path / "model")
    loaded = ff.load(tmp_path / "model")
    for line in lines[450:].iter_slices(1):
        loaded.partial_fit(line.select(reversed(line.columns)))
    assert_models_equal(loaded, model_class().fit(ff.Ratings(lines, **PURCHASE_OPTIONS)))


def test_partial_fit_reads_tuples_as_fit_did():
    model = ff.RAPS().fit(ff.Ratings([("a", "tea", 100), ("b", "jam", 200)], rating=False, timestamp=2))
    assert model.partial_fit([("a", "jam", 300)]).ratings.frame["timestamp"].to_list() == [300, 100, 200]


def test_partial_fit_warns_of_times_in_another_unit():
    model = ff.RAPS().fit([("a", "tea", 5, 1_700_000_000_000)])
    with pytest.warns(ff.Note, match="up to 1700000100. seem to be in another unit"):
        model.partial_fit([("a", "jam", 5, 1_700_000_100)])


@contextmanager
def pause_hook(monkeypatch, model, hook_name, run):
    """Start `run` in a thread, and keep it inside its first call of the model's hook until the block ends."""
    has_entered = threading.Event()
    may_continue = threading.Event()
    original_hook = getattr(type(model), hook_name)

    def paused_hook(*arguments):
        if not has_entered.is_set():
            has_entered.set()
            assert may_continue.wait(TIMEOUT_SECONDS)
        return original_hook(*arguments)

    monkeypatch.setattr(type(model), hook_name, paused_hook)
    with ThreadPoolExecutor() as executor:
        future = executor.submit(run)
        assert has_entered.wait(TIMEOUT_SECONDS)
        try:
            yield executor, future
        finally:
            may_continue.set()
        future.result()


@pytest.mark.parametrize(
    "update",
    [
        # A new end of the scale makes every model fit again.
        pytest.param(lambda model: model.partial_fit([(3, 99, 0)]), id="partial_fit"),
        pytest.param(lambda model: model.remove_items(0), id="remove_items"),
    ],
)
def test_old_model_answers_during_a_refit(default_backend_model, rows, monkeypatch, update):
    model = default_backend_model.fit(rows)
    old_lists = model.recommend()
    with pause_hook(monkeypatch, model, "_fit_backend_model", lambda: update(model)) as (executor, _):
        assert executor.submit(model.recommend).result(TIMEOUT_SECONDS).equals(old_lists)
    assert_models_equal(model, update(clone(model).fit(rows)))


def test_update_does_not_wait_for_a_long_request(default_backend_model, rows, monkeypatch):
    model = default_backend_model.fit(rows)
    history = {1: 5, 2: 1}
    old_list = model.recommend_for(history)
    new_rows = [(50, 1, 5), (50, 9, 1)]
    with pause_hook(monkeypatch, model, "_transform_ratings", lambda: model.recommend_for(history)) as (pool, request):
        pool.submit(model.partial_fit, new_rows).result(TIMEOUT_SECONDS)
    assert request.result().equals(old_list)
    assert_models_equal(model, clone(model).fit(rows + new_rows))


def test_concurrent_updates_are_all_applied(default_backend_model, rows):
    model = default_backend_model.fit(rows[:300])
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda row: model.partial_fit([row]).recommend(3), rows[300:]))
    assert_models_equal(model, clone(model).fit(rows))


def test_partial_fit_reads_dates_in_the_order_that_the_fit_settled():
    lines = pl.DataFrame({"user": [1, 2], "item": [1, 1], "date": ["25/01/2024", "01/02/2024"]})
    assert ff.RAPS().fit(lines[:1]).partial_fit(lines[1:]).ratings.frame.equals(ff.Ratings(lines).frame)


def test_partial_fit_takes_a_filtered_pandas_frame_with_another_column():
    lines = generate_purchase_lines().to_pandas()
    is_old = lines["tag"] < "2024-03-01"
    model = ff.RAPS().fit(ff.Ratings(lines[is_old].reset_index(drop=True), **PURCHASE_OPTIONS))
    model.partial_fit(lines[~is_old].assign(kasse=3))
    assert model.ratings.frame.equals(ff.Ratings(lines, **PURCHASE_OPTIONS).frame)
    with pytest.raises(ff.InputError):
        model.partial_fit(lines.assign(rating=3))
