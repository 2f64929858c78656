"""The package adapts to its process: imports, environment variables, the extension and the processor."""

import os
import platform
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

import fastfca as ff

# Emulation is much slower than the native processor.
EMULATION_TIMEOUT_SECONDS = 300


def test_importing_the_command_line_loads_no_large_dependency(run_python):
    script = """
        import sys
        import fastfca.cli

        print({"numpy", "polars", "rich", "pyspark"} & set(sys.modules))
    """
    assert run_python(script) == "set()"


@pytest.mark.parametrize(
    ("variable", "value"), [("FASTFCA_THREADS", "0"), ("FASTFCA_BACKEND", "fortran")], ids=["threads", "backend"]
)
def test_invalid_environment_variable_is_rejected_by_name(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ff.InputError, match=variable):
        ff.frequent_itemsets([[1]])


def test_closed_output_pipe_is_not_an_error():
    with subprocess.Popen([sys.executable, "-m", "fastfca", "demo"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(timeout=60) == 0


@pytest.fixture(scope="module")
def output_without_extension(run_python):
    """The lines that a script prints when the extension cannot be imported."""
    script = """
        import sys
        sys.modules["fastfca._core"] = None
        import fastfca as ff

        with ff.config(backend="python"):
            print(len(ff.association_rules([[1, 2]] * 2)))
            print(len(ff.RAPS().fit([(1, 1, 5), (1, 2, 5), (2, 1, 5)]).recommend()))
        try:
            ff.RAPS().fit([(1, 1, 5)])
        except ff.FastFCAError as error:
            print(error)
    """
    return run_python(script).splitlines()


def test_python_backend_runs_without_the_extension(output_without_extension):
    rule_count, recommendation_count, *_ = output_without_extension
    assert rule_count == "2"
    assert recommendation_count == "1"


def test_default_backend_without_the_extension_raises_an_error_with_a_hint(output_without_extension):
    error_message = "\n".join(output_without_extension[2:])
    assert "FASTFCA_BACKEND=python" in error_message


def run_sample_workload(command_prefix):
    """Return the printed results for the sample files, and the highest SIMD level of the processor."""
    script = """
        import fastfca as ff
        from fastfca._core import list_simd_levels
        from tests.examples import SAMPLES

        ratings = ff.read_ratings(SAMPLES / "ratings.csv")
        baskets = ff.read_baskets(SAMPLES / "invoices.csv")
        models = [ff.RAPS(), ff.SlopeOne(), ff.WeightedRAPS()]
        tables = [model.fit(ratings).recommend().select("user", "item") for model in models]
        tables.append(ff.association_rules(baskets).frame)
        tables.append(ff.Context(baskets).implications())
        print([table.rows() for table in tables])
        print(list_simd_levels()[-1])
    """
    command = [*command_prefix, sys.executable, "-c", textwrap.dedent(script)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=EMULATION_TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64") or not find_spec("_polars_runtime_compat"),
    reason="needs qemu-user and the extra old-cpu",
)
@pytest.mark.skipif(
    "OPENBLAS_CORETYPE" in os.environ, reason="OPENBLAS_CORETYPE selects kernels that the emulated processor may lack"
)
def test_processor_without_avx_gives_the_same_results(monkeypatch):
    monkeypatch.setenv("POLARS_PREFER_PKG", "compat")
    emulated_tables, emulated_simd_level = run_sample_workload(["qemu-x86_64", "-cpu", "Nehalem"])
    native_tables, _ = run_sample_workload([])
    assert emulated_simd_level == "baseline"
    assert emulated_tables == native_tables
