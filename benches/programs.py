"""Running the peers that are separate programs. None is part of this project; an environment variable names each.

| Variable | Program | Timed |
| --- | --- | --- |
| FASTFCA_LCM_ALL, FASTFCA_LCM_CLOSED | LCM 3's `fim_all` and `fim_closed` | The process |
| FASTFCA_FPGROWTH, FASTFCA_CARPENTER | Borgelt's `fpgrowth` and `carpenter` | The process |
| FASTFCA_DPHIM | DPHIM's `run` | Its own total, with reading |
| FASTFCA_SPMF | SPMF's jar | Its own total, with reading and without the JVM's start-up |
| FASTFCA_INCLOSE | A wrapper of In-Close4, with the argument FILE | Its own total, without reading |
| FASTFCA_FCA4J | A wrapper of fca4j's C core, with the arguments basis or edges, and FILE | The same |

A wrapper prints the number of results and the seconds on one line.
"""

import os
import re
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import pytest

from benches.record_cases import (
    CARPENTER,
    DPHIM,
    FCA4J,
    FPGROWTH,
    IN_CLOSE,
    LCM,
    MIN_CONFIDENCE_PERCENT,
    SPMF,
    RecordCase,
)

# `-m2` excludes empty antecedents, and `-o` applies the minimum count to the whole rule.
_BORGELT_TASK_OPTIONS = {
    "closed": ["-tc"],
    "concepts": ["-tc"],
    "maximal": ["-tm"],
    "rules": ["-tr", "-m2", "-o", f"-c{MIN_CONFIDENCE_PERCENT}"],
}

# Each pattern captures `answer`, and `seconds` or `milliseconds` if the program times itself.
_BORGELT_OUTPUT = r"writing .*\[(?P<answer>\d+) (set|rule)"
_WRAPPER_OUTPUT = r"^(?P<answer>\d+) (?P<seconds>[\d.]+)$"
_OUTPUT_PATTERNS = {
    LCM: r"^(?P<answer>\d+)$",
    FPGROWTH: _BORGELT_OUTPUT,
    CARPENTER: _BORGELT_OUTPUT,
    IN_CLOSE: _WRAPPER_OUTPUT,
    FCA4J: _WRAPPER_OUTPUT,
    DPHIM: r"itemsets count: (?P<answer>\d+).*Total time ~: (?P<milliseconds>\d+)",
    SPMF: r"Final minimum utility : (?P<answer>\d+).*Total time ~ (?P<milliseconds>\d+)",
}


class ProgramResult(NamedTuple):
    answer: int
    seconds: float


def get_program_path(variable: str) -> str:
    """Return the path that the environment variable `variable` names, or skip the benchmark."""
    if not os.environ.get(variable):
        pytest.skip(f"set {variable} to the program's path")
    return os.environ[variable]


def build_command(case: RecordCase, input_path: Path) -> list[str]:
    """Return the command line of `case.program`, which discards any results that it writes."""
    input_file = str(input_path)
    threshold = str(case.threshold)
    if case.program == LCM:
        return [get_program_path(f"FASTFCA_LCM_{case.task.upper()}"), input_file, threshold, os.devnull]
    if case.program in (FPGROWTH, CARPENTER):
        options = [*_BORGELT_TASK_OPTIONS[case.task], f"-s-{case.min_count}"]
        return [get_program_path(f"FASTFCA_{case.program.upper()}"), *options, input_file, os.devnull]
    if case.program == IN_CLOSE:
        return [get_program_path("FASTFCA_INCLOSE"), input_file]
    if case.program == FCA4J:
        return [get_program_path("FASTFCA_FCA4J"), case.task, input_file]
    if case.program == DPHIM:
        options = ["-a", "efim", "-s", "sp", "-t", str(os.process_cpu_count()), "-m", threshold]
        return [get_program_path("FASTFCA_DPHIM"), *options, "-i", input_file, "-o", os.devnull]
    return ["java", "-jar", get_program_path("FASTFCA_SPMF"), "run", "TKN", input_file, os.devnull, threshold]


def run_program(program: str, command: list[str]) -> ProgramResult:
    start_time = time.perf_counter()
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True)
    seconds = time.perf_counter() - start_time

    match = re.search(_OUTPUT_PATTERNS[program], process.stdout, re.MULTILINE | re.DOTALL)
    if match is None:
        raise ValueError(f"the output of {command} does not match {_OUTPUT_PATTERNS[program]!r}: {process.stdout!r}")
    fields = match.groupdict()
    if "seconds" in fields:
        seconds = float(fields["seconds"])
    elif "milliseconds" in fields:
        seconds = int(fields["milliseconds"]) / 1000
    return ProgramResult(int(fields["answer"]), seconds)
