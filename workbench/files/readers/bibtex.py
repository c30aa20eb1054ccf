"""BibTeX, as reference managers, Web of Science and Scopus write it."""

import logging
import re
from functools import lru_cache
from typing import Any

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables import known
from workbench.files.tables.table import Table

FORMAT = "BibTeX"
_WORD_WITH_A_COMMAND = re.compile(r"(?<!\S)[^\s\\]*+\\(?:(?<=\\)[a-zA-Z] (?=[a-zA-Z])|\S)*+")
_REFERENCES = re.compile(r"eferences *= *\{[^{}]*")
_HIDDEN_COMMA = "\x1f"
_AS_WRITTEN = ("doi", "url", "file", "unique-id")
_SOURCES = ("journaltitle", "booktitle")


def recognises(source: Source) -> bool:
    """An entry at the start of a line, after nothing but comments or Scopus's two lines of heading."""
    entry = re.search(r"(?m)^[ \t]*@[A-Za-z]+\s*[{(]", source.head)
    if not entry:
        return False
    above = [line for line in source.head[: entry.start()].split("\n") if line.strip() and not line.startswith("%")]
    return source.suffix == ".bib" or not above or above[0].startswith(("Scopus", "This file was created"))


@lru_cache(maxsize=2**16)
def _word(latex: str) -> str:
    """One word at a time, as the converter is slow and few words need it."""
    from pylatexenc.latex2text import LatexNodes2Text

    return str(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&#$])", r"\\\1", latex)))


def _plain(latex: str) -> str:
    if "\\" in latex:
        latex = _WORD_WITH_A_COMMAND.sub(lambda word: _word(word[0]), latex)
    return " ".join(latex.replace("{", "").replace("}", "").split())


def _cells(entry: Any) -> dict[str, str]:
    written = {field.key.lower(): str(field.value).replace(_HIDDEN_COMMA, ",") for field in reversed(entry.fields)}
    if "cited-references" in written:  # one to a line, each ended by a full stop
        written["cited-references"] = written["cited-references"].replace(".\n", "\n").replace("\n", "; ")
    cells = {"citation key": entry.key, "entry type": entry.entry_type}
    for name, value in reversed(written.items()):
        cells[name] = re.sub(r"[\\{}]", "", value) if name in _AS_WRITTEN else _plain(value)
    cells["author"] = cells.get("author", "").replace(" and ", "; ")
    cells["journal"] = next((cells[name] for name in ("journal", *_SOURCES) if cells.get(name)), "")
    if ";" not in cells.get("keywords", ";"):
        cells["keywords"] = cells["keywords"].replace(",", ";")
    return cells


def _entries(source: Source) -> list[Any]:
    """Every entry, with those that the parser sets aside for repeating a key or a field."""
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.library import Library
    from bibtexparser.middlewares import RemoveEnclosingMiddleware
    from bibtexparser.model import Entry, ParsingFailedBlock

    # The parser stops at every comma, and most are within lists of references.
    text = _REFERENCES.sub(lambda value: value[0].replace(",", _HIDDEN_COMMA), source.unix_text())
    entries = []
    for block in parse_string(text).blocks:
        if isinstance(block, Entry):
            entries.append(block)
        elif isinstance(block, ParsingFailedBlock):
            inner = block.ignore_error_block
            while isinstance(inner, ParsingFailedBlock):
                inner = inner.ignore_error_block
            if inner is None:
                cause = "this entry cannot be read. Is a brace, a quotation mark or a comma missing?"
                raise DataError(cause, source.name, (block.start_line or 0) + 1)
            entries += RemoveEnclosingMiddleware().transform(Library([inner])).entries
    return entries


def read(source: Source, draft: Draft) -> None:
    for library in ("bibtexparser", "pylatexenc"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    with source.parsing(FORMAT):
        rows = [(entry.start_line + 1, _cells(entry)) for entry in _entries(source)]
    titles: dict[str, str] = {}
    repeated = []
    for row, cells in rows:
        key = cells["citation key"]
        if titles.setdefault(key, cells.get("title", "")) != cells.get("title", ""):
            cells["citation key"] = f"{key} (row {row})"
            repeated.append(key)
    draft.report("keys that an earlier entry with another title has, renamed", repeated, source.name)
    table = Table.from_objects(plan, rows)
    table.known = known.BIBTEX
    draft.tables.append(table)
