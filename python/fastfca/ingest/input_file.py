"""Opening a file as a source of rows. Its content decides its format, never its name."""

import re
from contextlib import suppress

from ..errors import InputError
from ..parsers.byte_stream import FileSource, get_source_name, read_bytes, to_utf8
from ..parsers.delimited import DelimitedTable
from ..parsers.raw_table import RawTable, RowRange
from ..parsers.signatures import identify_format
from ..parsers.spmf import is_spmf, is_spmf_sequences
from ..tables.typed_table import TypedTable
from ..validation import validate_choice
from .infer.dialect import infer_dialect
from .options import ReadOptions
from .source import UNSPLIT_FORMAT, Document, Source

_ROW_OPTIONS = ("skip_rows", "separator", "sheet")
# A separator before any opening bracket, which would begin a list inside the cell.
_CELL_WITH_SEPARATOR = re.compile(r"[^\[({<]+?[,;|\t]")


class InputFile:
    """The bytes of a file, which can be opened several times with different options."""

    def __init__(self, source: FileSource) -> None:
        self.name = get_source_name(source)
        self._content = read_bytes(source)
        self._last_opened: tuple[object, Source] | None = None

    def open(self, options: ReadOptions) -> Source:
        # Checking suggestions reads a file again, and parsing a workbook is slow.
        key = options.encoding, options.sheet, options.separator, options.joined, options.layout == "spmf"
        if self._last_opened is None or self._last_opened[0] != key:
            self._last_opened = key, self._parse(options)
        source = self._last_opened[1]
        if isinstance(source, Document):
            options.reject(f"a {source.format} file", *_ROW_OPTIONS, "header", "skip_footer", "ignore_columns")
        elif isinstance(source, TypedTable):
            options.reject(f"a {source.format} file", *_ROW_OPTIONS)
            validate_choice("header", options.header, (None, True))
        return source

    def _parse(self, options: ReadOptions) -> Source:
        file_format = identify_format(self._content, self.name)
        if file_format == "Parquet":
            from ..parsers.parquet import ParquetTable

            return ParquetTable(self._content, self.name)
        if file_format == "xlsx":
            from ..parsers.excel import ExcelTable

            return _split_pasted_lines(ExcelTable(self.name, self._content, options.sheet), options)
        if file_format == "ConExp":
            return Document(self.name, file_format, self._content)
        return self._parse_text(to_utf8(self._content, options.encoding, self.name), options)

    def _parse_text(self, utf8: bytes, options: ReadOptions) -> Source:
        # In another encoding, the signature shows only after decoding.
        file_format = identify_format(utf8, self.name)
        if file_format == "JSON Lines":
            from ..parsers.json_lines import JsonLinesTable

            return JsonLinesTable(utf8, self.name)
        if file_format != "text":
            return Document(self.name, file_format, utf8)
        if is_spmf_sequences(utf8):
            problem = f"{self.name} is an SPMF sequence database, which fastfca does not read"
            raise InputError(problem, hint="Write a line for each basket, without the markers -1 and -2")
        if options.layout == "spmf" or (options.separator is None and is_spmf(utf8)):
            return Document(self.name, "SPMF", utf8)
        options.reject(f"{self.name}, which is not a workbook", "sheet")
        # Where items are joined in a cell, spaces are more likely inside it than between cells.
        allow_spaces = options.joined is None
        dialect = infer_dialect(utf8, options.separator, allow_spaces)
        # `separator=` describes the pasted lines. The spreadsheet's own may follow them, as in "a,b;;".
        if options.separator is not None and dialect != (outer_dialect := infer_dialect(utf8, None, allow_spaces)):
            with suppress(InputError):
                table = _split_pasted_lines(DelimitedTable(self.name, utf8, outer_dialect), options)
                if table.format == UNSPLIT_FORMAT:
                    return table
        return _split_pasted_lines(DelimitedTable(self.name, utf8, dialect), options)


def _split_pasted_lines(table: RawTable, options: ReadOptions) -> RawTable:
    """A spreadsheet that expects another separator puts each line in one cell, and saves it so."""
    if options.joined is not None or not _has_unsplit_lines(table, options.separator):
        return table
    (lines,) = table.read_columns(RowRange(0), 1, [0], typed=False)
    utf8 = "\n".join(line or "" for line in lines.to_list()).encode()
    dialect = infer_dialect(utf8, options.separator, allow_spaces=True)
    if not _has_unsplit_lines(table, dialect.separator):
        return table
    split_table = DelimitedTable(table.name, utf8, dialect)
    split_table.format = UNSPLIT_FORMAT
    split_table.sheet = table.sheet
    return split_table


def _has_unsplit_lines(table: RawTable, separator: str | None) -> bool:
    if max(map(len, table.head), default=0) != 1:
        return False
    lines = [row[0] for row in table.head if row]
    separated_lines = [line for line in lines if _CELL_WITH_SEPARATOR.match(line) and (separator or "") in line]
    return len(lines) > 1 and 2 * len(separated_lines) >= len(lines)
