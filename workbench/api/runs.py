"""Training, prediction, and runs on disk."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api import arguments
from workbench.api.arguments import Place, Rules, Watcher, quiet
from workbench.corpus.model import Corpus
from workbench.corpus.splits import draw_split
from workbench.errors import SettingError
from workbench.files.plan import ReadOptions
from workbench.files.readers.split_file import read_split
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.storage.outputs import read_run, write_run
from workbench.training import prediction, trainer
from workbench.training.embedding import download_encoder
from workbench.training.run import Run


def train(
    corpus: Corpus,
    rules: Rules = "recommended",
    *,
    labelled: float | None = None,
    split: Place | None = None,
    progress: Watcher = quiet,
    **settings: Any,
) -> Run:
    """Trains on a corpus. `rules` is a preset (`recommended`, `paper`, `none`), a `.rules` file, rule text, or a list.

    `labelled` trains on that share of the labels, of documents and of tuples alike, and `split` names a split file. With neither, every label trains and
    the scores come from held-out folds. The settings include `task` (`one`, `one-or-none` or `any`), `seed`, `method`, `tune` and `kernel`.
    """
    arguments.check_corpus(corpus, "train")
    if labelled is not None and split is not None:
        raise SettingError("give either a split file or a labelled share, not both")
    asked = arguments.configured(Settings, settings)
    roles = draw_split(corpus, labelled, asked.seed) if split is None else read_split(arguments.file_at(split), corpus)
    parts = arguments.rule_parts(rules)
    if asked.labelled_tuples is None and any(isinstance(part, RuleSet) and part.declarations for part in parts):
        asked = replace(asked, labelled_tuples=labelled)
    finish(download_encoder(asked, corpus.documents), progress)
    return finish(trainer.train(corpus, roles, parts, asked), progress)


def predict(
    run: Run,
    *sources: Place,
    documents: Any = None,
    links: Any = None,
    refit: bool = True,
    progress: Watcher = quiet,
    **options: Any,
) -> pd.DataFrame:
    """Labels new documents, given as for `load`. Their links may name documents of the run's corpus.

    With `refit`, the model is fitted again with the new documents present, so that the rules act on them too. Without,
    the saved model labels them at once. The result has the columns of `Run.predictions`, and its `attrs["notes"]` say
    what was dropped or odd.
    """
    arguments.check_run(run, "predict")
    inputs = arguments.inputs_of(sources, documents=documents, links=links)
    finish(download_encoder(run.settings, run.corpus.documents), progress)
    return finish(prediction.predict(run, inputs, arguments.configured(ReadOptions, options), refit), progress)


def save_run(run: Run, folder: Place) -> None:
    """Writes the predictions, the metrics, the saved run, and a script that reproduces it."""
    arguments.check_run(run, "save_run")
    write_run(run, Path(folder))


def load_run(folder: Place) -> Run:
    """Opens what `save_run` or `workbench train` wrote."""
    return read_run(Path(folder))
