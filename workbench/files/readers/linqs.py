"""LINQS: a `.content` file of id, word columns and label, and a `.cites` file with the cited paper first."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.documents import CITE
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Records
from workbench.files.plan import CITED_FIRST, Role
from workbench.files.sources import Source
from workbench.files.tables.documents import LARGEST_VALUE
from workbench.files.tables.table import HEAD_ROWS

FORMAT = "LINQS"
_CONTENT = re.compile(r"[^\s,;]+(?:[ \t]+-?[0-9][0-9.]*+){3,}[ \t]+[^\s,;][^\t,;]*")


class _Paper(NamedTuple):
    row: int
    id: str
    words: Array
    label: str


def _is_content(source: Source) -> bool:
    return source.suffix == ".content" or _CONTENT.fullmatch(source.head.partition("\n")[0].strip()) is not None


def recognises(source: Source) -> bool:
    """Two bare columns could run either way, so only their `.cites` suffix says that they are LINQS's."""
    return bool(source.head) and (source.suffix == ".cites" or _is_content(source))


def _numbers(text: str, file: str, row: int) -> Array:
    characters = np.frombuffer(text.encode(), np.uint8)
    digits = characters[::2] - ord("0")
    is_single_digits = len(characters) % 2 and (characters[1::2] <= ord(" ")).all() and (digits < 10).all()
    if is_single_digits:  # the usual row of 0 and 1, quickly
        return digits
    try:
        values = np.array(text.split(), np.float64)
    except ValueError as error:
        raise DataError(
            f"between the id and the label there must be only numbers ({str(error)[:80]})", file, row
        ) from None
    if not (np.abs(values) < LARGEST_VALUE).all():
        raise DataError("a value here is not a finite number", file, row)
    return values


def _paper(line: str, file: str, row: int) -> _Paper:
    separator = "\t" if "\t" in line else " "
    name, _, rest = line.partition(separator)
    words, _, label = rest.rpartition(separator)
    return _Paper(row, name.strip(), _numbers(words, file, row), label.strip())


def _read_content(source: Source, draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    papers = [_paper(line, source.name, number) for number, line in source.lines()]
    if not papers:
        return
    width = len(papers[0].words)
    for paper in papers:
        if len(paper.words) != width or not width:
            cause = (
                f"this row has {len(paper.words)} word columns between its id and its label, and the first has {width}"
            )
            raise DataError(cause, source.name, paper.row)
    values = sparse.csr_array(np.vstack([paper.words for paper in papers])).astype(np.float32)
    vectors = Matrix(values, tuple(f"w{index}" for index in range(width)))
    ids = [paper.id for paper in papers]
    labels = [[paper.label] if paper.label else [] for paper in papers]
    draft.records.append(Records(source.name, [paper.row for paper in papers], ids, labels, vectors=vectors))
    plan.head = {"id": ids[:HEAD_ROWS], "label": [paper.label for paper in papers[:HEAD_ROWS]]}
    plan.details["words"] = f"{width:,} columns, named w0 to w{width - 1}"


def _read_cites(source: Source, draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT, Role.LINKS)
    plan.direction = plan.options.direction or CITED_FIRST
    citing = []
    cited = []
    for number, line in source.lines():
        ends = [end.strip() for end in line.split("\t" if "\t" in line else None)]
        if len(ends) != 2:
            raise DataError(f"a citation is two ids, and this row has {len(ends)}", source.name, number)
        if plan.direction == CITED_FIRST:
            ends.reverse()
        citing.append(ends[0])
        cited.append(ends[1])
    draft.links.append(Links(source.name, citing, cited, CITE))
    plan.head = {"citing": citing[:HEAD_ROWS], "cited": cited[:HEAD_ROWS]}


def read(source: Source, draft: Draft) -> None:
    if _is_content(source):
        _read_content(source, draft)
    else:
        _read_cites(source, draft)
