"""The recommenders and interval patterns, from ratings that are already loaded."""

from itertools import cycle

import numpy as np

import fastfca as ff
from benches.datasets import get_dataset_path, load_dataset, to_scipy_matrix
from benches.harness import MAX_ROUNDS, MODEL_NAMES, Workload, compare_implementations
from benches.peers import EASE_MIN_RATING, EASE_PENALTY, load_numpy_function
from benches.processes import run_in_subprocess
from benches.results import FASTFCA

DATASET = "MovieLens 1M"


def prepare_fit_and_recommend(model):
    """Return a workload that fits a new model like `model`, with the peak memory of a process that also reads."""
    ratings = load_dataset(DATASET)
    model_class = type(model)
    parameters = model.get_params()

    def compute_metrics(_):
        path = str(get_dataset_path(DATASET))
        script = f"ff.{model!r}.fit(ff.read_ratings({path!r})).recommend()"
        return {"process MB": run_in_subprocess(script).peak_mb}

    return Workload(lambda: model_class(**parameters).fit(ratings).recommend(), compute_metrics)


def prepare_numpy_function(function_name, *parameters):
    matrix = to_scipy_matrix(load_dataset(DATASET))
    recommend = load_numpy_function(function_name)
    return lambda: recommend(matrix, *parameters)


@compare_implementations("RAPS, fit and everyone's top 10, MovieLens 1M", "NumPy/SciPy", goal=3, target_seconds=2)
def test_raps(implementation):
    like = (4, 5)
    if implementation == FASTFCA:
        return prepare_fit_and_recommend(ff.RAPS(like))
    return prepare_numpy_function("raps", *like)


@compare_implementations("Slope One, fit and everyone's top 10, MovieLens 1M", "NumPy/SciPy", goal=3, target_seconds=2)
def test_slope_one(implementation):
    if implementation == FASTFCA:
        return prepare_fit_and_recommend(ff.SlopeOne())
    return prepare_numpy_function("slope_one")


@compare_implementations(
    "Weighted RAPS, fit and everyone's top 10, MovieLens 1M", "EASE in NumPy", goal=3, target_seconds=2
)
def test_weighted_raps(implementation):
    if implementation == FASTFCA:
        return prepare_fit_and_recommend(ff.WeightedRAPS())
    return prepare_numpy_function("ease", EASE_MIN_RATING, EASE_PENALTY)


@compare_implementations("Slope One, fit, MovieLens 1M", "Surprise", goal=100)
def test_slope_one_fit(implementation):
    ratings = load_dataset(DATASET)
    if implementation == FASTFCA:
        return lambda: ff.SlopeOne().fit(ratings)
    import surprise

    surprise_dataset = surprise.Dataset.load_from_df(ratings.frame.to_pandas(), surprise.Reader())
    trainset = surprise_dataset.build_full_trainset()
    return lambda: surprise.SlopeOne().fit(trainset)


@compare_implementations("{}, top 10 for 1,000 users, one call each, MovieLens 1M", cases=MODEL_NAMES)
def test_recommend_for_one_user(implementation, model_name):
    ratings = load_dataset(DATASET)
    model = getattr(ff, model_name)().fit(ratings)
    # Every sixth user spreads the 1,000 over all 6,040.
    users = ratings._users.values[::6][:1000].tolist()
    return lambda: sum(len(model.recommend(user)) for user in users)


@compare_implementations("describe, {} users, MovieLens 1M", "NumPy nanmin, nanmax", goal=3, cases=[100, 6040])
def test_describe(implementation, user_count):
    ratings = load_dataset(DATASET)
    user_indices = np.sort(np.random.default_rng(0).permutation(ratings.n_users)[:user_count])
    if implementation == FASTFCA:
        patterns = ff.IntervalPatterns(ratings)
        users = ratings._users.values[user_indices]
        return lambda: patterns.describe(users)

    dense_ratings = to_scipy_matrix(ratings).toarray()
    dense_ratings[dense_ratings == 0] = np.nan

    def describe_with_numpy():
        # Indexing with all users would make a needless copy.
        selected_rows = dense_ratings if user_count == len(dense_ratings) else dense_ratings[user_indices]
        return np.nanmin(selected_rows, axis=0), np.nanmax(selected_rows, axis=0)

    return describe_with_numpy


def draw_rating_batch(rng, ratings, batch_size):
    """Return random (user, item, rating) tuples of known users and items."""
    users = rng.choice(ratings._users.values, batch_size).tolist()
    items = rng.choice(ratings._items.values, batch_size).tolist()
    values = rng.choice(range(1, 6), batch_size).tolist()
    return list(zip(users, items, values, strict=True))


@compare_implementations(
    "{}, partial_fit of 100 ratings, MovieLens 1M", "fitting again", goal=5, cases=["RAPS", "SlopeOne"]
)
def test_partial_fit(implementation, model_name):
    ratings = load_dataset(DATASET)
    model_class = getattr(ff, model_name)
    if implementation != FASTFCA:
        return lambda: model_class().fit(ratings)

    model = model_class().fit(ratings)
    rng = np.random.default_rng(0)
    # The first call and every round get a new batch.
    batches = cycle([draw_rating_batch(rng, ratings, 100) for _ in range(MAX_ROUNDS + 1)])
    return lambda: model.partial_fit(next(batches))
