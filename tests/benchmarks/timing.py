import statistics
import time


def timed(function):
    """The result, and the seconds that it took."""
    started = time.perf_counter()
    return function(), time.perf_counter() - started


def median_seconds(function, repeats):
    return statistics.median(timed(function)[1] for _ in range(repeats))
