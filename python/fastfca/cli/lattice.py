"""The command `fastfca lattice`."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

import click

from ..errors import ArgumentError
from . import options
from .command import Command
from .context_inputs import load_context

if TYPE_CHECKING:
    import polars as pl

    from ..fca.concept_poset import ConceptPoset
    from ..fca.drawing.diagram import LabelStyle
    from ..fca.lattice import Lattice

_POSITIONED_DIAGRAM_SUFFIXES = (".svg", ".tikz", ".tex")
_DIAGRAM_SUFFIXES = (*_POSITIONED_DIAGRAM_SUFFIXES, ".dot")
# The flags that replace the table of concepts with another, and those that add columns to it.
_TABLE_FLAGS = ("edges", "generators", "rules", "coordinates")
_COLUMN_FLAGS = ("extents", "stability", "exact")


@click.command(cls=Command)
@click.argument("source", metavar="CONTEXT|LATTICE")
@click.option("--min-count", type=int, help="Only concepts with this many objects.  [default: 0]")
@click.option("--aoc", is_flag=True, help="Only the concepts of attributes and objects: the AOC-poset.")
@click.option(
    "--labels", type=click.Choice(["reduced", "full"]), default="reduced", show_default=True, help="For a diagram."
)
@click.option("--positions", metavar="FILE", help="For a diagram: a table as --coordinates writes it.")
@click.option("--extents", is_flag=True, help="Add each concept's objects.")
@click.option("--stability", is_flag=True, help="Add bounds on each concept's stability.")
@click.option("--exact", is_flag=True, help="Add those bounds and the stability itself.")
@click.option("--edges", is_flag=True, help="Output the edges instead, as rows of the concepts from 0.")
@click.option("--generators", is_flag=True, help="Output the minimal generators instead.")
@click.option("--coordinates", is_flag=True, help="Output each concept's position in the diagram instead.")
@click.option("--rules", is_flag=True, help="Output the Luxenburger basis instead; .html is a report.")
@click.option("--min-confidence", type=float, default=0.0, help="For --rules.")
@click.option("--save", metavar="FILE", help="Also save the lattice, to pass in place of CONTEXT later.")
@options.create_output_option(
    *_DIAGRAM_SUFFIXES, ".cxt", ".html", help_text="Write a table, a diagram or the context. .tex is a whole document."
)
@options.context_file
def lattice(
    source: str,
    min_count: int | None,
    aoc: bool,
    labels: "LabelStyle",
    positions: str | None,
    min_confidence: float,
    save: str | None,
    output: str | None,
    **arguments: Any,
) -> None:
    """Find the concepts of a context, or draw its lattice."""
    from .rendering import write_result

    flags = {name for name in (*_TABLE_FLAGS, *_COLUMN_FLAGS) if arguments.pop(name)}
    suffix = options.get_suffix(output)
    _reject_unused_options(suffix, flags, aoc, save)
    context, saved_min_count = load_context(source, arguments)
    if min_count is None:
        min_count = saved_min_count
    # The edges take several times as long as the concepts, so the lattice is built only if it is needed.
    get_lattice = cache(partial(context.lattice, min_count))
    get_poset = partial(context.build_aoc_poset, min_count) if aoc else get_lattice
    if save:
        get_lattice().save(save)
    if output and suffix == ".cxt":
        context.to_cxt(output)
    elif suffix in _DIAGRAM_SUFFIXES:
        _write_diagram(get_poset(), output, labels, positions)
    elif "rules" in flags:
        _write_rules(get_lattice(), min_confidence, output)
    elif "generators" in flags:
        write_result(get_lattice().find_generators(), output)
    elif "coordinates" in flags:
        write_result(get_poset().compute_layout(labels), output)
    elif "edges" in flags:
        write_result(get_poset().edges, output)
    elif "stability" in flags or "exact" in flags:
        write_result(_build_stability_frame(get_lattice(), "exact" in flags, "extents" in flags), output)
    elif (aoc or save) and "extents" not in flags:
        write_result(get_poset().concepts, output)
    else:
        write_result(context.concepts(min_count, "extents" in flags), output)


def _write_diagram(poset: "ConceptPoset", output: str | None, labels: "LabelStyle", positions: str | None) -> None:
    suffix = options.get_suffix(output)
    if suffix == ".dot":
        poset.to_dot(output, labels)
    elif suffix == ".svg":
        poset.to_svg(output, labels, positions=positions)
    else:
        poset.to_tikz(output, labels, positions=positions, standalone=suffix == ".tex")


def _write_rules(lattice: "Lattice", min_confidence: float, output: str | None) -> None:
    from .rendering import is_terminal_output, write_result
    from .rules import build_display_frame

    rules = lattice.mine_rules(min_confidence)
    if output and options.get_suffix(output) == ".html":
        rules.to_html(output)
    else:
        write_result(build_display_frame(rules) if is_terminal_output(output) else rules.frame, output)


def _build_stability_frame(lattice: "Lattice", is_exact: bool, has_extents: bool) -> "pl.DataFrame":
    frame = lattice.stability(is_exact)
    if not has_extents:
        return frame
    stability_columns = [column for column in frame if column.name not in lattice.concepts.columns]
    return lattice.context.concepts(lattice.min_count, extents=True).hstack(stability_columns)


def _reject_unused_options(suffix: str, flags: set[str], aoc: bool, save: str | None) -> None:
    if suffix not in _DIAGRAM_SUFFIXES and "coordinates" not in flags:
        options.reject_given(["labels"], "goes only with a diagram or --coordinates")
    if suffix not in _POSITIONED_DIAGRAM_SUFFIXES:
        options.reject_given(["positions"], "goes only with a .svg, .tikz or .tex output")
    if suffix in (*_DIAGRAM_SUFFIXES, ".cxt"):
        options.reject_given([*_COLUMN_FLAGS, *_TABLE_FLAGS], f"does not go with a {suffix} output")
    if suffix == ".cxt":
        names = ["aoc"] if save else ["aoc", "min_count"]
        options.reject_given(names, "does not go with a .cxt output, which holds the whole context")
    if "rules" not in flags:
        options.reject_given(["min_confidence"], "goes only with --rules")
        if suffix == ".html":
            raise ArgumentError("output", "may end in .html only with --rules")
    if aoc:
        options.reject_given([*_COLUMN_FLAGS, "generators", "rules", "save"], "does not go with --aoc")
    for flag in filter(flags.__contains__, _TABLE_FLAGS):
        other_flags = [name for name in (*_COLUMN_FLAGS, *_TABLE_FLAGS) if name != flag]
        options.reject_given(other_flags, f"does not go with --{flag}")
