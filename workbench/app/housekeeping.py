"""Gives back the memory that visitors have left behind."""

import asyncio
import ctypes
import gc
import platform
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyarrow
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from workbench.storage.caches import drop_unused

_EVERY = 10  # seconds
_connected_at: dict[str, float] = {}  # when each tab, by its session's id, was last seen to be connected


def note_this_tab() -> None:
    if context := get_script_run_ctx(suppress_warning=True):
        _connected_at[context.session_id] = time.monotonic()


def _close_departed_tabs(seconds: float) -> int:
    """Streamlit would keep their state and their uploads until another tab disconnects. Returns how many there were."""
    streamlit = runtime.get_instance()
    now = time.monotonic()
    for tab in filter(streamlit.is_active_session, list(_connected_at)):
        _connected_at[tab] = now
    departed = [tab for tab, seen in list(_connected_at.items()) if now - seen >= seconds]
    for tab in departed:
        streamlit.close_session(tab)
        del _connected_at[tab]
    return len(departed)


def _release_free_memory() -> None:
    """Allocators hold on to what is freed, unless they are asked."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@asynccontextmanager
async def housekeeping(idle_seconds: float) -> AsyncIterator[None]:
    """While this is open, whatever has not been used for that long is dropped."""

    async def keep_house() -> None:
        while True:
            await asyncio.sleep(_EVERY)
            if _close_departed_tabs(idle_seconds) + drop_unused(idle_seconds):
                await asyncio.to_thread(_release_free_memory)

    task = asyncio.create_task(keep_house())
    yield
    task.cancel()
