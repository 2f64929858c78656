"""Memory and CPU limits that the environment or the configuration sets."""

import json
import sys

import pytest

import fastfca as ff

MEGABYTE = 10**6
# The mount's type and options, this process's line in /proc/self/cgroup, and the names of the memory files.
CGROUP_VERSIONS = {
    "v1": ("cgroup cgroup rw,memory", "4:memory:", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    "v2": ("cgroup2 cgroup2 rw", "0::", "memory.max", "memory.current", ""),
}


@pytest.fixture(params=CGROUP_VERSIONS)
def set_memory(request, tmp_path, monkeypatch):
    """Simulate a process in the cgroup /pod/app/worker, of which only /pod is mounted."""
    filesystem, membership, limit_file, usage_file, key_prefix = CGROUP_VERSIONS[request.param]
    (tmp_path / "mount/app/worker").mkdir(parents=True)
    (tmp_path / "cgroup").write_text(f"3:cpu:/other\n{membership}/pod/app/worker\n")
    (tmp_path / "mountinfo").write_text(
        f"20 1 8:1 / / rw - ext4 /dev/sda1 rw\n36 20 0:32 /pod {tmp_path}/mount rw shared:9 - {filesystem}\n"
    )
    monkeypatch.setattr("fastfca.cgroups.PROCESS_DIRECTORY", tmp_path)
    monkeypatch.setattr(ff.system, "_read_free_physical_memory", ff.system._read_free_physical_memory.__wrapped__)

    def write_files(path, limit, usage, page_cache=0):
        directory = tmp_path / "mount" / path
        (directory / limit_file).write_text(f"{limit}\n")
        (directory / usage_file).write_text(f"{usage}\n")
        (directory / "memory.stat").write_text(f"anon 1\n{key_prefix}inactive_file {page_cache}\n")

    return write_files


@pytest.mark.parametrize("limited_path", ["", "app", "app/worker"], ids=["mount root", "parent", "leaf"])
def test_limit_of_any_enclosing_cgroup_applies(set_memory, limited_path):
    set_memory("app/worker", "max", 0)
    set_memory(limited_path, 100 * MEGABYTE, 0)
    assert ff.system.get_free_memory() == 100 * MEGABYTE


def test_usage_of_other_processes_counts_but_page_cache_does_not(set_memory):
    set_memory("app/worker", 500 * MEGABYTE, 10 * MEGABYTE)
    set_memory("app", 900 * MEGABYTE, 880 * MEGABYTE, page_cache=20 * MEGABYTE)
    with pytest.raises(ff.LimitError, match="more than the 30 MB"):
        ff.frequent_itemsets([range(30)], min_count=1)


@pytest.fixture(scope="module")
def address_space_outcomes(run_python):
    """The outcome of each call in a process whose RLIMIT_AS leaves 400 MB: its result's length, or "LimitError"."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's resource limits")
    script = """
        import json, resource
        import numpy as np, psutil
        import fastfca as ff
        from tests.examples import generate_baskets, generate_ratings

        baskets = ff.Baskets(generate_baskets(0, 300, 30, 70, 1))
        utility = dict.fromkeys(range(30), 1)
        model = ff.SlopeOne().fit(generate_ratings(0, 30_000, 3000, 300_000))
        outcomes = {"small call before": len(ff.association_rules(baskets, max_length=2).frame)}

        limit = psutil.Process().memory_info().vms + 400_000_000
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
        calls = {
            "frequent": lambda: ff.frequent_itemsets(baskets, min_count=1),
            "closed": lambda: ff.frequent_itemsets(baskets, min_count=1, kind="closed"),
            "rules": lambda: ff.association_rules(baskets, min_count=60).frame,
            "utility": lambda: ff.high_utility_itemsets(baskets, 1, utility=utility),
            "adaptive": lambda: ff.adaptive_rules(baskets, utility, max_itemsets=None),
            "lattice": lambda: ff.Context(~np.eye(30, dtype=bool)).lattice(),
            "recommend": lambda: model.recommend(n=None),
            "small call after": lambda: ff.association_rules(baskets, max_length=2).frame,
        }
        for name, call in calls.items():
            try:
                outcomes[name] = len(call())
            except ff.LimitError:
                outcomes[name] = "LimitError"
        print(json.dumps(outcomes))
    """
    return json.loads(run_python(script))


@pytest.mark.parametrize("call_name", ["frequent", "closed", "rules", "utility", "adaptive", "lattice", "recommend"])
def test_result_that_exceeds_the_address_space_limit_raises_limit_error(address_space_outcomes, call_name):
    assert address_space_outcomes[call_name] == "LimitError"


def test_small_call_succeeds_after_limit_errors(address_space_outcomes):
    assert address_space_outcomes["small call after"] == address_space_outcomes["small call before"]


@pytest.fixture(scope="module")
def oversized_lattice_outcome(run_python):
    """The error message and the peak resident memory of a lattice that needs far more than its 8 GB budget."""
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    script = r"""
        import json, re
        from pathlib import Path
        import numpy as np
        import fastfca as ff

        context = ff.Context(np.random.default_rng(0).random((2000, 300)) < 0.3)
        with ff.config(memory=8_000_000_000, threads=2):
            try:
                context.concepts()
            except ff.LimitError as error:
                status = Path("/proc/self/status").read_text()
                peak_kilobytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1])
                print(json.dumps({"message": str(error), "peak_kilobytes": peak_kilobytes}))
    """
    return json.loads(run_python(script))


def test_oversized_lattice_is_rejected_before_it_fills_the_budget(oversized_lattice_outcome):
    assert oversized_lattice_outcome["peak_kilobytes"] < 1_000_000


def test_oversized_lattice_error_suggests_a_threshold(oversized_lattice_outcome):
    assert "would fit" in oversized_lattice_outcome["message"]


def test_python_cpu_count_sets_the_default_thread_count(run_python, monkeypatch):
    monkeypatch.setenv("PYTHON_CPU_COUNT", "7")
    script = """
        from fastfca.backend.job import start_job
        with start_job("Testing") as job:
            print(job.thread_count)
    """
    assert run_python(script) == "7"
