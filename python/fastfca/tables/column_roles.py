"""The roles that a column can have, and the usual header names of each."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

# A unit in brackets, or a type after a colon, as in RecBole's "user_id:token".
_ANNOTATION = re.compile(r"\(.*?\)|\[.*?\]|:[a-z_]+$")
_ID_SUFFIXES = ("", "id", "ids", "idx", "no", "nr", "num", "number", "code", "key")

#: The label of a row or column of totals.
TOTALS_LABEL = re.compile(r"((grand|sub) ?)?(totals?|sum|average|mean)( ?:)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def normalize_header(name: str) -> str:
    """Return a name without case, spacing, punctuation or annotation."""
    text = _ANNOTATION.sub("", unicodedata.normalize("NFKC", name))
    return "".join(filter(str.isalnum, text.casefold()))


@dataclass(frozen=True, eq=False)
class ColumnRole:
    """What a column is for. `option` is the keyword with which a user names it."""

    option: str
    #: Groups of space-separated words. A column in an earlier group wins.
    word_groups: Sequence[str]
    is_id: bool = False

    def matches(self, name: object) -> bool:
        return normalize_header(str(name)) in self._scores

    def find_best_names(self, names: Iterable[object]) -> list[int]:
        """Return the positions of the names that suit this role best. A name that is None is skipped."""
        scores = [self.score_name(name) for name in names]
        best_score = min((score for score in scores if score is not None), default=-1)
        return [position for position, score in enumerate(scores) if score == best_score]

    def score_name(self, name: object) -> int | None:
        """Return how well a name suits this role, with 0 as the best; or None if it does not."""
        return self._scores.get(normalize_header(str(name)))

    @cached_property
    def _scores(self) -> dict[str, int]:
        scores: dict[str, int] = {}
        for group_index, group in enumerate(self.word_groups):
            words = group.split()
            for name in map("".join, product(("", "id"), words, _ID_SUFFIXES) if self.is_id else ()):
                scores.setdefault(name, 2 * group_index)
            for name in map("".join, product(words, ("", "s"))):
                scores.setdefault(name, 2 * group_index + 1)
        # A StockCode is an item, but Stock alone is a count.
        scores.pop("stock", None)
        return scores


_ITEM_WORDS = "item movie film product article book song track artist anime game joke business stock sku isbn asin iid"
_LABEL_WORDS = "title name label description " + " ".join(
    map("".join, product(_ITEM_WORDS.split(), ("title", "name", "description")))
)
_QUANTITY_COMPOUNDS = "quantityordered qtyordered orderquantity orderqty quantitysold qtysold unitssold"

USER = ColumnRole(
    "user",
    ["user customer member reviewer client visitor person rater viewer uid", "username customername"],
    is_id=True,
)
ITEM = ColumnRole("item", [_ITEM_WORDS, f"{_LABEL_WORDS} itemlist productlist"], is_id=True)
RATING = ColumnRole(
    "rating", ["rating rate star overall bookrating userrating starrating", "score grade mark vote value preference"]
)
TIMESTAMP = ColumnRole(
    "timestamp",
    ["timestamp datetime ts unixtime unixreviewtime ratedat createdat", "date ratingdate reviewdate", "time"],
)
BASKET = ColumnRole(
    "basket", ["basket invoice order transaction receipt bill ticket cart session tid txn trans"], is_id=True
)
QUANTITY = ColumnRole("quantity", ["quantity qty unit", _QUANTITY_COMPOUNDS, "count freq"])
COUNT = ColumnRole(
    "count",
    ["count", "plays playcount", f"quantity qty {_QUANTITY_COMPOUNDS}", "hours hoursplayed", "clicks", "views"],
)
PRICE = ColumnRole("price", ["price unitprice itemprice priceeach priceperunit"])
# "Total" and "amount" alone may be those of the whole order.
LINE_TOTAL = ColumnRole("total", ["linetotal lineamount extendedprice"])
LABEL = ColumnRole("label", [_LABEL_WORDS])
OBJECT = ColumnRole("object_column", ["id name object rowlabel"])
UTILITY = ColumnRole("utility", ["utility", "price unitprice profit margin value weight"])
CATEGORY = ColumnRole("category", ["category", "group department class"])
ITEM_VALUE = ColumnRole("value", UTILITY.word_groups)
# In a file that describes items, the plain word "id" can mean nothing else.
DESCRIBED_ITEM = ColumnRole("item", [_ITEM_WORDS, "id code", _LABEL_WORDS], is_id=True)

RATING_ROLES = (USER, ITEM, RATING, TIMESTAMP)
BASKET_ROLES = (BASKET, ITEM, QUANTITY, PRICE, LABEL, LINE_TOTAL)
