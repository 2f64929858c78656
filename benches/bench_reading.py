"""The readers: against pandas, and as the file grows."""

import gzip
import tempfile
from pathlib import Path

import pandas as pd

import fastfca as ff
from benches.datasets import RATING_FILES, get_dataset_path
from benches.harness import Workload, compare_implementations
from benches.processes import run_in_subprocess
from benches.results import FASTFCA, ROW_COUNT_METRIC

PANDAS_OPTIONS = {
    "MovieLens 100K": {"sep": "\t", "header": None},
    # pandas is far slower with `sep="::"`, so it splits at each colon and skips the empty columns.
    "MovieLens 1M": {"sep": ":", "header": None, "usecols": [0, 2, 4]},
}
GROWTH_CASES = [("MovieLens 1M", 1), ("MovieLens 1M", 10), ("Online Retail", 1), ("Online Retail", 10)]

# Ids are zero-padded to the width of MovieLens 1M's largest user id, so that a prefix preserves their order.
ID_WIDTH = 4
# Copies are numbered from 10, so that all prefixes have two digits.
FIRST_COPY_PREFIX = 10
PREFIX_PLACEHOLDER = b"\0"
# The fastest of this many processes is reported. More would reduce the noise and lengthen the run.
SUBPROCESS_RUN_COUNT = 5


@compare_implementations("read_ratings, {}", "pandas.read_csv", goal=1, cases=RATING_FILES)
def test_read_ratings(implementation, dataset):
    path = get_dataset_path(dataset)
    if implementation == FASTFCA:
        return lambda: ff.read_ratings(path)
    options = PANDAS_OPTIONS.get(dataset, {})
    return lambda: pd.read_csv(path, **options)


def write_copies(dataset, copy_count, output_path):
    """Write the data set `copy_count` times, with a different prefix on each copy's user or invoice ids."""
    lines = gzip.decompress(get_dataset_path(dataset).read_bytes()).splitlines(keepends=True)
    if dataset in RATING_FILES:
        header = b""
        delimiter = b":"
    else:
        header = lines.pop(0)
        delimiter = b","

    template_lines = []
    for line in lines:
        padding = b"0" * (ID_WIDTH - line.index(delimiter))
        template_lines.append(PREFIX_PLACEHOLDER + padding + line)
    template = b"".join(template_lines)

    prefixes = range(FIRST_COPY_PREFIX, FIRST_COPY_PREFIX + copy_count)
    body = b"".join(template.replace(PREFIX_PLACEHOLDER, b"%d" % prefix) for prefix in prefixes)
    output_path.write_bytes(header + body)


@compare_implementations("{}, {} × its size", cases=GROWTH_CASES, target_seconds=8)
def test_growth_with_file_size(implementation, dataset, copy_count):
    input_directory = tempfile.TemporaryDirectory()
    path = Path(input_directory.name) / "copies.csv"
    write_copies(dataset, copy_count, path)
    reader_name = "read_ratings" if dataset in RATING_FILES else "read_baskets"

    def compute_metrics(result):
        # Accessing the reader imports its modules, which are loaded lazily.
        setup = f"ff.{reader_name}"
        script = f"ff.{reader_name}({str(path)!r})"
        with input_directory:
            fastest_usage = min(run_in_subprocess(script, setup) for _ in range(SUBPROCESS_RUN_COUNT))
        return {
            ROW_COUNT_METRIC: len(result),
            "ms in a fresh process": round(1000 * fastest_usage.seconds),
            "added MB": fastest_usage.peak_mb,
        }

    return Workload(lambda: getattr(ff, reader_name)(path), compute_metrics)
