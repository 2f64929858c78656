"""Slope One: the paper's worked example, reference figures on MovieLens, and edge cases."""

import math

import pytest

import fastfca as ff
from tests.examples import SCALES, SLOPE_ONE_EXAMPLE, build_ratings, generate_ratings

#: Item t shares raters with p and q, but not with w.
SPARSE_RATINGS = build_ratings(a={"p": 2, "t": 4}, b={"p": 3, "t": 5}, c={"q": 4, "t": 3}, z={"p": 1, "q": 5, "w": 5})
#: The predictions for user v rank the items q, r, s.
THREE_CANDIDATE_RATINGS = build_ratings(u={"p": 3, "q": 5, "r": 4, "s": 2}, v={"p": 3})


def test_paper_example_deviations(backend):
    model = ff.SlopeOne(like=(4, 5)).fit(SLOPE_ONE_EXAMPLE)
    assert model.deviation("m1", "m2") == 0.5
    assert model.deviation("m1", "m3") == 3
    assert model.deviation("m3", "m1") == -3


def test_paper_example_recommendation_is_clipped_to_the_scale(backend):
    model = ff.SlopeOne(like=(4, 5)).fit(SLOPE_ONE_EXAMPLE)
    assert model.recommend("u3").rows() == [("u3", "m1", 5, 1)]


def test_paper_example_prediction_is_unclipped_on_a_wider_scale(backend):
    model = ff.SlopeOne().fit(ff.Ratings(SLOPE_ONE_EXAMPLE, scale=(1, 10)))
    assert model.predict("u3", "m1") == 5.25


def test_movielens_predictions_match_known_values(backend, ml100k):
    table_memory = 0 if backend == "python" else None
    with ff.config(table_memory=table_memory):
        model = ff.SlopeOne().fit(ml100k)
    assert model.predict(196, [50, 1, 100]) == pytest.approx([4.388007, 3.844937, 4.246923], abs=5e-7)


@pytest.mark.parametrize(
    ("path", "basic_rmse", "weighted_rmse"),
    [("ml-100k/u.data", 0.945, 0.939), ("ml-1m/ratings.dat.gz", 0.907, 0.901)],
    ids=["MovieLens 100K", "MovieLens 1M"],
)
def test_five_fold_rmse_matches_published_figures(data_directory, path, basic_rmse, weighted_rmse):
    ratings = ff.read_ratings(data_directory / "ratings" / path)
    models = {"basic": ff.SlopeOne(), "weighted": ff.SlopeOne("weighted")}
    metrics = ff.evaluate(models, ff.folds(ratings))
    assert metrics["rmse"][:2].to_list() == pytest.approx([basic_rmse, weighted_rmse], abs=0.003)


@pytest.mark.parametrize("table_memory", [None, 0], ids=["stored table", "no table"])
def test_like_interval_includes_predictions_equal_to_its_bounds(ml100k, table_memory):
    with ff.config(table_memory=table_memory):
        assert len(ff.SlopeOne(like=(4, 4)).fit(ml100k).recommend(n=None)) == 2775


def test_fractional_ratings_are_not_truncated(backend):
    ratings = ff.Ratings(build_ratings(u={"p": 3, "q": 3.5}, v={"p": 2}), scale=(1, 5))
    assert ff.SlopeOne().fit(ratings).predict("v", "q") == 2.5


def test_zero_and_negative_ratings_are_not_treated_as_missing(backend):
    ratings = ff.Ratings(build_ratings(u={"p": 0, "q": -10, "r": 10}, v={"p": 0}, w={"r": 5}))
    assert ff.SlopeOne().fit(ratings).predict(["v", "w"], ["q", "p"]).tolist() == [-10, -5]


@pytest.mark.parametrize(("scheme", "expected"), [("basic", 7 / 2), ("weighted", 10 / 3)], ids=["basic", "weighted"])
def test_prediction_ignores_items_without_co_raters(backend, scheme, expected):
    model = ff.SlopeOne(scheme).fit(SPARSE_RATINGS)
    assert model.predict("z", "t") == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("scheme", ["basic", "weighted"])
def test_deviation_without_co_raters_is_nan(backend, scheme):
    assert math.isnan(ff.SlopeOne(scheme).fit(SPARSE_RATINGS).deviation("t", "w"))


def test_ranking_uses_the_unclipped_prediction(backend):
    ratings = ff.Ratings(build_ratings(u={"p": 2, "q": 3, "r": 5}, v={"p": 5}), scale=(1, 5))
    recommendations = ff.SlopeOne().fit(ratings).recommend("v")
    assert recommendations.select("item", "score").rows() == [("r", 5), ("q", 5)]


@pytest.mark.parametrize(("duplicates", "expected"), [("last", 3), ("mean", 4)], ids=["last", "mean"])
def test_duplicate_ratings_are_resolved_with_a_warning(backend, duplicates, expected):
    with pytest.warns(ff.Note, match="1 repeated rating"):
        ratings = ff.Ratings([("u", "p", 1), ("u", "p", 3), ("u", "q", 4), ("v", "p", 2)], duplicates=duplicates)
    assert ff.SlopeOne().fit(ratings).predict("v", "q") == expected


def test_excluded_item_is_replaced_by_the_next_in_rank(backend):
    model = ff.SlopeOne().fit(THREE_CANDIDATE_RATINGS)
    assert model.recommend("v", n=2, exclude=["q"])["item"].to_list() == ["r", "s"]


def test_short_list_is_not_padded(backend):
    model = ff.SlopeOne().fit(THREE_CANDIDATE_RATINGS)
    assert model.recommend("v")["item"].to_list() == ["q", "r", "s"]


def test_input_without_ratings_is_rejected():
    with pytest.raises(ff.InputError, match="no rating column"):
        ff.SlopeOne().fit([(1, 2)])


@pytest.mark.parametrize("scheme", ["basic", "weighted", "bipolar"])
def test_tile_skipping_does_not_change_the_top_items(scheme):
    model = ff.SlopeOne(scheme).fit(generate_ratings(2, 300, 900, 40_000))
    full_lists = model.recommend(n=None)
    assert model.recommend(n=3).equals(full_lists.filter(full_lists["rank"] <= 3))


@pytest.mark.parametrize("scale", SCALES)
def test_sums_do_not_overflow_with_many_raters(scale):
    low = min(SCALES[scale])
    high = max(SCALES[scale])
    rows = []
    for user in range(70_000):
        rows += [(user, 0, low), (user, 1, high), (user, 2, high)]
    rows += [(-1, 0, low), (-2, 2, SCALES[scale][1])]
    ratings = ff.Ratings(rows)
    for scheme in ("basic", "weighted"):
        scores = ff.SlopeOne(scheme).fit(ratings).recommend(-1)["score"]
        assert scores.to_list() == pytest.approx([high, high], abs=1e-5 * (high - low))
