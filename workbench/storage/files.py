"""Saved files: written atomically, marked with a format version, and never pickled.

A bundle is a zip of `header.json` and plain `.npy` arrays.
"""

import io
import json
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Array, JsonObject
from workbench.errors import NewerFormatError, SettingError, StorageError
from workbench.files.sources import MAX_UNPACKED_MB

FORMAT = 3
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0)  # seconds between tries to move a file that is in use


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Turns the system's refusal to write into an error that names `path`."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"could not be saved: {error.strerror or error}. What was saved before is intact", path.name or str(path)
        ) from None


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Turns each way in which a saved file can be missing or damaged into one error."""
    try:
        yield
    except FileNotFoundError:
        raise StorageError("this saved file is missing", name) from None
    except PermissionError as error:
        raise StorageError(f"this saved file could not be opened: {error.strerror}", name) from None
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        SettingError,
    ):
        raise StorageError("this saved file is damaged", name) from None


def write_durably(path: Path, content: bytes | str) -> None:
    """Returns once the content is on the disk. Text is written as UTF-8."""
    with path.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())


def move(source: Path, target: Path) -> None:
    """Renames in one step, over any file at `target`. Windows refuses while either is open, so this waits for readers."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)


def write_atomically(path: Path, content: bytes | str) -> None:
    """A reader finds the old file or the new one, whenever the writer is stopped."""
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    with saving(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_durably(draft, content)
            move(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


def stamped(kind: str, content: Mapping[str, Any]) -> str:
    """JSON that also says its format and its kind."""
    return json.dumps({"format": FORMAT, "kind": kind, **content})


def unstamped(kind: str, text: bytes, name: str) -> JsonObject:
    """The content that was `stamped`. A newer format and another kind are refused."""
    with opening(name):
        content: JsonObject = json.loads(text)
        if content["format"] > FORMAT:
            raise NewerFormatError(
                f"it was saved by a newer workbench (format {content['format']}; this one reads {FORMAT}). Upgrade to open it",
                name,
            )
        if content["kind"] != kind:
            raise StorageError(f"this is not a saved {kind}", name)
    return {key: value for key, value in content.items() if key not in ("format", "kind")}


def open_zip(file: Path | bytes, name: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file)
    if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_UNPACKED_MB * 2**20:
        archive.close()
        raise StorageError(f"a saved file may unpack to {4 * MAX_UNPACKED_MB:,} MB, and this is more", name)
    return archive


def bundle(kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # Unlike writestr, this stamps no date, so equal contents are equal files.
        with archive.open("header.json", "w", force_zip64=True) as file:
            file.write(stamped(kind, header).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def unbundle(kind: str, file: Path | bytes, name: str, arrays: bool = True) -> tuple[JsonObject, dict[str, Array]]:
    """A bundle's header and its arrays by name. Without `arrays`, only the header is read."""
    with opening(name), open_zip(file, name) as archive:
        header = unstamped(kind, archive.read("header.json"), name)
        loaded = {}
        for member in archive.namelist():
            if arrays and member.endswith(".npy"):
                loaded[member.removesuffix(".npy")] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
    return header, loaded
