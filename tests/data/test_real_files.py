"""The public data sets are read without options."""

import pytest

import fastfca as ff

# The numbers of ratings, users and items, and the scale.
RATING_FILES = {
    "ml-100k/u.data": ((100_000, 943, 1682), (1, 5)),
    "ml-1m/ratings.dat.gz": ((1_000_209, 6040, 3706), (1, 5)),
    "ml-latest-small/ratings.csv": ((100_836, 610, 9724), (0.5, 5)),
    "jester.csv.gz": ((1_810_455, 24_983, 100), (-9.95, 10)),
    "epinions.csv.gz": ((922_267 - 9826, 22_164, 296_277), (1, 5)),
}
# The numbers of baskets and items, and whether the items have utilities.
BASKET_FILES = {
    "groceries.csv": ((9835, 169), False),
    "chess.dat": ((3196, 75), False),
    "mushroom.dat": ((8124, 119), False),
    "retail.dat": ((88_162, 16_470), False),
    "T10I4D100K.dat": ((100_000, 870), False),
    "chess_utility.txt": ((3196, 75), True),
    "foodmart_utility.txt": ((4141, 1559), True),
    "online_retail.csv.gz": ((20_728, 3941), True),
}


@pytest.mark.parametrize("path", RATING_FILES)
def test_public_ratings_have_the_expected_counts_and_scale(data_directory, path):
    expected_counts, expected_scale = RATING_FILES[path]
    ratings = ff.read_ratings(data_directory / "ratings" / path)
    assert (len(ratings), ratings.n_users, ratings.n_items) == expected_counts
    assert ratings.scale == expected_scale


@pytest.mark.parametrize("path", BASKET_FILES)
def test_public_baskets_have_the_expected_counts_and_utilities(data_directory, path):
    expected_counts, has_utility = BASKET_FILES[path]
    baskets = ff.read_baskets(data_directory / "baskets" / path)
    assert (len(baskets), baskets.n_items) == expected_counts
    assert (baskets.utility is not None) == has_utility
