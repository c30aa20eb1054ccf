"""How much the visitors of a shared server may store."""

import math
import os
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import LimitError
from workbench.resources import home

VISITOR_QUOTA_MB = 500
SERVER_QUOTA_MB = 20_000
_SMALL_EDIT = 4_000  # bytes
_SECONDS_TO_TRUST = 5  # the sum of all visitors' files
_FAR_FROM_FULL = 0.5  # the share of the server's quota up to which that sum is trusted at all


def visitors_folder() -> Path:
    return home() / "visitors"


def files_in(folder: Path) -> list[Path]:
    """Unlike `Path.rglob`, this passes over a folder that another visitor renames or deletes meanwhile."""
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def _megabytes(folder: Path) -> float:
    total = 0
    for path in files_in(folder):
        with suppress(OSError):  # another job's temporary file may vanish meanwhile
            total += path.stat().st_size
    return total / 2**20


def is_a_visitors(workspace: Path) -> bool:
    return workspace.parent == visitors_folder()


def _check_visitors_room(workspace: Path, more_bytes: int) -> None:
    if _megabytes(workspace) + more_bytes / 2**20 > VISITOR_QUOTA_MB:
        raise LimitError(
            f"your projects may take {VISITOR_QUOTA_MB} MB on this server. "
            "Delete a project or some runs, and erase them for good"
        )


@dataclass
class _RoomTaken:
    """A folder's size when it was last added up, with all that this process has allowed since."""

    megabytes: float = 0.0
    measured_at: float = -math.inf


_rooms_taken: defaultdict[Path, _RoomTaken] = defaultdict(_RoomTaken)
_measuring = threading.Lock()


def _takes_room_on_server(more_bytes: int) -> bool:
    """False if there is none. Adding up all files for each of a class that arrives together would take quadratic time."""
    more = more_bytes / 2**20
    with _measuring:
        taken = _rooms_taken[visitors_folder()]
        is_recent = time.monotonic() - taken.measured_at < _SECONDS_TO_TRUST
        if not is_recent or taken.megabytes + more > _FAR_FROM_FULL * SERVER_QUOTA_MB:
            taken.megabytes = _megabytes(visitors_folder())
            taken.measured_at = time.monotonic()
        taken.megabytes += more
        return taken.megabytes <= SERVER_QUOTA_MB


def check_room(workspace: Path, more_bytes: int) -> None:
    """Refuses to add that much to a folder of projects, if it is a visitor's and a quota does not allow it."""
    if not is_a_visitors(workspace):
        return
    _check_visitors_room(workspace, more_bytes)
    if not _takes_room_on_server(more_bytes):
        raise LimitError(
            "this server's space for projects is full. "
            "Delete a project and erase it for good, or tell whoever runs the server"
        )


def check_room_for_edit(workspace: Path, more_bytes: int) -> None:
    """The same, but a small edit is not worth adding up every visitor's files."""
    if more_bytes > _SMALL_EDIT:
        check_room(workspace, more_bytes)
    elif is_a_visitors(workspace):
        _check_visitors_room(workspace, more_bytes)
