"""What `import workbench` offers. The command line goes through the same functions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.splits import draw_split
from workbench.errors import DataError, SettingError, unknown
from workbench.files.draft import ReadOptions
from workbench.files.readers import read_corpus
from workbench.files.readers.split_file import read_split
from workbench.files.sources import Source, read_paths
from workbench.learning.settings import Settings
from workbench.logic.landscape import Landscape
from workbench.logic.norms import make_norm
from workbench.logic.parser import parse_formula
from workbench.logic.rulebook import without_version
from workbench.resources import SAMPLE_DATA
from workbench.rules.presets import PRESETS
from workbench.rules.ruleset import active_penalties
from workbench.samples.catalogue import CATALOGUE, load_named
from workbench.steps import Progress, finish
from workbench.storage.formats import read_saved_corpus
from workbench.storage.outputs import read_run, write_run
from workbench.training import prediction, trainer
from workbench.training.run import Run

Place: TypeAlias = str | PathLike[str]
Watcher: TypeAlias = Callable[[Progress], object]

_TEXT_OPTIONS = ("stop_words", "merge_plurals", "word_pairs", "min_frequency")


def _quiet(progress: Progress) -> None: ...


def configured(kind: type, values: Mapping[str, Any], also: tuple[str, ...] = ()) -> Any:
    """A settings object from keyword arguments, with a clear error for one that does not exist."""
    names = [item.name for item in fields(kind)]
    for name in values.keys() - {*names, *also}:
        raise SettingError(unknown("setting", name, [*names, *also]))
    columns = {
        name: (value,) if isinstance(value, str) else tuple(value)
        for name, value in values.items()
        if name.endswith("_columns") and value is not None
    }
    return kind(**{name: value for name, value in {**values, **columns}.items() if name in names})


def sources_at(places: tuple[Place, ...]) -> list[Source]:
    for place in places:
        if not Path(place).exists():
            raise DataError(unknown("file, folder or named corpus", str(place), CATALOGUE))
    if not places:
        raise DataError("name at least one file or folder")
    return read_paths(map(Path, places))


def file_at(place: Place) -> Source:
    if not Path(place).is_file():
        raise DataError("there is no such file", str(place))
    return read_paths([Path(place)])[0]


def rules_at(rules: Place, corpus: Corpus) -> str:
    """A preset's name as it is, a file's text, or rule text. A file's mistakes are reported under its name."""
    if not isinstance(rules, str | PathLike):
        raise SettingError('rules must be a preset such as "none", a file, or rule text')
    if isinstance(rules, str) and (rules in PRESETS or re.search(r"^\s*$|\n|^#|(forall|exists)\b.*:|[∀∃]", rules)):
        return rules
    path = Path(rules)
    shipped = {file.name: file for file in SAMPLE_DATA.rglob("*.rules")}
    if not path.is_file() and str(rules) not in shipped:
        raise DataError(unknown("rule file or preset", str(rules), [*PRESETS, *shipped]))
    text = file_at(path if path.is_file() else shipped[str(rules)]).text()
    active_penalties(text, corpus, path.name)
    return without_version(text)


def load(*sources: Place, progress: Watcher = _quiet, **options: Any) -> Corpus:
    """Reads a corpus from files, folders and archives, or by name (`papers`, `toy`, `cora`, …).

    The options correct the readers' guesses (`id_column`, `label_columns`, `text_columns`, `number_columns`,
    `reference_columns`, `separator`, `label_separator`, `level_separator`, `direction`, `roles`) and shape the
    features (`stop_words`, `merge_plurals`, `word_pairs`, `min_frequency`).
    """
    reading = configured(ReadOptions, options, _TEXT_OPTIONS)
    if not all(isinstance(source, str | PathLike) for source in sources):
        raise SettingError("give each file as an argument of its own: load(*files)")
    if len(sources) == 1 and str(sources[0]) in CATALOGUE and not Path(sources[0]).exists():
        if reading != ReadOptions():
            raise SettingError(
                f"{sources[0]} is read in a fixed way, so it takes no options about columns or separators"
            )
        corpus = finish(load_named(str(sources[0])), progress)
    elif len(files := sources_at(sources)) == 1 and "header.json" in files[0].members:
        corpus = read_saved_corpus(files[0].data, files[0].name)
    else:
        corpus = read_corpus(files, reading, Path(sources[0]).resolve().name if Path(sources[0]).is_dir() else "")
    return corpus.with_text(
        replace(corpus.documents.options, **{name: options[name] for name in _TEXT_OPTIONS if name in options})
    )


def train(
    corpus: Corpus,
    rules: Place = "recommended",
    *,
    labelled: float | None = None,
    split: Place | None = None,
    progress: Watcher = _quiet,
    **settings: Any,
) -> Run:
    """Trains on a corpus. `rules` is a preset (`recommended`, `paper`, `none`), a `.rules` file, or rule text.

    `labelled` trains on that share of the labels, and `split` names a split file. With neither, every label trains and
    the scores come from held-out folds. The settings include `seed`, `method`, `tune` and `kernel`.
    """
    if not isinstance(corpus, Corpus):
        raise SettingError("train takes a corpus: read one with load first")
    if labelled is not None and split is not None:
        raise SettingError("give either a split file or a labelled share, not both")
    chosen = configured(Settings, settings)
    parts = draw_split(corpus, labelled, chosen.seed) if split is None else read_split(file_at(split), corpus)
    return finish(trainer.train(corpus, parts, rules_at(rules, corpus.showing(parts.train)), chosen), progress)


def predict(run: Run, *sources: Place, refit: bool = True, progress: Watcher = _quiet, **options: Any) -> pd.DataFrame:
    """Labels the documents in `sources`, whose links may name documents of the run's corpus. Options are as for `load`.

    With `refit`, the model is fitted again with the new documents present. Without, the saved model labels them at once.
    """
    return finish(prediction.predict(run, sources_at(sources), configured(ReadOptions, options), refit), progress)


def save_run(run: Run, folder: Place) -> None:
    """Writes `predictions.csv`, `metrics.json`, the saved run, and a script that reproduces it."""
    write_run(run, Path(folder))


def load_run(folder: Place) -> Run:
    """Opens what `save_run` or `workbench train` wrote."""
    return read_run(Path(folder))


def truth(formula: str, values: Mapping[str, ArrayLike], norm: str = "lukasiewicz", **parameters: Any) -> float | Array:
    """A formula's truth under a norm, given a number or an array between 0 and 1 for each atom."""
    result = Landscape(parse_formula(formula), make_norm(norm, **parameters)).at(values)[0]
    return float(result) if result.ndim == 0 else result
