"""The locks of a model: many threads query it, and one at a time updates it."""

import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

_live_locks: weakref.WeakSet[ReadWriteLock] = weakref.WeakSet()


class ReadWriteLock:
    """`with lock:` reads. A writer holds `writer_lock` throughout, and excludes readers only for a change in place."""

    def __init__(self) -> None:
        self.reset()
        _live_locks.add(self)

    def reset(self) -> None:
        self.writer_lock = threading.Lock()
        self._entry_lock = threading.Lock()
        self._reader_exited = threading.Condition(threading.Lock())
        self._reader_thread_ids: set[int] = set()
        self._last_reader_id: int | None = None

    def __enter__(self) -> None:
        with self._entry_lock:
            self._last_reader_id = threading.get_ident()
            self._reader_thread_ids.add(self._last_reader_id)

    def __exit__(self, *_: object) -> None:
        with self._reader_exited:
            self._reader_thread_ids.discard(threading.get_ident())
            self._reader_exited.notify()

    def has_other_readers(self) -> bool:
        """Whether the last read since readers were excluded was by another thread."""
        return self._last_reader_id not in (None, threading.get_ident())

    @contextmanager
    def try_exclude_readers(self, timeout_seconds: float) -> Iterator[bool]:
        """Hold back new readers inside the block, and yield whether the current ones finished within the timeout."""
        with self._entry_lock:
            self._last_reader_id = None
            with self._reader_exited:
                # A read that Ctrl-C interrupted may have left this thread's own id in the set.
                is_exclusive = self._reader_exited.wait_for(
                    lambda: self._reader_thread_ids <= {threading.get_ident()}, timeout_seconds
                )
            yield is_exclusive


def _reset_locks_after_fork() -> None:
    """The threads that held a lock do not exist in the child."""
    for lock in _live_locks:
        lock.reset()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_reset_locks_after_fork)
