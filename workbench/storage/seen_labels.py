"""Keeps track of the test labels that a user has seen, since those may have shaped the rules that they score."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import StorageError
from workbench.storage.state import ProjectState

if TYPE_CHECKING:
    from workbench.storage.project import Project


def _is_part_of(part: Corpus, whole: Corpus) -> bool:
    has_its_documents = part.documents.index.keys() <= whole.documents.index.keys()
    return has_its_documents and set(part.taxonomy.paths) <= set(whole.taxonomy.paths)


def _share_labels(first: Corpus, second: Corpus) -> bool:
    """Whether one is the other with edited classes or other text options, or is a subset of it."""
    has_same_documents = first.documents.fingerprint == second.documents.fingerprint
    return has_same_documents or _is_part_of(first, second) or _is_part_of(second, first)


def _inherited(project: "Project", marked: tuple[str, ...], corpus: str) -> tuple[str, ...]:
    """The marked corpora, and `corpus` too if it shares its labels with one of them."""
    if corpus in marked:
        return marked
    for name in reversed(marked):
        with suppress(StorageError):  # that one has been erased
            if _share_labels(project.corpus(name), project.corpus(corpus)):
                return (*marked, corpus)
    return marked


def _ids(corpus: Corpus, mask: Array) -> set[str]:
    return set(corpus.documents.ids_of(mask))


def _exposes_test_labels(project: "Project", old: ProjectState, new: ProjectState) -> bool:
    """Whether a change of split ends a study, or hides labels that were in view.

    A study that begins before any edit is clean, because nothing has been written yet with those labels in view.
    """
    before = project.visible(old)
    after = project.visible(new)
    if not _share_labels(before.corpus, after.corpus):
        return False
    if not after.hidden.any():
        return bool(_ids(before.corpus, before.hidden) & _ids(after.corpus, after.labelled))
    is_clean_start = not before.hidden.any() and old.is_untouched
    return not is_clean_start and bool(_ids(before.corpus, before.labelled) & _ids(after.corpus, after.hidden))


def with_marks(project: "Project", old: ProjectState, new: ProjectState) -> ProjectState:
    """`new`, with its corpus among the `revealed` or the `seen` if the change from `old` calls for that."""
    if (new.corpus, new.split_source) == (old.corpus, old.split_source):
        return new
    new = replace(
        new, revealed=_inherited(project, new.revealed, new.corpus), seen=_inherited(project, new.seen, new.corpus)
    )
    with suppress(StorageError):  # a damaged corpus has shown nothing, and must not stand in the way of its replacement
        if new.corpus not in new.seen and _exposes_test_labels(project, old, new):
            return replace(new, seen=(*new.seen, new.corpus))
    return new
