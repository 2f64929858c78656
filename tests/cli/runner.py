"""Run the command line in this process."""

import io
import json

import polars as pl
from click.testing import CliRunner

from fastfca.cli import main


def run_cli(*arguments, stdin=None):
    """Return click's result, whatever the exit code."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=stdin, catch_exceptions=False)


def read_cli_output(*arguments, stdin=None):
    """Assert that the command succeeds, and return its standard output."""
    result = run_cli(*arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def read_cli_table(*arguments):
    """Assert that the command succeeds, and parse the CSV that it writes to a pipe."""
    return pl.read_csv(io.StringIO(read_cli_output(*arguments)), infer_schema_length=None)


def read_cli_error(*arguments):
    """Assert that the command fails without output, and return the last line of its standard error."""
    result = run_cli(*arguments)
    assert result.exit_code == 2, result.stderr
    assert result.stdout == "", result.stdout
    return result.stderr.splitlines()[-1]


def read_cli_rows(*arguments):
    """Return the rows of `read_cli_table`, with list cells decoded from JSON."""
    return [tuple(map(_decode_list_cell, row)) for row in read_cli_table(*arguments).rows()]


def _decode_list_cell(cell):
    if isinstance(cell, str) and cell.startswith("["):
        return json.loads(cell)
    return cell
