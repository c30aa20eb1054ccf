"""Reads a table of documents by its plan."""

import json
import re

import numpy as np
from scipy import sparse

from workbench.corpus.documents import CITE
from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Records
from workbench.files.literature.fields import split_references, standard_cells
from workbench.files.plan import Use
from workbench.files.tables import headers
from workbench.files.tables.cells import non_numbers
from workbench.files.tables.guessing import filled_cells, known_fields, reference_pairs
from workbench.files.tables.headers import matching
from workbench.files.tables.labels import read_labels
from workbench.files.tables.table import Table
from workbench.files.tables.values import standard_columns

LARGEST_VALUE = 1e30


def _check_plan(table: Table) -> None:
    plan = table.plan
    for name in set(plan.using(Use.TEXT, Use.NUMBER)) & set(plan.using(Use.LABELS, Use.LEVEL)):
        raise DataError(f"{name} cannot be both the labels and a feature: that would give the answers away", plan.file)
    for name in plan.using(Use.NUMBER):
        cells = table.columns[name]
        if others := non_numbers(cells):
            raise DataError(f"{name} is not a column of plain numbers", plan.file, table.rows[cells.index(others[0])])


def _word_weights(table: Table) -> Matrix:
    """From cells such as {"robot": 0.3, "arm": 0.1}."""
    from sklearn.feature_extraction import DictVectorizer

    weights: list[dict[str, float]] = []
    for row, cell in zip(table.rows, table.cells(Use.VECTOR), strict=True):
        try:
            weights.append({word: float(weight) for word, weight in json.loads(cell or "{}").items()})
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            raise DataError(f"“{cell[:40]}” is not a JSON object of words and their weights", table.file, row) from None
        if not all(abs(weight) < LARGEST_VALUE for weight in weights[-1].values()):
            raise DataError("a word’s weight is not a finite number", table.file, row)
    vectoriser = DictVectorizer(dtype=np.float32)
    return Matrix(sparse.csr_array(vectoriser.fit_transform(weights)), tuple(vectoriser.feature_names_))


def _vectors(table: Table) -> Matrix | None:
    """The features of a column that holds a list of numbers, or words with their weights, in each cell."""
    if not table.plan.using(Use.VECTOR) or not table.rows:
        return None
    if table.plan.using(Use.VECTOR) == [headers.WORD_WEIGHTS]:
        return _word_weights(table)
    vectors: list[np.ndarray] = []
    for row, cell in zip(table.rows, table.cells(Use.VECTOR), strict=True):
        try:
            vector = np.array(re.sub(r"[][,;]", " ", cell).split(), np.float64)
        except ValueError:
            raise DataError(f"“{cell[:40]}” is not a list of numbers", table.file, row) from None
        if not len(vector) or not (np.abs(vector) < LARGEST_VALUE).all():
            raise DataError("the vector is empty, or holds a value that is not a finite number", table.file, row)
        if vectors and len(vector) != len(vectors[0]):
            raise DataError(
                f"this vector has {len(vector)} numbers, and the first has {len(vectors[0])}", table.file, row
            )
        vectors.append(vector.astype(np.float32))
    return Matrix(sparse.csr_array(np.vstack(vectors)), tuple(f"w{index}" for index in range(len(vectors[0]))))


def _read_columns(table: Table, records: Records, draft: Draft) -> None:
    """The columns that the corpus keeps, under our names where they have them."""
    plan = table.plan
    fields = {column: name for name, column in known_fields(table).items() if name not in ("id", "references")}
    kept = [name for name in table.columns if plan.use_of(name) in (Use.NUMBER, Use.KEPT)]
    is_a_field = {column for column, name in fields.items() if records.export and name != "times_cited"}
    values = standard_columns(table, [column for column in kept if column not in is_a_field], draft)
    names = {}
    for column in plan.using(Use.TEXT) + kept:
        is_familiar = matching([column], f"{headers.TEXTS} name")
        name = fields.get(column) or (column.casefold() if is_familiar else column)
        if name == "subjects":  # which an exported table would read back as its labels
            name = "subject_field"
        names[column] = name
        cells = values.get(column) or filled_cells(table, column)
        if column in is_a_field:
            cells = standard_cells(name, cells)
        records.columns[name] = cells
    records.text = tuple(names[column] for column in plan.using(Use.TEXT))
    records.numbers = tuple(names.get(column, column) for column in plan.using(Use.NUMBER) if column in names)


def _read_links(table: Table, draft: Draft) -> None:
    for use in (Use.REFERENCES, Use.CITED_BY):
        for column in table.plan.using(use):
            if not table.plan.using(Use.ID):
                raise DataError(f"{column} lists ids, so the table needs an id column", table.file)
            if pairs := reference_pairs(table, column, draft):
                own, listed = zip(*pairs, strict=True)
                ends = (own, listed) if use is Use.REFERENCES else (listed, own)
                draft.links.append(Links(table.file, *ends, CITE))


def read_documents(table: Table, draft: Draft) -> None:
    plan = table.plan
    _check_plan(table)
    records = Records(table.file, table.rows, vectors=_vectors(table))
    if plan.using(Use.ID):
        records.ids = filled_cells(table, plan.using(Use.ID)[0])
    else:
        plan.details["id"] = "DOIs, or row numbers" if "doi" in known_fields(table) else "row numbers"
    if table.known and table.known.is_bibliography:
        records.export = plan
        lists = [filled_cells(table, column) for column in plan.using(Use.REFERENCES)]
        records.references = [split_references("; ".join(cells)) for cells in zip(*lists, strict=True)]
    else:
        _read_links(table, draft)
    read_labels(table, records, draft)
    annotators = table.find(headers.ANNOTATORS)
    if annotators and plan.use_of(annotators) in (Use.KEPT, Use.IGNORED):
        records.annotators = table.columns[annotators]
    _read_columns(table, records, draft)
    if table.find("split"):
        draft.note("its split column acts only if you also give this file as the split", table.file)
    draft.records.append(records)
