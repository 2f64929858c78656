"""The errors that fastfca raises, and the warning that it emits.

A message writes an option as `name=value` in backticks, which the command line shows as its own flag. Code that handles
an error reads its fields, never its message.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Self


class Suggestion(dict[str, Any]):
    """The keywords of one plausible reading of an ambiguous input."""

    #: When this reading is right, as in "for invoice lines". It may be empty.
    purpose: str

    def __init__(self, purpose: str = "", /, **options: Any) -> None:
        super().__init__(options)
        self.purpose = purpose

    def extend(self, options: Mapping[str, Any]) -> Self:
        """Return this suggestion with the answer to a further question."""
        return type(self)(self.purpose, **{**self, **options})


def format_options(options: Mapping[str, Any], separator: str = " ") -> str:
    """Return keywords in the markup of messages, each value as a Python literal."""
    return separator.join(f"`{name}={_format_literal(value)}`" for name, value in options.items())


def _format_literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_format_literal, value))}]"
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
    # A backtick would end the markup.
    return literal.replace("`", "\\x60")


class FastFCAError(Exception):
    """The base of every error that fastfca raises. Its message is "location: problem. hint".

    Attributes:
        problem: What is wrong.
        location: The file, line or column at fault, or None.
        parameter: The keyword argument that is at fault or that would solve the problem, or None.
        hint: What to do about it, or None.
    """

    def __init__(
        self, problem: str, *, location: str | None = None, parameter: str | None = None, hint: str | None = None
    ) -> None:
        self.problem = problem
        self.location = location
        self.parameter = parameter
        self.hint = hint
        super().__init__(self._format_message())

    def _format_message(self) -> str:
        message = f"{self.location}: {self.problem}" if self.location else self.problem
        return f"{message}. {self.hint}" if self.hint else message

    def __reduce__(self) -> tuple[Any, ...]:
        # The default would call a subclass's constructor with the message alone.
        return _restore_error, (type(self), self.args), vars(self)


class InputError(FastFCAError, ValueError):
    """A file, table or argument cannot be used as it is.

    Attributes:
        suggestions: For an ambiguous input, the reader's keywords for each plausible reading. Each has been tried, and
            reads without a further question.
    """

    def __init__(
        self,
        problem: str,
        *,
        location: str | None = None,
        parameter: str | None = None,
        hint: str | None = None,
        suggestions: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        self.suggestions: list[Any] = [
            options if isinstance(options, Suggestion) else Suggestion(**options) for options in suggestions
        ]
        super().__init__(problem, location=location, parameter=parameter, hint=hint)

    def _replace_suggestions(self, suggestions: Iterable[Suggestion], given_options: Mapping[str, Any]) -> None:
        """List these suggestions in the message. The attribute has them as plain dicts, with the given options."""
        self.suggestions = list(suggestions)
        self.args = (self._format_message(),)
        self.suggestions = [{**given_options, **suggestion} for suggestion in self.suggestions]

    def _format_message(self) -> str:
        choices = [f"{format_options(suggestion)} {suggestion.purpose}".strip() for suggestion in self.suggestions]
        message = super()._format_message()
        return f"{message}. Pass {'; or '.join(choices)}" if choices else message


class ArgumentError(InputError):
    """An argument violates a requirement, such as "must be a number, not 'x'"."""

    def __init__(self, parameter: str, requirement: str, *, hint: str | None = None) -> None:
        super().__init__(f"`{parameter}=` {requirement}", parameter=parameter, hint=hint)
        self.requirement = requirement


class UnknownIdError(FastFCAError, KeyError):
    """A user, item, object or attribute is not in the data."""

    def __str__(self) -> str:
        # KeyError would show the message in quotes.
        return Exception.__str__(self)


class LimitError(FastFCAError, MemoryError):
    """The job would exceed the available memory or a stated limit."""


class MemoryBudgetError(LimitError):
    """A kernel exceeded its job's memory budget. `start_job` replaces it with an error that has a hint."""


class Note(UserWarning):
    """A warning about data that was dropped or a value that was chosen automatically. Filter it as any warning."""


def _restore_error(error_type: type[FastFCAError], args: tuple[Any, ...]) -> FastFCAError:
    error = Exception.__new__(error_type)
    error.args = args
    return error
