"""One set of ratings and one set of baskets, as rows in each layout."""

CAFE = "caf\u00e9"

RATINGS_HEADER = ["user", "item", "rating"]
RATING_ROWS = [
    [7, CAFE, 4.5],
    [7, "tea", 2],
    [8, CAFE, 5],
    [8, "jam", 3.5],
    [9, "tea", 4],
    [9, "jam", 1],
    [12, CAFE, 4],
]
WIDE_RATING_ROWS = [
    ["user", CAFE, "jam", "tea"],
    [7, 4.5, "", 2],
    [8, 5, 3.5, ""],
    [9, "", 1, 4],
    [12, 4, "", ""],
]

BASKET_ITEMS = [[CAFE, "tea"], [CAFE, "jam", "tea"], ["jam"]]
PRICES = {CAFE: 3.5, "tea": 2, "jam": 0.25}
INVOICE_ROWS = [
    ["invoice", "item", "quantity", "price"],
    [51, CAFE, 2, 3.5],
    [51, "tea", 1, 2],
    [52, CAFE, 1, 3.5],
    [52, "tea", 3, 2],
    [52, "jam", 1, 0.25],
    [53, "jam", 1, 0.25],
]
RAGGED_ROWS = [[CAFE, "tea"], [CAFE, "tea", "jam"], ["jam"]]
ONE_HOT_ROWS = [
    ["invoice", CAFE, "jam", "tea"],
    [51, 1, 0, 1],
    [52, 1, 1, 1],
    [53, 0, 1, 0],
]
