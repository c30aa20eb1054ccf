"""Labels for new documents, from a run's saved model or by fitting it again.

These methods are transductive: rules and graphs act on the documents present in training. So a refit, on the same
training labels with the new documents beside the old, lets the rules act on the new ones too. If they add over a
fifth to the documents and links, it repeats the search: weights that suited the sparser graph may not suit this one.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.corpus.taxonomy import NONE
from workbench.files.frames import Input
from workbench.files.joining import join_new
from workbench.files.plan import ReadOptions
from workbench.learning.model import Model
from workbench.steps import Work
from workbench.training.deliverable import LabelSource, labels_table
from workbench.training.fitting import fit
from workbench.training.run import Run
from workbench.training.setup import set_up
from workbench.training.trainer import train
from workbench.training.warnings import no_evidence_note

SEARCH_AGAIN_AT = 1.2


def _size(corpus: Corpus) -> int:
    return len(corpus) + len(corpus.documents.links)


def _refitted(run: Run, joined: Corpus) -> Work[Model]:
    split = Split(np.pad(run.split.roles, (0, len(joined) - len(run.corpus))))
    if run.trials and _size(joined) > SEARCH_AGAIN_AT * _size(run.corpus):
        again = yield from train(joined, split, run.setup.rule_set, run.settings, in_full=False)
        return again.model
    setup = yield from set_up(joined, split, run.setup.rule_set, run.settings)
    return (yield from fit(setup.problem, run.candidate))


def predict(
    run: Run, sources: Sequence[Input], options: ReadOptions | None = None, refit: bool = True
) -> Work[pd.DataFrame]:
    """A row for each new document. Its `attrs["notes"]` say what was dropped or odd.

    The columns are those of `Run.predictions`, and then `title`, `source` and `confidence`. Those three and `labels`
    are as in `Run.labels`: a document with no evidence gets no label, and one of the run's own keeps its given label.
    As in the predictions, no class is an empty cell.
    """
    joined, rows, notes = yield from join_new(run.corpus, sources, options or ReadOptions())
    model = run.model
    if refit and joined is not run.corpus:
        model = yield from _refitted(run, joined)
    outcome = model.predict(joined.documents).take(rows)
    new = joined.take(rows)
    labels = labels_table(new, outcome.predicted, outcome.evidence, run.confidence(outcome, new.documents))
    table = run.table(joined.documents.ids, outcome)
    table = table.assign(**{name: labels[name] for name in ("labels", "title", "source", "confidence")})
    table["labels"] = table["labels"].replace(NONE, "")
    without_evidence = labels["id"][labels["source"] == LabelSource.NO_EVIDENCE]
    table.attrs["notes"] = [*notes, *no_evidence_note(without_evidence.tolist())]
    return table
