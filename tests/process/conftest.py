import subprocess
import sys
import textwrap

import pytest

# Far longer than any script takes, so that only a hang reaches it.
SCRIPT_TIMEOUT_SECONDS = 120


@pytest.fixture(scope="session")
def run_python():
    """A function that runs a script in a subprocess, asserts that it succeeds and returns its standard output."""

    def run(script):
        command = [sys.executable, "-c", textwrap.dedent(script)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=SCRIPT_TIMEOUT_SECONDS)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    return run
