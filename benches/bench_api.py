"""Every public call, on a small and a large generated input.

"Input and output" is the time that polars takes to write the call's input and its result as CSV: a cost that any
program has.
"""

import functools
import io
from itertools import product

import polars as pl

import fastfca as ff
from benches.api_calls import CALLS, RATING_CALLS
from benches.api_inputs import LINE_COUNTS, get_inputs
from benches.api_peers import PEERS
from benches.harness import Workload, compare_implementations
from benches.results import FASTFCA, IO_LOWER_BOUND, PEER, PEER_NAME_METRIC, REFERENCE
from fastfca._core import list_simd_levels

# Both are low because there are hundreds of cases. They trade precision against the length of a run.
TARGET_SECONDS = 0.1
TIMEOUT_SECONDS = 20

# The `ff.config` options to compare with the default, which has all threads and the last SIMD level.
CPU_CONFIGS = {"1 thread": {"threads": 1}} | {level: {"simd": level} for level in list_simd_levels()[:-1]}
CPU_CONFIG_CALL_TITLES = [
    "WeightedRAPS: fit and recommend",
    "RAPS: fit and recommend",
    "SlopeOne: fit and recommend",
    "association_rules, long baskets",
    "Context: lattice and stability",
]


def prepare_peer(title, inputs):
    if title not in PEERS:
        return None
    peer = PEERS[title]
    return Workload(peer.prepare(inputs), lambda _: {PEER_NAME_METRIC: peer.name})


def prepare_csv_writing(title, inputs):
    """Return a function that writes the call's input as CSV, and its result if that is a frame."""
    input_frame = inputs.rating_frame if title in RATING_CALLS else inputs.invoice_frame
    frames = [input_frame]
    # Repeated calls return a list, so there is no need to run them.
    if not title.endswith("calls"):
        result = CALLS[title](inputs)
        if isinstance(result, pl.DataFrame):
            frames.append(result)
    return lambda: [frame.select(~pl.selectors.nested()).write_csv(io.BytesIO()) for frame in frames]


@compare_implementations(
    "{}, {}",
    IO_LOWER_BOUND,
    PEER,
    REFERENCE,
    cases=product(CALLS, LINE_COUNTS),
    target_seconds=TARGET_SECONDS,
    timeout=TIMEOUT_SECONDS,
)
def test_call(implementation, title, size):
    if implementation == REFERENCE:
        if size != "small":
            return None
        return functools.partial(CALLS[title], get_inputs(size, "python"))

    inputs = get_inputs(size, "rust")
    if implementation == FASTFCA:
        return functools.partial(CALLS[title], inputs)
    if implementation == PEER:
        return prepare_peer(title, inputs)
    return prepare_csv_writing(title, inputs)


@compare_implementations(
    "{}, large, by configuration", *CPU_CONFIGS, cases=CPU_CONFIG_CALL_TITLES, target_seconds=TARGET_SECONDS
)
def test_cpu_config(implementation, title):
    inputs = get_inputs("large", "rust")
    options = {} if implementation == FASTFCA else CPU_CONFIGS[implementation]

    def run_with_config():
        with ff.config(**options):
            return CALLS[title](inputs)

    return run_with_config
