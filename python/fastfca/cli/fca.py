"""The commands `fastfca context` and `fastfca implications`."""

from typing import TYPE_CHECKING, Any

import click

from . import options
from .command import Command
from .context_inputs import background_option, load_context, read_background, resolve_attributes

if TYPE_CHECKING:
    from ..fca.bases import BasisKind


@click.command("context", cls=Command)
@click.argument("source", metavar="CONTEXT|LATTICE|EXPLORATION")
@click.option("--object", "objects", multiple=True, metavar="NAME", help="Only these objects. Repeatable.")
@click.option("--attribute", "attributes", multiple=True, metavar="NAME", help="Only these attributes. Repeatable.")
@click.option("--clarify", is_flag=True, help="Drop repeated objects and attributes.")
@click.option("--reduce", is_flag=True, help="Drop all that the lattice's shape does not need.")
@click.option("--transpose", is_flag=True, help="Then swap objects and attributes.")
@click.option("--arrows", is_flag=True, help="Output the arrow relations instead.")
@options.create_output_option(".cxt")
@options.context_file
def show_context(
    source: str,
    objects: tuple[str, ...],
    attributes: tuple[str, ...],
    clarify: bool,
    reduce: bool,
    transpose: bool,
    arrows: bool,
    output: str | None,
    **read_options: Any,
) -> None:
    """Show, select from, reduce or convert a cross table."""
    from ..ids.vocabulary import CommandLineIds
    from .rendering import is_terminal_output, write_result

    is_cxt = options.get_suffix(output) == ".cxt"
    if is_cxt:
        options.reject_given(["arrows"], "does not go with a .cxt output")
    context, _ = load_context(source, read_options)
    if objects or attributes:
        object_names = CommandLineIds(objects).resolve(context._table.objects)
        context = context.select(object_names or None, resolve_attributes(list(attributes), context) or None)
    if clarify:
        context = context.clarify()
    if reduce:
        context = context.reduce()
    if transpose:
        context = context.transpose()
    if arrows:
        write_result(context.compute_arrows(), output)
    elif output and is_cxt:
        context.to_cxt(output)
    elif is_terminal_output(output):
        click.echo(str(context))
    else:
        write_result(context.to_frame(), output)


@click.command(cls=Command)
@click.argument("source", metavar="CONTEXT|LATTICE")
@click.option(
    "--min-count", type=int, default=0, show_default=True, help="Only those whose premise has this many objects."
)
@click.option("--basis", type=click.Choice(["canonical", "proper-premises"]), default="canonical", show_default=True)
@background_option
@options.create_output_option()
@options.context_file
def implications(
    source: str,
    min_count: int,
    basis: "BasisKind",
    background: tuple[str, ...],
    output: str | None,
    **read_options: Any,
) -> None:
    """Find a basis of the implications of a context."""
    from .rendering import write_result

    context, _ = load_context(source, read_options)
    write_result(context.implications(min_count, basis=basis, background=read_background(background, context)), output)
