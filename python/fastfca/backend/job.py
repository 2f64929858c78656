"""Starting a job: the threads, memory budget and progress bar of a kernel call."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from .. import address_space, system
from ..errors import LimitError, MemoryBudgetError
from ..kernel_types import Job
from ..messages import format_bytes
from ..settings import MAX_THREADS, get_setting
from .progress import ProgressBar

# One pass over an array of up to this length takes less time than looking up the CPUs and the free memory.
_SMALL_JOB_MAX_LENGTH = 1 << 12
#: An allocation of up to this size is not compared with the budget, since looking that up would take longer than it.
SMALL_ALLOCATION_BYTES = 1 << 20
# The stack of a kernel's thread reserves 16 MiB. With a thread for each 128 MiB, stacks take an eighth of `ulimit -v`.
_ADDRESS_SPACE_PER_THREAD = 128 << 20


def get_memory_budget() -> int:
    """Return the bytes that one job may allocate."""
    configured_budget: int | None = get_setting("memory")
    if configured_budget is not None:
        return configured_budget
    # The remaining quarter is for the caller, and for allocations that no kernel tracks.
    return system.get_free_memory() * 3 // 4


def check_memory(byte_count: int, label: str, hint: str | None = None) -> None:
    """Raise `LimitError` if `byte_count` exceeds the budget. Call it before Python, NumPy or polars allocates them.

    Args:
        byte_count: The estimated peak, including temporary arrays.
        label, hint: As `label` and `memory_hint` of `start_job`.
    """
    if byte_count <= SMALL_ALLOCATION_BYTES:
        return
    memory_budget = get_memory_budget()
    if byte_count > memory_budget:
        raise _make_limit_error(label, memory_budget, hint)


@contextmanager
def start_job(label: str, memory_hint: str | Callable[[Job], str] = "") -> Iterator[Job]:
    """Yield a `Job` for kernel calls, and turn a `MemoryError` inside the block into a `LimitError`.

    Args:
        label: What the job does, for the progress bar and the error.
        memory_hint: How to need less memory, or a function that computes this once the job has failed.
    """
    progress_bar = ProgressBar(label)
    thread_count = get_setting("threads") or _get_default_thread_count()
    job = Job(thread_count, get_setting("simd"), get_memory_budget(), progress_bar)
    try:
        yield job
    except MemoryError as error:
        is_already_explained = isinstance(error, LimitError) and not isinstance(error, MemoryBudgetError)
        if is_already_explained:
            raise
        hint = memory_hint if isinstance(memory_hint, str) else memory_hint(job)
        raise _make_limit_error(label, job.memory_budget, hint or None) from None
    finally:
        progress_bar.close()


def start_array_job(label: str, length: int) -> AbstractContextManager[Job]:
    """As `start_job`, for one pass over an array. A short array gets one thread and no memory limit."""
    if length > _SMALL_JOB_MAX_LENGTH:
        return start_job(label)
    return nullcontext(create_small_job())


def create_small_job() -> Job:
    """Return a job with one thread, no memory limit and no progress bar."""
    return Job(1, get_setting("simd"), sys.maxsize, None)


def _get_default_thread_count() -> int:
    thread_count = min(system.get_cpu_count(), MAX_THREADS)
    limit = address_space.get_limit()
    if limit is None:
        return thread_count
    return min(thread_count, max(limit // _ADDRESS_SPACE_PER_THREAD, 1))


def _make_limit_error(label: str, memory_budget: int, hint: str | None) -> LimitError:
    return LimitError(f"{label} needs more than the {format_bytes(memory_budget)} of memory that it may use", hint=hint)
