"""How a project's recommended rules follow its task, its features and its classes."""

from dataclasses import replace

from workbench.corpus.model import Corpus
from workbench.corpus.task import Task
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import ABOUT, PARTLY_ABOUT
from workbench.rules.presets import counts, overruling, recommended, task_of_rule, task_of_rules
from workbench.storage.definitions import definitions_in
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.rule_edits import parsed, rules_in, with_free_name
from workbench.storage.state import ProjectState

_IN_WORDS = {Task.ONE: "exactly one class", Task.ONE_OR_NONE: "one class or none", Task.ANY: "any number of classes"}


def stated_task(text: str) -> Task | None:
    return task_of_rules(rules_in(Rulebook.read(text)))


def recommended_beside(text: str, view: Corpus) -> str:
    """The recommended rules, for the task that the rules of `text` state, and beside its definitions."""
    return recommended(view, overruling(stated_task(text), view), definitions_in(text, view).values())


def by_name(text: str) -> dict[str, Rule]:
    return {rule.name: rule for rule in rules_in(Rulebook.read(text))}


def with_newly_recommended(text: str, before: str, after: str) -> str:
    """The rules, and those that are recommended `after` a change and were not `before` it.

    So a first subclass brings the rules of a class tree with it, while a recommended rule that was deleted stays so.
    """
    book = Rulebook.read(text)
    known = by_name(text) | by_name(before)
    added = [entry for entry in Rulebook.read(after).entries if entry.rule.name not in known]
    for entry in added:
        book = book.added(entry.rule, comment=entry.comment)
    return book.text if added else text


def _says(rule: Rule) -> tuple[object, str]:
    """What a rule says. The one on meaning is the same rule under every task."""
    return rule.template, formula_text(rule.formula).replace(PARTLY_ABOUT, ABOUT)


def _following(text: str, before: str, after: str) -> str:
    """Each rule that was recommended `before` becomes what is recommended `after`. Options that the user set stay."""
    old_ones = {_says(rule): rule for rule in by_name(before).values()}
    new_ones = {entry.rule.name: entry for entry in Rulebook.read(after).entries}
    book = Rulebook.read(text)
    for place, entry in reversed(list(enumerate(book.entries))):
        rule = parsed(entry)
        if rule is None or (old := old_ones.get(_says(rule))) is None:
            continue
        if (new := new_ones.get(old.name)) is None:
            book = book.removed(place)
            continue
        successor = replace(
            new.rule, name=rule.name, options=new.rule.options if rule.options == old.options else rule.options
        )
        if successor.formula != rule.formula:
            book = book.removed(place).added(successor, comment=new.comment)
        elif successor != rule:
            book = book.replaced(place, successor)
    return with_newly_recommended(book.text, before, after)


def training_view(project: Project, state: ProjectState) -> Corpus:
    """What a preset is written for."""
    return replace(project.view(state), representation=state.settings.representation)


def with_features(project: Project, old: ProjectState, features: str) -> ProjectState:
    """Meaning brings the rule that puts each document in the class that it is about, and takes it away again."""
    new = replace(old, settings=replace(old.settings, features=features))
    before = recommended_beside(old.rules, training_view(project, old))
    after = recommended_beside(old.rules, training_view(project, new))
    return replace(new, rules=_following(old.rules, before, after))


def set_features(project: Project, features: str) -> None:
    about = "Went back to words alone" if features == "words" else "Added meaning"
    edit(project, about, lambda old: with_features(project, old, features))


def _with_task(text: str, view: Corpus, task: Task) -> str:
    """The rules that count classes make way for the task's own."""
    if stated_task(text) is task:
        return text
    for_the_task = recommended(view, task, definitions_in(text, view).values())
    book = Rulebook.read(_following(text, recommended_beside(text, view), for_the_task))
    wanted = Rulebook.read(counts(view, task)).entries
    for place, entry in reversed(list(enumerate(book.entries))):
        if (rule := parsed(entry)) and (task_of_rule(rule) or any(_says(rule) == _says(own.rule) for own in wanted)):
            book = book.removed(place)
    for entry in wanted:
        book = book.added(with_free_name(entry.rule, book), comment=entry.comment)
    return book.text


def set_task(project: Project, task: Task) -> None:
    """Says how many classes a document has."""

    def change(old: ProjectState) -> ProjectState:
        return replace(old, rules=_with_task(old.rules, training_view(project, old), task))

    edit(project, f"Gave each document {_IN_WORDS[task]}", change)


def following_definitions(project: Project, state: ProjectState, text: str) -> ProjectState:
    """With the rules of `text`, whose definitions differ. The recommended ones make room for those, and so does the task."""
    view = training_view(project, state)
    text = _following(text, recommended_beside(state.rules, view), recommended_beside(text, view))
    definitions = definitions_in(text, view).values()
    if any(own.needs_a_criterion for own in definitions) or (definitions and not stated_task(text)):
        text = _with_task(text, view, Task.ANY)
    return replace(state, rules=text)
