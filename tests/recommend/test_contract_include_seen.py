"""The contract of `include_seen=True`."""

import polars as pl
import pytest

import fastfca as ff


def get_scores(recommendations):
    return dict(recommendations.select("item", "score").rows())


def test_unrated_items_keep_their_scores(fitted_model):
    everything = fitted_model.recommend(n=None, include_seen=True)
    unrated = everything.join(fitted_model.ratings.frame, on=["user", "item"], how="anti", maintain_order="left")
    assert len(unrated) < len(everything)
    assert unrated.drop("rank").equals(fitted_model.recommend(n=None).drop("rank"))


def test_rated_item_has_the_score_that_explain_adds_up_to(fitted_model):
    rated_pairs = fitted_model.ratings.frame.select("user", "item")
    terms = fitted_model.explain(rated_pairs["user"], rated_pairs["item"])
    sums = terms.group_by("user", "item").agg(pl.col("contribution").sum()).filter(pl.col("contribution") > 0)
    actual = fitted_model.recommend(n=None, include_seen=True).join(rated_pairs, on=["user", "item"])
    expected = {(user, item): total for user, item, total in sums.rows()}
    assert {(user, item): score for user, item, score, _ in actual.rows()} == pytest.approx(expected, abs=1e-4)


def test_limit_and_filters_apply_to_rated_items(fitted_model):
    everything = fitted_model.recommend(3, n=None, include_seen=True)["item"].to_list()
    rated_item = next(item for item in fitted_model.ratings.frame.filter(user=3)["item"] if item in everything)
    actual = fitted_model.recommend(3, n=8, exclude=[rated_item], include_seen=True)["item"].to_list()
    assert actual == [item for item in everything if item != rated_item][:8]


@pytest.mark.parametrize("model_class", [ff.RAPS, ff.SlopeOne])
def test_new_users_rated_item_is_scored_from_the_other_ratings(model_class, rows, backend):
    model = model_class().fit(rows)
    history = {item: 1 + (item * 3) % 5 for item in range(15)}
    scores = get_scores(model.recommend_for(history, n=None, include_seen=True))
    for item in history:
        others = {other: rating for other, rating in history.items() if other != item}
        expected = get_scores(model.recommend_for(others, n=None)).get(item, 0)
        assert scores.get(item, 0) == pytest.approx(expected, abs=1e-4)
