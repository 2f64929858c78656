"""Subgroup discovery. Each implementation starts from a dataframe, and returns its ten best patterns."""

import functools
import itertools
import math

import numpy as np
import polars as pl
import pytest

import fastfca as ff
from benches.datasets import get_data_directory
from benches.harness import Workload, compare_implementations
from benches.results import FASTFCA

TOP = 10
MAX_ATTRIBUTES = 3
# The exhaustive searches of pysubgroup that prune by an optimistic bound.
PYSUBGROUP_IMPLEMENTATIONS = ("pysubgroup Apriori", "pysubgroup DFS")
# pysubgroup's default is a condition for each bin. fastfca always searches every range of consecutive bins.
SINGLE_BINS = "single bins"
BIN_RANGES = "ranges of bins"


@functools.cache
def load_adult():
    """Return the rows that have an income."""
    return pl.read_csv(get_data_directory() / "tables" / "adult.csv.gz").drop_nulls("income")


def compute_bin_edges(table, bin_count):
    """Return the quantiles of each numeric column, which both implementations get."""
    levels = np.arange(1, bin_count) / bin_count
    columns = [column for column in table if column.dtype.is_numeric()]
    return {column.name: np.unique(np.quantile(column, levels, method="higher") + 1).tolist() for column in columns}


def prepare_pysubgroup(implementation, table, edges_by_column, search_space):
    ps = pytest.importorskip("pysubgroup")
    frame = table.to_pandas()
    selectors = []
    for name in table.drop("income").columns:
        if name not in edges_by_column:
            frame[name] = frame[name].astype("category")
            selectors += [ps.EqualitySelector(name, value) for value in frame[name].cat.categories]
            continue
        bounds = [-math.inf, *edges_by_column[name], math.inf]
        intervals = itertools.pairwise(bounds) if search_space == SINGLE_BINS else itertools.combinations(bounds, 2)
        selectors += [
            ps.IntervalSelector(name, *interval) for interval in intervals if interval != (-math.inf, math.inf)
        ]

    def run():
        target = ps.BinaryTarget("income", "large")
        task = ps.SubgroupDiscoveryTask(frame, target, selectors, ps.WRAccQF(), TOP, MAX_ATTRIBUTES)
        algorithm = ps.Apriori() if implementation.endswith("Apriori") else ps.DFS()
        return algorithm.execute(task)

    return Workload(run, lambda result: {"WRAcc": round(float(result.results[0][0]), 4)})


@compare_implementations(
    "Adult, {} bins, peer on {}",
    *PYSUBGROUP_IMPLEMENTATIONS,
    goal=10,
    cases=[(5, SINGLE_BINS), (5, BIN_RANGES)],
)
def test_adult(implementation, bin_count, search_space):
    table = load_adult()
    edges_by_column = compute_bin_edges(table, bin_count)
    if implementation != FASTFCA:
        return prepare_pysubgroup(implementation, table, edges_by_column, search_space)

    def run():
        return ff.IntervalPatterns(table).find_subgroups("income=large", TOP, MAX_ATTRIBUTES, edges_by_column)

    return Workload(run, lambda result: {"WRAcc": round(result["wracc"][0], 4)})


@compare_implementations("Iris without bins, {}", cases=["setosa", "versicolor", "virginica"])
def test_iris(implementation, species):
    table = pl.read_csv(get_data_directory() / "tables" / "iris.csv")
    return lambda: ff.IntervalPatterns(table).find_subgroups({"species": species}, TOP)
