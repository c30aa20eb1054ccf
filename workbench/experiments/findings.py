"""All that an experiment has found so far. Tables, charts and reports are made from this alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from statistics import fmean

import pandas as pd

from workbench.corpus.model import Corpus
from workbench.display import card
from workbench.experiments.comparison import Comparison, Level
from workbench.experiments.experiment import PlannedRun
from workbench.experiments.recall import Replays
from workbench.experiments.running import Row
from workbench.experiments.studies import LABELS_STUDY, Design
from workbench.experiments.worth import answer

COLUMNS = (
    *("method", "share", "repeat", "precision", "recall", "f1", "macro_f1", "f1_without_rules"),
    *("study", "seed", "seconds", "labels_used"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """`finished` pairs each of the `tasks` that has run with its row. `cautions` are reasons to read them with care."""

    design: Design
    corpus: Corpus
    tasks: list[PlannedRun]
    finished: list[tuple[PlannedRun, Row]]
    cautions: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Findings of {self.design.study} on {self.corpus.name}: {len(self.finished)} runs>"

    def _repr_html_(self) -> str:
        title = f"Experiment on {self.corpus.name}"
        return card(title, [self.scope, self.answer], self.summary, self.notes)

    def noting(self, caution: str) -> "Findings":
        return replace(self, cautions=(*self.cautions, caution))

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self.finished]

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know: the cautions, and whether runs are missing."""
        if len(self.finished) == len(self.tasks):
            return self.cautions
        return (*self.cautions, f"This experiment is unfinished: {len(self.finished)} of {len(self.tasks)} runs.")

    @property
    def scope(self) -> str:
        """What the runs were made on, as a sentence."""
        whole = f"{len(self.corpus):,} documents in {len(self.corpus.taxonomy)} classes"
        sample = self.design.sample
        if sample and sample < len(self.corpus):
            return f"Each repeat draws a sample of {sample:,} from {whole}."
        return f"Each repeat {'reads' if self.tasks[0].sought else 'splits'} all {whole}."

    def _level(self, finished: list[tuple[PlannedRun, Row]]) -> Level:
        """From the finished runs of one study at one level."""
        task = finished[0][0]
        rows = [row for _, row in finished]
        _, split = task.data(self.corpus)
        in_split = split.train | split.validation if task.variant.settings.tune else split.train
        labels = fmean(in_split.sum() if row.labels_used is None else row.labels_used for row in rows)
        return Level(
            share=task.share if task.count is None else None,
            labels=round(labels),
            overlap=float(split.test.sum() / self.corpus.labelled.sum()),
            rows=rows,
        )

    def _comparison(self, study: str) -> Comparison:
        most_labelled_first = sorted(self.tasks, key=lambda task: -task.level)  # some variants cannot run with none
        planned = dict.fromkeys(task.variant.label for task in most_labelled_first if task.variant.group == study)
        by_level: dict[float, list[tuple[PlannedRun, Row]]] = {}
        for task, row in self.finished:
            if task.variant.group == study:
                by_level.setdefault(task.level, []).append((task, row))
        levels = [self._level(by_level[level]) for level in sorted(by_level)]
        variants = [variant for variant in planned if any(variant in level.means for level in levels)]
        return Comparison(study, variants, levels)

    @cached_property
    def studies(self) -> list[Comparison]:
        """Those that have results. Only the `paper` design has more than one."""
        names = dict.fromkeys(task.variant.group for task, _ in self.finished if not task.sought)
        return [self._comparison(name) for name in names]

    @cached_property
    def replays(self) -> Replays | None:
        """The results of the study of reading, which compares no F1."""
        sought = self.tasks[0].sought
        return Replays(sought, self.rows) if sought and self.finished else None

    @property
    def answer(self) -> str:
        """How many labels the rules are worth, or how much there is to read. Empty for any other study."""
        if self.replays:
            return self.replays.answer
        return "".join(answer(comparison) for comparison in self.studies if comparison.study == LABELS_STUDY)

    @property
    def table(self) -> pd.DataFrame:
        """A row a run, as in `results.csv`."""
        if self.replays:
            return self.replays.table
        return pd.DataFrame([[getattr(row, name) for name in COLUMNS] for row in self.rows], columns=list(COLUMNS))

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each study, variant and level: the mean scores, and F1's `margin`, `difference` and `p` of `Mean`."""
        if self.replays:
            return self.replays.summary
        return pd.DataFrame(
            {
                "study": comparison.study,
                "method": variant,
                "share": level.share,
                "labels_used": level.labels,
                "repeats": mean.repeats,
                **{measure.value: score for measure, score in mean.scores.items()},
                "margin": nan if mean.margin is None else mean.margin,
                "difference": mean.difference,
                "p": nan if mean.p is None else mean.p,
            }
            for comparison in self.studies
            for variant in comparison.variants
            for level, mean in comparison.curve(variant)
        )
