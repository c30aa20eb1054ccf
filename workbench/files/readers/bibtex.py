"""BibTeX, as reference managers, Web of Science and Scopus write it."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.literature.fields import SCOPUS_ID
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables import known
from workbench.files.tables.table import Table

FORMAT = "BibTeX"
_WORD_WITH_A_COMMAND = re.compile(r"(?<!\S)[^\s\\]*+\\(?:(?<=\\)[a-zA-Z] (?=[a-zA-Z])|\S)*+")
_REFERENCES = re.compile(r"eferences *= *\{[^{}]*")
_HIDDEN_COMMA = "\x1f"
_AS_WRITTEN = ("doi", "url", "file", "unique-id")
_MAX_GROWTH = 10_000
_NAMES = ("author", "editor")
_NOT_INHERITED = (*_AS_WRITTEN, "abstract")
_VALUE_MARKS = re.compile(r'\\.|[{}"#]')
_ENCLOSED = re.compile(r'(?s)\{(.*)\}|"(.*)"')


@dataclass(frozen=True)
class _Entry:
    """`fields` are in LaTeX, under their names in lower case."""

    row: int
    key: str
    type: str
    fields: dict[str, str]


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


def _pieces(value: str) -> list[str]:
    """What # joins in a value, outside braces and quotation marks."""
    if "#" not in value:
        return [value]
    joints = [-1]
    depth = 0
    is_quoted = False
    for mark in _VALUE_MARKS.finditer(value):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if mark[0] == '"' and not depth:
            is_quoted = not is_quoted
        elif mark[0] == "#" and not depth and not is_quoted:
            joints.append(mark.start())
    return [value[start + 1 : end] for start, end in pairwise([*joints, len(value)])]


def _latex(value: str, strings: Mapping[str, str]) -> str:
    """A value with its pieces joined, and the names of `strings` replaced. The parser does not join them."""
    texts = []
    for piece in map(str.strip, _pieces(value)):
        enclosed = _ENCLOSED.fullmatch(piece)
        texts.append(piece[1:-1] if enclosed else strings.get(piece.lower(), piece))
    if sum(map(len, texts)) > len(value) + _MAX_GROWTH:
        raise ValueError(f"its strings add more than {_MAX_GROWTH:,} characters to one value")
    return "".join(texts).replace(_HIDDEN_COMMA, ",")


def _inherit(fields: dict[str, str], parent: Mapping[str, str]) -> dict[str, str]:
    """An entry's fields, and those that it lacks from the entry that its crossref names, whose title is the book's."""
    book = {"booktitle": parent["title"]} if "title" in parent else {}
    return {**book, **{name: value for name, value in parent.items() if name not in _NOT_INHERITED}, **fields}


def _cell(name: str, latex: str) -> str:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    if name in _AS_WRITTEN:
        return re.sub(r"[\\{}]", "", latex)
    if name in _NAMES:  # only within braces is "and" a part of a name
        people = split_multiple_persons_names(latex) if "{" in latex else re.split(r"(?i)\s+and\s+", latex)
        return "; ".join(map(_plain, people))
    if name == "cited-references":  # one to a line, each ended by a full stop
        return _plain(latex.replace(".\n", "\n").replace("\n", "; "))
    if name == "keywords" and ";" not in latex:
        return _plain(latex).replace(",", ";")
    return _plain(latex)


def _cells(entry: _Entry, by_key: Mapping[str, _Entry]) -> dict[str, str]:
    """Scopus keeps its id in a link."""
    parent = by_key.get(entry.fields["crossref"].strip().lower()) if "crossref" in entry.fields else None
    fields = _inherit(entry.fields, parent.fields) if parent else entry.fields
    cells = {"citation key": entry.key, "entry type": entry.type}
    cells |= {name: _cell(name, latex) for name, latex in fields.items()}
    if eid := SCOPUS_ID.search(cells.get("url", "")):
        cells["eid in url"] = eid[1]
    return cells


def _entries(source: Source) -> list[_Entry]:
    """Every entry, with those that the parser sets aside for repeating a key or a field."""
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    # The parser stops at every comma, and most are within lists of references.
    text = _REFERENCES.sub(lambda value: value[0].replace(",", _HIDDEN_COMMA), source.unix_text())
    strings: dict[str, str] = {}
    entries = []
    for parsed in parse_string(text, parse_stack=[]).blocks:
        row = (parsed.start_line or 0) + 1
        block: Any = parsed
        while isinstance(block, ParsingFailedBlock):
            block = block.ignore_error_block
        if block is None:
            cause = "this entry cannot be read. Is a brace, a quotation mark or a comma missing?"
            raise DataError(cause, source.name, row)
        if isinstance(block, String):
            strings[block.key.lower()] = _latex(block.value, strings)
        elif isinstance(block, Entry):
            fields: dict[str, str] = {}
            for field in block.fields:
                fields.setdefault(field.key.lower(), _latex(str(field.value), strings))
            entries.append(_Entry(row, block.key, block.entry_type, fields))
    return entries


def read(source: Source, draft: Draft) -> None:
    for library in ("bibtexparser", "pylatexenc"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    with source.parsing(FORMAT):
        entries = _entries(source)
        by_key = {entry.key.lower(): entry for entry in entries}
        rows = [(entry.row, _cells(entry, by_key)) for entry in entries]
    table = Table.from_objects(plan, rows)
    table.known = known.BIBTEX
    draft.tables.append(table)
