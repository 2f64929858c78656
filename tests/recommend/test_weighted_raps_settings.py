"""Weighted RAPS: the parameters that `fit` chooses, and what each one does."""

import numpy as np
import polars as pl
import pytest

import fastfca as ff

USER_COUNT = 260
ITEM_COUNT = 60
HISTORY_LENGTH = 8


def generate_walks():
    """Each user takes consecutive items of a cycle, and the timestamp is the position."""
    users = np.repeat(np.arange(USER_COUNT), HISTORY_LENGTH)
    positions = np.tile(np.arange(HISTORY_LENGTH), USER_COUNT)
    return pl.DataFrame({"user": users, "item": (users + positions) % ITEM_COUNT, "timestamp": positions})


def generate_seasonal_sales(has_season=True):
    """Customers buy on any day. In the last tenth of the days, the items from 50 on sell ten times as well."""
    random = np.random.default_rng(0)
    days = random.integers(0, 300, 4000)
    items = random.integers(0, ITEM_COUNT, len(days))
    if has_season:
        items = np.where((days >= 270) & (random.random(len(days)) < 0.6), 50 + items % 10, items)
    return pl.DataFrame({"user": random.integers(0, 400, len(days)), "item": items, "timestamp": days})


def test_next_item_outranks_the_previous_one():
    model = ff.WeightedRAPS().fit(generate_walks())
    history = pl.DataFrame({"item": [10, 11, 12], "timestamp": [0, 1, 2]})
    assert model.recommend_for(history, n=1)["item"].to_list() == [13]
    assert model.fitted_params["trend_exponent"] == 0


def test_validation_lowers_the_sequence_weight_if_the_last_item_is_unrelated_to_the_next():
    """Users have a cluster of items, in no order, but their second last item is from the next cluster."""
    random = np.random.default_rng(0)
    rows = []
    for user in range(600):
        cluster_items = user % 6 * 10 + random.permutation(10)[:6]
        cluster_items[-2] = (cluster_items[-2] + 10 * random.integers(1, 6)) % ITEM_COUNT
        rows += [(user, int(item), position) for position, item in enumerate(cluster_items)]
    model = ff.WeightedRAPS().fit(pl.DataFrame(rows, ["user", "item", "timestamp"], orient="row"))
    assert model.fitted_params["sequence_weight"] < 1.5


def test_backends_choose_the_same_parameters():
    sales = generate_seasonal_sales()
    with ff.config(backend="python"):
        expected = ff.WeightedRAPS().fit(sales).fitted_params
    assert ff.WeightedRAPS().fit(sales).fitted_params == expected


def test_fitted_params_give_the_same_model():
    sales = generate_seasonal_sales()
    model = ff.WeightedRAPS().fit(sales)
    assert model.get_params()["half_life"] == "auto"
    assert "auto" not in model.fitted_params.values()
    assert ff.WeightedRAPS(**model.fitted_params).fit(sales).recommend().equals(model.recommend())


def test_given_parameter_is_kept():
    fitted_params = ff.WeightedRAPS(half_life=5.0, popularity_discount=0.33).fit(generate_walks()).fitted_params
    assert (fitted_params["half_life"], fitted_params["popularity_discount"]) == (5, 0.33)


def test_half_life_none_ignores_times():
    sales = generate_seasonal_sales()
    expected = ff.WeightedRAPS().fit(sales.drop("timestamp")).recommend()
    assert ff.WeightedRAPS(half_life=None).fit(sales).recommend().equals(expected)


def test_choice_does_not_depend_on_the_order_of_rows_or_on_partial_fit():
    sales = generate_seasonal_sales()
    expected = ff.WeightedRAPS().fit(sales)
    shuffled = sales.sample(fraction=1, shuffle=True, seed=0)
    actual = ff.WeightedRAPS().fit(shuffled[:-50]).partial_fit(shuffled[-50:])
    assert actual.fitted_params == expected.fitted_params
    assert actual.recommend().equals(expected.recommend())


def test_model_without_users_keeps_its_fitted_params(tmp_path):
    model = ff.WeightedRAPS().fit(generate_seasonal_sales())
    model.save(tmp_path / "model", users=False)
    assert ff.load(tmp_path / "model").fitted_params == model.fitted_params


def test_items_in_season_fill_the_lists():
    lists = ff.WeightedRAPS().fit(generate_seasonal_sales()).recommend(n=3)
    assert (lists["item"] >= 50).mean() > 0.9


def test_differences_by_chance_are_hardly_a_trend():
    sales = generate_seasonal_sales(has_season=False).unique(["user", "item"], keep="first", maintain_order=True)
    model = ff.WeightedRAPS().fit(sales)
    without_trend = ff.WeightedRAPS(**model.fitted_params | {"trend_exponent": 0}).fit(sales)
    items = range(ITEM_COUNT)
    np.testing.assert_allclose(model.score_pairs(0, items), without_trend.score_pairs(0, items), rtol=0.2)


def test_most_often_bought_item_is_the_first_repeat():
    sales = generate_seasonal_sales(has_season=False)
    regular_purchases = pl.DataFrame({"user": 0, "item": 7, "timestamp": range(0, 300, 30)})
    model = ff.WeightedRAPS().fit(pl.concat([sales, regular_purchases], how="vertical_relaxed"))
    assert model.recommend(0, n=1, include_seen=True)["item"].to_list() == [7]
    assert model.explain(0, 7)["because"][0] == 7


@pytest.mark.parametrize(
    "params", [{"half_life": "long"}, {"sequence_weight": -1}, {"trend_exponent": None}, {"repeat_weight": "auto"}]
)
def test_invalid_parameter_raises_input_error(params):
    with pytest.raises(ff.InputError, match=next(iter(params))):
        ff.WeightedRAPS(**params)
