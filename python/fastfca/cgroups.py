"""The memory that Linux control groups leave to this process."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

PROCESS_DIRECTORY = Path("/proc/self")


class MemoryFiles(NamedTuple):
    """The names that one cgroup version gives to its memory figures."""

    limit: str
    usage: str
    #: The keys in `memory.stat` of the page cache, which counts as usage but is reclaimed on demand.
    page_cache_keys: tuple[str, ...]


_FILES_BY_FILESYSTEM = {
    "cgroup2": MemoryFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
    "cgroup": MemoryFiles(
        "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
    ),
}


def get_available_bytes() -> int:
    """Return the smallest headroom of this process's cgroup and its ancestors, or `sys.maxsize` without a limit."""
    available_bytes = sys.maxsize
    with suppress(OSError):
        for directory, files in _iter_cgroups():
            # A cgroup without a limit has no such file, or the word "max" in it.
            with suppress(OSError, ValueError):
                available_bytes = min(available_bytes, _read_headroom(directory, files))
    return available_bytes


def _read_headroom(directory: Path, files: MemoryFiles) -> int:
    """The usage includes every other process in the cgroup."""
    limit = int((directory / files.limit).read_text())
    usage = 0
    with suppress(OSError):
        usage = int((directory / files.usage).read_text())
        statistics = dict(line.split() for line in (directory / "memory.stat").read_text().splitlines())
        usage -= sum(int(statistics.get(key, 0)) for key in files.page_cache_keys)
    return max(limit - usage, 0)


def _iter_cgroups() -> Iterator[tuple[Path, MemoryFiles]]:
    """Yield the directory of each visible cgroup that contains this process."""
    cgroup_paths = _read_cgroup_paths()
    for line in (PROCESS_DIRECTORY / "mountinfo").read_text(errors="replace").splitlines():
        mount_fields, _, filesystem_fields = line.partition(" - ")
        filesystem, *_, mount_options = filesystem_fields.split(" ")
        has_memory_files = filesystem == "cgroup2" or "memory" in mount_options.split(",")
        if filesystem not in cgroup_paths or not has_memory_files:
            continue
        mount_root, mount_point = mount_fields.split()[3:5]
        cgroup_path = cgroup_paths[filesystem]
        # A container may mount only its own part of the hierarchy.
        if cgroup_path.is_relative_to(mount_root):
            relative_path = cgroup_path.relative_to(mount_root)
            for ancestor in (relative_path, *relative_path.parents):
                yield Path(mount_point, ancestor), _FILES_BY_FILESYSTEM[filesystem]


def _read_cgroup_paths() -> dict[str, PurePosixPath]:
    """Return this process's path in the memory hierarchy, by filesystem type."""
    paths = {}
    for line in (PROCESS_DIRECTORY / "cgroup").read_text(errors="replace").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            paths["cgroup2"] = PurePosixPath(path)
        elif "memory" in controllers.split(","):
            paths["cgroup"] = PurePosixPath(path)
    return paths
