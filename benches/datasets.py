"""The public data sets, and their conversion to the peers' input formats."""

import functools
import gzip
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pytest

import fastfca as ff

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_matrix

RATING_FILES = {
    "MovieLens 100K": "ml-100k/u.data",
    "MovieLens 1M": "ml-1m/ratings.dat.gz",
    "MovieLens latest-small": "ml-latest-small/ratings.csv",
    "Jester": "jester.csv.gz",
    "Epinions": "epinions.csv.gz",
}
BASKET_FILES = {
    "Groceries": "groceries.csv",
    "Online Retail": "online_retail.csv.gz",
    "foodmart": "foodmart_utility.txt",
    "chess_utility": "chess_utility.txt",
    "chess": "chess.dat",
    "mushroom": "mushroom.dat",
    "retail": "retail.dat",
    "T10I4D100K": "T10I4D100K.dat",
}

# Each mining case is a data set and a minimum count.
_SPARSE_CASES = [("retail", 5), ("T10I4D100K", 10), ("Groceries", 2)]
ITEMSET_CASES = [("chess", 1600), ("mushroom", 400), *_SPARSE_CASES]
CLOSED_ITEMSET_CASES = [("chess", 1600), ("mushroom", 1), *_SPARSE_CASES]
RULE_CASES = [("chess", 2560), ("Groceries", 3), ("T10I4D100K", 50), ("retail", 9)]

# With more columns, a dense one-hot frame of these data sets would take gigabytes.
_MAX_DENSE_COLUMNS = 1000


def get_data_directory() -> Path:
    """Return the directory that FASTFCA_DATA names, or skip the benchmark."""
    if not os.environ.get("FASTFCA_DATA"):
        pytest.skip("set FASTFCA_DATA to the directory of public data sets")
    return Path(os.environ["FASTFCA_DATA"])


def get_dataset_path(dataset: str) -> Path:
    if dataset in RATING_FILES:
        return get_data_directory() / "ratings" / RATING_FILES[dataset]
    return get_data_directory() / "baskets" / BASKET_FILES[dataset]


def get_context_path(dataset: str) -> Path:
    return get_data_directory() / "contexts" / f"{dataset}.cxt"


@functools.cache
def _get_temporary_directory() -> tempfile.TemporaryDirectory[str]:
    """Return a directory that is deleted when the interpreter exits."""
    return tempfile.TemporaryDirectory()


@functools.cache
def unpack_mining_dataset(dataset: str) -> Path:
    """Decompress a file of the directory mining/ once, and return the path of the copy."""
    file_name = f"{dataset}.txt" if dataset.endswith("_utility") else f"{dataset}.dat"
    compressed_path = get_data_directory() / "mining" / f"{file_name}.gz"
    unpacked_path = Path(_get_temporary_directory().name, file_name)
    unpacked_path.write_bytes(gzip.decompress(compressed_path.read_bytes()))
    return unpacked_path


@functools.cache
def load_dataset(dataset: str) -> ff.Ratings | ff.Baskets:
    """Read a data set once, with the Rust backend whichever backend is being timed."""
    read = ff.read_ratings if dataset in RATING_FILES else ff.read_baskets
    with ff.config(backend="rust"):
        return read(get_dataset_path(dataset))


@functools.cache
def load_basket_lists(dataset: str) -> list[list[Any]]:
    """Return `to_lists` of a data set, and keep it for later benchmarks."""
    return to_lists(load_dataset(dataset))


def to_lists(baskets: ff.Baskets) -> list[list[Any]]:
    """Return a list of item ids for each basket."""
    return [baskets._items.values[item_indices].tolist() for item_indices in baskets._rows.iter_rows()]


def to_one_hot(baskets: ff.Baskets) -> "pd.DataFrame":
    """Return a boolean frame of baskets × items, which is sparse if it is wide."""
    import pandas as pd
    from scipy.sparse import csr_matrix

    rows = baskets._rows
    matrix = csr_matrix((np.ones(len(rows.indices), bool), rows.indices, rows.indptr))
    if matrix.shape[1] > _MAX_DENSE_COLUMNS:
        return pd.DataFrame.sparse.from_spmatrix(matrix)
    return pd.DataFrame(matrix.toarray())


def to_scipy_matrix(ratings: ff.Ratings) -> "csr_matrix":
    """Return a float32 matrix of users × items."""
    from scipy.sparse import csr_matrix

    return csr_matrix((ratings._values.astype("float32"), ratings._rows.indices, ratings._rows.indptr))
