"""The parameters that `fit` can choose."""

from typing import Literal, NamedTuple

type Auto = Literal["auto"]
AUTO: Auto = "auto"


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value == AUTO


class Settings(NamedTuple):
    """`WeightedRAPS` describes each. The defaults hold unless the validation finds better values."""

    half_life: float | None = 8.0
    sequence_weight: float = 1.5
    popularity_discount: float = 0.1
    #: This follows from a formula. Users' last ratings may be long past, and so cannot validate a trend.
    trend_exponent: float = 0.0
    length_discount: float = 0.5


#: The values that the validation tries, in the order in which it tries the parameters.
SEARCH_VALUES: dict[str, tuple[float, ...]] = {
    "length_discount": (0.5, 1.0),
    "sequence_weight": (0.0, 0.3, 0.75, 1.5, 3.0, 6.0),
    "popularity_discount": (0.0, 0.1, 0.2, 0.3, 0.4, 0.5),
    "half_life": (2.0, 8.0, 32.0, 1000.0),
}
#: The values that make times irrelevant.
TIMELESS_SETTINGS = {"half_life": None, "sequence_weight": 0.0, "trend_exponent": 0.0}
