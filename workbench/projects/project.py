"""One saved project: a folder with `project.json`, and the corpora and runs that it names.

Corpus and run files never change once written, and are written before anything names them. So each change is one
atomic replacement of `project.json`, and the previous one is kept in case that is ever damaged.
"""

import hashlib
import json
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from workbench.corpus.model import Corpus, label_matrix
from workbench.corpus.splits import TRAIN, Split, draw_split
from workbench.errors import StorageError
from workbench.evaluation.run import Run
from workbench.learning.settings import Settings
from workbench.projects.files import opening, saving, stamped, unbundle, unstamped, write_atomically
from workbench.projects.formats import corpus_bytes, read_saved_corpus, read_saved_run, run_bytes, tuples
from workbench.rules.presets import recommended

STATE_FILE, BACKUP_FILE = "project.json", "previous.json"
UNDO_DEPTH = 30


@dataclass(frozen=True)
class State:
    """`roles` is an uploaded split, a digit for each document; without it, the share `labelled` is drawn.

    `own_labels` are those that the user gave in the app, by document id. `revealed` lists the corpora whose test labels
    the user has looked at.
    """

    name: str
    corpus: str
    rules: str = ""
    undo: tuple[str, ...] = ()
    settings: Settings = Settings()
    labelled: float | None = 0.1
    roles: str = ""
    own_labels: dict[str, list[str]] = field(default_factory=dict)
    revealed: tuple[str, ...] = ()
    experiment: dict[str, Any] = field(default_factory=dict)
    ontology: str = ""

    @staticmethod
    def of(values: dict[str, Any]) -> "State":
        return State(**{**tuples(values), "settings": Settings(**values["settings"])})

    def values(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def split_key(self) -> str:
        """Differs whenever the training labels do."""
        source = self.roles or (self.labelled, self.settings.seed)
        return hashlib.sha256(json.dumps([source, self.own_labels], sort_keys=True).encode()).hexdigest()[:12]


def checked_name(name: str) -> str:
    """A saved name that is safe to use in a path."""
    if not re.fullmatch(r"[\w-]{1,80}", name):
        raise StorageError("this saved project is damaged", STATE_FILE)
    return name


@lru_cache(maxsize=32)
def _corpus(path: Path) -> Corpus:
    return read_saved_corpus(path, path.name)


@lru_cache(maxsize=2048)
def _run_header(path: Path) -> dict[str, Any]:
    header = unbundle("run", path, path.name, arrays=False)[0]
    return {name: value for name, value in header.items() if name not in ("curve", "trials", "satisfaction")}


@lru_cache(maxsize=24)
def _run(path: Path) -> Run:
    return read_saved_run(path, lambda header: Project(path.parent.parent).corpus(header["corpus"]))


@dataclass(frozen=True)
class Project:
    folder: Path

    def read(self) -> State:
        return self._read(STATE_FILE)

    def _read(self, name: str) -> State:
        with opening(name):
            return State.of(unstamped("project", (self.folder / name).read_bytes(), name))

    def write(self, state: State) -> None:
        write_atomically(self.folder / STATE_FILE, stamped("project", asdict(state)))

    def restore(self) -> None:
        """Goes back to the state before the last change, and keeps the file that could not be read."""
        previous = self._read(BACKUP_FILE)
        with suppress(OSError):
            (self.folder / STATE_FILE).replace(self.folder / "damaged.json")
        self.write(previous)

    @contextmanager
    def _locked(self) -> Iterator[State]:
        self.read()  # the lock would otherwise bring a deleted project's folder back
        with saving(self.folder / STATE_FILE), FileLock(self.folder / ".lock"):
            yield self.read()

    def _commit(self, old: State, new: State) -> State:
        if new != old:
            write_atomically(self.folder / BACKUP_FILE, stamped("project", asdict(old)))
            self.write(new)
        return new

    def update(self, **changes: Any) -> State:
        """Changes only the named fields, so that another tab's changes to the others stay."""
        with self._locked() as old:
            return self._commit(old, replace(old, **changes))

    def set_rules(self, text: str, seen: str, undoing: bool = False) -> State:
        """`seen` is the text that the edit began from. If the saved rules have moved on since, nothing is changed."""
        with self._locked() as old:
            if old.rules != seen:
                raise StorageError(
                    "the rules were changed in another tab, so this edit was not applied. The saved rules are shown now"
                )
            undo = old.undo[:-1] if undoing else old.undo if text == seen else (*old.undo, seen)[-UNDO_DEPTH:]
            return self._commit(old, replace(old, rules=text, undo=undo))

    def add_corpus(self, corpus: Corpus) -> str:
        """Saves a corpus, and returns the name that a state can know it by."""
        name = hashlib.sha256(
            repr((corpus.fingerprint, corpus.name, corpus.credit, corpus.warnings)).encode()
        ).hexdigest()[:20]
        write_atomically(self.folder / "corpora" / f"{name}.zip", corpus_bytes(corpus))
        return name

    def set_corpus(self, corpus: Corpus, rules: str | None = None, labelled: float = 0.1) -> State:
        """Switches to another corpus, with the recommended rules unless others are given. Undo brings the old rules back."""
        name = self.add_corpus(corpus)
        with self._locked() as old:
            text = (
                recommended(corpus.showing(draw_split(corpus, labelled, old.settings.seed).train))
                if rules is None
                else rules
            )
            undo = (*old.undo, old.rules)[-UNDO_DEPTH:] if old.rules else old.undo
            return self._commit(
                old,
                replace(
                    old, corpus=name, rules=text, undo=undo, labelled=labelled, roles="", own_labels={}, experiment={}
                ),
            )

    def corpus(self, name: str) -> Corpus:
        return _corpus(self.folder / "corpora" / f"{checked_name(name)}.zip")

    def data(self, state: State) -> tuple[Corpus, Split]:
        """The corpus and split to train on. The user's own labels replace the corpus's, and always train."""
        corpus = self.corpus(state.corpus)
        with opening(STATE_FILE):
            given = (
                Split(np.frombuffer(state.roles.encode(), np.int8).reshape(len(corpus)) - ord("0"))
                if state.roles
                else None
            )
            rows = [corpus.documents.index[name] for name in state.own_labels]
            own = [[corpus.taxonomy.paths.index(path) for path in paths] for paths in state.own_labels.values()]
        split = given or draw_split(corpus, state.labelled, state.settings.seed)
        if rows:
            corpus = replace(corpus, labels=corpus.labels.copy())
            corpus.labels[rows], split.roles[rows] = label_matrix(corpus.taxonomy, own), TRAIN
        return corpus, split

    def add_run(self, run: Run, state: State) -> str:
        name = f"{time.time_ns() // 1_000_000:014d}-{uuid.uuid4().hex[:6]}"
        context = {
            "corpus": state.corpus,
            "corpus_name": run.corpus.name,
            "split": state.split_key,
            "time": time.time(),
        }
        content = run_bytes(
            run, **context, training_labels=int(run.split.train.sum()), revealed=state.corpus in state.revealed
        )
        write_atomically(self.folder / "runs" / f"{name}.zip", content)
        return name

    def runs(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in (self.folder / "runs").glob("*.zip"))

    def run_path(self, name: str) -> Path:
        return self.folder / "runs" / f"{checked_name(name)}.zip"

    def run_header(self, name: str) -> dict[str, Any]:
        """What a list of runs needs, without the arrays."""
        return _run_header(self.run_path(name))

    def run(self, name: str) -> Run:
        return _run(self.run_path(name))

    def delete_run(self, name: str) -> None:
        """Also deletes the corpora that nothing names any more."""
        self.run_path(name).unlink(missing_ok=True)
        with self._locked() as state, suppress(StorageError):  # a run that cannot be read may still need its corpus
            used = {
                state.corpus,
                self._read(BACKUP_FILE).corpus,
                *(self.run_header(run)["corpus"] for run in self.runs()),
            }
            for path in (self.folder / "corpora").glob("*.zip"):
                if (
                    path.stem not in used and time.time() - path.stat().st_mtime > 3600
                ):  # a running job may be about to name it
                    path.unlink()
