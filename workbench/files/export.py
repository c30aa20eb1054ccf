"""Tables for other programs. Text that a spreadsheet would run as a formula is kept as text."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from workbench.corpus.documents import CITE
from workbench.corpus.model import NO, YES, Corpus, label_matrix
from workbench.corpus.splits import ROLES, Split
from workbench.corpus.taxonomy import NO_CLASS, NONE, Taxonomy, is_uri
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.features.keywords import keyword_list
from workbench.files.draft import Draft
from workbench.files.tables.cells import split_cell
from workbench.files.tables.guessing import MARK_PREFIX
from workbench.files.tables.headers import WORD_WEIGHTS
from workbench.files.tables.labels import guess_unlabelled, label_separator
from workbench.files.tables.relational import HELD_OUT, TRUTH

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_HARMLESS = re.compile(rf"[+-]|{_NUMBER}(?:;{_NUMBER})*")  # such as the classes -1 and +1
_FORMULA_AFTER_SEPARATOR = re.compile(r"[;\t]\s*[=+\-@]")  # a spreadsheet may take either of those for the separator
_LONE_RETURN = re.compile(r"\r(?!\n)")  # the writer leaves it unquoted, and a reader begins a new row there


def _guarded(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell
    return _LONE_RETURN.sub("\n", text)


def csv_text(frame: pd.DataFrame) -> str:
    """Text that begins with =, +, - or @ gets an apostrophe, unless it is a number. The readers take that off again.

    If such a sign follows a semicolon or a tab anywhere, all the text is quoted.
    """
    safe = frame.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_guarded))
    safe = safe.rename(columns=_guarded)
    text = str(safe.to_csv(index=False, lineterminator="\n"))
    if _FORMULA_AFTER_SEPARATOR.search(text):
        return str(safe.to_csv(index=False, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC))
    return text


def for_excel(table: str) -> bytes:
    """A CSV with the byte-order mark that tells Excel it is UTF-8.

    It is for the app's downloads. Commands write no mark, because a plain UTF-8 reader takes it for part of the header.
    """
    return table.encode("utf-8-sig")


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _reads_back(cells: list[str], paths: tuple[str, ...]) -> bool:
    """Whether a column of labels would be read with no question asked, and no class split or taken for no label."""
    try:
        separator = label_separator(cells, range(len(cells)), "", Draft())
        missing = guess_unlabelled(Counter(cells), "")
    except DataError:
        return False
    return not missing and all(split_cell(path, separator) == [path] for path in paths)


def _label_columns(corpus: Corpus) -> dict[str, list[str]]:
    """One `labels` column if that reads back as these labels; otherwise a column of 1, 0 or nothing for each class."""
    if not corpus.labelled.any():
        return {}
    paths = corpus.taxonomy.paths
    specific = zip(corpus.most_specific(corpus.labels == YES), corpus.in_no_class, strict=True)
    listed = [[NO_CLASS] if in_none else np.flatnonzero(row).tolist() for row, in_none in specific]
    cells = [";".join(NONE if index == NO_CLASS else paths[index] for index in row) for row in listed]
    if _reads_back(cells, paths) and np.array_equal(label_matrix(corpus.taxonomy, listed), corpus.labels):
        return {"labels": cells}
    marks = np.select([corpus.labels == YES, corpus.labels == NO], ["1", "0"], "")
    return {MARK_PREFIX + path: column.tolist() for path, column in zip(paths, marks.T, strict=True)}


def _has_slashed_names(taxonomy: Taxonomy) -> bool:
    """Whether a name such as HIV/AIDS would be read back as two levels."""
    return any("/" in name for name in taxonomy.names)


def _taxonomy_table(taxonomy: Taxonomy) -> pd.DataFrame:
    parents = [taxonomy.paths[parent] if parent >= 0 else "" for parent in taxonomy.parents]
    table = pd.DataFrame({"class": taxonomy.paths, "parent": parents})
    if _has_slashed_names(taxonomy):
        table["name"] = taxonomy.names
    if taxonomy.descriptions:
        table["description"] = [taxonomy.descriptions.get(path, "") for path in taxonomy.paths]
    if taxonomy.keywords:
        table["keywords"] = [keyword_list(taxonomy.keywords.get(path, ())) for path in taxonomy.paths]
    if taxonomy.shares:
        table["share"] = [taxonomy.shares.get(path) for path in taxonomy.paths]
    if taxonomy.with_own_documents:
        table["own documents"] = ["yes" if path in taxonomy.with_own_documents else "" for path in taxonomy.paths]
    return table


def _relational_tables(corpus: Corpus) -> dict[str, str]:
    """A table for each further domain, and for each predicate that has facts."""
    tables = {f"{own.name}s.csv": csv_text(pd.DataFrame({"id": own.ids, **own.columns})) for own in corpus.domains}
    for fact in corpus.facts:
        arguments = enumerate(zip(fact.signature, fact.tuples.T, strict=True), 1)
        columns = {
            f"{domain}{place}": corpus.domain_named[domain].ids_of(things) for place, (domain, things) in arguments
        }
        table = pd.DataFrame({**columns, TRUTH: fact.truths})
        if fact.held_out.any():
            table[HELD_OUT] = np.where(fact.held_out, "yes", "no")
        tables[f"{fact.name.replace('/', '_')}.csv"] = csv_text(table)
    return tables


def _word_column(vectors: Matrix) -> dict[str, list[str]]:
    """Ready-made word vectors as text, or with their weights if they have any."""
    names = np.array(vectors.names, object)
    listed = vectors.values.tolil()
    if (vectors.values.data == 1).all():
        return {"words": [" ".join(names[row]) for row in listed.rows]}
    weighted = (
        dict(zip(names[row], map(float, own), strict=True)) for row, own in zip(listed.rows, listed.data, strict=True)
    )
    return {WORD_WEIGHTS: [json.dumps(weights, ensure_ascii=False) for weights in weighted]}


def corpus_tables(corpus: Corpus) -> dict[str, str]:
    """The corpus as our tables, by file name."""
    if not len(corpus):
        return _relational_tables(corpus)
    documents = corpus.documents
    taxonomy = corpus.taxonomy
    columns: dict[str, object] = {"id": documents.ids, **documents.columns}
    if documents.vectors and documents.vector_kind == "words":
        columns.update(_word_column(documents.vectors))
    elif documents.vectors:
        columns.update(zip(documents.vectors.names, documents.vectors.values.toarray().T, strict=True))
    tables = {"documents.csv": csv_text(pd.DataFrame({**columns, **_label_columns(corpus)}))}
    relations = {CITE: documents.links, **documents.relations} if documents.relations else {}
    for name, pairs in relations.items():
        ends = pd.DataFrame(np.array(documents.ids, object)[pairs], columns=["source", "target"])
        tables["citations.csv" if name == CITE else f"{name}.csv"] = csv_text(ends)
    labels_name_all = (corpus.labels == YES).any(axis=0).all() and not any(map(is_uri, taxonomy.paths))
    has_notes = taxonomy.descriptions or taxonomy.keywords or taxonomy.shares or taxonomy.with_own_documents
    if has_notes or _has_slashed_names(taxonomy) or not labels_name_all:
        tables["taxonomy.csv"] = csv_text(_taxonomy_table(taxonomy))
    return {**_relational_tables(corpus), **tables}


def split_table(corpus: Corpus, split: Split) -> str:
    """A CSV of `id` and `split`, with a row for each document that has a role."""
    rows = np.flatnonzero(split.roles)
    ids = [corpus.documents.ids[row] for row in rows]
    roles = [ROLES[role] for role in split.roles[rows]]
    return csv_text(pd.DataFrame({"id": ids, "split": roles}))
