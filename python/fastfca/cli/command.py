"""What every command does with errors, notes and Ctrl-C."""

import ast
import io
import os
import re
import shlex
import signal
import sys
import threading
import warnings
from contextlib import suppress
from typing import Any

import click

from ..errors import FastFCAError, InputError, Note
from ..escaping import escape_control_characters
from ..messages import OPTION_MARKUP
from .paths import reject_overwriting

_INPUT_PARAMETERS = (
    "item_values",
    "group_items",
    "source",
    "titles",
    "utility",
    "recommend",
    "history",
    "pairs",
    "exclude_pairs",
    "candidate_pairs",
    "additions",
    "positions",
)
_OUTPUT_PARAMETERS = ("output", "save", "plot", "export_train")


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        _ensure_buffered_stdout()
        _restore_sigint_handler()
        with warnings.catch_warnings():
            warnings.simplefilter("always", Note)
            warnings.showwarning = lambda message, *_, **__: self._print_message("Note", message)
            try:
                _validate_paths(ctx.params)
                return super().invoke(ctx)
            except FastFCAError as error:
                self._print_message("Error", error)
                ctx.exit(2)
            except MemoryError:
                self._print_message("Error", "out of memory")
                ctx.exit(2)
            except KeyboardInterrupt:
                ctx.exit(130)
            except BrokenPipeError:
                # The reader, such as head, has closed the pipe on purpose.
                _discard_stdout()
                ctx.exit(0)
            except OSError as error:
                # Readers and file writers raise InputError, so this is nearly always standard output.
                self._print_message("Error", f"the output is incomplete: {error}")
                _discard_stdout()
                ctx.exit(2)

    def _print_message(self, kind: str, message: object) -> None:
        text = OPTION_MARKUP.sub(self._format_flag, str(message))
        click.echo(f"{kind}: {escape_control_characters(text)}", err=True)

    def _format_flag(self, markup: re.Match[str]) -> str:
        """Return the library's `name=value` as this command's flag, or unchanged if the command has none."""
        name, literal = markup.groups()
        options_by_name = {param.name: param for param in self.params if isinstance(param, click.Option)}
        if name not in options_by_name:
            return markup[0]
        option = options_by_name[name]
        flag = max(option.opts, key=len)
        if option.is_flag:
            return option.secondary_opts[0] if literal == "False" else flag
        try:
            value = ast.literal_eval(literal)
        except SyntaxError, ValueError:
            # It is empty, or a placeholder.
            return f"{flag} {literal}".strip()
        if isinstance(value, tuple):
            separator = " " if option.nargs > 1 else ","
            return f"{flag} {separator.join(map(str, value))}"
        values = value if isinstance(value, list) else [value]
        return " ".join(f"{flag} {_format_argument(value)}" for value in values)


def _format_argument(value: object) -> str:
    return "none" if value is False else shlex.quote(str(value))


def _validate_paths(params: dict[str, Any]) -> None:
    writes_stdout = params.get("output") is None
    if writes_stdout and sys.stdout is None:
        raise InputError("standard output is closed. Redirect it, or pass `output=`")
    input_paths = [params[name] for name in _INPUT_PARAMETERS if params.get(name)]
    input_paths += [*params.get("evaluate", ()), *params.get("lists", ()), *params.get("background", ())]
    output_paths = [params[name] for name in _OUTPUT_PARAMETERS if params.get(name)]
    reject_overwriting(input_paths, output_paths, writes_stdout)


def _restore_sigint_handler() -> None:
    """polars adds a handler to Python's. With both, one SIGINT raises twice, and the second interrupts the cleanup."""
    import polars  # noqa: F401

    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _ensure_buffered_stdout() -> None:
    """Under PYTHONUNBUFFERED the stream is raw, and a raw write may silently take only part of its data."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.RawIOBase):
        stream = sys.stdout
        sys.stdout = open(stream.fileno(), "w", encoding=stream.encoding, errors=stream.errors, closefd=False)  # noqa: SIM115


def _discard_stdout() -> None:
    """Python would otherwise fail again when it flushes the buffer at exit."""
    with suppress(OSError, AttributeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
