"""The calls of fastfca and pyfim that bench_records.py times. A new process imports this module for each round."""

import functools
from collections.abc import Callable, Sized
from pathlib import Path
from typing import Any

import fastfca as ff
from benches.peers import bind_pyfim
from benches.record_cases import MIN_CONFIDENCE_PERCENT, RecordCase
from benches.results import FASTFCA

# Small inputs on which a task runs first, so that lazy imports and one-time allocations are excluded.
_WARM_UP_BASKETS = "1 2 3\n1 2\n2 3 4\n"
_WARM_UP_UTILITIES = "1 2 3:6:1 2 3\n1 2:3:1 2\n2 3 4:9:2 3 4\n"

type Source = Path | list[list[int]]


def run_fastfca(case: RecordCase, source: Source) -> Sized:
    """Return the finished table."""
    match case.task:
        case "concepts":
            return ff.read_context(source).concepts()
        case "edges":
            return ff.read_context(source).lattice().edges
        case "basis":
            return ff.read_context(source).implications()

    baskets = ff.read_baskets(source) if isinstance(source, Path) else source
    match case.task:
        case "utility":
            return ff.high_utility_itemsets(baskets, min_utility=case.threshold)
        case "top-k utility":
            return ff.high_utility_itemsets(baskets, top=case.threshold)
        case "rules":
            confidence = MIN_CONFIDENCE_PERCENT / 100
            rules = ff.association_rules(baskets, min_count=case.min_count, min_confidence=confidence, max_consequent=1)
            return rules.frame
        case _:
            return ff.frequent_itemsets(baskets, min_count=case.min_count, kind=case.task)


def run_pyfim(implementation: str, case: RecordCase, source: Source) -> Sized:
    kind = "closed" if case.task == "concepts" else case.task
    mine = bind_pyfim(implementation, case.min_count, kind, MIN_CONFIDENCE_PERCENT)
    if not isinstance(source, Path):
        return mine(source)
    # Converting the items to integers takes longer than it saves.
    with source.open() as file:
        return mine([line.split() for line in file])


def read_lists(input_path: Path) -> list[list[int]]:
    with input_path.open() as file:
        return [list(map(int, line.split())) for line in file]


def prepare_task(implementation: str, case: RecordCase, input_file: str, from_lists: bool) -> Callable[[], Sized]:
    """Warm up `implementation`, and return its call on `input_file` or on the lists that are read from it."""
    run = run_fastfca if implementation == FASTFCA else functools.partial(run_pyfim, implementation)
    input_path = Path(input_file)
    warm_up_path = input_path.with_stem("warm_up")
    warm_up_path.write_text(_WARM_UP_UTILITIES if "utility" in case.task else _WARM_UP_BASKETS)

    warm_up_source = read_lists(warm_up_path) if from_lists else warm_up_path
    run(case._replace(threshold=1), warm_up_source)
    source = read_lists(input_path) if from_lists else input_path
    return functools.partial(run, case, source)


def get_answer(case: RecordCase, result: Any) -> int:
    """Return the value to compare with `case.expected_answer`."""
    if case.task == "top-k utility":
        return int(result["utility"].min())
    return len(result)
