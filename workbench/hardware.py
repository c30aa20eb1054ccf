"""What the machine has to work with."""

import math
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path

import psutil
from threadpoolctl import ThreadpoolController

from workbench.errors import LimitError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_GB = 1 << 30


@cache
def cores() -> int:
    """Those that this process may use."""
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """Keeps linear algebra to one thread: the products are small, and results then do not depend on the cores."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


def memory() -> int:
    """The bytes that this process may use: the machine's, or less under a container's limit or `ulimit -v`."""
    limits = [int(psutil.virtual_memory().total)]
    with suppress(OSError, ValueError):
        limits.append(int(_CONTAINER_LIMIT.read_text()))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def check_memory(more_bytes: float, work: str, advice: str) -> None:
    """Refuses `work` if it needs more memory than there is, on top of what this process holds."""
    needed = psutil.Process().memory_info().rss + more_bytes
    if needed > memory():
        rounded_up = math.ceil(10 * needed / _GB) / 10
        raise LimitError(
            f"{work} needs about {rounded_up:.1f} GB of memory, and the limit here is {memory() / _GB:.1f} GB: {advice}"
        )
