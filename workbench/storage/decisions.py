"""A project's screening decisions: how they are made, and how they follow its classes and documents."""

from collections.abc import Container, Mapping
from dataclasses import replace

from workbench.analysis.screening import Answer, Decision, Decisions
from workbench.errors import StorageError
from workbench.storage.edits import edit, redecided
from workbench.storage.project import Project
from workbench.storage.state import ProjectState
from workbench.training.stopping import RecallTarget

_VERBS = {Answer.YES: "Included", Answer.NO: "Excluded", Answer.SKIP: "Skipped", None: "Took back the decision on"}


def decide(
    project: Project,
    path: str,
    document: str,
    answer: Answer | None,
    reason: dict[str, bool],
    is_chosen: bool,
    in_turn: bool,
) -> None:
    """Says whether a document is in a class or, with None, takes that back. The `reason` is as in `Decision`.

    It is `in_turn` if the order of reading brought the document up as an undecided one. A decision that is changed keeps
    its turn.
    """

    def change(old: ProjectState) -> ProjectState:
        corpus = project.corpus(old.corpus)
        if document not in corpus.documents.index or not {path, *reason} <= set(corpus.taxonomy.paths):
            raise StorageError("the project has another corpus or other classes by now, so this was not saved")
        earlier = old.decisions.get(path, {})
        if in_turn and answer and document in earlier and earlier[document].answer not in (answer, Answer.SKIP):
            title = corpus.documents.titles[corpus.documents.index[document]]
            raise StorageError(f"“{title}” was decided otherwise meanwhile, perhaps in another tab, and that stands")
        next_turn = max((own.turn or 0 for own in earlier.values()), default=0) + 1
        turn = earlier[document].turn if document in earlier else next_turn if in_turn else None
        grounds = reason if answer is Answer.NO else {}
        decision = Decision(answer, turn, grounds, is_chosen and bool(grounds)) if answer else None
        return replace(old, decisions=redecided(old.decisions, {path: {document: decision}}))

    edit(project, f"{_VERBS[answer]} document {document}", change)


def set_recall_target(project: Project, recall: float | None = None, confidence: float | None = None) -> None:
    def change(old: ProjectState) -> ProjectState:
        target = old.recall_target
        new = RecallTarget(
            target.recall if recall is None else recall, target.confidence if confidence is None else confidence
        )
        return replace(old, recall_target=new)

    project.change(change)


def remaining_decisions(decisions: Decisions, heirs: Mapping[str, str], documents: Container[str]) -> Decisions:
    """Those on these documents, under the paths of their classes' `heirs`.

    Of a class that is merged into another, only a yes says anything of the whole, and it has no turn in that reading.
    """
    is_absorbed = {path: heir != path and heir in heirs and heirs[heir] == heir for path, heir in heirs.items()}
    remaining: Decisions = {}
    for path in sorted(decisions.keys() & heirs, key=lambda path: (is_absorbed[path], path)):
        own = remaining.setdefault(heirs[path], {})
        for name, decision in decisions[path].items():
            if name not in documents:
                continue
            if not is_absorbed[path]:
                kept = [at for at, is_met in decision.reason.items() if at in heirs and (is_met or not is_absorbed[at])]
                own[name] = replace(decision, reason={heirs[at]: decision.reason[at] for at in kept})
            elif decision.answer is Answer.YES:
                own[name] = Decision(Answer.YES, own[name].turn if name in own else None)
    return {path: own for path, own in remaining.items() if own}
