"""Corpora and runs as bundles. A change to what these hold needs a new `FORMAT` and a migration."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from scipy import sparse

from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.corpus.taxonomy import Taxonomy
from workbench.corpus.text import Matrix, TextOptions
from workbench.errors import StorageError
from workbench.learning.settings import Settings
from workbench.storage.files import bundle, opening, unbundle
from workbench.training.run import Outcome, Run

_SPARSE = ("data", "indices", "indptr")
_OUTCOMES = ("final", "without_rules", "held_out", "held_out_without_rules")
_OUTCOME_ARRAYS = ("rows", "scores", "predicted")
_RUN_VALUES = ("rules", "weights", "threshold", "metrics", "trials", "curve", "satisfaction", "stop_reason", "seconds")


def tuples(values: dict[str, Any]) -> dict[str, Any]:
    """With JSON's lists as tuples again."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}


def corpus_bytes(corpus: Corpus) -> bytes:
    documents = corpus.documents
    header = {
        "about": {name: getattr(corpus, name) for name in ("name", "warnings", "credit", "synthetic", "readings")},
        "taxonomy": asdict(corpus.taxonomy),
        "ids": documents.ids,
        "columns": documents.columns,
        "relations": list(documents.relations),
        "options": asdict(documents.options),
        "vector_names": documents.vectors.names if documents.vectors else None,
        "vector_kind": documents.vector_kind,
    }
    arrays = {
        "labels": corpus.labels,
        **{f"relation{at}": pairs for at, pairs in enumerate(documents.relations.values())},
    }
    if documents.vectors:
        arrays.update({part: getattr(documents.vectors.values, part) for part in _SPARSE})
    return bundle("corpus", header, arrays)


def read_saved_corpus(file: Path | bytes, name: str) -> Corpus:
    header, arrays = unbundle("corpus", file, name)
    with opening(name):
        ids, vectors = tuple(header["ids"]), None
        if (names := header["vector_names"]) is not None:
            vectors = Matrix(
                sparse.csr_array(tuple(arrays[part] for part in _SPARSE), (len(ids), len(names))), tuple(names)
            )
            vectors.values.check_format(full_check=True)
        relations = {relation: arrays[f"relation{at}"] for at, relation in enumerate(header["relations"])}
        documents = Documents(
            ids,
            tuples(header["columns"]),
            relations,
            TextOptions(**tuples(header["options"])),
            vectors,
            header["vector_kind"],
        )
        taxonomy = Taxonomy(**tuples(header["taxonomy"]))
        if arrays["labels"].shape != (len(ids), len(taxonomy)) or any(
            parent >= at for at, parent in enumerate(taxonomy.parents)
        ):
            raise ValueError
        return Corpus(documents=documents, taxonomy=taxonomy, labels=arrays["labels"], **tuples(header["about"]))


def run_bytes(run: Run, **context: Any) -> bytes:
    """Without the corpus's documents, which many runs share. `context` must let the reader find them."""
    header = {name: getattr(run, name) for name in _RUN_VALUES}
    header.update(
        settings=asdict(run.settings), chosen=asdict(run.chosen), documents=run.corpus.documents.fingerprint, **context
    )
    arrays = {f"{name}.{part}": getattr(getattr(run, name), part) for name in _OUTCOMES for part in _OUTCOME_ARRAYS}
    arrays.update(roles=run.split.roles, labels=run.corpus.labels)
    return bundle(
        "run", header, arrays if run.feature_weights is None else {**arrays, "feature_weights": run.feature_weights}
    )


def read_saved_run(path: Path, corpus_of: Callable[[dict[str, Any]], Corpus]) -> Run:
    header, arrays = unbundle("run", path, path.name)
    with opening(path.name):
        corpus = corpus_of(header)
        if corpus.documents.fingerprint != header["documents"]:
            raise StorageError("this run was made with another corpus than the one saved beside it", path.name)
        fields: dict[str, Any] = {
            name: Outcome(*(arrays[f"{name}.{part}"] for part in _OUTCOME_ARRAYS)) for name in _OUTCOMES
        }
        values: dict[str, Any] = {name: header[name] for name in _RUN_VALUES} | {
            name: Settings(**header[name]) for name in ("settings", "chosen")
        }
        return Run(
            replace(corpus, labels=arrays["labels"]),
            Split(arrays["roles"]),
            feature_weights=arrays.get("feature_weights"),
            **fields,
            **values,
        )
