"""The fields of a record in one spelling, whichever program exported them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

from workbench.files.tables.cells import split_cell

DOI = re.compile(r"10\.[0-9]{4,9}/(?:\[[^\s\[\]]*\]|[^\s,\]])+")  # a bracket that it did not open ends a list of them
SCOPUS_ID = re.compile(r"eid=(2-s2\.0-[0-9]+)")
_SURNAME = re.compile(r"(?:(?:van|von|der|den|de|del|di|da|dos|du|le|la|el|al|ter|ten|mc|mac|st)[ .-]+)*[^\s,.;-]+")
_NAME_ALONE = re.compile(r"[^\d,:/]{2,40},? (?:[^\W\d_]\.[ -]?)+(?:,? Jr\.?)?|[Ee]t al\.?")
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_ACCENT = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """In lower case, with accents parted from their letters and dropped."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def squeezed(text: str) -> str:
    """The letters and digits alone."""
    letters = folded(text)
    if letters.isascii():  # the same, several times as fast
        return letters.encode().translate(None, _ASCII_MARKS).decode()
    return _NOT_A_LETTER_OR_DIGIT.sub("", letters)


@lru_cache(maxsize=2**17)
def surname(name: str) -> str:
    """The first word of a name that is written surname first, with any particles before it."""
    found = _SURNAME.search(folded(name))
    return squeezed(found[0]) if found else ""


def first_author(authors: str) -> set[str]:
    """What the first author's surname may be: a name with no comma may be written in either order."""
    name = authors.partition(";")[0]
    spellings = [name] if "," in name else [name, name.strip().rpartition(" ")[2]]
    return {found for spelling in spellings if len(found := surname(spelling)) > 1}


def doi_key(doi: str) -> str:
    return doi.lower().rstrip(".;")


def _first(pattern: str | re.Pattern[str]) -> Callable[[str], str]:
    search = re.compile(pattern).search
    return lambda cell: found[0] if (found := search(cell)) else ""


def _doi(cell: str) -> str:
    """In an address, a DOI's brackets are escaped."""
    return _first(DOI)(unquote(cell) if "doi.org/" in cell else cell)


def _year(cell: str) -> str:
    """A spreadsheet may have given it a thousands mark."""
    marked = re.fullmatch(r"([12])[,.\s]([0-9]{3})", cell)
    return marked[1] + marked[2] if marked else _first("[0-9]{4}")(cell)


def _list(cell: str) -> str:
    return cell.replace("|", "; ")


def _authors(cell: str) -> str:
    """Parted by semicolons. Scopus once parted them by the commas after their initials."""
    cell = _list(cell)
    return cell if ";" in cell else re.sub(r"(?<=\.), (?!Jr)", "; ", cell)


def _abstract(cell: str) -> str:
    return "" if cell == "[No abstract available]" else cell


_STANDARD = {
    "doi": _doi,
    "year": _year,
    "volume": lambda cell: cell.removesuffix(".0"),
    "page": _first(r"[^\s.–-]+"),
    "authors": _authors,
    "keywords": _list,
    "abstract": _abstract,
}


def standard_cells(field: str, cells: list[str]) -> list[str]:
    """A bare DOI, a year alone, the first page, and lists parted by semicolons."""
    return list(map(_STANDARD[field], cells)) if field in _STANDARD else cells


def split_references(cell: str) -> tuple[str, ...]:
    """The references in a cell. A semicolon with no space after it may be within a DOI.

    Scopus also parts the authors of one reference by semicolons, so a name on its own joins what follows.
    """
    if cell.startswith('["'):
        return tuple(split_cell(cell, "semicolon"))
    is_list_of_ids = " " not in cell and "<" not in cell
    pieces = (
        re.split(r"(?i)(?<!\.0\.CO);|[|\n]", cell)
        if is_list_of_ids
        else cell.replace(";\n", "\n").replace("\n", "; ").split("; ")
    )
    references = []
    names = ""
    for piece in map(str.strip, pieces):
        if piece.endswith((".", " al")) and _NAME_ALONE.fullmatch(piece):
            names += f"{piece}, "
        elif piece:
            references.append(names + piece)
            names = ""
    return tuple(references)
