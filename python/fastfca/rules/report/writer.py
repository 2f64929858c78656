"""Writing the HTML report. The page is static; the rules reach it as JSON, and it shows them only as text nodes."""

import base64
import hashlib
import json
from importlib.resources import files

from ...input_types import StrPath
from ...output.atomic import open_atomic
from ..rule_table import RuleTable
from .page_data import build_page_data

# The page is one file, so these are concatenated into one module. Each uses only names from those before it.
_SCRIPT_NAMES = (
    "format.js",
    "dom.js",
    "data.js",
    "wording.js",
    "columns.js",
    "diversity.js",
    "view.js",
    "summary.js",
    "table.js",
    "csv.js",
    "plot.js",
    "network.js",
    "main.js",
)


def write_report(table: RuleTable, path: StrPath, title: str | None = None) -> None:
    """Write the report of `table`. If `title` is None, the title depends on the kind of data."""
    script = "\n".join(_read_asset("scripts", name) for name in _SCRIPT_NAMES)
    data = json.dumps(build_page_data(table, title), separators=(",", ":"), allow_nan=False)
    replacements = {
        # The content security policy allows only the script with this hash.
        "__DIGEST__": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "__STYLE__": _read_asset("report.css"),
        "__SCRIPT__": script,
        # The data goes in last, so that nothing in it is taken for a placeholder. It must not close its element.
        "__DATA__": data.replace("<", "\\u003c"),
    }
    page = _read_asset("report.html")
    for placeholder, content in replacements.items():
        page = page.replace(placeholder, content)
    with open_atomic(path) as file:
        file.write(page.encode())


def _read_asset(*path_parts: str) -> str:
    return files(__package__).joinpath(*path_parts).read_text("utf-8")
