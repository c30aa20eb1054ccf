"""Multi-label SVMlight: `label,label index:value …` on each line. Documents are numbered from 1."""

import io
import re
from itertools import pairwise

import numpy as np
from scipy import sparse

from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Records
from workbench.files.plan import Plan, Role
from workbench.files.sources import Source
from workbench.files.tables.documents import LARGEST_VALUE

FORMAT = "SVMlight"
_PAIR = r"[0-9]{1,7}:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_LINE = re.compile(rf"(?:([^\s:,]+(?:,\s?[^\s:,]+)*)(?:\s+|$))?(?:qid:\S+\s+)?((?:{_PAIR}(?:[ \t]+|$))*+)")


def recognises(source: Source) -> bool:
    lines = [line.partition("#")[0].strip() for line in source.head.split("\n")[:30]]
    matches = [_LINE.fullmatch(line) for line in lines if line][:3]
    return 2 * sum(bool(match and match[2]) for match in matches) >= len(matches) > 0


def _features(text: str, file: str, row: int) -> str:
    """A row's pairs in the order that scikit-learn needs, after a dummy label."""
    pairs = sorted((int(index), value) for index, _, value in (pair.partition(":") for pair in text.split()))
    has_repeat = any(first[0] == second[0] for first, second in pairwise(pairs))
    if has_repeat or any(abs(float(value)) > LARGEST_VALUE for _, value in pairs):
        raise DataError("this row gives one feature twice, or a value that is too large", file, row)
    return " ".join(["0", *(f"{index}:{value}" for index, value in pairs)])


def _unlabelled(written: set[str], plan: Plan, draft: Draft) -> tuple[str, ...]:
    """SVMlight itself writes +1, -1, and 0 for no label. Other programs write three classes as 1, -1 and 0."""
    if plan.options.unlabelled is not None:
        return plan.options.unlabelled
    if written == {"+1", "-1", "0"}:
        draft.note("0 beside +1 and -1 is taken as no label. If it is a class, give nothing as unlabelled", plan.file)
        return ("0",)
    if written == {"1", "-1", "0"}:
        draft.note("0 beside 1 and -1 is taken as a class. If it means no label, give it as unlabelled", plan.file)
    return ()


def read(source: Source, draft: Draft) -> None:
    from sklearn.datasets import load_svmlight_file

    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    lines = [(number, line.partition("#")[0].strip()) for number, line in source.lines() if not line.startswith("#")]
    if lines and re.fullmatch(r"\d+ \d+ \d+", lines[0][1]):  # some writers begin with the sizes
        del lines[0]
    written = []
    vectors = []
    for number, line in lines:
        if not (match := _LINE.fullmatch(line)):
            raise DataError("a row must read: label,label index:value index:value …", source.name, number)
        written.append([label.strip() for label in match[1].split(",")] if match[1] else [])
        vectors.append(_features(match[2], source.name, number))
    plan.unlabelled = _unlabelled({label for row in written for label in row}, plan, draft)
    labels = [[label.removeprefix("+") or label for label in row if label not in plan.unlabelled] for row in written]
    with source.parsing(FORMAT):
        matrix, _ = load_svmlight_file(io.BytesIO("\n".join(vectors).encode()), dtype=np.float32, zero_based=True)
    values = sparse.csr_array(matrix)
    used = np.unique(values.indices)
    features = Matrix(values[:, used], tuple(f"w{index}" for index in used))
    draft.records.append(Records(source.name, [number for number, _ in lines], labels=labels, vectors=features))
    plan.details["features"] = f"{len(used):,}"
