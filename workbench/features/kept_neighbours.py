"""Nearest neighbours on disk, so that one search serves every process and every k."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np

from workbench.errors import LimitError
from workbench.features.cache_folder import cache_folder
from workbench.features.neighbours import Nearest
from workbench.steps import Work

MAX_KEPT_MB = 1_000
_VERSION = 2  # raise it with any change to the features or to the search


def _save(nearest: Nearest, path: Path) -> None:
    """Whole or not at all. The files that were used longest ago make room."""
    cache_folder().check_room(nearest.others.nbytes + nearest.similarities.nbytes)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        np.savez(file, others=nearest.others, similarities=nearest.similarities)
    os.replace(file.name, path)
    kept_bytes = 0
    for other in sorted(path.parent.iterdir(), key=os.path.getmtime, reverse=True):
        kept_bytes += other.stat().st_size
        if kept_bytes > MAX_KEPT_MB << 20 and other != path:
            other.unlink()


def _path_for(description: object) -> Path:
    folder = cache_folder().made() / "neighbours"
    folder.mkdir(exist_ok=True)
    return folder / f"{hashlib.sha256(repr((_VERSION, description)).encode()).hexdigest()[:32]}.npz"


def kept(description: object, search: Callable[[], Work[Nearest]]) -> Work[Nearest]:
    """What `search` found for the same description, or else what it finds now. A full or failing disk only costs time."""
    with suppress(OSError, ValueError, EOFError, BadZipFile):
        path = _path_for(description)
        with path.open("rb") as file, np.load(file) as saved:
            path.touch()
            return Nearest(saved["others"], saved["similarities"])
    nearest = yield from search()
    with suppress(OSError, LimitError):
        _save(nearest, _path_for(description))
    return nearest
