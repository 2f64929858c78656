"""`split`, `folds` and `Split`."""

import pytest

import fastfca as ff
from tests.evaluation.pairs import collect_pairs
from tests.examples import generate_ratings

ROWS = generate_ratings(0, 40, 30, 420)
ALL_PAIRS = [(user, item) for user, item, _ in ROWS]
TIMESTAMPS = {"a": 9, "b": 9, "c": 1, "d": 2, "e": 3, "f": 4, "g": 5, "h": 6, "i": 9, "j": 0}
TIMED_ROWS = [("u", item, 3, timestamp) for item, timestamp in TIMESTAMPS.items()]

parametrize_random_strategy = pytest.mark.parametrize("by", ["random", "items"])


def test_temporal_split_hides_the_latest_ratings_and_breaks_ties_by_item():
    split = ff.split([*TIMED_ROWS, ("v", "a", 5, 0)])
    assert collect_pairs(split.test) == {("u", "b"), ("u", "i")}


def test_hidden_sets_the_fraction_of_test_ratings():
    assert len(ff.split(TIMED_ROWS, hidden=0.3).train) == 7


def test_each_user_keeps_one_training_rating():
    assert len(ff.split(TIMED_ROWS, hidden=0.99).train) == 1


@pytest.mark.parametrize("hidden", [1, 1.0, 5])
def test_count_given_as_hidden_is_rejected_with_a_hint_to_last(hidden):
    with pytest.raises(ff.InputError, match=f"`last={hidden:g}`"):
        ff.split(TIMED_ROWS, hidden=hidden)


@pytest.mark.parametrize(("last", "expected_items"), [(1, "abi"), (3, "abi"), (4, "abhi")])
def test_last_hides_every_rating_at_the_time_of_the_last(last, expected_items):
    assert collect_pairs(ff.split(TIMED_ROWS, last=last).test) == {("u", item) for item in expected_items}


def test_last_does_not_test_a_user_with_a_single_order():
    split = ff.split([*TIMED_ROWS, ("v", "a", 5, 0), ("v", "b", 5, 0)], last=1)
    assert split.test.n_users == 1
    assert {("v", "a"), ("v", "b")} <= collect_pairs(split.train)


def test_last_with_random_order_hides_that_many_ratings_of_each_user():
    hidden_counts = ff.split(ROWS, last=2, by="random").test.frame["user"].value_counts()["count"]
    assert hidden_counts.to_list() == [2] * 40


@parametrize_random_strategy
def test_train_and_test_cover_every_rating(by):
    split = ff.split(ROWS, test_users=0.5, by=by, seed=1)
    assert collect_pairs(split.train) | collect_pairs(split.test) == set(ALL_PAIRS)


@parametrize_random_strategy
def test_test_users_are_a_fraction_of_the_training_users(by):
    split = ff.split(ROWS, test_users=0.5, by=by, seed=1)
    assert split.train.n_users == 40
    assert 15 <= split.test.n_users <= 20


def test_only_a_split_by_items_restricts_the_test_items():
    assert ff.split(ROWS, test_users=0.5, by="items", seed=1).test.n_items <= 6
    assert ff.split(ROWS, test_users=0.5, by="random", seed=1).test.n_items > 6


@parametrize_random_strategy
def test_seed_determines_the_split(by):
    test_pairs = collect_pairs(ff.split(ROWS, 0.5, by=by, seed=1).test)
    assert collect_pairs(ff.split(ROWS, 0.5, by=by, seed=1).test) == test_pairs
    assert collect_pairs(ff.split(ROWS, 0.5, by=by).test) != test_pairs


def test_folds_hide_every_rating_once():
    test_pairs = []
    for fold in ff.folds(ROWS, k=3):
        test_pairs.extend(collect_pairs(fold.test))
    assert sorted(test_pairs) == sorted(ALL_PAIRS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        pytest.param({"by": "time"}, "needs timestamps", id="by time without timestamps"),
        pytest.param({"at": 5}, "needs timestamps", id="cut without timestamps"),
        pytest.param({"last": 1}, "needs timestamps", id="last without timestamps"),
        pytest.param({"at": 5, "last": 1}, "`last=` does not apply", id="cut and last"),
        pytest.param({"last": 1, "hidden": 0.5}, "`hidden=` does not apply", id="last and hidden"),
        pytest.param({"until": 5}, "`until=` does not apply", id="until without a cut"),
        pytest.param({"include_seen": True}, "`include_seen=` does not apply", id="repeats without a cut"),
        pytest.param({"hidden": 0}, "hides nothing", id="zero hidden fraction"),
        pytest.param({"test_users": 20}, "from 0 to 1", id="user fraction above one"),
    ],
)
def test_split_rejects_invalid_options(options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.split(ROWS, **options)


def test_overlapping_train_and_test_sets_are_rejected():
    with pytest.raises(ff.InputError, match="3 ratings of the training set"):
        ff.Split(ROWS, ROWS[:3])
