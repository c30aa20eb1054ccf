"""The long work that pages ask the pool for."""

from dataclasses import replace

import msgspec

from workbench.files.sources import Source
from workbench.jobs.requests import Columns, JobRequest, Unfinished
from workbench.ontology.concepts import Concept
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import QUERIES, summarise_rates
from workbench.samples.catalogue import CATALOGUE, load_named, sample_rules
from workbench.steps import Work
from workbench.storage.ontologies import open_ontology, save_rates, saved_ontology
from workbench.storage.project import Project, with_own_labels
from workbench.storage.recommendations import set_features
from workbench.storage.results import Results, design_of
from workbench.storage.state import ProjectState, Started
from workbench.training import prediction, trainer
from workbench.training.embedding import download_encoder, prepared
from workbench.training.playground import Scene, training
from workbench.training.replay import Replay, replay_of
from workbench.training.result import cross_validated


def _sources(files: dict[str, bytes]) -> list[Source]:
    return [Source(name, content) for name, content in files.items()]


class Train(JobRequest[str], frozen=True):
    """Saves a run of the project as it was in `state`. `effects` are those of its rules that the Studio has worked out."""

    state: ProjectState
    effects: dict[str, int] = msgspec.field(default_factory=dict)

    def run(self, project: Project) -> Work[str]:
        state = self.state
        run = yield from trainer.train(*project.data(state), state.rules, state.settings, known_effects=self.effects)
        return project.add_run((yield from cross_validated(run)), state)


class AddEmbeddings(JobRequest[None], frozen=True):
    """Fetches the encoder, embeds the documents, and only then adds embeddings to the project's features."""

    def run(self, project: Project) -> Work[None]:
        state = project.read()
        settings = replace(state.settings, features="both")
        corpus = project.corpus(state.corpus)
        yield from download_encoder(settings, corpus.documents)
        yield from prepared(corpus, settings)
        set_features(project, "both")


def experiment_results(project: Project, experiment: Started) -> Results:
    design = design_of(experiment.design)
    corpus = with_own_labels(project.corpus(experiment.corpus), design.own_labels)
    return Results(project.folder / "experiments", corpus, design)


class RunExperiment(JobRequest[Unfinished | None], frozen=True):
    """With `most`, gives up its place after that many runs, so that others get their turn."""

    experiment: Started
    cores: int
    most: int | None

    def run(self, project: Project) -> Work[Unfinished | None]:
        results = experiment_results(project, self.experiment)
        yield from results.complete(self.cores, most=self.most)
        return Unfinished() if results.pending() else None


class LoadCorpus(JobRequest[None], frozen=True):
    name: str

    def run(self, project: Project) -> Work[None]:
        corpus = yield from load_named(self.name)
        project.set_corpus(corpus, sample_rules(self.name), CATALOGUE[self.name].labelled)


class NewLabels(msgspec.Struct):
    table: Columns
    notes: list[str]


class Predict(JobRequest[NewLabels], frozen=True):
    run_name: str
    files: dict[str, bytes]
    refit: bool

    def run(self, project: Project) -> Work[NewLabels]:
        table = yield from prediction.predict(project.run(self.run_name), _sources(self.files), refit=self.refit)
        return NewLabels(table.to_dict("list"), table.attrs["notes"])


class OpenOntology(JobRequest[None], frozen=True):
    files: dict[str, bytes]
    seconds: float

    def run(self, project: Project) -> Work[None]:
        ontology = yield from open_ontology(project.folder / "ontologies", _sources(self.files), self.seconds)
        project.update(ontology=ontology.key)


class AskPellet(JobRequest[None], frozen=True):
    key: str
    concept: Concept
    seconds: float

    def run(self, project: Project) -> Work[None]:
        ontology = saved_ontology(project.folder / "ontologies", self.key)
        decided = yield from ontology.decide([self.concept], self.seconds)
        if project.read().ontology == self.key:
            project.update(ontology=decided.key)


class RateMembership(JobRequest[None], frozen=True):
    key: str
    settings: MembershipSettings

    def run(self, project: Project) -> Work[None]:
        ontology = saved_ontology(project.folder / "ontologies", self.key)
        table = yield from ontology.experiment(self.settings, QUERIES, seed=0)
        save_rates(project.folder, ontology, self.settings, summarise_rates(table))


class Play(JobRequest[Replay], frozen=True):
    """Trains a scene of the playground. The project only gives the job its turn."""

    scene: Scene

    def run(self, project: Project) -> Work[Replay]:
        return replay_of((yield from training(self.scene)))
