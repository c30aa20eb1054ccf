"""Changes to a project's corpus and split. What one replaces is kept, and each is harmless twice."""

from dataclasses import replace

import numpy as np

from workbench.corpus.splits import Split
from workbench.corpus.taxonomy import NO_PATH
from workbench.corpus.text import DEFAULT_ENCODERS, EncoderId, TextOptions
from workbench.errors import StorageError
from workbench.storage.decisions import remaining_decisions
from workbench.storage.edits import edit
from workbench.storage.project import Project
from workbench.storage.quota import is_a_visitors
from workbench.storage.recommendations import with_features
from workbench.storage.state import ProjectState
from workbench.training.embedding import encoder_for


def set_split(project: Project, seen: str, split: Split | None) -> None:
    """Uses a split from a file or, with None, draws one at random again. Refused unless the corpus is still that `seen`."""
    roles = "" if split is None else "".join(map(str, split.roles))

    def change(old: ProjectState) -> ProjectState:
        if old.corpus != seen:
            raise StorageError("the project has another corpus by now, so this change was not applied")
        new = replace(old, roles=roles)
        return project.replacing(old, new) if old.roles else new

    project.change(change)


def set_text_options(project: Project, options: TextOptions) -> None:
    def change(old: ProjectState) -> ProjectState:
        name = project.add_corpus(project.corpus(old.corpus).with_text(options))
        return replace(old, corpus=name)

    edit(project, "Changed the text options", change)


def _until_asked_again(project: Project, old: ProjectState, new: ProjectState) -> ProjectState:
    """`new`, on words alone if its encoder is another: that one's cost is stated before it starts."""
    before = encoder_for(old.settings, project.corpus(old.corpus).documents)
    after = encoder_for(new.settings, project.corpus(new.corpus).documents)
    has_another_encoder = before.name != after.name and new.settings.representation.has_embeddings
    return with_features(project, new, "words") if has_another_encoder else new


def set_language(project: Project, language: str) -> None:
    def change(old: ProjectState) -> ProjectState:
        corpus = project.add_corpus(project.corpus(old.corpus).in_language(language))
        return _until_asked_again(project, old, replace(old, corpus=corpus))

    edit(project, "Changed the language", change)


def set_encoder(project: Project, name: str) -> None:
    """An empty name leaves it to the language. A visitor may not name a folder for the server to read, nor a download."""
    encoder = EncoderId(name.strip())

    def change(old: ProjectState) -> ProjectState:
        if is_a_visitors(project.folder.parent) and encoder.name not in ("", *DEFAULT_ENCODERS, old.settings.encoder):
            raise StorageError(f"this server does not offer the encoder {encoder}")
        return _until_asked_again(project, old, replace(old, settings=old.settings.with_encoder(encoder)))

    edit(project, "Changed the encoder", change)


def take_subset(project: Project, classes: list[str], size: int | None) -> None:
    """Narrows the corpus. The rules and the training share stay, as do the split and own labels of what is left."""

    def change(old: ProjectState) -> ProjectState:
        whole = project.corpus(old.corpus)
        part = project.data(old)[0].subset(classes, size, old.settings.seed)
        paths = part.taxonomy.paths
        rows = [whole.documents.index[name] for name in part.documents.ids]
        columns = [whole.taxonomy.paths.index(path) for path in paths]
        if (len(rows), len(columns)) == whole.labels.shape:
            return old

        def remaining(labels: dict[str, list[str]]) -> dict[str, list[str]]:
            kept = {name: [path for path in given if path in (*paths, NO_PATH)] for name, given in labels.items()}
            return {name: given for name, given in kept.items() if given and name in part.documents.index}

        saved = replace(part, name=f"{whole.name} subset", labels=whole.labels[np.ix_(rows, columns)])
        new = replace(
            old,
            corpus=project.add_corpus(saved),
            roles="".join(old.roles[row] for row in rows) if old.roles else "",
            own_labels=remaining(old.own_labels),
            audited=[name for name in old.audited if name in remaining(old.own_labels)],
            forgotten_labels=remaining(old.forgotten_labels),
            implied_labels=remaining(old.implied_labels),
            decisions=remaining_decisions(old.decisions, {path: path for path in paths}, part.documents.index),
        )
        return project.replacing(old, new)

    project.change(change)


def bring_back(project: Project, key: str) -> None:
    """Returns to the replaced `EarlierData` with that key, and keeps the present one in turn."""

    def change(old: ProjectState) -> ProjectState:
        setup = next((setup for setup in old.replaced if setup.key == key), None)
        if setup is None:
            raise StorageError("this earlier data was erased, perhaps in another tab")
        settings = replace(old.settings, features=setup.features or old.settings.features)
        new = replace(old, **setup.work(), settings=settings)
        project.data(new)  # refuses a damaged corpus while the present one is still in use
        return project.replacing(old, new)

    project.change(change)


def erase_replaced(project: Project, keys: list[str]) -> None:
    """Gives up these replaced setups for good, with the experiments on corpora that only they named."""

    def change(old: ProjectState) -> ProjectState:
        kept = tuple(setup for setup in old.replaced if setup.key not in keys)
        gone = {setup.corpus for setup in old.replaced} - {old.corpus, *(setup.corpus for setup in kept)}
        experiments = tuple(started for started in old.experiments if started.corpus not in gone)
        return replace(old, replaced=kept, experiments=experiments)

    project.change(change)
    project.erase_unused_corpora()
    project.erase_caches()
