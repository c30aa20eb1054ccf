"""How much the visitors of a shared server may store."""

import os
from contextlib import suppress
from pathlib import Path

from workbench.errors import LimitError
from workbench.resources import home

VISITOR_QUOTA_MB = 500
SERVER_QUOTA_MB = 20_000
_SMALL_EDIT = 4_000  # bytes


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


def check_room(workspace: Path, more_bytes: int) -> None:
    """Refuses to add that much to a folder of projects, if it is a visitor's and a quota does not allow it."""
    if not is_a_visitors(workspace):
        return
    _check_visitors_room(workspace, more_bytes)
    if _megabytes(visitors_folder()) + more_bytes / 2**20 > SERVER_QUOTA_MB:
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
