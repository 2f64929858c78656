import pytest


@pytest.fixture(scope="session")
def movielens_baskets(ml100k):
    """The items that each user of MovieLens 100K rated."""
    return ml100k.frame.group_by("user").agg("item")["item"].to_list()
