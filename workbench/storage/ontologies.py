"""Reasoned ontologies on disk, named by their content so that no reasoning is repeated, and their experiments' rates."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.errors import StorageError
from workbench.files.sources import Source, read_paths
from workbench.ontology.concepts import Concept, named
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import cross_validate, random_queries
from workbench.ontology.reasoning import REVISION, TIME_LIMIT, reason
from workbench.resources import SAMPLE_DATA
from workbench.steps import Work, finish
from workbench.storage.caches import Cache
from workbench.storage.files import bundle, opening, stamped, unbundle, unstamped, write_atomically
from workbench.storage.models import tuples
from workbench.storage.project import checked_name

SAMPLE = SAMPLE_DATA / "zoo" / "zoo.ttl"
_KNOWLEDGE_TO_TEXT = 10


def sample_sources() -> list[Source]:
    return read_paths([SAMPLE])


@dataclass(frozen=True, eq=False)
class Ontology:
    """An ontology's files, and what is known from them."""

    folder: Path
    key: str
    sources: list[Source]
    knowledge: Knowledge

    @property
    def name(self) -> str:
        return max(self.sources, key=lambda source: len(source.data)).path.stem

    @property
    def is_sample(self) -> bool:
        return [source.data for source in self.sources] == [SAMPLE.read_bytes()]

    def decide(self, concepts: Sequence[Concept], seconds: float) -> Work["Ontology"]:
        """With Pellet's answers for the named classes and for `concepts`."""
        ontology = self
        for batch in (map(named, self.knowledge.classes), concepts):
            if undecided := [concept for concept in batch if concept not in ontology.knowledge.decided]:
                work = reason(self.sources, seconds, ontology.knowledge, undecided)
                key = _digest(repr((ontology.key, undecided)))
                ontology = yield from _cached(self.folder, key, self.sources, work)
        return ontology

    def experiment(
        self, settings: MembershipSettings, count: int, seed: int, pellet_seconds: float | None = None
    ) -> Work[pd.DataFrame]:
        """The slides' experiment, on Pellet's answers if it is given time."""
        ontology = self
        if pellet_seconds:
            ontology = yield from ontology.decide((), pellet_seconds)
        queries = random_queries(ontology.knowledge, count, np.random.default_rng(seed))
        if pellet_seconds:
            ontology = yield from ontology.decide(queries, pellet_seconds)
        return (yield from cross_validate(ontology.knowledge, queries, settings, seed))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def files_digest(sources: list[Source]) -> str:
    """The same for the same contents, whatever the files' names and order."""
    return _digest(" ".join(sorted(hashlib.sha256(source.data).hexdigest() for source in sources)))


@dataclass(frozen=True)
class Bundle:
    """A saved ontology. It has no `knowledge` if another revision of the reasoner derived it, as it may be wrong."""

    sources: list[Source]
    knowledge: Knowledge | None

    def size(self) -> int:
        """Roughly its bytes in memory."""
        return _KNOWLEDGE_TO_TEXT * sum(len(source.data) for source in self.sources)


_bundles: Cache[Bundle] = Cache(megabytes=500, size_of=Bundle.size)


def read_bundle(folder: Path, key: str) -> Bundle:
    path = folder / f"{checked_name(key)}.zip"
    return _bundles.get(path, lambda: _unbundled(path))


def _unbundled(path: Path) -> Bundle:
    header, arrays = unbundle("ontology", path, path.name)
    with opening(path.name):
        sources = [
            Source(name, arrays[f"file{at}"].tobytes(), incidental)
            for at, (name, incidental) in enumerate(header["files"])
        ]
        is_current = header.get("reasoner") == REVISION
        return Bundle(sources, Knowledge.from_json(header["knowledge"]) if is_current else None)


def _write_bundle(ontology: Ontology) -> None:
    header = {
        "reasoner": REVISION,
        "files": [[source.name, source.incidental] for source in ontology.sources],
        "knowledge": ontology.knowledge.to_json(),
    }
    arrays = {f"file{at}": np.frombuffer(source.data, np.uint8) for at, source in enumerate(ontology.sources)}
    write_atomically(ontology.folder / f"{ontology.key}.zip", bundle("ontology", header, arrays))


def _cached(folder: Path, key: str, sources: list[Source], work: Work[Knowledge]) -> Work[Ontology]:
    with suppress(StorageError):  # not there yet, or damaged: either way, reason again
        saved = read_bundle(folder, key)
        if saved.knowledge:
            return Ontology(folder, key, saved.sources, saved.knowledge)
    knowledge = yield from work
    ontology = Ontology(folder, key, sources, knowledge)
    _write_bundle(ontology)
    return ontology


def open_ontology(folder: Path, sources: list[Source], seconds: float) -> Work[Ontology]:
    """What the built-in reasoner finds, from the cache in `folder` if these files were seen before."""
    key = _digest(f"{REVISION} {files_digest(sources)}")
    return _cached(folder, key, sources, reason(sources, seconds))


def files_to_reason_again(folder: Path, key: str) -> list[Source]:
    """The files of a saved ontology if another revision of the reasoner derived its facts, and otherwise none."""
    saved = read_bundle(folder, key)
    return [] if saved.knowledge else saved.sources


def saved_ontology(folder: Path, key: str) -> Ontology:
    """The ontology saved under `key`. If it has `files_to_reason_again`, this waits for the reasoner."""
    saved = read_bundle(folder, key)
    if saved.knowledge:
        return Ontology(folder, key, saved.sources, saved.knowledge)
    return finish(open_ontology(folder, saved.sources, TIME_LIMIT))


@dataclass(frozen=True)
class SavedRates:
    """The summary of an experiment, with its settings and the key of the ontology whose facts it used."""

    key: str
    settings: MembershipSettings
    summary: pd.DataFrame


def _rates_path(project_folder: Path, ontology: Ontology) -> Path:
    return project_folder / "experiments" / f"ontology-{files_digest(ontology.sources)}.json"


def save_rates(project_folder: Path, ontology: Ontology, settings: MembershipSettings, summary: pd.DataFrame) -> None:
    """A project keeps the latest experiment on each set of files."""
    content: dict[str, Any] = {"key": ontology.key, "settings": asdict(settings), "summary": summary.to_dict("list")}
    write_atomically(_rates_path(project_folder, ontology), stamped("rates", content))


def saved_rates(project_folder: Path, ontology: Ontology) -> SavedRates | None:
    path = _rates_path(project_folder, ontology)
    if not path.exists():
        return None
    with opening(path.name):
        content = unstamped("rates", path.read_bytes(), path.name)
        settings = MembershipSettings(**tuples(content["settings"]))
        return SavedRates(content["key"], settings, pd.DataFrame(content["summary"]))
