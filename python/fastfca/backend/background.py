"""Running a blocking library call on another thread, so that the caller can draw a bar and receive SIGINT."""

import threading
from collections.abc import Callable
from concurrent import futures
from contextlib import closing

from .progress import ProgressBar

_POLL_INTERVAL_SECONDS = 0.1


def run_in_background[T](function: Callable[[], T], label: str) -> T:
    """Return `function()`, which must release the GIL. After SIGINT it may run on, and its result is discarded."""
    future: futures.Future[T] = futures.Future()

    def resolve_future() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    # Unlike an executor's threads, a daemon does not delay the exit of the process.
    threading.Thread(target=resolve_future, daemon=True).start()
    with closing(ProgressBar(label)) as progress_bar:
        while futures.wait([future], _POLL_INTERVAL_SECONDS).not_done:
            progress_bar(None)
    return future.result()
