"""`ff.config`, and the environment variables behind it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, get_args

from .errors import ArgumentError, InputError
from .validation import validate_choice, validate_integer, validate_number

Backend = Literal["rust", "python"]
SimdLevel = Literal["baseline", "avx2", "avx512"]

#: Above the CPU count of any current machine; a larger value is a mistake that would exhaust the process's threads.
MAX_THREADS = 1024
# The kernels take sizes as 64-bit integers, and must be able to add two of them.
_MAX_BYTES = 1 << 62
_CHOICES = {"backend": get_args(Backend), "simd": get_args(SimdLevel)}
_overrides: ContextVar[dict[str, Any] | None] = ContextVar("fastfca.config", default=None)


@contextmanager
def config(
    *,
    backend: Backend | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    memory: int | None = None,
    table_memory: int | None = None,
    simd: SimdLevel | None = None,
) -> Iterator[None]:
    """Change how fastfca runs inside a `with` block, in this thread.

    Each argument but `progress` has an environment variable, such as FASTFCA_BACKEND and FASTFCA_THREADS.

    Args:
        backend: "rust", or "python" for the reference. A model keeps the backend that fitted it.
        threads: By default, one for each CPU that the process may use.
        progress: Whether long jobs show a bar. By default they do in a terminal or notebook.
        memory: The bytes that one job may allocate. By default, three quarters of the free memory.
        table_memory: The bytes that a model may use to store its item × item table.
        simd: The instruction set. By default, the best that the processor has.

    Returns:
        A context manager, which restores the previous settings on exit.

    Raises:
        InputError: A value is invalid.

    Example:
        >>> import fastfca as ff
        >>> with ff.config(threads=1):
        ...     itemsets = ff.frequent_itemsets([["tea", "jam"], ["tea"]], min_count=2)
        >>> itemsets["items"].to_list()
        [['tea']]
    """
    overrides = dict(_overrides.get() or {})
    arguments = {"backend": backend, "threads": threads, "memory": memory, "table_memory": table_memory, "simd": simd}
    for name, value in arguments.items():
        if value is not None:
            overrides[name] = _validate_setting(name, value)
    if progress is not None:
        overrides["progress"] = progress
    with _overrides.set(overrides):
        yield


def get_setting(name: str) -> Any:
    """Return the value from `config` or else from the environment, or None for the default."""
    overrides = _overrides.get()
    if overrides and name in overrides:
        return overrides[name]
    if name == "progress":
        return None
    variable = f"FASTFCA_{name.upper()}"
    text = os.environ.get(variable)
    if not text:
        return None
    value = int(text) if text.isdecimal() else text
    try:
        return _validate_setting(name, value)
    except ArgumentError as error:
        raise InputError(f"{variable} {error.requirement}") from None


def _validate_setting(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return validate_choice(name, value, _CHOICES[name])
    if name == "threads":
        thread_count = validate_integer(name, value)
        validate_number(name, thread_count, 1, MAX_THREADS)
        return thread_count
    return min(validate_integer(name, value, minimum=0), _MAX_BYTES)
