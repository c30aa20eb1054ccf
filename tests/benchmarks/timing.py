import re
import statistics
import time
from pathlib import Path


def timed(function):
    """The result, and the seconds that it took."""
    started = time.perf_counter()
    return function(), time.perf_counter() - started


def median_seconds(function, repeats):
    return statistics.median(timed(function)[1] for _ in range(repeats))


def gigabytes():
    """This process's peak memory. `getrusage` would count the peak of the process that started it too."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 2**20
