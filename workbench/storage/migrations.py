"""Brings what earlier releases saved up to the present format, in memory. The files themselves stay as they are."""

from dataclasses import asdict

import numpy as np
from scipy import linalg

from workbench.arrays import Array, JsonObject
from workbench.corpus.language import ENGLISH
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.corpus.text import DEFAULT_ENCODER, EncoderId
from workbench.features.blocks import Features, WordBlock
from workbench.features.morphology import stop_words_of
from workbench.features.space import FeatureSpace
from workbench.features.words import Words
from workbench.learning.kernels import KERNELS, landmark_rows, whitening_factor
from workbench.learning.machines import KERNEL_FUNCTIONS, ExpansionMachine, Machine, NeighbourMachine
from workbench.learning.settings import Settings
from workbench.storage.models import Parts

_OUTCOMES = ("final", "without_rules", "held_out", "held_out_without_rules")


def _machine(space: FeatureSpace, chosen: Settings, scores: Array, weights: Array | None) -> Machine:
    """Format 1 kept every document's scores, SBR's weights under the linear and graph kernels only, and no biases."""
    if chosen.method == "sbr" and chosen.kernel in KERNEL_FUNCTIONS:
        return _interpolating(space, chosen, scores)
    if weights is None or len(weights) != len(space.features.names):
        return NeighbourMachine(scores)
    basis = KERNELS[chosen.kernel or "linear"](space, chosen)
    biases = np.median(scores - basis.scores(weights), axis=0)
    return basis.machine(weights, biases)


def _interpolating(space: FeatureSpace, chosen: Settings, scores: Array) -> ExpansionMachine:
    """The kernel expansion of least norm that gives the landmarks their saved scores, as the trained one did."""
    assert chosen.kernel
    parameter = chosen.gamma if chosen.kernel == "rbf" else chosen.degree
    rows = landmark_rows(len(scores))
    landmarks = space.points[rows].in_double_precision()
    factor = whitening_factor(KERNEL_FUNCTIONS[chosen.kernel](landmarks, landmarks, parameter))
    whitened_scores = linalg.solve_triangular(factor, scores[rows], lower=True)
    whitened_ones = linalg.solve_triangular(factor, np.ones(len(rows)), lower=True)
    biases = whitened_ones @ whitened_scores / (whitened_ones @ whitened_ones)
    weights = whitened_scores - np.outer(whitened_ones, biases)
    coefficients = linalg.solve_triangular(factor, weights, lower=True, trans="T")
    return ExpansionMachine(
        weights.astype(np.float32),
        biases.astype(np.float32),
        chosen.kernel,
        parameter,
        space.points[rows],
        coefficients,
    )


def _space_of_format_1(corpus: Corpus) -> FeatureSpace:
    """Its stop list held the negations too, and it ignored no character."""
    words = Words(corpus.documents, ignored="")
    as_it_was = WordBlock.fit(words.terms, corpus.documents.options, ENGLISH, stop_words_of(ENGLISH))
    space = FeatureSpace(corpus.documents, words, corpus.representation)
    space.features = Features(tuple(as_it_was if isinstance(own, WordBlock) else own for own in space.features.blocks))
    return space


def _trial(described: JsonObject) -> JsonObject:
    return {**described, "weights": list(described["weights"].values())}


def run_from_format_1(header: JsonObject, arrays: dict[str, Array], corpus: Corpus) -> None:
    """Adds what format 2 holds besides: the model, and which documents have evidence. `corpus` is the run's."""
    header.update(
        parts={name: {"kind": "outcome"} for name in _OUTCOMES},
        best=_trial(header["metrics"]["chosen"]),
        trials=[_trial(trial) for trial in header["trials"]],
        rule_reports=[{"name": report.pop("rule"), **report} for report in header["satisfaction"]],
        model_threshold=0.5,  # its scores were saved with the boundary moved there
    )
    header["metrics"].setdefault("warnings", [])
    for name in _OUTCOMES:
        arrays[f"{name}.evidence"] = np.ones(len(arrays[f"{name}.rows"]), bool)
    space = _space_of_format_1(corpus)
    parts = Parts(header["parts"], arrays)
    header["blocks"] = len(space.features.blocks)
    for number, block in enumerate(space.features.blocks):
        parts.put(f"block{number}", block)
    chosen = Settings(**header["chosen"])
    parts.put("machine", _machine(space, chosen, arrays["final.scores"], arrays.get("feature_weights")))
    arrays["shares"] = corpus.showing(Split(arrays["roles"]).train).class_shares()


def run_from_format_2(header: JsonObject, arrays: dict[str, Array]) -> None:
    """Such a run takes whichever encoder has the name that it knows, and keeps the confidence that its scored documents gave.

    It goes on reading new documents as it read its own: with English stems, and only their start for meaning.
    """
    header.setdefault("doubts_the_unfamiliar", False)
    if "calibrating" not in header["parts"]:
        parts = Parts(header["parts"], arrays)
        parts.put("calibrating", parts.get("held_out"))
    for name, part in list(header["parts"].items()):
        if part["kind"] == "words":
            part.setdefault("language", ENGLISH)
        if part["kind"] == "meaning" and f"{name}.boilerplate" not in arrays:
            part.setdefault("boilerplate", None)
        if part["kind"] == "meaning" and "encoder" in part:
            header["parts"][f"{name}.encoder"] = {"kind": "encoder", **asdict(EncoderId(part.pop("encoder")))}


def project_from_format_1(saved: JsonObject) -> JsonObject:
    """Format 1 kept only the rules' earlier text for each edit, and only the last experiment."""
    undo = [
        {"id": str(place), "about": "Changed the rules", "fields": {"rules": edit}} if isinstance(edit, str) else edit
        for place, edit in enumerate(saved.get("undo", ()))
    ]
    last = [{"corpus": saved["corpus"], "design": saved["experiment"]}] if saved.get("experiment") else []
    return {"experiments": last, **saved, "undo": undo}


def _with_differences(edit: JsonObject) -> JsonObject:
    differences = {name: {"type": "Whole", "value": value} for name, value in edit.get("fields", {}).items()}
    return {"differences": differences, **edit}


def project_from_format_2(saved: JsonObject) -> JsonObject:
    """An edit kept the whole of each earlier value.

    And every project named the English encoder. One that does not use it yet leaves the choice to its language.
    """
    saved = saved | {name: list(map(_with_differences, saved.get(name, ()))) for name in ("undo", "redo")}
    settings = saved.get("settings", {})
    is_unused = settings.get("encoder") == DEFAULT_ENCODER and settings.get("features") == "words"
    is_of_format_3 = "recall_target" in saved
    return {**saved, "settings": {**settings, "encoder": ""}} if is_unused and not is_of_format_3 else saved
