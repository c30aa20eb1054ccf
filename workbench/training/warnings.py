"""What a run cannot know: documents that nothing speaks of, and labels or words that cannot teach."""

import numpy as np

from workbench.errors import NothingToLearnError, SettingError, WorkbenchError
from workbench.learning.methods import method_named
from workbench.learning.model import Model
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Name, atom
from workbench.weak_supervision.constants import DISTRUSTED


def _examples(names: list[str]) -> str:
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")


def no_evidence_note(ids: list[str]) -> list[str]:
    """A note on the documents with these ids, if there are any."""
    if not ids:
        return []
    cause = "no known word or link ties them to a label or a rule, so their scores are only the classes' shares"
    return [f"documents with no evidence: {len(ids):,} ({_examples(ids)}). For these, {cause}"]


def leak_note(ids: list[str]) -> list[str]:
    """A note on the held-out documents with these ids, if there are any, which repeat a text that the model has seen."""
    if not ids:
        return []
    return [
        f"held-out documents that repeat a text on the other side of the split, and are not scored: {len(ids):,} ({_examples(ids)})"
    ]


def check_learnable(problem: Problem, settings: Settings) -> None:
    """Refuses a problem that has nothing to start from, and says what to add."""
    corpus = problem.corpus
    method = method_named(settings.method)
    if corpus.learned and not method.trains_on_rules:
        raise SettingError(f"{method.title} learns only classes, and these rules declare a relation: use SBR")
    if corpus.labelled.any() or corpus.learned:
        return
    if corpus.facts and not len(corpus.taxonomy):
        fact = corpus.facts[0]
        example = formula_text(atom(Name.of(fact.name), *(f"x{place + 1}" for place in range(len(fact.signature)))))
        raise NothingToLearnError(
            f"there is nothing to learn: declare a predicate among the rules, as in: learn {example}"
        )
    if not len(corpus.taxonomy):
        raise WorkbenchError("there are no classes to learn: label some documents, or name the classes in taxonomy.csv")
    if not method.trains_on_rules:
        raise WorkbenchError(f"no training document has a label, and {method.title} learns from labels alone: use SBR")
    if not (problem.supervision.votes.weak_labels > 0).any():
        first = corpus.taxonomy.short_names[corpus.taxonomy.members("leaves")[0]]
        example = f'forall x: HasWord(x, "word") -> {formula_text(atom(Name.of(first), "x"))}'
        raise NothingToLearnError(
            f"no training document has a label, and no rule puts any document in a class. Label a few, add a rule such as {example}, "
            "or put meaning among the features, so that the classes' names can stand in"
        )


def warnings_about(problem: Problem, model: Model, settings: Settings) -> list[str]:
    """What is amiss with the labels, words and rules that the model was trained on."""
    view = problem.corpus
    taxonomy = view.taxonomy
    trains_on_rules = method_named(settings.method).trains_on_rules
    targets = problem.targets(problem.written_weights) if trains_on_rules else view.labels
    has_members = np.asarray((targets > 0).any(axis=0))
    has_others = np.asarray((targets < 0).any(axis=0))
    leaves = [index for index in taxonomy.members("leaves") if not model.definition_of(index)]
    found = []
    if names := [taxonomy.short_names[index] for index in leaves if has_members[index] and not has_others[index]]:
        found.append(
            f"no labelled document is outside {_examples(names)}, so the labels cannot teach what is not in it, or score that. "
            "Label a few documents that are not"
        )
    if names := [taxonomy.short_names[index] for index in leaves if not has_members[index]]:
        found.append(
            f"classes that no label and no rule puts a document in, so that they cannot be learned: {len(names):,} ({_examples(names)})"
        )
    if model.features.only_identities and problem.space.words.counts.names:
        found.append(
            "no word is left to learn from, as all are stop words or too rare. To keep them, change the text options "
            "(--keep-stop-words, --min-frequency)"
        )
    for named, trust in zip(problem.rules, problem.supervision.trust, strict=True):
        if trains_on_rules and trust < DISTRUSTED:
            found.append(
                f"the rule “{named.name}” looks bad: the labels and the other rules do not bear it out, so it keeps {trust:.0%} of its weight"
            )
    return found + no_evidence_note([view.documents.ids[row] for row in np.flatnonzero(~model.outcome.evidence)])
