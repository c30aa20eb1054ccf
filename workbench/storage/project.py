"""One saved project: a folder with `project.json`, and the corpora and runs that it names.

Corpus and run files never change once written, and are written before anything names them. So each change is one
atomic replacement of `project.json`, and the previous one is kept in case that is ever damaged.
"""

import hashlib
import re
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import msgspec
import numpy as np
from filelock import FileLock

from workbench.analysis.screening import with_decisions
from workbench.analysis.visible import VisibleLabels
from workbench.corpus.documents import Documents
from workbench.corpus.model import UNKNOWN, YES, Corpus, label_matrix
from workbench.corpus.splits import AUDIT, TEST, TRAIN, UNUSED, Split, draw_split
from workbench.corpus.taxonomy import NO_CLASS, NO_PATH
from workbench.errors import StorageError
from workbench.features.cache_folder import CACHE, CacheFolder, use_cache_folder
from workbench.rules.definitions import Definition, with_open_criteria
from workbench.rules.presets import recommended
from workbench.storage.caches import Cache, corpus_size
from workbench.storage.definitions import definitions_in
from workbench.storage.files import move, opening, saving, stamped, unbundle, unstamped, write_atomically
from workbench.storage.formats import corpus_bytes, read_saved_corpus, read_saved_run, run_bytes
from workbench.storage.quota import check_room, check_room_for_edit
from workbench.storage.seen_labels import with_marks
from workbench.storage.state import EarlierData, ProjectState, RunHeader, Started
from workbench.training.run import Run

STATE_FILE, BACKUP_FILE = "project.json", "previous.json"
DELETED = ".deleted"  # the folder in which deleted projects, or a project's deleted runs, wait
_PARSED_TO_WRITTEN = 5  # the size of a state in memory, against that of its file


class _ParsedState(NamedTuple):
    content: bytes
    state: ProjectState


_states: Cache[_ParsedState] = Cache(megabytes=100, size_of=lambda own: _PARSED_TO_WRITTEN * len(own.content))
_DOCUMENTS: WeakValueDictionary[str, Documents] = WeakValueDictionary()
_corpora: Cache[Corpus] = Cache(megabytes=1_000, size_of=corpus_size)
_runs: Cache[Run] = Cache(megabytes=1_000, size_of=lambda run: corpus_size(run.corpus) + 8 * run.final.scores.nbytes)


def checked_name(name: str) -> str:
    """A saved name that is safe to use in a path."""
    if not re.fullmatch(r"[\w-]{1,80}", name):
        raise StorageError("this saved project is damaged", STATE_FILE)
    return name


def hiding_every_label(corpus: Corpus) -> str:
    """The `roles` of a project in which every label is a test label."""
    return "".join(map(str, np.where(corpus.labelled, TEST, UNUSED)))


def with_own_labels(corpus: Corpus, own_labels: dict[str, list[str]]) -> Corpus:
    """The corpus with the labels of some documents replaced. `own_labels` maps their ids to paths of classes."""
    if not own_labels:
        return corpus
    with opening(STATE_FILE):
        rows = [corpus.documents.index[name] for name in own_labels]
        numbers = {path: index for index, path in enumerate(corpus.taxonomy.paths)} | {NO_PATH: NO_CLASS}
        classes = [[numbers[path] for path in paths] for paths in own_labels.values()]
    labels = corpus.labels.copy()
    labels[rows] = label_matrix(corpus.taxonomy, classes)
    return replace(corpus, labels=labels)


def _leaving_undecided(corpus: Corpus, state: ProjectState, definitions: Iterable[Definition]) -> Corpus:
    """A user who gives a document a criterion has not thereby excluded it."""
    labels = corpus.labels.copy()
    cells = np.ix_([corpus.documents.index[name] for name in state.tagged], [own.index for own in definitions])
    labels[cells] = np.maximum(labels[cells], UNKNOWN)
    return replace(corpus, labels=labels)


@lru_cache(maxsize=2048)
def _digest_when_written(path: Path, written_at: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _content_digest(path: Path) -> bytes:
    """Saving an equal corpus again replaces its file, and the new one may say other things of how it was read."""
    with opening(path.name):
        return _digest_when_written(path, path.stat().st_mtime_ns)


def _read_corpus(path: Path) -> Corpus:
    """Corpora that differ only in their classes share their documents, and so the features worked out from those."""
    corpus = read_saved_corpus(path, path.name)
    return replace(corpus, documents=_DOCUMENTS.setdefault(corpus.documents.fingerprint, corpus.documents))


@lru_cache(maxsize=2048)
def _run_header(path: Path) -> RunHeader:
    header, _ = unbundle("run", path, path.name, arrays=False)
    with opening(path.name):
        return msgspec.convert(header, RunHeader)


def _state_text(state: ProjectState) -> str:
    return stamped("project", msgspec.to_builtins(state))


def _read_run(path: Path) -> Run:
    return read_saved_run(path, lambda header: Project(path.parent.parent).corpus(header["corpus"]))


@dataclass(frozen=True)
class Project:
    folder: Path

    def exists(self) -> bool:
        """False also for the bare folder that a job leaves when it writes to a project deleted meanwhile."""
        return (self.folder / STATE_FILE).exists() or (self.folder / BACKUP_FILE).exists()

    def read(self) -> ProjectState:
        if not self.exists():
            raise StorageError("this project was deleted, so nothing was changed. The Projects page can bring it back")
        return self._read(STATE_FILE)

    def _read(self, name: str) -> ProjectState:
        """The file is read each time, and parsed only if it has changed."""
        path = self.folder / name
        with opening(name):
            content = path.read_bytes()
            last = _states.find(path)
            if last is None or last.content != content:
                last = _ParsedState(content, ProjectState.of(unstamped("project", content, name)))
                _states.put(path, last)
        return last.state

    def check_room(self, more_bytes: int) -> None:
        check_room(self.folder.parent, more_bytes)

    def keep_caches_inside(self) -> None:
        """Whatever this thread or request works out from now on, such as sentence vectors, is kept in this project."""
        use_cache_folder(CacheFolder(self.folder, self.check_room))

    def erase_caches(self) -> None:
        shutil.rmtree(self.folder / CACHE, ignore_errors=True)

    def changed_at(self) -> datetime:
        with opening(STATE_FILE):
            return datetime.fromtimestamp((self.folder / STATE_FILE).stat().st_mtime)

    def write(self, state: ProjectState) -> None:
        write_atomically(self.folder / STATE_FILE, _state_text(state))

    def restore(self) -> None:
        """Goes back to the state before the last change, and keeps the file that could not be read."""
        previous = self._read(BACKUP_FILE)
        with suppress(OSError):
            move(self.folder / STATE_FILE, self.folder / "damaged.json")
        self.write(previous)

    @contextmanager
    def _locked(self) -> Iterator[ProjectState]:
        self.read()  # the lock would otherwise bring a deleted project's folder back
        with saving(self.folder / STATE_FILE), FileLock(self.folder / ".lock"):
            yield self.read()

    def _commit(self, old: ProjectState, new: ProjectState) -> ProjectState:
        if new != old:
            before = _state_text(old)
            after = _state_text(new)
            if len(after) > len(before):  # a change that frees room is never refused
                growth = 2 * (len(after) - len(before))  # the next change copies it into the backup
                check_room_for_edit(self.folder.parent, growth)
            write_atomically(self.folder / BACKUP_FILE, before)
            write_atomically(self.folder / STATE_FILE, after)
        return new

    def change(self, edit: Callable[[ProjectState], ProjectState]) -> ProjectState:
        """Saves `edit` of the saved state. No other tab or job can write in between."""
        with self._locked() as old:
            return self._commit(old, with_marks(self, old, edit(old)))

    def update(self, **changes: Any) -> ProjectState:
        """Changes only the named fields, so that another tab's changes to the others stay."""
        return self.change(lambda old: replace(old, **changes))

    def add_corpus(self, corpus: Corpus) -> str:
        """Saves a corpus, and returns the name that a state can know it by."""
        corpus = replace(corpus, taxonomy=corpus.taxonomy.coloured_by_size((corpus.labels == YES).sum(axis=0)))
        name = hashlib.sha256(
            repr((corpus.fingerprint, corpus.name, corpus.credit, corpus.warnings, corpus.taxonomy.keys)).encode()
        ).hexdigest()[:20]
        content = corpus_bytes(corpus)
        self.check_room(len(content))
        write_atomically(self.folder / "corpora" / f"{name}.zip", content)
        return name

    def set_corpus(self, corpus: Corpus, rules: str | None = None, labelled: float | None = None) -> ProjectState:
        """Switches to another corpus, with the recommended rules unless others are given. The old setup is kept.

        Every label trains, unless the share `labelled` makes it a study. With 0, every label is hidden. It starts on words
        alone, since meaning has a cost that the user should see first.
        """

        roles = hiding_every_label(corpus) if labelled == 0 else ""

        def switch(old: ProjectState) -> ProjectState:
            text = rules
            if text is None:
                text = recommended(corpus.showing(draw_split(corpus, labelled, old.settings.seed).train))
            saved = self.add_corpus(replace(corpus, taxonomy=replace(corpus.taxonomy, keywords={})))
            fresh = EarlierData(corpus.name, saved, text, labelled or None, roles, {}, {}, is_untouched=True)
            return self.replacing(old, replace(old, **fresh.work(), settings=replace(old.settings, features="words")))

        return self.change(switch)

    def setup(self, state: ProjectState) -> EarlierData:
        try:
            return state.setup(self.corpus(state.corpus).name)
        except StorageError:  # a damaged corpus must not stand in the way of its replacement
            return state.setup("A damaged corpus")

    def replacing(self, old: ProjectState, new: ProjectState) -> ProjectState:
        """`new`, with the way back to the corpus, rules, split and labels of `old`."""
        if new == old:
            return old
        setup = self.setup(old)
        if setup not in old.replaced:
            new = replace(new, replaced=(*old.replaced, setup))
        if new.corpus != old.corpus:
            new = replace(new, experiment={})
        return replace(new, undo=(), redo=())  # those were edits to the other setup

    def reveal(self, corpus: str) -> None:
        """Puts the test labels of the corpus with that saved name on show."""
        self.change(lambda old: replace(old, revealed=tuple(dict.fromkeys((*old.revealed, corpus)))))

    def note_download(self, corpus: str) -> None:
        """Notes that all the labels of the corpus with that saved name have been downloaded, if a study hides some."""

        with self._locked() as old:  # not through `change`, since a full quota must not stop a download
            if corpus not in old.seen and self.visible(old).hidden.any():
                self.write(replace(old, seen=(*old.seen, corpus)))

    def note_experiment(self, started: Started) -> None:
        """Lists an experiment as the newest, so that its results can be found whatever changes later."""

        def note(old: ProjectState) -> ProjectState:
            others = (other for other in old.experiments if other.key != started.key)
            return replace(old, experiment=started.design, experiments=(*others, started))

        self.change(note)

    def corpus(self, name: str) -> Corpus:
        """Projects that hold the same file get the same object, and so share what is worked out from it."""
        path = self.folder / "corpora" / f"{checked_name(name)}.zip"
        return _corpora.get(_content_digest(path), lambda: _read_corpus(path))

    def data(self, state: ProjectState) -> tuple[Corpus, Split]:
        """The corpus and split to train on. The user's own labels replace the corpus's, and train unless audited."""
        corpus = self.corpus(state.corpus)
        with opening(STATE_FILE):
            given = (
                Split(np.frombuffer(state.roles.encode(), np.int8).reshape(len(corpus)) - ord("0"))
                if state.roles
                else None
            )
        split = given or draw_split(corpus, state.labelled, state.settings.seed)
        corpus = with_own_labels(corpus, state.own_labels)
        split.roles[[corpus.documents.index[name] for name in state.own_labels]] = TRAIN
        split.roles[[corpus.documents.index[name] for name in state.audited if name in state.own_labels]] = AUDIT
        if definitions := definitions_in(state.rules, corpus).values():
            corpus = _leaving_undecided(with_open_criteria(corpus, definitions, split.train), state, definitions)
        with opening(STATE_FILE):
            corpus, split = with_decisions(corpus, split, state.decisions)
        holds_some_out = split.validation.any() or split.test.any()
        return corpus, split.without_leaks(corpus.documents.originals) if holds_some_out else split

    def view(self, state: ProjectState) -> Corpus:
        """The corpus with only those training labels by which rules are judged."""
        corpus, split = self.data(state)
        return corpus.showing(split.judging)

    def visible(self, state: ProjectState) -> VisibleLabels:
        """The labels that a page may show."""
        corpus, split = self.data(state)
        return VisibleLabels(corpus, split, state.corpus in state.revealed)

    def add_run(self, run: Run, state: ProjectState) -> str:
        name = f"{time.time_ns() // 1_000_000:014d}-{uuid.uuid4().hex[:6]}"
        context = {"corpus": state.corpus, "corpus_name": run.corpus.name, "split": state.split_key}
        content = run_bytes(
            run,
            **context,
            time=time.time(),
            revealed=state.has_seen_test_labels,
            on_picks=state.trains_on_picks(run.split),
        )
        with self._locked():
            self.check_room(len(content))
            write_atomically(self.run_path(name), content)
        return name

    def runs(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in (self.folder / "runs").glob("*.zip"))

    def run_path(self, name: str) -> Path:
        return self.folder / "runs" / f"{checked_name(name)}.zip"

    def run_header(self, name: str) -> RunHeader:
        return _run_header(self.run_path(name))

    def run(self, name: str) -> Run:
        path = self.run_path(name)
        return _runs.get(path, lambda: _read_run(path))

    def deleted_runs(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in (self.folder / DELETED).glob("*.zip"))

    def _deleted_path(self, name: str) -> Path:
        return self.folder / DELETED / f"{checked_name(name)}.zip"

    def _move(self, source: Path, target: Path) -> None:
        with self._locked(), suppress(FileNotFoundError):  # an earlier click has moved it
            target.parent.mkdir(exist_ok=True)
            move(source, target)

    def delete_run(self, name: str) -> None:
        self._move(self.run_path(name), self._deleted_path(name))

    def bring_back_run(self, name: str) -> None:
        self._move(self._deleted_path(name), self.run_path(name))

    def erase_runs(self, names: list[str]) -> None:
        """Gives up these deleted runs for good."""
        with self._locked():
            for name in names:
                self._deleted_path(name).unlink(missing_ok=True)
        self.erase_unused_corpora()

    def erase_unused_corpora(self) -> None:
        with self._locked() as state, suppress(StorageError):  # a run that cannot be read may still need its corpus
            runs = [*map(self.run_path, self.runs()), *map(self._deleted_path, self.deleted_runs())]
            used = {
                state.corpus,
                self._read(BACKUP_FILE).corpus,
                *(setup.corpus for setup in state.replaced),
                *(edit.corpus for edit in (*state.undo, *state.redo)),
                *(started.corpus for started in state.experiments),
                *(_run_header(path).corpus for path in runs),
            }
            for path in (self.folder / "corpora").glob("*.zip"):
                is_recent = time.time() - path.stat().st_mtime < 3600  # a running job may be about to name it
                if path.stem not in used and not is_recent:
                    path.unlink()
