"""Several files of a folder, replaced together or not at all. The folder itself and its other files are never touched.

No file system renames several files in one step, so a save keeps a journal in a hidden folder:

1. The new files are written to `draft`.
2. The old files are moved to `old`.
3. `draft` is renamed to `ready`. This one step decides that the save has happened.
4. The files in `ready` are moved into the folder.

So the folder never shows old and new files side by side. A save that fails before step 3 is undone, and one that fails
after it is finished. If the writer is killed, the next reader or writer does that in its place.
"""

import errno
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from workbench.errors import StorageError
from workbench.storage.files import move, saving, write_durably

_LOCK = ".workbench-lock"
_JOURNAL = ".workbench-saving"


def replace_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Writes `files`, by name, into `folder`. A second writer waits for the first."""
    with saving(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            try:
                _save(folder, files)
            except KeyboardInterrupt:
                _settle(folder)  # it may have been the settling that was interrupted
                raise


@contextmanager
def reading_files(folder: Path) -> Iterator[None]:
    """Within this, `folder` holds all the files of one save, and no writer changes them."""
    with ExitStack() as held:
        if folder.is_dir():
            with suppress(OSError):  # a folder that cannot be written to can still be read
                held.enter_context(_locked(folder))
                _settle(folder)
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with FileLock(folder / _LOCK):
        try:
            yield
        finally:
            # filelock tries again if the file that it waited for is gone. On Windows, it removes the file itself.
            with suppress(OSError):
                (folder / _LOCK).unlink()


def _save(folder: Path, files: Mapping[str, str | bytes]) -> None:
    _settle(folder)
    try:
        _prepare(folder, files)
    finally:
        _settle(folder)


def _prepare(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Steps 1 to 3."""
    draft = folder / _JOURNAL / "draft"
    old = folder / _JOURNAL / "old"
    draft.mkdir(parents=True)
    old.mkdir()
    for name, content in files.items():
        if (folder / name).is_dir():
            raise IsADirectoryError(errno.EISDIR, f"{name} is a folder")
        (draft / name).parent.mkdir(exist_ok=True)
        (old / name).parent.mkdir(exist_ok=True)
        write_durably(draft / name, content)
    for name in files:
        with saving(folder / name), suppress(FileNotFoundError):
            move(folder / name, old / name)
    move(draft, folder / _JOURNAL / "ready")


def _settle(folder: Path) -> None:
    """Finishes or undoes the save in the journal, if there is one. It can be stopped anywhere, and run again."""
    journal = folder / _JOURNAL
    if not journal.exists():
        return
    ready = journal / "ready"
    old = journal / "old"
    kept = ready if ready.exists() else old
    try:
        for path in sorted(filter(Path.is_file, kept.rglob("*"))):
            target = folder / path.relative_to(kept)
            target.parent.mkdir(exist_ok=True)
            move(path, target)
        if old.exists():
            shutil.rmtree(old)  # before `ready` goes, or these files could be taken for the ones to keep
        shutil.rmtree(journal)
    except OSError as error:
        raise StorageError(
            f"a save was left unfinished: {error.strerror or error}. Its files are in {_JOURNAL}, and are put in place when the workbench next uses this folder",
            str(folder),
        ) from None
