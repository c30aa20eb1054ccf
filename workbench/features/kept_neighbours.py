"""Nearest neighbours on disk, so that one search serves every process and every k."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np

from workbench.features.neighbours import Nearest
from workbench.resources import home
from workbench.steps import Work

MAX_KEPT_MB = 1_000
_VERSION = 1  # raise it with any change to the features or to the search


def _save(nearest: Nearest, path: Path) -> None:
    """Whole or not at all. The files that were used longest ago make room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        np.savez(file, others=nearest.others, similarities=nearest.similarities)
    os.replace(file.name, path)
    kept_bytes = 0
    for other in sorted(path.parent.iterdir(), key=os.path.getmtime, reverse=True):
        kept_bytes += other.stat().st_size
        if kept_bytes > MAX_KEPT_MB << 20 and other != path:
            other.unlink()


def kept(description: object, search: Callable[[], Work[Nearest]]) -> Work[Nearest]:
    """What `search` found for the same description, or else what it finds now. A disk that fails only costs time."""
    name = hashlib.sha256(repr((_VERSION, description)).encode()).hexdigest()[:32]
    path = home() / "cache" / "neighbours" / f"{name}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as saved:
        nearest = Nearest(saved["others"], saved["similarities"])
        path.touch()
        return nearest
    nearest = yield from search()
    with suppress(OSError):
        _save(nearest, path)
    return nearest
