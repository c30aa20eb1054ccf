"""A split file: a table with `id` and `split`. Documents that it leaves out take part as unlabelled."""

import numpy as np

from workbench.corpus.model import Corpus
from workbench.corpus.splits import AUDIT, READ, TEST, TRAIN, UNUSED, VALIDATION, Split
from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.ids import Finder
from workbench.files.readers.delimited import table_of
from workbench.files.sources import Source
from workbench.files.tables import headers

_ROLES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("validation", "valid", "val", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
    "audit": AUDIT,
    "read": READ,
    **dict.fromkeys(("", "unlabelled", "unlabeled"), UNUSED),
}


def read_split(source: Source, corpus: Corpus) -> Split:
    table = table_of(source, Draft())
    ids = table.find(headers.IDS)
    splits = table.find(headers.SPLITS)
    if not (ids and splits):
        raise DataError("a split file needs the columns id and split", source.name)
    finder = Finder(corpus.documents.index)
    given: dict[int, int] = {}
    for row, name, word in zip(table.rows, table.columns[ids], table.columns[splits], strict=True):
        if (document := finder.number(name)) < 0:
            raise DataError(f"the corpus has no document {name}", source.name, row)
        if (role := _ROLES.get(word.casefold())) is None:
            raise DataError(f"{word} is not train, validation, test, audit or read", source.name, row)
        if given.setdefault(document, role) != role:
            raise DataError(f"{name} is in two parts of the split", source.name, row)
    roles = np.full(len(corpus), UNUSED, np.int8)
    roles[list(given)] = list(given.values())
    return Split(roles)
