"""What a page has to wait for, and must not work out in the server's own process, where it would hold up every visitor.

Arguments and answers hold only what JSON can. An answer depends on its arguments alone, so that it can be kept.
"""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scipy import sparse

from workbench.analysis import relations
from workbench.analysis.checks import Review, Reviewer
from workbench.analysis.layout import layout
from workbench.corpus.splits import hidden_among
from workbench.errors import DataError, RuleError, WorkbenchError
from workbench.files.assembly import assemble
from workbench.files.draft import Draft
from workbench.files.plan import Question, ReadOptions
from workbench.files.readers import corpus_name, read_into
from workbench.files.sources import Source
from workbench.jobs.tasks import experiment_results
from workbench.learning.settings import Settings
from workbench.ontology import membership
from workbench.ontology.concepts import from_json
from workbench.ontology.membership import MembershipSettings, Space
from workbench.ontology.propagation import entail
from workbench.rules.evidence import violations
from workbench.storage.formats import corpus_bytes
from workbench.storage.models import tuples
from workbench.storage.ontologies import saved_ontology
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.teaching.challenges import read_challenge
from workbench.teaching.exercises import WRITTEN, Answer

READ_CORPUS = "corpus.zip"
MOST_ROWS = 200
_SURFACE_ATOMS = 12
_WORST_SHOWN = 6


def read_upload(project: Project, folder: str, names: list[str], options: dict[str, Any]) -> dict[str, Any]:
    """The files in `folder` are called 0, 1, and so on. If they make a corpus, it is saved there as `READ_CORPUS`."""
    draft = Draft(ReadOptions(**options))
    failure = None
    try:
        read_into(draft, [Source(name, Path(folder, str(at)).read_bytes()) for at, name in enumerate(names)])
        Path(folder, READ_CORPUS).write_bytes(corpus_bytes(assemble(draft, corpus_name(names))))
    except WorkbenchError as error:
        option = error.option if isinstance(error, Question) else None
        failure = {"message": str(error), "file": getattr(error, "file", ""), "option": option}
    return {
        "plans": [asdict(plan) for plan in draft.plans],
        "has_references": any(any(part.references) for part in draft.records),
        "failure": failure,
    }


def _review(review: Review, settings: Settings) -> dict[str, Any]:
    grounded = review.grounded
    found: dict[str, Any] = {
        "name": grounded.name,
        "mistake": grounded.error.message if grounded.error else "",
        "findings": [finding.message for finding in review.findings],
    }
    if (learned := grounded.learned) is not None:
        labelled = int(((learned.labels != 0) & ~hidden_among(learned, settings.labelled_tuples, settings.seed)).sum())
        found |= {"learns": learned.name, "signature": learned.signature}
        found |= {"candidates": len(learned), "labelled": labelled}
    elif penalty := grounded.penalty:
        found |= {"groundings": penalty.groundings, "formula": penalty.first_formula(_SURFACE_ATOMS)}
        found |= {"held": review.support.held, "cases": review.support.cases}
    return found


def review_rules(project: Project, state: dict[str, Any]) -> list[dict[str, Any]]:
    """What can be told of each entry of the state's rules before training."""
    asked = ProjectState.of(state)
    return [
        _review(review, asked.settings) for review in Reviewer(project.view(asked), asked.settings).review(asked.rules)
    ]


def plan_experiment(project: Project, corpus: str, design: dict[str, Any]) -> list[dict[str, Any]]:
    return [asdict(task) for task in experiment_results(project, corpus, design).tasks]


def time_experiment(project: Project, corpus: str, design: dict[str, Any], cores: int, left: int) -> float:
    """The seconds that the runs still to do will take. Their number, `left`, only makes it a new question."""
    return experiment_results(project, corpus, design).estimate(cores)


def worst_violations(project: Project, run: str, place: int) -> list[tuple[list[int], float]]:
    """The rows and the truth of the groundings in which a run breaks one of its rules most."""
    trained = project.run(run)
    worst = violations(trained.penalties[place], trained.state(trained.final), below=0.95, most=_WORST_SHOWN)
    return [(list(map(int, rows)), float(truth)) for rows, truth in zip(worst.documents, worst.truth, strict=True)]


def tuple_reasons(project: Project, run: str, relation: str, candidate: int) -> list[dict[str, Any]]:
    return [asdict(reason) for reason in relations.reasons(project.run(run), relation, candidate)]


def query(project: Project, run: str, formula: str) -> float | dict[str, Any]:
    """A closed formula's truth, or else the number of bindings, with the truest and the falsest as columns."""
    answer = project.run(run).query(formula)
    if isinstance(answer, float):
        return answer
    return {
        "bindings": len(answer),
        "truest": answer.head(MOST_ROWS).to_dict("list"),
        "falsest": answer[::-1].head(MOST_ROWS).to_dict("list"),
    }


def most_open_class(project: Project, key: str) -> str:
    return membership.most_open(saved_ontology(project.folder / "ontologies", key).knowledge)


def predict_members(project: Project, key: str, concept: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """The columns of the membership table, and the similarity graph with its layout."""
    knowledge = saved_ontology(project.folder / "ontologies", key).knowledge
    space = Space(knowledge, from_json(concept), MembershipSettings(**tuples(settings)))
    table = membership.membership_table(space, entail(knowledge, [space.query])[:, 0])
    rows, columns, similarities = sparse.find(space.graph)
    return {
        "table": table.to_dict("list"),
        "graph": [similarities.tolist(), [rows.tolist(), columns.tolist()]],
        "positions": layout(space.graph).round(3).tolist(),
    }


def check_answer(project: Project, challenge: str, edited: int, answer: Answer) -> dict[str, Any]:
    """The `verdict` on an answer to the challenge in this file, or else the `mistake` that keeps it from being read.

    A fault in the file is raised. The time at which it was `edited` only makes it a new question.
    """
    try:
        return {"verdict": read_challenge(Path(challenge)).exercise.check(answer).values()}
    except DataError:
        raise
    except WorkbenchError as error:
        is_on_the_only_line = isinstance(error, RuleError) and "\n" not in str(answer.get(WRITTEN)).strip()
        return {"mistake": str(error).removeprefix(f"{error.place}: ") if is_on_the_only_line else str(error)}


ERRANDS: dict[str, Callable[..., Any]] = {
    errand.__name__: errand
    for errand in (
        *(read_upload, review_rules, plan_experiment, time_experiment, worst_violations),
        *(tuple_reasons, query, most_open_class, predict_members, check_answer),
    )
}
