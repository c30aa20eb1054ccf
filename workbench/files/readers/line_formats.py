"""Formats with no header and a document on each line, each described by the pattern of a line."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables.table import Table

_FASTTEXT_LABEL = r"(?<!\S)__label__(\S+)"


@dataclass(frozen=True)
class LineFormat:
    """`line` is the pattern of a line, whose named groups are the columns, and `shape` says the same in words.

    A file is recognised by its name, if `file` gives one, and by a first line that matches `start`.
    """

    name: str
    line: str
    shape: str
    start: str
    file: str = ".*"
    role: Role = Role.DOCUMENTS
    cells: Callable[[re.Match[str]], dict[str, object]] = lambda line: dict(line.groupdict())

    def recognises(self, source: Source) -> bool:
        first_line = source.head.partition("\n")[0].strip()
        return bool(re.fullmatch(self.file, source.path.name) and re.fullmatch(self.start, first_line))

    def read(self, source: Source, draft: Draft) -> None:
        plan = draft.plan(source.name, self.name, self.role)
        pattern = re.compile(self.line)
        rows = []
        for number, text in source.lines():
            if not (line := pattern.fullmatch(text)):
                raise DataError(f"a line must hold {self.shape}", source.name, number)
            rows.append((number, self.cells(line)))
        draft.tables.append(Table.from_objects(plan, rows))


def _fasttext_cells(line: re.Match[str]) -> dict[str, object]:
    """Labels may stand anywhere in the line."""
    return {"text": re.sub(_FASTTEXT_LABEL, "", line[0]), "labels": re.findall(_FASTTEXT_LABEL, line[0])}


def _annif_cells(line: re.Match[str]) -> dict[str, object]:
    return {"text": line["text"], "labels": re.findall(r"<([^<>]+)>", line["labels"] or "")}


_NUMBERED = r"[0-9]+(?: .*)?"
_URIS = r"(?:<\w+:[^<>\s]+>\s*)+"
FORMATS = (
    LineFormat("fastText", ".*", "labels and text", r"__label__.*|[^\t]* __label__\S+", cells=_fasttext_cells),
    LineFormat(
        "Annif",
        rf"(?P<text>[^\t]*)(?:\t+(?P<labels>{_URIS}))?",
        "a text, a tab, and subjects as <URI>",
        rf"[^\t<][^\t]*\t{_URIS}",
        cells=_annif_cells,
    ),
    LineFormat("id and text", r"(?P<id>\S+)\s*(?P<text>.*)", "an id and a text", _NUMBERED, r"docs\.txt"),
    LineFormat("id and labels", r"(?P<id>\S+)\s*(?P<labels>.*)", "an id and its labels", r"[0-9]+ .+", r"labels\.txt"),
    LineFormat(
        "adjacency list",
        r"(?P<citing>\S+)\s*(?P<references>.*)",
        "an id and the ids that it cites",
        _NUMBERED,
        r"adjedges\.txt|.*\.adjlist",
        Role.LINKS,
    ),
)
