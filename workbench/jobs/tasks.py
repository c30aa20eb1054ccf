"""The jobs that a worker can run. Arguments and results hold only what JSON can; anything large goes through the project."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from workbench.files.sources import Source
from workbench.jobs.norm_scores import compare_norms
from workbench.ontology.concepts import from_json
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import QUERIES, summarise_rates
from workbench.samples.catalogue import CATALOGUE, load_named, sample_rules
from workbench.steps import Work
from workbench.storage.models import tuples
from workbench.storage.ontologies import open_ontology, save_rates, saved_ontology
from workbench.storage.project import Project, with_own_labels
from workbench.storage.results import Results, design_of
from workbench.storage.rule_edits import set_features
from workbench.storage.state import ProjectState
from workbench.training import prediction, trainer
from workbench.training.playground import Scene, training
from workbench.training.preparing import download_encoder, prepared
from workbench.training.replay import replay_of

AGAIN = "again"  # a result that puts the job back in the queue


def _sources(files: dict[str, str]) -> list[Source]:
    """Uploads travel by name, with each byte as one character."""
    return [Source(name, content.encode("latin-1")) for name, content in files.items()]


def train(project: Project, state: dict[str, Any]) -> Work[str]:
    """Trains on the project as it was when the job was asked for."""
    asked = ProjectState.of(state)
    run = yield from trainer.train(*project.data(asked), asked.rules, asked.settings)
    return project.add_run(run, asked)


def meaning(project: Project) -> Work[None]:
    """Fetches the encoder, embeds the documents, and only then puts meaning among the project's features."""
    state = project.read()
    settings = replace(state.settings, features="both")
    yield from download_encoder(settings)
    yield from prepared(project.corpus(state.corpus), settings)
    set_features(project, "both")


def experiment_results(project: Project, corpus_name: str, design: dict[str, Any]) -> Results:
    asked = design_of(design)
    corpus = with_own_labels(project.corpus(corpus_name), asked.own_labels)
    return Results(project.folder / "experiments", corpus, asked)


def experiment(project: Project, corpus: str, design: dict[str, Any], cores: int, most: int | None) -> Work[str | None]:
    """With `most`, gives up its place after that many runs, so that others get their turn."""
    results = experiment_results(project, corpus, design)
    yield from results.complete(cores, most=most)
    return AGAIN if results.pending() else None


def load(project: Project, name: str) -> Work[None]:
    project.set_corpus((yield from load_named(name)), sample_rules(name), CATALOGUE[name].labelled)


def predict(project: Project, run: str, files: dict[str, str], refit: bool = False) -> Work[dict[str, Any]]:
    table = yield from prediction.predict(project.run(run), _sources(files), refit=refit)
    return {"table": table.to_dict("list"), "notes": table.attrs["notes"]}


def reason(project: Project, files: dict[str, str], seconds: float) -> Work[None]:
    ontology = yield from open_ontology(project.folder / "ontologies", _sources(files), seconds)
    project.update(ontology=ontology.key)


def decide(project: Project, key: str, concept: Any, seconds: float) -> Work[None]:
    ontology = yield from saved_ontology(project.folder / "ontologies", key).decide([from_json(concept)], seconds)
    if project.read().ontology == key:
        project.update(ontology=ontology.key)


def queries(project: Project, key: str, settings: dict[str, Any]) -> Work[None]:
    ontology = saved_ontology(project.folder / "ontologies", key)
    chosen = MembershipSettings(**tuples(settings))
    table = yield from ontology.experiment(chosen, QUERIES, seed=0)
    save_rates(project.folder, ontology, chosen, summarise_rates(table))


def play(project: Project, scene: dict[str, Any]) -> Work[dict[str, Any]]:
    """Trains a scene of the playground. The project only gives the job its turn."""
    return replay_of((yield from training(Scene.of(scene)))).values()


TASKS: dict[str, Callable[..., Work[Any]]] = {
    task.__name__: task
    for task in (train, meaning, experiment, load, predict, reason, decide, queries, play, compare_norms)
}
