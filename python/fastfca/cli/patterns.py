"""The commands `fastfca subgroups` and `fastfca patterns`, on a table of values."""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .command import Command

if TYPE_CHECKING:
    import polars as pl

    from ..fca.intervals import IntervalPatterns


@click.command(cls=Command)
@click.argument("source", metavar="TABLE")
@click.option(
    "--target", required=True, metavar="COL[=VALUE]", help="A column of flags, or a column and its value or [LOW,HIGH]."
)
@click.option("--top", type=int, default=10, show_default=True, metavar="N", help="The number of patterns.")
@click.option("--max-attributes", type=int, help="The maximum number of conditions in a pattern.")
@click.option(
    "--max-overlap", type=float, default=0.75, show_default=True, help="Drop patterns that overlap a better one more."
)
@options.bins
@options.create_output_option()
@options.value_table_file
def subgroups(
    source: str,
    target: str,
    top: int,
    max_attributes: int | None,
    max_overlap: float,
    bins: Any,
    output: str | None,
    **read_options: Any,
) -> None:
    """Find the intervals and categories that best explain a yes-or-no target."""
    table = _read_table(source, read_options)
    _write_patterns(table.find_subgroups(target, top, max_attributes, bins, max_overlap=max_overlap), "pattern", output)


@click.command(cls=Command)
@click.argument("source", metavar="TABLE")
@click.option("--min-count", type=int, default=1, show_default=True, help="Only concepts with this many objects.")
@options.max_width
@click.option("--extents", is_flag=True, help="Add each concept's objects.")
@options.create_output_option()
@options.value_table_file
def patterns(
    source: str, min_count: int, max_width: Any, extents: bool, output: str | None, **read_options: Any
) -> None:
    """Find the interval pattern concepts of a table of numbers."""
    _write_patterns(_read_table(source, read_options).concepts(min_count, max_width, extents), "intent", output)


def _read_table(source: str, read_options: dict[str, Any]) -> "IntervalPatterns":
    from ..fca.intervals import IntervalPatterns
    from ..ingest.input_file import InputFile
    from .inputs import report_schema

    file: Any = InputFile(source)
    table = IntervalPatterns(file, **read_options)
    report_schema(source, table._table.schema)
    return table


def _write_patterns(frame: "pl.DataFrame", pattern_column: str, output: str | None) -> None:
    """A terminal gets each pattern as text."""
    import polars as pl

    from .rendering import is_terminal_output, write_result

    def format_patterns(rows: pl.DataFrame) -> pl.DataFrame:
        texts = [" and ".join(map(_format_condition, pattern)) for pattern in rows[pattern_column].to_list()]
        return rows.with_columns(pl.Series(pattern_column, texts, pl.String))

    if is_terminal_output(output):
        write_result(frame, output, format_patterns, truncate=pattern_column == "intent")
    else:
        write_result(frame, output)


def _format_condition(condition: dict[str, Any]) -> str:
    from ..ingest.column_values import format_number

    if condition["low"] is None:
        return f"{condition['attribute']}={condition['value']}"
    low = format_number(condition["low"])
    high = format_number(condition["high"])
    interval = low if low == high else f"[{low}, {high}]"
    return f"{condition['attribute']}={interval}"
