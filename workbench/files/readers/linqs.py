"""LINQS: a `.content` file of id, word columns and label, and a `.cites` file with the cited paper first."""

import re

import numpy as np
from scipy import sparse

from workbench.arrays import Array
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Records
from workbench.files.sources import Source

FORMAT = "LINQS"
_CONTENT = re.compile(r"[^\s,;]+(?:[ \t]+-?[0-9][0-9.]*+){3,}[ \t]+[^\s,;][^\t,;]*")


def _is_content(source: Source) -> bool:
    return source.suffix == ".content" or _CONTENT.fullmatch(source.head.partition("\n")[0].strip()) is not None


def recognises(source: Source) -> bool:
    """Two bare columns could run either way, so only their `.cites` suffix says that they are LINQS's."""
    return bool(source.head) and (source.suffix == ".cites" or _is_content(source))


def _fields(line: str) -> list[str]:
    return [field.strip() for field in line.split("\t")] if "\t" in line else line.split()


def _row(line: str, source: Source, number: int) -> tuple[str, Array, str]:
    name, _, rest = line.partition("\t" if "\t" in line else " ")
    middle, _, label = rest.rpartition("\t" if "\t" in line else " ")
    digits = np.frombuffer(middle.encode(), np.uint8)
    if len(digits) % 2 and (digits[1::2] <= 32).all() and ((digits[::2] - 48) < 10).all():  # the usual 0/1 row, quickly
        return name.strip(), digits[::2] - 48, label.strip()
    try:
        values = np.array(middle.split(), np.float64)
    except ValueError as error:
        raise DataError(
            f"between the id and the label there must be only numbers ({str(error)[:80]})", source.name, number
        ) from None
    if not (np.abs(values) < 1e30).all():
        raise DataError("a value here is not a finite number", source.name, number)
    return name.strip(), values, label.strip()


def _read_content(source: Source, draft: Draft) -> None:
    lines = source.lines()
    rows = [_row(line, source, number) for number, line in lines]
    width = len(rows[0][1])
    for (number, _), (_, values, _) in zip(lines, rows, strict=True):
        if len(values) != width or not width:
            cause = f"this row has {len(values)} word columns between its id and its label, and the first has {width}"
            raise DataError(cause, source.name, number)
    values = sparse.csr_array(np.vstack([values for _, values, _ in rows])).astype(np.float32)
    vectors = Matrix(values, tuple(f"w{index}" for index in range(width)))
    ids, labels = [row[0] for row in rows], [[row[2]] if row[2] else [] for row in rows]
    draft.records.append(Records(source.name, [number for number, _ in lines], ids, labels, vectors=vectors))
    preview = draft.preview(source.name, FORMAT, "documents")
    preview.head = {"id": ids[:5], "label": [row[2] for row in rows[:5]]}
    preview.guesses["words"] = f"{width:,} columns, named w0 to w{width - 1}"


def _read_cites(source: Source, draft: Draft) -> None:
    pairs = []
    for number, line in source.lines():
        pairs.append(_fields(line))
        if len(pairs[-1]) != 2:
            raise DataError(f"a citation is two ids, and this row has {len(pairs[-1])}", source.name, number)
    first, second = zip(*pairs, strict=True)
    citing, cited = (first, second) if draft.options.direction == "citing-first" else (second, first)
    draft.links.append(Links(source.name, citing, cited, citations=True))
    preview = draft.preview(source.name, FORMAT, "links")
    preview.head = {"citing": list(citing[:5]), "cited": list(cited[:5])}
    preview.guesses["direction"] = draft.options.direction or "cited-first"


def read(sources: list[Source], draft: Draft) -> None:
    for source in sources:
        (_read_content if _is_content(source) else _read_cites)(source, draft)
