"""Files as users give them: loose, in folders or in archives, in any encoding.

Archives are unpacked in memory, so no member can be written anywhere, whatever its name.
"""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from xml.parsers import expat

import chardet

from workbench.errors import DataError, LimitError, SettingError, foreign_errors
from workbench.files.plan import Question

MAX_UPLOAD_MB = 500
MAX_UNPACKED_MB = 1_000
MAX_FILES = 10_000
MAX_ARCHIVE_DEPTH = 4
# Those that are guessed: Unicode, and what spreadsheets save. With more to choose from, short files go wrong.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "mac-roman"),
    *("cp932", "gb18030", "big5", "cp949"),
)
UNREADABLE = "\N{REPLACEMENT CHARACTER}"
_ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tar|tgz)$")
_MAX_ENTITY = 2_000
_HEADER_BYTES = 12  # enough for each decompressor to refuse what is not its own


@dataclass(frozen=True, eq=False)
class Source:
    """One file. It is `incidental` if it came in a folder or archive rather than by name.

    `origin` then has the names of the folders and archives that lead to its `name`.
    """

    name: str
    data: bytes
    incidental: bool = False
    given_encoding: str | None = None
    origin: tuple[str, ...] = ()

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/"))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def members(self) -> list[str]:
        """The names inside, if this is a zip."""
        with self.parsing("zip"):
            is_zip = zipfile.is_zipfile(io.BytesIO(self.data))
            return zipfile.ZipFile(io.BytesIO(self.data)).namelist() if is_zip else []

    @property
    def is_encoding_guessed(self) -> bool:
        return not (self.given_encoding or self.data.startswith(BOM_UTF8))

    @cached_property
    def encoding(self) -> str | None:
        """The one that the user or the file's own mark names, or else a guess. None if the bytes are not text."""
        if not self.is_encoding_guessed:
            return self.given_encoding or "utf-8"
        guess = chardet.detect(self.data, max_bytes=sys.maxsize, include_encodings=ENCODINGS, compat_names=False)
        return guess["encoding"]

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising a format. Empty for a binary file."""
        start = self._decoded(self.data[:400_000], "ignore") if self.encoding else ""
        return "" if "\0" in start else re.sub(r"\r\n?", "\n", start).lstrip()

    def _decoded(self, data: bytes, errors: str) -> str:
        encoding = self.encoding or "utf-8"
        try:
            return data.removeprefix(BOM_UTF8).decode(encoding, errors).removeprefix("\ufeff")
        except LookupError:
            raise SettingError(f"no encoding {encoding}: give a name such as utf-8, cp1250 or mac-roman") from None
        except ValueError as error:
            row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise Question(f"this is not {encoding} text. Name its encoding", "encoding", self.name, row) from None

    def text(self) -> str:
        """A byte that does not fit the encoding becomes `UNREADABLE`."""
        return self._decoded(self.data, "replace")

    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        numbered = enumerate(self.unix_text().split("\n"), 1)
        return [(number, stripped) for number, line in numbered if (stripped := line.strip())]

    def unix_text(self) -> str:
        """The text with each line ended by a line feed alone."""
        return self.text().replace("\r\n", "\n").replace("\r", "\n")

    def parsing(self, kind: str) -> AbstractContextManager[None]:
        """Wraps a call to another library's parser."""
        return foreign_errors(lambda cause: DataError(f"this is not a readable {kind} file ({cause})", self.name))

    def check_entities(self) -> None:
        """Refuses XML whose entities point outside the file or expand to more than ten times its size."""
        sizes: dict[str, int] = {}

        def declared(name: str, parameter: bool, value: str | None, *_: object) -> None:
            if value is None or parameter:
                raise DataError(
                    f"the XML entity {name} is external or a parameter, and these are never read", self.name
                )
            inner = [
                used for used in re.findall(r"&([^#;\s]+);", value) if used not in ("amp", "lt", "gt", "quot", "apos")
            ]
            sizes[name] = len(value) + sum(sizes.get(used, _MAX_ENTITY) for used in inner)
            largest_expansion = max(sizes.values()) * self.data.count(b"&")
            if sizes[name] > _MAX_ENTITY or largest_expansion > 10 * len(self.data) + 10**7:
                limit = f"an entity may have {_MAX_ENTITY:,} characters, and may not swell the file tenfold"
                raise LimitError(f"the XML entity {name} expands too far: {limit}. Save it without entities", self.name)

        parser = expat.ParserCreate()
        parser.EntityDeclHandler = declared
        with self.parsing("XML"):
            parser.Parse(self.data, True)


def _is_litter(path: PurePosixPath) -> bool:
    folders_and_name = [part for part in path.parts if part not in (".", "..")]
    is_hidden = any(part == "__MACOSX" or part.startswith((".", "~$")) for part in folders_and_name)
    return is_hidden or path.name.lower() in ("thumbs.db", "desktop.ini")


def _opener(data: bytes) -> Callable[[io.BytesIO], Any] | None:
    """What opens a gzip, bzip2 or xz stream; None for anything else."""
    if len(data) <= _HEADER_BYTES:
        return None
    formats: list[tuple[Any, Callable[[io.BytesIO], Any]]] = [
        (zlib.decompressobj(wbits=16 + zlib.MAX_WBITS), gzip.open),
        (bz2.BZ2Decompressor(), bz2.open),
        (lzma.LZMADecompressor(lzma.FORMAT_XZ), lzma.open),
    ]
    for decompressor, opener in formats:
        with suppress(zlib.error, OSError, lzma.LZMAError):
            decompressor.decompress(data[:_HEADER_BYTES])
            return opener
    return None


def _name_of(entry: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8 without saying so, and Python then reads them in the code page of DOS."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


class _Unpacker:
    """Unpacks within one budget of bytes and files."""

    def __init__(self, keeps_bad_archives: bool = False) -> None:
        self.keeps_bad_archives = keeps_bad_archives
        self.bytes_left = MAX_UNPACKED_MB * 2**20
        self.files_left = MAX_FILES

    def charge(self, name: str, size: int, files: int = 1) -> None:
        self.bytes_left -= size
        self.files_left -= files
        if self.bytes_left < 0 or self.files_left < 0:
            limit = f"a corpus may unpack to {MAX_UNPACKED_MB:,} MB in {MAX_FILES:,} files"
            raise LimitError(f"{limit}, and this is more: use a part of it, or join its files into one table", name)

    def _stream(self, source: Source, opener: Callable[[io.BytesIO], Any]) -> list[Source]:
        with source.parsing("compressed"), opener(io.BytesIO(source.data)) as stream:
            size = 0
            while size <= self.bytes_left and (chunk := stream.read(2**24)):  # measured before any of it is kept
                size += len(chunk)
            self.charge(source.name, size)
            stream.seek(0)
            return [Source(re.sub(r"(?i)\.(gz|bz2|xz)$", "", source.name), stream.read(), source.incidental)]

    def _tar(self, source: Source) -> list[Source]:
        with tarfile.open(fileobj=io.BytesIO(source.data), mode="r:") as tar:
            files = [member for member in tar if member.isfile()]
            growth = sum(member.size for member in files) - len(source.data)
            self.charge(source.name, max(0, growth), len(files))
            return [Source(member.name, file.read(), True) for member in files if (file := tar.extractfile(member))]

    def _zip(self, source: Source) -> list[Source] | None:
        with source.parsing("zip"), zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            self.charge(source.name, sum(entry.file_size for entry in entries), len(entries))
            is_office_file = "[Content_Types].xml" in source.members or "mimetype" in source.members
            is_npz = all(name.endswith(".npy") for name in source.members)
            if is_office_file or is_npz:
                return None
            return [Source(_name_of(entry), archive.open(entry).read(entry.file_size), True) for entry in entries]

    def inside(self, source: Source) -> list[Source] | None:
        """What an archive holds; None for any other file."""
        if source.suffix == ".docx":  # a zip, whose parts do not count as files. Its reader has limits of its own
            return None
        if opener := _opener(source.data):
            return self._stream(source, opener)
        with source.parsing("tar"):
            if tarfile.is_tarfile(io.BytesIO(source.data)):
                return self._tar(source)
        return self._zip(source) if source.members else None

    def unpack(self, source: Source, depth: int = 0) -> list[Source]:
        if depth > MAX_ARCHIVE_DEPTH:
            raise LimitError(f"archives may be nested {MAX_ARCHIVE_DEPTH} deep: unpack this one first", source.name)
        try:
            inside = self.inside(source)
        except DataError:
            if not self.keeps_bad_archives:
                raise
            inside = None
        kept = sorted((item for item in inside or () if not _is_litter(item.path)), key=lambda item: item.name)
        if inside is None or (self.keeps_bad_archives and not kept):
            return [source]
        archive = PurePosixPath(_ARCHIVE_SUFFIX.sub("", str(source.path)))
        origin = source.origin if _opener(source.data) else (*source.origin, *archive.parts)
        return [file for item in kept for file in self.unpack(replace(item, origin=origin), depth + 1)]


def unpack(sources: Iterable[Source], keeps_bad_archives: bool = False) -> list[Source]:
    """The plain files in and among `sources`, without the litter that operating systems leave.

    With `keeps_bad_archives`, one that is damaged or empty counts as a plain file, and spoils no other.
    """
    unpacker = _Unpacker(keeps_bad_archives)
    given = list(sources)
    kept = [source for source in given if not _is_litter(source.path)] or given
    return [file for source in kept for file in unpacker.unpack(source)]


def _files_under(folder: Path) -> dict[str, Path]:
    """By their names within the folder. What `workbench train` wrote there is not part of a corpus."""
    runs = {file.parent for file in folder.rglob("run.zip")}
    files = [file for file in folder.rglob("*") if file.is_file() and file.parent not in runs]
    named = sorted((file.relative_to(folder).as_posix(), file) for file in files)
    return {name: file for name, file in named if not _is_litter(PurePosixPath(name))}


def read_paths(paths: Iterable[Path]) -> list[Source]:
    """Files, and the files under folders."""
    sources = []
    budget = _Unpacker()
    for path in paths:
        try:
            found = _files_under(path) if path.is_dir() else {path.name: path}
            budget.charge(str(path), sum(file.stat().st_size for file in found.values()), len(found))
            origin = (path.resolve().name,) if path.is_dir() else ()
            sources += [
                Source(name, file.read_bytes(), file is not path, origin=origin) for name, file in found.items()
            ]
        except OSError as error:
            raise DataError(f"cannot be read: {error.strerror}", str(error.filename or path)) from None
    return sources
