"""Measuring a script's duration and peak memory in a new process. Requires Linux and glibc."""

import subprocess
import sys
from typing import NamedTuple

# Without `malloc_trim`, the script would reuse pages that the setup freed, and they would not count as added.
# Writing 5 to `clear_refs` resets the peak resident set size, VmHWM.
_RESET_PEAK_MEMORY = """\
import ctypes
ctypes.CDLL(None).malloc_trim(0)
open('/proc/self/clear_refs', 'w').write('5')
initial_kib = read_status_kib('VmRSS')
"""

_PROGRAM_TEMPLATE = """\
import time
import fastfca as ff

def read_status_kib(field):
    return int(next(line for line in open('/proc/self/status') if line.startswith(field)).split()[1])

initial_kib = 0
{setup}
start_time = time.perf_counter()
{script}
print(time.perf_counter() - start_time, read_status_kib('VmHWM') - initial_kib)
"""


class ResourceUsage(NamedTuple):
    seconds: float
    peak_mb: float
    #: What the setup and the script printed.
    output: str


def run_in_subprocess(script: str, setup: str = "") -> ResourceUsage:
    """Run Python source in a new process that has imported `fastfca as ff`, and return its resource usage.

    Args:
        script: The source to measure.
        setup: Source to run first. With it, `peak_mb` is only what `script` adds to the memory that `setup` retains.
    """
    if setup:
        setup = f"{setup}\n{_RESET_PEAK_MEMORY}"
    program = _PROGRAM_TEMPLATE.format(setup=setup, script=script)
    command = [sys.executable, "-W", "ignore", "-c", program]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    *output_lines, usage_line = process.stdout.splitlines()
    seconds, peak_kib = map(float, usage_line.split()[-2:])
    return ResourceUsage(seconds, round(peak_kib * 1024 / 1e6, 1), "\n".join(output_lines))
