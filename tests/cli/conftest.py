import pytest


@pytest.fixture
def terminal(monkeypatch):
    """Make the commands treat standard output as a terminal."""
    monkeypatch.setattr("fastfca.cli.rendering.is_terminal_output", lambda output=None: output is None)
