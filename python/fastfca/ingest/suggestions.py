"""Completing the suggestions of an error by trying them, so that each one reads without a further question."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from ..errors import FastFCAError, InputError, Suggestion
from ..messages import silence_warnings
from .options import ReadOptions

type Reader = Callable[[ReadOptions], object]

# Each attempt reads the whole input, and a longer list is no help.
_MAX_SUGGESTIONS = 8
_MAX_ATTEMPTS = 24


def read_with_suggestions[T](read: Callable[[ReadOptions], T], options: ReadOptions, verify: Reader | None = None) -> T:
    """Return `read(options)`. If that fails, keep only the suggestions with which `verify`, or else `read`, works."""
    try:
        return read(options)
    except InputError as error:
        if not error.suggestions:
            raise
        # The traceback holds the columns of the failed attempt.
        error.__traceback__ = None
        with silence_warnings():
            suggestions = _complete_suggestions(verify or read, options, error.suggestions, iter(range(_MAX_ATTEMPTS)))
            error._replace_suggestions(islice(suggestions, _MAX_SUGGESTIONS), options.to_keywords())
        raise


def _complete_suggestions(
    read: Reader, options: ReadOptions, suggestions: list[Suggestion], attempts: Iterator[int]
) -> Iterator[Suggestion]:
    """Yield the suggestions that work. One that leads to another question is yielded with each answer to that."""
    for suggestion, _ in zip(suggestions, attempts, strict=False):
        try:
            extended_options = replace(options, **suggestion)
            read(extended_options)
        except InputError as error:
            answers = [answer for answer in error.suggestions if not _contradicts(answer, suggestion)]
        except FastFCAError:
            continue
        else:
            yield suggestion
            continue
        yield from map(suggestion.extend, _complete_suggestions(read, extended_options, answers, attempts))


def _contradicts(answer: Mapping[str, Any], suggestion: Mapping[str, Any]) -> bool:
    """Whether an answer changes a decision of the suggestion, or adds nothing to it."""
    shared_names = answer.keys() & suggestion.keys()
    return shared_names == answer.keys() or any(answer[name] != suggestion[name] for name in shared_names)
