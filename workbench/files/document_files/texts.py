"""The text of one file that is a document."""

import re
from dataclasses import dataclass
from enum import StrEnum

from workbench.errors import DataError, LimitError
from workbench.files.document_files.pdf import pages_of
from workbench.files.document_files.typesetting import running_text
from workbench.files.document_files.word import word_text
from workbench.files.sources import Source

MAX_FILE_MB = 100
MAX_CHARACTERS = 10_000_000
_LEAST_ON_A_PAGE = 20  # characters. A scan may have a stamp or a page number as its only text
# It is left out, since its tags may give the class away.
_FRONT_MATTER = re.compile(r"\A---\n[a-z_-]+:.*\n(?:(?:[\w-]+:|[ #-](?!--)).*\n)*+---\n")


class FileKind(StrEnum):
    TEXT = "text"
    MARKDOWN = "Markdown"
    PDF = "PDF"
    WORD = "Word"

    @property
    def is_plain_text(self) -> bool:
        return self in (FileKind.TEXT, FileKind.MARKDOWN)


_BY_SUFFIX = {
    ".txt": FileKind.TEXT,
    ".text": FileKind.TEXT,
    ".md": FileKind.MARKDOWN,
    ".markdown": FileKind.MARKDOWN,
    ".pdf": FileKind.PDF,
    ".docx": FileKind.WORD,
}


def kind_of(source: Source) -> FileKind | None:
    """None for a file that is no document. One with no suffix, or a number or words for one, may be text."""
    if source.data.startswith(b"%PDF-"):
        return FileKind.PDF
    has_no_suffix = re.fullmatch(r"\.?\d*|.*\s.*", source.suffix) is not None
    return _BY_SUFFIX.get(source.suffix, FileKind.TEXT if has_no_suffix else None)


@dataclass(frozen=True)
class FileText:
    """Only a PDF has `pages`."""

    text: str
    pages: int = 0
    pages_without_text: int = 0


def _plain_text(source: Source) -> str:
    if source.data.strip() and not source.head:
        raise DataError("not text", source.name)
    return source.unix_text().strip()


def _markdown_text(source: Source) -> str:
    """Without its markup, or the addresses of its links."""
    from markdown_it import MarkdownIt

    paragraphs = []
    for block in MarkdownIt().enable(["table", "strikethrough"]).parse(_FRONT_MATTER.sub("", _plain_text(source))):
        if block.type == "inline":
            shown = (part for part in block.children or () if part.type != "html_inline")
            paragraphs.append("".join(" " if part.type.endswith("break") else part.content for part in shown))
        else:
            paragraphs.append(re.sub(r"<[^<>]*>", " ", block.content) if block.type == "html_block" else block.content)
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def _pdf_text(source: Source) -> FileText:
    pages = pages_of(source)
    is_blank = [not page.strip() for page in pages]
    has_only_stamps = len(pages) > 1 and all(len(page.strip()) < _LEAST_ON_A_PAGE for page in pages)
    if all(is_blank) or has_only_stamps:
        raise DataError("scanned, with no text until a program for OCR adds it", source.name)
    return FileText(running_text(pages), len(pages), sum(is_blank))


def text_of(source: Source) -> FileText:
    """Raises an error whose message completes "the file is …"."""
    if len(source.data) > MAX_FILE_MB * 2**20:
        raise LimitError(f"past the limit of {MAX_FILE_MB} MB", source.name)
    if not source.data:
        raise DataError("empty", source.name)
    match kind_of(source):
        case FileKind.PDF:
            read = _pdf_text(source)
        case FileKind.WORD:
            read = FileText(word_text(source))
        case FileKind.MARKDOWN:
            read = FileText(_markdown_text(source))
        case _:
            read = FileText(_plain_text(source))
    if not read.text:
        raise DataError("without any text", source.name)
    if len(read.text) > MAX_CHARACTERS:
        raise LimitError(f"past the limit of {MAX_CHARACTERS:,} characters", source.name)
    return read
