"""Reading a corpus."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from workbench.api.arguments import Place, Watcher, configured, inputs_of, quiet
from workbench.corpus.model import Corpus
from workbench.errors import SettingError
from workbench.files.frames import Input
from workbench.files.plan import ReadOptions
from workbench.files.readers import read_corpus
from workbench.files.sources import Source
from workbench.samples.catalogue import CATALOGUE, load_named
from workbench.steps import Work, finish
from workbench.storage.formats import read_saved_corpus

_TEXT_OPTIONS = ("language", "stop_words", "merge_plurals", "word_pairs", "min_frequency")


def load(
    *sources: Place,
    documents: Any = None,
    links: Any = None,
    taxonomy: Any = None,
    progress: Watcher = quiet,
    **options: Any,
) -> Corpus:
    """Reads a corpus from files, folders and archives, by name (`papers`, `toy`, `cora`, …), or from memory.

    `documents`, `links` and `taxonomy` are DataFrames with the columns that such files would have, and the first two
    may be networkx graphs.

    The options correct the readers' guesses (`id_column`, `label_columns`, `text_columns`, `number_columns`,
    `reference_columns`, `separator`, `label_separator`, `level_separator`, `decimal_mark`, `date_order`, `direction`,
    `roles`) and shape the features (`language`, `stop_words`, `merge_plurals`, `word_pairs`, `min_frequency`).
    """
    reading = configured(ReadOptions, options, also=_TEXT_OPTIONS)
    has_frames = any(frame is not None for frame in (documents, links, taxonomy))
    if _is_named_corpus(sources):
        if reading != ReadOptions() or has_frames:
            raise SettingError(
                f"{sources[0]} is read in a fixed way, so it takes no DataFrames, and no options about columns or separators"
            )
        corpus = finish(load_named(str(sources[0])), progress)
    else:
        inputs = inputs_of(sources, CATALOGUE, documents=documents, links=links, taxonomy=taxonomy)
        corpus = finish(_read(inputs, reading, _folder_name(sources)), progress)
    text_options = {name: options[name] for name in _TEXT_OPTIONS if name in options}
    return corpus.with_text(replace(corpus.documents.options, **text_options)).in_language()


def _is_named_corpus(sources: tuple[Place, ...]) -> bool:
    """A file or folder of the same name comes first."""
    if len(sources) != 1 or not isinstance(sources[0], str | PathLike):
        return False
    return str(sources[0]) in CATALOGUE and not Path(sources[0]).exists()


def _folder_name(sources: tuple[Place, ...]) -> str:
    if sources and Path(sources[0]).is_dir():
        return Path(sources[0]).resolve().name
    return ""


def _read(inputs: list[Input], reading: ReadOptions, name: str) -> Work[Corpus]:
    match inputs:
        case [Source() as file] if file.suffix != ".docx" and "header.json" in file.members:
            return read_saved_corpus(file.data, file.name)
    return (yield from read_corpus(inputs, reading, name))
