"""Multi-label SVMlight: `label,label index:value …` on each line. Documents are numbered from 1."""

import io
import re
from itertools import pairwise

import numpy as np
from scipy import sparse

from workbench.corpus.text import Matrix
from workbench.errors import DataError
from workbench.files.draft import Draft, Records
from workbench.files.sources import Source

FORMAT = "SVMlight"
_PAIR = r"[0-9]{1,7}:[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_LINE = re.compile(rf"(?:([^\s:,]+(?:,\s?[^\s:,]+)*)(?:\s+|$))?(?:qid:\S+\s+)?((?:{_PAIR}(?:[ \t]+|$))*+)")


def recognises(source: Source) -> bool:
    lines = [line.partition("#")[0].strip() for line in source.head.split("\n")[:30]]
    matches = [_LINE.fullmatch(line) for line in lines if line][:3]
    return 2 * sum(bool(match and match[2]) for match in matches) >= len(matches) > 0


def _read(source: Source, draft: Draft) -> None:
    from sklearn.datasets import load_svmlight_file

    lines = [(number, line.partition("#")[0].strip()) for number, line in source.lines() if not line.startswith("#")]
    if lines and re.fullmatch(r"\d+ \d+ \d+", lines[0][1]):  # some writers begin with the sizes
        del lines[0]
    labels, vectors = [], []
    for number, line in lines:
        if not (match := _LINE.fullmatch(line)):
            raise DataError("a row must read: label,label index:value index:value …", source.name, number)
        pairs = sorted((int(index), value) for index, _, value in (pair.partition(":") for pair in match[2].split()))
        if any(a == b for (a, _), (b, _) in pairwise(pairs)) or any(abs(float(value)) > 1e30 for _, value in pairs):
            raise DataError("this row gives one feature twice, or a value that is too large", source.name, number)
        labels.append([label.strip().removeprefix("+") or label for label in match[1].split(",")] if match[1] else [])
        vectors.append(" ".join(["0", *(f"{index}:{value}" for index, value in pairs)]))
    if {label for row in labels for label in row} == {"-1", "0", "1"}:  # SVMlight's own mark for an unlabelled row
        labels = [[label for label in row if label != "0"] for row in labels]
    with source.parsing(FORMAT):
        values = sparse.csr_array(
            load_svmlight_file(io.BytesIO("\n".join(vectors).encode()), dtype=np.float32, zero_based=True)[0]
        )
    used = np.unique(values.indices)
    features = Matrix(values[:, used], tuple(f"w{index}" for index in used))
    draft.records.append(Records(source.name, [number for number, _ in lines], labels=labels, vectors=features))
    draft.preview(source.name, FORMAT, "documents").guesses["features"] = f"{len(used):,}"


def read(sources: list[Source], draft: Draft) -> None:
    for source in sources:
        _read(source, draft)
