"""`fastfca.mlxtend` against mlxtend itself."""

import inspect
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from mlxtend import frequent_patterns as upstream
from mlxtend.preprocessing import TransactionEncoder as UpstreamEncoder
from sklearn.base import clone

from fastfca import mlxtend as drop_in
from tests.examples import generate_baskets

pytestmark = pytest.mark.filterwarnings("ignore")

MINER_NAMES = ["apriori", "fpgrowth", "fpmax", "hmine"]
MIN_SUPPORT = 0.0351


def name_items(basket):
    return [f"i{item}" for item in basket]


TRANSACTIONS = [[*name_items(basket), "always"] for basket in generate_baskets(0, 300, 12, 7)]


def encode_one_hot(transactions, sparse=False):
    encoder = drop_in.TransactionEncoder().fit(transactions)
    matrix = encoder.transform(transactions, sparse=sparse)
    if sparse:
        return pd.DataFrame.sparse.from_spmatrix(matrix, columns=encoder.columns_)
    return pd.DataFrame(matrix, columns=encoder.columns_)


def index_rows(frame, key_columns):
    keys = frame[key_columns].itertuples(index=False, name=None)
    values = frame.drop(columns=key_columns).itertuples(index=False, name=None)
    return dict(zip(keys, values, strict=True))


def assert_equal_in_any_row_order(actual, expected, key_columns):
    assert list(actual.columns) == list(expected.columns)
    actual_rows = index_rows(actual, key_columns)
    expected_rows = index_rows(expected, key_columns)
    assert len(actual_rows) > 3
    assert actual_rows == {key: pytest.approx(row, nan_ok=True, abs=1e-9) for key, row in expected_rows.items()}


def list_parameter_defaults(function):
    """Return (name, default) pairs, with a tuple default converted to a list."""
    defaults = []
    for name, parameter in inspect.signature(function).parameters.items():
        default = parameter.default
        if isinstance(default, tuple):
            default = list(default)
        defaults.append((name, default))
    return defaults


@pytest.mark.parametrize("name", [*MINER_NAMES, "association_rules"])
def test_signature_matches_upstream(name):
    assert list_parameter_defaults(getattr(drop_in, name)) == list_parameter_defaults(getattr(upstream, name))


@pytest.mark.parametrize("name", MINER_NAMES)
@pytest.mark.parametrize("options", [{}, {"use_colnames": True, "max_len": 3}], ids=["defaults", "names and max_len"])
@pytest.mark.parametrize(
    "frame",
    [
        pytest.param(encode_one_hot([*TRANSACTIONS, [], []]), id="bool"),
        pytest.param(encode_one_hot(TRANSACTIONS).astype(int), id="int"),
        pytest.param(encode_one_hot(TRANSACTIONS, sparse=True), id="sparse"),
    ],
)
def test_itemsets_match_upstream(name, options, frame):
    actual = getattr(drop_in, name)(frame, MIN_SUPPORT, **options)
    expected = getattr(upstream, name)(frame, MIN_SUPPORT, **options)
    assert_equal_in_any_row_order(actual, expected, ["itemsets"])
    if name == "apriori":
        # Only `apriori` also reproduces the row order.
        assert actual.equals(expected)


@pytest.mark.parametrize(
    ("mine", "options"),
    [
        pytest.param(upstream.apriori, {}, id="defaults"),
        pytest.param(upstream.apriori, {"min_threshold": 0.5}, id="confidence"),
        pytest.param(upstream.apriori, {"metric": "lift", "min_threshold": 1}, id="lift"),
        pytest.param(upstream.apriori, {"metric": "support", "min_threshold": 0.1}, id="support"),
        pytest.param(upstream.apriori, {"metric": "conviction", "min_threshold": 1.21}, id="conviction"),
        pytest.param(
            upstream.apriori, {"min_threshold": 0.3, "return_metrics": ["lift", "support"]}, id="return_metrics"
        ),
        pytest.param(upstream.fpmax, {"support_only": True, "min_threshold": 0.05}, id="support_only"),
    ],
)
def test_rules_match_upstream(mine, options):
    itemsets = mine(encode_one_hot(TRANSACTIONS), 0.04, use_colnames=True)
    actual = drop_in.association_rules(itemsets, len(TRANSACTIONS), **options)
    expected = upstream.association_rules(itemsets, len(TRANSACTIONS), **options)
    assert_equal_in_any_row_order(actual, expected, ["antecedents", "consequents"])


@pytest.fixture
def encoder():
    return drop_in.TransactionEncoder().fit(TRANSACTIONS)


@pytest.fixture
def upstream_encoder():
    return UpstreamEncoder().fit(TRANSACTIONS)


def test_encoder_columns_match_upstream(encoder, upstream_encoder):
    assert encoder.columns_ == upstream_encoder.columns_
    assert encoder.columns_mapping_ == upstream_encoder.columns_mapping_


def test_encoder_dense_output_matches_upstream(encoder, upstream_encoder):
    assert np.array_equal(encoder.fit_transform(TRANSACTIONS), upstream_encoder.transform(TRANSACTIONS))


def test_encoder_sparse_output_matches_upstream(encoder, upstream_encoder):
    actual = encoder.transform(TRANSACTIONS, sparse=True)
    expected = upstream_encoder.transform(TRANSACTIONS, sparse=True)
    assert (actual != expected).nnz == 0


def test_encoder_pandas_output_matches_upstream(encoder, upstream_encoder):
    actual = encoder.set_output(transform="pandas").transform(TRANSACTIONS)
    expected = upstream_encoder.set_output(transform="pandas").transform(TRANSACTIONS)
    assert actual.equals(expected)


def test_encoder_inverse_transform_matches_upstream(encoder, upstream_encoder):
    actual = encoder.inverse_transform(encoder.transform(TRANSACTIONS))
    expected = upstream_encoder.inverse_transform(upstream_encoder.transform(TRANSACTIONS))
    assert actual == expected


@pytest.mark.parametrize(
    "transactions",
    [["AB", "BCB", ""], [(2, 1, 2), {3}, np.array([1, 3])], [[], []]],
    ids=["strings", "tuple, set and array", "empty lists"],
)
def test_encoder_accepts_any_collection_as_a_transaction(transactions):
    encoder = drop_in.TransactionEncoder()
    expected = UpstreamEncoder().fit_transform(transactions)
    assert np.array_equal(encoder.fit_transform(transactions), expected)
    assert np.array_equal(encoder.transform(transactions, sparse=True).toarray(), expected)


def test_encoder_consumes_each_lazy_transaction_before_the_next():
    transactions = (group for _, group in groupby("aabbc"))
    assert drop_in.TransactionEncoder().fit(transactions).columns_ == ["a", "b", "c"]


@pytest.fixture(params=[drop_in, upstream], ids=["fastfca", "mlxtend"])
def implementation(request):
    return request.param


@pytest.fixture
def one_hot():
    """A frame in which no item reaches a support of 0.99."""
    return encode_one_hot(TRANSACTIONS).drop(columns="always")


def test_empty_itemset_table_keeps_its_columns(implementation, one_hot):
    assert list(implementation.fpgrowth(one_hot, 0.99).columns) == ["support", "itemsets"]


def test_empty_rule_table_keeps_its_columns(implementation, one_hot):
    itemsets = implementation.apriori(one_hot, 0.1)
    rules = implementation.association_rules(itemsets, metric="lift", min_threshold=99)
    assert rules.shape == (0, 14)
    assert set(rules.dtypes) == {np.dtype(object)}


def test_zero_min_support_raises_value_error(implementation, one_hot):
    with pytest.raises(ValueError, match=r"must be a positive number within the interval `\(0, 1\]`. Got 0"):
        implementation.apriori(one_hot, 0)


def test_non_binary_frame_raises_value_error(implementation, one_hot):
    with pytest.raises(ValueError, match=r"are True, False, 0, 1\. Found value 2"):
        implementation.fpgrowth(one_hot * 2)


def test_rules_from_an_empty_itemset_table_raise_value_error(implementation, one_hot):
    itemsets = implementation.apriori(one_hot, 0.99)
    with pytest.raises(ValueError):
        implementation.association_rules(itemsets)


def test_rules_from_maximal_itemsets_raise_key_error(implementation, one_hot):
    itemsets = implementation.fpmax(one_hot, 0.1)
    with pytest.raises(KeyError, match="support_only"):
        implementation.association_rules(itemsets)


@pytest.fixture
def incomplete_frame():
    frame = encode_one_hot(TRANSACTIONS[:60]).drop(columns="always").astype(float)
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.08)


@pytest.mark.parametrize("name", ["fpgrowth", "fpmax"])
def test_itemsets_with_missing_cells_match_upstream(backend, name, incomplete_frame):
    actual = getattr(drop_in, name)(incomplete_frame, 0.101, null_values=True)
    expected = getattr(upstream, name)(incomplete_frame, 0.101, null_values=True)
    assert_equal_in_any_row_order(actual, expected, ["itemsets"])


def test_nullable_boolean_frame_gives_the_itemsets_of_a_float_frame(incomplete_frame):
    actual = drop_in.fpgrowth(incomplete_frame.astype("boolean"), 0.1, null_values=True)
    assert actual.equals(drop_in.fpgrowth(incomplete_frame, 0.1, null_values=True))


@pytest.mark.parametrize("use_colnames", [True, False], ids=["names", "positions"])
def test_rules_with_missing_cells_match_upstream(incomplete_frame, use_colnames):
    itemsets = drop_in.fpgrowth(incomplete_frame, 0.15, null_values=True, use_colnames=use_colnames)
    arguments = itemsets, len(incomplete_frame), incomplete_frame
    actual = drop_in.association_rules(*arguments, null_values=True, min_threshold=0.401)
    expected = upstream.association_rules(*arguments, null_values=True, min_threshold=0.401)
    assert_equal_in_any_row_order(actual, expected, ["antecedents", "consequents"])
    assert actual["representativity"].min() < 0.9


def test_missing_cell_without_null_values_is_rejected(implementation, incomplete_frame):
    with pytest.raises(ValueError, match="NaN values are not permitted"):
        implementation.fpgrowth(incomplete_frame)


@pytest.mark.parametrize("missing_name", ["df_orig", "num_itemsets"])
def test_null_values_need_the_frame_and_its_length(implementation, incomplete_frame, missing_name):
    itemsets = drop_in.fpgrowth(incomplete_frame, 0.2, null_values=True)
    options = {"df_orig": incomplete_frame, "num_itemsets": len(incomplete_frame)}
    del options[missing_name]
    with pytest.raises(TypeError, match=f"{missing_name} must be provided"):
        implementation.association_rules(itemsets, null_values=True, **options)


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_cloned_encoder_keeps_its_output_kind_and_the_index(kind):
    transactions = pd.Series([["p", "q"], ["q"]], index=["first", "second"])
    actual = clone(drop_in.TransactionEncoder().set_output(transform=kind)).fit_transform(transactions)
    assert actual.equals(UpstreamEncoder().set_output(transform=kind).fit_transform(transactions))
