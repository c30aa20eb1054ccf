"""Corpora and runs as bundles. A change to what these hold needs a new `FORMAT` and a migration."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Array, JsonObject
from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.corpus.taxonomy import Taxonomy
from workbench.corpus.text import Matrix, TextOptions
from workbench.errors import StorageError
from workbench.features.blocks import Features
from workbench.learning.defined import DefinedClass
from workbench.learning.lbfgs import StopReason
from workbench.learning.method import Candidate
from workbench.learning.model import Model
from workbench.learning.settings import Settings
from workbench.logic.norms import NORMS
from workbench.logic.own_norms import own_norms, values_on_grid
from workbench.rules.definitions import definitions_among
from workbench.rules.evidence import Satisfaction
from workbench.rules.ruleset import RuleSet
from workbench.storage.files import bundle, opening, unbundle
from workbench.storage.migrations import run_from_format_1, run_from_format_2
from workbench.storage.models import SPARSE_ARRAYS, Parts, sparse_matrix, tuples
from workbench.storage.relations import put_facts, with_facts
from workbench.training.fitting import CurvePoint
from workbench.training.run import Ablation, RuleReport, Run
from workbench.training.search import Trial
from workbench.training.setup import Setup, training_view

# The names under which a run's outcomes are saved, by their fields.
_OUTCOMES = {
    "without_rules": "without_rules",
    "scored": "held_out",
    "scored_without_rules": "held_out_without_rules",
}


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
    arrays = {"labels": corpus.labels}
    for at, pairs in enumerate(documents.relations.values()):
        arrays[f"relation{at}"] = pairs
    if documents.vectors:
        arrays.update({part: getattr(documents.vectors.values, part) for part in SPARSE_ARRAYS})
    put_facts(corpus, header, arrays)
    return bundle("corpus", header, arrays)


def read_saved_corpus(file: Path | bytes, name: str) -> Corpus:
    """`name` is the file's, for errors."""
    header, arrays = unbundle("corpus", file, name)
    with opening(name):
        ids = tuple(header["ids"])
        vectors = _vectors(header, arrays)
        relations = {relation: arrays[f"relation{at}"] for at, relation in enumerate(header["relations"])}
        documents = Documents(
            ids,
            tuples(header["columns"]),
            relations,
            TextOptions(**{"stems": False, **tuples(header["options"])}),
            vectors,
            header["vector_kind"],
        )
        taxonomy = Taxonomy(**tuples(header["taxonomy"]))
        labels_fit = arrays["labels"].shape == (len(ids), len(taxonomy))
        parents_come_first = all(parent < child for child, parent in enumerate(taxonomy.parents))
        if not (labels_fit and parents_come_first):
            raise ValueError
        corpus = Corpus(documents=documents, taxonomy=taxonomy, labels=arrays["labels"], **tuples(header["about"]))
        return with_facts(corpus, header, arrays)


def _vectors(header: JsonObject, arrays: dict[str, Array]) -> Matrix | None:
    names = header["vector_names"]
    if names is None:
        return None
    values = sparse_matrix([arrays[array] for array in SPARSE_ARRAYS], (len(header["ids"]), len(names)))
    return Matrix(values, tuple(names))


def _trial_entry(run: Run, trial: Trial) -> JsonObject:
    return {
        "settings": run.choices_in(trial.candidate),
        "weights": trial.candidate.weights,
        "threshold": trial.candidate.threshold,
        "validation_f1": trial.f1,
    }


def _trial(entry: JsonObject, asked: Settings) -> Trial:
    candidate = Candidate(replace(asked, **entry["settings"]), tuple(entry["weights"]), entry["threshold"])
    return Trial(candidate, entry["validation_f1"])


def _rule_report(before: JsonObject, after: JsonObject, **rest: Any) -> RuleReport:
    return RuleReport(before=Satisfaction(**before), after=Satisfaction(**after), **rest)


def run_bytes(run: Run, **context: Any) -> bytes:
    """Without the corpus's documents, which many runs share. `context` must let the reader find them."""
    model = run.model
    parts = Parts({}, {"roles": run.split.roles, "labels": run.corpus.labels, "shares": model.shares})
    parts.put("machine", model.machine)
    for number, block in enumerate(model.features.blocks):
        parts.put(f"block{number}", block)
    for definition, refinement in model.defined:
        parts.put(f"refinement{definition.index}", refinement)
    parts.put("final", run.final)
    parts.put("calibrating", run.checked)
    for field, name in _OUTCOMES.items():
        parts.put(name, getattr(run, field))
    for number, held_out in enumerate(run.held_out_tuples.values()):
        parts.put(f"tuples{number}", held_out)
    norms = own_norms(named.rule.options.norm for named in run.setup.rule_set.rules)
    parts.arrays.update({f"norm_{name}": values_on_grid(name) for name in norms})
    header = {
        "documents": run.corpus.documents.fingerprint,
        "rules": run.rules,
        "own_norms": norms,
        "settings": asdict(run.settings),
        "best": _trial_entry(run, Trial(run.candidate, run.validation_f1)),
        "trials": [_trial_entry(run, trial) for trial in run.trials],
        "metrics": run.metrics,
        "curve": [vars(point) for point in run.curve],
        "stop_reason": run.stop_reason,
        "rule_reports": [asdict(report) for report in run.rule_reports],
        "seconds": run.seconds,
        "parts": parts.header,
        "blocks": len(model.features.blocks),
        "model_threshold": model.threshold,
        "doubts_the_unfamiliar": run.doubts_the_unfamiliar,
    }
    return bundle("run", {**header, **context}, parts.arrays)


def _defined_classes(parts: Parts, rule_set: RuleSet, corpus: Corpus) -> tuple[DefinedClass, ...]:
    """A run of format 1 or 2 has none, since it trained its definitions as penalties."""
    definitions = definitions_among((named.rule for named in rule_set.rules), corpus).values()
    saved = {f"refinement{own.index}": own for own in definitions}
    return tuple(DefinedClass(own, parts.get(name)) for name, own in saved.items() if name in parts.header)


def _run(header: JsonObject, arrays: dict[str, Array], corpus: Corpus) -> Run:
    parts = Parts(header["parts"], arrays)
    split = Split(arrays["roles"])
    settings = Settings(**header["settings"])
    corpus = replace(corpus, representation=settings.representation)
    rule_set = RuleSet.read(header["rules"])
    corpus = rule_set.declared(corpus)
    model = Model(
        corpus=training_view(corpus, split, settings),
        features=Features(tuple(parts.get(f"block{number}") for number in range(header["blocks"]))),
        machine=parts.get("machine"),
        threshold=header["model_threshold"],
        hard_rules=tuple(named.rule for named in rule_set.rules if named.rule.options.hard),
        shares=arrays["shares"],
        outcome=parts.get("final"),
        defined=_defined_classes(parts, rule_set, corpus),
    )
    ablation = header["metrics"]["micro_f1_after"]
    best = _trial(header["best"], settings)
    return Run(
        setup=Setup(corpus, split, rule_set, settings),
        candidate=best.candidate,
        validation_f1=best.f1,
        trials=tuple(_trial(entry, settings) for entry in header["trials"]),
        model=model,
        held_out=parts.get("calibrating"),
        is_cross_validated=True,
        doubts_the_unfamiliar=header["doubts_the_unfamiliar"],
        **{field: parts.get(name) for field, name in _OUTCOMES.items()},
        ablation=Ablation(**ablation) if ablation else None,
        curve=tuple(CurvePoint(**point) for point in header["curve"]),
        stop_reason=StopReason(header["stop_reason"]),
        rule_reports=tuple(_rule_report(**entry) for entry in header["rule_reports"]),
        warnings=tuple(header["metrics"]["warnings"]),
        seconds=header["seconds"],
        held_out_tuples={own.name: parts.get(f"tuples{number}") for number, own in enumerate(corpus.learned)},
    )


def _check_own_norm(name: str, values: Array | None, file: str) -> None:
    """Runs of format 2 kept no `values` of the function."""
    if name not in NORMS:
        advice = f'Open it in Python, after add_norm("{name}", function)'
        raise StorageError(f"this run uses the norm {name}, a Python function, which is never saved. {advice}", file)
    if values is not None and not np.allclose(values, values_on_grid(name)):
        raise StorageError(f"this run was trained with another function than the one now called {name}", file)


def read_saved_run(path: Path, corpus_of: Callable[[JsonObject], Corpus]) -> Run:
    """`corpus_of` finds the run's corpus from its header."""
    header, arrays = unbundle("run", path, path.name)
    with opening(path.name):
        corpus = replace(corpus_of(header), labels=arrays["labels"])
        if corpus.documents.fingerprint != header["documents"]:
            raise StorageError("this run was made with another corpus than the one saved beside it", path.name)
        for name in header.get("own_norms", ()):
            _check_own_norm(name, arrays.get(f"norm_{name}"), path.name)
        has_model = "parts" in header
        if not has_model:
            run_from_format_1(header, arrays, corpus)
        run_from_format_2(header, arrays)
        return _run(header, arrays, corpus)
