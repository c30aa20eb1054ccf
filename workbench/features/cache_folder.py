"""Where sentence vectors and nearest neighbours are kept.

Work on a project keeps them inside it, so that they count towards its quota and are erased with it.
"""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from workbench.resources import home

CACHE = "cache"


def _has_no_quota(more_bytes: int) -> None: ...


@dataclass(frozen=True)
class CacheFolder:
    """It lies in the folder of a `project`, or else in the home folder. `check_room` raises a LimitError."""

    project: Path | None = None
    check_room: Callable[[int], None] = _has_no_quota

    def made(self) -> Path:
        """Raises an OSError rather than bring a deleted project's folder back."""
        path = (self.project or home()) / CACHE
        path.mkdir(parents=self.project is None, exist_ok=True)
        return path


_AT_HOME = CacheFolder()
_current: ContextVar[CacheFolder] = ContextVar("cache folder", default=_AT_HOME)


def cache_folder() -> CacheFolder:
    return _current.get()


def use_cache_folder(folder: CacheFolder) -> None:
    """For this thread or request, from now on."""
    _current.set(folder)
