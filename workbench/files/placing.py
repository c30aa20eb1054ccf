"""Numbers the documents, and tells which of them each row of each file describes."""

from collections.abc import Iterable

import numpy as np

from workbench.arrays import Array
from workbench.files.draft import Draft, Records
from workbench.files.ids import id_key
from workbench.files.plan import Question

RIVALS_COMPARED = 10  # a wrong id column may give thousands of documents one id


def _differ(part: Records, columns: Iterable[str], first: int, second: int) -> bool:
    """Whether two rows fill one of these columns, and with different values."""
    pairs = ((part.columns[name][first], part.columns[name][second]) for name in columns)
    return any(one and other and one != other for one, other in pairs)


def _are_one_document(part: Records, first: int, second: int) -> bool:
    """Whether two rows with one id have the same features. An export's works have been told apart already."""
    if part.export:
        return True
    if part.vectors and (part.vectors.values[[first]] != part.vectors.values[[second]]).nnz:
        return False
    return not _differ(part, (*part.text, *part.numbers), first, second)


def _distinct_ids(part: Records, ids: list[str], draft: Draft) -> list[str]:
    """Rows that repeat an id keep it if they describe the same document, and otherwise get one of their own."""
    documents: dict[str, list[int]] = {}  # the first row of each document that has an id
    own = list(ids)
    merged = []
    renamed = []
    for at, name in enumerate(ids):
        if not name:
            raise Question("the id is empty. Fill it in, or choose other ids", "id_column", part.file, part.rows[at])
        earlier = documents.setdefault(id_key(name), [])
        same = next((first for first in earlier[:RIVALS_COMPARED] if _are_one_document(part, first, at)), None)
        if same is not None:
            own[at] = own[same]
            merged.append(f"{name} in row {part.rows[at]}")
            continue
        if earlier:
            own[at] = f"{name} ({part.file}:{part.rows[at]})"
            renamed.append(own[at])
        earlier.append(at)
    if not part.annotators:
        draft.report("repeated ids, merged into their first row", merged, part.file)
    draft.report("repeated ids with other content, kept under new ids", renamed, part.file)
    return own


def _texts(part: Records) -> list[list[str]]:
    return [part.columns[name] for name in part.text]


def _original(part: Records, parts: list[Records]) -> Records:
    """The first file with the same texts in the same order, where there are no ids to tell by."""
    if part.ids or not part.text:
        return part
    return next(other for other in parts if not other.ids and _texts(other) == _texts(part))


def place_rows(parts: list[Records], draft: Draft) -> tuple[dict[str, int], list[Array]]:
    """The number of each document's id, and for each file the document of each row. Files may share documents."""
    numbers: dict[str, int] = {}
    index: dict[str, int] = {}
    places = []
    originals = [_original(part, parts) for part in parts]
    for part, original in zip(parts, originals, strict=True):
        if original is not part:
            draft.note(f"it holds the same documents as {original.file}, so the two are merged", part.file)
            names = dict(zip(part.text, original.text, strict=True))
            part.columns = {names.get(name, name): cells for name, cells in part.columns.items()}
            part.text = original.text
        prefix = f"{original.file}:" if len(set(originals)) > 1 else ""
        row_numbers = (f"{prefix}{number + 1}" for number in range(len(part.rows)))
        documents = []
        for name in _distinct_ids(part, part.ids, draft) if part.ids else row_numbers:
            documents.append(numbers.setdefault(id_key(name), len(numbers)))
            if len(numbers) > len(index):
                index[name] = documents[-1]
        places.append(np.array(documents, int))
    return index, places
