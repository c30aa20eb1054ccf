"""Edits to a project's classes, which its labels and rules follow. Classes are named by their paths."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import HAS_WORD
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus, label_matrix
from workbench.corpus.taxonomy import Taxonomy, is_uri
from workbench.errors import SettingError, StorageError
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Name
from workbench.rules.keywords import keyword_of, with_classes_renamed
from workbench.rules.patterns import class_name
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.rule_edits import parsed, with_newly_recommended
from workbench.storage.state import ProjectState

MAX_NAME = 80


@dataclass(eq=False)
class _Class:
    """A class under edit. `origins` are the places of the old classes whose documents and rules it takes over."""

    name: str
    colour: int
    parent: "_Class | None" = None
    uri: str = ""
    description: str = ""
    share: float | None = None
    origins: list[int] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.uri or (f"{self.parent.path}/{self.name}" if self.parent else self.name)

    def lies_within(self, other: "_Class") -> bool:
        return self is other or (self.parent is not None and self.parent.lies_within(other))


class _Tree:
    """A taxonomy in a form that can be changed."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self.classes: list[_Class] = []
        for index, path in enumerate(taxonomy.paths):
            parent = self.classes[taxonomy.parents[index]] if taxonomy.parents[index] >= 0 else None
            made = _Class(taxonomy.names[index], taxonomy.colour_numbers[index], parent, origins=[index])
            made.uri = path if made.path != path else ""  # a path that its names do not spell stays as it is
            made.description = taxonomy.descriptions.get(path, "")
            made.share = taxonomy.shares.get(path)
            self.classes.append(made)

    def find(self, path: str) -> _Class:
        for found in self.classes:
            if found.path == path:
                return found
        raise StorageError(f"there is no class {path} any more, so nothing was changed")

    def remove(self, gone: _Class, heir: _Class | None) -> None:
        """Its subclasses move under `heir`."""
        self.classes.remove(gone)
        for other in self.classes:
            if other.parent is gone:
                other.parent = heir

    def taxonomy(self) -> Taxonomy:
        """Classes keep their order, and new ones come last among their siblings."""
        ordered: list[_Class] = []
        pending = [found for found in reversed(self.classes) if found.parent is None]
        while pending:
            ordered.append(pending.pop())
            pending += [found for found in reversed(self.classes) if found.parent is ordered[-1]]
        paths = [found.path for found in ordered]
        if repeated := [path for path in paths if paths.count(path) > 1]:
            raise SettingError(f"there is a class {repeated[0]} already. To join two classes, merge one into the other")
        return Taxonomy(
            paths=tuple(paths),
            names=tuple(found.name for found in ordered),
            parents=tuple(ordered.index(found.parent) if found.parent else -1 for found in ordered),
            descriptions={found.path: found.description for found in ordered if found.description},
            shares={found.path: found.share for found in ordered if found.share is not None},
            kept_colours={found.path: found.colour for found in ordered},
        )


def _checked(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME:
        raise SettingError(f"a class needs a name of 1 to {MAX_NAME} characters")
    if "/" in name or ";" in name or name == HAS_WORD:
        raise SettingError(f"a class cannot be called {name}: / and ; part classes in files, and HasWord is taken")
    return name


def _moved_labels(old: Corpus, taxonomy: Taxonomy, heirs: dict[int, int]) -> Array:
    """The corpus's labels under the new taxonomy. What was unknown of a labelled document stays unknown."""
    specific = old.most_specific(old.labels == YES)
    labels = label_matrix(
        taxonomy, [[heirs[at] for at in np.flatnonzero(row).tolist() if at in heirs] for row in specific]
    )
    in_no_class = old.labelled & ~specific.any(axis=1)
    labels[in_no_class] = NO
    for origin, heir in heirs.items():
        labels[(old.labels[:, origin] == UNKNOWN) & (labels[:, heir] == NO), heir] = UNKNOWN
    return labels


def _index_of(name: str, taxonomy: Taxonomy) -> int | None:
    try:
        return taxonomy.find(name)
    except SettingError:
        return None


def _moved_rules(text: str, old: Taxonomy, new: Corpus, heirs: dict[int, int]) -> str:
    """Each rule names the heirs of its classes. A deleted class takes its keywords with it."""

    def rename(name: Name) -> Name:
        origin = _index_of(name.text, old)
        if origin is None or origin not in heirs or _index_of(name.text, new.taxonomy) == heirs[origin]:
            return name
        return class_name(new, heirs[origin])

    book = original = Rulebook.read(text)
    for place, entry in reversed(list(enumerate(original.entries))):
        if rule := parsed(entry):
            keyword = keyword_of(rule)
            if keyword and _index_of(keyword.class_name, old) not in (None, *heirs):
                book = book.removed(place)
            elif (renamed := with_classes_renamed(rule, rename)) != rule:
                book = book.replaced(place, renamed)
    return text if book is original else book.text


def _edit_classes(project: Project, about: str, change: Callable[[_Tree], None]) -> None:
    def change_state(state: ProjectState) -> ProjectState:
        old = project.corpus(state.corpus)
        tree = _Tree(old.taxonomy)
        change(tree)
        taxonomy = tree.taxonomy()
        if taxonomy == old.taxonomy:
            return state
        heirs = {origin: taxonomy.paths.index(found.path) for found in tree.classes for origin in found.origins}
        heir_paths = {old.taxonomy.paths[origin]: taxonomy.paths[heir] for origin, heir in heirs.items()}

        def moved(labels: dict[str, list[str]]) -> dict[str, list[str]]:
            renamed = {name: [heir_paths.get(path) for path in paths] for name, paths in labels.items()}
            return {name: list(dict.fromkeys(filter(None, paths))) for name, paths in renamed.items() if any(paths)}

        new = replace(old, taxonomy=taxonomy, labels=_moved_labels(old, taxonomy, heirs))
        changed = replace(
            state,
            corpus=project.add_corpus(new),
            own_labels=moved(state.own_labels),
            audited=[name for name in state.audited if any(map(heir_paths.get, state.own_labels[name]))],
            forgotten_labels=moved(state.forgotten_labels),
        )
        if state.corpus in state.revealed:
            changed = replace(changed, revealed=(*state.revealed, changed.corpus))
        rules = _moved_rules(state.rules, old.taxonomy, new, heirs)
        return replace(changed, rules=with_newly_recommended(rules, project.view(state), project.view(changed)))

    edit(project, about, change_state)


def add_classes(project: Project, names: Sequence[str]) -> None:
    """At the top level. A name that is there already is passed over."""
    wanted = list(dict.fromkeys(map(_checked, names)))

    def change(tree: _Tree) -> None:
        taken = {found.path for found in tree.classes}
        used = {found.colour for found in tree.classes}
        free_colours = (colour for colour in itertools.count() if colour not in used)
        tree.classes += [_Class(name, next(free_colours)) for name in wanted if name not in taken]

    _edit_classes(project, f"Added {', '.join(wanted)}", change)


def rename_class(project: Project, path: str, name: str) -> None:
    def change(tree: _Tree) -> None:
        renamed = tree.find(path)
        renamed.name = _checked(name)
        if not is_uri(renamed.uri):
            renamed.uri = ""

    _edit_classes(project, f"Renamed {path} to {name}", change)


def describe_class(project: Project, path: str, description: str) -> None:
    def change(tree: _Tree) -> None:
        tree.find(path).description = " ".join(description.split())

    _edit_classes(project, f"Described {path}", change)


def set_share(project: Project, path: str, share: float | None) -> None:
    """States the class's share of all documents or, with None, leaves it to be estimated."""
    if share is not None and not 0 < share < 1:
        raise SettingError("a class’s share must be above 0% and below 100%")

    def change(tree: _Tree) -> None:
        tree.find(path).share = share

    _edit_classes(project, f"Set the share of {path}", change)


def nest_class(project: Project, path: str, parent: str | None) -> None:
    """Moves a class, with its subclasses, under `parent` or to the top level."""

    def change(tree: _Tree) -> None:
        moved = tree.find(path)
        above = tree.find(parent) if parent else None
        if above and above.lies_within(moved):
            raise SettingError(f"{moved.name} cannot go inside itself or one of its own subclasses")
        moved.parent = above

    _edit_classes(project, f"Moved {path} under {parent or 'the top level'}", change)


def merge_class(project: Project, path: str, into: str) -> None:
    """The class `into` takes over the other's labels, rules and subclasses."""

    def change(tree: _Tree) -> None:
        merged = tree.find(path)
        heir = tree.find(into)
        if heir.lies_within(merged):
            raise SettingError(f"{merged.name} cannot be merged into itself or one of its own subclasses")
        heir.origins += merged.origins
        if not merged.lies_within(heir):
            heir.share = heir.share + merged.share if heir.share and merged.share else None
        tree.remove(merged, heir)

    _edit_classes(project, f"Merged {path} into {into}", change)


def delete_class(project: Project, path: str) -> None:
    """Its labels and keywords go with it, and its subclasses move up."""

    def change(tree: _Tree) -> None:
        deleted = tree.find(path)
        tree.remove(deleted, deleted.parent)

    _edit_classes(project, f"Deleted {path}", change)
