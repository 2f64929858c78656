"""The default `like` interval is rejected when a few outliers determine it."""

import pytest

import fastfca as ff
from tests.examples import generate_ratings

ROWS = generate_ratings(0, 40, 30, 420)
ROWS_WITH_OUTLIER = [*ROWS, (0, 99, 55)]
PURCHASES = [row[:2] for row in ROWS]

CALLS = {
    "RAPS": lambda rows: ff.RAPS().fit(rows),
    "WeightedRAPS": lambda rows: ff.WeightedRAPS().fit(rows),
    "partial_fit": lambda rows: ff.RAPS().fit(rows[:-1]).partial_fit(rows[-1:]),
    "SlopeOne fallback": lambda rows: ff.SlopeOne().fit(rows).recommend(fallback="popular"),
    "SlopeOne liked items": lambda rows: ff.SlopeOne().fit(rows).recommend_for([1, 2]),
    "training set": lambda rows: ff.RAPS().fit(ff.split(rows).train),
    "evaluate": lambda rows: ff.evaluate(ff.SlopeOne(), ff.split(rows)),
    "sweep": lambda rows: ff.sweep(ff.RAPS(), ff.split(rows)),
    "Context": lambda rows: ff.Context(ff.Ratings(rows)),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("outlier", [55, -999], ids=["high outlier", "low outlier"])
def test_error_names_the_outlier_and_the_options(backend, call, outlier):
    with pytest.raises(ff.InputError, match=f"extreme rating {outlier} .*`like=`.*`scale=`"):
        CALLS[call]([*ROWS, (0, 99, outlier)])


def test_play_counts_are_rejected_as_ratings(data_directory):
    ratings = ff.read_ratings(data_directory / "interactions/lastfm.csv.gz", 0, 1, 2)
    with pytest.raises(ff.InputError, match=r"extreme rating 352698 .*`count=`"):
        ff.WeightedRAPS().fit(ratings)


def test_explicit_like_accepts_an_outlier(backend):
    model = ff.RAPS(like=(4, 55)).fit(ROWS_WITH_OUTLIER)
    assert len(model.recommend()) > 0


def test_explicit_scale_accepts_an_outlier(backend):
    model = ff.RAPS().fit(ff.Ratings(ROWS_WITH_OUTLIER, scale=(1, 55)))
    assert model.ratings.scale == (1, 55)


def test_slope_one_predicts_without_a_like_interval(backend):
    assert 1 <= ff.SlopeOne().fit(ROWS_WITH_OUTLIER).predict(1, 2) <= 55


@pytest.mark.parametrize(
    ("like_count", "dislike_count"), [(1, 99), (199, 1)], ids=["one percent liked", "nearly all liked"]
)
def test_imbalanced_binary_ratings_are_accepted(like_count, dislike_count):
    ratings = [1] * like_count + [0] * dislike_count
    rows = [(user, 0, rating) for user, rating in enumerate(ratings)]
    assert len(ff.RAPS().fit(rows).ratings) == len(rows)


@pytest.mark.parametrize("row_count", [5, len(PURCHASES)], ids=["few rows", "many rows"])
def test_partial_fit_on_purchases_rejects_a_timestamp_in_the_rating_column(backend, row_count):
    model = ff.WeightedRAPS().fit(PURCHASES[:row_count])
    with pytest.raises(ff.InputError, match=r"rating 1700000000.*`timestamp=`"):
        model.partial_fit([(1, 99, 1_700_000_000)])
    assert model.ratings.scale == (1, 1)


def test_saved_model_with_an_outlier_still_loads(monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("fastfca.data.relevance.MIN_FRACTION", 0)
        ff.RAPS().fit(ROWS_WITH_OUTLIER).save(tmp_path / "model")
    assert ff.load(tmp_path / "model").ratings.scale == (1, 55)


def test_scale_of_a_training_set_is_still_inferred_after_loading(tmp_path):
    ff.SlopeOne().fit(ff.split(ROWS_WITH_OUTLIER).train).save(tmp_path / "model")
    with pytest.raises(ff.InputError, match="extreme rating 55"):
        ff.RAPS().fit(ff.load(tmp_path / "model").ratings)
