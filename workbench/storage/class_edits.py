"""Edits to a project's classes, which its labels and rules follow. Classes are named by their paths."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.corpus.limits import check_classes, check_size
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus, label_matrix
from workbench.corpus.taxonomy import NO_PATH, Taxonomy, is_uri
from workbench.errors import SettingError
from workbench.storage.class_rules import classes_with_keywords, moved_rules
from workbench.storage.class_tree import Class, Tree, checked_name
from workbench.storage.decisions import remaining_decisions
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.state import ProjectState


def _stated_labels(corpus: Corpus, implied_labels: dict[str, list[str]]) -> Array:
    """The mask (documents, classes) of the labels that the files gave, as against their ancestors."""
    stated = corpus.most_specific(corpus.labels == YES)
    for name, paths in implied_labels.items():
        stated[corpus.documents.index[name], list(map(corpus.taxonomy.paths.index, paths))] = True
    return stated


def _implied_labels(corpus: Corpus, stated: list[list[int]]) -> dict[str, list[str]]:
    """By document id, those of its `stated` classes that lie above another."""
    is_specific = corpus.most_specific(corpus.labels == YES)
    implied = {
        name: [corpus.taxonomy.paths[at] for at in classes if not is_specific[row, at]]
        for row, (name, classes) in enumerate(zip(corpus.documents.ids, stated, strict=True))
    }
    return {name: paths for name, paths in implied.items() if paths}


def _moved_labels(old: Corpus, taxonomy: Taxonomy, heirs: dict[int, int], stated: list[list[int]]) -> Array:
    """The corpus's labels under the new taxonomy. Of a labelled document, what was known stays so, and nothing else is."""
    labels = label_matrix(taxonomy, stated)
    has_only_noes = old.labelled & ~(old.labels == YES).any(axis=1)
    keeps_a_label = has_only_noes | (labels == YES).any(axis=1)
    labels[keeps_a_label[:, None] & (labels == UNKNOWN)] = NO
    for origin, heir in heirs.items():
        labels[(old.labels[:, origin] == UNKNOWN) & (labels[:, heir] == NO), heir] = UNKNOWN
    is_partial = (old.labels[:, old.taxonomy.members("roots")] == UNKNOWN).any(axis=1)
    labels[np.ix_(is_partial, [index for index in range(len(taxonomy)) if index not in heirs.values()])] = UNKNOWN
    return labels


def _classes_in_use(project: Project, state: ProjectState) -> set[int]:
    """Those in which a label ends, and those that get documents from their keywords or their meaning."""
    corpus, _ = project.data(state)
    labelled = np.flatnonzero(corpus.most_specific(corpus.labels == YES).any(axis=0)).tolist()
    by_embedding = corpus.taxonomy.members("leaves") if state.settings.representation.has_embeddings else []
    return {*labelled, *by_embedding, *classes_with_keywords(state.rules, corpus.taxonomy)}


def _with_tree_changed(
    project: Project, state: ProjectState, change: Callable[[Tree], None]
) -> tuple[ProjectState, list[str]]:
    """With the names of the rules that it switched off, since they would have contradicted themselves."""
    old = project.corpus(state.corpus)
    tree = Tree(old.taxonomy, _classes_in_use(project, state))
    change(tree)
    is_no_smaller = len(tree.classes) >= len(old.taxonomy)  # a project that was stored past a limit may shrink
    if is_no_smaller:
        check_classes(len(tree.classes), "Nothing was changed")
    taxonomy = tree.taxonomy()
    if taxonomy == old.taxonomy:
        return state, []
    if is_no_smaller:
        check_size(len(old), taxonomy)
    heirs = {origin: taxonomy.paths.index(found.path) for found in tree.classes for origin in found.origins}
    heir_paths = {old.taxonomy.paths[origin]: taxonomy.paths[heir] for origin, heir in heirs.items()}
    heir_paths[NO_PATH] = NO_PATH

    def moved(labels: dict[str, list[str]]) -> dict[str, list[str]]:
        renamed = {name: [heir_paths[path] for path in paths if path in heir_paths] for name, paths in labels.items()}
        return {name: list(dict.fromkeys(paths)) for name, paths in renamed.items() if paths}

    stated = [
        sorted({heirs[at] for at in np.flatnonzero(row).tolist() if at in heirs})
        for row in _stated_labels(old, state.implied_labels)
    ]
    new = replace(old, taxonomy=taxonomy, labels=_moved_labels(old, taxonomy, heirs, stated))
    changed = replace(
        state,
        corpus=project.add_corpus(new),
        own_labels=moved(state.own_labels),
        audited=[name for name in state.audited if heir_paths.keys() & state.own_labels[name]],
        forgotten_labels=moved(state.forgotten_labels),
        implied_labels=_implied_labels(new, stated),
        decisions=remaining_decisions(state.decisions, heir_paths, old.documents.index),
    )
    rules = moved_rules(state.rules, project.view(state), project.view(changed), heirs)
    return replace(changed, rules=rules.text), rules.switched_off


def _edit_classes(project: Project, about: str, change: Callable[[Tree], None]) -> list[str]:
    """Returns the names of the rules that it switched off."""
    switched_off: list[str] = []

    def change_state(state: ProjectState) -> ProjectState:
        changed, switched_off[:] = _with_tree_changed(project, state, change)
        return changed

    edit(project, about, change_state)
    return switched_off


def with_classes(project: Project, state: ProjectState, names: Sequence[str]) -> ProjectState:
    """With classes of these checked names at the top level. A name that is there already is passed over."""

    def change(tree: Tree) -> None:
        taken = {found.path for found in tree.classes}
        used = {found.colour for found in tree.classes}
        free_colours = (colour for colour in itertools.count() if colour not in used)
        added = [Class(name, next(free_colours)) for name in dict.fromkeys(names) if name not in taken]
        tree.classes += added
        tree.check_distinct(added)

    changed, _ = _with_tree_changed(project, state, change)
    return changed


def add_classes(project: Project, names: Sequence[str]) -> None:
    wanted = list(dict.fromkeys(map(checked_name, names)))
    edit(project, f"Added {', '.join(wanted)}", lambda state: with_classes(project, state, wanted))


def rename_class(project: Project, path: str, name: str) -> None:
    def change(tree: Tree) -> None:
        renamed = tree.find(path)
        renamed.name = checked_name(name)
        tree.check_distinct([renamed])
        if not is_uri(renamed.uri):
            renamed.uri = ""

    _edit_classes(project, f"Renamed {path} to {name}", change)


def describe_class(project: Project, path: str, description: str) -> None:
    def change(tree: Tree) -> None:
        tree.find(path).description = " ".join(description.split())

    _edit_classes(project, f"Described {path}", change)


def set_share(project: Project, path: str, share: float | None) -> None:
    """States the class's share of all documents or, with None, leaves it to be estimated."""
    if share is not None and not 0 < share < 1:
        raise SettingError("a class’s share must be above 0% and below 100%")

    def change(tree: Tree) -> None:
        tree.find(path).share = share

    _edit_classes(project, f"Set the share of {path}", change)


def set_own_documents(project: Project, path: str, has_own: bool) -> None:
    """Says whether a parent holds documents that are in none of its subclasses, or only groups those."""

    def change(tree: Tree) -> None:
        tree.find(path).is_leaf = has_own

    about = f"Let {path} hold documents of its own" if has_own else f"Let {path} only group its subclasses"
    _edit_classes(project, about, change)


def _joint_share(first: Class, second: Class) -> float | None:
    """None, which leaves it to be estimated, unless both are stated."""
    return first.share + second.share if first.share and second.share and first.share + second.share < 1 else None


def _share_without(parent: Class, child: Class) -> float | None:
    """None, which leaves it to be estimated, unless both are stated."""
    return round(parent.share - child.share, 9) if parent.share and child.share and parent.share > child.share else None


def nest_class(project: Project, path: str, parent: str | None) -> list[str]:
    """Moves a class, with its subclasses, under `parent` or to the top level. Returns as `_edit_classes` does.

    A leaf that gains a subclass keeps its own documents. One that gains a second, and is not in use, only groups them.
    """

    def change(tree: Tree) -> None:
        moved = tree.find(path)
        above = tree.find(parent) if parent else None
        if above and moved in above.lineage:
            raise SettingError(f"{moved.name} cannot go inside itself or one of its own subclasses")
        left = moved.parent
        if left and left.is_in_use and left not in (above.lineage if above else ()):
            left.share = _share_without(left, moved)
        if above and above.is_in_use and above not in moved.lineage:
            above.share = _joint_share(above, moved)
        if above and not above.is_in_use and len(tree.children(above)) == 1 and moved.parent is not above:
            above.is_leaf = False
        moved.parent = above

    return _edit_classes(project, f"Moved {path} under {parent or 'the top level'}", change)


def merge_class(project: Project, path: str, into: str) -> list[str]:
    """The class `into` takes over the other's labels, rules and subclasses. Returns as `_edit_classes` does."""

    def change(tree: Tree) -> None:
        merged = tree.find(path)
        heir = tree.find(into)
        if merged in heir.lineage:
            raise SettingError(f"{merged.name} cannot be merged into itself or one of its own subclasses")
        heir.origins += merged.origins
        heir.is_leaf |= merged.is_leaf and merged.is_in_use
        if heir not in merged.lineage:
            heir.share = _joint_share(heir, merged)
        tree.remove(merged, heir)

    return _edit_classes(project, f"Merged {path} into {into}", change)


def delete_class(project: Project, path: str) -> None:
    """Its labels and keywords go with it, and its subclasses move up."""

    def change(tree: Tree) -> None:
        deleted = tree.find(path)
        tree.remove(deleted, deleted.parent)

    _edit_classes(project, f"Deleted {path}", change)
