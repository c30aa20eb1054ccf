"""Reasoned ontologies on disk, named by their content, so that no reasoning is ever repeated."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.corpus.sources import Source, read_paths
from workbench.errors import StorageError
from workbench.ontology.concepts import Concept, named
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import cross_validate, random_queries
from workbench.ontology.reasoning import reason
from workbench.projects.files import bundle, opening, unbundle, write_atomically
from workbench.projects.project import checked_name
from workbench.resources import SAMPLE_DATA
from workbench.steps import Work

SAMPLE = SAMPLE_DATA / "zoo" / "zoo.ttl"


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
            if open_ := [concept for concept in batch if concept not in ontology.knowledge.decided]:
                work = reason(self.sources, seconds, ontology.knowledge, open_)
                ontology = yield from _cached(self.folder, repr((ontology.key, open_)).encode(), self.sources, work)
        return ontology

    def experiment(
        self, settings: MembershipSettings, count: int, seed: int, pellet_seconds: float | None = None
    ) -> Work[pd.DataFrame]:
        """The slides' experiment, on Pellet's answers if it is given time."""
        ontology = (yield from self.decide((), pellet_seconds)) if pellet_seconds else self
        queries = random_queries(ontology.knowledge, count, np.random.default_rng(seed))
        ontology = (yield from ontology.decide(queries, pellet_seconds)) if pellet_seconds else self
        return (yield from cross_validate(ontology.knowledge, queries, settings, seed))


@lru_cache(maxsize=16)
def saved_ontology(folder: Path, key: str) -> Ontology:
    path = folder / f"{checked_name(key)}.zip"
    header, arrays = unbundle("ontology", path, path.name)
    with opening(path.name):
        sources = [
            Source(name, arrays[f"file{at}"].tobytes(), incidental)
            for at, (name, incidental) in enumerate(header["files"])
        ]
        return Ontology(folder, key, sources, Knowledge.from_json(header["knowledge"]))


def _cached(folder: Path, content: bytes, sources: list[Source], work: Work[Knowledge]) -> Work[Ontology]:
    key = hashlib.sha256(content).hexdigest()[:24]
    with suppress(StorageError):  # not there yet, or damaged: either way, reason again
        return saved_ontology(folder, key)
    knowledge = yield from work
    header = {"files": [[source.name, source.incidental] for source in sources], "knowledge": knowledge.to_json()}
    write_atomically(
        folder / f"{key}.zip",
        bundle("ontology", header, {f"file{at}": np.frombuffer(s.data, np.uint8) for at, s in enumerate(sources)}),
    )
    return Ontology(folder, key, sources, knowledge)


def open_ontology(folder: Path, sources: list[Source], seconds: float) -> Work[Ontology]:
    """What the default reasoner finds, from the cache in `folder` if these files were seen before."""
    content = b"".join(sorted(hashlib.sha256(source.data).digest() for source in sources))
    return _cached(folder, content, sources, reason(sources, seconds))
