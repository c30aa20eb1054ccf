"""LINQS's later `.tab` files, as PubMed Diabetes is published: nodes with `name=value` fields, and their links."""

import re

import numpy as np
from scipy import sparse

from workbench.corpus.documents import CITE
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Records
from workbench.files.plan import Role
from workbench.files.sources import Source
from workbench.files.tables.cells import is_plain_number
from workbench.files.tables.documents import LARGEST_VALUE

FORMAT = "LINQS tab"
_LINK = re.compile(r"\S+\s+[^\s:]+:(\S+)\s+\|\s+[^\s:]+:(\S+).*")


def recognises(source: Source) -> bool:
    return re.match(r"(NODE|DIRECTED|UNDIRECTED)\t\S+\s*\n(NO_FEATURES|cat=|numeric:|string:)", source.head) is not None


def _read_links(source: Source, draft: Draft) -> None:
    draft.plan(source.name, FORMAT, Role.LINKS)
    citing = []
    cited = []
    for number, line in source.lines()[2:]:
        link = _LINK.fullmatch(line)
        if not link:
            raise DataError("a link must read: number paper:id | paper:id", source.name, number)
        citing.append(link[1])
        cited.append(link[2])
    draft.links.append(Links(source.name, citing, cited, CITE))


def _read_nodes(source: Source, draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    lines = source.lines()
    declared = [field.split(":") for _, line in lines[1:2] for field in line.split("\t") if ":" in field]
    words = dict.fromkeys(field[1] for field in declared if field[0] == "numeric")
    columns = {word: at for at, word in enumerate(words)}
    label = next((field[1] for field in declared if field[0].startswith("cat=")), None)
    known_fields = {field[1] for field in declared}
    ids = []
    labels = []
    values = sparse.dok_array((len(lines[2:]), len(columns)), dtype=np.float32)
    for at, (number, line) in enumerate(lines[2:]):
        name, *fields = line.split("\t")
        stated = {key: value for key, _, value in (field.partition("=") for field in fields if field)}
        for key, value in stated.items():
            is_valid_number = is_plain_number(value) and abs(float(value)) < LARGEST_VALUE
            if key not in known_fields or (key in columns and not is_valid_number):
                raise DataError(f"{key[:40]} is not declared in row 2, or its value is no number", source.name, number)
            if key in columns:
                values[at, columns[key]] = float(value)
        ids.append(name)
        labels.append([stated[label]] if label and stated.get(label) else [])
    vectors = Matrix(values.tocsr(), tuple(word.removeprefix("w-") for word in columns)) if columns else None
    draft.records.append(Records(source.name, [number for number, _ in lines[2:]], ids, labels, vectors=vectors))
    plan.details["words"] = f"{len(columns):,}"


def read(source: Source, draft: Draft) -> None:
    if source.head.startswith("NODE"):
        _read_nodes(source, draft)
    else:
        _read_links(source, draft)
