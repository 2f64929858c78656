"""The command `fastfca explore`. The dialogue is on standard error, so that standard output has only the result."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..errors import ArgumentError, InputError, UnknownIdError
from ..escaping import escape_control_characters
from . import options
from .command import Command
from .context_inputs import background_option, open_context, read_background, resolve_attributes, split_names
from .paths import reject_overwriting

if TYPE_CHECKING:
    from ..fca.exploration import Exploration, Question
    from ..input_types import Id

_STATE_SUFFIX = ".exploration"


@click.command(cls=Command)
@click.argument("source", metavar="[CONTEXT|EXPLORATION]", required=False)
@click.option("--attribute", "attributes", multiple=True, metavar="NAME", help="Start from no objects. Repeatable.")
@background_option
@click.option("--save", metavar="FILE", help=f"Where the state is kept.  [default: CONTEXT{_STATE_SUFFIX}]")
@options.create_output_option(".cxt", help_text="Write the accepted implications, or the context as .cxt.")
@options.context_file
def explore(
    source: str | None,
    attributes: tuple[str, ...],
    background: tuple[str, ...],
    save: str | None,
    output: str | None,
    **read_options: Any,
) -> None:
    """Complete a context by answering questions about its implications.

    The state is saved after each answer. To resume, run the same command again, or pass the saved file.
    """
    from .rendering import write_result

    exploration, state_path = _open_exploration(source, attributes, background, save, read_options)
    reject_overwriting([], [state_path, *filter(None, [output])], writes_stdout=output is None)
    # A path that cannot be written must fail before the first answer.
    exploration.save(state_path)
    _print_line(f"Attributes: {_join_names(exploration.context.attributes)}")
    try:
        _ask_questions(exploration, state_path)
    except EOFError:
        _print_line("")
    status = "Complete" if exploration.question is None else "Not complete"
    _print_line(f"{status}. The state is in {state_path}")
    if output and options.get_suffix(output) == ".cxt":
        exploration.context.to_cxt(output)
    else:
        write_result(exploration.implications, output, truncate=False)


def _open_exploration(
    source: str | None,
    attributes: tuple[str, ...],
    background: tuple[str, ...],
    save: str | None,
    read_options: dict[str, Any],
) -> "tuple[Exploration, str]":
    """Return a new or a saved exploration, and the path of its state."""
    from ..fca.context import Context
    from ..fca.exploration import Exploration

    if source == "-":
        raise InputError("standard input is needed for the answers, so the context must be a file")
    if source is None:
        if not attributes or save is None:
            raise InputError("pass a context, or else `attributes=` for each attribute and `save=`")
        options.reject_given(read_options, "goes only with a context file")
        loaded: Any = Context({}, attributes=attributes)
    else:
        options.reject_given(["attributes"], "does not go with a context file")
        loaded = open_context(source, read_options)
    if isinstance(loaded, Exploration):
        options.reject_given(["background"], f"cannot change {source}, which has its own")
        assert source is not None
        if save is None:
            return loaded, source
        if Path(save).expanduser().exists():
            raise ArgumentError("save", f"names {save}, which exists and would be lost")
        return loaded, save
    context = loaded if isinstance(loaded, Context) else loaded.context
    state_path = save or f"{source}{_STATE_SUFFIX}"
    return _resume_if_saved(Exploration(context, read_background(background, context)), state_path), state_path


def _resume_if_saved(new_exploration: "Exploration", state_path: str) -> "Exploration":
    """Earlier answers are never overwritten."""
    from ..fca.exploration import Exploration
    from ..loading import load

    if not Path(state_path).expanduser().is_file():
        return new_exploration
    saved = load(state_path)
    if not isinstance(saved, Exploration) or not saved._has_same_start(new_exploration):
        hint = "To go on with it, pass it in place of the context. To start anew, pass another `save=`"
        raise InputError(f"{state_path} exists, and did not start from this context and background", hint=hint)
    _print_line(f"Resuming {state_path}")
    return saved


def _ask_questions(exploration: "Exploration", state_path: str) -> None:
    while (question := exploration.question) is not None:
        subject = f"every object with {_join_names(question.premise)}" if question.premise else "every object"
        _print_line("")
        _print_line(f"Does {subject} have {_join_names(question.conclusion)}?")
        try:
            match _read_answer("[y]es, [n]o, [u]ndo, [q]uit").casefold():
                case "y" | "yes":
                    exploration.accept()
                case "n" | "no":
                    _ask_counterexample(exploration, question)
                case "u" | "undo":
                    exploration.undo()
                case "q" | "quit":
                    return
                case _:
                    continue
        except (InputError, UnknownIdError) as error:
            _print_line(f"Rejected: {error}")
            continue
        exploration.save(state_path)


def _ask_counterexample(exploration: "Exploration", question: "Question") -> None:
    from ..ids.vocabulary import CommandLineIds

    context = exploration.context
    (name,) = CommandLineIds([_read_answer("The name of a counterexample")]).resolve(context._table.objects)
    besides = f" besides {_join_names(question.premise)}" if question.premise else ""
    attributes = resolve_attributes(split_names(_read_answer(f"Its attributes{besides}, with commas")), context)
    exploration.reject(name, [*question.premise, *attributes])


def _read_answer(prompt: str) -> str:
    click.echo(f"{escape_control_characters(prompt)}: ", nl=False, err=True)
    line: str = sys.stdin.readline() if sys.stdin else ""
    if not line:
        raise EOFError
    if not sys.stdin.isatty():
        _print_line(line.strip())
    return line.strip()


def _print_line(text: str) -> None:
    click.echo(escape_control_characters(text), err=True)


def _join_names(names: "list[Id]") -> str:
    return ", ".join(map(str, names))
