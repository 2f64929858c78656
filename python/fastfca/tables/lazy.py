"""Collecting a polars LazyFrame, also in a forked child whose polars threads are gone."""

import pickle
import subprocess
import sys

import polars as pl

from .. import system
from ..errors import InputError

_COLLECT_SCRIPT = "import pickle, sys; pickle.dump(pickle.load(sys.stdin.buffer).collect(), sys.stdout.buffer)"


def collect_frame(frame: pl.LazyFrame) -> pl.DataFrame:
    if not system.is_polars_fork_unsafe():
        return frame.collect()
    # `collect` would wait forever for the parent's threads, so a new interpreter runs the query.
    command = [sys.executable, "-P", "-c", _COLLECT_SCRIPT]
    process = subprocess.run(command, input=pickle.dumps(frame), capture_output=True)
    if process.returncode != 0:
        error = InputError("cannot collect the LazyFrame in a forked process. Call collect() before the fork")
        error.add_note(process.stderr.decode(errors="replace"))
        raise error
    collected: pl.DataFrame = pickle.loads(process.stdout)
    return collected
