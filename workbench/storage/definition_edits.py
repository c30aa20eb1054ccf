"""Edits to the definition of a class. Classes are named by their paths."""

from collections.abc import Callable

from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import SettingError, StorageError
from workbench.logic.rulebook import Rulebook
from workbench.rules.criteria import Criteria, Demand
from workbench.storage.class_edits import with_classes
from workbench.storage.class_tree import as_read, checked_name
from workbench.storage.definitions import definitions_in
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.recommendations import following_definitions
from workbench.storage.rule_edits import with_free_name
from workbench.storage.state import ProjectState


def _redefined(
    project: Project, state: ProjectState, path: str, change: Callable[[dict[int, Demand]], dict[int, Demand]]
) -> ProjectState:
    corpus = project.corpus(state.corpus)
    taxonomy = corpus.taxonomy
    if path not in taxonomy.paths:
        raise StorageError(f"there is no class {path} any more, so nothing was changed")
    index = taxonomy.paths.index(path)
    book = Rulebook.read(state.rules)
    definitions = definitions_in(state.rules, corpus)
    place = next((place for place, own in definitions.items() if own.index == index), None)
    old = None if place is None else definitions[place]
    criteria = Criteria.of(old) if old else Criteria({})
    if criteria is None:
        raise SettingError(f"the definition of {path} says more than these three groups can, so change it as a rule")
    criteria = Criteria(change(criteria.demands))
    if not criteria.demands:
        return state if place is None else following_definitions(project, state, book.removed(place).text)
    rule = criteria.rule(corpus, index, old.rule if old else None)
    text = (book.added(with_free_name(rule, book)) if place is None else book.replaced(place, rule)).text
    if index not in (own.index for own in definitions_in(text, corpus).values()):
        raise SettingError(
            f"{path} cannot be defined like that. It needs documents with text, it can have no subclasses, "
            "and no criterion may be, or be defined by, the class itself"
        )
    return following_definitions(project, state, text)


def _class_called(taxonomy: Taxonomy, name: str) -> int | None:
    alike = [index for index, own in enumerate(taxonomy.short_names) if as_read(own) == as_read(name)]
    return alike[0] if alike else taxonomy.index_of(name)


def add_criteria(project: Project, path: str, demand: Demand, names: list[str]) -> None:
    """A name that is no class yet becomes one, and a criterion that is in another group moves."""

    def change(old: ProjectState) -> ProjectState:
        taxonomy = project.corpus(old.corpus).taxonomy
        new = with_classes(
            project, old, [checked_name(name) for name in names if _class_called(taxonomy, name) is None]
        )
        taxonomy = project.corpus(new.corpus).taxonomy
        added = {index: demand for name in names if (index := _class_called(taxonomy, name)) is not None}
        return _redefined(project, new, path, lambda demands: demands | added)

    edit(project, f"Defined {path} by {', '.join(names)}", change)


def remove_criterion(project: Project, path: str, criterion: str) -> None:
    """It stays as a class. Without its last criterion, the defined class is learned like any other."""

    def change(old: ProjectState) -> ProjectState:
        paths = project.corpus(old.corpus).taxonomy.paths
        return _redefined(
            project, old, path, lambda demands: {at: own for at, own in demands.items() if paths[at] != criterion}
        )

    edit(project, f"Took {criterion} out of {path}", change)
