"""The standard suite against the fastest known programs, which programs.py lists, and against pyfim.

Every round of every implementation is a new process. The durations of fastfca and pyfim cover reading the unpacked
file and building the result, but not imports.
"""

import functools

from benches.datasets import unpack_mining_dataset
from benches.harness import Workload, compare_implementations
from benches.peers import PYFIM_IMPLEMENTATIONS
from benches.processes import run_in_subprocess
from benches.programs import build_command, run_program
from benches.record_cases import CARPENTER, OUTPUT_BOUND_CASE, RECORD_CASES
from benches.results import ADDED_MEMORY_METRIC, FASTFCA

PYFIM_TASKS = ("all", "closed", "maximal", "rules", "concepts")
# A peer may add or omit the empty itemset, or the top and the bottom concept.
MAX_COUNT_DIFFERENCE = 2
# Several times the duration of the slowest record holder, so a peer that exceeds it is not the fastest.
TIMEOUT_SECONDS = 10
# Each round also starts a process, which takes longer than the shortest cases.
MAX_ROUNDS = 2

compare_records = functools.partial(compare_implementations, max_rounds=MAX_ROUNDS, timeout=TIMEOUT_SECONDS)


def list_peers(case):
    peers = [case.program]
    if case.task in PYFIM_TASKS:
        peers += PYFIM_IMPLEMENTATIONS
    if case.program == CARPENTER:
        peers.append("pyfim carpenter")
    return peers


def check_answer(implementation, case, answer):
    tolerance = 0
    if implementation != FASTFCA and case.task in ("all", "closed", "concepts"):
        tolerance = MAX_COUNT_DIFFERENCE
    assert abs(answer - case.expected_answer) <= tolerance, f"{implementation} gave {answer:,} for {case!r}"


def prepare_program(case):
    command = build_command(case, unpack_mining_dataset(case.dataset))

    def compute_metrics(result):
        check_answer(case.program, case, result.answer)
        return {}

    return Workload(lambda: run_program(case.program, command), compute_metrics, is_self_timed=True)


def prepare_library(implementation, case, from_lists):
    arguments = (implementation, case, str(unpack_mining_dataset(case.dataset)), from_lists)
    setup = (
        "import gc\n"
        "from benches.record_tasks import RecordCase, get_answer, prepare_task\n"
        "gc.disable()\n"
        f"run = prepare_task(*{arguments!r})"
    )
    script = f"result = run()\nprint(get_answer({case!r}, result))"

    def compute_metrics(usage):
        check_answer(implementation, case, int(usage.output))
        return {ADDED_MEMORY_METRIC: usage.peak_mb}

    return Workload(lambda: run_in_subprocess(script, setup), compute_metrics, is_self_timed=True)


def prepare_from_file(implementation, case):
    if implementation == case.program:
        return prepare_program(case)
    return prepare_library(implementation, case, from_lists=False)


@compare_records("{}", goal=2, cases=[(case,) for case in RECORD_CASES], list_case_implementations=list_peers)
def test_record(implementation, case):
    return prepare_from_file(implementation, case)


@compare_records("{}", cases=[(OUTPUT_BOUND_CASE,)], list_case_implementations=list_peers)
def test_output_bound_case_from_file(implementation, case):
    return prepare_from_file(implementation, case)


@compare_records("{}, from lists", *PYFIM_IMPLEMENTATIONS, goal=2, cases=[(OUTPUT_BOUND_CASE,)])
def test_output_bound_case_from_lists(implementation, case):
    return prepare_library(implementation, case, from_lists=True)
