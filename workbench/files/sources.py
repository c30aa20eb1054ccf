"""Files as users give them: loose, in folders or in archives, in any encoding.

Archives are unpacked in memory, so no member can be written anywhere, whatever its name.
"""

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from xml.parsers import expat

from workbench.errors import DataError, LimitError, WorkbenchError

MAX_UPLOAD_MB = 500
MAX_UNPACKED_MB = 1_000
MAX_FILES = 10_000
MAX_ARCHIVE_DEPTH = 4
_MAX_ENTITY = 2_000

_STREAMS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True, eq=False)
class Source:
    """One file. It is `incidental` if it came in a folder or archive rather than by name."""

    name: str
    data: bytes
    incidental: bool = False

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/"))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def members(self) -> list[str]:
        """The names inside, if this is a zip."""
        if not self.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return []
        with self.parsing("zip"):
            return zipfile.ZipFile(io.BytesIO(self.data)).namelist()

    @cached_property
    def encoding(self) -> str:
        if bom := next((name for mark, name in _BOMS.items() if self.data.startswith(mark)), None):
            return bom
        start = self.data[:400]
        for name, zeros in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
            if zeros.count(0) > 0.7 * len(zeros) > 0:
                return name
        lenient = self.data.decode("utf-8", "ignore")
        damaged = len(self.data) - len(lenient.encode())
        if damaged <= len(lenient.encode()) - len(
            lenient
        ):  # more sound UTF-8 than not: damage, rather than another encoding
            return "utf-8-sig"
        if damaged < 0.15 * len(self.data):
            return "cp1252"
        from charset_normalizer import from_bytes

        best = from_bytes(self.data[:200_000]).best()
        return best.encoding if best else "cp1252"

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising a format. Empty for a binary file."""
        start = self.data[:400_000].decode(self.encoding, "ignore")
        return "" if "\0" in start else re.sub(r"\r\n?", "\n", start).lstrip()

    def text(self) -> str:
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            row = self.data.count(b"\n", 0, error.start) + 1
            raise DataError(
                f"a byte here is not {error.encoding} text: save the file as UTF-8", self.name, row
            ) from None

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        numbered = enumerate(self.text().replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
        return [(number, line.strip()) for number, line in numbered if line.strip()]

    @contextmanager
    def parsing(self, kind: str) -> Iterator[None]:
        """Wraps a call to another library's parser. They raise all manner of errors on a damaged file."""
        try:
            yield
        except WorkbenchError:
            raise
        except Exception as error:  # noqa: BLE001
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            raise DataError(f"this is not a readable {kind} file ({cause})", self.name) from None

    def check_entities(self) -> None:
        """Refuses XML whose entities point outside the file or expand to more than ten times its size."""
        sizes: dict[str, int] = {}

        def declared(name: str, parameter: bool, value: str | None, *_: object) -> None:
            if value is None or parameter:
                raise DataError(
                    f"the XML entity {name} is external or a parameter, and these are never read", self.name
                )
            inner = (
                used for used in re.findall(r"&([^#;\s]+);", value) if used not in ("amp", "lt", "gt", "quot", "apos")
            )
            sizes[name] = len(value) + sum(sizes.get(used, _MAX_ENTITY) for used in inner)
            if sizes[name] > _MAX_ENTITY or max(sizes.values()) * self.data.count(b"&") > 10 * len(self.data) + 10**7:
                raise LimitError(f"the XML entity {name} expands too far", self.name)

        parser = expat.ParserCreate()
        parser.EntityDeclHandler = declared
        with self.parsing("XML"):
            parser.Parse(self.data, True)


def _is_litter(path: PurePosixPath) -> bool:
    hidden = any(
        part == "__MACOSX" or (part.startswith((".", "~$")) and part not in (".", "..")) for part in path.parts
    )
    return hidden or path.name.lower() in ("thumbs.db", "desktop.ini")


class _Unpacker:
    def __init__(self) -> None:
        self.bytes_left, self.files_left = MAX_UNPACKED_MB * 2**20, MAX_FILES

    def charge(self, name: str, size: int, files: int = 1) -> None:
        self.bytes_left, self.files_left = self.bytes_left - size, self.files_left - files
        if self.bytes_left < 0 or self.files_left < 0:
            raise LimitError(
                f"a corpus may unpack to {MAX_UNPACKED_MB:,} MB in {MAX_FILES:,} files, and this is more", name
            )

    def inside(self, source: Source) -> list[Source] | None:
        """What an archive holds; None for any other file."""
        data = io.BytesIO(source.data)
        if opener := next((opener for magic, opener in _STREAMS.items() if source.data.startswith(magic)), None):
            with source.parsing("compressed"), opener(data) as stream:
                size = 0
                while size <= self.bytes_left and (chunk := stream.read(2**24)):  # measured before any of it is kept
                    size += len(chunk)
                self.charge(source.name, size)
                stream.seek(0)
                return [Source(re.sub(r"(?i)\.(gz|bz2|xz)$", "", source.name), stream.read(), source.incidental)]
        if source.data[257:262] == b"ustar":
            with source.parsing("tar"), tarfile.open(fileobj=data, mode="r:") as tar:
                files = [member for member in tar if member.isfile()]
                self.charge(source.name, max(0, sum(member.size for member in files) - len(source.data)), len(files))
                return [Source(member.name, (tar.extractfile(member) or data).read(), True) for member in files]
        if source.members:
            with source.parsing("zip"), zipfile.ZipFile(data) as archive:
                entries = [entry for entry in archive.infolist() if not entry.is_dir()]
                self.charge(source.name, sum(entry.file_size for entry in entries), len(entries))
                if "[Content_Types].xml" not in source.members and not all(n.endswith(".npy") for n in source.members):
                    return [
                        Source(entry.filename, archive.open(entry).read(entry.file_size), True) for entry in entries
                    ]
        return None

    def unpack(self, source: Source, depth: int = 0) -> list[Source]:
        if depth > MAX_ARCHIVE_DEPTH:
            raise LimitError(f"archives may be nested {MAX_ARCHIVE_DEPTH} deep", source.name)
        if (inside := self.inside(source)) is None:
            return [source]
        kept = sorted((item for item in inside if not _is_litter(item.path)), key=lambda item: item.name)
        return [file for item in kept for file in self.unpack(item, depth + 1)]


def unpack(sources: Iterable[Source]) -> list[Source]:
    """The plain files in and among `sources`, without the litter that operating systems leave."""
    unpacker = _Unpacker()
    return [file for source in sources for file in unpacker.unpack(source)]


def read_paths(paths: Iterable[Path]) -> list[Source]:
    """Files, and the files under folders."""
    sources, budget = [], _Unpacker()
    for path in paths:
        found = {path.name: path}
        try:
            if path.is_dir():
                names = ((file.relative_to(path).as_posix(), file) for file in path.rglob("*") if file.is_file())
                runs = {
                    file.parent for file in path.rglob("run.zip")
                }  # what `workbench train` wrote is not part of a corpus
                found = {
                    name: file
                    for name, file in sorted(names)
                    if not _is_litter(PurePosixPath(name)) and file.parent not in runs
                }
            budget.charge(str(path), sum(file.stat().st_size for file in found.values()), len(found))
            sources += [Source(name, file.read_bytes(), file is not path) for name, file in found.items()]
        except OSError as error:
            raise DataError(f"cannot be read: {error.strerror}", str(error.filename or path)) from None
    return sources
