"""Class-membership prediction on ontologies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api.arguments import Place, Watcher, configured, quiet
from workbench.errors import SettingError, unknown
from workbench.files.export import csv_text
from workbench.files.sources import read_paths
from workbench.ontology.assertions import turtle
from workbench.ontology.concepts import Kind
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import MembershipSettings, Space, cautions, membership_table
from workbench.ontology.propagation import entail
from workbench.ontology.queries import QUERIES
from workbench.ontology.reasoning import MAY_MISS, TIME_LIMIT, Reasoner
from workbench.ranges import Range
from workbench.resources import home
from workbench.steps import finish
from workbench.storage.files import write_atomically
from workbench.storage.ontologies import Ontology, open_ontology, sample_sources


def membership(
    *sources: Place,
    concept: str,
    features: Sequence[str] = (),
    reasoner: str = Reasoner.BUILT_IN,
    time_limit: float = TIME_LIMIT,
    out: Place | None = None,
    progress: Watcher = quiet,
    **settings: Any,
) -> pd.DataFrame:
    """Predicts who is in a concept where the reasoner cannot decide. `sources` are OWL files, or `zoo` for the sample.

    `concept` is a class or a Manchester expression, and `features` are named classes, by default all. The settings
    include `method`, `k` and `keep_query`. Returns a row for each individual, with `entailed` and `predicted` (1, -1,
    or 0 for unknown) and `score`; its `attrs["notes"]` hold any warnings. `out` gets it as CSV, or as Turtle if it ends
    in `.ttl`.
    """
    ontology = _open(sources, reasoner, time_limit, progress)
    query = parse_concept(concept, ontology.knowledge)
    asked = _settings(ontology, features, settings)
    if reasoner == Reasoner.PELLET:
        ontology = finish(ontology.decide([query], time_limit), progress)
    entailed = entail(ontology.knowledge, [query])[:, 0]
    table = membership_table(Space(ontology.knowledge, query, asked), entailed)
    table.attrs["notes"] = [*_notes(ontology, reasoner), *cautions(table)]
    if out is not None:
        is_turtle = Path(out).suffix == ".ttl"
        write_atomically(Path(out), turtle(table, query, asked.method) if is_turtle else csv_text(table))
    return table


def membership_experiment(
    *sources: Place,
    queries: int = QUERIES,
    seed: int = 0,
    features: Sequence[str] = (),
    reasoner: str = Reasoner.BUILT_IN,
    time_limit: float = TIME_LIMIT,
    progress: Watcher = quiet,
    **settings: Any,
) -> pd.DataFrame:
    """Compares the learners with the reasoner on random queries, in ten folds. The arguments are as for `membership`.

    Returns a row for each query, fold and method.
    """
    Range("How many queries to draw.", 1, 1_000, whole=True).check("queries", queries)
    Range("Decides the queries and the folds.", 0, float("inf"), whole=True).check("seed", seed)
    ontology = _open(sources, reasoner, time_limit, progress)
    asked = _settings(ontology, features, settings)
    pellet_seconds = time_limit if reasoner == Reasoner.PELLET else None
    table = finish(ontology.experiment(asked, queries, seed, pellet_seconds), progress)
    table.attrs["notes"] = _notes(ontology, reasoner)
    return table


def _open(places: Sequence[Place], reasoner: str, time_limit: float, progress: Watcher) -> Ontology:
    if reasoner not in list(Reasoner):
        raise SettingError(unknown("reasoner", reasoner, Reasoner))
    if not places:
        raise SettingError("name at least one OWL file, or zoo for the sample")
    Range("Seconds that each reasoning step may take.", 1, 1e6).check("time_limit", time_limit)
    is_sample = list(places) == ["zoo"] and not Path("zoo").exists()
    sources = sample_sources() if is_sample else read_paths(map(Path, places))
    return finish(open_ontology(home() / "cache", sources, time_limit), progress)


def _settings(ontology: Ontology, features: Sequence[str], values: dict[str, Any]) -> MembershipSettings:
    names = [features] if isinstance(features, str) else features
    concepts = [parse_concept(name, ontology.knowledge) for name in names]
    if any(concept.kind != Kind.CLASS for concept in concepts):
        raise SettingError("a feature must be a named class")
    return configured(MembershipSettings, {**values, "features": tuple(concept.name for concept in concepts)})


def _notes(ontology: Ontology, reasoner: str) -> list[str]:
    notes = list(ontology.knowledge.warnings)
    if reasoner == Reasoner.BUILT_IN:
        notes.append(MAY_MISS)
    return notes
