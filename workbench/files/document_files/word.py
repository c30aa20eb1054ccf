"""The text of a Word file: its paragraphs, tables, text boxes and notes, with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from workbench.errors import DataError, LimitError, foreign_errors
from workbench.files.sources import Source

MAX_MARKUP_MB = 50  # of XML, unpacked
_UNPACKED_MB = 500  # with the pictures
_OLE = b"\xd0\xcf\x11\xe0"  # how Word wraps a file that has a password
_NOTES = ("/footnotes", "/endnotes")  # how the types of those parts end
# A text box is written twice, for new programs and for old ones.
_SHOWN = "not(ancestor::*[local-name() = 'Fallback' or local-name() = 'del' or local-name() = 'moveFrom'])"


def _check_size(source: Source) -> None:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        sizes = {entry.filename: entry.file_size / 2**20 for entry in archive.infolist()}
    markup = sum(size for name, size in sizes.items() if name.endswith((".xml", ".rels")))
    if markup > MAX_MARKUP_MB or sum(sizes.values()) > _UNPACKED_MB:
        raise LimitError(f"past the limit of {MAX_MARKUP_MB} MB of markup, or {_UNPACKED_MB} MB unpacked", source.name)


def _paragraphs(part: Any) -> Iterator[str]:
    """python-docx lists only the paragraphs and runs at the top level, so these are found by their tags."""
    from docx.oxml.ns import qn

    texts: dict[Any, list[str]] = {}
    for run in part.xpath(f".//*[local-name() = 'r'][{_SHOWN}]"):
        if run.tag == qn("w:r"):
            texts.setdefault(next(run.iterancestors(qn("w:p")), None), []).append(run.text)
    return filter(None, ("".join(runs).strip() for runs in texts.values()))


def word_text(source: Source) -> str:
    import docx
    from docx.oxml import parse_xml

    if source.data.startswith(_OLE):
        raise DataError("locked with a password, or in Word’s old format", source.name)
    with foreign_errors(lambda cause: DataError("damaged", source.name)):
        _check_size(source)
        document = docx.Document(io.BytesIO(source.data))
        relations = document.part.rels.values()
        notes = [parse_xml(relation.target_part.blob) for relation in relations if relation.reltype.endswith(_NOTES)]
        return "\n\n".join(paragraph for part in (document.element, *notes) for paragraph in _paragraphs(part))
