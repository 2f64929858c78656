"""The fastest peer of each call in api_calls.py that has one."""

import functools
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benches.api_inputs import XLSX_RULE_COUNT, ApiInputs
from benches.datasets import to_scipy_matrix
from benches.peers import EASE_MIN_RATING, EASE_PENALTY, load_numpy_function

type TimedFunction = Callable[[], Any]

# Trades the reliability of the choice among pyfim's algorithms against the time to prepare it.
_PYFIM_TRIAL_COUNT = 3


class Peer(NamedTuple):
    name: str
    #: Returns the function to time, and is not timed itself.
    prepare: Callable[[ApiInputs], TimedFunction]


def _prepare_pandas_read(inputs: ApiInputs, file_name: str) -> TimedFunction:
    # fastfca's readers factorize the ids, so pandas does too.
    dtypes = dict.fromkeys(("user", "item", "invoice"), "category")
    return lambda: pd.read_csv(inputs.get_path(file_name), dtype=dtypes)


def _prepare_pandas_export(
    inputs: ApiInputs, method_name: str, file_name: str, max_rule_count: int | None = None
) -> TimedFunction:
    polars_frame = inputs.rules.frame[:max_rule_count]
    pandas_frame = pd.DataFrame(polars_frame.to_dict(as_series=False))
    return lambda: getattr(pandas_frame, method_name)(inputs.get_path(file_name))


def _prepare_numpy_function(inputs: ApiInputs, function_name: str, *parameters: float) -> TimedFunction:
    # These functions take integer ratings, which the fastest Slope One requires.
    matrix = to_scipy_matrix(inputs.ratings).ceil()
    return functools.partial(load_numpy_function(function_name), matrix, *parameters)


def _build_surprise_dataset(inputs: ApiInputs) -> Any:
    import surprise

    frame = inputs.pandas_rating_frame[["user", "item", "rating"]]
    return surprise.Dataset.load_from_df(frame, surprise.Reader(rating_scale=(0.5, 5)))


def _build_surprise_trainset(inputs: ApiInputs) -> Any:
    return _build_surprise_dataset(inputs).build_full_trainset()


@functools.cache
def _fit_surprise_slope_one(inputs: ApiInputs) -> Any:
    import surprise

    return surprise.SlopeOne().fit(_build_surprise_trainset(inputs))


def _prepare_surprise_predictions(inputs: ApiInputs, users: Any, items: Any) -> TimedFunction:
    model = _fit_surprise_slope_one(inputs)
    pairs = list(zip(users, items, strict=True))
    return lambda: [model.predict(user, item) for user, item in pairs]


def _prepare_surprise_splits(inputs: ApiInputs, splitter_name: str, split_count: int) -> TimedFunction:
    import surprise.model_selection

    dataset = _build_surprise_dataset(inputs)
    splitter_class = getattr(surprise.model_selection, splitter_name)
    return lambda: list(splitter_class(n_splits=split_count).split(dataset))


def _prepare_transaction_encoder(inputs: ApiInputs) -> TimedFunction:
    from mlxtend.preprocessing import TransactionEncoder

    return lambda: TransactionEncoder().fit_transform(inputs.basket_lists, sparse=True)


def _prepare_fastest_pyfim(basket_lists: list[list[str]], **options: int) -> TimedFunction:
    """Time each of pyfim's algorithms on `basket_lists`, and return the call of the fastest."""
    import fim

    def measure_best_seconds(call: TimedFunction) -> float:
        return min(timeit.repeat(call, number=1, repeat=_PYFIM_TRIAL_COUNT))

    calls = [functools.partial(mine, basket_lists, **options) for mine in (fim.eclat, fim.fpgrowth, fim.apriori)]
    return min(calls, key=measure_best_seconds)


def _prepare_fisher_ranking(inputs: ApiInputs) -> TimedFunction:
    from scipy.stats import hypergeom

    basket_count = len(inputs.baskets)
    rule_counts = inputs.rules._table.compute_measure("count")
    antecedent_counts = np.rint(basket_count * inputs.rules._table.compute_measure("antecedent_support"))
    consequent_counts = np.rint(basket_count * inputs.rules._table.compute_measure("consequent_support"))
    return lambda: np.argsort(hypergeom.sf(rule_counts - 1, basket_count, antecedent_counts, consequent_counts))


PEERS = {
    "read_ratings": Peer("pandas", lambda inputs: _prepare_pandas_read(inputs, "ratings.csv")),
    "read_baskets": Peer("pandas", lambda inputs: _prepare_pandas_read(inputs, "lines.csv")),
    "Ratings from pandas": Peer("Surprise", lambda inputs: functools.partial(_build_surprise_trainset, inputs)),
    "RAPS: fit and recommend": Peer("NumPy/SciPy", lambda inputs: _prepare_numpy_function(inputs, "raps", 4, 5)),
    "SlopeOne: fit and recommend": Peer("NumPy/SciPy", lambda inputs: _prepare_numpy_function(inputs, "slope_one")),
    "WeightedRAPS: fit and recommend": Peer(
        "EASE", lambda inputs: _prepare_numpy_function(inputs, "ease", EASE_MIN_RATING, EASE_PENALTY)
    ),
    "SlopeOne: predict": Peer(
        "Surprise", lambda inputs: _prepare_surprise_predictions(inputs, inputs.pair_users, inputs.pair_items)
    ),
    "SlopeOne: predict, 100 calls": Peer(
        "Surprise", lambda inputs: _prepare_surprise_predictions(inputs, inputs.users, ["item-9"] * len(inputs.users))
    ),
    "split": Peer("Surprise", lambda inputs: _prepare_surprise_splits(inputs, "ShuffleSplit", split_count=1)),
    "folds": Peer("Surprise", lambda inputs: _prepare_surprise_splits(inputs, "KFold", split_count=5)),
    "Baskets from lists": Peer("mlxtend", _prepare_transaction_encoder),
    "mlxtend: TransactionEncoder": Peer("mlxtend", _prepare_transaction_encoder),
    "frequent_itemsets from lists, at a count": Peer(
        "pyfim", lambda inputs: _prepare_fastest_pyfim(inputs.basket_lists, supp=-inputs.min_count)
    ),
    "frequent_itemsets from long lists, pairs only": Peer(
        "pyfim", lambda inputs: _prepare_fastest_pyfim(inputs.long_basket_lists, supp=-2, zmax=2)
    ),
    "Rules: rank by p_value": Peer("SciPy", _prepare_fisher_ranking),
    "export rules, csv": Peer("pandas", lambda inputs: _prepare_pandas_export(inputs, "to_csv", "peer.csv")),
    "export rules, parquet": Peer(
        "pandas", lambda inputs: _prepare_pandas_export(inputs, "to_parquet", "peer.parquet")
    ),
    "export rules, json": Peer("pandas", lambda inputs: _prepare_pandas_export(inputs, "to_json", "peer.json")),
    "export 1,000 rules, xlsx": Peer(
        "pandas", lambda inputs: _prepare_pandas_export(inputs, "to_excel", "peer.xlsx", XLSX_RULE_COUNT)
    ),
}
