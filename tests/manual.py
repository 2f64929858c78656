"""The pages of the manual, and running their examples."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from fastfca.cli import main
from tests.examples import SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_CODE_BLOCK = re.compile(r"^```(python|pycon|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_examples(page, working_directory, monkeypatch, **namespace):
    """Run a page's code blocks beside the sample files. Python blocks share `namespace`, and assert their results."""
    shutil.copytree(SAMPLES, working_directory, dirs_exist_ok=True)
    monkeypatch.chdir(working_directory)
    for language, code in _CODE_BLOCK.findall(page.read_text()):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "pycon":
            _run_session(code, page, namespace)
        else:
            _run_commands(code)


def _run_session(code, page, namespace):
    session = doctest.DocTestParser().get_doctest(code, namespace, page.name, None, None)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session, clear_globs=False)
    assert results.failed == 0
    namespace.update(session.globs)


def _run_commands(script):
    for line in script.splitlines():
        if line.startswith("fastfca "):
            _, *arguments = shlex.split(line, comments=True)
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, (line, result.stderr)
