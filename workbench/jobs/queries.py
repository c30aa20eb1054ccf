"""The short work that pages wait for."""

from pathlib import Path

import msgspec
from scipy import sparse

from workbench.analysis.layout import layout
from workbench.arrays import Array
from workbench.errors import DataError, RuleError, WorkbenchError
from workbench.experiments.experiment import PlannedRun
from workbench.files.assembly import assemble
from workbench.files.draft import Draft
from workbench.files.plan import Plan, Question, ReadOptions
from workbench.files.readers import corpus_name, read_into
from workbench.files.sources import Source
from workbench.jobs.requests import Columns, Query
from workbench.jobs.tasks import experiment_results
from workbench.ontology import membership
from workbench.ontology.concepts import Concept
from workbench.ontology.membership import MembershipSettings, Space
from workbench.ontology.propagation import entail
from workbench.rules.evidence import Violation, violations
from workbench.steps import Work
from workbench.storage.formats import corpus_bytes
from workbench.storage.ontologies import saved_ontology
from workbench.storage.project import Project
from workbench.storage.state import Started
from workbench.teaching.challenges import read_challenge
from workbench.teaching.exercises import WRITTEN, Answer, Feedback

READ_CORPUS = "corpus.zip"
_WORST_SHOWN = 6


class ReadingFailure(msgspec.Struct):
    """`option` is the field of `ReadOptions` that would settle it, if it is a question."""

    message: str
    file: str
    option: str | None


class UploadReport(msgspec.Struct):
    plans: list[Plan]
    has_references: bool
    failure: ReadingFailure | None


class ReadUpload(Query[UploadReport], frozen=True):
    """The files in `folder` are called 0, 1, and so on. If they make a corpus, it is saved there as `READ_CORPUS`."""

    folder: str
    names: list[str]
    options: ReadOptions

    def run(self, project: Project) -> Work[UploadReport]:
        draft = Draft(self.options)
        failure = None
        try:
            sources = [Source(name, Path(self.folder, str(at)).read_bytes()) for at, name in enumerate(self.names)]
            yield from read_into(draft, sources)
            corpus = assemble(draft, corpus_name(self.names, draft)).in_language()
            Path(self.folder, READ_CORPUS).write_bytes(corpus_bytes(corpus))
        except WorkbenchError as error:
            option = error.option if isinstance(error, Question) else None
            failure = ReadingFailure(str(error), getattr(error, "file", ""), option)
        return UploadReport(draft.plans, any(any(part.references) for part in draft.records), failure)


class PlanExperiment(Query[list[PlannedRun]], frozen=True):
    experiment: Started

    def answer(self, project: Project) -> list[PlannedRun]:
        return experiment_results(project, self.experiment).tasks


class TimeExperiment(Query[float], frozen=True):
    """The seconds that the runs still to do will take. Their number, `left`, only makes it a new question."""

    experiment: Started
    cores: int
    left: int

    def answer(self, project: Project) -> float:
        return experiment_results(project, self.experiment).estimate(self.cores)


class WorstViolations(Query[list[Violation]], frozen=True):
    """The groundings in which a run breaks the rule at this `place` most."""

    run_name: str
    place: int

    def answer(self, project: Project) -> list[Violation]:
        run = project.run(self.run_name)
        return violations(run.problem.penalties[self.place], run.interpretation(), below=0.95, most=_WORST_SHOWN)


class MostOpenClass(Query[str], frozen=True):
    key: str

    def answer(self, project: Project) -> str:
        return membership.most_open(saved_ontology(project.folder / "ontologies", self.key).knowledge)


class Memberships(msgspec.Struct):
    """The membership table, and the similarity graph's `edges` (rows, columns and weights) with its layout."""

    table: Columns
    edges: tuple[Array, Array, Array]
    positions: Array


class PredictMembers(Query[Memberships], frozen=True):
    key: str
    concept: Concept
    settings: MembershipSettings

    def answer(self, project: Project) -> Memberships:
        knowledge = saved_ontology(project.folder / "ontologies", self.key).knowledge
        space = Space(knowledge, self.concept, self.settings)
        table = membership.membership_table(space, entail(knowledge, [space.query])[:, 0])
        return Memberships(table.to_dict("list"), sparse.find(space.graph), layout(space.graph).round(3))


class CheckAnswer(Query[Feedback | str], frozen=True):
    """Feedback on an answer to the `challenge` in this file, or else the mistake that keeps the answer from being read.

    A fault in the file is raised. The time at which it was `edited` only makes it a new question.
    """

    challenge: str
    edited: int
    given: Answer

    def answer(self, project: Project) -> Feedback | str:
        try:
            return read_challenge(Path(self.challenge)).exercise.check(self.given).for_a_page()
        except DataError:
            raise
        except WorkbenchError as error:
            is_on_the_only_line = isinstance(error, RuleError) and "\n" not in str(self.given.get(WRITTEN)).strip()
            return str(error).removeprefix(f"{error.place}: ") if is_on_the_only_line else str(error)
