"""Running under `ulimit -v` (RLIMIT_AS), which also counts address space that is reserved and never used.

Allocators reserve it in large regions whenever a thread first allocates, which no budget can foresee. polars aborts
the process if an allocation then fails.
"""

import os
import sys
from functools import cache

# The parameter of `mallopt`, from glibc's malloc.h.
_M_ARENA_MAX = -8


def get_limit() -> int | None:
    """Return RLIMIT_AS in bytes, or None if there is none. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        soft_limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if soft_limit != resource.RLIM_INFINITY:
            return soft_limit
    return None


def get_available_bytes() -> int:
    """Return the address space that remains under the limit."""
    limit = get_limit()
    if limit is None:
        return sys.maxsize
    import psutil

    # The limit may have been set after fastfca was imported.
    disable_allocator_reservations()
    return max(limit - psutil.Process().memory_info().vms, 0)


@cache
def disable_allocator_reservations() -> None:
    """Make the allocators map about as much as they use, unless the environment configures them."""
    import ctypes

    # pyarrow's default allocator reserves 1 GB on first use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # glibc reserves an arena of 64 MB for each thread. musl has neither arenas nor `mallopt`.
    libc = ctypes.CDLL(None)
    if "MALLOC_ARENA_MAX" not in os.environ and hasattr(libc, "mallopt"):
        libc.mallopt(_M_ARENA_MAX, 1)
