"""Commands as separate processes, from start-up to the last byte written to a pipe."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

from benches.datasets import get_context_path, get_data_directory, get_dataset_path
from benches.harness import Workload, compare_implementations
from benches.processes import run_in_subprocess

# `expand_arguments` replaces the names of data sets and output files with paths.
COMMAND_LINES = [
    "--help",
    "demo",
    "recommend 100K --user 196 --explain",
    "recommend 1M",
    "fit 1M -o model",
    "similar 1M",
    "evaluate 100K --paper",
    "evaluate 1M",
    "rules Groceries --top 20",
    "rules Retail --top 20",
    "rules Retail --adaptive",
    "rules Retail -o report.html",
    "rules Retail --significant --evaluate Retail",
    "rules Adult --target income --top 20",
    "inspect Retail",
    "subgroups Adult --target income=large --max-attributes 3",
    "itemsets Groceries --min-count 2",
    "itemsets Retail --top 100",
    "lattice planets -o lattice.svg",
    "lattice mushroom",
    "implications mushroom",
]


def expand_arguments(command_line, output_directory):
    paths = {
        "100K": get_dataset_path("MovieLens 100K"),
        "1M": get_dataset_path("MovieLens 1M"),
        "Groceries": get_dataset_path("Groceries"),
        "Retail": get_dataset_path("Online Retail"),
        "Adult": get_data_directory() / "tables" / "adult.csv.gz",
        "planets": get_context_path("planets_en"),
        "mushroom": get_context_path("mushroom"),
        "model": output_directory / "model",
        "report.html": output_directory / "report.html",
        "lattice.svg": output_directory / "lattice.svg",
    }
    return [str(paths.get(argument, argument)) for argument in command_line.split()]


def measure_command_peak_mb(arguments):
    script = (
        "import os, sys, fastfca.cli\n"
        "sys.stdout = open(os.devnull, 'w')\n"
        f"fastfca.cli.main({arguments!r}, standalone_mode=False)\n"
        "sys.stdout = sys.__stdout__"
    )
    return run_in_subprocess(script).peak_mb


@compare_implementations("import fastfca")
def test_import(implementation):
    return lambda: subprocess.run([sys.executable, "-c", "import fastfca"], check=True)


@compare_implementations("fastfca {}", cases=COMMAND_LINES)
def test_command(implementation, command_line):
    output_directory = tempfile.TemporaryDirectory()
    arguments = expand_arguments(command_line, Path(output_directory.name))
    command = [sys.executable, "-m", "fastfca", *arguments]

    def compute_metrics(_):
        output_directory.cleanup()
        if "--adaptive" in arguments:
            return {"process MB": measure_command_peak_mb(arguments)}
        return {}

    return Workload(functools.partial(subprocess.run, command, capture_output=True, check=True), compute_metrics)
