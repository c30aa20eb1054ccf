"""Documents as RIS, which reference managers read."""

from collections.abc import Sequence

from workbench.corpus.documents import Documents

# rispy's names for our columns
_SINGLE = {
    "year": "year",
    "source": "secondary_title",
    "volume": "volume",
    "issue": "number",
    "page": "start_page",
    "last_page": "end_page",
    "doi": "doi",
    "issn": "issn",
    "publisher": "publisher",
}
_LISTS = {"authors": "authors", "keywords": "keywords", "url": "urls"}
_LONGEST_TITLE = 300  # characters of a lone text, beyond which it is an abstract

RisRecord = dict[str, str | list[str]]


def _one_line(text: str) -> str:
    """A line break could begin a tag, or end the record."""
    return " ".join(text.split())


def _record(documents: Documents, row: int, keyword: str, notes: Sequence[str]) -> RisRecord:
    import rispy

    def cell(column: str) -> str:
        cells = documents.cells(column)
        return _one_line(cells[row]) if cells else ""

    title, *rest = [cell(name) for name in documents.options.columns if name not in _LISTS] or [documents.ids[row]]
    if not rest and len(title) > _LONGEST_TITLE:
        rest = [title]
        title = documents.titles[row]
    lists = {key: [own.strip() for own in cell(column).split(";") if own.strip()] for column, key in _LISTS.items()}
    record: RisRecord = {
        "type_of_reference": cell("type") if cell("type") in rispy.TYPE_OF_REFERENCE_MAPPING else "JOUR",
        "id": _one_line(documents.ids[row]),
        "title": title,
        "abstract": " ".join(filter(None, rest)),
        **{key: cell(column) for column, key in _SINGLE.items()},
        **lists,
        "keywords": [*lists["keywords"], _one_line(keyword)],
        "notes": list(map(_one_line, notes)),
    }
    return {key: value for key, value in record.items() if value}


def ris_text(documents: Documents, keywords: Sequence[str], notes: Sequence[Sequence[str]]) -> str:
    """Each document gets one more keyword, which a manager can filter by, and some notes."""
    import rispy

    class Unnumbered(rispy.RisWriter):  # type: ignore[misc]
        NEWLINE = "\r\n"

        def set_header(self, count: int) -> str:
            return ""

    records = [_record(documents, row, *own) for row, own in enumerate(zip(keywords, notes, strict=True))]
    return str(rispy.dumps(records, implementation=Unnumbered, delimiter_tags_mapping={}))
