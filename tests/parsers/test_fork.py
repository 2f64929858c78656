"""The parsers of typed formats and workbooks do not hang in a forked child."""

import subprocess
import sys

import pytest

# Far longer than the script takes, so that only a hang reaches it.
TIMEOUT_SECONDS = 120
SCRIPT = """
import faulthandler, os
from fastfca.parsers.excel import ExcelTable
from fastfca.parsers.json_lines import JsonLinesTable
from fastfca.parsers.parquet import ParquetTable
from fastfca.parsers.raw_table import RowRange
from tests.parsers.test_excel import ROWS, encode_workbook
from tests.parsers.test_parquet import COLUMNS, encode_table

parquet = encode_table({name: array for name, (array, _) in COLUMNS.items()}, row_group_size=2)
json_lines = b'{"a": 18446744073709551615, "b": ["x"], "c": "y"}\\n{"a": 1, "d": 0.5}\\n' * 3000
workbook = encode_workbook({"Data": ROWS})

def read_values():
    columns = []
    for table in (ParquetTable(parquet, "a"), JsonLinesTable(json_lines, "b")):
        columns += table.read_columns(range(table.column_count))
        columns.append(table.read_sample(0))
    sheet = ExcelTable("c", workbook, None)
    columns += sheet.read_columns(RowRange(1, 1), 4, [0, 3])
    columns.append(sheet.read_cells(RowRange(0)).cells)
    return [column.to_list() for column in columns]

expected = read_values()
if os.fork() == 0:
    faulthandler.dump_traceback_later(30, exit=True)
    os._exit(0 if read_values() == expected else 1)
_, wait_status = os.wait()
assert wait_status == 0
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_forked_child_reads_the_same_values_as_its_parent():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert result.returncode == 0, result.stderr
