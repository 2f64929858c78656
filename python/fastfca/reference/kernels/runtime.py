"""Progress reporting and memory accounting for a job."""

from collections.abc import Collection, Iterator

from ...kernel_types import Job, MemoryModel

#: The charge for each itemset, rule or other entry of a result: about the size of a small tuple or set in a dict.
RESULT_ENTRY_BYTES = 260

#: The allowance that callers add to a budget for each item of each basket. `check_memory` does not charge it.
DATABASE_ENTRY_BYTES = 16

#: The progress reports of one loop are limited to this many, which trades a smooth display against callback overhead.
MAX_PROGRESS_REPORTS = 200


def get_memory_model() -> MemoryModel:
    return MemoryModel(
        database_entry_bytes=DATABASE_ENTRY_BYTES,
        itemset_bytes=RESULT_ENTRY_BYTES,
        itemset_item_bytes=0,
        itemset_index_bytes=0,
        rule_bytes=RESULT_ENTRY_BYTES,
    )


def check_memory(job: Job, entry_count: int) -> None:
    """Raise `MemoryError` if a result of `entry_count` entries exceeds the job's budget."""
    if entry_count * RESULT_ENTRY_BYTES > job.memory_budget:
        raise MemoryError


def track_progress[T](job: Job, steps: Collection[T]) -> Iterator[T]:
    """Yield the steps, and report the completed fraction to the job at regular intervals."""
    report_interval = len(steps) // MAX_PROGRESS_REPORTS + 1
    for completed_count, step in enumerate(steps):
        if job.progress_callback and completed_count % report_interval == 0:
            job.progress_callback(completed_count / len(steps))
        yield step
