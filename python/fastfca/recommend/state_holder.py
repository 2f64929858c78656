"""Replacing or changing a model's state while other threads query it."""

import time
from dataclasses import replace

from ..backend.job import start_job
from ..errors import FastFCAError
from ..kernel_types import RatingChanges
from .model_state import ModelState
from .rwlock import ReadWriteLock
from .training_data import Extension

# An update holds back new requests for at most this long while it waits for the current ones.
_READER_TIMEOUT_SECONDS = 0.015
# After a swap, the updating thread holds the old state for this long, so that the requests on it can finish.
_RELEASE_DELAY_SECONDS = 0.02


class StateHolder:
    """A request reads `state` inside `with lock:`. An update holds `lock.writer_lock` throughout."""

    def __init__(self) -> None:
        self.state: ModelState | None = None
        self.lock = ReadWriteLock()

    def set_state(self, state: ModelState) -> None:
        with self.lock.writer_lock:
            self.swap_state(state)

    def swap_state(self, state: ModelState) -> None:
        """The caller holds the writer lock. A request that has begun finishes on the old state."""
        old_state = self.state
        if old_state is None:
            self.state = state
            return
        state.fill_caches(old_state)
        self.state = state
        if self.lock.has_other_readers():
            # Whichever thread is the last to hold the old state frees it, which takes longer than a request may.
            time.sleep(_RELEASE_DELAY_SECONDS)

    def try_update_in_place(self, extension: Extension) -> bool:
        """Change the kernel's model, or change nothing and return False. The caller holds the writer lock."""
        old_state = self.state
        assert old_state is not None
        data = extension.training_data
        new_state = replace(old_state, item_statistics=data)
        # This can take longer than the update, which is wasted unless requests come between updates.
        if self.lock.has_other_readers():
            new_state.fill_caches(old_state)
        changes = extension.changes
        kernel_changes = RatingChanges(changes.users, changes.items, changes.values, len(data.users), len(data.items))
        with start_job("Updating") as job, self.lock.try_exclude_readers(_READER_TIMEOUT_SECONDS) as is_exclusive:
            if not is_exclusive:
                return False
            # Set first: Ctrl-C can arrive only once the kernel has returned, and by then the kernel has changed.
            self.state = new_state
            try:
                is_updated = new_state.backend_model.update(job, kernel_changes)
            except FastFCAError:
                self.state = old_state
                raise
            if not is_updated:
                self.state = old_state
        return is_updated
