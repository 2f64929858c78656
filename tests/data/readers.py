"""The three readers, and their results in a form that can be compared."""

from pathlib import Path

import fastfca as ff
from tests.examples import list_basket_items

CASES = Path(__file__).parent / "cases"
READERS = {"baskets": ff.read_baskets, "ratings": ff.read_ratings, "context": ff.read_context}


def list_contents(result):
    if isinstance(result, ff.Ratings):
        return result.frame.rows()
    if isinstance(result, ff.Baskets):
        return list_basket_items(result), result.utility, result.labels
    return result.attributes, [(name, result.intent([name])) for name in result.objects]
