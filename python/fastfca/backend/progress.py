"""A progress bar that appears only once a job has run for a while."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from ..settings import get_setting

if TYPE_CHECKING:
    from rich.progress import Progress

#: A bar for a shorter job would only flicker.
DELAY_SECONDS = 0.7
# Inside `track_steps`, what receives the completed fraction of each job.
_step_callback: ContextVar[Callable[[float], None] | None] = ContextVar("step_callback", default=None)
# Drawing the bar takes about a millisecond, so a loop reports only as often as the percentage changes.
_MAX_REPORT_COUNT = 100


class ProgressBar:
    """A `Job.progress_callback` that draws on standard error."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._show_time = time.monotonic() + DELAY_SECONDS
        self._display: Progress | None = None
        self._step_callback = _step_callback.get()

    def __call__(self, completed_fraction: float | None) -> None:
        """If `completed_fraction` is None from the first call on, the bar pulses."""
        if self._step_callback is not None:
            self._step_callback(completed_fraction or 0)
            return
        if self._display is None:
            if time.monotonic() < self._show_time or not _is_enabled():
                return
            self._display = _create_display(self._label, total=None if completed_fraction is None else 1)
            self._display.start()
        task_id = self._display.task_ids[0]
        self._display.update(task_id, completed=completed_fraction, refresh=True)

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()


@contextmanager
def track_steps(label: str, step_count: int) -> Iterator[Callable[[], None]]:
    """Show one bar for a series of steps, in which every job moves the bar within its own step.

    Yields:
        The function to call after each step.
    """
    progress_bar = ProgressBar(label)
    finished_count = 0

    def report_step_fraction(step_fraction: float) -> None:
        progress_bar((finished_count + step_fraction) / max(step_count, 1))

    def finish_step() -> None:
        nonlocal finished_count
        finished_count += 1
        report_step_fraction(0)

    with closing(progress_bar), _step_callback.set(report_step_fraction):
        yield finish_step


def track_progress[T](steps: Iterable[T], label: str, step_count: int) -> Iterator[T]:
    """Yield the steps of a loop in Python, and show a bar if it takes long. For steps with jobs, use `track_steps`."""
    report_interval = max(step_count // _MAX_REPORT_COUNT, 1)
    with closing(ProgressBar(label)) as progress_bar:
        for index, step in enumerate(steps):
            if index % report_interval == 0:
                progress_bar(index / step_count)
            yield step


def _create_display(label: str, total: int | None) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, force_terminal=None if _is_notebook() else True)
    display = Progress(
        console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
    )
    display.add_task(label, total=total)
    return display


def _is_notebook() -> bool:
    return "ipykernel" in sys.modules


def _is_enabled() -> bool:
    is_requested = get_setting("progress")
    if is_requested is not None:
        return bool(is_requested)
    return _is_notebook() or bool(sys.stderr and sys.stderr.isatty())
