"""`evaluate` and `sweep`."""

import math
from functools import partial

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from tests.examples import build_ratings, generate_ratings

ROWS = generate_ratings(0, 40, 30, 420)
#: For each lower bound: (type 1 precision, type 2 precision, recall) of RAPS, Slope One and the "everything" baseline.
PAPER_PROTOCOL_METRICS = {
    5: [(0.1614, 0.5391, 0.5394), (0.0142, 0.9823, 0.3277), (0.1717, 0.1717, 1)],
    4: [(0.4702, 0.6617, 0.5345), (0.4643, 0.8686, 0.2814), (0.5084, 0.5084, 1)],
    3: [(0.7381, 0.7913, 0.7448), (0.7953, 0.8485, 0.7693), (0.7659, 0.7659, 1)],
}
#: The DCG of a single hit at rank 2, divided by the ideal DCG of two hits.
SECOND_RANK_NDCG = (1 / math.log2(3)) / (1 + 1 / math.log2(3))


def test_paper_protocol_on_movielens_matches_known_values(ml100k):
    split = ff.split(ml100k, test_users=range(5, 944, 5))
    assert split.test.n_users == 188
    assert len(split.test) == 3876
    sweep = ff.sweep({"raps": ff.RAPS(), "slope one": ff.SlopeOne()}, split, lower=PAPER_PROTOCOL_METRICS)
    sweep = sweep.filter(pl.col("model") != "popular")
    for lower, expected_rows in PAPER_PROTOCOL_METRICS.items():
        rows = sweep.filter(lower=lower).select("precision_type1", "precision_type2", "recall").rows()
        assert rows == [pytest.approx(row, abs=5e-5) for row in expected_rows]


@pytest.fixture
def small_example_metrics(backend):
    """The metrics of a split on which RAPS recommends q and then r to users x and z, and nothing to y."""
    train = build_ratings(a={"p": 5, "q": 5, "r": 4, "s": 1}, b={"p": 5, "q": 4}, x={"p": 5}, y={"p": 1}, z={"p": 4})
    test = build_ratings(x={"q": 1, "r": 5, "s": 5, "new": 4}, y={"q": 5}, z={"s": 2})
    return ff.evaluate({"raps": ff.RAPS()}, ff.Split(train, test), like=(4, 5), n=2)


def test_baselines_follow_the_models(small_example_metrics):
    assert small_example_metrics["model"].to_list() == ["raps", "popular", "everything"]


def test_model_metrics_match_their_definitions(small_example_metrics):
    expected = {
        "precision_type1": 1 / 6,
        "precision_type2": 2.5 / 3,
        "recall": (1 / 3 + 0 + 1) / 3,
        "precision_at_n": 1 / 4,
        "recall_at_n": 1 / 6,
        "ndcg_at_n": SECOND_RANK_NDCG / 2,
        "coverage": 2 / 4,
        "mae": None,
        "rmse": None,
    }
    assert small_example_metrics.columns[1:10] == list(expected)
    assert small_example_metrics.select(list(expected)).row(0, named=True) == pytest.approx(expected)


def test_popular_baseline_ndcg_matches_its_definition(small_example_metrics):
    ndcg = small_example_metrics.filter(model="popular")["ndcg_at_n"].item()
    assert ndcg == pytest.approx((SECOND_RANK_NDCG + 1) / 2)


def test_everything_baseline_metrics_match_their_definitions(small_example_metrics):
    expected = {
        "precision_type1": 1.75 / 3,
        "precision_type2": 1.75 / 3,
        "recall": 1,
        "precision_at_n": (2 / 3 + 1 / 3) / 2,
    }
    baseline_metrics = small_example_metrics.filter(model="everything")
    assert baseline_metrics.select(list(expected)).row(0, named=True) == pytest.approx(expected)


def test_backends_give_the_same_metrics():
    models = {"raps": ff.RAPS(), "slope one": ff.SlopeOne()}
    split = ff.split(ROWS)
    timing_columns = ["fit_seconds", "recommend_seconds"]
    with ff.config(backend="python"):
        expected = ff.evaluate(models, split, n="hidden").drop(timing_columns)
    actual = ff.evaluate(models, split, n="hidden").drop(timing_columns)
    assert actual.rows() == [pytest.approx(row) for row in expected.rows()]


def test_evaluate_leaves_its_models_unfitted(backend):
    model = ff.RAPS()
    ff.evaluate({"raps": model}, ff.split(ROWS), n="hidden")
    with pytest.raises(ff.InputError, match="not fitted"):
        model.recommend()


def test_like_argument_applies_only_to_models_without_a_like_interval(backend):
    models = {"wide": ff.RAPS((1, 5)), "medium": ff.RAPS((3, 5)), "narrow": ff.RAPS((5, 5)), "unset": ff.RAPS()}
    metrics = ff.evaluate(models, ff.split(ROWS), like=(3, 5))
    recalls = dict(metrics.select("model", "recall").rows())
    assert recalls["wide"] > recalls["medium"] > recalls["narrow"]
    assert recalls["unset"] == recalls["medium"]


def test_model_with_the_name_of_a_baseline_is_rejected():
    with pytest.raises(ff.InputError, match="baseline"):
        ff.evaluate({"popular": ff.RAPS()}, ff.split(ROWS))


def test_ratings_instead_of_a_split_are_rejected():
    with pytest.raises(ff.InputError, match="split="):
        ff.evaluate(ff.RAPS(), ROWS)


def test_sweep_rounds_floating_point_error_in_lower_bounds():
    split = ff.split(ROWS)
    sweep = ff.sweep(ff.RAPS(), split, lower=[4.000000000000001])
    expected = ff.evaluate(ff.RAPS(), split, like=(4, 5))
    assert sweep["recall"].equals(expected["recall"])


def test_sweep_of_short_jobs_shows_one_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr("fastfca.backend.progress.DELAY_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    split = ff.split(ROWS)
    with ff.config(progress=True):
        ff.sweep(ff.RAPS(), split, lower=[3, 4])
    output = capsys.readouterr().err
    assert all(text in output for text in ("Evaluating", "25%", "50%", "75%"))
    assert "Fitting" not in output


def build_split_with_a_test_rating_of_3():
    train = build_ratings(a={"p": 5, "q": 5}, b={"p": 5})
    test = build_ratings(b={"q": 3})
    return ff.Split(train, test)


@pytest.mark.parametrize("evaluate", [ff.evaluate, partial(ff.sweep, lower=[4.5, 5])], ids=["evaluate", "sweep"])
def test_split_without_a_relevant_test_rating_is_rejected(backend, evaluate):
    with pytest.raises(ff.InputError, match=r"no hidden rating is from 4\.5 to 5"):
        evaluate(ff.RAPS(), build_split_with_a_test_rating_of_3())


def test_sweep_gives_null_recall_at_a_lower_bound_without_relevant_ratings():
    sweep = ff.sweep(ff.RAPS(), build_split_with_a_test_rating_of_3(), lower=[3, 5])
    assert sweep.filter(model="RAPS")["recall"].to_list() == [1, None]


def test_per_user_values_average_to_the_summary():
    split = ff.split(ROWS)
    per_user = ff.evaluate(ff.RAPS(), split, per_user=True)
    metric_names = ["precision_at_n", "recall_at_n", "ndcg_at_n"]
    assert per_user.columns == ["model", "user", *metric_names, "split"]
    assert set(per_user["user"]) == set(split.test.frame.filter(pl.col("rating") >= 4)["user"])
    means = per_user.group_by("model", maintain_order=True).agg(pl.col(metric_names).mean(), user_count=pl.len())
    expected = ff.evaluate(ff.RAPS(), split).select(means.columns)
    assert means.rows() == [pytest.approx(row) for row in expected.rows()]


def test_per_user_values_of_several_splits_have_a_fold_column():
    per_user = ff.evaluate(ff.RAPS(), ff.folds(ROWS, k=3), per_user=True)
    assert set(per_user.select("fold", "split").rows()) == {(fold, "3 random folds") for fold in range(3)}


def test_interval_agrees_with_a_plain_bootstrap():
    split = ff.split(generate_ratings(0, 300, 30, 3000))
    values = ff.evaluate(ff.RAPS(), split, per_user=True).filter(model="popular")["ndcg_at_n"].to_numpy()
    resampled_means = np.random.default_rng(1).choice(values, (4000, len(values))).mean(axis=1)
    low, high = np.quantile(resampled_means, [0.025, 0.975])
    interval = ff.evaluate(ff.RAPS(), split).filter(model="popular").select("ndcg_low", "ndcg_high").row(0)
    assert interval == pytest.approx((low, high), abs=0.06 * (high - low))


def test_repeating_a_split_does_not_narrow_the_interval():
    split = ff.split(ROWS)
    once, twice = (ff.evaluate(ff.RAPS(), splits).select("ndcg_low", "ndcg_high") for splits in (split, [split] * 2))
    assert twice.row(0) == pytest.approx(once.row(0))
