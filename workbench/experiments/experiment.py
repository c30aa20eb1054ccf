"""An experiment as a list of tasks: which variant trains on which sample and split, and under what name it is stored."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import TEST, TRAIN, UNUSED, Split, draw_split
from workbench.corpus.text import DEFAULT_ENCODER, EncoderId, Representation
from workbench.errors import SettingError, WorkbenchError, unknown
from workbench.experiments.studies import (
    LABELS_STUDY,
    METHODS_STUDY,
    READING_STUDY,
    STUDIES,
    WITHOUT_CRITERIA,
    Curve,
    Design,
    Variant,
    definition_to_read_by,
)
from workbench.learning.settings import Settings
from workbench.ranges import changed
from workbench.rules.presets import PRESETS, task_of_labels
from workbench.training.embedding import tied_to_encoder

# Raise this with any change to the code that can change a run's scores. Stored results are then shown, but not reused.
RESULTS_VERSION = 8

MOST_TRAINING = 0.8  # of a sample's labels, in the study of labels: the rest must score the run

# A request leaves out the settings that have these values. Stored results are named by it, so these never change.
_FIRST_DEFAULTS = {
    "method": "sbr",
    "tune": True,
    "staged": True,
    "seed": 0,
    "kernel": None,
    "loss": "squared-hinge",
    "squash": "clip",
    "regularisation": None,
    "iterations": 60,
    "gamma": 1.0,
    "degree": 2,
    "hops": 10,
    "graph": None,
    "neighbours": 10,
    "mu": None,
    "features": "words",
}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def _among(corpus: Corpus, ids: tuple[str, ...]) -> Array:
    """A mask of the documents with these ids."""
    mask = np.zeros(len(corpus), bool)
    mask[[corpus.documents.index[name] for name in ids]] = True
    return mask


def _split_by_count(corpus: Corpus, count: int, seed: int) -> Split:
    """Trains on `count` labels and tests on the rest. Under one seed, a larger count holds the labels of a smaller."""
    roles = np.where(corpus.labelled, TEST, UNUSED).astype(np.int8)
    rows = np.random.default_rng([seed, 1]).permutation(np.flatnonzero(corpus.labelled))
    roles[rows[:count]] = TRAIN
    return Split(roles)


@dataclass(frozen=True)
class PlannedRun:
    """One run. Its seed draws both the sample and the split, so that all variants of a repeat are paired.

    It trains on a `share` of the labels and validates on more or, given a `count`, uses just that many labels in all.
    `own` are the ids of the documents that the user labelled, and `audited` those of them that only ever test.
    `presets` are the texts of the variant's presets, as written for this task's training labels.
    A replay of a reading starts with no label, and looks for the class with the path `sought`.
    """

    variant: Variant
    share: float
    repeat: int
    sample: int | None
    own: tuple[str, ...] = ()
    presets: tuple[str, ...] = ()
    count: int | None = None
    audited: tuple[str, ...] = ()
    sought: str = ""

    @property
    def seed(self) -> int:
        return self.variant.settings.seed + self.repeat

    @property
    def level(self) -> float:
        """How much is labelled: the count if there is one, and otherwise the share."""
        return self.share if self.count is None else self.count

    @cached_property
    def _asked(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that a new field changes no old request."""
        encoder = "" if self.variant.settings.encoder == DEFAULT_ENCODER else self.variant.settings.encoder
        settings = asdict(self.variant.settings.with_encoder(EncoderId(encoder)))
        defaults = asdict(Settings()) | _FIRST_DEFAULTS
        asked = changed(replace(self, presets=()))
        asked["variant"]["settings"] = {name: value for name, value in settings.items() if value != defaults[name]}
        return asked

    @cached_property
    def _version(self) -> str:
        return _digest([RESULTS_VERSION, asdict(self)])

    def request(self, corpus: Corpus) -> str:
        """Names what was asked for, and is the same in every version of the workbench."""
        return _digest([corpus.fingerprint, self._asked])

    def key(self, corpus: Corpus) -> str:
        """The request, then what it means to this code: every setting, the presets' text and `RESULTS_VERSION`."""
        return f"{self.request(corpus)}-{self._version}"

    def data(self, corpus: Corpus) -> tuple[Corpus, Split]:
        """The sample and its split. The user's own documents are drawn first, and train on top of a share."""
        is_own = _among(corpus, self.own)
        is_audited = _among(corpus, self.audited)
        if self.sample and self.sample < len(corpus):
            rows = self._sampled_rows(is_own)
            corpus = corpus.take(rows)
            is_own = is_own[rows]
            is_audited = is_audited[rows]
        if self.count is None:
            split = draw_split(corpus.showing(~is_own), self.share, self.seed)
            split.roles[is_own] = TRAIN
        else:
            split = _split_by_count(corpus.showing(~is_audited), self.count, self.seed)
        split.roles[is_audited] = TEST
        return corpus, split.without_leaks(corpus.documents.originals)

    def _sampled_rows(self, is_own: Array) -> Array:
        drawn = np.random.default_rng(self.seed).permutation(len(is_own))
        own_first = drawn[np.argsort(~is_own[drawn], kind="stable")]
        return np.sort(own_first[: self.sample])

    def view(self, corpus: Corpus) -> Corpus:
        """The sample as the learner gets it: with its training labels only."""
        sample, split = self.data(corpus)
        return sample.showing(split.train)


def _draws(design: Design, corpus: Corpus) -> list[PlannedRun]:
    """A task with no variant yet for each repeat and each level of labelling, repeat by repeat."""
    own = tuple(sorted(design.own_labels))
    blank = PlannedRun(Variant("", "", (), design.settings), 0.0, 0, design.sample, own, audited=design.audited)
    draws = []
    for repeat in range(design.repeats):
        draw = replace(blank, repeat=repeat)
        if design.study == LABELS_STUDY:
            sample = replace(draw, count=0).data(corpus)[0]
            labelled = sample.labelled.sum()
            audited = len(sample.documents.index.keys() & design.audited)
            most = min(MOST_TRAINING * labelled, labelled - audited)
            counts = [count for count in sorted(set(design.counts)) if count <= most]
            draws += [replace(draw, count=count) for count in counts]
        else:
            draws += [replace(draw, share=share) for share in dict.fromkeys(design.shares)]
    return draws


def _check(design: Design, corpus: Corpus) -> None:
    if design.study not in STUDIES:
        raise SettingError(unknown("study", design.study, STUDIES))
    if not len(corpus):
        cause = "experiments score labelled documents, and this corpus has only facts"
        raise WorkbenchError(f"{cause}. Train with each set of rules, and compare the runs")
    if not corpus.labelled.any():
        raise WorkbenchError("no document has a label, so nothing can score an experiment. Label some first")
    if design.study in (LABELS_STUDY, READING_STUDY):
        return
    if not design.shares or not design.methods:
        raise SettingError("an experiment needs at least one labelled share and one method")
    for share in design.shares:
        draw_split(corpus, share, 0)  # refuses a share that is out of range


def _runs_on(variant: Variant, draw: PlannedRun, first: PlannedRun) -> bool:
    """Only the studies of labels and of methods run at more than the first level."""
    if variant.group == LABELS_STUDY:
        has_nothing_to_go_by = draw.count == 0 and variant.label == Curve.LABELS_ALONE
        return not has_nothing_to_go_by
    return variant.group == METHODS_STUDY or draw.share == first.share


def _replays(design: Design, corpus: Corpus) -> list[PlannedRun]:
    """With criteria, a reading of the whole corpus is the same each time but for ties, so it is not repeated."""
    view = corpus.without_labels()
    sought = corpus.taxonomy.paths[definition_to_read_by(design, view).index]
    is_sampled = design.sample is not None and design.sample < len(corpus)
    variants = STUDIES[READING_STUDY](design, view)
    return [
        PlannedRun(variant, 0.0, repeat, design.sample, count=0, sought=sought)
        for repeat in range(design.repeats)
        for variant in variants
        if not repeat or is_sampled or variant.label == WITHOUT_CRITERIA
    ]


def plan(design: Design, corpus: Corpus) -> list[PlannedRun]:
    """The design's tasks, repeat by repeat, so that every curve appears early."""
    _check(design, corpus)
    design = replace(design, settings=tied_to_encoder(design.settings, corpus.documents))
    if design.study == READING_STUDY:
        return _replays(design, corpus)
    if design.study == LABELS_STUDY and "recommended" in design.rules:  # too few labels cannot tell the task
        design = replace(design, settings=replace(design.settings, task=design.settings.task or task_of_labels(corpus)))
    draws = _draws(design, corpus)
    if not draws:
        raise SettingError(
            f"choose a number of labels that leaves some to score with: at most {MOST_TRAINING:.0%} of those in a sample"
        )

    @cache
    def preset_text(name: str, draw: PlannedRun, representation: Representation) -> str:
        return PRESETS[name](replace(draw.view(corpus), representation=representation), design.settings.task, ())

    variants = list(dict.fromkeys(STUDIES[design.study](design, draws[0].view(corpus))))
    tasks = []
    for draw in draws:
        for variant in variants:
            if _runs_on(variant, draw, draws[0]):
                names = [name for name in variant.rules if name in PRESETS]
                presets = tuple(preset_text(name, draw, variant.settings.representation) for name in names)
                tasks.append(replace(draw, variant=variant, presets=presets))
    return tasks
