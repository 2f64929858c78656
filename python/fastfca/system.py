"""What this process may use: CPUs, memory, polars' threads and optional packages."""

import os
import sys
import time
from functools import lru_cache
from importlib import import_module
from types import ModuleType

from . import address_space
from .errors import FastFCAError

# Reading the free memory takes longer than a short kernel call, so one reading serves this long.
_MEMORY_CACHE_SECONDS = 0.5

_is_polars_fork_unsafe = False


def get_cpu_count() -> int:
    """Return the number of CPUs that this process may use, or the value of `PYTHON_CPU_COUNT`."""
    return os.process_cpu_count() or 1


def get_free_memory() -> int:
    """Return the bytes that remain under the machine's memory, the cgroup limits and `ulimit -v`."""
    cache_period = int(time.monotonic() / _MEMORY_CACHE_SECONDS)
    return min(_read_free_physical_memory(cache_period), address_space.get_available_bytes())


@lru_cache(maxsize=1)
def _read_free_physical_memory(_cache_period: int) -> int:
    import psutil

    from . import cgroups

    return min(psutil.virtual_memory().available, cgroups.get_available_bytes())


def import_optional(module_name: str, extra: str) -> ModuleType:
    """Import a module, or raise an error that names the extra which installs it."""
    try:
        return import_module(module_name)
    except ImportError as error:
        hint = f"In fastfca's source directory, run pip install '.[{extra}]'"
        raise FastFCAError(f"this needs {module_name}", hint=hint) from error


def is_polars_fork_unsafe() -> bool:
    """Whether polars was loaded before a fork, so that work given to its thread pools may hang in this process."""
    return _is_polars_fork_unsafe


def _record_fork() -> None:
    global _is_polars_fork_unsafe
    _is_polars_fork_unsafe = "polars" in sys.modules


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_record_fork)

# This must precede the import of polars, which starts threads.
if address_space.get_limit() is not None:
    address_space.disable_allocator_reservations()
