"""Edits to a project's rules, classes and labels, with one history that undoes and redoes them all."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from workbench.analysis.screening import Answer, Decision, Decisions
from workbench.corpus.taxonomy import NO_PATH
from workbench.corpus.text import EncoderId
from workbench.errors import StorageError
from workbench.logic.rulebook import Rulebook
from workbench.storage.differences import difference, patched
from workbench.storage.project import Project
from workbench.storage.rule_merging import merged
from workbench.storage.state import Edit, ProjectState

UNDO_DEPTH = 50
_FIELDS = ("rules", "corpus", "audited", "forgotten_labels", "implied_labels")
_DecisionChanges = dict[str, dict[str, Decision | None]]


def _earlier_decisions(old: Decisions, new: Decisions) -> _DecisionChanges:
    earlier: _DecisionChanges = {}
    for path in old.keys() | new.keys():
        before = old.get(path, {})
        after = new.get(path, {})
        if changed := [name for name in before | after if before.get(name) != after.get(name)]:
            earlier[path] = {name: before.get(name) for name in changed}
    return earlier


def redecided(decisions: Decisions, changes: _DecisionChanges) -> Decisions:
    """None takes a decision away."""
    kept = {
        path: {name: own for name, own in (decisions.get(path, {}) | changes.get(path, {})).items() if own}
        for path in {**decisions, **changes}
    }
    return {path: own for path, own in kept.items() if own}


def _way_back(about: str, old: ProjectState, new: ProjectState) -> Edit:
    documents = old.own_labels.keys() | new.own_labels.keys()
    relabelled = sorted(name for name in documents if old.own_labels.get(name) != new.own_labels.get(name))
    changed = [name for name in _FIELDS if getattr(old, name) != getattr(new, name)]
    return Edit(
        id=uuid.uuid4().hex[:12],
        about=about,
        differences={name: difference(getattr(new, name), getattr(old, name)) for name in changed},
        labels={name: old.own_labels.get(name, []) for name in relabelled},
        features=old.settings.features if old.settings.features != new.settings.features else None,
        decisions=_earlier_decisions(old.decisions, new.decisions),
        encoder=old.settings.encoder if old.settings.encoder != new.settings.encoder else None,
    )


def _relabelled(labels: dict[str, list[str]], changes: dict[str, list[str]]) -> dict[str, list[str]]:
    return {name: paths for name, paths in (labels | changes).items() if paths}


def _taken_back(state: ProjectState, way_back: Edit) -> ProjectState:
    settings = replace(state.settings, features=way_back.features or state.settings.features)
    if way_back.encoder is not None:
        settings = settings.with_encoder(EncoderId(way_back.encoder))
    own_labels = _relabelled(state.own_labels, way_back.labels)
    decisions = redecided(state.decisions, way_back.decisions)
    fields = {name: patched(getattr(state, name), own) for name, own in way_back.differences.items()}
    return replace(state, settings=settings, own_labels=own_labels, decisions=decisions, **fields)


def earlier_states(state: ProjectState) -> Iterator[ProjectState]:
    """Those to which undoing would lead, one after another."""
    while state.undo:
        state = replace(_taken_back(state, state.undo[-1]), undo=state.undo[:-1])
        yield state


def edit(project: Project, about: str, change: Callable[[ProjectState], ProjectState]) -> ProjectState:
    """Saves a change with the way back from it. One that changes nothing leaves no trace."""

    def recorded(old: ProjectState) -> ProjectState:
        new = change(old)
        if new == old:
            return old
        return replace(new, undo=(*old.undo, _way_back(about, old, new))[-UNDO_DEPTH:], redo=(), is_untouched=False)

    return project.change(recorded)


def undo(project: Project, edit_id: str) -> None:
    """Takes back the last edit, if it is the one named. So a second click takes back no other."""

    def change(old: ProjectState) -> ProjectState:
        if not old.undo or old.undo[-1].id != edit_id:
            return old
        new = _taken_back(old, old.undo[-1])
        return replace(new, undo=old.undo[:-1], redo=(*old.redo, _way_back(old.undo[-1].about, old, new)))

    project.change(change)


def redo(project: Project, edit_id: str) -> None:
    """Makes the edit last undone again, if it is the one named."""

    def change(old: ProjectState) -> ProjectState:
        if not old.redo or old.redo[-1].id != edit_id:
            return old
        new = _taken_back(old, old.redo[-1])
        return replace(new, redo=old.redo[:-1], undo=(*old.undo, _way_back(old.redo[-1].about, old, new)))

    project.change(change)


def set_rules(project: Project, text: str, seen: str, about: str = "Changed the rules") -> ProjectState:
    """`seen` is the text that the edit began from. Whatever has been saved since is merged with it."""

    def change(old: ProjectState) -> ProjectState:
        rules = merged(seen, text, old.rules)
        Rulebook.read(rules)  # refuses a text with too many rules
        return replace(old, rules=rules)

    return edit(project, about, change)


def _confirmed(decisions: Decisions, labels: dict[str, list[str]]) -> _DecisionChanges:
    """A label that names a class turns an earlier decision on that class into a yes."""
    return {
        path: {name: Decision(Answer.YES, own[name].turn) for name in labels.keys() & own if path in labels[name]}
        for path, own in decisions.items()
    }


def set_labels(project: Project, labels: dict[str, list[str]], audit: bool = False) -> None:
    """Gives the documents with these ids the classes with these paths. No classes takes a document's label away, and
    `NO_PATH` alone says that it is in none.

    With `audit`, the documents were drawn at random, and their labels score the model instead of training it.
    """

    def change(old: ProjectState) -> ProjectState:
        corpus = project.corpus(old.corpus)
        paths = {path for given in labels.values() for path in given}
        if not (labels.keys() <= corpus.documents.index.keys() and paths <= {*corpus.taxonomy.paths, NO_PATH}):
            raise StorageError("the project has another corpus or other classes by now, so this label was not applied")
        own_labels = _relabelled(old.own_labels, labels)
        audited = dict.fromkeys([*old.audited, *labels] if audit else old.audited)
        return replace(
            old,
            own_labels=own_labels,
            audited=[name for name in audited if name in own_labels],
            decisions=redecided(old.decisions, _confirmed(old.decisions, labels)),
        )

    verb = "Labelled" if any(labels.values()) else "Unlabelled"
    edit(project, f"{verb} {_counted(list(labels))}", change)


def _counted(documents: Sequence[str]) -> str:
    return f"document {documents[0]}" if len(documents) == 1 else f"{len(documents):,} documents"


def end_audit(project: Project) -> None:
    """Lets the audit's labels train, after which they can no longer score the model."""
    edit(project, "Trained on the audit’s labels", lambda old: replace(old, audited=[]))


def forget_labels(project: Project) -> None:
    """Puts all own labels aside, where they outlast the history of edits."""

    def change(old: ProjectState) -> ProjectState:
        return replace(old, own_labels={}, audited=[], forgotten_labels=old.forgotten_labels | old.own_labels)

    edit(project, "Put your labels aside", change)


def recall_labels(project: Project) -> None:
    """Undoes `forget_labels`. A label given since then stays."""

    def change(old: ProjectState) -> ProjectState:
        return replace(old, own_labels=old.forgotten_labels | old.own_labels, forgotten_labels={})

    edit(project, "Brought your labels back", change)
