"""The peers that more than one benchmark module uses."""

import functools
import os
import runpy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pytest

from benches.datasets import get_data_directory, load_basket_lists

# The parameters with which EASE is timed. bench_quality.py searches a grid instead.
EASE_MIN_RATING = 4
EASE_PENALTY = 300

PYFIM_IMPLEMENTATIONS = ("pyfim eclat", "pyfim fpgrowth")
_PYFIM_TARGETS = {"all": "s", "closed": "c", "maximal": "m", "rules": "r"}


def bind_pyfim(
    implementation: str, min_count: int, kind: str, min_confidence_percent: int = 50
) -> Callable[[Iterable[Any]], Any]:
    """Return a function of the baskets that calls pyfim.

    Args:
        implementation: "pyfim" and the name of its function, as in `PYFIM_IMPLEMENTATIONS`.
        min_count: The minimum count of an itemset or a rule.
        kind: "all", "closed", "maximal" or "rules".
        min_confidence_percent: The minimum confidence, if `kind` is "rules".
    """
    import fim

    mine = getattr(fim, implementation.removeprefix("pyfim "))
    # pyfim reads a negative `supp` as a count.
    options = {"target": _PYFIM_TARGETS[kind], "supp": -min_count}
    if kind == "rules":
        options |= {"conf": min_confidence_percent, "zmin": 2, "mode": "o", "report": "acl"}
    return functools.partial(mine, **options)


def prepare_pyfim(implementation: str, dataset: str, min_count: int, kind: str) -> Callable[[], Any]:
    """Return the call of `bind_pyfim` on a data set's lists."""
    return functools.partial(bind_pyfim(implementation, min_count, kind), load_basket_lists(dataset))


def to_min_support(min_count: int, basket_count: int) -> float:
    """Return a support midway between `min_count` and the count below, so that a peer's rounding has no effect."""
    return (min_count - 0.5) / basket_count


@functools.cache
def load_numpy_function(function_name: str) -> Callable[..., Any]:
    """Return a tuned NumPy/SciPy function from the file that FASTFCA_BASELINES names, or skip the benchmark."""
    path = Path(os.environ.get("FASTFCA_BASELINES") or get_data_directory() / "../baselines.py")
    if not path.exists():
        pytest.skip(f"{path} does not exist. Set FASTFCA_BASELINES to a file that defines {function_name}")
    return runpy.run_path(str(path))[function_name]
