"""Labels for new documents.

These methods are transductive: rules and graphs act on the documents present in training. So the run's chosen model is
fitted again, on the same training labels, with the new documents and their links beside the old. If they add
over a fifth to the documents and links, the search is repeated too: weights that suited the sparser graph may not suit this one.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.files.draft import ReadOptions
from workbench.files.joining import join_new
from workbench.files.sources import Source
from workbench.learning.learner import Candidate
from workbench.steps import Work
from workbench.training.doubts import no_evidence_note
from workbench.training.run import Run
from workbench.training.search import Fold, Trial
from workbench.training.trainer import outcome, train

SEARCH_AGAIN_AT = 1.2


def _size(corpus: Corpus) -> int:
    return len(corpus) + len(corpus.documents.links)


def predict(run: Run, sources: list[Source], options: ReadOptions | None = None) -> Work[pd.DataFrame]:
    """A row for each new document, in the columns of `Run.predictions`. Its `attrs["notes"]` say what was dropped or odd."""
    corpus, rows, notes = join_new(run.corpus, sources, options or ReadOptions())
    split = Split(np.pad(run.split.roles, (0, len(corpus) - len(run.corpus))))
    if run.trials and _size(corpus) > SEARCH_AGAIN_AT * _size(run.corpus):
        run = yield from train(corpus, split, run.rules, run.settings, watch=False)
    elif corpus is not run.corpus:
        fold = Fold(corpus, split, run.rules, run.chosen, watch=False)
        trial = Trial(Candidate(run.chosen, tuple(run.weights.values())), run.threshold)
        with threadpool_limits(1):
            fit = yield from fold.fit(trial.candidate, "Fitting with the new documents", 0.5)
        run = replace(run, corpus=corpus, split=split, final=outcome(fold, fit, trial, np.arange(len(corpus))))
    table = run.predictions.iloc[rows].reset_index(drop=True)
    table.attrs["notes"] = notes + no_evidence_note([corpus.documents.ids[row] for row in rows[~run.evidence[rows]]])
    return table
