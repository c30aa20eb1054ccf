"""Bibliographies with a tag at the start of each line: RIS, Web of Science's plain text, and MEDLINE."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.literature.fields import SCOPUS_ID
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables import known
from workbench.files.tables.table import Table

RIS = "RIS"
WEB_OF_SCIENCE = "Web of Science text"
MEDLINE = "MEDLINE"
Record: TypeAlias = dict[str, list[str]]  # the lines of each tag

_RIS_START = re.compile(r"\nTY  -")
_WOS_START = re.compile(r"\nPT [A-Z]")
_MEDLINE_START = re.compile(r"\nPMID- ")
_RETYPED_TAG = re.compile(r"\n(?=.{4}[-–])(?!.{2}[ A-Z]{2}-[ \n])([A-Z][A-Z0-9]{1,3})[ \xa0]*[-–][ \xa0]")
_LINE_BREAK = "\x1f"
_RIS_SYNONYMS = {"T1": "TI", "N2": "AB", "A1": "AU", "Y1": "PY", "JF": "T2", "JO": "T2", "JA": "J2"}
_RIS_LISTS = ("AU", "KW", "CR", "UR")
_WOS_LISTS = ("AU", "AF", "CR", "C1")


def is_ris(source: Source) -> bool:
    return (
        _RIS_START.search(f"\n{source.head[:2_000]}") is not None
        and re.search(r"(?m)^ER  -|\ATY", source.head) is not None
    )


def is_web_of_science(source: Source) -> bool:
    return re.match(r"FN [^\n\t]*\n\s*VR |PT [A-Z] *\n[A-Z]{2} ", source.head) is not None


def is_medline(source: Source) -> bool:
    return source.head.startswith("PMID- ")


class _AnyTag(dict[str, str]):
    """For rispy: every tag keeps its name, and is a list of lines."""

    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


def _text(source: Source) -> str:
    """With a line feed before every line, and without the byte-order marks of files that were joined end to end."""
    return "\n" + source.unix_text().replace("\ufeff", "")


def _with_plain_tags(text: str) -> str:
    """A word processor turns the hyphen after a tag into a dash, and a web page the spaces into no-break ones."""
    return _RETYPED_TAG.sub(lambda tag: f"\n{tag[1]:4}- ", text)


def _starting_rows(text: str, start: re.Pattern[str]) -> Iterator[int]:
    row = 1  # of the line after `position`
    position = 0
    for found in start.finditer(text):
        row += text.count("\n", position, found.start())
        position = found.start()
        yield row


def _parse(source: Source, format: str, start: re.Pattern[str]) -> list[tuple[int, Record]]:
    """The records of RIS or Web of Science, each with its first row. rispy passes over one that lacks its end."""
    import rispy

    text = _with_plain_tags(_text(source)) if format == RIS else _text(source)
    tags: Any = _AnyTag()
    parser = rispy.RisParser if format == RIS else rispy.WokParser
    one_line_a_field = text.replace("\n   ", _LINE_BREAK)  # rispy's time goes by the number of lines
    with source.parsing(format):
        records = rispy.loads(
            one_line_a_field if format == WEB_OF_SCIENCE else text,
            implementation=parser,
            mapping=tags,
            list_tags=tags,
            delimiter_tags_mapping={},
        )
    rows = list(_starting_rows(text, start))
    for at, row in enumerate(rows):
        if at >= len(records) or isinstance(records[at][parser.START_TAG], list):
            raise DataError("this record does not end with ER. Was the file cut short?", source.name, row)
    if len(records) != len(rows):
        raise DataError(f"each record must begin with its type, as in {parser.START_TAG}", source.name)
    for record in records:
        record[parser.START_TAG] = [record[parser.START_TAG]]
    return list(zip(rows, records, strict=True))


def _joined(record: Record, lists: tuple[str, ...]) -> dict[str, str]:
    cells = {}
    for tag, lines in record.items():
        joint = "; " if tag in lists else " "
        cells[tag] = joint.join(filter(None, lines)).replace(_LINE_BREAK, joint)
    cells.pop("", None)  # blank lines
    return cells


def _add(
    source: Source, format: str, export: known.Known, rows: list[tuple[int, dict[str, str]]], draft: Draft
) -> None:
    table = Table.from_objects(draft.plan(source.name, format, Role.DOCUMENTS), rows)
    table.known = export
    draft.tables.append(table)


def read_web_of_science(source: Source, draft: Draft) -> None:
    rows = [(row, _joined(record, _WOS_LISTS)) for row, record in _parse(source, WEB_OF_SCIENCE, _WOS_START)]
    _add(source, WEB_OF_SCIENCE, known.WEB_OF_SCIENCE, rows, draft)


def _ris_cells(record: Record) -> dict[str, str]:
    """Scopus keeps its id in a link, and its references in the last note."""
    cells = _joined(record, _RIS_LISTS)
    for synonym, tag in _RIS_SYNONYMS.items():
        if synonym in cells and not cells.get(tag):
            cells[tag] = cells.pop(synonym)
    if eid := SCOPUS_ID.search(cells.get("UR", "")):
        cells["EID"] = eid[1]
    notes, marker, references = cells.get("N1", "").rpartition("References: ")
    if marker and not notes.endswith("Cited "):
        cells["N1"] = notes
        cells["CR"] = references
    return cells


def read_ris(source: Source, draft: Draft) -> None:
    rows = [(row, _ris_cells(record)) for row, record in _parse(source, RIS, _RIS_START)]
    _add(source, RIS, known.RIS, rows, draft)


def _medline_cells(text: str) -> dict[str, str]:
    """A heading such as *Genomics/history loses its star and its qualifiers."""
    record: Record = {}
    for tag, value in re.findall(r"(?m)^([A-Z]{2,4}) *- (.*)", re.sub(r" *\n {4,}", " ", text)):
        record.setdefault(tag, []).append(value.strip())
    record["MH"] = [heading.partition("/")[0].lstrip("*") for heading in record.get("MH", ())]
    record["DOI"] = [value for value in record.get("AID", []) + record.get("LID", []) if value.endswith("[doi]")][:1]
    return _joined(record, tuple(record))


def read_medline(source: Source, draft: Draft) -> None:
    text = _with_plain_tags(_text(source))
    records = [_medline_cells(f"PMID- {rest}") for rest in _MEDLINE_START.split(text)[1:]]
    rows = list(zip(_starting_rows(text, _MEDLINE_START), records, strict=True))
    _add(source, MEDLINE, known.MEDLINE, rows, draft)
