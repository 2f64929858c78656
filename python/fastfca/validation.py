"""Validating arguments. Each function returns the value, or raises an `ArgumentError` that names the parameter."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from .errors import ArgumentError
from .messages import format_choices, format_value

#: A closed interval: its lower and upper bound.
Interval = tuple[float, float]


def validate_integer(parameter: str, value: object, minimum: int = 1) -> int:
    # The test for an abstract class is slow.
    if type(value) is int and value >= minimum:
        return value
    if not isinstance(value, bool) and isinstance(value, Integral) and int(value) >= minimum:
        return int(value)
    raise ArgumentError(parameter, f"must be an integer of {minimum} or more, not {format_value(value)}")


def validate_number(parameter: str, value: object, minimum: float = -math.inf, maximum: float = math.inf) -> float:
    if not isinstance(value, bool) and isinstance(value, Real) and minimum <= float(value) <= maximum:
        return float(value)
    if maximum < math.inf:
        expected = f"a number from {minimum:g} to {maximum:g}"
    elif minimum > -math.inf:
        expected = f"a number of {minimum:g} or more"
    else:
        expected = "a number"
    raise ArgumentError(parameter, f"must be {expected}, not {format_value(value)}")


def validate_choice[T](parameter: str, value: T, choices: Collection[T]) -> T:
    for choice in choices:
        # Identity keeps 1 from passing for True, and an array from being compared element by element.
        if value is choice or (isinstance(value, str) and value == choice):
            return value
    raise ArgumentError(parameter, f"must be {format_choices(choices)}, not {format_value(value)}")


def validate_interval(parameter: str, value: Any) -> Interval:
    try:
        low, high = (validate_number(parameter, bound) for bound in value)
    except TypeError, ValueError:
        raise ArgumentError(parameter, f"must be two numbers, low and high, not {format_value(value)}") from None
    if low > high:
        raise ArgumentError(parameter, f"has its lower bound {low:g} above its upper bound {high:g}")
    return low, high


def reject_options(subject: str, /, **options: object) -> None:
    """Raise `ArgumentError` for the first option that is not None, since it would have no effect on `subject`."""
    for parameter, value in options.items():
        if value is not None:
            raise ArgumentError(parameter, f"does not apply to {subject}", hint="Remove it")
